"""Which mark parts the cells of a text file, and which is its decimal mark."""

from collections.abc import Callable, Sequence

from plakit.data.cells import any_number, is_grouped
from plakit.data.formats.dialect import (
    DELIMITERS,
    SPACES,
    NumberedRow,
    is_remark,
    split_line,
    usual_width,
    with_double_quotes,
)
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import quoted


def named_delimiter(name: str) -> str:
    by_name = {word: mark for mark, word in DELIMITERS.items()} | {"\\t": "\t"}
    mark = by_name.get(name.lower(), name)
    if len(mark) != 1 or mark in '"\r\n':
        raise InputError(f"The delimiter must be one character, tab or space, not {name!r}.")
    return mark


def infer_delimiter(lines: list[str]) -> str:
    """The one that gives rows of one width and leaves no numbers stuck together."""
    # The last lines are past any title. Some 20 kB of them are enough, and quick to split.
    top, body = lines[0], lines[-min(50, 5 + 20_000 // len(lines[-1])) :]
    merits = {
        mark: _merit(body, mark)
        for mark in DELIMITERS
        if any(mark in line or (mark == SPACES and "\t" in line) for line in body)
    }
    best = max(merits, key=merits.__getitem__, default=",")

    def fits_top(mark: str) -> bool:
        return len(split_line(top, mark)) == usual_width(split_line(row, mark) for row in body)

    # Cells such as "12 kg", or sentences of one length: a header that fits only tabs, or only
    # another mark that leaves next to no flaws, settles it.
    for mark, merit in merits.items() if best == SPACES and not fits_top(SPACES) else []:
        if merit > (0 if mark == "\t" else 0.9) and fits_top(mark):
            return mark
    return best if merits.get(best, 0) > 0 else ","


def has_single_quotes(lines: list[str], delimiter: str) -> bool:
    """Whether they stand round the names, or in half the rows. Fewer are part of the text."""
    plain = lines[:1] + lines[-20:]
    requoted = [with_double_quotes(line, delimiter) if "'" in line else line for line in plain]
    changed = list(map(str.__ne__, plain, requoted))
    if not changed[0] and 2 * sum(changed) < len(changed):
        return False
    # Apostrophes that were taken for quotes would join cells, and make the rows uneven.
    before, after = (
        {len(split_line(line, delimiter)) for line in way} for way in (plain, requoted)
    )
    return len(after) <= len(before)


def is_table(lines: Sequence[str], width: int, is_known: Callable[[str], bool]) -> bool:
    """Whether lines have cells, or are bare sentences, in which commas and spaces part nothing.

    The training file had `width` columns. `is_known` tells its column names and its classes.
    """
    lines = [line for line in lines if not is_remark(line)][:20]
    for mark in DELIMITERS if lines else []:
        rows = [split_line(line, mark) for line in lines]
        # Where spaces part the cells, a sentence stands in quotes.
        parted = [
            len(row) > 1 and (mark != SPACES or (len(row) <= width and '"' in line))
            for row, line in zip(rows, lines, strict=True)
        ]
        known = [
            is_parted and any(map(is_known, row))
            for is_parted, row in zip(parted, rows, strict=True)
        ]
        # Five sentences seldom have the same number of commas.
        is_even = mark != SPACES and sum(parted) >= 5 and len(set(map(len, rows))) == 1
        if is_even or known[0] or 2 * sum(known) > len(rows):
            return True
    return False


def _merit(lines: list[str], mark: str) -> float:
    """The share of rows that have the usual width, less a penalty for each cell that looks uncut.

    A number left inside a cell costs nearly the whole cell. The small penalties only break ties.
    """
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


def infer_decimal(records: list[NumberedRow], delimiter: str, name: str) -> str:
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
        raise _ambiguous(name, *commas[0], ",")
    return ","


def _refuse_grouping_points(records: list[NumberedRow], name: str) -> None:
    """Where semicolons part the cells, 1.556 is as likely to mean 1556."""
    cells = ((line, cell) for line, row in records for cell in row if "." in cell)
    pointed = [(line, cell) for line, cell in cells if is_grouped(cell) or any_number(cell)]
    if pointed and all(is_grouped(cell) for _, cell in pointed):
        raise _ambiguous(name, *pointed[0], ".")


def _ambiguous(name: str, line: int, cell: str, mark: str) -> InputError:
    word, other = ("comma", ".") if mark == "," else ("point", ",")
    return InputError(
        f"{name}, line {line}: the {word} in {quoted(cell)} may mark decimals or thousands. "
        f"Pass {option('decimal', mark)} for decimals or {option('decimal', other)} for thousands."
    )
