"""Which coefficients of a logistic regression are infinite.

The likelihood never falls along a direction w with z . w >= 0 on every row, and falls in the end
along any other. So a coefficient is finite if it is 0 in all those directions, +inf or -inf if it
takes one sign in them, and undetermined if it takes both.

Each such direction passes through the tied rows, which settles the finite coefficients. One with
sign * w[j] > 0 exists just if the other rows are still separable with sign * e_j as one more row.
"""

import math
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from plakit.core.matrix import Matrix, as_matrix, entry_count, is_sparse
from plakit.separability import exact
from plakit.separability.decimals import ExactPlane, as_plane, exact_plane, whole_columns
from plakit.separability.decision import Decision, Witness
from plakit.separability.gathering import stacked
from plakit.separability.overlap import dependencies
from plakit.separability.part import Part
from plakit.separability.solver import Conflict, search
from plakit.separability.source import source_of
from plakit.separability.work import CALL_WORK, Budget, OutOfWork
from plakit.separability.working import WorkingRows

Limit = Literal["finite", "+inf", "-inf", "undetermined", "undecided"]
# By whether a coefficient is positive in some direction, and whether it is negative in some.
_LIMITS: dict[tuple[int, int], Limit] = {
    (-1, -1): "finite",
    (1, -1): "+inf",
    (-1, 1): "-inf",
    (1, 1): "undetermined",
}


class Barrier(NamedTuple):
    """No direction has sign * w[coordinate] > 0: with that as its last row, `witness` is 0."""

    coordinate: int
    sign: int
    rows: np.ndarray
    witness: Witness


class Divergence:
    """What is proved of each coordinate, with those in `held` kept at 0, and the proofs.

    The held coordinates must depend on the others, so that holding them loses no fit.
    """

    def __init__(self, decision: Decision, held: set[int], work_limit: float) -> None:
        self.decision, self.held, self._budget = decision, held, Budget(work_limit)
        source = decision.source
        # The planes through the tied rows, on the coordinates that those rows use.
        self.normals: list[ExactPlane] = []
        self.directions: list[ExactPlane] = []
        self.barriers: list[Barrier] = []
        # For each sign: 1 where some direction has it, -1 where none has, and 0 where unknown.
        self._reached = {sign: np.where(source.extent, 0, 1) for sign in (1, -1)}
        self.dependent = source.extent == 0  # in a combination of columns that is 0 on every row
        self.started = False  # whether the finite coefficients are known
        with np.errstate(all="ignore"), suppress(OutOfWork):
            self._settle()

    def limits(self) -> list[Limit]:
        """For each coordinate."""
        signs = zip(self._reached[1].tolist(), self._reached[-1].tolist(), strict=True)
        return [_LIMITS.get(pair, "undecided") for pair in signs]

    def _settle(self) -> None:
        source, overlap, held = self.decision.source, self.decision.overlap, list(self.held)
        free, split = np.setdiff1d(source.used, held), source
        if overlap:
            if overlap.balance is None:
                return
            tied = np.intersect1d(free, overlap.rest.used)
            self.normals = dependencies(source, overlap.balance, tied, self._budget)
            free = np.setdiff1d(free, tied)
            split = source.narrowed(Part.off_planes, overlap.planes, source.extent)
        for reached in self._reached.values():
            reached[source.used] = reached[held] = -1
            reached[[*free, *(j for normal in self.normals for j in normal)]] = 0
        self.dependent[held], self.started = False, True

        moving = []
        for normal in self.normals:
            if split.count:
                self._budget.spend(split.survey.entries + 100 * split.count)
            if split.count and len(split.off_plane(normal, (-1, 1), 1)):
                moving.append(normal)
            else:
                self.dependent[list(normal)] = True
                self._record(normal)
                self._record({j: -weight for j, weight in normal.items()})
        if len(free) or moving:
            self._coordinates = np.union1d(free, [j for n in moving for j in n]).astype(int)
            self._basis = moving and moving + [{int(j): 1} for j in free]
            self._search(WorkingRows(split, len(self._coordinates), self._budget))

    def _search(self, working: WorkingRows) -> None:
        """Ask for many signs at once while that succeeds, as it mostly does with many columns."""
        batch = 1
        while goals := self._goals(batch):
            found = self._separate(self._with_goals(working.part, goals))
            if not isinstance(found, Witness):
                if working.confirm(found):
                    self._record(found)
                    batch *= 2
                continue
            is_goal = found.rows >= len(working.rows)
            if not is_goal.any():  # a held coordinate was needed after all
                return
            if np.count_nonzero(is_goal) == 1:
                j, sign = goals[found.rows[-1] - len(working.rows)]
                self._reached[sign][j] = -1
                self.barriers.append(Barrier(j, sign, working.rows[found.rows[:-1]], found))
            batch = max(1, len(goals) // 4)

    def _goals(self, count: int) -> list[tuple[int, int]]:
        """Coordinates and signs that are not settled."""
        rises, falls = (reached == 0 for reached in self._reached.values())
        return [(j, 1 if rises[j] else -1) for j in np.flatnonzero(rises | falls)[:count].tolist()]

    def _with_goals(self, part: Part, goals: list[tuple[int, int]]) -> Matrix:
        """z of the working rows, and then sign * e_j for each goal."""
        rows, (coordinates, signs) = (
            np.arange(len(part.signs)),
            (np.array(each) for each in zip(*goals, strict=True)),
        )
        columns, width = np.searchsorted(self._coordinates, coordinates), len(self._coordinates)
        if 8 * self.decision.source.most_terms > width:
            self._budget.make_room(len(rows) + len(goals), width, cost=10)
            units = signs[:, None] * (columns[:, None] == np.arange(width))
            return np.vstack([part.fetch(rows, self._coordinates)[1], units])
        from scipy import sparse

        self._budget.spend(CALL_WORK + 50 * entry_count(part.X))
        units = sparse.csr_array(
            (1.0 * signs, (np.arange(len(goals)), columns)), (len(goals), width)
        )
        return as_matrix(stacked([part.signed_matrix(rows)[:, self._coordinates], units]))

    def _separate(self, z: Matrix) -> ExactPlane | Witness:
        """A plane through the tied rows that is positive on every row of z, or a witness."""
        self._budget.spend(CALL_WORK + 50 * len(self.dependent))
        rows = source_of(z, np.ones(z.shape[0]), 0)
        if not self._basis:  # any weights on these coordinates pass through the tied rows
            found = search(rows, self._budget, None)
            if isinstance(found, Conflict):
                return Witness(rows, found)
            return exact_plane(found, np.append(0, self._coordinates))
        self._budget.make_room(len(self._basis) + z.shape[0], z.shape[1], cost=800)
        basis = np.array([[n.get(j, 0) for j in self._coordinates] for n in self._basis], object)
        integers, denominators = whole_columns(z.toarray() if is_sparse(z) else z)
        factors = math.lcm(*denominators) // np.array(denominators, object)
        w = exact.separate(exact.product(integers, (basis * factors).T, self._budget), self._budget)
        if isinstance(w, exact.Combination):
            order = np.argsort(w.members)
            return Witness(
                rows, Conflict(np.array(w.members)[order], [w.weights[i] for i in order])
            )
        return as_plane(self._coordinates, w @ basis)

    def _record(self, direction: ExactPlane) -> None:
        self.directions.append(direction)
        for j, weight in direction.items():
            self._reached[1 if weight > 0 else -1][j] = 1
