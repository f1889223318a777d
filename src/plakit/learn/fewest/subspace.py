"""Data too wide for one tableau is searched a few columns at a time."""

from collections.abc import Iterator

import numpy as np

from plakit.learn.fewest.anneal import anneal
from plakit.learn.fewest.frame import Frame
from plakit.learn.fewest.table import Plane, Sample
from plakit.matrix import entry_count, is_sparse

COLUMNS = 32
ROWS = 3000
VISIT_WORK = 4e8


def search_subspaces(
    frame: Frame, w: np.ndarray, work: float, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[tuple[np.ndarray, float]]:
    """After each choice of columns, the best w so far and the share of the work that it took."""
    visits = max(1, int(work / (VISIT_WORK + 30 * entry_count(frame.rows))))
    errors = frame.errors(w)
    for _ in range(visits):
        w = w / np.abs(w).max()
        trial = _visit(frame, w, rng, n_jobs)
        if (trial_errors := frame.errors(trial)) <= errors:
            w, errors = trial, trial_errors
        yield w, 1 / visits


def _visit(frame: Frame, w: np.ndarray, rng: np.random.Generator, n_jobs: int | None) -> np.ndarray:
    """Search afresh for the weights of some columns, with the present score as one more column."""
    scores = frame.rows @ w
    wrong = np.flatnonzero(scores <= 0)
    # The columns in which a few of the nearest errors stand out.
    targets = wrong[np.argsort(-scores[wrong] * rng.exponential(size=len(wrong)))[:4]]
    pull = np.abs(frame.rows[targets].sum(axis=0)) * rng.random(len(w))
    columns = np.argsort(-pull)[: min(COLUMNS, np.count_nonzero(pull))]
    if not len(columns):
        return w

    part = frame.rows[:, columns]
    touched = np.flatnonzero(abs(part).sum(axis=1))
    rows = touched[np.argsort(np.abs(scores[touched]))[:ROWS]]
    X = np.zeros((len(rows) + 1, len(columns) + 1))
    X[:-1, 0] = scores[rows]
    X[:-1, 1:] = part[rows].toarray() if is_sparse(part) else part[rows]
    X[-1, 0] = 1  # stands for every other row, which needs the score to keep its sign
    weights = np.append(frame.weights[rows], frame.weights.sum())
    inner = Frame(Sample(X, np.ones(len(X), np.int8), weights, whole=False), fit_intercept=False)
    if min(inner.rows.shape) < 2:
        return w

    start = inner.inward(Plane(0.0, np.eye(X.shape[1])[0]))
    *_, (best, _) = anneal(inner, [start], VISIT_WORK, 0.0, rng, n_jobs)
    coef = inner.outward(best).coef
    trial = coef[0] * w
    trial[columns] += coef[1:]
    return trial
