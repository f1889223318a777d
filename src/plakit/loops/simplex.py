"""Find a witness among the rows that are in play, by the dual simplex method.

It looks for a w on which each row, times its side, scores at least 1. It holds a basis of d rows
that score just 1, and swaps in a row that falls short. If that row is a negative combination of the
basis, no w exists. The basis is kept from one call to the next, as the rows in play change little.
"""

from typing import NamedTuple

import numpy as np

from plakit.loops.backend.jit import helper_lean
from plakit.loops.dependence import WholeRows, are_dependent, dot, weight_error

SPARE = -1  # in a basis, a vector that only keeps the others company: it is no row in play


class ProofRows(NamedTuple):
    """Signed rows: w gets row i right if rows[i] . w > 0."""

    rows: np.ndarray  # the absolute values of each sum to 1
    columns: np.ndarray  # the same, transposed
    costs: np.ndarray  # whole numbers
    noise: float  # see `weight_error`
    whole: WholeRows


class Simplex(NamedTuple):
    sides: np.ndarray  # for each row: 1, -1 if it must be wrong, or 0 if it is out of play
    urgency: np.ndarray  # for each row: how much it is preferred as a member
    scores: np.ndarray
    members: np.ndarray  # the row in each place of the basis, and then the row that is entering
    member_sides: np.ndarray
    basis: np.ndarray  # those rows, times their sides
    inverse: np.ndarray  # transposed
    weights: np.ndarray  # those that make the entering row from the basis
    prices: np.ndarray  # the dual variables, which keep the method from cycling
    w: np.ndarray
    witness: np.ndarray  # the rows of the answer
    shares: np.ndarray  # their weights
    table: np.ndarray  # scratch for `are_dependent`


def new_simplex(data: ProofRows) -> Simplex:
    n, d = data.rows.shape
    return Simplex(
        sides=np.zeros(n),
        urgency=np.zeros(n),
        scores=np.zeros(n),
        members=np.full(d + 1, SPARE),
        member_sides=np.zeros(d + 1),
        basis=np.eye(d + 1, d),
        inverse=np.eye(d),
        weights=np.zeros(d),
        prices=np.zeros(d),
        w=np.zeros(d),
        witness=np.zeros(d + 1, np.int64),
        shares=np.zeros(d + 1),
        table=np.zeros((d + 1, data.whole.digits.shape[1]), np.int64),
    )


@helper_lean
def find_witness(data: ProofRows, lp: Simplex) -> tuple[int, int]:
    """The number of rows in `lp.witness`, or 0 if none was proved; and the work done."""
    n, d = data.rows.shape
    done = 0
    for _ in range(2):  # the second time from a fresh basis, as rounding builds up in the inverse
        for j in range(d):
            if lp.members[j] != SPARE and lp.sides[lp.members[j]] != lp.member_sides[j]:
                lp.members[j] = SPARE
            lp.prices[j] = 1.0
        for _ in range(100 + 30 * d):  # far more than it takes, unless rounding makes it cycle
            done += n * (d + 8) // 8 + d * d + 50
            if not _enter(data, lp):
                return 0, done
            if not _pivot(lp):
                count, work = _proved(data, lp)
                done += work
                if count:
                    return count, done
                break
        for j in range(d):
            lp.members[j] = SPARE
            for k in range(d):
                lp.basis[j, k] = lp.inverse[j, k] = j == k
    return 0, done


@helper_lean
def _enter(data: ProofRows, lp: Simplex) -> bool:
    """Put the most urgent of the rows that fall short after the basis. False if there is none."""
    (n, d), w, scores = data.rows.shape, lp.w, lp.scores
    for k in range(d):
        w[k] = 0.0
    for j in range(d):
        if lp.members[j] != SPARE:
            for k in range(d):
                w[k] += lp.inverse[j, k]
    for i in range(n):
        scores[i] = 0.0
    for k in range(d):
        weight = w[k]
        for i in range(n):
            scores[i] += weight * data.columns[k, i]
    for i in range(n):  # any positive score is right, so half of 1 will do
        scores[i] = (0.5 - scores[i] * lp.sides[i]) * lp.urgency[i]
    row, most = -1, 0.0
    for i in range(n):
        if scores[i] > most:
            row, most = i, scores[i]
    if row < 0:
        return False
    lp.members[d], lp.member_sides[d] = row, lp.sides[row]
    for k in range(d):
        lp.basis[d, k] = lp.sides[row] * data.rows[row, k]
    for j in range(d):
        lp.weights[j] = dot(lp.basis, d, lp.inverse, j)
    return True


@helper_lean
def _pivot(lp: Simplex) -> bool:
    """Swap the entering row into the basis. False if no member can make way for it."""
    weights, prices, inverse, d = lp.weights, lp.prices, lp.inverse, len(lp.weights)
    tiny = 0.0  # a weight below this may be rounding, and would make the basis nearly singular
    for j in range(d):
        tiny = max(tiny, 1e-9 * abs(weights[j]))
    place, largest, step = -1, tiny, np.inf
    for j in range(d):
        if lp.members[j] == SPARE and abs(weights[j]) > largest:
            place, largest = j, abs(weights[j])
    if place >= 0:
        prices[place] = 1.0
    else:
        for j in range(d):
            if weights[j] > tiny and prices[j] < step * weights[j]:
                place, step = j, prices[j] / weights[j]
        if place < 0:
            return False
        for j in range(d):
            prices[j] -= step * weights[j]
        prices[place] = step
    lp.members[place], lp.member_sides[place] = lp.members[d], lp.member_sides[d]
    scale = 1 / weights[place]
    for k in range(d):
        lp.basis[place, k] = lp.basis[d, k]
        lp.w[k] = inverse[place, k] * scale
    for j in range(d):
        weight = weights[j]
        for k in range(d):
            inverse[j, k] -= weight * lp.w[k]
    for k in range(d):
        inverse[place, k] = lp.w[k]
    return True


@helper_lean
def _proved(data: ProofRows, lp: Simplex) -> tuple[int, int]:
    """Like `find_witness`, for the entering row and the members that have a weight."""
    d = len(lp.weights)
    error, done = weight_error(lp.basis, lp.inverse, lp.weights, data.noise), d * d * (d + 20) // 8
    if not error < np.inf:
        return 0, done
    lp.witness[0], lp.shares[0], count = lp.members[d], 1.0, 1
    for j in range(d):
        if lp.weights[j] < -error and lp.members[j] != SPARE:
            lp.witness[count], lp.shares[count] = lp.members[j], -lp.weights[j]
            count += 1
    if count > d:
        return count, done
    # The basis is independent, so if these rows alone are dependent, the other weights are 0.
    dependent, work = are_dependent(data.whole, lp.witness, count, lp.table)
    return count * dependent, done + work
