"""What a float means in a proof, its shortest decimal form, and how far floats stray from it."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

EPSILON = 2.0**-52  # twice the relative error of one rounding
TINY = 2.0**-1022  # more than the absolute error of one underflow

# Whole-number weights by coordinate: 0 is x0 and j + 1 is column j. Zeros are left out.
ExactPlane = dict[int, int]
# Weights on (x0, x) with a positive exact product with every row.
Separator = np.ndarray | ExactPlane


def meaning(value: float) -> Fraction:
    """
    >>> meaning(0.1)
    Fraction(1, 10)
    """
    return Fraction(Decimal(repr(float(value))))


def whole_columns(values: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """Integers, and a denominator for each column, that equal the meanings of `values`.

    >>> whole_columns(np.array([[0.1, 3.0], [0.25, -1.0]]))
    (array([[ 2,  3],
           [ 5, -1]]), [20, 1])
    """
    # No two decimals of 15 digits share a float, so one that rounds to the value is its meaning.
    largest = np.abs(values).max(axis=0, initial=1e-3)
    powers = 10 ** np.clip(14 - np.ceil(np.log10(largest)), 0, 18).astype(np.int64)
    scaled = np.rint(values * powers)
    short = (scaled / powers == values).all(axis=0) & (largest < 1e15)
    integers = np.where(short, scaled, 0).astype(np.int64)
    common = np.gcd(np.gcd.reduce(integers, axis=0), powers)
    integers //= common
    denominators = (powers // common).tolist()
    if not short.all():
        integers = integers.astype(object)
    for j in np.flatnonzero(~short):
        ratios = [Decimal(repr(value)).as_integer_ratio() for value in values[:, j].tolist()]
        denominators[j] = shared = math.lcm(*{below for _, below in ratios})
        integers[:, j] = [above * (shared // below) for above, below in ratios]
    return integers, denominators


def score_error(w: np.ndarray, extent: np.ndarray, most_terms: int | None = None) -> float:
    """A bound on |float score - exact score| of any row whose entries are within `extent`.

    It is infinite if a sum could overflow. It holds for any order of summation, and whether `w`
    stands for its binary value, its meaning or any number that rounds to it. Terms that are 0 add
    no error, so it is lower if no row has more than `most_terms` others.
    """
    sizes = np.abs(w)
    with np.errstate(over="ignore", invalid="ignore"):
        products = np.sort(sizes * extent)[-(most_terms or len(w)) :]
        terms = min(int(np.count_nonzero(sizes)), len(products)) + 4
        underflow = (TINY * sizes).sum() + (TINY * extent).sum() + terms * TINY
        return float(terms * EPSILON / 2 * (2 * products.sum()) + underflow)


def rounded(above: int, below: int) -> float:
    """The float nearest to a ratio of integers of any size."""
    try:
        return above / below
    except OverflowError:
        return math.inf if (above > 0) == (below > 0) else -math.inf


def plane_floats(plane: ExactPlane, extent: np.ndarray) -> tuple[np.ndarray, int]:
    """The plane over a divisor that keeps its scores from overflowing, and that divisor."""
    exponents = np.maximum(np.frexp(extent)[1], -1000)
    bits = max((weight.bit_length() + int(exponents[j]) for j, weight in plane.items()), default=0)
    divisor = 1 << max(0, bits - 20)
    w = np.zeros(len(extent))
    w[list(plane)] = [rounded(weight, divisor) for weight in plane.values()]
    return w, divisor


def as_plane(coordinates: np.ndarray, weights: np.ndarray) -> ExactPlane:
    common = math.gcd(*weights) or 1
    return {int(j): w // common for j, w in zip(coordinates, weights, strict=True) if w}


def exact_plane(weights: Separator, coordinates: np.ndarray) -> ExactPlane:
    """A separator in whole numbers, with its k-th weight moved to `coordinates[k]`."""
    if not isinstance(weights, np.ndarray):
        return {int(coordinates[k]): weight for k, weight in weights.items()}
    used = np.flatnonzero(weights)
    return as_plane(coordinates[used], whole_columns(weights[used, None])[0][:, 0].astype(object))


def power_of_two(values: np.ndarray) -> np.ndarray:
    """Powers of two near `values`, by which floats divide with no rounding; 1 for 0."""
    return np.ldexp(1.0, np.clip(np.frexp(values)[1], -1022, 1023))


def root_below(square: Fraction) -> float:
    """A float whose binary value and meaning are both just under the root."""
    shift = max(0, 80 + (square.denominator.bit_length() - square.numerator.bit_length()) // 2)
    root = math.isqrt((square.numerator << 2 * shift) // square.denominator)
    return math.nextafter(rounded(root, 1 << shift), 0)
