"""Hashes that find repeated rows, and that show whether a matrix has been changed."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, Matrix, largest_magnitude, row_blocks, scores
from plakit.loops.rows import read_only
from plakit.loops.separation import hash_words
from plakit.support.threads import map_threads


def row_keys(X: Matrix, extent: np.ndarray | float = 1.0) -> np.ndarray:
    """Each row's score under fixed random weights, scaled to columns of size `extent`.

    Equal rows get equal keys and opposite rows opposite ones, which BLAS would not promise.
    """
    weights = np.random.default_rng(0).standard_normal(X.shape[1]) / np.maximum(extent, 1e-300)
    if not isinstance(X, np.ndarray):
        return scores(X, weights, 0.0)
    return np.concatenate([[], *(np.einsum("ij,j->i", X[a:b], weights) for a, b in row_blocks(X))])


def opposite_twins(X: Matrix, signs: np.ndarray, extent: np.ndarray) -> Iterator[np.ndarray]:
    """Pairs of identical rows with opposite signs: as many as there are with no row in two."""
    keys = row_keys(X, extent)
    if np.diff(np.sort(keys)).all():  # no row is repeated, which is usual and quick to see
        return
    shared = np.intersect1d(keys[signs < 0], keys[signs > 0])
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
    keys, hashes = np.random.default_rng(0).integers(-(2**63), 2**63, 1024), []
    for array in [X] if isinstance(X, np.ndarray) else [X.data, X.indices, X.indptr]:
        words = read_only(array, f"i{array.itemsize}").ravel()
        infinity = int(np.array(np.inf, f"f{array.itemsize}").view(words.dtype))
        blocks = np.array_split(words, 1 + len(words) // BLOCK_ENTRIES)
        hashes += map_threads(partial(hash_words, keys, infinity), blocks, None)
    if any(suspect for _, suspect in hashes):
        largest_magnitude(X)  # which names the row
    return hash((X.shape, *hashes))
