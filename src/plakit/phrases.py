"""Small pieces of English that messages, summaries and reports share."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "row"), counted(1200, "pass", "passes")
    ('1 row', '1,200 passes')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 8) -> str:
    """
    >>> listed("abc"), listed(range(9), most=2)
    ('a, b and c', '0, 1 and 7 more')
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def equation(
    intercept: float, coef: Any, names: Sequence[str], most: int = 12, digits: int = 8
) -> str:
    """A score in the user's column names; of many terms, the largest.

    >>> equation(-7, [3, 0, -0.5], ["age", "sex", "dose (mg)"])
    '-7 + 3*age - 0.5*[dose (mg)]'
    """
    import numpy as np

    sizes = np.abs(np.asarray(coef, float))
    used = np.flatnonzero(sizes)
    shown = np.sort(used[np.argsort(-sizes[used], kind="stable")[:most]])
    terms = [_figure(intercept, digits)] if intercept else []
    terms += [f"{_figure(coef[j], digits)}*{_factor(names[j])}" for j in shown]
    text = terms[0] if terms else "0"
    text += "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])
    hidden = len(used) - len(shown)
    return f"{text} + {counted(hidden, 'smaller term')}" if hidden else text


def digits_for(size: float, closest: float) -> int:
    """How many digits keep the sign of a score of `closest`, whose terms add up to `size`.

    >>> digits_for(10, 1), digits_for(3.4e9, 1), digits_for(1, 0)
    (8, 12, 17)
    """
    if not size < 1e15 * closest:
        return 17
    return max(8, math.ceil(math.log10(size / closest)) + 2)


def _figure(number: float, digits: int) -> str:
    """Never with more digits than it takes to name the float."""
    short = f"{number:.{min(digits, 15)}g}"
    return repr(float(number)) if digits > 15 and float(short) != number else short


def _factor(name: str) -> str:
    """Brackets keep a name such as 2019 or soil=clay from reading as arithmetic."""
    return name if re.fullmatch(r"[^\W\d][\w*^.]*", name) else f"[{name}]"


def share(part: int, whole: int, noun: str) -> str:
    """
    >>> share(3, 1200, "row")
    '3 of 1,200 rows (0.25%)'
    """
    return f"{part:,} of {counted(whole, noun)} ({100 * part / whole:.4g}%)"
