"""Finds the table in rows of text cells: what stands above it, its header, and its width."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from plakit.data.cells import any_number, is_missing, is_mostly_numbers, label_key
from plakit.data.formats.dialect import SPACES, NumberedRow, fits_width, split_line, usual_width
from plakit.data.formats.grid import Layout
from plakit.data.options import Overrides
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import counted

LABEL_NAMES = ("label", "class", "target", "y")
_MOST_PREAMBLE = 200  # records above the table

# Given a first row, whether it holds the column names that the reader already knows.
Recogniser = Callable[[list[str]], bool]


def find_layout(
    records: list[NumberedRow],
    complete: bool,
    name: str,
    given: Overrides,
    known: Recogniser | None,
) -> Layout:
    """`records` are the first rows of the file, or all of them if `complete`."""
    if not records:
        return Layout(None, 0, [], [])
    width = usual_width(cells for _, cells in records)
    while width > 1 and not any(
        cells[width - 1].strip() for _, cells in records if len(cells) >= width
    ):
        width -= 1  # separators that end every row
    top = _Top(records, width, complete)

    if given.skip is not None and given.header is not None:
        start = int(given.header)
    else:
        recognised = [i for i, (_, cells) in enumerate(records[:20]) if known and known(cells)]
        start = recognised[0] + 1 if recognised else top.first_row(expect_names=known is None)
        if recognised and top.is_units_row(records[start : start + 1]):
            start += 1
    if given.header is False:  # with no header, the first full row is data
        start = next((i for i in range(start) if top.is_full(records[i][1])), start)
    header = top.header_among(records[:start]) if given.header is not False else None
    if header is None and given.header:
        header = 0 if given.skip is not None else min(start, len(records) - 1)
        start = header + 1
    if header is None:
        top.refuse_misfit_header(records[:start], name)
        return Layout(None, width, records[start:], [line for line, _ in records[:start]])

    if not top.is_units_row(records[header + 1 : start]):
        start = header + 1
    line, cells = records[header]
    names = top.names_from(cells)
    if names is None:
        raise _misfit(name, line, cells, width)
    skipped = [number for number, _ in records[:start] if number != line]
    is_sure = given.header or known or any(top.numeric) or has_label_name(names)
    return Layout(names, width, records[start:], skipped, None if is_sure else line)


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _whole_numbers(cells: Sequence[str]) -> list[int]:
    return [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 16]


def has_label_name(cells: Sequence[str]) -> bool:
    return any(cell.strip().lower() in LABEL_NAMES for cell in cells)


def _misfit(name: str, line: int, cells: list[str], width: int) -> InputError:
    return InputError(
        f"{name}, line {line}: the header names {counted(len(cells), 'column')}, but the rows "
        f"have {width}. Correct it, or skip it with {option('skip', line)}."
    )


@dataclass
class _Top:
    """Judges the rows at the top by the rows further down."""

    records: list[NumberedRow]
    width: int
    complete: bool

    @cached_property
    def rows(self) -> list[list[str]]:
        return [cells for _, cells in self.records if fits_width(cells, self.width)]

    @cached_property
    def numeric(self) -> list[bool]:
        """Which columns mostly hold numbers, in the last few rows, which are past any notes."""
        lower = self.rows[len(self.rows) // 2 :][-7:]
        return [is_mostly_numbers([row[j] for row in lower]) for j in range(self.width)]

    def recurs(self, cells: list[str], column: int) -> bool:
        cell = cells[column].strip().lower()
        return any(row[column].strip().lower() == cell for row in self.rows if row is not cells)

    def is_full(self, cells: list[str]) -> bool:
        return fits_width(cells, self.width) and 2 * len(_filled(cells)) > self.width

    def votes(self, cells: list[str]) -> tuple[int, int]:
        """How many cells look like data, and how many like words that do not belong there."""
        data = words = 0
        # A new value in a text column may be a rare category; it counts when nothing else can.
        novelty_counts = not any(self.numeric) or not self.is_full(cells)
        for column, cell in enumerate(cells[: self.width]):
            if is_missing(cell):
                continue
            if any_number(cell) is not None if self.numeric[column] else self.recurs(cells, column):
                data += 1
            elif self.numeric[column] or novelty_counts:
                words += 1
        return data, words

    def first_row(self, expect_names: bool) -> int:
        """The place of the first record that is data. A doubtful one is, so that none is lost."""
        doubtful, has_header = None, False
        for place, (_, cells) in enumerate(self.records[:_MOST_PREAMBLE]):
            if self.is_shape_line(place) or self.is_header_of_numbers(cells):
                continue
            data, words = self.votes(cells)
            if not self.is_full(cells):
                is_data = data >= words and not self.votes(cells[:1])[1]
            elif not any(self.numeric) and (has_header or not expect_names):
                is_data = True
            else:
                is_data = data >= words or (data > 0 and self.could_be_rare_words(cells))
                is_data = is_data and not self.names_the_label(cells)
            if is_data:
                doubtful = place if doubtful is None else doubtful
                if has_header or not words or not any(self.numeric):
                    break
            elif self.is_full(cells) and not (doubtful is not None and data):
                doubtful, has_header = None, True  # what stood above, such as "Rows,40", was a note
        return min(len(self.records), _MOST_PREAMBLE) if doubtful is None else doubtful

    def could_be_rare_words(self, cells: list[str]) -> bool:
        """In a table of text, whether one row in a hundred would have as many new values.

        A column's chance of a new value is about its share of values that occur once (Good-Turing).
        """
        if any(self.numeric):
            return False
        chance, rows = 1.0, [row for row in self.rows if row is not cells]
        for column in range(self.width):
            if not self.recurs(cells, column):
                counts = Counter(row[column] for row in rows)
                chance *= (0.5 + [*counts.values()].count(1)) / (1 + len(rows))
        return chance > 0.01

    def names_the_label(self, cells: list[str]) -> bool:
        """Whether a cell says label, class or target, as in a header of years or of numbers."""
        return any(
            cell.strip().lower() in LABEL_NAMES[: 4 if self.numeric[column] else 3]
            and not any(row[column] == cell and row != cells for row in self.rows)
            for column, cell in enumerate(cells[: self.width])
        )

    def is_shape_line(self, place: int) -> bool:
        """A count of the rows, perhaps with one of the columns or features, in either order."""
        cells = _filled(self.records[place][1])
        sizes = _whole_numbers(cells[:2])
        if place > 3 or len(sizes) < len(cells[:2]):
            return False
        # One as wide as a row must end as no row does, as scikit-learn's do in class names.
        if len(cells) == self.width and (any_number(cells[-1]) is not None or not self.numeric[-1]):
            return False
        below = len(self.records) - place - 1
        counts = (below, below - 1) if below > 2 else (below,)  # a header may come between
        return any(
            (rows in counts if self.complete else rows >= below - 1)
            and all(size in (self.width, self.width - 1) for size in rest)
            for rows, *rest in (sizes, sizes[::-1])
        )

    def is_header_of_numbers(self, cells: list[str]) -> bool:
        """0,1,2: what pandas calls columns that have no names, perhaps beside some that have."""
        if cells is not self.records[0][1] or len(self.rows) < 5 or not self.is_full(cells):
            return False
        counts = _whole_numbers(_filled(cells))
        words = [cell for cell in _filled(cells) if any_number(cell) is None]
        if len(counts) < 2 or len(counts) + len(words) < len(_filled(cells)):
            return False
        if counts != list(range(counts[0], counts[0] + len(counts))) or counts[0] > bool(words):
            return False
        last, below = self.width - 1, self.rows[1:]
        labels = {label_key(row[last]) for row in below}
        is_stray = label_key(cells[last]) not in labels
        if words:
            return is_stray and (self.numeric[last] or self._all_fractions(below))
        # A last cell that is none of the few labels below cannot belong to a row.
        is_stray = is_stray and len(counts) > 2 and 4 * len(labels) <= len(below)
        return is_stray or self._all_fractions(below)

    def _all_fractions(self, rows: list[list[str]]) -> bool:
        """Whether the first two features below are never written as whole numbers."""
        start = int(not self.records[0][1][0].strip())
        return not any(
            cell.strip(" -").isdecimal() for row in rows for cell in row[start : start + 2]
        )

    def names_from(self, cells: list[str]) -> list[str] | None:
        names = [" ".join(cell.split()) for cell in cells]
        names[0] = names[0].removeprefix("#").strip()
        if not names[0] and fits_width(names[1:], self.width) and names[self.width]:
            return names[1 : self.width + 1]  # a spare separator in front
        if fits_width(names, self.width):
            return names[: self.width]
        row_names = [row[0] for row in self.rows]
        if len(names) == self.width - 1 > 1 and self._are_row_names(row_names):
            return ["", *names]  # R leaves the column of row names out of the header
        return None

    @staticmethod
    def _are_row_names(cells: list[str]) -> bool:
        return len(set(cells)) == len(cells) and (
            cells == [str(count + 1) for count in range(len(cells))]
            or all(any_number(cell) is None for cell in cells)
        )

    def header_among(self, above: list[NumberedRow]) -> int | None:
        """Of the records above the data, the one that names most columns."""
        merits = {
            place: (-self.votes(cells)[0], has_label_name(names), len(set(names) - {""}))
            for place, (_, cells) in enumerate(above)
            if (names := self.names_from(cells))
            and (2 * len(_filled(names)) > self.width or has_label_name(names))
            and not self.is_shape_line(place)
            and place >= len(above) - 2
        }
        return max(merits, key=merits.__getitem__, default=None)

    def is_units_row(self, between: list[NumberedRow]) -> bool:
        if len(between) != 1 or not any(self.numeric):
            return False
        data, words = self.votes(between[0][1])
        return data == 0 and words >= 2

    def refuse_misfit_header(self, above: list[NumberedRow], name: str) -> None:
        """Names that do not match the rows in number suggest that the rows are misread."""
        if above and not self.is_shape_line(len(above) - 1):
            line, cells = above[-1]
            if len(cells) > 1 and not fits_width(cells, self.width) and has_label_name(cells[-1:]):
                raise _misfit(name, line, cells, self.width)


def with_commented_header(layout: Layout, head: list[tuple[int, str]], delimiter: str) -> Layout:
    """numpy.savetxt writes the names as a comment, on the line above the rows."""
    place = layout.body[0][0] - head[0][0] - 1 if layout.body else -1
    if place < 0 or layout.names or layout.skipped:
        return layout
    line = head[place][1].strip().lstrip("#%/").lstrip(" ")
    names = [cell.strip() for cell in split_line(line, delimiter)]
    # Between spaces, any sentence might have the right number of words.
    fits = len(names) == layout.width and (delimiter != SPACES or has_label_name(names))
    is_words = line and all(any_number(name) is None for name in names)
    return layout._replace(names=names) if fits and is_words else layout
