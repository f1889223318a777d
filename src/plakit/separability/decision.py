"""The answer. Yes or no is known at once; everything else is worked out when first read."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from plakit.separability import margin
from plakit.separability.cuts import Cut, find_cuts
from plakit.separability.decimals import ExactPlane, meaning, rounded
from plakit.separability.floats import float_separator
from plakit.separability.overlap import Overlap, find_overlap
from plakit.separability.solver import Conflict, Separation, search, solve_weights
from plakit.separability.source import RowSource
from plakit.separability.work import WORK_LIMIT, Budget, OutOfWork

Kind = Literal["complete", "quasi-complete", "overlap"]


class Witness:
    """Rows that no hyperplane gets all right: sum(weight * sign * (x0, x)) = 0 over them."""

    def __init__(self, source: RowSource, conflict: Conflict) -> None:
        self._source, self._weights = source, conflict.weights
        self.rows: np.ndarray = conflict.rows
        if conflict.coordinates is not None:  # copied now, as the data may change before the solve
            self._z = source.fetch(conflict.rows, conflict.coordinates)

    @cached_property
    def signs(self) -> np.ndarray:
        return self._source.signs_of(self.rows)

    @cached_property
    def whole_weights(self) -> list[int]:
        """The smallest whole numbers in the proportions of `weights`."""
        weights = self._weights or solve_weights(self._z, Budget(math.inf))
        common = math.gcd(*weights)
        return [weight // common for weight in weights]

    @cached_property
    def weights(self) -> tuple[Fraction, ...]:
        """Positive, with a sum of 1."""
        total = sum(self.whole_weights)
        return tuple(Fraction(weight, total) for weight in self.whole_weights)

    def __repr__(self) -> str:
        return f"Witness(rows={self.rows.tolist()})"


class Decision:
    """Whether a hyperplane has every row strictly on its own side.

    `separable` is True or False, each proved, or None if the work limit ran out. A field that
    does not apply is None. So is one for which the work ran out: the margin may take
    `work_limit` again, and the kind a tenth of it.
    """

    separable: bool | None
    _found: Separation | Conflict | None = None

    def __init__(
        self, source: RowSource, work_limit: float = WORK_LIMIT, hint: np.ndarray | None = None
    ) -> None:
        self.source, self.work_limit = source, work_limit
        with suppress(OutOfWork):
            self._found = search(source, Budget(work_limit), hint)
        self.separable = None if self._found is None else isinstance(self._found, Separation)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(separable={self.separable})"

    @property
    def survives_rounding(self) -> bool:
        """Whether the answer is proved for all numbers that round to these floats.

        A separator in floats was accepted by an error bound that covers those numbers too.
        """
        return isinstance(self.weights, np.ndarray)

    @property
    def weights(self) -> np.ndarray | ExactPlane | None:
        """The separator as it was proved: weights on (x0, x)."""
        return self._found.weights if isinstance(self._found, Separation) else None

    @cached_property
    def separator(self) -> tuple[float, ...] | tuple[Fraction, ...] | None:
        """(intercept, *coefficients). Floats, unless the gap is too fine for them."""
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
        """Two identical rows of opposite classes if there are such, or else at most d + 2 rows."""
        if not isinstance(self._found, Conflict):
            return None
        self.source.require_unchanged()
        twins = self.source.twins if len(self._found.rows) > 2 else None
        return Witness(self.source, self._found if twins is None else Conflict(twins, [1, 1]))

    @cached_property
    def overlap(self) -> Overlap | None:
        """If not separable: which rows can still be split off, and by which columns."""
        if not isinstance(self._found, Conflict):
            return None
        self.source.require_unchanged()
        return find_overlap(self.source, self._found, self.work_limit / 10)

    @property
    def kind(self) -> Kind | None:
        """Separation is "complete" or "quasi-complete", or there is "overlap"."""
        if self.weights is not None:
            return "complete"
        if self.overlap and self.overlap.planes:
            return "quasi-complete"
        return "overlap" if self.overlap and self.overlap.finished else None

    @property
    def columns(self) -> list[int] | None:
        """Columns that are enough for the separation. Others might do as well.

        If it is complete, those that separate alone, or failing any, those of the separator.
        """
        if isinstance(self._found, Separation):
            used = np.flatnonzero(np.array(self.separator, bool)[1:]).tolist()
            return [cut.column for cut in self.cuts] or used
        return self.overlap.columns if self.overlap and self.kind else None

    @cached_property
    def radius(self) -> float:
        """R, the largest length of (x0, x), rounded up."""
        self.source.require_unchanged()
        return margin.radius(self.source)

    @cached_property
    def widest(self) -> margin.Widest | None:
        """The separator behind `margin`, and the limits between which the largest margin lies."""
        if not isinstance(self._found, Separation) or not self.source.count:
            return None
        self.source.require_unchanged()
        return margin.widest(self.source, self._found.weights, Budget(self.work_limit))

    @property
    def margin(self) -> float | None:
        """rho: never too large, and within a relative 1e-6 if `widest.settled`."""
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
        """Rows on the widest margin that are enough to fix it."""
        return self.widest and self.widest.support

    @cached_property
    def standardised_bound(self) -> float | None:
        """An estimate, not a proof, of the bound once each column has been standardised."""
        from plakit.separability.standardised import standardised_bound  # which loads `data`

        if self.weights is None:
            return None
        self.source.require_unchanged()
        return standardised_bound(self.source, Budget(self.work_limit / 100))

    @cached_property
    def cuts(self) -> list[Cut]:
        """The columns that separate the classes alone."""
        return find_cuts(self.source, strict=True)

    def float_separator(self) -> tuple[float, np.ndarray] | None:
        """(intercept, coef) under which `matrix.scores` is strictly right on every row.

        It is the widest separator, unless rounding spoils that one. None if there is no
        separator, or if the gap is finer than float64 scores can express.
        """
        if self.weights is None:
            return None
        self.source.require_unchanged()
        known = [self.widest.weights, self.weights] if self.widest else [self.weights]
        return float_separator(self.source, known, Budget(self.work_limit / 100))
