"""Whole-matrix passes: exact scores and their signs, a change of layout, and the largest entry."""

import numpy as np

from plakit.loops.backend.jit import by_type, compiled_lean, or_numpy
from plakit.loops.dense import dense_estimate, reordering_error
from plakit.loops.rows import Csr, Rows, row_dot, value_at

_Four = tuple[float, float, float, float]


def _four_dense_dots(rows: np.ndarray, i: int, w: np.ndarray) -> _Four:
    """Each sum must run in column order, but four sums can overlap."""
    a = b = c = d = 0.0
    for k in range(np.uint64(rows.shape[1])):
        a += w[k] * value_at(rows, i, k)
        b += w[k] * value_at(rows, i + 1, k)
        c += w[k] * value_at(rows, i + 2, k)
        d += w[k] * value_at(rows, i + 3, k)
    return a, b, c, d


def _four_sparse_dots(rows: Csr, i: int, w: np.ndarray) -> _Four:
    a, b = row_dot(rows, i, w), row_dot(rows, i + 1, w)
    return a, b, row_dot(rows, i + 2, w), row_dot(rows, i + 3, w)


_four_dots = by_type({np.ndarray: _four_dense_dots, Csr: _four_sparse_dots})


@compiled_lean
def fill_scores(
    rows: Rows, coef: np.ndarray, intercept: np.ndarray, out: np.ndarray, start: int, stop: int
) -> bool:
    """out[i, c] = the score of row i under vector c, for rows start to stop. Are all finite?"""
    fours_end = stop - (stop - start) % 4
    for i in range(start, fours_end, 4):
        for c in range(len(intercept)):
            dots = _four_dots(rows, i, coef[c])
            for k in range(4):
                out[i + k, c] = dots[k] + intercept[c]
    for i in range(fours_end, stop):
        for c in range(len(intercept)):
            out[i, c] = row_dot(rows, i, coef[c]) + intercept[c]
    finite = True
    for i in range(start, stop):
        for c in range(len(intercept)):
            finite &= abs(out[i, c]) < np.inf
    return finite


@compiled_lean
def fill_means(
    columns: np.ndarray, weights: np.ndarray, lag: np.ndarray, visits: int, out: np.ndarray
) -> None:
    """`State.mean_weights`, in just these columns."""
    for c in range(len(weights)):
        for j in columns:
            out[c, j] = weights[c, j] - lag[c, j] / visits


@or_numpy(lambda sums, weight, column: np.add(sums, weight * column[: len(sums)], out=sums))
def _add_multiple(sums: np.ndarray, weight: float, column: np.ndarray) -> None:
    for i in range(len(sums)):
        sums[i] += weight * np.float64(column[i])


@or_numpy(lambda sums, offset: np.isfinite(np.add(sums, offset, out=sums)).all())
def _shift(sums: np.ndarray, offset: float) -> bool:
    """Add the offset. Are all the sums finite?"""
    finite = True
    for i in range(len(sums)):
        sums[i] += offset
        finite &= abs(sums[i]) < np.inf
    return finite


@compiled_lean
def add_columns(
    columns: np.ndarray,
    coef: np.ndarray,
    intercept: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> bool:
    """`fill_scores` for a matrix that is stored column by column, as a data frame is.

    Interpreted, it is quick for any dense matrix. `out` must hold zeros.
    """
    finite = True
    for c in range(len(intercept)):
        for first in range(start, stop, 2048):  # sums that stay in the nearest cache
            sums = out[c, first : min(stop, first + 2048)]
            for j in range(len(columns)):
                _add_multiple(sums, coef[c, j], columns[j, first:])
            finite &= _shift(sums, intercept[c])
    return finite


@compiled_lean
def copy_rows(source: np.ndarray, out: np.ndarray, start: int, stop: int) -> None:
    """out[start:stop] = source[start:stop], in tiles, which suits any layout of `source`."""
    for first in range(start, stop, 32):
        for left in range(0, out.shape[1], 32):
            for i in range(first, min(stop, first + 32)):
                for j in range(left, min(out.shape[1], left + 32)):
                    out[np.uint64(i), np.uint64(j)] = source[np.uint64(i), np.uint64(j)]


_entries_before = by_type(
    {np.ndarray: lambda rows, i: i * rows.shape[1], Csr: lambda rows, i: rows.indptr[i]}
)
_entry = by_type({np.ndarray: lambda rows, k: rows.flat[k], Csr: lambda rows, k: rows.data[k]})


def _values(rows: Rows, start: int, stop: int) -> np.ndarray:
    if isinstance(rows, Csr):
        return rows.data[rows.indptr[start] : rows.indptr[stop]]
    return rows[start:stop]


@or_numpy(lambda rows, start, stop: np.abs(_values(rows, start, stop)).max(initial=0))
def _largest_entry(rows: Rows, start: int, stop: int) -> float:
    """max |entry| of rows start to stop; NaN if there is one.

    Without its sign a float sorts as its bits do, NaN last, and integers vectorise.
    """
    largest = np.int64(0)
    for k in range(np.uint64(_entries_before(rows, start)), np.uint64(_entries_before(rows, stop))):
        largest = max(largest, np.float64(abs(_entry(rows, k))).view(np.int64))
    return np.int64(largest).view(np.float64)


@compiled_lean
def largest_entry(rows: Rows, start: int, stop: int) -> float:
    return _largest_entry(rows, start, stop)


@compiled_lean
def fill_sides(
    rows: np.ndarray,
    w: np.ndarray,
    size: float,
    intercept: float,
    zero_side: bool,
    out: np.ndarray,
    start: int,
    stop: int,
) -> bool:
    """out[i] = whether row i scores above 0, or `zero_side` if it scores 0.

    `w` is padded, and `size` is the sum of its absolute values. Gives up, with False, on rows that
    are not finite or might overflow.
    """
    step = 1 + 2048 // rows.shape[1]  # few enough rows to stay in cache for their second reading
    for first in range(start, stop, step):
        end = min(stop, first + step)
        reach = size * _largest_entry(rows, first, end) + abs(intercept)
        if not reach < 1e300:
            return False
        bound = reordering_error(rows.shape[1], reach)
        for i in range(first, end):
            score = dense_estimate(rows, i, w, min(stop - 1, i + step)) + intercept
            side = score > 0
            if abs(score) <= bound:
                score = row_dot(rows, i, w) + intercept
                side = score > 0 or (zero_side and score == 0)
            out[np.uint64(i)] = side
    return True
