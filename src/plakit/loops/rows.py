"""One view of dense and sparse rows, so that each loop is written once.

start, stop = row_span(rows, i)
for k in range(start, stop):
    ... column_at(rows, k), value_at(rows, i, k) ...
"""

from typing import Any, NamedTuple

import numpy as np

from plakit.loops.backend.jit import by_type, inlined


class Csr(NamedTuple):
    """A CSR matrix with unsigned indices, which spare Numba its test for negative ones."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    shape: tuple[int, int]


class ExactRows(NamedTuple):
    """Dense rows of exact numbers, which are Python objects. Only interpreted loops take them."""

    values: np.ndarray
    shape: tuple[int, ...]


Rows = np.ndarray | Csr
_UNSIGNED = {4: np.dtype(np.uint32), 8: np.dtype(np.uint64)}  # by their bytes


def as_rows(X: Any) -> Rows:
    """View, without copying, a matrix from `plakit.core.matrix.as_matrix`."""
    if isinstance(X, np.ndarray):
        return read_only(X)
    indices = read_only(X.indices, _UNSIGNED[X.indices.itemsize])
    indptr = read_only(X.indptr, _UNSIGNED[X.indptr.itemsize])
    return Csr(read_only(X.data), indices, indptr, X.shape)


def read_only(array: np.ndarray, dtype: Any = None) -> np.ndarray:
    """Numba compiles anew for writable and read-only arrays, so loops always get the second."""
    view = array.view(np.ndarray) if dtype is None else array.view(dtype, np.ndarray)
    view.setflags(False)  # type: ignore[call-arg]  # by keyword, `write` takes twice as long
    return view


row_span = by_type(
    {
        np.ndarray: lambda rows, i: (np.uint64(0), np.uint64(rows.shape[1])),
        Csr: lambda rows, i: (
            np.uint64(rows.indptr[np.uint64(i)]),
            np.uint64(rows.indptr[np.uint64(i + 1)]),
        ),
        ExactRows: lambda rows, i: (0, rows.shape[1]),
    }
)
column_at = by_type({Csr: lambda rows, k: rows.indices[k], object: lambda rows, k: k})
value_at = by_type(
    {
        np.ndarray: lambda rows, i, k: np.float64(rows[np.uint64(i), k]),
        Csr: lambda rows, i, k: np.float64(rows.data[k]),
        ExactRows: lambda rows, i, k: rows.values[i, k],
    }
)


@inlined
def row_dot(rows: Rows, i: int, w: np.ndarray) -> float:
    """The sum that defines a score: in column order, each product rounded before it is added."""
    total = 0.0
    start, stop = row_span(rows, i)
    for k in range(start, stop):
        total += w[column_at(rows, k)] * value_at(rows, i, k)
    return total


@inlined
def row_add(rows: Rows, i: int, step: float, w: np.ndarray) -> None:
    """w += step * row."""
    start, stop = row_span(rows, i)
    for k in range(start, stop):
        w[column_at(rows, k)] += step * value_at(rows, i, k)
