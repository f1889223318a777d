"""Kernels, and the classifier that a kernel perceptron leaves behind."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from plakit.core.matrix import Matrix, as_matrix, is_sparse, largest_magnitude, overflow_error
from plakit.loops.votes import cast_votes
from plakit.support.threads import checkpoint

_BLOCK_VALUES = 1 << 20  # kernel values held at once while predicting


class Points(NamedTuple):
    """Rows made ready for a kernel."""

    X: Matrix
    squares: np.ndarray

    def take(self, chosen: np.ndarray) -> "Points":
        return Points(self.X[chosen], self.squares[chosen])


class Kernel(NamedTuple):
    name: str
    degree: int
    gamma: float
    coef0: float

    def points(self, X: Matrix, near: Matrix) -> Points:
        """Distances are measured from the first row of `near`, so large offsets cost no digits."""
        X = X.astype(np.float64, copy=False)
        if self.name != "rbf":
            return Points(X, np.zeros(X.shape[0]))
        if not (is_sparse(X) or is_sparse(near)):
            X = X - near[0]
        squares = X.multiply(X).sum(axis=1) if is_sparse(X) else np.einsum("ij,ij->i", X, X)
        return Points(X, np.asarray(squares).ravel())

    def values(self, a: Points, b: Points) -> np.ndarray:
        """K[i, j] for row i of `a` and row j of `b`."""
        with np.errstate(all="ignore"):
            dots = a.X @ b.X.T
            values = np.ascontiguousarray(dots.toarray() if is_sparse(dots) else dots)
            if self.name == "poly":
                values *= self.gamma
                values += self.coef0
                values = _power(values, self.degree)
            elif self.name == "rbf":
                values *= 2
                values -= a.squares[:, None]
                values -= b.squares
                values *= self.gamma
                np.exp(np.minimum(values, 0, out=values), out=values)
            if not np.isfinite(values.sum()):
                raise overflow_error()
        return values


def _power(base: np.ndarray, degree: int) -> np.ndarray:
    """By squaring, which is many times quicker than `pow`."""
    result = base.copy() if degree & (degree - 1) else base
    for bit in f"{degree:b}"[1:]:
        result *= result
        if bit == "1":
            result *= base
    return result


class Ballots(NamedTuple):
    """For voting, every update of every run in turn."""

    support: np.ndarray  # the support row that was added
    raised: np.ndarray  # to this vector
    lowered: np.ndarray  # and taken from this one, or -1
    step: np.ndarray
    share: np.ndarray  # of its run's visits that the new weights survived


class KernelMachine(NamedTuple):
    kernel: Kernel
    support_vectors: Matrix
    dual_coef: np.ndarray  # a row for each weight vector, a column for each support row
    x0: float
    ballots: Ballots | None

    @property
    def intercept(self) -> np.ndarray:
        return self.dual_coef.sum(axis=1) * self.x0**2

    def scores(self, X: Matrix, n_jobs: int | None = None) -> np.ndarray:
        """Under voting, a share of the votes: from -1 to 1 against the rest, or 0 to 1 jointly."""
        X = as_matrix(X)
        largest_magnitude(X, n_jobs)
        kernel, vectors = self.kernel, self.support_vectors
        if vectors.shape[0] == 0:
            return np.zeros((X.shape[0], len(self.dual_coef)))
        supports = kernel.points(vectors, X if is_sparse(X) else vectors)
        return self.tally(
            X.shape[0], lambda rows: kernel.values(kernel.points(X[rows], vectors), supports)
        )

    def tally(self, n_rows: int, values_of: Callable[[slice], np.ndarray]) -> np.ndarray:
        """The scores of rows whose kernel values against the support rows `values_of` gives."""
        out = np.zeros((n_rows, len(self.dual_coef)))
        step = _BLOCK_VALUES // max(
            self.dual_coef.shape[1], min(self.support_vectors.shape[1], 1024)
        )
        if self.ballots is not None:
            step = min(step, 16 * _BLOCK_VALUES // (1 + len(self.ballots.step)))
        for start in range(0, n_rows, step + 1):
            checkpoint()
            rows = slice(start, start + step + 1)
            values = values_of(rows)
            if self.ballots is None:
                out[rows] = values @ self.dual_coef.T + self.intercept
            else:
                cast_votes(np.ascontiguousarray(values), self.x0**2, *self.ballots, out[rows])
        return out
