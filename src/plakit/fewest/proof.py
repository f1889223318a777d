"""Prove how few errors a plane can make, as far as the work allows.

A search that stops early proves nothing. So searches are run for higher and higher targets, each
several times as long as the last, and the highest that finished is the bound.
"""

import math
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from plakit.core.matrix import is_sparse, scores
from plakit.fewest.branching import Branching
from plakit.fewest.exact_rows import Unsuited, merged
from plakit.fewest.frame import used_columns
from plakit.fewest.incumbent import Incumbent
from plakit.fewest.passes import Plane, WeightedSample
from plakit.support import progress

WORK = 1.5e9  # at effort 1, in multiply-adds: about a second of one core
ENTRY_WORK = 4000  # to turn a float into the decimal that it stands for
MOST_COLUMNS, MOST_ENTRIES = 200, 4_000_000  # the rows are held dense
# With up to the first of these numbers of weights, boxes are the faster on all data that was tried,
# and with more than the second, witnesses are. In between, the two race.
ONLY_BOXES, MOST_FOR_BOXES = 5, 12
FIRST_TRY = 5e6  # an easy proof is over by then, so the first target is the best cost itself
GROWTH = 5  # of the work from one target to the next
LEAD = 10  # the method that has proved more gets this many times the work of the other


class Step(NamedTuple):
    """A search that finished."""

    target: int
    work: int
    by_boxes: bool


class Proof:
    """A lower bound on the weight of any plane's errors, where a row on the plane is an error.

    It counts in whole numbers, called costs. Its state is sound at every moment, so Ctrl-C during
    `run` leaves the bound that was proved so far.
    """

    def __init__(self, sample: WeightedSample, intercept: bool) -> None:
        self._sample, self.intercept = sample, intercept
        self._costs, self._unit = _whole_costs(sample.weights)
        self.columns = used_columns(sample.X)
        self.shape = len(sample.signs), len(self.columns)
        self.unavoidable = 0  # the cost of the rows that cancel
        self.steps: list[Step] = []
        self.best: Incumbent | None = None
        self.chosen = np.empty(0, np.intp)  # one row of each set of equal ones

    @property
    def cost_bound(self) -> int:
        return self.unavoidable + max((step.target for step in self.steps), default=0)

    @property
    def lower_bound(self) -> float:
        exact = self.cost_bound * self._unit
        return float(exact) if float(exact) <= exact else math.nextafter(float(exact), 0)

    def is_met_by(self, plane: Plane) -> bool:
        """Whether the plane is proved to be as good as any."""
        wrong = self._wrong(plane)
        # The second test fails if the costs have lost rows that are far lighter than others.
        weight = math.fsum(self._sample.weights[wrong])
        return bool(
            self._costs @ wrong <= self.cost_bound and weight <= self.lower_bound * (1 + 1e-12)
        )

    def better_plane(self) -> Plane | None:
        """One with fewer errors than the plane that `run` was given, if it met any."""
        if not (found := self.best and self.best.plane()):
            return None
        coef = np.zeros(self._sample.X.shape[1])
        coef[self.columns] = found.coef
        return Plane(found.intercept, coef)

    def run(self, start: Plane, effort: float, n_jobs: int | None) -> None:
        """Raise the bound, until it meets the errors of `start` or of a better plane."""
        if self.is_met_by(start) or (
            self.best and self.cost_bound >= self.unavoidable + self.best.cost
        ):
            return
        X, signs = self._sample.X, self._sample.signs
        n, d = X.shape[0], len(self.columns) + self.intercept
        if not (n and d and d <= MOST_COLUMNS + 1 and n * d <= MOST_ENTRIES):
            self.unavoidable = 0 if d else int(self._costs.sum())
            return
        rows = np.ones((n, d))
        rows[:, self.intercept :] = (
            X[:, self.columns].toarray() if is_sparse(X) else X[:, self.columns]
        )
        self.chosen, costs, self.unavoidable = merged(rows, signs, self._costs)
        cost = int(self._costs @ self._wrong(start)) - self.unavoidable
        if cost <= 0 or not 0 < len(costs) * d * ENTRY_WORK <= effort * WORK:
            return
        with suppress(Unsuited), progress.task("Proving the minimum", effort * WORK) as advance:
            best = Incumbent(rows[self.chosen], signs[self.chosen], costs, self.intercept, cost)
            self.best = best
            if best.rows.data is None:
                best.offer(np.empty(0, np.int8))
            else:
                self._race(best, effort * WORK, n_jobs, advance)

    def _wrong(self, plane: Plane) -> np.ndarray:
        margins = scores(self._sample.X, plane.coef, plane.intercept, 1) * self._sample.signs
        return ~((margins > 0) & np.isfinite(margins))

    def _race(
        self, best: Incumbent, work: float, n_jobs: int | None, advance: progress.Advance
    ) -> None:
        assert best.rows.data
        d = best.rows.data.rows.shape[1]
        methods = [True] * (d <= MOST_FOR_BOXES) + [False] * (d > ONLY_BOXES)
        ladders = [_Ladder(best, by_boxes, work, n_jobs) for by_boxes in methods]
        while work > 0 and (proved := self.cost_bound - self.unavoidable) < best.cost:
            ladder = min(ladders, key=lambda it: it.work * (1 if it.proved == proved else LEAD))
            done, step = ladder.climb(work)
            self.steps += [step] if step else []
            advance(min(done, work))
            work -= done


