"""A sheet of an Excel or OpenDocument workbook, by python-calamine."""

import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from plakit.data.cells import any_number, label_key
from plakit.data.formats.base import BLOCK_CELLS, Block, Job, Request, Span
from plakit.data.formats.dialect import NumberedRow
from plakit.data.formats.grid import GridFile
from plakit.data.sources import Source
from plakit.support.errors import InputError
from plakit.text.phrases import listed

SheetRows = list[tuple[int, list[Any]]]  # row numbers, and cells as the library gives them

_JUDGED_ROWS = 100  # at the top of each sheet
# A formula, then no value or an empty one. With t="str", the empty text is the value.
_BARE_FORMULA = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


@dataclass(kw_only=True)
class WorkbookFile(GridFile):
    rows: SheetRows
    footnotes: list[int]

    unit = "row"

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        rows = [row for row in self.rows if row[0] >= self.first_line]
        step = 1 + BLOCK_CELLS // 8 // max(1, self.width)
        for start in range(0, len(rows), step):
            batch = rows[start : start + step]
            size = self.source.size * len(batch) / len(rows)
            yield Job(partial(self._parse, batch, request), size)

    def _parse(self, rows: SheetRows, request: Request) -> Block:
        block = self.block_of(as_records(rows, self.notation.decimal), request)
        notes = self.footnotes if rows[-1] is self.rows[-1] else []
        return block._replace(asides=[("footnote", row) for row in notes])


def read_sheet(
    source: Source, wanted: str | int | None, is_header: Callable[[list[str]], bool] | None
) -> tuple[str, SheetRows, list[str]]:
    """The name and the rows of one sheet, and the names of the others that might have been read."""
    try:
        with source.open() as stream:
            book = CalamineWorkbook.from_filelike(stream.file)
            visible = [
                s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible
            ]
            choices = visible if wanted is None else [_named_sheet(book, source.name, wanted)]
            sheet, rows = _sheet_with_table(book, choices, is_header)
            # Both look like gaps, and finding them takes another pass over the sheet.
            if any("" in cells for _, cells in rows):
                xml = _xml_of(stream.file, book.sheet_names.index(sheet))
                _refuse_bare_formulas(xml, source.name)
                if not xml or b"mergeCell" in xml:
                    _fill_merged_cells(book, sheet, rows)
        return sheet, rows, [other for other in choices if other != sheet]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {source.name} as a workbook: {error}.") from error


def _named_sheet(book: CalamineWorkbook, name: str, wanted: str | int) -> str:
    names: list[str] = book.sheet_names
    choices = {str(place + 1): sheet for place, sheet in enumerate(names)}
    choices |= {sheet.casefold(): sheet for sheet in names}
    if (sheet := choices.get(str(wanted).casefold())) is None:
        raise InputError(f"{name} has no sheet {wanted!r}. It has {listed(map(repr, names))}.")
    return sheet


def _sheet_with_table(
    book: CalamineWorkbook, names: list[str], is_header: Callable[[list[str]], bool] | None
) -> tuple[str, SheetRows]:
    """The first of the sheets that look most like the data, and least like notes on it."""
    sheets: dict[str, SheetRows] = {}
    tables: dict[str, list[list[str]]] = {}  # the top rows that have several cells

    def merits(name: str) -> tuple[int, ...]:
        table = tables[name]
        others = (row for other in tables if other != name for row in tables[other][:3])
        data_columns = sum(map(_holds_data, zip(*table[len(table) // 2 :], strict=True)))
        return (
            len(table) > 1,
            not any(_lists_names(table, row) for row in others),
            not is_header or any(map(is_header, table[:20])),
            _JUDGED_ROWS if data_columns > 1 else len(table),  # a feature and a label, or length
            bool(sheets[name]),
        )

    for name in names:
        sheets[name] = _rows(book, name)
        top = as_records(sheets[name][:_JUDGED_ROWS], ".")
        tables[name] = [cells for _, cells in top if len(cells) - cells.count("") > 1]
        if len(tables[name]) > _JUDGED_ROWS // 2 and all(merits(name)):
            break  # too long for notes, so the other sheets need not be loaded
    best = max(sheets, key=merits, default="")
    return best, sheets.get(best, [])


def _lists_names(table: list[list[str]], header: list[str]) -> bool:
    """Whether a column lists most of another sheet's names, as a description of that sheet does."""
    names = {label_key(cell) for cell in header if cell and any_number(cell) is None}
    columns = zip(*(row[:3] for row in table), strict=True)
    most = max((len(names & set(map(label_key, column))) for column in columns), default=0)
    return most > 1 and 2 * most > len(header)


def _holds_data(cells: Sequence[str]) -> bool:
    """Whether a column has only numbers, or values that recur."""
    filled = [cell for cell in cells if cell]
    return bool(filled) and (None not in map(any_number, filled) or len(set(filled)) < len(filled))


def _rows(book: CalamineWorkbook, name: str) -> SheetRows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    numbered = enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1)
    return [(row, cells) for row, cells in numbered if any(str(cell).strip() for cell in cells)]


def _fill_merged_cells(book: CalamineWorkbook, name: str, rows: SheetRows) -> None:
    """A merged cell stands in each of its rows. Text does not spread sideways, as titles would."""
    with suppress(MergedCellsNotSupported):  # as in OpenDocument files
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        offset, numbers = (sheet.start or (0, 0))[1], [row - 1 for row, _ in rows]
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            covered = rows[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
            start = left - offset
            if covered and covered[0][0] == top + 1 and 0 <= start < len(covered[0][1]):
                value = covered[0][1][start]
                stop = (left if isinstance(value, str) else right) - offset + 1
                for _, cells in covered:
                    cells[start:stop] = [value] * len(cells[start:stop])


def _xml_of(file: IO[bytes], place: int) -> bytes:
    """A sheet of an .xlsx file as it is stored. Other kinds of workbook give nothing."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(file) as archive:
        return archive.read(f"xl/worksheets/sheet{place + 1}.xml")
    return b""


def _refuse_bare_formulas(xml: bytes, name: str) -> None:
    """Libraries such as openpyxl write formulas without working them out."""
    if b"<f" in xml and (found := _BARE_FORMULA.search(xml)):
        raise InputError(
            f"{name}, cell {found[1].decode()}: this formula has no stored value. Open the "
            "workbook in a spreadsheet program and save it, which stores the values."
        )


def as_records(rows: SheetRows, decimal: str) -> list[NumberedRow]:
    """Cells as text, so that a sheet follows the same rules as a text file."""

    def text(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", decimal)
        return str(cell)

    return [(row, [text(cell) for cell in cells]) for row, cells in rows]
