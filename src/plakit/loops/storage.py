"""What training does to a row, for each kind of storage."""

from typing import NamedTuple

import numpy as np

from plakit.loops import sketch
from plakit.loops.backend.jit import by_type, inlined, vectorised
from plakit.loops.dense import dense_add, dense_estimate, prefetch
from plakit.loops.rows import Csr, ExactRows, Rows, row_add, row_dot, row_span
from plakit.loops.sketch import Sketched


class Gram(NamedTuple):
    """Rows seen through a kernel. Their "weights" are the current scores of all the rows.

    So scoring a row is a look-up, and an update adds the row's kernel values to every score.
    """

    cache: np.ndarray  # kernel values of some rows against all rows
    slots: np.ndarray  # each row's place in the cache, or -1
    shape: tuple[int, int]


class Tabled(NamedTuple):
    """Dense rows with running estimates of their scores under one weight vector."""

    rows: np.ndarray
    products: np.ndarray  # of each row with each row
    dots: np.ndarray  # of each row with the weights
    shape: tuple[int, int]


class Pairs(NamedTuple):
    """Dense rows rounded to 16 bits, two entries to an int32. Only Pocket's bounds read them."""

    levels: np.ndarray
    shape: tuple[int, int]


Storage = Rows | Gram | Tabled | Sketched | ExactRows


@inlined
def _prefetch_sparse(rows: Csr, i: int) -> None:
    # The same count for every row, so that the branches are predicted. The processor picks up the
    # rest of a longer row by itself.
    start, count = row_span(rows, i)[0], min(2 + len(rows.data) // rows.shape[0], 96)
    prefetch(rows.data, np.int64(start), count)
    prefetch(rows.indices, np.int64(start), count)


@vectorised
def sparse_dot(rows: Csr, i: int, w: np.ndarray, coming: int | None) -> float:
    """`row_dot`, bit for bit, with a hint that the row `coming` will soon be read."""
    return row_dot(rows, i, w)


@vectorised
def dense_estimates(
    rows: np.ndarray, i: int, weights: np.ndarray, first: int, coming: int
) -> tuple[float, ...]:
    """`dense_estimate` for the next four weight vectors. Any past the last are to be ignored."""
    return tuple(row_dot(rows, i, w) for w in weights[first : first + 4])


def _add_tabled(table: Tabled, i: int, step: float, w: np.ndarray) -> None:
    dense_add(table.products, i, step, table.dots)
    dense_add(table.rows, i, step, w)


@vectorised
def dense_lanes(rows: np.ndarray, i: int, w: np.ndarray, coming: int, sums: np.ndarray) -> None:
    """`row_dot` as 8 sums, of every eighth column each, with a hint about the row `coming`."""
    sums[:] = 0
    for j in range(rows.shape[1]):
        sums[j % 8] += w[j] * np.float64(rows[i, j])


@inlined
def _lane_dot(rows: np.ndarray, i: int, w: np.ndarray, coming: int, sums: np.ndarray) -> float:
    """A dot product in an order that suits vector instructions, and is the same on any machine."""
    dense_lanes(rows, i, w, coming, sums)
    even = (sums[0] + sums[4]) + (sums[2] + sums[6])
    return even + ((sums[1] + sums[5]) + (sums[3] + sums[7]))


# `object` stands for every other kind of storage.
exact_dot = by_type(
    {
        Gram: lambda rows, i, w: w[i],
        Tabled: lambda table, i, w: row_dot(table.rows, i, w),
        Sketched: sketch.exact_dot,
        object: row_dot,
    }
)
estimate_dot = by_type(
    {
        np.ndarray: lambda rows, i, w, coming: dense_estimate(rows, i, w, coming),
        Csr: lambda rows, i, w, coming: sparse_dot(rows, i, w, coming),
        Gram: lambda rows, i, w, coming: w[i],
        Tabled: lambda table, i, w, coming: table.dots[np.uint64(i)],
        Sketched: sketch.estimate_dot,
        ExactRows: lambda rows, i, w, coming: rows.values[i].dot(w[: rows.shape[1]]),
    }
)
# A tuple of estimates, for a group of weight vectors from `first` on.
group_size = by_type({np.ndarray: lambda rows: 4, object: lambda rows: 1})
estimate_dots = by_type(
    {
        np.ndarray: lambda rows, i, weights, first, coming: dense_estimates(
            rows, i, weights, first, coming
        ),
        object: lambda rows, i, weights, first, coming: (
            estimate_dot(rows, i, weights[first], coming),
        ),
    }
)
# For a rule that decides nothing by a score's last bit. `sums` is room for 8 numbers.
quick_dot = by_type(
    {
        np.ndarray: lambda rows, i, w, coming, sums: _lane_dot(rows, i, w, coming, sums),
        object: lambda rows, i, w, coming, sums: estimate_dot(rows, i, w, coming),
    }
)
# How many roundings may part an estimate from the exact sum, after so many updates.
roundings = by_type(
    {
        np.ndarray: lambda rows, updates: rows.shape[1],
        Tabled: lambda table, updates: table.shape[1] + updates,
        Sketched: lambda rows, updates: rows.shape[1] + 2 * sketch.QUEUE,
        object: lambda rows, updates: 0,
    }
)
# What else may part them, as things stand.
slack = by_type({Sketched: lambda rows: rows.figures[sketch.SLACK], object: lambda rows: 0.0})
# Bring `w` and the storage's own state into step, before and after a slice of training.
settle = by_type({Sketched: lambda rows, w: sketch.settle(rows, w), object: lambda rows, w: None})
add_row = by_type(
    {
        np.ndarray: lambda rows, i, step, w: dense_add(rows, i, step, w),
        Csr: row_add,
        Gram: lambda rows, i, step, w: dense_add(rows.cache, np.int64(rows.slots[i]), step, w),
        Tabled: _add_tabled,
        Sketched: sketch.add_row,
        ExactRows: row_add,
    }
)
can_add = by_type({Gram: lambda rows, i: rows.slots[i] >= 0, object: lambda rows, i: True})
prefetch_row = by_type(
    {
        np.ndarray: lambda rows, i: prefetch(rows, i * rows.shape[1], rows.shape[1]),
        Csr: _prefetch_sparse,
        Pairs: lambda rows, i: prefetch(rows.levels, i * rows.shape[1], rows.shape[1]),
        object: lambda rows, i: None,
    }
)
# Where a sparse row lies must itself be fetched before the row can be.
prefetch_span = by_type(
    {Csr: lambda rows, i: prefetch(rows.indptr, i, 1), object: lambda rows, i: None}
)
