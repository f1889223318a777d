"""A working set of rows, in coordinates where the columns' units no longer matter."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, Matrix, as_matrix, is_sparse, row_blocks
from plakit.fewest.passes import Plane, WeightedSample
from plakit.separability.hashing import row_keys

# Up to this many columns, a working set is held dense, and its corners can be walked. The more
# columns, the less a walk adds to the smooth fit.
NARROW = 160
# Up to this many, dense columns are also decorrelated, at a cost that grows as their cube.
MOST_WHITENED = 800

# The least score that counts as right, for rows and weights of about unit length. It is
# about the square root of float64's precision, which leaves room for the pivots' rounding.
LEAST_LIFT = 1e-8


class Frame:
    """Rows of unit length, each times its sign, so that w gets row i right if rows[i] . w > 0.

    Equal rows are merged and opposite ones cancel. `unavoidable` is the weight so lost, which every
    hyperplane gets wrong. `lifts` are the least scores that stay positive in the user's units.
    """

    def __init__(self, sample: WeightedSample, fit_intercept: bool) -> None:
        X = sample.X
        precision = float(np.finfo(X.dtype).eps)
        self._fit_intercept, self._n_features = fit_intercept, X.shape[1]
        self._used = used_columns(X)
        X = _dense_if_narrow(_columns(X, self._used).astype(np.float64, copy=False))
        rows, self._centres, self._scales = _standardised(X, fit_intercept)
        rows = _scaled_rows(rows, sample.signs / _lengths(rows))
        rows, weights, self.unavoidable = _merged(rows, sample.weights)

        self._width = rows.shape[1]
        self._peeled: list[tuple[Matrix, np.ndarray]] = []
        if sample.whole:
            rows, weights = self._peel(rows, weights)
        self._left = used_columns(rows)
        rows = _dense_if_narrow(_columns(rows, self._left))

        # A score in the user's units is a sum of terms this large, each rounded.
        sizes = np.append(1 + np.abs(self._centres) / self._scales, 1.0)[self._left]
        whiten = not is_sparse(rows) and len(self._left) <= MOST_WHITENED
        if whiten:
            rows, self._to_scaled, self._from_scaled = _whitened(np.asarray(rows), sizes, precision)
            rounding = np.linalg.norm(sizes[:, None] * self._to_scaled) / _lengths(rows)
        else:
            rows, self._to_scaled, self._from_scaled = _balanced(rows)
            rounding = np.zeros(len(weights))
        self.rows: Any = _scaled_rows(rows, 1 / _lengths(rows))  # dense if `narrow`
        self.weights = weights
        self.narrow = whiten and rows.shape[1] <= NARROW
        self.lifts = np.clip(1e-15 * rounding, LEAST_LIFT, 1e-3)
        # Unequal lifts keep more than d rows from meeting at one corner, where a walk would stall.
        self.lifts *= np.random.default_rng(0).uniform(1, 2, len(weights))

    def errors(self, w: np.ndarray) -> float:
        """The weight of the rows that w gets wrong, or too nearly so."""
        return float(self.weights @ (self.rows @ w <= 0.1 * self.lifts * np.abs(w).max(initial=0)))

    def inward(self, plane: Plane) -> np.ndarray:
        coef = plane.coef[self._used]
        scaled = np.append(coef * self._scales, plane.intercept + coef @ self._centres)
        return self._from_scaled @ scaled[self._left]

    def outward(self, w: np.ndarray) -> Plane:
        scaled = np.zeros(self._width)
        scaled[self._left] = self._to_scaled @ w
        for rows, push in reversed(self._peeled):
            scores = rows @ scaled
            clear = 0.01 * np.abs(scores).max() or 1.0
            scaled += push * max(0, np.max((clear - scores) / (rows @ push)))
        coef = np.zeros(self._n_features)
        coef[self._used] = scaled[: len(self._used)] / self._scales
        if not self._fit_intercept:
            return Plane(0.0, coef)
        return Plane(float(scaled[-1] - coef[self._used] @ self._centres), coef)

    def slope_inward(self, slope: np.ndarray) -> np.ndarray:
        """A gradient in (intercept, *coef) as one in w. Only for a sample that is not whole."""
        level = slope[0] * self._fit_intercept
        scaled = np.append((slope[1:][self._used] - level * self._centres) / self._scales, level)
        return scaled[self._left] @ self._to_scaled

    def _peel(self, rows: Any, weights: np.ndarray) -> tuple[Matrix, np.ndarray]:
        """Set aside the rows that one column puts right at no cost, as a rare category can.

        Left in, they draw that column's weight so high that the rest are lost in its rounding.
        """
        for _ in range(6):  # each round copies the rows, and later ones find little
            push = np.sign((rows > 0).sum(axis=0)) - np.sign((rows < 0).sum(axis=0)).astype(float)
            free = rows @ push > 0
            if not free.any():
                break
            self._peeled.append((rows[free], push))
            rows, weights = rows[~free], weights[~free]
        return rows, weights


def used_columns(X: Matrix) -> np.ndarray:
    if is_sparse(X):
        return np.flatnonzero(np.bincount(X.indices[X.data != 0], minlength=X.shape[1]))
    return np.flatnonzero(X.any(axis=0))


def _columns(X: Matrix, columns: np.ndarray) -> Matrix:
    return X if len(columns) == X.shape[1] else X[:, columns]


def _dense_if_narrow(X: Matrix) -> Matrix:
    return X.toarray() if is_sparse(X) and X.shape[1] <= NARROW else X


def _standardised(X: Matrix, fit_intercept: bool) -> tuple[Matrix, np.ndarray, np.ndarray]:
    """Columns less their medians, over their typical sizes; then a column of ones.

    Outliers move neither a median nor a geometric mean far, and a sparse column's median is 0.
    """
    n, d = X.shape
    centres = np.zeros(d)
    step = max(1, n // 1000)  # a thousand rows give a median that is near enough
    if not is_sparse(X):
        few = X[::step]
        if fit_intercept:
            centres = np.quantile(few, 0.5, axis=0, method="lower")
        rows = np.ones((n, d + fit_intercept))
        shifted = np.subtract(X, centres, out=rows[:, :d])
        sizes = np.abs(few - centres)
        unseen = ~sizes.any(axis=0)
        sizes[0, unseen] = np.abs(shifted[:, unseen]).max(axis=0, initial=0)
        logs = np.log(sizes, out=np.zeros_like(sizes), where=sizes > 0)
        scales = np.exp(logs.sum(axis=0) / np.maximum(1, np.count_nonzero(sizes, axis=0)))
        shifted /= scales
        return rows, centres, scales

    from scipy import sparse

    ones = sparse.csr_array(np.ones((n, 1)))
    full = np.flatnonzero(np.bincount(X.indices, minlength=d) > n / 2)
    if fit_intercept and len(full):
        centres[full] = np.quantile(X[::step][:, full].toarray(), 0.5, axis=0, method="lower")
    rows = sparse.csr_array(X) - ones @ sparse.csr_array(centres[None])
    logs = np.bincount(rows.indices, np.log(np.abs(rows.data)), d)
    scales = np.exp(logs / np.maximum(1, np.bincount(rows.indices, minlength=d)))
    rows.data /= scales[rows.indices]
    return sparse.hstack([rows, ones], format="csr") if fit_intercept else rows, centres, scales


def _lengths(rows: Matrix) -> np.ndarray:
    """Each row's length, or 1 for a row of zeros."""
    squares = rows.power(2).sum(axis=1) if is_sparse(rows) else np.einsum("ij,ij->i", rows, rows)
    return np.sqrt(np.where(squares > 0, squares, 1))


