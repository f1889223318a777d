"""A second axis for rows of many features, across a first one that is made from their scores."""

from typing import Any

import numpy as np

from plakit.core.matrix import is_sparse

_DIRECTIONS = 6  # principal ones, among which the main direction across a score is sought


def across_from_score(
    first: np.ndarray, score: np.ndarray, directions: np.ndarray
) -> tuple[np.ndarray, list[float]]:
    """Heights, and (c, a, b) such that score = c + a * first + b * height.

    b is 0 if `first` alone gives the score. Then any heights will do.
    """
    intercept, slope, rest = _regressed(score, first)
    if np.ptp(rest) <= 1e-9 * np.ptp(score):
        return main_direction_across(first, directions), [intercept, slope, 0.0]
    up = 1.0 if rest @ directions.sum(axis=1) >= 0 else -1.0  # the same from step to step
    return rest * up, [intercept, slope, up]


def main_direction_across(first: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """The heights that spread the rows most, among those uncorrelated with `first`."""
    rests = np.column_stack([_regressed(each, first)[2] for each in directions.T])
    mixture = np.linalg.svd(rests, full_matrices=False)[2][0]
    heights = rests @ mixture * np.sign(mixture[np.abs(mixture).argmax()])
    return heights * (np.ptp(heights) > 1e-9 * np.ptp(directions))  # rounding is no direction


def _regressed(values: np.ndarray, on: np.ndarray) -> tuple[float, float, np.ndarray]:
    """(a, b, rest) such that values = a + b * on + rest, with `rest` as small as can be."""
    size = np.ptp(on) or 1.0
    unit, centred = (on - on.mean()) / size, values - values.mean()
    slope = unit @ centred / (unit @ unit or 1.0)
    return values.mean() - slope / size * on.mean(), slope / size, centred - slope * unit


def principal_scores(X: Any) -> np.ndarray:
    """The rows along their few main directions, to scale. X may be sparse and very wide."""
    if is_sparse(X):
        X = X[:, np.union1d(X.indices, [0])].astype(np.float64)
    else:
        X = X - X.mean(axis=0, dtype=np.float64)
    X = X / (abs(X).max() or 1.0)
    basis = np.random.default_rng(0).standard_normal((X.shape[1], min(_DIRECTIONS, *X.shape)))
    for _ in range(6):  # subspace iteration; rough directions are enough for a picture
        scores = X @ basis
        basis = np.linalg.qr(X.T @ (scores - scores.mean(axis=0)))[0]
    scores = X @ basis
    left, sizes, _ = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    return left * sizes
