"""How lines of text divide into cells: the delimiter, quotes, comments and the decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from plakit.data.cells import any_number, is_grouped
from plakit.support.errors import InputError
from plakit.text.phrases import quoted

SPACES = " "  # stands for any run of spaces and tabs
DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "space"}
COMMENT_MARKS = ("#", "%", "//", "```")

Record = tuple[int, list[str]]  # the line on which a row starts, and its cells


def named_delimiter(name: str) -> str:
    by_name = {word: mark for mark, word in DELIMITERS.items()} | {"\\t": "\t"}
    mark = by_name.get(name.lower(), name)
    if len(mark) != 1 or mark in '"\r\n':
        raise InputError(f"The delimiter must be one character, tab or space, not {name!r}.")
    return mark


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
) -> Iterator[Record]:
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


def infer_delimiter(lines: list[str]) -> str:
    """The one that gives rows of one width and leaves no numbers stuck together."""
    top, body = lines[0], lines[-min(50, 5 + 20_000 // len(lines[-1])) :]
    merits = {
        mark: _merit(body, mark)
        for mark in DELIMITERS
        if any(mark in line or (mark == SPACES and "\t" in line) for line in body)
    }
    best = max(merits, key=merits.__getitem__, default=",")
    if best == SPACES and merits.get("\t", 0) > 0:
        # Cells such as "12 kg" or "room 4": a header that fits only the tabs settles it.
        fits = {
            mark: len(split_line(top, mark)) == usual_width(split_line(row, mark) for row in body)
            for mark in ("\t", SPACES)
        }
        if fits["\t"] and not fits[SPACES]:
            return "\t"
    return best if merits.get(best, 0) > 0 else ","


def _merit(lines: list[str], mark: str) -> float:
    rows = [split_line(line, mark) for line in lines]
    width = usual_width(row for row in rows if len(row) > 1)
    even = [row for row in rows if len(row) == width]
    if 2 * sum(len(row) > 1 for row in rows) < len(rows):
        return 0.0
    cells = [cell.strip() for row in even[-10:] for cell in row[:50] + row[50:][-5:]]
    words = [cell for cell in cells if any_number(cell) is None and not is_grouped(cell)]
    flaws = 0.0
    for word in words:
        if any(_hides_number(word, other) for other in DELIMITERS if other not in (mark, SPACES)):
            flaws += 0.9
        elif mark != SPACES and _hides_number(word, SPACES):
            # Spaces inside a cell are ordinary, but tabs and spaces are often mixed.
            flaws += 0.9 if mark == "\t" else 0.01
        elif mark == "\t" and not word:
            flaws += 0.001  # tabs that only indent or align
    return len(even) / len(rows) * (1 - flaws / len(cells))


def _hides_number(cell: str, mark: str) -> bool:
    return any(any_number(piece) is not None for piece in cell.split(mark, 8))


def infer_decimal(records: list[Record], delimiter: str, name: str) -> str:
    """The mark that more numbers have."""
    if not any("," in "".join(cells) for _, cells in records):
        if delimiter == ";":
            _refuse_grouping_points(records, name)
        return "."
    commas, points = [], 0
    for line, cells in records:
        for cell in cells:
            if "," in cell and any_number(cell) is not None:
                commas.append((line, cell))
            elif "." in cell and any_number(cell) is not None:
                points += not is_grouped(cell) or not commas
    if len(commas) <= points:
        return "."
    # Semicolons are what spreadsheets use where the comma is the decimal mark.
    if delimiter != ";" and all(is_grouped(cell) for _, cell in commas):
        line, cell = commas[0]
        raise InputError(
            f"{name}, line {line}: the comma in {quoted(cell)} may mark decimals or thousands. "
            "Pass --decimal , for the first or --decimal . for the second."
        )
    return ","


def _refuse_grouping_points(records: list[Record], name: str) -> None:
    """Where semicolons part the cells, 1.556 is as likely to be a thousand and more."""
    cells = ((line, cell) for line, row in records for cell in row if "." in cell)
    pointed = [(line, cell) for line, cell in cells if is_grouped(cell) or any_number(cell)]
    if pointed and all(is_grouped(cell) for _, cell in pointed):
        line, cell = pointed[0]
        raise InputError(
            f"{name}, line {line}: the point in {quoted(cell)} may mark decimals or thousands. "
            "Pass --decimal . for the first or --decimal , for the second."
        )
