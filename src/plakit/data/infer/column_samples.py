"""What the top of a column says about it, and how users point at columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from plakit.data.cells import Notation, are_plain_numbers, category_key, is_missing, label_key
from plakit.data.options import ColumnSpec
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import listed, quoted

ValueKind = Literal["words", "whole", "fractions"]

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?:\d\d(:\d\d)?"
    rf"|\d\d?[ -]{_MONTH}[ ,-]+\d+|{_MONTH} \d\d?,? \d{{4}})([ T.+].*)?",
    re.IGNORECASE,
)
# 1,234.5, $3, 45%, (12) or 70 kg: amounts, which one-hot encoding would quietly spoil.
_DRESSED_NUMBER = re.compile(
    r"[(+-]?[$€£¥]? ?[+-]?\d[\d.,'\s]{0,30}([%$€£¥)-]|\s[^\W\d]{1,3}|[kcm][gm]|°[CF]?)?"
)
_OPEN_ENDED = re.compile(r"\d+ ?(\+|or more|or less)|[<>≤≥]=? ?\d+|more")  # the last of some counts


@dataclass
class Column:
    """The cells of a column in the sample."""

    cells: Sequence[str]
    notation: Notation
    declared_text: bool = False
    declared_dates: bool = False

    @cached_property
    def present(self) -> list[str]:
        if self.is_plain:
            return list(map(str.strip, self.cells))
        gaps = set(filter(is_missing, set(self.cells)))
        return [cell.strip() for cell in self.cells if cell not in gaps]

    @cached_property
    def numbers(self) -> list[float]:
        if self.is_plain:
            return list(map(float, self.cells))
        found = map(self.notation.number, self.present)
        return [number for number in found if number is not None]

    @cached_property
    def words(self) -> list[str]:
        """The cells that are neither missing nor numbers."""
        if self.is_plain:
            return []
        return [cell for cell in self.present if self.notation.number(cell) is None]

    @cached_property
    def is_plain(self) -> bool:
        return are_plain_numbers(self.cells)

    @property
    def is_empty(self) -> bool:
        return not self.is_plain and not self.present

    @cached_property
    def is_numeric(self) -> bool:
        if self.declared_text or self.declared_dates:
            return False
        if not self.words:
            return True
        words = [word for word in self.words if not _DRESSED_NUMBER.fullmatch(word)]
        levels = len(set(self.numbers))
        if self.is_dates:
            return False
        if levels <= 10 and self._has_whole_numbers and all(map(_OPEN_ENDED.fullmatch, self.words)):
            return False  # 0, 1, 2, 3+
        if (levels > 10 or not self._has_whole_numbers) and levels > len(set(words)):
            return True  # measurements, however often a word such as None stands in
        # Rare words are typing mistakes. Common ones, as in 2, 3, 4, more, make it categories.
        return len(words) < max(4, len(self.present) / 10) and 2 * len(words) <= len(self.present)

    @cached_property
    def is_dates(self) -> bool:
        if self.is_plain or self.declared_text or self.declared_dates:
            return self.declared_dates and bool(self.present)
        return 2 * sum(bool(_DATE.fullmatch(cell)) for cell in self.present) > len(self.present)

    @cached_property
    def classes(self) -> set[float | str]:
        return set(self.numbers if self.is_plain else map(category_key, set(self.present)))

    @property
    def has_gaps(self) -> bool:
        return len(self.present) < len(self.cells)

    @property
    def is_constant(self) -> bool:
        return len(self.classes) == 1

    @property
    def is_balanced(self) -> bool:
        """Whether no value fills more than two thirds of the rows."""
        return 3 * max(Counter(self.present).values()) <= 2 * len(self.present)

    @property
    def looks_like_counts(self) -> bool:
        """Numbers of many levels, or with a rare one, as a count has and most labels do not."""
        counts = Counter(self.numbers).values()
        if not self.is_numeric or len(counts) < 3:
            return False
        return len(counts) > 10 or 3 * min(counts) * len(counts) < len(self.numbers)

    @cached_property
    def _has_whole_numbers(self) -> bool:
        return all(map(float.is_integer, self.numbers))

    @property
    def is_discrete(self) -> bool:
        return (not self.is_numeric or self._has_whole_numbers) and not self.is_dates

    @cached_property
    def has_many_fractions(self) -> bool:
        """A quick test that rules out most columns of a wide table as the label."""
        top = set(map(float, self.cells[:16])) if self.is_plain and not self.declared_text else ()
        return len(top) > 10 and not all(map(float.is_integer, top))

    @cached_property
    def can_be_label(self) -> bool:
        """Whether it holds a few values, each of which recurs."""
        if self.has_many_fractions:
            return False
        count, rows = len(self.classes), len(self.present)
        if self.is_dates or not rows:
            return False
        kind: ValueKind = "whole" if self.is_discrete else "fractions"
        kind = kind if self.is_numeric else "words"
        return self.declared_text or count <= most_classes(rows, kind, guessing=True)

    @property
    def might_be_label(self) -> bool:
        """In a handful of rows, classes have no room to recur."""
        return 0 < len(self.present) <= 12 and self.is_discrete

    @property
    def may_hold_classes(self) -> bool:
        """Whether a column with a label's name is one. It is, unless it plainly holds amounts."""
        return self.can_be_label or (self.is_discrete and not self.is_empty)

    @property
    def is_whole(self) -> bool:
        return len(self.numbers) == len(self.cells) and self._has_whole_numbers

    @property
    def looks_like_ids(self) -> bool:
        """Whole numbers, mostly of six digits or more, of which nine in ten are different."""
        if len(self.cells) < 20 or not all(cell.strip().isdecimal() for cell in self.cells):
            return False
        long = sum(len(cell.strip()) > 5 for cell in self.cells)
        is_round = 2 * sum(number % 10 == 0 for number in self.numbers) > len(self.cells)  # prices
        return min(len(self.classes), 1.2 * long) > 0.9 * len(self.cells) and not is_round

    @property
    def counts_rows(self) -> bool:
        """Whether it holds consecutive numbers: in order, or from 0 or 1 in any order."""
        if not self.is_whole:
            return False
        values, span = self.numbers, max(self.numbers) - min(self.numbers) + 1
        # It may start again, as it does in the next file of a folder.
        steps = [later - earlier for earlier, later in pairwise(values) if later != values[0]]
        if 2 * len(steps) > len(values) and set(steps) == {1} and span >= min(10, len(values)):
            return True
        # Up to a sixth of the rows may have been deleted since they were numbered.
        return min(values) in (0, 1) and len(self.classes) == len(values) >= span / 1.2


