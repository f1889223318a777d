"""Decimals that the training loop can use in place of floats, and that are never rounded.

Calculate inside `localcontext(NO_ROUNDING)`. A result that is no decimal of at most `MOST_DIGITS`
digits, such as 1 / 3, then raises `decimal.Inexact`.
"""

from collections.abc import Callable
from decimal import Context, Decimal, Inexact
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

MOST_DIGITS = 80  # a score multiplies three numbers of up to 17 digits: the step and two entries
NO_ROUNDING = Context(MOST_DIGITS, Emin=-300, Emax=300, traps=[Inexact])  # within float64's range


def _operand(number: object) -> Decimal:
    """The loop's own floats are constants such as 0.0. Any other may have been rounded."""
    if isinstance(number, Decimal):
        return number
    if isinstance(number, Integral):
        return Decimal(int(number))
    if (written := Decimal(str(number))) != number:
        raise Inexact
    return written


def _operator(operation: Callable[[Decimal, Decimal], Decimal]) -> Callable[..., "Exact"]:
    return lambda self, other: Exact(operation(self, _operand(other)))


class Exact(Decimal):
    """A `Decimal` that also works beside NumPy's numbers, and beside floats such as 0.5.

    >>> 0.0 + np.int8(3) * Exact("0.1")
    Decimal('0.3')
    """

    __slots__ = ()

    __add__ = __radd__ = _operator(Decimal.__add__)
    __mul__ = __rmul__ = _operator(Decimal.__mul__)
    __sub__, __rsub__ = _operator(Decimal.__sub__), _operator(Decimal.__rsub__)
    __truediv__, __rtruediv__ = _operator(Decimal.__truediv__), _operator(Decimal.__rtruediv__)
    __pow__, __rpow__ = _operator(Decimal.__pow__), _operator(Decimal.__rpow__)

    def __neg__(self) -> "Exact":
        return Exact(self.copy_negate())

    def __abs__(self) -> "Exact":
        return Exact(self.copy_abs())

    def __array_ufunc__(self, function: np.ufunc, method: str, *inputs: object) -> object:
        if function in (np.isfinite, np.isnan):  # NumPy has neither for Python's objects
            return function(float(self))
        return getattr(function, method)(*(np.asarray(each).astype(object) for each in inputs))


def as_derived(values: ArrayLike) -> np.ndarray:
    """Floats that were calculated from short decimals, without the rounding in their last digits.

    >>> as_derived([0.1 * 3]).tolist()
    [Decimal('0.3')]
    """
    cleaned = np.char.mod("%.15g", values)
    if (cleaned != np.char.mod("%.10g", values)).any():
        raise Inexact
    return as_written(cleaned)


def as_written(values: ArrayLike) -> np.ndarray:
    """Each float as the shortest decimal that names it, which is what a person typed.

    >>> as_written([0.1, 2]).tolist()
    [Decimal('0.1'), Decimal('2.0')]
    """
    texts = np.asarray(values).astype(str)
    return np.array([*map(Exact, texts.flat)], object).reshape(texts.shape)
