"""Notes under a table, such as "Source: a survey". They are skipped, and the summary says so."""

import re
from collections.abc import Sequence

from plakit.data.cells import any_number, is_missing, is_mostly_numbers
from plakit.data.formats.dialect import NumberedRow, fits_width, usual_width

MOST_FOOTNOTES = 30  # lines; more than any table's notes, and quick to judge in every file
_NOTE_START = re.compile(r"[*†‡※]|[(\[]\w[)\]] |[^\W\d]+( \w+){0,2}(: |:$|：)")


def is_footnote(cells: list[str], width: int, first_column: Sequence[str]) -> bool:
    """Whether a record at the end of a table is a note on it."""
    first, filled = cells[0].strip(), [cell for cell in cells if cell.strip()]
    is_marked = bool(_NOTE_START.match(first))
    if is_missing(first) or not (is_marked or re.search(r"[^\W\d]{2}", first)):
        return False
    is_narrow = not fits_width(cells, width) or len(filled) == 1 < width
    if is_mostly_numbers(first_column):
        is_prose = is_marked or (is_narrow and not is_mostly_numbers(cells[1:]))
        return (
            is_prose and any_number(first) is None and bool(re.search(r"[^\W\d]", "".join(cells)))
        )
    # Words may start a row too, and beside one other column they may be a row with a gap.
    is_prose = first.count(" ") > 1 and all(cell.startswith(" ") for cell in filled[1:])
    return is_narrow and (is_marked or is_prose) and not (len(cells) == width <= 2)


def without_footnotes(records: list[NumberedRow]) -> list[NumberedRow]:
    """`records` are all that a table has."""
    last = [cells for _, cells in records[-2 * MOST_FOOTNOTES :]]
    width = usual_width(last)
    rows = (cells for cells in last if fits_width(cells, width))
    first_column = [cells[0] for cells in rows if width == 1 or "".join(cells[1:]).strip()]
    end = len(records)
    while end > max(1, len(records) - MOST_FOOTNOTES) and is_footnote(
        records[end - 1][1], width, first_column
    ):
        end -= 1
    return records[:end]
