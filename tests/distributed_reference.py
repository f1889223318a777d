"""Iterative parameter mixing in plain Python floats, and ways to cut data into partitions."""

from itertools import pairwise

import dask.array as da
import numpy as np
from reference import score


def mixing(partitions, rounds, x0=1.0):
    """Cyclic passes over partitions of (rows, signs). Weights are (w0, *coefficients).

    Returns the weights after each round, the updates, and the mean over every visit.
    """
    w = [0.0] * (1 + partitions[0][0].shape[1])
    after_round, after_visit, updates = [], [], 0
    for _ in range(rounds):
        results = []
        for rows, signs in partitions:
            local, mistakes = w, 0
            for x, sign in zip(rows.tolist(), signs.tolist(), strict=True):
                if sign * score(local, x, x0) <= 0:
                    local = [weight + sign * v for weight, v in zip(local, [x0, *x], strict=True)]
                    mistakes += 1
                after_visit.append(local)
            results.append((local, mistakes))
        total = sum(mistakes for _, mistakes in results)
        if total:
            w = [0.0] * len(w)
            for local, mistakes in results:
                w = [weight + v * (mistakes / total) for weight, v in zip(w, local, strict=True)]
        after_round.append(w)
        updates += total
        if not total:
            break
    return after_round, updates, np.mean(after_visit, axis=0)


def cut(lengths, *arrays):
    """For each partition, its part of each array."""
    ends = np.cumsum([0, *lengths])
    return [tuple(array[start:stop] for array in arrays) for start, stop in pairwise(ends)]


def spread(lengths, *arrays):
    """Dask arrays with partitions of these lengths."""
    return [da.from_array(array, (tuple(lengths), *array.shape[1:])) for array in arrays]


def planted(rows, columns, seed=0, gap=0.0, noise=0.0):
    """Gaussian rows with signs from a hyperplane, pushed `gap` away from it, some flipped."""
    rng = np.random.default_rng(seed)
    X, w = rng.standard_normal((rows, columns)), rng.standard_normal(columns)
    w /= np.linalg.norm(w)
    y = np.where(X @ w + 0.2 > 0, 1, -1)
    X += gap * y[:, None] * w
    return X, np.where(rng.random(rows) < noise, -y, y)