def display_names(names: Sequence[str]) -> list[str]:
    """Every column gets a name, and one of its own."""
    result: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name or f"x{position}"
        while name in result:
            name += f".{position}"
        result[name] = None
    return list(result)


def most_classes(rows: int, kind: ValueKind, *, guessing: bool) -> float:
    """Past this many different values, labels are measurements or names, and not classes.

    To be taken for the label on a guess, a column's values must recur: twice each for words, and
    more often for numbers, since ages and prices recur too. A column that is already the label is
    refused only when there is no doubt.
    """
    if not guessing:
        return 20 if kind == "fractions" else max(20, rows / 2)
    most = {"words": rows, "whole": max(20, rows / 10), "fractions": min(10, rows / 5)}
    return max(2, min(rows / 2, most[kind]))


def find_columns(
    spec: ColumnSpec | None, argument: str, names: Sequence[str], width: int, first: int = 1
) -> list[range]:
    """The columns meant by names, positions and ranges such as 4-6, counted from 0.

    Positions start at `first`. A name wins over the position that it resembles.
    """
    if spec is None or (isinstance(spec, tuple) and not spec):
        return []
    items = [spec] if isinstance(spec, str) or not isinstance(spec, Iterable) else spec
    places = {label_key(name): place for place, name in reversed(list(enumerate(names)))}
    exact = {name: place for place, name in enumerate(names)}

    def find(word: str, by_name: bool) -> list[range]:
        word = word.strip()
        if by_name and (place := exact.get(word, places.get(label_key(word)))) is not None:
            return [range(place, place + 1)]
        if "," in word:
            return [run for part in word.split(",") if part for run in find(part, True)]
        if word in ("-1", "last"):
            return [range(width - 1, width)]
        pattern = r"(\d{1,9})(?:-(\d{1,9}))?"
        if span := re.fullmatch(pattern if names else f"x?{pattern}", word):
            start, stop = int(span[1]) - first, int(span[2] or span[1]) - first + 1
            if 0 <= start < stop <= width:
                return [range(start, stop)]
        choices = f"one of {listed(map(quoted, names), 12)}, or " if names else ""
        raise InputError(
            f"{option(argument)}: there is no column {quoted(word)}. "
            f"Give {choices}a position from {first} to {width - 1 + first}."
        )

    return [run for item in items for run in find(str(item), isinstance(item, str))]
