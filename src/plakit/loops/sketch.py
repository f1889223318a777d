"""Rows with a 16-bit sketch, which is a quarter as much to read. `learn.shortcuts` says when.

Estimates come from the sketch and from shadow weights, which the sketch's rows update at once.
The true rows of those updates are fetched meanwhile, and added to the true weights in their turn,
a few at a time. So no visit waits for a true row, unless its score is too close to call.
"""

from typing import NamedTuple

import numpy as np

from plakit.loops.backend.jit import compiled_lean, helper_lean, reordering
from plakit.loops.dense import dense_add, dense_estimate, prefetch
from plakit.loops.rows import row_dot

QUEUE = 16
LEVELS = 32767

# Places in `figures`.
(
    UNIT,  # of the sketch
    DRIFT,  # how far a full queue can move the shadow's scores, and the weights' size, in units
    SLACK,  # how far an estimate can be from the true score
    WAITING,  # updates in the queue
    CLOSE_CALLS,
    FIGURES,
) = range(6)


class Sketched(NamedTuple):
    rows: np.ndarray
    sketch: np.ndarray  # int16: the rows, to the nearest unit
    shadow: np.ndarray
    queued_rows: np.ndarray
    queued_steps: np.ndarray
    figures: np.ndarray
    shape: tuple[int, int]


@reordering
def _copy_and_measure(source: np.ndarray, target: np.ndarray, count: int) -> float:
    size = 0.0
    for j in range(count):
        target[j] = source[j]
        size += abs(source[j])
    return size


@helper_lean
def settle(rows: Sketched, w: np.ndarray) -> None:
    figures = rows.figures
    for k in range(int(figures[WAITING])):
        dense_add(rows.rows, rows.queued_rows[k], rows.queued_steps[k], w)
    figures[WAITING] = 0
    size = _copy_and_measure(w, rows.shadow, rows.shape[1])
    figures[SLACK] = 0.501 * figures[UNIT] * (size + figures[DRIFT])


def estimate_dot(rows: Sketched, i: int, w: np.ndarray, coming: int | None) -> float:
    return rows.figures[UNIT] * dense_estimate(rows.sketch, i, rows.shadow, coming)


def exact_dot(rows: Sketched, i: int, w: np.ndarray) -> float:
    prefetch(rows.rows, i * rows.shape[1], rows.shape[1])
    rows.figures[CLOSE_CALLS] += 1
    settle(rows, w)
    return row_dot(rows.rows, i, w)


def add_row(rows: Sketched, i: int, step: float, w: np.ndarray) -> None:
    dense_add(rows.sketch, i, step * rows.figures[UNIT], rows.shadow)
    prefetch(rows.rows, i * rows.shape[1], rows.shape[1] + 7)
    waiting = int(rows.figures[WAITING])
    rows.queued_rows[waiting], rows.queued_steps[waiting] = i, step
    rows.figures[WAITING] = waiting + 1
    if waiting + 1 == QUEUE:
        settle(rows, w)


@reordering
def _sketch_row(row: np.ndarray, per_unit: float, out: np.ndarray) -> float:
    size = 0.0
    for j in range(len(row)):
        out[j] = np.int32(np.rint(row[j] * per_unit))
        size += abs(row[j])
    return size


@compiled_lean
def fill_sketch(rows: np.ndarray, unit: float, out: np.ndarray, start: int, stop: int) -> float:
    """Sketch rows start to stop, and return the largest sum of a row's absolute values."""
    largest = 0.0
    for i in range(start, stop):
        largest = max(largest, _sketch_row(rows[i], 1 / unit, out[i]))
    return largest
