"""Which coefficients of a logistic regression are infinite.

The likelihood never falls along a direction w with z . w >= 0 on every row, and falls in the end
along any other. So a coefficient is finite if it is 0 in all those directions, +inf or -inf if it
takes one sign in them, and undetermined if it takes both.

Each such direction passes through the tied rows, which settles the finite coefficients. One with
sign * w[j] > 0 exists just if the other rows are still separable with sign * e_j as one more row.
"""

from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from plakit.separability.decimals import ExactPlane, meaning
from plakit.separability.decision import Decision, Witness
from plakit.separability.overlap import dependencies
from plakit.separability.part import Part
from plakit.separability.solver import Conflict
from plakit.separability.tied_planes import TiedPlanes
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
        self._kept = 0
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
            working = WorkingRows(split, len(free) + len(moving), self._budget)
            self._bar_lone_entries(working)
            self._search(TiedPlanes(moving, free, source.most_terms, self._budget), working)

    def _bar_lone_entries(self, working: WorkingRows) -> None:
        """A row that is 0 at all the coordinates that can move, but for one, fixes that one's sign.

        That settles most of the levels that have one label, with no search.
        """
        moves = (self._reached[1] >= 0).astype(float)
        counts = (working.part.X != 0) @ moves[1:] + (working.part.x0 != 0) * moves[0]
        coordinates = np.flatnonzero(moves)
        for row in np.flatnonzero(counts == 1)[:, None]:
            self._budget.spend(1e5 + 10 * len(moves))
            (z,) = working.part.fetch(row, coordinates)[1]
            j, entry = int(coordinates[z != 0][0]), meaning(z[z != 0][0])
            if not self._reached[sign := -1 if entry > 0 else 1][j]:
                pair = Conflict(np.arange(2), [entry.denominator, abs(entry.numerator)])
                self._bar(Barrier(j, sign, working.rows[row], Witness(self.decision.source, pair)))

    def _search(self, planes: TiedPlanes, working: WorkingRows) -> None:
        """Ask for many signs at once while that succeeds, as it mostly does with many columns."""
        batch = 1
        while goals := self._goals(batch):
            self._budget.spend(CALL_WORK + 50 * len(self.dependent))
            found = planes.separate(working.part, goals)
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
                self._bar(Barrier(j, sign, working.rows[found.rows[:-1]], found))
            batch = max(1, len(goals) // 4)

    def _goals(self, count: int) -> list[tuple[int, int]]:
        """Coordinates and signs that are not settled."""
        rises, falls = (reached == 0 for reached in self._reached.values())
        return [(j, 1 if rises[j] else -1) for j in np.flatnonzero(rises | falls)[:count].tolist()]

    def _record(self, direction: ExactPlane) -> None:
        self._keep(16 * len(direction))  # an entry of a dict is as large as 16 floats
        self.directions.append(direction)
        for j, weight in direction.items():
            self._reached[1 if weight > 0 else -1][j] = 1

    def _bar(self, barrier: Barrier) -> None:
        self._keep(2 * len(barrier.rows) ** 2)
        self.barriers.append(barrier)
        self._reached[barrier.sign][barrier.coordinate] = -1

    def _keep(self, floats: int) -> None:
        """The proofs together may take no more memory than one dense matrix."""
        self._kept += floats
        self._budget.make_room(1, self._kept, cost=0)
