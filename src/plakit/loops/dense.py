"""Work on one dense row. When compiled, vectorised helpers use the code in `simd`."""

import numpy as np

from plakit.loops.backend.jit import inlined, vectorised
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


@inlined
def reordering_error(terms: int, reach: float) -> float:
    """How far two orders of a sum can differ, if its terms' sizes add up to `reach` at most."""
    # Each order is off by at most about terms * 2**-53 * reach; this is twice their sum. The last
    # term covers underflow.
    return (terms + 4) * 4.5e-16 * reach + 1e-300
