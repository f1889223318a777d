"""Small problems are settled by trying every corner, with no need of compiled code."""

from collections.abc import Iterator
from itertools import combinations, product
from math import comb

import numpy as np

from plakit.fewest.frame import LEAST_LIFT, Frame
from plakit.support.threads import checkpoint

MOST_CORNERS = 400_000  # about as long as a walk would take
BATCH = 50_000  # corners at a time


def is_small(frame: Frame) -> bool:
    n, d = frame.rows.shape
    # With two columns a walk is easily trapped in a local minimum, so allow more corners.
    most = MOST_CORNERS * (10 if d <= 3 else 1)
    return frame.narrow and comb(n, max(0, d - 2)) * (n + d**3 // 8) <= most


def best_corners(frame: Frame) -> Iterator[np.ndarray]:
    """The w of fewest errors; and again from its own axis, if rounding may exceed its lifts."""
    d = frame.rows.shape[1]
    if d <= 1:
        yield min(np.ones(d), -np.ones(d), key=frame.errors)
        return
    axis, across = np.random.default_rng(0).standard_normal((2, d))
    yield (w := _best_corner(frame, axis, across))
    if np.linalg.norm(w) * frame.lifts.max() > 100 * LEAST_LIFT:
        yield _best_corner(frame, w / np.linalg.norm(w) + 0.01 * axis, across)


def _best_corner(frame: Frame, axis: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Scale is free, so w . axis is 1 or -1. Where row i needs a score of lifts[i], the best cell
    has a corner at which d - 1 rows score just that. Any d - 2 of them leave a line."""
    rows, lifts = frame.rows, frame.lifts
    n, d = rows.shape
    tight = np.array(list(combinations(range(n), d - 2)), np.intp, ndmin=2)
    systems = np.concatenate([rows[tight], np.tile([axis, across], (len(tight), 1, 1))], axis=1)
    solvable = np.linalg.svd(systems, compute_uv=False)[:, -1] > 1e-9
    tight, inverses = tight[solvable], np.linalg.inv(systems[solvable])
    lifted = np.einsum("lij,lj->li", inverses[:, :, :-2], lifts[tight])
    directions = inverses[:, :, -1] / np.linalg.norm(inverses[:, :, -1], axis=1, keepdims=True)

    corners, errors = [], []
    step = 1 + BATCH // n
    for side, first in product((1, -1), range(0, len(tight), step)):
        checkpoint()
        lines = slice(first, first + step)
        points = lifted[lines] + side * inverses[lines, :, -2]
        found = _best_on_lines(frame, points, directions[lines])
        # A corner far out on its line has lost its lifts to rounding, so each is counted afresh.
        floors = 1e-5 * np.abs(found).max(axis=1, keepdims=True) * lifts
        corners += list(found)
        errors += list((found @ rows.T <= floors) @ frame.weights)
    return corners[np.lexsort((np.abs(corners).max(axis=1), errors))[0]]


def _best_on_lines(frame: Frame, points: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """One sort counts the errors at every corner along a line."""
    lines = np.arange(len(points))
    slopes, slacks = directions @ frame.rows.T, points @ frame.rows.T - frame.lifts
    moving = np.abs(slopes) > 1e-11  # not the line's own tight rows, nor any in their span
    places = np.divide(-slacks, slopes, out=np.full_like(slacks, np.inf), where=moving)
    order = np.argsort(places, axis=1)
    changes = np.take_along_axis(-np.sign(slopes) * moving * frame.weights, order, axis=1)
    errors = np.cumsum(changes, axis=1) - np.maximum(changes, 0)  # less the line's own constant
    errors[changes == 0] = np.inf
    found = points + places[lines, order[lines, errors.argmin(axis=1)]][:, None] * directions
    return found[np.isfinite(found).all(axis=1)]
