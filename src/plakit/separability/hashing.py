"""Hashes that find repeated rows, and that show whether a matrix has been changed."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, Matrix, largest_magnitude, scores
from plakit.loops.rows import read_only
from plakit.loops.separation import hash_words
from plakit.support.threads import map_threads


def row_keys(X: Matrix, extent: np.ndarray | float = 1.0, n_jobs: int | None = None) -> np.ndarray:
    """Each row's score under fixed random weights, scaled to columns of size `extent`.

    Equal rows get equal keys and opposite rows opposite ones, which BLAS would not promise.
    """
    weights = np.random.default_rng(0).standard_normal(X.shape[1])
    return scores(X, weights / np.maximum(extent, 1e-300), 0.0, n_jobs)


def opposite_twins(X: Matrix, signs: np.ndarray, extent: np.ndarray) -> Iterator[np.ndarray]:
    """Pairs of identical rows with opposite signs: as many as there are with no row in two."""
    keys = row_keys(X, extent)
    negative, positive = (np.sort(keys[signs == sign]) for sign in (-1, 1))
    if not len(negative):
        return
    shared = positive[negative.take(np.searchsorted(negative, positive), mode="clip") == positive]
    if not len(shared):
        return
    unpaired = defaultdict[tuple[int, bytes], deque[int]](deque)
    for row in map(int, np.flatnonzero(np.isin(keys, shared) & (signs != 0))):
        sign, content = int(signs[row]), _content(X, row)
        if waiting := unpaired.get((-sign, content)):
            yield np.array([waiting.popleft(), row])
        else:
            unpaired[sign, content].append(row)


def _content(X: Matrix, row: int) -> bytes:
    if isinstance(X, np.ndarray):
        return (X[row] + 0.0).tobytes()  # adding 0 turns -0.0 into 0.0
    span = slice(*X.indptr[row : row + 2])
    values = X.data[span]
    return X.indices[span][values != 0].tobytes() + values[values != 0].tobytes()


def fingerprint(X: Matrix) -> int:
    """A hash of every bit of X, at the speed of reading it. NaN or infinity is an error."""
    hashes = []
    for array in [X] if isinstance(X, np.ndarray) else [X.data, X.indices, X.indptr]:
        word = f"i{array.itemsize}"
        infinity = int(np.array(np.inf, f"f{array.itemsize}").view(word))
        work = partial(hash_words, read_only(array, word).ravel(), infinity, BLOCK_ENTRIES)
        hashes += map_threads(work, range(0, array.size, BLOCK_ENTRIES), None)
    if any(suspect for _, suspect in hashes):
        largest_magnitude(X)  # which names the row
    return hash((X.shape, *hashes))
