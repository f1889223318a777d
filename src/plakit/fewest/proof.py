"""Prove how few errors a plane can make, as far as the work allows."""

import math
from contextlib import suppress
from fractions import Fraction

import numpy as np

from plakit.core.matrix import is_sparse, scores
from plakit.fewest.exact_rows import DistinctRows, Unsuited, leading_signs, merged
from plakit.fewest.frame import used_columns
from plakit.fewest.instance import Instance
from plakit.fewest.ladder import raise_bound
from plakit.fewest.passes import Plane, WeightedSample
from plakit.separability.decimals import meaning, whole_columns
from plakit.support import progress

WORK = 1.5e9  # at effort 1, in multiply-adds: about a second of one core
ENTRY_WORK = 4000  # to turn a float into the decimal that it stands for
FEW_ENTRIES = 10_000  # these take 25 ms, which any effort is allowed
MOST_COLUMNS, MOST_ENTRIES = 200, 4_000_000  # the rows are held dense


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
        self.instance: Instance | None = None  # the other rows

    @property
    def cost_bound(self) -> int:
        return self.unavoidable + (self.instance.proved if self.instance else 0)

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

    def beats(self, plane: Plane) -> bool:
        """Whether the proof has met a plane with fewer errors."""
        cost = self._costs @ self._wrong(plane) - self.unavoidable
        return bool(self.instance and self.instance.has_plane and self.instance.cost < cost)

    def best_plane(self) -> Plane | None:
        """The best that the proof has met, unless its gap is too fine for float64."""
        assert self.instance
        decision, coef = self.instance.best_decision(), np.zeros(self._sample.X.shape[1])
        if isinstance(w := decision.weights, np.ndarray):  # these were proved with their rounding
            intercept, coef[self.columns] = float(w[0] * self.intercept), w[1:]
        elif found := decision.float_separator():
            intercept, coef[self.columns] = found
        else:
            return None
        return Plane(intercept, coef)

    def best_rows(self) -> np.ndarray | None:
        """Which rows are right in the best plane that the proof has met, however fine its gap."""
        assert self.instance
        if (separator := self.instance.best_decision().separator) is None:
            return None
        rows = self._dense_rows()
        integers, denominators = whole_columns(rows)
        w = [
            it if isinstance(it, Fraction) else meaning(it)
            for it in separator[not self.intercept :]
        ]
        sides = np.sign(integers.astype(object) @ (np.array(w) / denominators))
        # The plane can be moved off the rows that lie on it, in the order of their entries.
        return np.where(sides == 0, leading_signs(rows), sides) == self._sample.signs

    def run(self, start: Plane, effort: float, n_jobs: int | None) -> None:
        """Raise the bound, until it meets the errors of `start` or of a better plane."""
        work, cost = effort * WORK, int(self._costs @ self._wrong(start))
        with progress.task("Proving the minimum", work) as advance:
            if self.instance is None:
                self._prepare(cost, work)
            if self.instance:
                self.instance.cost = min(self.instance.cost, cost - self.unavoidable)
                raise_bound(self.instance, work, n_jobs, advance)

    def _prepare(self, cost: int, work: float) -> None:
        signs = self._sample.signs
        n, d = len(signs), len(self.columns) + self.intercept
        if not (n and d and d <= MOST_COLUMNS + 1 and n * d <= MOST_ENTRIES):
            self.unavoidable = 0 if d else cost
            return
        rows = self._dense_rows()
        chosen, costs, self.unavoidable = merged(rows, signs, self._costs)
        if cost > self.unavoidable and 0 < len(costs) * d <= max(FEW_ENTRIES, work / ENTRY_WORK):
            given = DistinctRows.of(chosen, rows[chosen], signs[chosen], costs, self.intercept)
            with suppress(Unsuited):
                self.instance = Instance(given, cost - self.unavoidable)

    def _dense_rows(self) -> np.ndarray:
        X = self._sample.X[:, self.columns]
        rows = np.ones((X.shape[0], X.shape[1] + self.intercept))
        rows[:, self.intercept :] = X.toarray() if is_sparse(X) else X
        return rows

    def _wrong(self, plane: Plane) -> np.ndarray:
        margins = scores(self._sample.X, plane.coef, plane.intercept, 1) * self._sample.signs
        return ~((margins > 0) & np.isfinite(margins))


def _whole_costs(weights: np.ndarray) -> tuple[np.ndarray, Fraction]:
    """Whole numbers with a sum below 2^61, and the weight that 1 stands for.

    They are exact if they fit. Otherwise they are rounded down, so that a bound stays a bound.
    """
    top = math.frexp(weights.max(initial=0))[1]
    shift = 61 - top - math.frexp(np.ldexp(weights, -top).sum())[1]
    costs = np.ldexp(weights, shift).astype(np.int64)
    common = int(np.gcd.reduce(costs)) or 1
    return costs // common, common / Fraction(2) ** shift
