"""Delimited text. Large files go through `bulk`; what that declines is read row by row."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from plakit.data.cells import any_number
from plakit.data.formats import chunks
from plakit.data.formats.base import (
    BLOCK_CELLS,
    Block,
    Job,
    Mapper,
    Overrides,
    Request,
    Span,
    sample_size,
)
from plakit.data.formats.chunks import Chunk, Text
from plakit.data.formats.dialect import (
    DELIMITERS,
    SPACES,
    infer_decimal,
    infer_delimiter,
    is_marked_row,
    is_remark,
    named_delimiter,
    split_line,
    split_records,
    usual_width,
)
from plakit.data.formats.grid import (
    GridFile,
    Layout,
    Recogniser,
    find_layout,
    grid_fields,
    has_label_name,
)

if TYPE_CHECKING:
    from plakit.data.formats.bulk import BulkParser

# A smaller file is read before pandas would have loaded, and a shorter chunk before it had set up.
PANDAS_BYTES = 2 << 20
PANDAS_LINES = 200


def worth_pandas(text: Text, chunk: Chunk) -> bool:
    large = max(text.source.size, len(chunk.data)) >= PANDAS_BYTES
    return large or ("pandas" in sys.modules and chunk.line_count >= PANDAS_LINES)


def open_delimited(
    text: Text, head: list[tuple[int, str]], whole: bool, given: Overrides, known: Recogniser | None
) -> "DelimitedFile":
    name = text.source.name
    content = [line for _, line in head if not is_remark(line)]
    content = content or [line for _, line in head if line.strip()] or [","]
    delimiter = named_delimiter(given.delimiter) if given.delimiter else infer_delimiter(content)
    width = usual_width(split_line(line, delimiter) for line in content[-9:])
    wanted = sample_size(width)
    records = list(islice(split_records(head, delimiter, width, name), wanted + 1))
    complete = whole and len(records) <= wanted
    layout = find_layout(records, complete, name, given, known)
    if given.header is not False:
        layout = _with_commented_header(layout, head, delimiter)
    decimal = given.decimal or infer_decimal(layout.body, delimiter, name)
    return DelimitedFile(
        source=text.source,
        text=text,
        delimiter=delimiter,
        complete=complete,
        notation=given.notation(decimal),
        row_bytes=1 + len(content[-1]),
        has_long_cells=any(line.count('"') % 2 for line in content),
        inferred={
            "format": "text",
            "delimiter": DELIMITERS.get(delimiter, delimiter),
            "decimal": decimal,
        },
        **grid_fields(layout),
    )


def _with_commented_header(layout: Layout, head: list[tuple[int, str]], delimiter: str) -> Layout:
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


@dataclass(kw_only=True)
class DelimitedFile(GridFile):
    text: Text
    delimiter: str
    row_bytes: int
    has_long_cells: bool  # quoted cells that run over lines, so that a line may start mid-row

    def form(self) -> dict[str, Any]:
        return super().form() | {"charset": self.text.charset}

    def may_round(self, span: Span | None) -> bool:
        return self.notation.grouped or self.text.has_long_numbers(span, self.notation.decimal)

    def spans(self, size: int, map: Mapper) -> Sequence[Span | None]:
        return [None] if self.has_long_cells else self.text.spans(size, map)

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        # Memory goes by cells. pandas also pays for each column, so a wide table gets more.
        cells = min(max(BLOCK_CELLS, 8000 * self.width), 4 * BLOCK_CELLS)
        size = min(max(cells * self.row_bytes // self.width, chunks.HEAD_BYTES), chunks.CHUNK_BYTES)
        bulk = None
        for whole in self.text.chunks(size, span):
            chunk = whole.starting_at(self.first_line)
            is_long = chunk.line_count >= PANDAS_LINES and self.delimiter.isascii()
            if is_long and not bulk and worth_pandas(self.text, chunk):
                from plakit.data.formats.bulk import BulkParser

                bulk = BulkParser(self, request)
            yield Job(partial(self._parse, chunk, request, bulk if is_long else None), chunk.size)

    def _parse(self, chunk: Chunk, request: Request, bulk: "BulkParser | None") -> Block:
        if bulk:
            lines = np.arange(chunk.first_line, chunk.first_line + chunk.line_count)
            if block := bulk.parse(chunk.data, lines):
                return block
            rows = {number: line for number, line in chunk.numbered_lines() if self.is_row(line)}
            if 0 < len(rows) < chunk.line_count and not any(
                r.count('"') % 2 for r in rows.values()
            ):
                data = "\n".join([*rows.values(), ""]).encode()
                if block := bulk.parse(data, np.array(list(rows))):
                    return block
        records = split_records(
            chunk.numbered_lines(), self.delimiter, self.width, self.source.name
        )
        return self.block_of(records, request)

    def is_row(self, line: str) -> bool:
        return not is_remark(line) or is_marked_row(split_line(line, self.delimiter), self.width)
