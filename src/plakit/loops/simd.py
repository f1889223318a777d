"""Vector bodies for the helpers marked `@vectorised`, which say what each one does.

Weight vectors are padded with zeros to whole lanes, so only a row's last load needs a mask. Some
processors fetch the memory under masked lanes too, so short rows get short vectors.
"""

import numpy as np

from plakit.loops.backend import intrinsics as lanes
from plakit.loops.rows import Csr, row_span


def dense_estimate(rows: np.ndarray, i: int, w: np.ndarray, coming: int | None) -> float:
    d = rows.shape[1]
    row = i * d
    if coming is not None:
        ahead = lanes.address_of(rows, coming * d)
        size = lanes.address_of(rows, 1) - lanes.address_of(rows, 0)
    if d <= 4:
        if coming is not None:
            lanes.prefetch(ahead)
            lanes.prefetch(ahead + 4 * size - 1)
        short = lanes.widened(lanes.load_first(rows, row, 4, d))
        return lanes.total(lanes.multiply(short, lanes.load(w, 0, 4)))

    last = (d - 1) & -8  # where the last group of up to 8 columns starts
    if coming is not None:
        lanes.prefetch(ahead + last * size)
        lanes.prefetch(ahead + (last + 8) * size - 1)
    tail = lanes.widened(lanes.load_first(rows, row + last, 8, d - last))
    total = lanes.multiply(tail, lanes.load(w, last, 8))
    if last:
        other = lanes.filled(0.0, 8)
        j = 0
        while j + 16 <= last:  # two sums, so that neither waits for the other
            if coming is not None:  # spread out like this, hints do not stall the arithmetic
                lanes.prefetch(ahead + j * size)
                if size == 8:
                    lanes.prefetch(ahead + (j + 8) * size)
            x = lanes.widened(lanes.load(rows, row + j, 8))
            other = lanes.multiply_add(x, lanes.load(w, j, 8), other)
            x = lanes.widened(lanes.load(rows, row + j + 8, 8))
            total = lanes.multiply_add(x, lanes.load(w, j + 8, 8), total)
            j = lanes.opaque(j + 16)
        if j < last:
            if coming is not None:
                lanes.prefetch(ahead + j * size)
            x = lanes.widened(lanes.load(rows, row + j, 8))
            other = lanes.multiply_add(x, lanes.load(w, j, 8), other)
        total = lanes.add(total, other)
    return lanes.total(total)


def dense_estimates(
    rows: np.ndarray, i: int, weights: np.ndarray, first: int, coming: int
) -> tuple[float, ...]:
    """Four vectors share each load of the row."""
    d, width, end = rows.shape[1], weights.shape[1], weights.size - weights.shape[1]
    row, ahead, last = i * d, coming * d, (d - 1) & -8
    at_a = first * width
    at_b, at_c, at_d = (
        min(end, at_a + width),
        min(end, at_a + 2 * width),
        min(end, at_a + 3 * width),
    )
    lanes.prefetch(lanes.address_of(rows, ahead + d - 1))
    lanes.prefetch(lanes.address_of(rows, ahead + last))
    x = lanes.widened(lanes.load_first(rows, row + last, 8, d - last))
    sum_a = lanes.multiply(x, lanes.load(weights, at_a + last, 8))
    sum_b = lanes.multiply(x, lanes.load(weights, at_b + last, 8))
    sum_c = lanes.multiply(x, lanes.load(weights, at_c + last, 8))
    sum_d = lanes.multiply(x, lanes.load(weights, at_d + last, 8))
    j = 0
    while j < last:
        lanes.prefetch(lanes.address_of(rows, ahead + j))
        x = lanes.widened(lanes.load(rows, row + j, 8))
        sum_a = lanes.multiply_add(x, lanes.load(weights, at_a + j, 8), sum_a)
        sum_b = lanes.multiply_add(x, lanes.load(weights, at_b + j, 8), sum_b)
        sum_c = lanes.multiply_add(x, lanes.load(weights, at_c + j, 8), sum_c)
        sum_d = lanes.multiply_add(x, lanes.load(weights, at_d + j, 8), sum_d)
        j = lanes.opaque(j + 8)
    return lanes.total(sum_a), lanes.total(sum_b), lanes.total(sum_c), lanes.total(sum_d)


