"""The boundary: whatever users pass becomes one kind of matrix and one kind of labels, once."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from plakit.loops.backend.jit import NUMPY_SPEEDUP
from plakit.loops.rows import Rows, as_rows, read_only
from plakit.loops.scores import add_columns, copy_rows, fill_scores, largest_entry
from plakit.support.doors import option
from plakit.support.errors import InputError, RowError
from plakit.support.threads import checkpoint, map_threads

if TYPE_CHECKING:
    from numpy.typing import DTypeLike
    from typing_extensions import TypeIs


class Sparse(Protocol):
    """What plakit uses of a SciPy CSR matrix. SciPy has no types, and is slow to import."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    shape: tuple[int, int]
    dtype: np.dtype
    format: str
    nnz: int
    size: int
    T: "Sparse"

    def __getitem__(self, index: object) -> "Sparse": ...
    def __add__(self, other: "Sparse") -> "Sparse": ...
    def __matmul__(self, other: np.ndarray) -> np.ndarray: ...
    def __rmatmul__(self, other: np.ndarray) -> np.ndarray: ...
    def astype(self, dtype: "DTypeLike", copy: bool = True) -> "Sparse": ...
    def __abs__(self) -> "Sparse": ...
    def power(self, n: int) -> "Sparse": ...
    def sum(self, axis: int) -> np.ndarray: ...
    def tocsr(self) -> "Sparse": ...
    def copy(self) -> "Sparse": ...
    def toarray(self) -> np.ndarray: ...


# float64 or float32: a row-major array, or CSR with sorted indices.
Matrix = np.ndarray | Sparse


class Shaped(Protocol):
    """An array, a data frame or a sparse matrix, of any library."""

    @property
    def shape(self) -> tuple[object, ...]: ...


# Rows as users pass them.
MatrixLike = Shaped | Sequence[Sequence[object] | Shaped]

# Entries that one compiled call reads: a few milliseconds, so that Ctrl-C is answered.
BLOCK_ENTRIES = 1 << 21

_FEWEST_WIDE = 1 << 14  # columns: fewer weights are copied in the time that picking any takes
_FLOATS = np.dtype(np.float64), np.dtype(np.float32)

Result = TypeVar("Result")


def is_sparse(X: object) -> "TypeIs[Sparse]":
    # Unlike `type`, `__class__` sees through a proxy such as formulaic's design matrix.
    return _is_sparse_type(X.__class__)  # type: ignore[arg-type]


@lru_cache
def _is_sparse_type(kind: type) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # not loaded means not sparse, and saves the import
    return sparse is not None and issubclass(kind, sparse.sparray | sparse.spmatrix)


def is_wide(X: Matrix) -> "TypeIs[Sparse]":
    """Whether picking out the weights that X uses is quicker than copying them all."""
    return not isinstance(X, np.ndarray) and len(X.data) + _FEWEST_WIDE < X.shape[1]


def as_matrix(X: Any, *, to_score: bool = False) -> Matrix:
    """Convert an array, data frame or sparse matrix, copying only if it is not a Matrix yet.

    What is wanted only `to_score` may stay in column order, which `scores` reads as fast.
    """
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype in _FLOATS and X.flags.c_contiguous:
        return X
    if not (sparse := is_sparse(X)):
        X = np.asarray(X)
    if X.ndim != 2:
        raise InputError(
            f"X must have rows and columns, but its shape is {X.shape}. Reshape your data: "
            "X.reshape(-1, 1) for one feature, X.reshape(1, -1) for one row."
        )
    if X.dtype.kind in "cmM":
        raise InputError(f"X must hold real numbers, not {X.dtype}. Complex data not supported.")
    dtype = np.float32 if X.dtype == np.float32 else np.float64
    if not sparse:
        if X.dtype == dtype and (X.flags.c_contiguous or (to_score and X.flags.f_contiguous)):
            return X
        return _row_major_copy(X, dtype)
    if X.format != "csr" or X.dtype != dtype:
        X = X.tocsr().astype(dtype, copy=False)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def _row_major_copy(X: np.ndarray, dtype: Any) -> np.ndarray:
    if X.size <= BLOCK_ENTRIES or X.dtype.kind not in "fiub":
        return np.ascontiguousarray(X, dtype=dtype)
    out = np.empty(X.shape, dtype)
    if X.flags.f_contiguous and X.dtype in (*_FLOATS, np.int64):  # NumPy transposes slowly
        map_blocks(partial(copy_rows, read_only(X), out), X)
    else:
        map_blocks(lambda start, stop: np.copyto(out[start:stop], X[start:stop]), X)
    return out


