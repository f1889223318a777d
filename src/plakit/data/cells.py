"""What the text of a cell means."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

MISSING = ["", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "NULL"]
SAFE_DIGITS = 15  # float64 tells apart all numbers of this many digits
_MISSING = {word.lower() for word in MISSING}

# Signs that word processors and East Asian keyboards put into numbers.
_TYPOGRAPHY = str.maketrans("−–－＋．", "---+.")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\ufeff"))
_FORTRAN = re.compile(r"[+-]?\d*\.\d+[dD][+-]?\d+")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,' \xa0\u202f]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.' \xa0\u202f]\d{3})+(,\d*)?"),
}


class Notation(NamedTuple):
    """How a file writes numbers. 1,234 is ambiguous, so groups are read only on request."""

    decimal: str = "."
    grouped: bool = False

    def number(self, text: str) -> float | None:
        """
        >>> Notation(",").number(" -1,5"), Notation().number("1,5"), Notation().number("1_5")
        (-1.5, None, None)
        """
        text = self.plain(text)
        return float(text) if text else None

    def plain(self, text: str) -> str:
        """The number as Python spells it, with all its digits; "" if it is none."""
        text = text.strip()
        if not text.isascii():
            text = text.translate(_TYPOGRAPHY).translate(_INVISIBLE)
        if self.grouped and _GROUPED[self.decimal].fullmatch(text):
            text = re.sub(rf"[^\d{self.decimal}+-]", "", text)
        if self.decimal == ",":
            if "." in text or text.endswith(","):
                return ""
            text = text.replace(",", ".")
        try:
            return "" if "_" in text or math.isnan(float(text)) else text
        except ValueError:
            return re.sub("[dD]", "e", text) if _FORTRAN.fullmatch(text) else ""


_POINT, _COMMA = Notation("."), Notation(",")


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def any_number(text: str) -> float | None:
    """The number, whichever decimal mark it has."""
    return (_COMMA if "," in text else _POINT).number(text)


def are_plain_numbers(cells: Sequence[str]) -> bool:
    """Whether Python reads them all as numbers, which is the usual case and quick to see."""
    try:
        total = sum(map(float, cells))
    except ValueError:
        return False
    return total == total and "_" not in "".join(cells)


def is_mostly_numbers(cells: Sequence[str]) -> bool:
    if cells and are_plain_numbers(cells):
        return True
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(any_number(cell) is not None for cell in present) >= max(1, len(present))


def is_grouped(text: str) -> bool:
    """Whether this could be a number with its thousands set apart."""
    return any(pattern.fullmatch(text.strip()) for pattern in _GROUPED.values())


def category_key(text: str) -> float | str:
    """Equal for two spellings of one value.

    >>> category_key("+1") == category_key("1.0") == category_key(" 1,00")
    True
    """
    number = any_number(text)
    if number is None or abs(number) == float("inf"):
        return unicodedata.normalize("NFC", " ".join(text.translate(_INVISIBLE).split()))
    # Long identifiers differ beyond the digits that a float holds.
    return int(text) if abs(number) >= 2**53 and text.strip().isdecimal() else number


def label_key(text: str) -> float | str:
    """As `category_key`, whatever the case or width of letters, and any full stop or quotes.

    >>> label_key("Yes.") == label_key(" YES") == label_key("'yes'")
    True
    """
    key = category_key(text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else text)
    if not isinstance(key, str):
        return key
    return unicodedata.normalize("NFKC", key).casefold().removesuffix(".") or key
