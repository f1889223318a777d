"""The search for a plane that passes through the tied rows, with some weights of given signs."""

import math

import numpy as np

from plakit.core.matrix import Matrix, as_matrix, entry_count, is_sparse
from plakit.separability import exact
from plakit.separability.decimals import ExactPlane, as_plane, exact_plane, whole_columns
from plakit.separability.decision import Witness
from plakit.separability.gathering import stacked
from plakit.separability.part import Part
from plakit.separability.solver import Conflict, search
from plakit.separability.source import source_of
from plakit.separability.work import Budget


class TiedPlanes:
    """Any combination of `normals`, plus any weights on the `free` coordinates."""

    def __init__(
        self, normals: list[ExactPlane], free: np.ndarray, most_terms: int, budget: Budget
    ) -> None:
        self._free, self._budget = free, budget
        self._tied = np.array(sorted({j for normal in normals for j in normal}), int)
        entries = [normal.get(j, 0) for normal in normals for j in self._tied.tolist()]
        self._normals = np.array(entries, object).reshape(len(normals), len(self._tied))
        self._is_sparse = 8 * most_terms < len(free)

    def separate(self, part: Part, goals: list[tuple[int, int]]) -> ExactPlane | Witness:
        """A plane that is right on every row, and has each (coordinate, sign); or a witness.

        The witness numbers the goals after the rows.
        """
        # The rows' scores under the normals stand in for their entries at the tied coordinates.
        integers, denominators = whole_columns(_dense(self._rows(part, goals, self._tied, False)))
        normals = self._normals * math.lcm(*denominators)
        scores = integers[:, :0]
        if len(normals):
            scaled = normals // np.array(denominators, object)
            scores = exact.product(integers, scaled.T, self._budget)
        free = self._rows(part, goals, self._free, self._is_sparse)
        fits = np.abs(scores).max(initial=0) < 10**15  # so that floats hold them exactly
        found = self._in_floats(scores, free) if fits else self._exactly(scores, _dense(free))
        if isinstance(found, Witness):
            return found
        weights = np.append(found[: len(normals)] @ normals, found[len(normals) :])
        return as_plane(np.append(self._tied, self._free), weights)

    def _rows(
        self, part: Part, goals: list[tuple[int, int]], coordinates: np.ndarray, as_sparse: bool
    ) -> Matrix:
        """z of the part's rows, and then sign * e_j for each goal."""
        rows = np.arange(len(part.signs))
        wanted, signs = (np.array(each) for each in zip(*goals, strict=True))
        if not as_sparse:
            self._budget.make_room(len(rows) + len(goals), len(coordinates), cost=20)
            units = signs[:, None] * (wanted[:, None] == coordinates)
            return np.vstack([part.fetch(rows, coordinates)[1], units])
        from scipy import sparse

        self._budget.spend(50 * entry_count(part.X))
        shape = len(goals), part.X.shape[1] + 1
        units = sparse.csr_array((1.0 * signs, (np.arange(len(goals)), wanted)), shape)
        return stacked([part.signed_matrix(rows), units])[:, coordinates]

    def _in_floats(self, scores: np.ndarray, free: Matrix) -> np.ndarray | Witness:
        if is_sparse(free):
            from scipy import sparse

            z = as_matrix(sparse.hstack([sparse.csr_array(scores.astype(np.float64)), free]))
        else:
            z = np.hstack([scores.astype(np.float64), free])
        found = search(source_of(z, np.ones(len(scores)), 0), self._budget, None)
        if isinstance(found, Conflict):
            return _witness(z, found)
        plane = exact_plane(found, np.arange(z.shape[1] + 1))
        weights = np.zeros(z.shape[1] + 1, object)
        weights[list(plane)] = np.array(list(plane.values()), object)
        return weights[1:]

    def _exactly(self, scores: np.ndarray, free: np.ndarray) -> np.ndarray | Witness:
        self._budget.make_room(len(free), free.shape[1], cost=800)
        integers, denominators = whole_columns(free)
        w = exact.separate(np.hstack([scores, integers.astype(object)]), self._budget)
        if not isinstance(w, exact.Combination):
            return w * np.array([1] * scores.shape[1] + denominators, object)
        rows, weights = zip(*sorted(zip(w.members, w.weights, strict=True)), strict=True)
        return _witness(free, Conflict(np.array(rows), [*weights]))


def _witness(z: Matrix, conflict: Conflict) -> Witness:
    """It keeps only its own rows of z, as there may be hundreds of witnesses."""
    own = source_of(z[conflict.rows], np.ones(len(conflict.rows)), 0)
    witness = Witness(own, conflict._replace(rows=np.arange(len(conflict.rows))))
    witness.rows = conflict.rows
    return witness


def _dense(z: Matrix) -> np.ndarray:
    return z.toarray() if is_sparse(z) else z
