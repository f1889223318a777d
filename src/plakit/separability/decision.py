"""The answer. Yes or no is known at once; everything else is worked out when first read."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from plakit.core.matrix import Matrix
from plakit.separability import exact, margin
from plakit.separability.cuts import Cut, find_cuts
from plakit.separability.decimals import Separator, meaning, rounded, whole_columns
from plakit.separability.floats import float_separator
from plakit.separability.line import WidestLine, widest_line
from plakit.separability.overlap import Overlap, find_overlap
from plakit.separability.solver import Conflict, search
from plakit.separability.source import RowSource, source_of
from plakit.separability.work import CALL_WORK, WORK_LIMIT, Budget, OutOfWork

Kind = Literal["complete", "quasi-complete", "overlap"]
# An (intercept, coef) that may separate, and costs one pass to try.
Hint = tuple[float, np.ndarray] | None


class Witness:
    """Rows that no hyperplane gets all right: sum(weight * sign * (x0, x)) = 0 over them."""

    def __init__(self, source: RowSource, conflict: Conflict) -> None:
        self._source, self._weights = source, conflict.weights
        self.rows: np.ndarray = conflict.rows
        if conflict.coordinates is not None:  # copied now, as the data may change before the solve
            self._z = source.fetch(conflict.rows, conflict.coordinates)

    @cached_property
    def signs(self) -> np.ndarray:
        return self._source.look_up("signs", self.rows)

    @cached_property
    def whole_weights(self) -> list[int]:
        """The smallest whole numbers in the proportions of `weights`."""
        weights = self._weights or self._solve()
        common = math.gcd(*weights)
        return [weight // common for weight in weights]

    @cached_property
    def weights(self) -> tuple[Fraction, ...]:
        """Positive, with a sum of 1."""
        total = sum(self.whole_weights)
        return tuple(Fraction(weight, total) for weight in self.whole_weights)

    @property
    def shares(self) -> tuple[Fraction, ...]:
        """The weights as they are shown. With an intercept, each class's have a sum of 1."""
        return tuple(weight * (2 if self._source.x0 else 1) for weight in self.weights)

    def _solve(self) -> list[int]:
        """The weights of a conflict that was proved without finding them."""
        z = whole_columns(self._z)[0].astype(object)
        nearest, direction = exact.nearest_in_hull(z, range(len(z)), Budget(math.inf))
        assert not any(direction) and len(nearest.members) == len(z)
        return [nearest.weights[i] for i in np.argsort(nearest.members)]

    def __repr__(self) -> str:
        return f"Witness(rows={self.rows.tolist()})"


