"""Angles between rows, the weights and a fixed direction. `learn.screen` explains their use.

A cone is an array of three rows, each laid out like a weight vector: its unit axis; the sum of the
unit weights seen inside it; and its figures.
"""

import numpy as np

from plakit.loops import lanes
from plakit.loops.backend.jit import compiled_lean, inlined, reordering
from plakit.loops.rows import Rows, row_span, value_at
from plakit.loops.storage import estimate_dot

AXIS, CENTRE, FIGURES = range(3)
LIMIT, WIDEST = range(2)  # cosines: of the cone's half-angle, and of the widest angle seen


@inlined
def inside_cone(cone: np.ndarray, weights: np.ndarray) -> bool:
    width = weights.shape[1]  # in whole lanes
    squares = products = lanes.filled(0.0, 8)
    for j in range(0, width, 8):
        w = lanes.load(weights, j, 8)
        squares = lanes.multiply_add(w, w, squares)
        products = lanes.multiply_add(w, lanes.load(cone, AXIS * width + j, 8), products)
    square = lanes.total(squares)
    scale = 1 / np.sqrt(square)
    cosine, scales = lanes.total(products) * scale, lanes.filled(scale, 8)
    for j in range(0, width, 8):
        unit, at = lanes.multiply(scales, lanes.load(weights, j, 8)), CENTRE * width + j
        lanes.store(cone, at, lanes.add(lanes.load(cone, at, 8), unit))
    cone[FIGURES, WIDEST] = min(cone[FIGURES, WIDEST], cosine)
    return cosine >= cone[FIGURES, LIMIT] and 1e-200 < square < 1e200


@reordering
def _square(rows: Rows, i: int) -> float:
    total = 0.0
    start, stop = row_span(rows, i)
    for k in range(start, stop):
        total += value_at(rows, i, k) ** 2
    return total


@compiled_lean
def fill_sines(
    rows: Rows,
    signs: np.ndarray,
    x0: float,
    axis: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
    stride: int,
) -> None:
    """out[k] = the sine of the angle by which row k * stride is right under the unit `axis`."""
    for k in range(start, stop):
        i = k * stride
        square = _square(rows, i) + x0 * x0
        sine = signs[i] * (estimate_dot(rows, i, axis, None) + axis[-1] * x0) / np.sqrt(square)
        out[k] = sine if 1e-200 < square < 1e200 else 0.0


@compiled_lean
def list_below(sines: np.ndarray, limit: float, out: np.ndarray) -> int:
    """Write the places where sines <= limit to `out`, and count them; -1 if they do not fit."""
    count = 0
    for i in range(len(sines)):
        out[np.uint64(count)] = i
        count += sines[i] <= limit
        if count == len(out):
            return -1
    return count
