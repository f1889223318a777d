"""Small pieces of English that messages, summaries and reports share."""

from collections.abc import Iterable


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "row"), counted(1200, "pass", "passes")
    ('1 row', '1,200 passes')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """
    >>> listed("abc"), listed(range(9), most=2)
    ('a, b and c', '0, 1 and 7 more')
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f" {last} ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def share(part: int, whole: int, noun: str) -> str:
    """
    >>> share(3, 1200, "row")
    '3 of 1,200 rows (0.25%)'
    """
    return f"{part:,} of {counted(whole, noun)} ({100 * part / whole:.4g}%)"


def quoted(text: str) -> str:
    """A cell as messages show it: short, and on one line."""
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:37] + "...")
