"""How lines of text divide into cells: at a delimiter, outside quotes and comments."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from plakit.data.cells import any_number, is_missing, is_mostly_numbers
from plakit.support.errors import InputError

SPACES = " "  # stands for any run of spaces and tabs
WHOLE_LINES = "\x1f"  # a delimiter that text does not hold, so that each line is one cell
DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "space"}
COMMENT_MARKS = ("#", "%", "//", "```")
_ROW_MARKS = COMMENT_MARKS[:3]  # those that may also start a value

NumberedRow = tuple[int, list[str]]  # the line on which a row starts, and its cells


def is_remark(line: str) -> bool:
    """Whether a line is blank or starts as a comment does."""
    line = line.strip()
    return line in ("", "\x1a") or line.startswith(COMMENT_MARKS)  # Ctrl-Z ends DOS files


def split_line(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split() if delimiter == SPACES else line.split(delimiter)
    if delimiter == SPACES:
        line = line.replace("\t", " ").strip()
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell longer than csv allows
        return [line]


def with_double_quotes(text: str, delimiter: str) -> str:
    """Lines whose cells stand in single quotes, with the double ones that every parser takes.

    >>> print(with_double_quotes("'O'Brien', 'a,b',it's", ","))
    "O'Brien", "a,b",it's
    """
    ends = r" \t\n" if delimiter == SPACES else re.escape(delimiter) + r"\n"
    at_end = rf" {{0,99}}(?![^{ends}])"
    # Few cells have 20 apostrophes, and the bound keeps the time linear if quotes never close.
    inside = rf"[^'\n]*+(?:'(?!{at_end})[^'\n]*+){{0,20}}+"
    cell = rf"""(?<![^{ends}])( {{0,99}}+)(?:"[^"]*+"|'({inside})')"""

    def requoted(match: re.Match[str]) -> str:
        if match[2] is None:
            return match[0]
        content = match[2].replace("''", "'").replace("\\'", "'").replace('"', '""')
        return f'{match[1]}"{content}"'

    return re.sub(cell, requoted, text)


@dataclass
class Dialect:
    """How one file divides its lines, and which of those that start as comments do are rows."""

    delimiter: str
    width: int
    usual_lines: list[str]  # some rows, by which the doubtful lines are judged

    def records(
        self, lines: Iterable[tuple[int, str]], name: str, at_top: bool = False
    ) -> Iterator[NumberedRow]:
        """The rows among numbered lines. Comments and rows without content are left out."""
        lines, delimiter, width = iter(lines), self.delimiter, self.width
        for number, line in lines:
            if is_remark(line) and not self.is_row(line, at_top):
                continue
            if "\0" in line:
                raise InputError(
                    f"{name}, line {number}: this is not text, because it holds a zero byte."
                )
            if line.count('"') % 2 and delimiter != SPACES:
                cells = _cells_over_lines(number, line, lines, delimiter, name)
                if _has_swallowed_rows(cells, delimiter, width):
                    raise InputError(
                        f"{name}, line {number}: a quote opens here, so the rows below would "
                        "become one cell. Close it or remove it."
                    )
            else:
                cells = split_line(line, delimiter)
            # In a table of one column, "" is how a missing value is told from a blank line.
            if cells[0].strip() or any(map(str.strip, cells)) or (width == 1 and line == '""'):
                at_top = False
                yield number, cells

    def is_row(self, line: str, at_top: bool = False) -> bool:
        """A line that starts as a comment does is a row if it has the cells of one."""
        if not is_remark(line) or (self.delimiter == WHOLE_LINES and line.strip("\x1a \t")):
            return True
        if not (cells := self._marked_cells(line)):
            return False
        if re.match(r"\s*(#|%|//)[^\s#%/]", cells[0]):  # as in #N/A and #ff0000
            return True
        (numeric, known), unmarked = self._columns, cells[0].strip().lstrip("#%/ ")
        if 0 in numeric or unmarked in known.get(0, ()) or not self._has_numbers(cells):
            return False  # a remark, or a row that was commented out
        matches = [cells[j].strip() in values for j, values in known.items() if j]
        return any(matches) if matches else bool(numeric) or not at_top

    def is_doubtful(self, line: str) -> bool:
        """Whether a line is taken for a comment, and yet could be a row."""
        if self.is_row(line) or not (cells := self._marked_cells(line)):
            return False
        return 0 not in self._columns[0] or (self.width > 1 and self._has_numbers(cells))

    def _marked_cells(self, line: str) -> list[str]:
        """Those of a line that starts with a comment mark and is as wide as a row; else none."""
        cells = split_line(line, self.delimiter) if line.lstrip().startswith(_ROW_MARKS) else []
        return cells if fits_width(cells, self.width) else []

    def _has_numbers(self, cells: list[str]) -> bool:
        numeric = (cells[j] for j in self._columns[0] if j)
        return all(any_number(cell) is not None or is_missing(cell) for cell in numeric)

    @cached_property
    def _columns(self) -> tuple[set[int], dict[int, set[str]]]:
        """The numeric columns, and the values of each other one whose values recur."""
        rows = (split_line(line, self.delimiter) for line in self.usual_lines)
        columns = zip(*(row for row in rows if fits_width(row, self.width)), strict=False)
        numeric, known = set(), {}
        for j, cells in enumerate(columns):
            if is_mostly_numbers(cells):
                numeric.add(j)
            elif 2 * len(values := set(map(str.strip, cells))) <= len(cells):
                known[j] = values
        return numeric, known


def _cells_over_lines(
    number: int, line: str, lines: Iterator[tuple[int, str]], delimiter: str, name: str
) -> list[str]:
    texts = (text + "\n" for text in chain([line], (text for _, text in lines)))
    try:
        return next(csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(
            f"{name}, line {number}: a quote opens here and is not properly closed. "
            "Close it or remove it."
        ) from None


def _has_swallowed_rows(cells: list[str], delimiter: str, width: int) -> bool:
    """Whether each line of a record would be a whole row without its quotes."""
    lines = delimiter.join(cells).split("\n")
    whole = all(line.count(delimiter) == width - 1 for line in lines)
    return whole and len(lines) > 1 and (width - 1) * len(lines) > 2


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def fits_width(cells: Sequence[str], width: int) -> bool:
    """Whether a row has that many cells, and at most empty ones after them."""
    return len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip())
