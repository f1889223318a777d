"""A sheet of an Excel or OpenDocument workbook, by python-calamine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from plakit.data.formats.base import BLOCK_CELLS, Job, Request, Span
from plakit.data.formats.dialect import NumberedRow
from plakit.data.formats.grid import GridFile
from plakit.data.sources import Source
from plakit.support.errors import InputError
from plakit.text.phrases import listed

SheetRows = list[tuple[int, Sequence[object]]]  # row numbers, and cells as the library gives them


@dataclass(kw_only=True)
class WorkbookFile(GridFile):
    rows: SheetRows

    unit = "row"

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        rows = [row for row in self.rows if row[0] >= self.first_line]
        step = 1 + BLOCK_CELLS // 8 // max(1, self.width)
        for start in range(0, len(rows), step):
            batch = rows[start : start + step]
            size = self.source.size * len(batch) / len(rows)
            yield Job(
                partial(self.block_of, as_records(batch, self.notation.decimal), request), size
            )


def read_sheet(source: Source, wanted: str | int | None) -> tuple[str, SheetRows, list[str]]:
    """The name and the rows of one sheet, and the names of the others that might have been read."""
    try:
        with source.open() as stream:
            book = CalamineWorkbook.from_filelike(stream.file)
        return _choose_sheet(book, source.name, wanted)
    except CalamineError as error:
        raise InputError(f"Cannot read {source.name} as a workbook: {error}.") from error


def _choose_sheet(
    book: CalamineWorkbook, name: str, wanted: str | int | None
) -> tuple[str, SheetRows, list[str]]:
    """The sheet asked for, or else the first visible one that holds a table."""
    names: list[str] = book.sheet_names
    if wanted is not None:
        choices = {str(place + 1): sheet for place, sheet in enumerate(names)}
        choices |= {sheet.casefold(): sheet for sheet in names}
        sheet = choices.get(str(wanted).casefold())
        if sheet is None:
            raise InputError(f"{name} has no sheet {wanted!r}. It has {listed(map(repr, names))}.")
        return sheet, _rows(book, sheet), []
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    fallback: tuple[str, SheetRows] = ("", [])
    for sheet in visible:
        rows = _rows(book, sheet)
        if sum(len(cells) - cells.count("") > 1 for _, cells in rows[:100]) > 1:
            break
        fallback = fallback if fallback[1] else (sheet, rows)
    else:
        sheet, rows = fallback
    return sheet, rows, [other for other in visible if other != sheet]


def _rows(book: CalamineWorkbook, name: str) -> SheetRows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    numbered = enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1)
    return [(row, cells) for row, cells in numbered if any(str(cell).strip() for cell in cells)]


def as_records(rows: SheetRows, decimal: str) -> list[NumberedRow]:
    """Cells as text, so that a sheet follows the same rules as a text file."""

    def text(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", decimal)
        return str(cell)

    return [(row, [text(cell) for cell in cells]) for row, cells in rows]
