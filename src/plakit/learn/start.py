"""Where a run starts."""

from typing import Any

import numpy as np

from plakit.core.matrix import is_sparse, row_blocks
from plakit.core.problem import NO_LAG, Problem, new_weights, pack
from plakit.learn.fit import Linear
from plakit.learn.run import State
from plakit.learn.settings import Settings
from plakit.support.errors import InputError


def first_state(problem: Problem, settings: Settings, given: Linear | None = None) -> State:
    """From the `given` hyperplanes, or else as `settings.init` says."""
    x0 = settings.x0
    if given is not None:
        if not x0 and given.intercept.any():
            raise InputError(
                "A starting intercept needs fit_intercept=True and an x0 that is not 0."
            )
        weights = pack(given.intercept / x0 if x0 else 0.0, given.coef)
    elif settings.init == "least-squares":
        solution = least_squares(problem, x0)
        weights = pack(solution[:, -1] if x0 else 0.0, solution[:, :-1])
    else:
        weights = new_weights(problem.n_vectors, problem.X.shape[1])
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
