"""Non-negative least squares in whole numbers: floats suggest the rows, and FLINT settles it.

Matrices here are NumPy arrays of integers, either int64 or Python's own.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plakit.separability.decimals import whole_columns
from plakit.separability.nearest import NOISE, Cone
from plakit.separability.source import RowSource
from plakit.separability.work import Budget

if TYPE_CHECKING:
    from flint import fmpz_mat

AT_ONCE = 2e8  # the most work given to FLINT's solver, which Ctrl-C cannot stop: about 0.2 s
PRIME = 2_147_483_629  # for ranks: large enough that it seldom divides a determinant by chance


class Combination(NamedTuple):
    """divisor * target = sum(weights * rows[members]) + residual, with the shortest residual.

    No row has a positive product with the residual, and the members' is 0.
    """

    members: list[int]
    weights: list[int]
    divisor: int
    residual: list[int]


class Suggestion(NamedTuple):
    members: list[int]
    residual: np.ndarray  # for a target of length 1
    gains: np.ndarray  # each row's product with it


def whole_rows(
    source: RowSource, rows: np.ndarray, coordinates: np.ndarray, budget: Budget
) -> tuple[np.ndarray, np.ndarray]:
    """z of some rows as Python integers, and the denominator of each coordinate."""
    budget.make_room(len(rows), len(coordinates), cost=800)
    integers, denominators = whole_columns(source.fetch(rows, coordinates))
    return integers.astype(object), np.array(denominators, object)


def shared_rows(source: RowSource, rows: np.ndarray, budget: Budget) -> tuple[np.ndarray, int]:
    """z of some rows over one denominator, which keeps lengths in proportion."""
    z, denominators = whole_rows(source, rows, source.used, budget)
    shared = math.lcm(*denominators)
    return z * (shared // denominators), shared


def to_flint(integers: np.ndarray) -> "fmpz_mat":
    from flint import fmpz_mat

    return fmpz_mat(len(integers), integers.shape[1], integers.ravel().tolist())


def product(left: np.ndarray, right: np.ndarray, budget: Budget) -> np.ndarray:
    words = [1 + max(bit_lengths(factor), default=0) // 64 for factor in (left, right)]
    budget.spend(left.size * (100 + 2 * right.shape[1] * math.prod(words)))
    entries = (to_flint(left) * to_flint(right)).entries()
    return np.array(list(map(int, entries)), object).reshape(len(left), right.shape[1])


def bit_lengths(integers: np.ndarray) -> list[int]:
    """Of the largest entry in each column."""
    return [int(size).bit_length() for size in np.abs(integers).max(axis=0, initial=0)]


def whitened(integers: np.ndarray, budget: Budget) -> tuple[np.ndarray, np.ndarray]:
    """`integers @ change` and `change`, such that floats can tell the new columns apart.

    Floats see which combinations of columns nearly cancel. Forming those exactly, and magnifying
    them, uncovers about 12 more digits each round.
    """
    basis = independent_rows(integers.T, budget)
    white, change = integers[:, basis], np.eye(integers.shape[1], dtype=object)[:, basis]
    for rounds_left in range(3, -1, -1):
        bits = bit_lengths(white)
        factors = np.array([1 << (max(bits) - size) for size in bits], object)
        white, change = white * factors, change * factors
        if not (rounds_left and basis):
            break
        budget.spend(white.size * (100 + 4 * len(basis)))
        _, sizes, axes = np.linalg.svd(_unit_floats(white), full_matrices=False)
        if sizes[-1] > 1e-7 * sizes[0]:
            break
        turn = whole(axes.T, 44)
        white, change = product(white, turn, budget), product(change, turn, budget)
    return white, change


def independent_rows(integers: np.ndarray, budget: Budget) -> list[int]:
    """Rows that are certainly independent, the earliest preferred, and almost surely a basis."""
    from flint import nmod_mat

    budget.spend(integers.size * (100 + min(integers.shape)))
    reduced, rank = nmod_mat(to_flint(integers.T), PRIME).rref()
    pivots, column = [], 0
    for row in range(rank):
        while not reduced[row, column]:
            column += 1
        pivots.append(column)
    return pivots


def null_space(integers: np.ndarray, budget: Budget) -> np.ndarray:
    """A basis, in rows, of the vectors whose product with every row is 0."""
    width = integers.shape[1]
    spanning = independent_rows(integers, budget)
    if len(spanning) == width:
        return np.empty((0, width), object)
    budget.spend(4 * _solve_cost(len(spanning), max(bit_lengths(integers), default=0)))
    reduced, divisor, rank = to_flint(integers).rref()
    pivots = [next(j for j in range(i, width) if reduced[i, j]) for i in range(rank)]
    free = sorted(set(range(width)) - set(pivots))
    basis = np.zeros((len(free), width), object)
    for vector, j in zip(basis, free, strict=True):
        vector[j], vector[pivots] = int(divisor), [-int(reduced[i, j]) for i in range(rank)]
        vector //= math.gcd(*vector)
    return basis


def suggest(rows: np.ndarray, target: np.ndarray, budget: Budget) -> Suggestion:
    """The nearest combination according to floats. The columns should be `whitened`."""
    budget.spend(100 * rows.size)
    placed, aim = _unit_floats(rows), _unit_floats(target[None])[0]
    cone = Cone(aim / (np.linalg.norm(aim) or 1), len(rows), NOISE, budget)
    cone.offer(np.arange(len(rows)), placed)
    members = cone.names[cone.weights > NOISE * cone.weights.max(initial=0)]
    return Suggestion(members.tolist(), cone.residual, placed @ cone.residual)


def nearest_combination(
    rows: np.ndarray, target: np.ndarray, start: Sequence[int], budget: Budget
) -> Combination:
    """Lawson and Hanson's method, which always ends in exact arithmetic, from a guess."""
    from flint import fmpq, fmpq_mat

    from plakit.separability.lifting import lift

    bits = max(bit_lengths(rows), default=0)
    aim = to_flint(target[:, None])

    def least_squares(members: list[int]) -> tuple[list[fmpq], "fmpz_mat"]:
        budget.spend(len(members) * len(target) * (100 + len(members)))
        chosen = to_flint(rows[members])
        A, b, length = chosen.transpose(), aim, bits
        if len(members) < len(target):  # the normal equations
            A, b, length = chosen * A, chosen * b, 2 * bits
        budget.spend(cost := _solve_cost(len(members), length))
        return A.solve(b).entries() if cost < AT_ONCE or len(members) < 32 else lift(A, b), chosen

    members = [start[i] for i in independent_rows(rows[list(start)], budget)]
    weights, chosen = least_squares(members)
    while any(weight <= 0 for weight in weights):
        members = [member for member, weight in zip(members, weights, strict=True) if weight > 0]
        weights, chosen = least_squares(members)

    everything = None
    while True:
        above, below = fmpq_mat(len(weights), 1, weights).numer_denom()
        numerators, divisor = list(map(int, above.entries())), int(below)
        if len(members) == len(target):
            return Combination(members, numerators, divisor, [0] * len(target))
        residual = aim * divisor - chosen.transpose() * above
        gains = []
        if not residual.is_zero():
            budget.spend(rows.size * (30 + divisor.bit_length() // 32))
            everything = to_flint(rows) if everything is None else everything
            gains = (everything * residual).entries()
        if max(gains, default=0) <= 0:
            return Combination(members, numerators, divisor, list(map(int, residual.entries())))
        members, weights = [*members, gains.index(max(gains))], [*weights, fmpq(0)]
        while True:
            goal, chosen = least_squares(members)
            pairs = list(zip(weights, goal, strict=True))
            reaches = [now / (now - then) for now, then in pairs if then <= 0]
            if not reaches:
                weights = goal
                break
            step = min(reaches)
            weights = [now + step * (then - now) for now, then in pairs]
            members = [member for member, weight in zip(members, weights, strict=True) if weight]
            weights = [weight for weight in weights if weight]


def nearest_in_hull(
    rows: np.ndarray, start: Sequence[int], budget: Budget
) -> tuple[Combination, list[int]]:
    """The point of the rows' convex hull nearest to the origin, and a vector towards it, or 0."""
    nearest = nearest_combination(*_lifted(rows, 1), start, budget)
    return nearest, [-entry for entry in nearest.residual[:-1]]


def separate(rows: np.ndarray, budget: Budget) -> np.ndarray | Combination:
    """A vector whose product with every row is positive, or a convex combination that is 0."""
    white, change = whitened(rows, budget)
    guess = suggest(*_lifted(white, 1 << max(bit_lengths(white), default=0)), budget)
    if size := np.abs(guess.residual[:-1]).max(initial=0):
        for bits in (8, 52):  # short weights make a certificate easier to read
            w = whole(guess.residual[:-1] / -size, bits)
            if (white @ w > 0).all():
                return change @ w
    nearest, direction = nearest_in_hull(rows, guess.members, budget)
    return np.array(direction, object) if any(direction) else nearest


def whole(floats: np.ndarray, bits: int) -> np.ndarray:
    """Floats of size 1 or less, times 2^bits and rounded."""
    return np.rint(floats * 2.0**bits).astype(np.int64).astype(object)


def _lifted(rows: np.ndarray, height: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows and a target whose nearest combination is a multiple of the hull's nearest point."""
    lifted = np.column_stack([rows, np.full(len(rows), height, object)])
    return lifted, np.array([0] * rows.shape[1] + [1], object)


def _solve_cost(size: int, bits: int) -> float:
    """The answer has about size * bits bits, and each step finds 10 of them."""
    return 1e5 + size * (bits + 8) / 10 * size**2 * (2 + bits / 20)


def _unit_floats(integers: np.ndarray) -> np.ndarray:
    return (integers / (1 << max(bit_lengths(integers), default=0))).astype(np.float64)
