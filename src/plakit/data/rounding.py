"""Tells, while a file is read, where float64 loses digits that a proof could depend on.

A proof takes each float for its shortest decimal. That misstates a whole number past 2^53 that has
other digits, which is looked for in every row. It also misstates a decimal that is too long for
a float. Judging one takes many times as long as reading it, so those that are judged are the ones
at the top of the file, and the first few in each later block of text.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import MAX_PREC, MIN_EMIN, Context, Decimal

import numpy as np

from plakit.data.cells import SAFE_DIGITS, Notation

EXACT_INTEGERS = 2.0**53
_JUDGED_BYTES, _JUDGED_CELLS = 4000, 20  # of a block, and of a column: under a millisecond's work
_PIECE = 1 << 17  # bytes that are searched at once, which stay in the processor's cache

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


def long_runs(data: bytes, marks: str = "") -> np.ndarray:
    """For each byte, whether more than SAFE_DIGITS digits and `marks` in a row start there."""
    codes = np.frombuffer(data, np.uint8)
    in_run = codes - ord("0") < 10
    for mark in marks:
        in_run |= codes == ord(mark)
    for length in (1, 2, 4, SAFE_DIGITS - 7):  # each step asks for a run this much longer
        in_run = in_run[length:] & in_run[:-length]
    return in_run


def lines_with_long_numbers(data: bytes, decimal: str) -> list[str]:
    """The first few. If there are many, also the first that seem to be near short numbers."""

    def next_long(at: int) -> int:
        for start in range(at, len(data), _PIECE):
            runs = long_runs(data[start : start + _PIECE + SAFE_DIGITS], decimal)
            if runs.any():
                return start + int(runs.argmax())
        return -1

    lines = _first_lines(data, next_long)
    for digit in "09" if sum(map(len, lines)) >= _JUDGED_BYTES else "":
        lines += _first_lines(data, _finder_of_eight(data, digit))
    return lines


def _finder_of_eight(data: bytes, digit: str) -> Callable[[int], int]:
    """Like `data.find` for that digit eight times, which is slow on text that is mostly digits."""
    # Any eight bytes in a row hold four that start at a multiple of 4.
    fours = np.frombuffer(data, np.uint32, len(data) // 4)
    near = 4 * np.flatnonzero(fours == ord(digit) * 0x01010101)[:, None] - np.arange(3, -1, -1)
    eights = np.ndarray(len(data) - 7, "S8", data, strides=1)
    near = near.clip(0, len(eights) - 1).ravel()
    starts = np.append(near[eights[near] == 8 * digit.encode()], -1)
    return lambda at: int(starts[np.searchsorted(starts[:-1], at)])


def _first_lines(data: bytes, find: Callable[[int], int]) -> list[str]:
    """Those in which `find` sees something. Every line of `data` ends in LF."""
    lines, size, end = [], 0, 0
    while size < _JUDGED_BYTES and (found := find(end)) >= 0:
        start, end = data.rfind(b"\n", 0, found) + 1, data.index(b"\n", found)
        lines.append(data[start:end].decode())
        size += len(lines[-1])
    return lines


def loses_digits(cells: Sequence[str], notation: Notation) -> bool:
    """Whether float64 changes some decimals of a column in a way that could mislead a proof."""
    if max(map(len, cells), default=0) <= SAFE_DIGITS and "e-" not in "".join(cells).lower():
        return False  # 1e-400 is short, and yet becomes 0
    distinct = set(cells)
    long = (cell for cell in distinct if len(cell) > SAFE_DIGITS)
    # A long decimal can mislead if it is very near a short one, and so seems to lie on a line
    # through other rows, or if its whole part uses up the digits, as a time in seconds does.
    doubtful = (c for c in long if "000000" in c or "999999" in c or c[:10].isdecimal())
    judged = sorted(doubtful)[:_JUDGED_CELLS]
    numbers = (text for text in map(notation.plain, judged) if text and math.isfinite(float(text)))
    return not all(map(_is_a_print, numbers)) or _collide(distinct, notation)


def _collide(distinct: set[str], notation: Notation) -> bool:
    """Whether two different numbers become one float, and are not just two prints of it."""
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
