"""Dot products of many rows with a batch of rows, for kernels.

Each is summed in column order, as `row_dot` sums it. So a kernel's value depends neither on the
storage of the rows nor on which others are in the batch, as it would under BLAS.
"""

import numpy as np

from plakit.loops import lanes
from plakit.loops.backend.jit import compiled_lean, inlined
from plakit.loops.lanes import Lanes
from plakit.loops.rows import Rows, column_at, row_add, row_span, value_at

PANEL = 16  # rows of the batch that are worked on side by side


@inlined
def _add_product(sums: Lanes, value: float, column: Lanes) -> Lanes:
    return lanes.add(sums, lanes.multiply(lanes.filled(value, 16), column))


@compiled_lean
def fill_dense_products(
    rows: np.ndarray, panels: np.ndarray, out: np.ndarray, start: int, stop: int
) -> None:
    """out[i, PANEL * p + k] = rows[i] . panels[p, :, k]. Four rows share each load of a panel."""
    d, width = rows.shape[1], out.shape[1]
    for i in range(start, stop, 4):
        j, k, m = min(i + 1, stop - 1), min(i + 2, stop - 1), min(i + 3, stop - 1)
        for p in range(len(panels)):
            a = b = c = e = lanes.filled(0.0, 16)
            for at in range(d):
                column, place = lanes.load(panels, (p * d + at) * PANEL, 16), np.uint64(at)
                a = _add_product(a, value_at(rows, i, place), column)
                b = _add_product(b, value_at(rows, j, place), column)
                c = _add_product(c, value_at(rows, k, place), column)
                e = _add_product(e, value_at(rows, m, place), column)
            lanes.store(out, i * width + p * PANEL, a)
            lanes.store(out, j * width + p * PANEL, b)
            lanes.store(out, k * width + p * PANEL, c)
            lanes.store(out, m * width + p * PANEL, e)


@compiled_lean
def add_sparse_products(rows: Rows, columns: Rows, out: np.ndarray, start: int, stop: int) -> None:
    """out[i] += rows[i] @ columns, where `columns` is the batch, transposed."""
    for i in range(start, stop):
        first, last = row_span(rows, i)
        for k in range(first, last):
            row_add(columns, np.int64(column_at(rows, k)), value_at(rows, i, k), out[i])


@compiled_lean
def fill_squares(rows: Rows, out: np.ndarray) -> None:
    """out[i] = rows[i] . rows[i]"""
    for i in range(len(out)):
        total = 0.0
        first, last = row_span(rows, i)
        for k in range(first, last):
            total += value_at(rows, i, k) * value_at(rows, i, k)
        out[i] = total
