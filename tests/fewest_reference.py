"""Slow, obvious oracles for the fewest errors, on small whole numbers."""

from itertools import combinations

import numpy as np

from plakit.core.matrix import as_matrix, scores


def brute_force(X, signs, weights=None, fit_intercept=True):
    """The least weight of errors of any hyperplane, where a row on it is an error."""
    X = np.column_stack([np.ones(len(X)), X]) if fit_intercept else X
    weights = np.ones(len(X)) if weights is None else weights
    return _fewest(np.rint(X).astype(int) * signs[:, None], weights)


def _fewest(rows, weights):
    """The best cell has an edge, on which rank - 1 independent rows score 0. Just off that edge,
    the rows that score 0 on it pose the same problem in one dimension fewer."""
    independent = []
    for j in range(rows.shape[1]):
        if len(rows) and np.linalg.matrix_rank(rows[:, [*independent, j]]) > len(independent):
            independent.append(j)
    rank = len(independent)
    if rank == 0:
        return weights.sum()
    if rank == len(rows):
        return 0
    rows, best, seen = rows[:, independent], np.inf, set()
    for tight in combinations(range(len(rows)), rank - 1):
        minors = [np.delete(rows[list(tight)], j, axis=1) for j in range(rank)]
        edge = np.rint(np.linalg.det(minors)).astype(int) * (-1) ** np.arange(rank)
        values = rows @ edge
        on = values == 0
        if edge.any() and on.tobytes() not in seen:
            seen.add(on.tobytes())
            off = min(weights[values < 0].sum(), weights[values > 0].sum())
            if off < best:
                best = min(best, off + _fewest(rows[on], weights[on]))
    return best


def margins_of(X, signs, found):
    return signs * scores(as_matrix(X), found.coef, found.intercept)


def grid_data(seed, rows, columns, span):
    """Random labels on a small grid, where repeated and collinear rows abound."""
    rng = np.random.default_rng(seed)
    X = rng.integers(-span, span + 1, (rows, columns)).astype(float)
    return X, rng.choice(np.int8([-1, 1]), rows)


def noisy_data(seed, rows, columns, noise=0.5):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    hidden = X.sum(axis=1) / np.sqrt(columns) + noise * rng.standard_normal(rows)
    return X, np.where(hidden > 0.2, 1, -1).astype(np.int8)


def flipped_data(seed, rows, columns, flips):
    """Separable rows, of which the first `flips` then have their labels turned."""
    X, signs = noisy_data(seed, rows, columns, noise=0)
    signs[:flips] *= -1
    return X, signs
