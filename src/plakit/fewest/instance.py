"""Some rows whose minimum is being proved, and all that is known of it so far."""

import math
from typing import NamedTuple

import numpy as np

from plakit.fewest.exact_rows import ExactRows, SignedRows
from plakit.fewest.passes import WIDENING_WORK, Plane
from plakit.loops.witnesses import FREE, RIGHT, WRONG
from plakit.separability.decision import Decision, decide
from plakit.separability.work import CALL_WORK


class Step(NamedTuple):
    """A search that finished: no plane costs less than its target."""

    target: int
    work: int
    by_boxes: bool


class Instance:
    """The minimum lies from `proved` to `cost`. A state gives a side to each of `rows.kept`."""

    def __init__(self, given: SignedRows, cost: int) -> None:
        self.given, self.rows = given, ExactRows(given)
        self.costs = given.costs[self.rows.kept]
        self.cost = cost  # the least that a plane is known to reach
        self.steps: list[Step] = []
        self.groups: list[tuple[np.ndarray, Instance]] = []  # see `groups`
        self._sides: np.ndarray | None = None  # the state that reached `cost`, if it is new
        if not len(self.costs):
            self.offer(np.empty(0, np.int8))

    @property
    def proved(self) -> int:
        return max((step.target for step in self.steps), default=0)

    def offer(self, sides: np.ndarray) -> None:
        """Some plane is known to put the rows on these sides. Free ones count as wrong."""
        if (cost := int(self.costs @ (sides != RIGHT))) < self.cost:
            self.cost, self._sides = cost, sides

    def settle(self, node: np.ndarray) -> tuple[np.ndarray | None, int]:
        """Decide a node in exact arithmetic. Returns the rows of a witness in it, or None if it
        holds nothing better any more; and the work done."""
        if self.costs @ (node == WRONG) >= self.cost:
            return None, 0
        sides, (n, d) = np.where(node == FREE, RIGHT, node), self.given.X.shape
        decision = self._decide(sides, math.inf)
        work = int(2 * CALL_WORK) + 100 * n * d + 100 * d**3
        if witness := decision.witness:
            return np.searchsorted(self.rows.kept, witness.rows), work
        assert decision.separable
        self.offer(sides)
        return None, work

    def new_plane(self) -> Plane | None:
        """One that reaches `cost`, if that is new since the last call and float64 can hold it."""
        sides, self._sides = self._sides, None
        if sides is None:
            return None
        decision = self._decide(sides * (sides == RIGHT), WIDENING_WORK)
        if isinstance(w := decision.weights, np.ndarray):  # these were proved with their rounding
            return Plane(float(w[0] * self.given.x0), w[1:])
        return Plane(*found) if (found := decision.float_separator()) else None

    def _decide(self, sides: np.ndarray, work_limit: float) -> Decision:
        signs = self.given.signs.copy()
        signs[self.rows.kept] *= sides.astype(np.int8)
        return decide(self.given.X, signs, self.given.x0, work_limit=work_limit)
