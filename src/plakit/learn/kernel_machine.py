"""Kernels, and the classifier that a kernel perceptron leaves behind."""

from functools import partial
from typing import NamedTuple

import numpy as np

from plakit.core import matrix
from plakit.core.matrix import Matrix, as_matrix, is_sparse, map_blocks
from plakit.core.ties import predicted_codes
from plakit.learn.parameters import KernelName
from plakit.loops.rows import as_rows, read_only
from plakit.support.threads import checkpoint

_BATCH_VALUES = 1 << 20  # kernel values held at once while predicting
_BATCH_ENTRIES = 1 << 17  # of a dense batch, which then stays in the processor's cache


class Kernel(NamedTuple):
    name: KernelName
    degree: int
    gamma: float
    coef0: float


class Similarities:
    """The kernel's values between some fixed rows and any batch of others."""

    def __init__(self, kernel: Kernel, rows: Matrix) -> None:
        self._kernel, self._is_sparse = kernel, is_sparse(rows)
        self._origin = _origin(rows) if kernel.name == "rbf" else np.zeros(0)
        self._rows, self._squares = self._prepared(rows)

    def to(self, batch: Matrix) -> np.ndarray:
        """K[i, j] for row i of the batch and fixed row j."""
        name, degree, gamma, coef0 = self._kernel
        batch, squares = self._prepared(batch)
        values = _products(self._rows, batch)
        with np.errstate(all="ignore"):
            if name == "poly":
                values *= gamma
                values += coef0
                values = _power(values, degree)
            elif name == "rbf":
                values *= 2
                values -= squares
                values -= self._squares[:, None]
                values *= gamma
                np.exp(np.minimum(values, 0, out=values), out=values)
            if not np.isfinite(values.sum()):
                raise matrix.overflow_error()
        return values.T

    def _prepared(self, X: Matrix) -> tuple[Matrix, np.ndarray]:
        """Stored as the fixed rows are; and for rbf, measured from the origin, with |x|^2."""
        from plakit.loops.products import fill_squares

        if self._is_sparse:
            from scipy.sparse import csr_array

            X = csr_array(X)
            if self._origin.any():
                X = X - csr_array(np.ones((X.shape[0], 1))) @ csr_array(self._origin[None])
        else:
            X = X.toarray() if is_sparse(X) else X
            X = X - self._origin if self._origin.any() else X
        X, squares = as_matrix(X), np.empty(X.shape[0] * (self._kernel.name == "rbf"))
        fill_squares(as_rows(X), squares)
        return X, squares


def _origin(rows: Matrix) -> np.ndarray:
    """A point near the rows. Distances are measured from it, so large offsets cost no digits.

    It is 0 in the columns that are mostly 0, so that sparse rows stay sparse.
    """
    if is_sparse(rows):
        filled = np.bincount(rows.indices[rows.data != 0], minlength=rows.shape[1])
        first = rows[:1].toarray()[0]
    else:
        filled, first = np.count_nonzero(rows, axis=0), rows[0]
    return np.where(2 * filled > rows.shape[0], first.astype(np.float64), 0.0)


def _products(rows: Matrix, batch: Matrix) -> np.ndarray:
    """rows @ batch.T, for two matrices of one kind."""
    from plakit.loops.products import PANEL, add_sparse_products, fill_dense_products

    size, d = batch.shape
    if is_sparse(batch):
        out = np.zeros((rows.shape[0], size))
        work = partial(add_sparse_products, as_rows(rows), as_rows(as_matrix(batch.T)), out)
    else:
        padded = np.zeros((size + -size % PANEL, d))
        padded[:size] = batch
        panels = np.ascontiguousarray(padded.reshape(-1, PANEL, d).swapaxes(1, 2))
        out = np.empty((rows.shape[0], len(padded)))
        work = partial(fill_dense_products, read_only(np.asarray(rows)), panels, out)
    map_blocks(work, rows, vectors=1 + size // PANEL)
    return np.ascontiguousarray(out[:, :size])


def _power(base: np.ndarray, degree: int) -> np.ndarray:
    """By squaring, which is many times quicker than `pow`."""
    result = base.copy() if degree & (degree - 1) else base
    for bit in f"{degree:b}"[1:]:
        result *= result
        if bit == "1":
            result *= base
    return result


class Ballots(NamedTuple):
    """Every update of every run, in turn."""

    support: np.ndarray  # the support row that was added
    raised: np.ndarray  # to this vector
    lowered: np.ndarray  # and taken from this one, or -1
    step: np.ndarray
    share: np.ndarray  # of its run's visits, for which the new weights lasted


class KernelMachine(NamedTuple):
    kernel: Kernel
    support_vectors: Matrix
    dual_coef: np.ndarray  # a row for each weight vector, a column for each support row
    x0: float
    ballots: Ballots | None  # if it predicts by vote
    support: np.ndarray | None = None  # the support rows' numbers, which a model file lacks

    @property
    def intercept(self) -> np.ndarray:
        return self.dual_coef.sum(axis=1) * self.x0**2

    def only(self, vector: int) -> "KernelMachine":
        """The machine of one class that was learnt against the rest."""
        ballots = self.ballots
        if ballots:
            own = Ballots(*(column[ballots.raised == vector] for column in ballots))
            ballots = own._replace(raised=0 * own.raised)
        return self._replace(dual_coef=self.dual_coef[vector : vector + 1], ballots=ballots)

    def codes(self, X: Matrix, ties: str, n_jobs: int | None = None) -> np.ndarray:
        return predicted_codes(self.scores(X, n_jobs), ties)

    def scores(self, X: Matrix, n_jobs: int | None = None) -> np.ndarray:
        """Under voting, a share of the votes: from -1 to 1 against the rest, or 0 to 1 jointly."""
        from plakit.loops.votes import cast_votes

        X = as_matrix(X)
        matrix.largest_magnitude(X, n_jobs)
        out = np.zeros((X.shape[0], len(self.dual_coef)))
        count, d = self.support_vectors.shape
        if not count:
            return out
        similarities, size = Similarities(self.kernel, self.support_vectors), _BATCH_VALUES // count
        if not is_sparse(self.support_vectors):
            size = min(size, _BATCH_ENTRIES // d)
        if self.ballots:  # each row goes through all of them
            size = min(size, 16 * _BATCH_VALUES // (1 + len(self.ballots.step)))
        size = max(16, size - size % 16)
        for start in range(0, X.shape[0], size):
            checkpoint()
            rows = slice(start, start + size)
            values = similarities.to(X[rows])
            if self.ballots:
                cast_votes(np.ascontiguousarray(values), self.x0**2, *self.ballots, out[rows])
            else:
                out[rows] = matrix.scores(values, self.dual_coef, self.intercept, 1)
        return out
