"""Where a run starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plakit.core.matrix import is_sparse, row_blocks
from plakit.core.problem import NO_LAG, Problem, new_weights, pack
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.support.errors import InputError

if TYPE_CHECKING:
    from plakit.learn.backends import Backend


@dataclass
class Shuffles:
    """Each shuffle starts from the one before, so a run that goes on needs the latest."""

    n_rows: int
    since: int  # the visits made before the first
    latest: np.ndarray | None = None  # not stored in files, since it can be drawn again

    def __reduce__(self) -> tuple[type, tuple[int, int]]:
        return Shuffles, (self.n_rows, self.since)


class State(NamedTuple):
    """All that training needs in order to go on. Runs copy it and never change it."""

    weights: np.ndarray
    lag: np.ndarray = NO_LAG
    visits: int = 0
    shuffles: Shuffles | None = None

    def mean_weights(self) -> np.ndarray:
        """The mean of the weights after each visit, or the weights themselves if none is kept.

        An update made after t visits is missing from t of the terms, and `lag` sums t * update.
        """
        if not (len(self.lag) and self.visits):
            return self.weights
        return self.weights - self.lag / self.visits  # counting errors finds any overflow


# Hyperplanes to start from, the states of earlier runs to go on from, or None for `settings.init`.
Start = Linear | Sequence[State] | None


def first_state(backend: "Backend", settings: Settings, start: Start, run: int = 0) -> State:
    """For the only run, or for that of one class against the rest."""
    x0 = settings.x0
    if isinstance(start, Linear):
        if not x0 and start.intercept.any():
            raise InputError("A starting intercept needs an x0 that is not 0.")
        own = slice(run, run + backend.n_vectors)
        weights = Linear(start.intercept[own], start.coef[own]).pack(x0)
    elif start:
        return start[run]
    elif settings.init == "least-squares":
        solution = least_squares(backend.portion(), x0)
        weights = pack(solution[:, -1] if x0 else 0.0, solution[:, :-1])
    else:
        weights = new_weights(backend.n_vectors, backend.shape[1])
    return State(weights, np.zeros_like(weights) if settings.averages else NO_LAG)


def least_squares(problem: Problem, x0: float) -> np.ndarray:
    """For each weight vector, the shortest (coefficients, w0) that best fits its labels of +-1."""
    X = problem.X
    n, d = X.shape
    roots = np.sqrt(problem.row_weights) if len(problem.row_weights) else np.ones(n)
    targets = np.column_stack([problem.against_rest(c).labels for c in range(problem.n_vectors)])
    if is_sparse(X):
        from scipy.sparse.linalg import LinearOperator, lsmr

        weighted = LinearOperator(
            (n, d + 1),
            matvec=lambda w: roots * (X @ w[:-1] + w[-1] * x0),
            rmatvec=lambda r: np.append(X.T @ (roots * r), x0 * (roots @ r)),
            dtype=float,
        )
        limits = {"atol": 1e-13, "btol": 1e-13, "conlim": 1e14, "maxiter": 2000}
        return np.array([lsmr(weighted, roots * target, **limits)[0] for target in targets.T])

    # A running QR factor stands in for all the rows read so far.
    factor: Any = np.empty((0, d + 1 + problem.n_vectors))
    for start, stop in row_blocks(X, max(1 << 20, d * d)):
        block = np.column_stack([X[start:stop], np.full(stop - start, x0), targets[start:stop]])
        factor = np.linalg.qr(np.vstack([factor, block * roots[start:stop, None]]), mode="r")
    return np.linalg.lstsq(factor[:, : d + 1], factor[:, d + 1 :])[0].T
