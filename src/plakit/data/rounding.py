"""Tells, while a file is read, where float64 loses digits that a proof could depend on.

A proof takes each float for its shortest decimal. That misstates a whole number past 2^53 that has
other digits, and two different numbers that became one float. The first is looked for in every row.
The second needs every spelling, which costs many times the read, so only the top is searched.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import MAX_PREC, MIN_EMIN, Context, Decimal

import numpy as np

from plakit.data.cells import SAFE_DIGITS, Notation

EXACT_INTEGERS = 2.0**53

_exact = Context(prec=MAX_PREC, Emin=MIN_EMIN).create_decimal  # takes an exponent of any length


def rounded_places(
    numbers: np.ndarray, cells_at: Callable[[int], Iterable[str]], notation: Notation
) -> set[int]:
    """The columns of a block that hold a changed whole number. Only huge ones are asked for."""
    if np.abs([numbers.min(initial=0), numbers.max(initial=0)]).max() < EXACT_INTEGERS:
        return set()  # the usual case, and the quickest test
    huge = np.flatnonzero((np.abs(numbers) >= EXACT_INTEGERS).any(axis=0)).tolist()
    return {j for j in huge if any(is_changed(notation.plain(cell)) for cell in cells_at(j))}


def is_changed(text: str) -> bool:
    """Whether a number past 2^53, written out in full, is not its float's shortest decimal."""
    if len(text) <= SAFE_DIGITS or "e" in text.lower() or abs(float(text)) < EXACT_INTEGERS:
        return False
    return _exact(text) != Decimal(repr(float(text)))


def collide(cells: Iterable[str], notation: Notation) -> bool:
    """Whether two different numbers become one float, and are not just two prints of it."""
    distinct = set(cells)
    with suppress(ValueError):
        if len(set(map(float, distinct))) == len(distinct):
            return False
    spellings = defaultdict(list)
    for text in filter(None, map(notation.plain, distinct)):
        spellings[float(text)].append(text)
    return any(
        len(set(map(_exact, texts))) > 1 and not all(map(_is_a_print, texts))
        for value, texts in spellings.items()
        if len(texts) > 1 and math.isfinite(value)
    )


def _is_a_print(text: str) -> bool:
    """Whether printing some float, to as many digits, gives this number."""
    value, number = float(text), _exact(text)
    digits = len("".join(map(str, number.as_tuple().digits)).rstrip("0"))
    return number in (Context(prec=max(1, digits)).plus(Decimal(value)), Decimal(repr(value)))
