"""The least cost that a proof has seen any plane reach, and the exact decisions that it needs."""

import math

import numpy as np

from plakit.fewest.exact_rows import ExactRows
from plakit.fewest.passes import WIDENING_WORK, Plane
from plakit.loops.witnesses import FREE, RIGHT, WRONG
from plakit.separability.decision import Decision, decide


class Incumbent:
    """Rows are distinct and signed, and hold x0 as a column if there is an intercept."""

    def __init__(
        self, X: np.ndarray, signs: np.ndarray, costs: np.ndarray, intercept: bool, cost: int
    ) -> None:
        self.rows = ExactRows(X, signs, costs, intercept)
        self._X, self._x0 = np.ascontiguousarray(X[:, intercept:]), float(intercept)
        self._signs, self._costs = signs, costs[self.rows.kept]
        self.cost, self.work = cost, 0
        self._sides: np.ndarray | None = None  # of the kept rows, if it has beaten the first cost

    def offer(self, sides: np.ndarray) -> None:
        """Some plane is known to put the kept rows on these sides. Those of 0 count as wrong."""
        if (cost := int(self._costs @ (sides != RIGHT))) < self.cost:
            self.cost, self._sides = cost, sides

    def settle(self, node: np.ndarray) -> np.ndarray | None:
        """The rows of a witness in this node, or None if it holds nothing better any more."""
        if self._costs @ (node == WRONG) >= self.cost:
            return None
        sides = np.where(node == FREE, RIGHT, node)
        decision = self._decide(sides, math.inf)
        n, d = self._X.shape
        self.work += 3_000_000 + 100 * n * d + 100 * d**3  # even the smallest takes milliseconds
        if witness := decision.witness:
            return np.searchsorted(self.rows.kept, witness.rows)
        assert decision.separable
        self.offer(sides)
        return None

    def plane(self) -> Plane | None:
        """A better plane than the first, if a new one was found and float64 can hold it."""
        sides, self._sides = self._sides, None
        if sides is None:
            return None
        found = self._decide(sides * (sides == RIGHT), WIDENING_WORK).float_separator()
        return Plane(*found) if found else None

    def _decide(self, sides: np.ndarray, work_limit: float) -> Decision:
        signs = self._signs.copy()
        signs[self.rows.kept] *= sides.astype(np.int8)
        return decide(self._X, signs, self._x0, work_limit=work_limit)
