"""The widest margin when most columns are the levels of one category. It only proposes.

Pivots cost the cube of the number of columns, and sweeps crawl when the margin is thin. An
interior-point method takes a few dozen steps whatever the margin. No row has two levels, so the
levels' part of each step's equations is diagonal, and a step takes time in proportion to the rows.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from plakit.separability.nearest import CoordinateFrame
from plakit.separability.part import spread
from plakit.separability.source import RowSource
from plakit.separability.work import DENSE_LIMIT, Budget

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEWEST_LEVELS = 256  # below this, pivots take less time than loading SciPy does
_MOST_STEPS = 150  # about three times what it takes


class Levels:
    """Maximises t - |w|^2 / 2 with z . w >= t on every row, by Mehrotra's method.

    At the optimum, w points along the widest separator, or is 0 if there is none. The rows' dual
    weights then give the shortest convex combination.
    """

    def __init__(
        self,
        source: RowSource,
        frame: CoordinateFrame,
        z: "csr_array",
        is_level: np.ndarray,
        budget: Budget,
    ) -> None:
        assert source.whole
        self._source, self._frame, self._is_level, self._budget = source, frame, is_level, budget
        self.rows, others = np.flatnonzero(source.whole.signs), ~is_level
        shifted = (
            z[:, others].toarray() - source.whole.signs[self.rows, None] * frame.centre[others]
        )
        # The last column is that of t.
        self._others = np.column_stack([shifted / frame.scale[others], -np.ones(source.count)])
        self._levels = z[:, is_level].multiply(1 / frame.scale[is_level]).tocsr()
        self.duals, self._slack = np.full(source.count, 1 / source.count), np.ones(source.count)
        self.squared_length = 0.0  # of w, in the frame
        self.gap = np.inf  # how far the objective may be from its optimum, relatively

    @classmethod
    def of(
        cls, source: RowSource, frame_of: Callable[[RowSource], CoordinateFrame], budget: Budget
    ) -> "Levels | None":
        """None unless the data has this shape, and pivots would cost more."""
        width = len(source.used)
        if source.whole is None or width < _FEWEST_LEVELS or 2 * source.most_terms > width:
            return None
        if _step_work(source.count, source.most_terms) > width**3:
            return None

        def suits(others: int) -> bool:
            fits = 2 * others < width and 4 * others * source.count < DENSE_LIMIT
            return fits and _step_work(source.count, others) < width**3

        # A row has one level at most. That rules out data such as words, without a pass over it.
        few = source.sample(_FEWEST_LEVELS)
        seen = np.count_nonzero(abs(source.whole.X[few]).sum(axis=0))
        if not suits(max(0, width - source.count, int(seen) - len(few))):
            return None
        budget.spend(10 * source.survey.entries)
        frame = frame_of(source)
        z = source.whole.signed_matrix(np.flatnonzero(source.whole.signs))[:, frame.coordinates]
        is_level = _disjoint_columns(z.indices, z.indptr, z.shape[1]) & (frame.centre == 0)
        if suits(int(np.count_nonzero(~is_level))):
            return cls(source, frame, z, is_level, budget)
        return None

    @property
    def support(self) -> np.ndarray:
        """The rows that hold the margin: their weights stay as their slack falls to 0."""
        return self.rows[self.duals * self.squared_length > self._slack]

    def suspects(self, count: int) -> np.ndarray:
        """Where to seek a witness: the heaviest rows, and each class's heaviest in their levels."""
        assert self._source.whole
        signs = self._source.whole.signs[self.rows]
        level = (self._levels != 0) @ np.arange(1, self._levels.shape[1] + 1)
        order = np.argsort(-self.duals, kind="stable")
        heaviest = order[np.sort(np.unique((2 * level + (signs > 0))[order], return_index=True)[1])]
        partners = heaviest[np.isin(level[heaviest], level[order[:count]])]
        # If the classes overlap everywhere, the heaviest rows all err in one way. So add others.
        mates = spread(np.flatnonzero(np.isin(level, level[order[:8]])), count)
        return self.rows[np.unique(np.concatenate([order[:count], partners, mates]))]

    def approach(self) -> Iterator[tuple[np.ndarray, float]]:
        """After each step, weights on (x0, x) and their lowest signed score."""
        offsets = np.zeros(self._levels.shape[1])
        rest = np.append(np.zeros(self._others.shape[1] - 1), -1.0)
        direction = np.zeros(len(self._is_level))
        for _ in range(_MOST_STEPS):
            self._budget.spend(_step_work(*self._others.shape))
            try:
                self._step(offsets, rest)
            except np.linalg.LinAlgError:
                return
            direction[self._is_level], direction[~self._is_level] = offsets, rest[:-1]
            self.squared_length = float(direction @ direction)
            self.gap = self.duals @ self._slack / self.squared_length
            w = self._frame.weights(direction, self._source)
            yield w, self._source.worst(w, 1)[1]
            if not self.gap > 1e-9:
                return

    def _step(self, offsets: np.ndarray, rest: np.ndarray) -> None:
        duals, slack = self.duals, self._slack
        solve = self._newton(offsets, rest)
        *_, on_slack, on_duals = solve(np.zeros(len(duals)))
        step = min(1, _reach(slack, on_slack), _reach(duals, on_duals))
        left = (slack + step * on_slack) @ (duals + step * on_duals) / (slack @ duals)
        moves = solve(left**3 * (slack @ duals) / len(duals) - step * on_slack * on_duals)
        step = min(1, 0.99 * _reach(slack, moves[2]), 0.99 * _reach(duals, moves[3]))
        for values, move in zip((offsets, rest, slack, duals), moves, strict=True):
            values += step * move

    def _newton(
        self, offsets: np.ndarray, rest: np.ndarray
    ) -> Callable[[np.ndarray], tuple[np.ndarray, ...]]:
        """A function from the wanted dual * slack of each row to the move that gives it."""
        levels, ratios = self._levels, self.duals / self._slack
        # Centring the other columns within each level removes the levels from the equations.
        totals = 1 + levels.power(2).T @ ratios
        means = levels.T @ (ratios[:, None] * self._others) / totals[:, None]
        centred = self._others - levels @ means
        curvature = np.append(np.ones(len(rest) - 1), 0)
        system = np.diag(curvature) + centred.T @ (ratios[:, None] * centred) + means.T @ means
        downhill = 1 - curvature - curvature * rest + means.T @ offsets
        drift = levels @ offsets + self._others @ rest - self._slack  # from rounding

        def moves(on_levels: np.ndarray, on_others: np.ndarray) -> tuple[np.ndarray, ...]:
            on_rest, within = np.linalg.solve(system, on_others), on_levels / totals
            return within - means @ on_rest, on_rest, centred @ on_rest + levels @ within

        def solve(products: np.ndarray) -> tuple[np.ndarray, ...]:
            pulls = products / self._slack - ratios * drift
            *move, on_slack = moves(levels.T @ pulls - offsets, downhill + centred.T @ pulls)
            duals = pulls - ratios * on_slack
            # That difference loses digits, so correct the duals until they add up to w again.
            missed = levels.T @ duals - offsets - move[0]
            missed_rest = self._others.T @ duals - curvature * (rest + move[1]) + (1 - curvature)
            duals -= ratios * moves(missed, missed_rest - means.T @ missed)[2]
            return *move, on_slack + drift, duals - self.duals

        return solve


def _step_work(rows: int, others: int) -> float:
    return rows * (200 + others * (30 + others / 8))


def _disjoint_columns(indices: np.ndarray, indptr: np.ndarray, width: int) -> np.ndarray:
    """Columns of a CSR matrix that share no row: those that are the rarest in each of theirs."""
    ranks = np.argsort(np.argsort(np.bincount(indices, minlength=width), kind="stable"))[indices]
    lengths = np.diff(indptr)
    rarest = np.minimum.reduceat(ranks, indptr[:-1][lengths > 0])
    beaten = indices[ranks > np.repeat(rarest, lengths[lengths > 0])]
    return np.bincount(beaten, minlength=width) == 0


def _reach(values: np.ndarray, move: np.ndarray) -> float:
    """The multiple of `move` that takes the first of some positive values to 0."""
    return float(1 / max((-move / values).max(), 1e-9))
