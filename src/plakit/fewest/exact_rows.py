"""The rows as a proof needs them: in whole numbers, and as floats with a bound on their errors."""

from functools import cache
from typing import NamedTuple, Self

import numpy as np

from plakit.loops.dependence import DIGIT_BITS, PRIME_BITS, WholeRows
from plakit.loops.simplex import ProofRows
from plakit.separability import exact
from plakit.separability.decimals import EPSILON, power_of_two, whole_columns
from plakit.separability.work import Budget

MOST_BITS = 900  # of a whole number, so that its float neither overflows nor underflows
AXIS_ROWS = 1000  # enough to choose the axes by


class Unsuited(Exception):
    """Floats cannot stand in for these rows, so there is no search."""


def leading_signs(rows: np.ndarray) -> np.ndarray:
    """The sign of each row's first entry that is not 0."""
    return np.sign(rows[np.arange(len(rows)), (rows != 0).argmax(axis=1)])


def merged(
    rows: np.ndarray, signs: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """One of each set of signed rows that are equal or opposite, with the cost that is left when
    the opposite ones cancel; and the cost that cancelled, which every plane pays."""
    leading = leading_signs(rows)
    upright, sides = rows * leading[:, None], signs * leading.astype(np.int64)
    order = np.lexsort((sides, *upright.T))
    starts = np.flatnonzero(np.append(True, (upright[order[1:]] != upright[order[:-1]]).any(1)))
    net = np.add.reduceat((sides * costs)[order], starts)
    chosen = order[np.where(net < 0, starts, np.append(starts[1:], len(order)) - 1)]
    lost = (costs.sum() - np.abs(net).sum() + costs[sides == 0].sum()) // 2
    return chosen[net != 0], np.abs(net[net != 0]), int(lost)


class DistinctRows(NamedTuple):
    """Distinct rows, as they were given and in whole numbers."""

    numbers: np.ndarray  # their places in the data
    X: np.ndarray
    signs: np.ndarray
    costs: np.ndarray
    integers: np.ndarray  # sign * (x0, x) @ change, where there is no x0 if it is 0
    change: np.ndarray
    x0: float

    @classmethod
    def of(
        cls,
        numbers: np.ndarray,
        rows: np.ndarray,
        signs: np.ndarray,
        costs: np.ndarray,
        intercept: bool,
    ) -> Self:
        """With an intercept, column 0 of `rows` is 1."""
        integers, denominators = whole_columns(rows)
        change = np.diag(np.array(denominators, object))
        if intercept:  # less their medians, columns lose large offsets and gain zeros
            medians = integers[np.argsort(rows, axis=0)[len(rows) // 2], range(rows.shape[1])]
            medians[0] = 0
            integers, change[0] = integers - medians, change[0] - medians
        X = np.ascontiguousarray(rows[:, intercept:])
        return cls(numbers, X, signs, costs, integers * signs[:, None], change, float(intercept))

    def take(self, chosen: np.ndarray) -> Self:
        each = ("numbers", "X", "signs", "costs", "integers")
        return self._replace(**{name: getattr(self, name)[chosen] for name in each})


class TurnedRows:
    """Signed rows on new axes, along which they are independent and evenly spread.

    Rows that one column puts right at no cost are left out, and `kept` numbers the others.
    """

    def __init__(self, given: DistinctRows) -> None:
        integers, costs = given.integers, given.costs
        self.kept = _contested(np.sign(integers).astype(np.int8))
        integers = integers[self.kept]
        used = (integers != 0).any(axis=0)
        integers, self._change = integers[:, used], given.change[:, used]
        self.data: ProofRows | None = None
        self.width = 0  # the number of axes
        if not len(integers):
            return
        floats, scales = _floats(integers)
        if not independent(floats, 1e-5):
            white, change = exact.whitened(integers.astype(object), Budget(np.inf))
            if white.shape[1] != exact.to_flint(integers).rank():
                raise Unsuited
            (floats, scales), self._change = _floats(white), self._change @ change
        axes = _axes(floats[:: 1 + len(floats) // AXIS_ROWS], floats)
        self._axes = axes / scales[:, None]
        turned = floats @ axes
        lengths = np.abs(turned).sum(axis=1)
        # The most by which a row's products can exceed their sum magnifies its rounding.
        growth = (np.abs(floats) @ np.abs(axes).sum(axis=1) / lengths).max()
        noise = float((len(axes) + 6) * EPSILON * (1 + growth))
        turned /= lengths[:, None]
        # If the new columns are independent, the axes reach every plane that the old ones did.
        if not (noise < 1e-7 and independent(turned, 1e-4)):
            raise Unsuited
        self.width = len(axes)
        columns = np.ascontiguousarray(turned.T)
        self.data = ProofRows(turned, columns, costs[self.kept], noise, _whole_rows(integers))

    def axes(self) -> np.ndarray:
        """Whole numbers: the given rows times these are, but for their lengths, the new rows."""
        ratios = [value.as_integer_ratio() for value in self._axes.ravel().tolist()]
        shared = max(below for _, below in ratios)
        whole = np.array([above * (shared // below) for above, below in ratios], object)
        return self._change @ whole.reshape(self._axes.shape)


def _contested(signs: np.ndarray) -> np.ndarray:
    """The rows that are left once no column has entries of one sign only."""
    kept = np.arange(len(signs))
    while True:
        one_sided = (signs[kept] > 0).any(axis=0) != (signs[kept] < 0).any(axis=0)
        if not one_sided.any():
            return kept
        kept = kept[~signs[kept][:, one_sided].any(axis=1)]


def _floats(integers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column over its typical size, and then each row over its length; and those sizes."""
    if int(np.abs(integers).max()).bit_length() > MOST_BITS:
        raise Unsuited
    floats = integers.astype(float, order="C")
    logs = np.log(np.maximum(np.abs(floats), 1)).sum(axis=0) / np.count_nonzero(floats, axis=0)
    scales = power_of_two(np.exp(logs))
    floats /= scales
    return floats / np.abs(floats).max(axis=1, keepdims=True), scales


def independent(rows: np.ndarray, least: float) -> bool:
    """Whether the rows spread in every direction by `least` times their largest spread."""
    variances = np.linalg.eigvalsh(rows.T @ rows)
    return bool(variances[0] > least**2 * variances[-1])


def _axes(few: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Whiten the rows. Then descend on the sums of their absolute values, for a given volume: a
    row's sum is how much its score varies in a box, so small sums mean fewer boxes."""
    d = rows.shape[1]
    axes = np.eye(d)
    for _ in range(3):
        unit = rows @ axes
        unit /= np.linalg.norm(unit, axis=1, keepdims=True)
        _, sizes, turn = np.linalg.svd(np.linalg.qr(unit, mode="r"))
        axes = axes @ turn.T / np.maximum(sizes / sizes[0], 1e-9)
        if sizes[-1] > sizes[0] / 5:  # the rows' lengths have changed little, so that was enough
            break
    for _ in range(30 if len(few) > 150 and d <= 16 else 0):
        unit = few @ axes
        slope = (unit.T / (np.abs(unit) @ np.ones(d))) @ np.sign(unit) * d / len(few) - np.eye(d)
        axes -= 0.5 * axes @ slope / max(1, np.abs(slope).max())
    return axes


def _whole_rows(integers: np.ndarray) -> WholeRows:
    sizes = np.abs(integers)
    places = range(int(sizes.max()).bit_length() // DIGIT_BITS, -1, -1)
    digits = [(sizes >> DIGIT_BITS * place) % (1 << DIGIT_BITS) for place in places]
    signed = np.stack(digits, axis=2).astype(np.int64, order="C")
    signed[integers < 0] *= -1
    bits = np.frexp(sizes.astype(float).sum(axis=1) * (1 + 1e-9))[1].astype(np.int64)
    return WholeRows(signed, bits, _primes())


@cache
def _primes() -> np.ndarray:
    numbers = np.arange(2 << PRIME_BITS)
    for factor in range(2, 1 << (PRIME_BITS + 2) // 2):
        numbers[2 * factor :: factor] = 0
    return numbers[numbers > 1 << PRIME_BITS]