class _Ladder:
    """The searches of one method."""

    def __init__(self, best: Incumbent, by_boxes: bool, work: float, n_jobs: int | None) -> None:
        self._first_try = min(FIRST_TRY, work / 10)
        self._best, self._by_boxes, self._n_jobs = best, by_boxes, n_jobs
        self._steps = [Step(0, 1, by_boxes)]
        self._search: Branching | None = Branching(best, best.cost, by_boxes, n_jobs)
        self.work = self.proved = 0

    def climb(self, allowed: float) -> tuple[int, Step | None]:
        """One wave. Returns its work, and the search if that has finished."""
        if self._search is None:
            target = self._next_target(allowed)
            self._search = Branching(self._best, target, self._by_boxes, self._n_jobs)
        search = self._search
        done = search.wave(allowed)
        self.work += done
        if not search.finished:
            if self.work == search.work and self.work > self._first_try:
                self._search = None
            return done, None
        self._search, self.proved = None, search.target
        self._steps.append(Step(search.target, search.work, self._by_boxes))
        return done, self._steps[-1]

    def _next_target(self, allowed: float) -> int:
        """The work is taken to grow exponentially with the target, as in the last step."""
        assert self._best.rows.data
        least, gap = int(self._best.rows.data.costs.min()), self._best.cost - self.proved
        if len(self._steps) < 3:
            return self.proved + min(gap, max(least, gap // 8))
        before, last = self._steps[-2:]
        rise = last.target - before.target
        rate = max(math.log(last.work / before.work), math.log(GROWTH) / 2) / rise
        affordable = math.log(max(1, 0.7 * allowed / last.work)) / rate
        step = min(math.log(GROWTH) / rate, affordable)
        if gap <= min(2 * step, affordable):  # a step just short of the end would be wasted
            return self._best.cost
        return self.proved + min(gap, max(least, gap // 1000, int(step)))


def _whole_costs(weights: np.ndarray) -> tuple[np.ndarray, Fraction]:
    """Whole numbers with a sum below 2^61, and the weight that 1 stands for.

    They are exact if they fit. Otherwise they are rounded down, so that a bound stays a bound.
    """
    top = math.frexp(weights.max(initial=0))[1]
    shift = 61 - top - math.frexp(np.ldexp(weights, -top).sum())[1]
    costs = np.ldexp(weights, shift).astype(np.int64)
    common = int(np.gcd.reduce(costs)) or 1
    return costs // common, common / Fraction(2) ** shift
