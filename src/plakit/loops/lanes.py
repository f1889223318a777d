"""Short vectors, of which loops work on all the lanes at once.

Interpreted, they are NumPy arrays. Compiled, they live in registers, and each operation is the one
of the same name in `backend.intrinsics`.
"""

import numpy as np

from plakit.loops.backend.jit import Intrinsic

Lanes = np.ndarray


def _put(array: np.ndarray, at: int, lanes: Lanes, first: int = 0) -> None:
    array.flat[at + first : at + len(lanes)] = lanes[first:]


def _halves(lanes: Lanes) -> np.ndarray:
    return lanes.view(np.int16).reshape(-1, 2).astype(np.int32)


load = Intrinsic("load", lambda array, at, count: array.flat[at : at + count])
store = Intrinsic("store", _put)
store_from = Intrinsic("store_from", _put)
filled = Intrinsic("filled", lambda scalar, count: np.full(count, scalar))
add = Intrinsic("add", np.add)
multiply = Intrinsic("multiply", np.multiply)
multiply_add = Intrinsic("multiply_add", lambda a, b, c: a * b + c)
multiply_add_pairs = Intrinsic(
    "multiply_add_pairs", lambda a, b, c: c + (_halves(a) * _halves(b)).sum(axis=1)
)
rounded = Intrinsic("rounded", np.float32)
total = Intrinsic("total", np.sum)
add_where_below = Intrinsic(
    "add_where_below", lambda counts, amount, values, limits: counts + amount * (values < limits)
)
