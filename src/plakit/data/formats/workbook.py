"""A sheet of an Excel or OpenDocument workbook, by python-calamine."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from plakit.data.formats.base import BLOCK_CELLS, Job, Overrides, Request, Span, sample_size
from plakit.data.formats.dialect import Record
from plakit.data.formats.grid import GridFile, Recogniser, find_layout, grid_fields
from plakit.data.sources import Source
from plakit.support.errors import InputError
from plakit.text.phrases import listed

Rows = list[tuple[int, list[Any]]]  # row numbers, and cells as the library gives them


@dataclass(kw_only=True)
class WorkbookFile(GridFile):
    rows: Rows

    unit = "row"

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        rows = [row for row in self.rows if row[0] >= self.first_line]
        step = 1 + BLOCK_CELLS // 8 // max(1, self.width)
        for start in range(0, len(rows), step):
            batch = rows[start : start + step]
            size = self.source.size * len(batch) / len(rows)
            yield Job(partial(self.block_of, _records(batch, self.notation.decimal), request), size)


def open_workbook(source: Source, given: Overrides, known: Recogniser | None) -> WorkbookFile:
    try:
        with source.open() as stream:
            book = CalamineWorkbook.from_filelike(stream.file)
        sheet, rows, others = _choose_sheet(book, source.name, given.sheet)
    except CalamineError as error:
        raise InputError(f"Cannot read {source.name} as a workbook: {error}.") from error
    rows = [row for row in rows if row[0] > (given.skip or 0)]
    notation = given.notation()
    wanted = sample_size(len(rows[0][1]) if rows else 0)
    complete = len(rows) <= wanted
    head = _records(rows[:wanted], notation.decimal)
    return WorkbookFile(
        source=source,
        rows=rows,
        complete=complete,
        notation=notation,
        inferred={"format": "xlsx", "sheet": sheet, "other_sheets": others},
        **grid_fields(find_layout(head, complete, source.name, given, known)),
    )


def _choose_sheet(book: Any, name: str, wanted: str | int | None) -> tuple[str, Rows, list[str]]:
    """The sheet asked for, or else the first visible one that holds a table; and the others."""
    names: list[str] = book.sheet_names
    if wanted is not None:
        choices = {str(place + 1): sheet for place, sheet in enumerate(names)}
        choices |= {sheet.casefold(): sheet for sheet in names}
        sheet = choices.get(str(wanted).casefold())
        if sheet is None:
            raise InputError(f"{name} has no sheet {wanted!r}. It has {listed(map(repr, names))}.")
        return sheet, _rows(book, sheet), []
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    fallback: tuple[str, Rows] = ("", [])
    for sheet in visible:
        rows = _rows(book, sheet)
        if sum(len(cells) - cells.count("") > 1 for _, cells in rows[:100]) > 1:
            break
        fallback = fallback if fallback[1] else (sheet, rows)
    else:
        sheet, rows = fallback
    return sheet, rows, [other for other in visible if other != sheet]


def _rows(book: Any, name: str) -> Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    numbered = enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1)
    return [(row, cells) for row, cells in numbered if any(str(cell).strip() for cell in cells)]


def _records(rows: Rows, decimal: str) -> list[Record]:
    """Cells as text, so that a sheet follows the same rules as a text file."""

    def text(cell: Any) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", decimal)
        return str(cell)

    return [(row, [text(cell) for cell in cells]) for row, cells in rows]
