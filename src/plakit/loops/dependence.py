"""Prove that some rows are a witness: that they cancel under positive weights.

An error bound settles the sign of each weight that is clearly not 0. That the others are exactly 0,
as for rows in a line, is settled in whole numbers.
"""

from typing import NamedTuple

import numpy as np

from plakit.loops.backend.jit import helper_lean, reordering

DIGIT_BITS = 40  # so that a remainder and the next digit fit in an int64
PRIME_BITS = 15  # every prime is above 2^15 and below 2^16


class WholeRows(NamedTuple):
    """The rows in whole numbers, in any coordinates."""

    digits: np.ndarray  # [row, column, place], the highest place first, each with the sign
    bits: np.ndarray  # each row is shorter than 2^bits
    primes: np.ndarray


@reordering
def dot(left: np.ndarray, i: int, right: np.ndarray, j: int) -> float:
    total = 0.0
    for k in range(left.shape[1]):
        total += left[np.uint64(i), k] * right[np.uint64(j), k]
    return total


@helper_lean
def weight_error(
    basis: np.ndarray, inverse: np.ndarray, weights: np.ndarray, noise: float
) -> float:
    """A bound on the error of `weights`, which make the last row of `basis` from the d others.

    Each row has absolute values that sum to 1, and errors that sum to `noise` at most, which also
    covers the rounding of a product with it. `inverse` is roughly that of the d rows, transposed.
    The bound is finite only if the exact rows are independent.
    """
    d = len(weights)
    size = drift = residual = total = 0.0
    for i in range(d):
        length, off, left = 0.0, 0.0, basis[d, i]
        for j in range(d):
            length += abs(inverse[j, i])
            off += abs(dot(basis, i, inverse, j) - (i == j))
            left -= weights[j] * basis[j, i]
        if not off + noise * length < 0.25:  # written so that NaN fails
            return np.inf
        size, drift = max(size, length), max(drift, off)
        residual += abs(left)
        total += abs(weights[i])
    # The exact inverse is at most size / (1 - drift - noise * size), which is below 2 * size.
    return 4 * size * (residual + noise * (1 + total))


@helper_lean
def are_dependent(
    whole: WholeRows, members: np.ndarray, count: int, table: np.ndarray
) -> tuple[bool, int]:
    """Whether the first `count` of these rows are proved linearly dependent, and the work done.

    They are if all their largest minors are 0. By Hadamard's bound no minor exceeds the product of
    the rows' lengths, so it is enough that primes with a larger product divide them all.
    """
    bits = 0
    for k in range(count):
        bits += whole.bits[members[k]]
    needed, d = bits // PRIME_BITS + 1, whole.digits.shape[1]
    if needed > len(whole.primes):
        return False, 0
    each = count * (d * (10 + count // 4) + 100)
    for turn in range(needed):
        if _independent_modulo(whole.primes[turn], whole.digits, members, count, table):
            return False, (turn + 1) * each
    return True, needed * each


@helper_lean
def _independent_modulo(
    prime: int, digits: np.ndarray, members: np.ndarray, count: int, table: np.ndarray
) -> bool:
    """Gaussian elimination. An entry is reduced only when it is needed, as it cannot overflow."""
    d = digits.shape[1]
    for k in range(count):
        for j in range(d):
            table[k, j] = digits[members[k], j, 0]
            for place in range(1, digits.shape[2]):
                table[k, j] = (table[k, j] % prime << DIGIT_BITS) + digits[members[k], j, place]
    for k in range(count):
        pivot = -1
        for j in range(d):
            table[k, j] %= prime
            if table[k, j]:
                pivot = j
        if pivot < 0:
            return False
        inverse, power, exponent = 1, table[k, pivot], prime - 2  # by Fermat's little theorem
        while exponent:
            if exponent & 1:
                inverse = inverse * power % prime
            power, exponent = power * power % prime, exponent >> 1
        for below in range(k + 1, count):
            factor = table[below, pivot] % prime * inverse % prime
            for j in range(d):
                table[below, j] -= factor * table[k, j]
    return True