def entry_count(X: Matrix) -> int:
    """The numbers that one pass over X reads."""
    return X.size if isinstance(X, np.ndarray) else X.indptr.item(-1) + X.shape[0]


def row_blocks(X: Matrix, entries: int = BLOCK_ENTRIES) -> Iterator[tuple[int, int]]:
    """(start, stop) of consecutive runs of rows, of about `entries` numbers each."""
    n = X.shape[0]
    step = max(1, entries * n // max(1, entry_count(X)))
    for start in range(0, n, step):
        checkpoint()
        yield start, min(n, start + step)


def map_blocks(
    work: Callable[[int, int], Result], X: Matrix, n_jobs: int | None = None, vectors: int = 1
) -> list[Result]:
    """`work(start, stop)` for each block of rows, on threads. It weighs `vectors` vectors."""
    if entry_count(X) * vectors <= BLOCK_ENTRIES:
        return [work(0, X.shape[0])]
    blocks = row_blocks(X, BLOCK_ENTRIES // vectors)
    return map_threads(lambda block: work(*block), blocks, n_jobs)


def largest_magnitude(X: Matrix, n_jobs: int | None = None, rows: Rows | None = None) -> float:
    """max |X[i, j]|. NaN or infinity is an error that names the row. `rows` is `as_rows(X)`."""
    entries = entry_count(X)
    find = partial(
        largest_entry.sized(entries / NUMPY_SPEEDUP), as_rows(X) if rows is None else rows
    )
    small = entries <= BLOCK_ENTRIES
    largest = find(0, X.shape[0]) if small else np.max(map_blocks(find, X, n_jobs))
    if largest < math.inf:
        return float(largest)

    start, stop = next(block for block in row_blocks(X) if not math.isfinite(find(*block)))
    if isinstance(X, np.ndarray):
        row, column = np.argwhere(~np.isfinite(X[start:stop]))[0] + [start, 0]
    else:
        first = X.indptr[start] + np.isfinite(X.data[X.indptr[start] : X.indptr[stop]]).argmin()
        row, column = np.searchsorted(X.indptr, first, "right") - 1, X.indices[first]
    found = "NaN" if np.isnan(X[row : row + 1, column : column + 1] @ np.ones(1))[0] else "infinity"
    raise RowError(f"X holds {found}", int(row), f", column {column}. Fill or drop it.")


def scores(
    X: Matrix, coef: np.ndarray, intercept: Any, n_jobs: int | None = None, *, checked: bool = False
) -> np.ndarray:
    """Exact scores: shape (rows,) for one weight vector, (rows, k) for a matrix of k.

    If `checked`, NaN or infinity in X or in a score is an error.
    """
    vectors = np.ascontiguousarray(coef if coef.ndim == 2 else coef[None], np.float64)
    offsets = np.array(intercept, np.float64, ndmin=1)
    size, given = entry_count(X) * len(vectors), (read_only(vectors), offsets)
    # Interpreted, a loop over columns is quicker, unless there are just a few rows.
    by_numpy = size / NUMPY_SPEEDUP + 8 * vectors.size
    if isinstance(X, np.ndarray) and X.flags.fnc:
        by_columns = add_columns.sized(by_numpy)
    elif isinstance(X, np.ndarray) and len(X) > 8 and fill_scores.interprets(by_numpy):
        by_columns = add_columns.interpret
    else:
        by_columns = None
    if by_columns:
        out = np.zeros((len(vectors), X.shape[0])).T
        work = partial(by_columns, read_only(np.asarray(X).T), *given, out.T)
    else:
        out = np.empty((X.shape[0], len(vectors)))
        work = partial(fill_scores.sized(size), as_rows(X), *given, out)
    small = size <= BLOCK_ENTRIES
    finite = work(0, len(out)) if small else all(map_blocks(work, X, n_jobs, len(vectors)))
    if checked and not finite:
        largest_magnitude(as_matrix(X))
        raise overflow_error()
    return out if coef.ndim == 2 else out[:, 0]


def overflow_error() -> InputError:
    return InputError(
        "The weights or scores overflow float64. Scale the data down "
        f"({option('scale', 'standard')}), or take a smaller step."
    )
