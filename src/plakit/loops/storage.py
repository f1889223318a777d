"""What training does to a row, for each kind of storage: dense, sparse, or a kernel's cache."""

from typing import NamedTuple

import numpy as np

from plakit.loops.jit import by_type, vectorised
from plakit.loops.rows import Csr, Rows, row_add, row_dot, row_span


class Gram(NamedTuple):
    """Rows seen through a kernel. Their "weights" are the current scores of all the rows.

    So scoring a row is a look-up, and an update adds the row's kernel values to every score.
    """

    cache: np.ndarray  # kernel values of some rows against all rows
    slots: np.ndarray  # each row's place in the cache, or -1
    shape: tuple[int, int]


Storage = Rows | Gram


@vectorised
def dense_estimate(rows: np.ndarray, i: int, w: np.ndarray) -> float:
    """`row_dot`, summed in any order."""
    return row_dot(rows, i, w)


@vectorised
def dense_add(rows: np.ndarray, i: int, step: float, w: np.ndarray) -> None:
    """`row_add`, bit for bit."""
    row_add(rows, i, step, w)


@vectorised
def prefetch(array: np.ndarray, start: int, count: int) -> None:
    """Hint that `count` elements from flat index `start` will soon be read."""


def _prefetch_sparse(rows: Csr, i: int) -> None:
    start, stop = row_span(rows, i)
    prefetch(rows.data, np.int64(start), np.int64(stop - start))
    prefetch(rows.indices, np.int64(start), np.int64(stop - start))


exact_dot = by_type({np.ndarray: row_dot, Csr: row_dot, Gram: lambda rows, i, w: w[i]})
estimate_dot = by_type(
    {
        np.ndarray: lambda rows, i, w: dense_estimate(rows, i, w),
        Csr: row_dot,
        Gram: lambda rows, i, w: w[i],
    }
)
# How many products an estimate may add in another order than the exact sum does.
reordered_terms = by_type(
    {np.ndarray: lambda rows: rows.shape[1], Csr: lambda rows: 0, Gram: lambda rows: 0}
)
add_row = by_type(
    {
        np.ndarray: lambda rows, i, step, w: dense_add(rows, i, step, w),
        Csr: row_add,
        Gram: lambda rows, i, step, w: dense_add(rows.cache, np.int64(rows.slots[i]), step, w),
    }
)
can_add = by_type(
    {
        np.ndarray: lambda rows, i: True,
        Csr: lambda rows, i: True,
        Gram: lambda rows, i: rows.slots[i] >= 0,
    }
)
prefetch_row = by_type(
    {
        np.ndarray: lambda rows, i: prefetch(rows, i * rows.shape[1], rows.shape[1]),
        Csr: _prefetch_sparse,
        Gram: lambda rows, i: None,
    }
)