def _scaled_rows(rows: Matrix, factors: np.ndarray) -> Matrix:
    if is_sparse(rows):
        rows.data *= np.repeat(factors, np.diff(rows.indptr))
    else:
        rows *= factors[:, None]
    return rows


def _merged(rows: Matrix, weights: np.ndarray) -> tuple[Matrix, np.ndarray, float]:
    """One row for each set of equal or opposite rows."""
    keys = row_keys(as_matrix(rows))
    _, first, groups = np.unique(np.abs(keys), return_index=True, return_inverse=True)
    sides = np.sign(keys)
    net = np.bincount(groups, weights * sides)
    lost = (np.bincount(groups, weights * np.abs(sides)) - np.abs(net)).sum() / 2
    kept = np.flatnonzero(net)
    merged = _scaled_rows(rows[first[kept]], np.sign(net[kept]) * sides[first[kept]])
    return merged, np.abs(net[kept]), float(lost + weights[sides == 0].sum())


def _whitened(
    rows: np.ndarray, sizes: np.ndarray, precision: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows spread evenly over all directions, and the maps for w out of and into that space.

    Directions in which the rows differ by no more than their rounding are dropped.
    """
    n, d = rows.shape
    if not rows.size:
        return rows[:, :0], np.zeros((d, 0)), np.zeros((0, d))
    size = BLOCK_ENTRIES * NARROW // max(d, NARROW)  # so that each product is short

    def blocks() -> Iterator[np.ndarray]:
        return (rows[start:stop] for start, stop in row_blocks(rows, size))

    variances, axes = np.linalg.eigh(sum(block.T @ block for block in blocks()))
    if variances[0] > 1e-10 * variances[-1]:
        spreads, axes = np.sqrt(variances), axes.T
    else:  # squaring has lost the small directions
        triangle: Any = rows[:0]  # NumPy mistypes the result of mode="r"
        for block in blocks():
            triangle = np.linalg.qr(np.vstack([triangle, block]), mode="r")
        _, spreads, axes = np.linalg.svd(triangle, full_matrices=False)
    noise = np.linalg.norm(axes * sizes, axis=1) * precision * np.sqrt(n / d)
    real = spreads > np.maximum(4 * noise, 1e-13 * spreads.max())
    real[np.argmax(spreads)] = True
    spreads, axes = spreads[real] / np.sqrt(n), axes[real]
    to_scaled = axes.T / spreads
    return np.vstack([block @ to_scaled for block in blocks()]), to_scaled, axes * spreads[:, None]


def _balanced(rows: Any) -> tuple[Any, Any, Any]:
    """What can be done of whitening without mixing columns: give them equal lengths."""
    from scipy.sparse import diags_array

    lengths = _lengths(rows.T)
    to_scaled = diags_array(1 / lengths)
    return as_matrix(rows @ to_scaled), to_scaled, diags_array(lengths)
