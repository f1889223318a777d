"""The hyperplane that is furthest from the rows in their own space, as a hard-margin SVM finds it.

Novikoff's margin counts the weight of x0 in |w|, and this one does not. The widest line is midway
between the nearest points of the two classes' convex hulls. The way from one to the other is the
shortest convex combination of the differences between a positive row and a negative one.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from plakit.separability import exact
from plakit.separability.decimals import meaning, root_below, rounded
from plakit.separability.nearest import batch_size
from plakit.separability.source import RowSource
from plakit.separability.work import Budget


class WidestLine(NamedTuple):
    """The nearest rows score 1 and -1. The numbers are found exactly, and then rounded."""

    intercept: float
    coef: np.ndarray
    distance: float  # from the line to the nearest rows


def widest_line(source: RowSource, rows: np.ndarray, budget: Budget) -> WidestLine:
    """Of separable rows of two classes, with an intercept. `rows` are the ones to try first."""
    one_of_each = [source.off_plane({0: 1}, (side,), 1) for side in (1, -1)]
    rows, pairs, members = np.concatenate([*one_of_each, rows]), [[0, 1]], [0]
    while True:
        z, shared = exact.shared_rows(source, rows, budget)
        classes = [np.flatnonzero(z[:, 0] > 0), np.flatnonzero(z[:, 0] < 0)]
        while True:
            nearest, direction = exact.nearest_in_hull(z[pairs, 1:].sum(axis=1), members, budget)
            members, w = nearest.members, np.array(direction, object) // math.gcd(*direction)
            budget.spend(z.size * (30 + max(exact.bit_lengths(w[None])) // 16))
            scores = z[:, 1:] @ w
            closest = [int(side[scores[side].argmin()]) for side in classes]
            if scores[closest].sum() == scores[pairs[members[0]]].sum():
                break
            pairs.append(closest)
        # Put the line midway between the closest pair, so that both of them score `level`.
        (above, below), x0 = scores[closest], z[0, 0]
        weights = np.array([below - above, *(2 * x0 * w)], object) * shared
        level = x0 * (above + below)
        budget.spend(4 * source.survey.entries)
        plane = dict(zip(source.used.tolist(), weights, strict=True))
        closer = source.off_plane(plane, (-1,), batch_size(len(plane)), level)
        if not len(closer):
            break
        rows = np.concatenate([rows, closer])
    coef = np.zeros(len(source.extent))
    coef[source.used] = [rounded(weight, level) for weight in weights]
    intercept = rounded(*(weights[0] * meaning(source.x0) / level).as_integer_ratio())
    return WidestLine(
        intercept, coef[1:], root_below(Fraction(level**2, weights[1:] @ weights[1:]))
    )