class Decision:
    """Whether a hyperplane has every row strictly on its own side.

    `separable` is True or False, each proved, or None if the work limit ran out. A field that
    does not apply is None. So is one for which the work ran out: the margin may take
    `work_limit` again, and the kind a tenth of it.
    """

    separable: bool | None
    weights: Separator | None = None  # the separator as it was proved
    _conflict: Conflict | None = None

    def __init__(
        self, source: RowSource, work_limit: float = WORK_LIMIT, hint: Hint = None
    ) -> None:
        self.source, self.work_limit, self.separable = source, work_limit, None
        guess = hint and np.append(hint[0] / source.x0 if source.x0 else 0.0, hint[1])
        self._budget = Budget(work_limit)
        with suppress(OutOfWork):
            found = search(source, self._budget, guess)
            if isinstance(found, Conflict):
                self.separable, self._conflict = False, found
            else:
                self.separable, self.weights = True, found

    @staticmethod
    def within(budget: Budget, source: RowSource) -> "Decision":
        """One of many decisions that share a budget. It is never undecided: the work runs out."""
        budget.spend(CALL_WORK)
        decision = Decision(source, budget.left)
        budget.left = decision._budget.left
        if decision.separable is None:
            raise OutOfWork
        return decision

    def __repr__(self) -> str:
        return f"{type(self).__name__}(separable={self.separable})"

    @property
    def rounded(self) -> bool:
        """Whether some floats only approximate the user's numbers. Finding out can be slow."""
        return False

    @property
    def survives_rounding(self) -> bool:
        """Whether the answer is proved for all numbers that round to these floats.

        It is if an error bound proved it. For a witness that bound must cover every column, as one
        that is constant in floats is left out, yet may differ in the digits that were lost.
        """
        if self._conflict and (covered := self._conflict.coordinates) is not None:
            return bool(np.count_nonzero(covered) == len(self.source.extent) - 1)
        return isinstance(self.weights, np.ndarray)

    @cached_property
    def separator(self) -> tuple[float, ...] | tuple[Fraction, ...] | None:
        """Weights (intercept, w1, w2, ...) that get every row right in exact arithmetic.

        They are floats, or `Fraction`s if the gap is too narrow for floats.
        """
        weights, x0 = self.weights, self.source.x0
        if weights is None:
            return None
        if isinstance(weights, np.ndarray):
            return (float(weights[0] * x0) + 0.0, *(weights[1:] + 0.0).tolist())
        exact, largest = [Fraction(0)] * len(self.source.extent), max(map(abs, weights.values()))
        for j, weight in weights.items():
            exact[j] = Fraction(weight, largest)
        return (exact[0] * meaning(x0), *exact[1:])

    @cached_property
    def witness(self) -> Witness | None:
        """If not separable: a few `rows` that no hyperplane gets all right, and their `weights`.

        They are two equal rows of opposite classes if those exist, or else at most d + 2 rows for d
        features. The weights are `Fraction`s that make the weighted sum of y * (x0, x) zero.
        """
        if self._conflict is None:
            return None
        self.source.require_unchanged()
        twins = self.source.twins if len(self._conflict.rows) > 2 else None
        if twins is None or self.rounded:  # equal floats may stand for different numbers
            return Witness(self.source, self._conflict)
        return Witness(self.source, Conflict(twins, [1, 1]))

    @cached_property
    def overlap(self) -> Overlap | None:
        """If not separable: which rows can still be split off."""
        if self._conflict is None:
            return None
        self.source.require_unchanged()
        return find_overlap(self.source, self._conflict, self.work_limit / 10)

    @property
    def kind(self) -> Kind | None:
        """The kind of separation: "complete", "quasi-complete" or "overlap"."""
        if self.weights is not None:
            return "complete"
        if self.overlap and self.overlap.planes:
            return "quasi-complete"
        return "overlap" if self.overlap and self.overlap.finished else None

    @cached_property
    def radius(self) -> float:
        """R, the length of the longest row (x0, x), rounded up."""
        self.source.require_unchanged()
        return margin.radius(self.source)

    @cached_property
    def widest(self) -> margin.Widest | None:
        """The separator with the largest margin: its `weights`, and limits on that margin.

        The margin is between `floor` and `ceiling`. `settled` says whether they agree to six
        digits.
        """
        if self.weights is None or not self.source.count:
            return None
        self.source.require_unchanged()
        return margin.widest(
            self.source, self.weights, Budget(self.work_limit), lambda: self.rounded
        )

    @property
    def margin(self) -> float | None:
        """The largest margin rho, rounded down. It has six correct digits if `widest.settled`."""
        return self.widest and self.widest.floor

    @property
    def mistake_bound(self) -> float | None:
        """(R / rho)^2, rounded up: PLA makes no more updates than this, in any order."""
        if self.margin is None:
            return None
        if not self.margin or self.radius == math.inf:
            return math.inf
        squared = (meaning(self.radius) / meaning(self.margin)) ** 2
        return math.nextafter(rounded(*squared.as_integer_ratio()), math.inf)

    @property
    def support(self) -> np.ndarray | None:
        """The rows that determine the largest margin (the support vectors), counted from 0."""
        return self.widest and self.widest.support

    @cached_property
    def widest_line(self) -> WidestLine | None:
        """The hyperplane that is furthest from the nearest rows: `intercept`, `coef`, `distance`.

        Unlike `widest`, it does not count x0 as a coordinate. With no intercept, it is None.
        """
        if self.support is None or not (self.source.x0 and self.source.survey.counts.all()):
            return None
        self.source.require_unchanged()
        with suppress(OutOfWork):
            if not self.rounded:
                return widest_line(self.source, self.support, Budget(self.work_limit / 100))
        return None

    @cached_property
    def standardised_bound(self) -> float | None:
        """An estimate, not a proof, of the bound once each column has been standardised."""
        if self.weights is None:
            return None
        self.source.require_unchanged()
        return margin.standardised_bound(self.source, Budget(self.work_limit / 100))

    @cached_property
    def cuts(self) -> list[Cut]:
        """The columns that separate the classes alone."""
        return find_cuts(self.source, strict=True)

    def float_separator(self) -> tuple[float, np.ndarray] | None:
        """Return (intercept, coef) that get every row right in floating point, or None.

        It is the widest separator, unless rounding makes that one wrong on a row. It is None if the
        data is not separable, or if the gap is too narrow for float64.

        >>> from plakit import check_separability
        >>> intercept, coef = check_separability([[-1], [1]], [0, 1]).float_separator()
        >>> bool(intercept - coef[0] < 0 < intercept + coef[0])
        True
        """
        if self.weights is None:
            return None
        self.source.require_unchanged()
        known = [self.widest.weights, self.weights] if self.widest else [self.weights]
        return float_separator(self.source, known, Budget(self.work_limit / 100))


def decide(
    X: Matrix, signs: np.ndarray, x0: float, *, work_limit: float = WORK_LIMIT, hint: Hint = None
) -> Decision:
    """The decision on `source_of(X, signs, x0)`. X must not change while it is in use."""
    return Decision(source_of(X, signs, x0), work_limit, hint)
