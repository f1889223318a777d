"""How lines of text divide into cells: at a delimiter, outside quotes and comments."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from plakit.support.errors import InputError

SPACES = " "  # stands for any run of spaces and tabs
WHOLE_LINES = "\x1f"  # a delimiter that text does not hold, so that each line is one cell
DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "space"}
COMMENT_MARKS = ("#", "%", "//", "```")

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


def split_records(
    lines: Iterable[tuple[int, str]], delimiter: str, width: int, name: str
) -> Iterator[NumberedRow]:
    """The rows among numbered lines. Comments and rows without content are left out."""
    lines = iter(lines)
    for number, line in lines:
        cells = split_line(line, delimiter)
        if is_remark(line) and not is_marked_row(cells, width):
            continue
        if "\0" in line:
            raise InputError(f"{name}, line {number}: this is not text, for it holds a zero byte.")
        if line.count('"') % 2 and delimiter != SPACES:
            cells = _cells_over_lines(number, line, lines, delimiter, name)
            if _has_swallowed_rows(cells, delimiter, width):
                raise InputError(
                    f"{name}, line {number}: a quote opens here, and takes in the rows below as "
                    "one cell. Close it or remove it."
                )
        # In a table of one column, "" is how a missing value is told from a blank line.
        if cells[0].strip() or any(map(str.strip, cells)) or (width == 1 and line == '""'):
            yield number, cells


def is_marked_row(cells: list[str], width: int) -> bool:
    """#N/A and #ff0000 start rows, not comments."""
    return len(cells) == width and bool(re.match(r"\s*(#|%|//)[^\s#%/]", cells[0]))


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
