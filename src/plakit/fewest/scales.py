"""Hyperplanes that were searched apart, put on scales that let their scores be compared."""

import numpy as np

from plakit.core.matrix import scores
from plakit.core.problem import Problem
from plakit.support.threads import checkpoint

MOST_SCORES = 200_000  # plenty for choosing among a few powers of two


def comparable_scales(
    problem: Problem, intercept: np.ndarray, coef: np.ndarray, free: list[int]
) -> np.ndarray:
    """A factor for each class's plane, 1 unless it is `free`, for few errors by the highest score.

    An error count fixes no scale, yet scale decides the rows that two classes claim, or none.
    Each factor is a power of two, so that no score changes sign by rounding.
    """
    rows = np.flatnonzero(problem.labels >= 0)
    rows = rows[:: 1 + len(rows) * len(coef) // MOST_SCORES]
    labels, by_class = problem.labels[rows], scores(problem.X[rows], coef, intercept)
    weights = problem.row_weights[rows] if len(problem.row_weights) else np.ones(len(rows))
    if problem.own_class_weights is not None:
        weights = weights * problem.own_class_weights[labels]

    sizes = np.frexp(np.median(np.abs(by_class), axis=0))[1]
    fixed = np.delete(sizes, free)
    powers = np.zeros(len(coef), int)
    powers[free] = (fixed.min() if len(fixed) else 0) - sizes[free]
    for c in free * 2:
        checkpoint()
        others = np.ldexp(by_class, powers)
        others[:, c] = -np.inf
        rival, rival_right = others.max(axis=1), others.argmax(axis=1) == labels
        trials = powers[c] + np.array([0, -1, 1, -2, 2, -4, 4])
        wins = np.ldexp(by_class[:, c], trials[:, None]) > rival
        powers[c] = trials[np.argmax(np.where(wins, labels == c, rival_right) @ weights)]
    return np.ldexp(1.0, powers)
