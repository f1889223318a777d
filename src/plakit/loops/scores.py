"""Whole-matrix passes: exact scores, and the largest entry."""

import numpy as np

from plakit.loops.jit import by_type, compiled_lean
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
def largest_bits(bits: np.ndarray, sign_mask: int) -> int:
    """Of floats viewed as integers. Without its sign a float sorts as its bits do, NaN last."""
    largest = 0
    for k in range(len(bits)):
        largest = max(largest, np.int64(bits[k]) & sign_mask)
    return largest