def sparse_dot(rows: Csr, i: int, w: np.ndarray, coming: int | None) -> float:
    """Eight entries at a time, in their order. Gathering the weights into lanes was slower."""
    start, stop = row_span(rows, i)
    k, end, total = np.int64(start), np.int64(stop), 0.0
    if coming is not None:
        first, after = row_span(rows, coming)
        ahead = np.int64(first) - k
        lanes.prefetch(lanes.address_of(rows.data, np.int64(after) - 1))
        lanes.prefetch(lanes.address_of(rows.indices, np.int64(after) - 1))
    while True:
        if coming is not None:
            lanes.prefetch(lanes.address_of(rows.data, ahead + k))
            lanes.prefetch(lanes.address_of(rows.indices, ahead + k))
        if k + 8 > end:
            break
        for lane in range(8):
            total += w[rows.indices[np.uint64(k + lane)]] * rows.data[np.uint64(k + lane)]
        k = lanes.opaque(k + 8)
    while k < end:
        total += w[rows.indices[np.uint64(k)]] * rows.data[np.uint64(k)]
        k = lanes.opaque(k + 1)
    return total


def dense_lanes(rows: np.ndarray, i: int, w: np.ndarray, coming: int, sums: np.ndarray) -> None:
    d = rows.shape[1]
    row, ahead = i * d, coming * d
    lanes.prefetch(lanes.address_of(rows, ahead + d - 1))
    if d <= 4:
        short = lanes.widened(lanes.load_first(rows, row, 4, d))
        lanes.store(sums, 0, lanes.multiply(short, lanes.load(w, 0, 4)))
        lanes.store(sums, 4, lanes.filled(0.0, 4))
        return

    last, j = (d - 1) & -8, 0
    total = lanes.filled(0.0, 8)
    while j < last:
        lanes.prefetch(lanes.address_of(rows, ahead + j))
        x = lanes.widened(lanes.load(rows, row + j, 8))
        total = lanes.add(total, lanes.multiply(x, lanes.load(w, j, 8)))
        j = lanes.opaque(j + 8)
    tail = lanes.widened(lanes.load_first(rows, row + last, 8, d - last))
    lanes.store(sums, 0, lanes.add(total, lanes.multiply(tail, lanes.load(w, last, 8))))


def dense_add(rows: np.ndarray, i: int, step: float, w: np.ndarray) -> None:
    d = rows.shape[1]
    row = i * d
    if d <= 4:
        short = lanes.widened(lanes.load_first(rows, row, 4, d))
        lanes.store(
            w, 0, lanes.add(lanes.load(w, 0, 4), lanes.multiply(lanes.filled(step, 4), short))
        )
        return

    last = (d - 1) & -8
    steps = lanes.filled(step, 8)
    j = 0
    while j < last:
        change = lanes.multiply(steps, lanes.widened(lanes.load(rows, row + j, 8)))
        lanes.store(w, j, lanes.add(lanes.load(w, j, 8), change))
        j = lanes.opaque(j + 8)
    change = lanes.multiply(steps, lanes.widened(lanes.load_first(rows, row + last, 8, d - last)))
    lanes.store(w, last, lanes.add(lanes.load(w, last, 8), change))


def prefetch(array: np.ndarray, start: int, count: int) -> None:
    line, end = lanes.address_of(array, start), lanes.address_of(array, start + count)
    if count == 1:
        lanes.prefetch(line)
        return
    lanes.prefetch(end - 1)
    while True:  # the same number of steps for every row, so that the branch is predicted
        lanes.prefetch(line)
        line = lanes.opaque(line + 64)
        if line >= end:
            break
