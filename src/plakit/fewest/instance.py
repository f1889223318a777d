"""Some rows whose minimum is being proved, and all that is known of it so far."""

import math
from typing import NamedTuple

import numpy as np

from plakit.fewest.exact_rows import DistinctRows, TurnedRows
from plakit.fewest.passes import WIDENING_WORK
from plakit.loops.witness_search import FREE, RIGHT, WRONG
from plakit.separability.decision import Decision, decide
from plakit.separability.work import CALL_WORK


class Rung(NamedTuple):
    """A search that finished: no plane costs less than its target."""

    target: int
    work: int
    by_boxes: bool


class Instance:
    """The minimum lies from `proved` to `cost`. A state gives a side to each of `rows.kept`."""

    def __init__(self, given: DistinctRows, cost: int) -> None:
        self.given, self.rows = given, TurnedRows(given)
        self.costs = given.costs[self.rows.kept]
        self.cost = cost  # the least that a plane is known to reach
        self.steps: list[Rung] = []
        self.groups: list[tuple[np.ndarray, Instance]] = []  # see `groups`
        self._sides: np.ndarray | None = None  # the best state that a search has met
        if not len(self.costs):
            self.offer(np.empty(0, np.int8))

    @property
    def proved(self) -> int:
        return max((step.target for step in self.steps), default=0)

    @property
    def has_plane(self) -> bool:
        """Whether a search has met a plane that reaches `cost`."""
        return self._sides is not None and self.costs @ (self._sides != RIGHT) == self.cost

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

    def best_decision(self) -> Decision:
        """The decision on the rows that are right in the best state. It has their separator."""
        assert self._sides is not None
        return self._decide(self._sides * (self._sides == RIGHT), WIDENING_WORK)

    def _decide(self, sides: np.ndarray, work_limit: float) -> Decision:
        signs = self.given.signs.copy()
        signs[self.rows.kept] *= sides.astype(np.int8)
        return decide(self.given.X, signs, self.given.x0, work_limit=work_limit)
