"""Exact solutions of regular integer systems.

FLINT solves small ones at once. On large ones it could not be interrupted for a minute or more,
so there Dixon's p-adic lifting runs step by step on floating-point products, which are exact
while they stay under 2^53.
"""

import math

import numpy as np
from flint import fmpq, fmpz, fmpz_mat, fmpz_poly, nmod_mat
from threadpoolctl import threadpool_limits

from plakit.support import progress
from plakit.support.threads import checkpoint


def lift(A: fmpz_mat, b: fmpz_mat) -> list[fmpq]:
    size = A.nrows()
    prime, inverse = _inverse_modulo_prime(A)
    system = np.column_stack([_integers(A), _integers(b)])
    # Hadamard's bound on every determinant in Cramer's rule, in bits.
    bits = sum((row @ row).bit_length() + 1 for row in system) // 2 + 1
    places = _digits(system, prime)
    matrix, remainder = places[:, :, :-1].reshape(-1, size), places[:, :, -1].astype(np.int64)
    matrix = np.ascontiguousarray(matrix)
    digits = np.empty((math.ceil((2 * bits + 2) / math.log2(prime)), size), np.int32)
    # On a busy machine, BLAS threads would wait for each other at every one of these steps.
    with progress.task("Solving exactly", len(digits)) as advance, threadpool_limits(1, "blas"):
        for digit in digits:
            checkpoint()
            digit[:] = (inverse @ (remainder[0] % prime)).astype(np.int64) % prime
            remainder -= (matrix @ digit).astype(np.int64).reshape(-1, size)
            carry = remainder[0] // prime
            remainder[:-1], remainder[-1] = remainder[1:], 0
            remainder[0] += carry
            advance(1)
    modulus, bound = fmpz(prime) ** len(digits), fmpz(1) << bits
    divisor, solution = fmpz(1), []
    for column in digits.T:
        checkpoint()
        # The denominators so far nearly always cover this one, and then its fraction is found fast.
        residue = fmpz_poly(column.tolist())(prime) * divisor % modulus
        above, below = _fraction(residue, modulus, bound)
        divisor *= below
        solution.append(fmpq(above, divisor))
    return solution


def _fraction(residue: fmpz, modulus: fmpz, bound: fmpz) -> tuple[fmpz, fmpz]:
    """The one fraction with terms under `bound` that has this residue, by Euclid's algorithm."""
    before, above, earlier, below = modulus, residue, fmpz(0), fmpz(1)
    while above > bound:
        quotient, rest = divmod(before, above)
        before, above, earlier, below = above, rest, below, earlier - quotient * below
    return above, below


def _inverse_modulo_prime(A: fmpz_mat) -> tuple[int, np.ndarray]:
    prime = math.isqrt(2**53 // A.nrows())
    while True:
        prime -= 1
        if fmpz(prime).is_prime():
            try:
                return prime, _integers(nmod_mat(A, prime).inv()).astype(np.float64)
            except ZeroDivisionError:  # the prime divides the determinant
                continue


def _integers(matrix: fmpz_mat | nmod_mat) -> np.ndarray:
    columns = range(matrix.ncols())
    return np.array([[int(matrix[i, j]) for j in columns] for i in range(matrix.nrows())], object)


def _digits(integers: np.ndarray, base: int) -> np.ndarray:
    """Signed digits, the lowest first, along a new first axis."""
    signs, rest, places = np.where(integers < 0, -1.0, 1.0), np.abs(integers), []
    while rest.any():
        places.append(signs * (rest % base).astype(np.float64))
        rest = rest // base
    return np.array(places)
