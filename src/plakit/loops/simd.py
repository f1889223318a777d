"""Vector bodies for the helpers marked `@vectorised`, which say what each one does.

Weight vectors are padded with zeros to whole lanes, so only a row's last load needs a mask.
"""

import numpy as np

from plakit.loops import lanes


def dense_estimate(rows: np.ndarray, i: int, w: np.ndarray) -> float:
    d = rows.shape[1]
    row = i * d
    last = (d - 1) & -8
    tail = lanes.widened(lanes.load_first(rows, row + last, 8, d - last))
    total = lanes.multiply(tail, lanes.load(w, last, 8))
    if last:
        other = lanes.filled(0.0, 8)
        j = 0
        while j + 16 <= last:  # two sums, so that neither waits for the other
            x = lanes.widened(lanes.load(rows, row + j, 8))
            other = lanes.multiply_add(x, lanes.load(w, j, 8), other)
            x = lanes.widened(lanes.load(rows, row + j + 8, 8))
            total = lanes.multiply_add(x, lanes.load(w, j + 8, 8), total)
            j += 16
        if j < last:
            x = lanes.widened(lanes.load(rows, row + j, 8))
            other = lanes.multiply_add(x, lanes.load(w, j, 8), other)
        total = lanes.add(total, other)
    return lanes.total(total)


def dense_add(rows: np.ndarray, i: int, step: float, w: np.ndarray) -> None:
    d = rows.shape[1]
    row = i * d
    last = (d - 1) & -8
    steps = lanes.filled(step, 8)
    for j in range(0, last, 8):
        change = lanes.multiply(steps, lanes.widened(lanes.load(rows, row + j, 8)))
        lanes.store(w, j, lanes.add(lanes.load(w, j, 8), change))
    change = lanes.multiply(steps, lanes.widened(lanes.load_first(rows, row + last, 8, d - last)))
    lanes.store(w, last, lanes.add(lanes.load(w, last, 8), change))


def prefetch(array: np.ndarray, start: int, count: int) -> None:
    per_line = 64 // array.itemsize
    for k in range(0, count, per_line):
        lanes.prefetch(array, start + k)
    if count > 1:
        lanes.prefetch(array, start + count - 1)
