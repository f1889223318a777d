"""Work on one dense row. When compiled, each of these gives way to its namesake in `simd`."""

import numpy as np

from plakit.loops.jit import vectorised
from plakit.loops.rows import row_add, row_dot


@vectorised
def dense_estimate(rows: np.ndarray, i: int, w: np.ndarray, coming: int | None) -> float:
    """`row_dot`, summed in any order, with a hint that the row `coming` will soon be read."""
    return row_dot(rows, i, w)


@vectorised
def dense_add(rows: np.ndarray, i: int, step: float, w: np.ndarray) -> None:
    """`row_add`, bit for bit."""
    row_add(rows, i, step, w)


@vectorised
def prefetch(array: np.ndarray, start: int, count: int) -> None:
    """Hint that `count` elements from flat index `start` will soon be read."""
