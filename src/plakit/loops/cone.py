"""Non-negative least squares by Lawson and Hanson's active set, on a resumable QR factorisation.

The active rows are `triangle` times `basis`: row j of `triangle` holds the coordinates of active
row j in the orthonormal `basis`, and `shares` holds those of the target.
"""

import math
from typing import NamedTuple

import numpy as np

from plakit.loops.backend.jit import compiled_lean, inlined, reordering

FREE, ACTIVE, BARRED = 0, 1, 2


class Factors(NamedTuple):
    basis: np.ndarray
    triangle: np.ndarray
    shares: np.ndarray
    residual: np.ndarray  # the target minus its projection on the active rows
    members: np.ndarray  # which rows are active
    weights: np.ndarray  # their weights, all positive
    scratch: np.ndarray  # three spare vectors


@reordering
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for c in range(len(a)):
        total += a[c] * b[c]
    return total


@reordering
def _subtract(vector: np.ndarray, factor: float, other: np.ndarray, count: int) -> None:
    for c in range(count):
        vector[c] -= factor * other[c]


@inlined
def _project_out(
    basis: np.ndarray, start: int, stop: int, vector: np.ndarray, removed: np.ndarray
) -> None:
    for j in range(start, stop):
        along = _dot(basis[j], vector)
        removed[j] += along
        _subtract(vector, along, basis[j], len(vector))


@inlined
def _best_row(rows: np.ndarray, states: np.ndarray, residual: np.ndarray, least: float) -> int:
    """The free row that points most along the residual, or -1 if rounding could explain it."""
    best, gain = -1, least
    for i in range(len(rows)):
        if states[i] == FREE:
            along = _dot(rows[i], residual)
            if along > gain:
                best, gain = i, along
    noise = 0.0
    for c in range(len(residual)):
        noise += abs(rows[best, c] * residual[c])
    return best if gain > 2e-15 * noise else -1


@inlined
def _append(f: Factors, size: int, row: np.ndarray, floor: float) -> bool:
    """Extend the factors by a row, unless it lies in the span of the active ones."""
    fresh, coordinates = f.basis[size], f.triangle[size]
    for c in range(len(row)):
        fresh[c] = row[c]
    for j in range(size):
        coordinates[j] = 0.0
    _project_out(f.basis, 0, size, fresh, coordinates)
    for j in range(size):  # remove what rounding left behind, while each basis row is in cache
        _project_out(f.basis, j, j + 1, fresh, coordinates)
        _project_out(f.basis, j, j + 1, f.residual, f.shares)
    length = math.sqrt(_dot(fresh, fresh))
    if not length > floor * math.sqrt(_dot(row, row)):
        return False
    for c in range(len(row)):
        fresh[c] /= length
    coordinates[size] = length
    f.shares[size] = f.weights[size] = 0.0
    _project_out(f.basis, size, size + 1, f.residual, f.shares)
    if f.shares[size] ** 2 > _dot(f.residual, f.residual):  # what is left of it is less exact
        _project_out(f.basis, 0, size + 1, f.residual, f.shares)
    return True


@inlined
def _remove(f: Factors, size: int, place: int) -> None:
    """Close the gap that an active row leaves, and restore the triangle by plane rotations."""
    cosines, sines = f.scratch[1], f.scratch[2]
    for j in range(place, size - 1):
        f.members[j], f.weights[j] = f.members[j + 1], f.weights[j + 1]
        moved, kept = f.triangle[j + 1], f.triangle[j]
        for i in range(place):
            kept[i] = moved[i]
        carry = moved[place]
        for i in range(place, j):
            kept[i] = cosines[i] * carry + sines[i] * moved[i + 1]
            carry = cosines[i] * moved[i + 1] - sines[i] * carry
        kept[j] = math.hypot(carry, moved[j + 1])
        cos, sin = carry / kept[j], moved[j + 1] / kept[j]
        cosines[j], sines[j] = cos, sin
        a, b = f.shares[j], f.shares[j + 1]
        f.shares[j], f.shares[j + 1] = cos * a + sin * b, cos * b - sin * a
        upper, lower = f.basis[j], f.basis[j + 1]
        for c in range(len(upper)):
            a, b = upper[c], lower[c]
            upper[c], lower[c] = cos * a + sin * b, cos * b - sin * a
    _subtract(f.residual, -f.shares[size - 1], f.basis[size - 1], len(f.residual))


@inlined
def _move_weights(f: Factors, size: int) -> int:
    """Go towards the least-squares weights. Returns the place that reaches zero first, or -1."""
    goal = f.scratch[0]
    for j in range(size):
        goal[j] = f.shares[j]
    blocker, step = -1, 1.0
    for j in range(size - 1, -1, -1):
        goal[j] /= f.triangle[j, j]
        _subtract(goal, goal[j], f.triangle[j], j)
        if goal[j] <= 0:
            reach = f.weights[j] / (f.weights[j] - goal[j]) if f.weights[j] > 0 else 0.0
            if reach <= step:
                blocker, step = j, reach
    for j in range(size):
        f.weights[j] = (1 - step) * f.weights[j] + step * goal[j]
    return blocker


@compiled_lean
def pivot(
    rows: np.ndarray, states: np.ndarray, f: Factors, size: int, floor: float, steps: int
) -> tuple[int, int]:
    """Bring in up to `steps` rows. Returns the number active, and the steps taken.

    A length below `floor`, relative to the rows and to a target of length 1, counts as zero.
    """
    for taken in range(steps):
        distance = _dot(f.residual, f.residual)
        if size == len(f.basis) or not distance > floor * floor:
            return size, taken
        new = _best_row(rows, states, f.residual, 1e-9 * distance)
        if new < 0:
            return size, taken
        states[new] = BARRED
        if not _append(f, size, rows[new], floor):
            continue
        states[new], f.members[size] = ACTIVE, new
        size += 1
        while True:
            place = _move_weights(f, size)
            if place < 0:
                break
            # Only rounding can remove the row that was just added. Bar it, or this would cycle.
            states[f.members[place]] = BARRED if f.members[place] == new else FREE
            _remove(f, size, place)
            size -= 1
    return size, steps
