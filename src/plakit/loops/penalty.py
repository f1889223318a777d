"""L2 and L1 penalties that act on every weight at every visit, at the cost of one row's entries.

Each visit multiplies the weights by a factor below 1, makes its update, and then takes a little
off each weight's size. As in Tsuruoka, Tsujii and Ananiadou (ACL 2009), what a weight at 0 cannot
give is taken later. So a weight is its *gross* value, less all that is `OWED` so far, but not past
0. Both penalties are kept as running totals, and are applied only when a weight is read:

    weight = SCALE * (stored value, moved towards 0 by CUT)

With one penalty an update just adds to the stored values. With both, a weight that has reached 0
has stopped shrinking, so its gross value depends on when that was. The `knots` record it.
"""

import numpy as np

from plakit.loops.backend.jit import helper_lean, inlined, reordering
from plakit.loops.rows import Rows, column_at, row_span, value_at

# Places in `figures`. CUT is OWED in the units of the stored values.
SCALE, CUT, OWED, FIGURES = range(4)
# Rows of `knots`, which has a column for each visit since the stored values were last gross.
_CUTS, _DEBTS = range(2)
_SMALLEST_SCALE = 1e-100  # below it, the stored values might overflow


def new_knots(n_features: int, owed: float) -> np.ndarray:
    """When they are full, every weight is rewritten. This many keep that to 32 weights a visit."""
    return np.full((2, 64 + n_features // 32), owed)


@inlined
def towards_zero(value: float, amount: float) -> float:
    return value - min(max(value, -amount), amount)


@inlined
def cut_dot(rows: Rows, i: int, w: np.ndarray, cut: float) -> float:
    """`row_dot` with the weights moved towards 0."""
    total = 0 * cut
    start, stop = row_span(rows, i)
    for k in range(start, stop):
        total += towards_zero(w[column_at(rows, k)], cut) * value_at(rows, i, k)
    return total


@reordering
def estimate_cut_dot(rows: Rows, i: int, w: np.ndarray, cut: float) -> float:
    """`cut_dot`, summed in any order."""
    total = 0 * cut
    start, stop = row_span(rows, i)
    for k in range(start, stop):
        total += towards_zero(w[column_at(rows, k)], cut) * value_at(rows, i, k)
    return total


@inlined
def _between(value: float, low: float, high: float) -> bool:
    return min(abs(value) - low, high - abs(value)) > 0  # two branches would be hard to predict


@inlined
def _interpolate(value: float, xs: np.ndarray, ys: np.ndarray, last: int) -> float:
    """An odd function with straight lines between the knots, for a value among them."""
    low, count, size = 0, last, abs(value)
    while count > 1:
        half = count >> 1
        low, count = low + half * (xs[np.uint64(low + half)] <= size), count - half
    size = ys[low] + (size - xs[low]) * (ys[low + 1] - ys[low]) / (xs[low + 1] - xs[low])
    return size if value > 0 else -size


@inlined
def _plain_gross(stored: float, cut: float, owed: float, scale: float) -> float:
    """Outside the knots. Below them the weight has been 0 all along, and above them it is not 0."""
    limit = owed + (abs(stored) - cut) * scale
    return min(max(stored, -limit), limit)


@inlined
def _plain_stored(gross: float, cut: float, owed: float, stretch: float) -> float:
    """The inverse of `_plain_gross`."""
    size = max(abs(gross), cut + (abs(gross) - owed) * stretch)
    return -size if gross < 0 else size


@inlined
def gross(stored: float, scale: float, knots: np.ndarray, last: int) -> float:
    if not knots.shape[1]:
        return stored * scale
    cuts, debts = knots[_CUTS], knots[_DEBTS]
    if _between(stored, cuts[0], cuts[last]):
        return _interpolate(stored, cuts, debts, last)
    return _plain_gross(stored, cuts[last], debts[last], scale)


@helper_lean
def _store_gross(w: np.ndarray, figures: np.ndarray, knots: np.ndarray, last: int) -> None:
    scale = figures[SCALE]
    for j in range(len(w) - 1):
        w[j] = gross(w[j], scale, knots, last)
    figures[SCALE], figures[CUT] = 1, figures[OWED]


@inlined
def shrink(w: np.ndarray, factor: float, figures: np.ndarray, knots: np.ndarray, last: int) -> int:
    """The L2 penalty of one visit. Returns the place of the last knot."""
    figures[SCALE] *= factor
    if figures[SCALE] > _SMALLEST_SCALE and last + 1 != knots.shape[1]:
        return last
    _store_gross(w, figures, knots, last)
    _set_knot(figures, knots, 0)
    return 0


@inlined
def charge(amount: float, figures: np.ndarray, knots: np.ndarray, last: int) -> int:
    """The L1 penalty of one visit. Returns the place of the last knot."""
    figures[OWED] += amount
    figures[CUT] += amount / figures[SCALE]
    _set_knot(figures, knots, last + 1)
    return last + 1 if knots.shape[1] else 0


@inlined
def _set_knot(figures: np.ndarray, knots: np.ndarray, place: int) -> None:
    if knots.shape[1]:
        knots[_CUTS, place], knots[_DEBTS, place] = figures[CUT], figures[OWED]


@inlined
def add_to_gross(
    rows: Rows,
    i: int,
    step: float,
    w: np.ndarray,
    scale: float,
    knots: np.ndarray,
    last: int,
    flags: np.ndarray,
) -> None:
    """An update under both penalties. The few weights that lie among the knots are done last."""
    cuts, debts, stretch = knots[_CUTS], knots[_DEBTS], 1 / scale
    first, cut, owed = cuts[0], cuts[last], debts[last]
    start, stop = row_span(rows, i)
    any_flagged = False
    for k in range(start, stop):
        j, change = column_at(rows, k), step * value_at(rows, i, k)
        old = w[j]
        total = _plain_gross(old, cut, owed, scale) + change
        flag = (_between(old, first, cut) | _between(total, first, owed)) & (change != 0)
        flags[k - start] = flag
        any_flagged |= flag
        new = _plain_stored(total, cut, owed, stretch)
        w[j] = old if flag | (change == 0) else new
    for k in range(start, stop if any_flagged else start):
        if flags[k - start]:
            j = column_at(rows, k)
            total = gross(w[j], scale, knots, last) + step * value_at(rows, i, k)
            if _between(total, first, owed):
                w[j] = _interpolate(total, debts, cuts, last)
            else:
                w[j] = _plain_stored(total, cut, owed, stretch)
