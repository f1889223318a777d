"""Small problems are settled by trying every corner, with no need of compiled code."""

from collections.abc import Iterator
from itertools import combinations
from math import comb

import numpy as np

from plakit.learn.fewest.frame import LEAST_LIFT, Frame
from plakit.threads import checkpoint

MOST_CORNERS = 400_000


def is_small(frame: Frame) -> bool:
    n, d = frame.rows.shape
    return frame.narrow and comb(n, max(0, d - 2)) * (n + d**3 // 8) <= MOST_CORNERS


def best_corners(frame: Frame) -> Iterator[np.ndarray]:
    """The w of fewest errors; and again from its own axis, if rounding may swamp its lifts."""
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
    has a corner at which d - 1 rows score just that. Any d - 2 of them leave a line, and one sort
    counts the errors at every corner along it.
    """
    rows, weights, lifts = frame.rows, frame.weights, frame.lifts
    n, d = rows.shape
    tight = np.array(list(combinations(range(n), d - 2)), np.intp, ndmin=2)
    systems = np.concatenate([rows[tight], np.tile([axis, across], (len(tight), 1, 1))], axis=1)
    solvable = np.linalg.svd(systems, compute_uv=False)[:, -1] > 1e-9
    tight, inverses = tight[solvable], np.linalg.inv(systems[solvable])
    lifted = np.einsum("lij,lj->li", inverses[:, :, :-2], lifts[tight])
    lengths = np.linalg.norm(inverses[:, :, -1], axis=1, keepdims=True)
    directions = inverses[:, :, -1] / lengths
    slopes = directions @ rows.T
    moving = np.abs(slopes) > 1e-11
    changes = -np.sign(slopes) * moving * weights
    lines = np.arange(len(tight))

    corners = []
    for side in (1, -1):
        checkpoint()
        points = lifted + side * inverses[:, :, -2]
        slacks = points @ rows.T - lifts
        slacks[lines[:, None], tight] = 0
        places = np.divide(-slacks, slopes, out=np.full_like(slacks, np.inf), where=moving)
        order = np.argsort(places, axis=1)
        steps = np.take_along_axis(changes, order, axis=1)
        at_far_end = np.where(moving, slopes > 0, slacks < 0) @ weights
        errors = at_far_end[:, None] + np.cumsum(steps, axis=1) - np.maximum(steps, 0)
        errors[steps == 0] = np.inf
        best = errors.argmin(axis=1)
        found = points + places[lines, order[lines, best]][:, None] * directions
        corners.append(found[np.isfinite(found).all(axis=1)])

    # A corner far out on its line has lost its lifts to rounding, so each is counted afresh.
    found = np.concatenate(corners)
    floors = 1e-5 * np.abs(found).max(axis=1, keepdims=True) * lifts
    errors = (found @ rows.T <= floors) @ weights
    return found[np.lexsort((floors[:, 0], errors))[0]]
