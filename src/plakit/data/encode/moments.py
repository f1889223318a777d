"""Means and spreads of columns, gathered a block at a time and merged."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, Matrix, Sparse, is_sparse, row_blocks


class Moments(NamedTuple):
    """Of each column, leaving out NaN."""

    rows: np.ndarray
    mean: np.ndarray
    squares: np.ndarray  # the sum of squared distances from the mean

    @classmethod
    def of(cls, block: Matrix) -> "Moments":
        with np.errstate(all="ignore"):
            return _of_sparse(block) if is_sparse(block) else _of_dense(block)

    @classmethod
    def merged(cls, parts: Iterable["Moments"], width: int) -> "Moments":
        with np.errstate(all="ignore"):
            return reduce(_merge, parts, cls(*np.zeros((3, width))))

    @classmethod
    def estimated(cls, X: Matrix) -> "Moments":
        """Of all the rows or, if they are dense and many, of an even sample of them."""
        step = 1 if is_sparse(X) else 1 + min(X.size // BLOCK_ENTRIES, len(X) // 1000)
        blocks = (X[start:stop][::step] for start, stop in row_blocks(X))
        return cls.merged(map(cls.of, blocks), X.shape[1])

    @property
    def deviation(self) -> np.ndarray:
        return np.sqrt(self.squares / np.maximum(self.rows, 1))

    @property
    def spread(self) -> np.ndarray:
        """The standard deviation; 1 for a column that is constant up to rounding."""
        spread = self.deviation
        return np.where(spread <= 1e-14 * np.abs(self.mean), 1.0, spread)


def _of_dense(block: np.ndarray) -> Moments:
    gaps = np.isnan(block)
    rows = len(block) - gaps.sum(axis=0)
    # Measured from one of its own values, a constant column has no rounding error at all.
    origin = np.nan_to_num(block[gaps.argmin(axis=0), np.arange(block.shape[1])])
    offsets = block - origin
    offsets[gaps] = 0
    shift = offsets.sum(axis=0) / np.maximum(rows, 1)
    offsets -= shift
    offsets[gaps] = 0
    return Moments(rows, origin + shift, np.square(offsets, out=offsets).sum(axis=0))


def _of_sparse(block: Sparse) -> Moments:
    height, width = block.shape
    gaps = np.isnan(block.data)
    columns, values = block.indices[~gaps], block.data[~gaps]
    rows = height - np.bincount(block.indices[gaps], minlength=width)
    zeros = rows - np.bincount(columns, minlength=width)
    mean = np.bincount(columns, values, width) / np.maximum(rows, 1)
    mean += (np.bincount(columns, values - mean[columns], width) - zeros * mean) / np.maximum(
        rows, 1
    )
    squares = np.bincount(columns, (values - mean[columns]) ** 2, width) + zeros * mean**2
    return Moments(rows, mean, squares)


def _merge(a: Moments, b: Moments) -> Moments:
    rows = a.rows + b.rows
    share, gap = b.rows / np.maximum(rows, 1), b.mean - a.mean
    return Moments(rows, a.mean + gap * share, a.squares + b.squares + a.rows * share * gap * gap)
