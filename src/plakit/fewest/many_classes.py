"""Many classes at once: a weight vector for each, and the highest score predicts."""

from collections.abc import Callable

import numpy as np

from plakit.core.problem import Problem
from plakit.fewest.smooth import minimise
from plakit.support import progress

WORK = 5e9  # at effort 1, in multiply-adds: a second or two
# Each stage's loss is (1 - p^q) / q, where p is the softmax probability of the row's own class.
# Near q = 0 that is logistic regression, and from q = 1 it stops caring about hopeless rows.
_POWERS = (0.05, 0.3, 0.5, 0.7, 1.0, 1.0, 1.0, 1.0)
_SHARPENING = 1.5  # of the scores, from stage to stage, so that the loss tends to the error count


def lower_errors(
    problem: Problem,
    start: np.ndarray,
    x0: float,
    effort: float,
    offer: Callable[[np.ndarray], None],
) -> None:
    """Offer ever better weights for standardised rows: a row (*coef, w0) for each class."""
    rows = np.flatnonzero(problem.labels >= 0)
    X, own = problem.X[rows], (problem.labels[rows], np.arange(len(rows)))
    weights = problem.row_weights[rows] if len(problem.row_weights) else np.ones(len(rows))
    shares, fewest = weights / weights.sum(), np.inf

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal fewest
        w = flat.reshape(start.shape)
        scores = np.ascontiguousarray(w[:, :-1] @ X.T) + x0 * w[:, -1:]
        scores -= scores.max(axis=0)
        if (errors := shares @ (scores[own] < 0)) < fewest:
            fewest = errors
            offer(w.copy())
        p = np.exp(scores, out=scores)
        p /= p.sum(axis=0)
        kept = shares * p[own] ** power
        p[own] -= 1
        p *= kept
        return -kept.sum() / power, np.column_stack([p @ X, x0 * p.sum(axis=1)]).ravel()

    # An exponential costs about as much as 30 multiply-adds.
    step_work = len(rows) * (2 * problem.visit_work + 30 * problem.n_vectors)
    steps = int(np.clip(effort * WORK / step_work / len(_POWERS), 4, 60 * effort + 4))
    flat = start.ravel()
    with progress.task("Searching for fewer errors", len(_POWERS)) as advance:
        for power in _POWERS:  # noqa: B007 (`loss` reads it)
            flat = _SHARPENING * minimise(loss, flat, steps)
            advance(1)
