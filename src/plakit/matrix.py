"""The boundary: whatever users pass becomes one kind of matrix and one kind of labels, once."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from plakit.errors import InputError
from plakit.loops.rows import as_rows
from plakit.loops.scores import fill_scores
from plakit.threads import checkpoint, map_threads

# A row-major float64 or float32 array, or a SciPy CSR matrix of those with sorted indices.
Matrix = Any

# Entries that one compiled call reads: a few milliseconds, so that Ctrl-C is answered.
BLOCK_ENTRIES = 1 << 21


def is_sparse(X: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # not loaded means not sparse, and saves the import
    return sparse is not None and sparse.issparse(X)


def as_matrix(X: Any) -> Matrix:
    """Convert an array, data frame or sparse matrix, copying only if it is not a Matrix yet."""
    if not is_sparse(X):
        X = np.asarray(X)
    if X.ndim != 2:
        raise InputError(
            f"X must have rows and columns, but its shape is {X.shape}. Reshape your data: "
            "X.reshape(-1, 1) for one feature, X.reshape(1, -1) for one row."
        )
    if X.dtype.kind in "cmM":
        raise InputError(f"X must hold real numbers, not {X.dtype}. Complex data not supported.")
    dtype = np.float32 if X.dtype == np.float32 else np.float64
    if not is_sparse(X):
        return np.ascontiguousarray(X, dtype=dtype)
    X = X.tocsr().astype(dtype, copy=False)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def entry_count(X: Matrix) -> int:
    """The numbers that one pass over X reads."""
    return X.size if isinstance(X, np.ndarray) else X.nnz + X.shape[0]


def row_blocks(X: Matrix, entries: int = BLOCK_ENTRIES) -> Iterator[tuple[int, int]]:
    """(start, stop) of consecutive runs of rows, of about `entries` numbers each."""
    n = X.shape[0]
    step = max(1, entries * n // max(1, entry_count(X)))
    for start in range(0, n, step):
        checkpoint()
        yield start, min(n, start + step)


def largest_magnitude(X: Matrix) -> float:
    """max |X[i, j]|. NaN or infinity is an error that names the row."""
    largest = 0.0
    for start, stop in row_blocks(X):
        dense = isinstance(X, np.ndarray)
        values = X[start:stop] if dense else X.data[X.indptr[start] : X.indptr[stop]]
        extent = max(values.max(initial=0), -values.min(initial=0))
        if not np.isfinite(extent):
            first = int(np.argmin(np.isfinite(values)))
            if dense:
                row, column = divmod(start * X.shape[1] + first, X.shape[1])
            else:
                first += X.indptr[start]
                row, column = np.searchsorted(X.indptr, first, "right") - 1, X.indices[first]
            found = "NaN" if np.isnan(X[row, column]) else "infinity"
            raise InputError(f"X holds {found} in row {row}, column {column}. Fill or drop it.")
        largest = max(largest, float(extent))
    return largest


def scores(X: Matrix, coef: np.ndarray, intercept: Any, n_jobs: int | None = None) -> np.ndarray:
    """Exact scores: shape (rows,) for one weight vector, (rows, k) for a matrix of k."""
    vectors = np.array(coef, np.float64, order="C", ndmin=2)
    offsets = np.array(intercept, np.float64, ndmin=1)
    out = np.empty((X.shape[0], len(vectors)))
    rows = as_rows(X)
    fill = fill_scores.sized(entry_count(X) * len(vectors))
    blocks = row_blocks(X, BLOCK_ENTRIES // len(vectors))
    map_threads(lambda block: fill(rows, vectors, offsets, out, *block), blocks, n_jobs)
    return out if np.ndim(coef) == 2 else out[:, 0]


def encode_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's place among them."""
    y = np.asarray(y)
    if y.shape != (n_rows,):
        raise InputError(f"y must hold one label for each of {n_rows} rows, not shape {y.shape}.")
    classes, codes = np.unique(y, return_inverse=True)
    return classes, codes.astype(np.int32)


def signs_for(codes: np.ndarray, positive: int) -> np.ndarray:
    """+1 for the rows of one class and -1 for the rest, as int8."""
    return (codes == positive).view(np.int8) * np.int8(2) - np.int8(1)
