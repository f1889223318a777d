"""Delimited text. Large files go through `bulk`; what that declines is read row by row."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from plakit.data.findings import Aside
from plakit.data.formats import chunks
from plakit.data.formats.base import BLOCK_CELLS, Block, Job, Mapper, Request, Span
from plakit.data.formats.chunks import Chunk, Text
from plakit.data.formats.dialect import (
    COMMENT_MARKS,
    Dialect,
    fits_width,
    split_line,
    with_double_quotes,
)
from plakit.data.formats.footnotes import MOST_FOOTNOTES, is_footnote
from plakit.data.formats.grid import GridFile
from plakit.data.rounding import lines_with_long_numbers, loses_digits

if TYPE_CHECKING:
    from plakit.data.formats.bulk import BulkParser

# A smaller file is read before pandas would have loaded, and a shorter chunk before it had set up.
PANDAS_BYTES = 2 << 20
PANDAS_LINES = 200


def worth_pandas(text: Text, chunk: Chunk) -> bool:
    large = max(text.source.size, len(chunk.data)) >= PANDAS_BYTES
    return large or ("pandas" in sys.modules and chunk.line_count >= PANDAS_LINES)


@dataclass(kw_only=True)
class DelimitedFile(GridFile):
    text: Text
    dialect: Dialect
    single_quotes: bool
    row_bytes: int
    has_long_cells: bool  # quoted cells that run over lines, so that a line may start mid-row

    @property
    def delimiter(self) -> str:
        return self.dialect.delimiter

    @property
    def charset(self) -> str | None:
        return self.text.charset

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
        if self.single_quotes:
            requoted = with_double_quotes(chunk.data.decode(), self.delimiter)
            chunk = chunk._replace(data=requoted.encode())
        asides: list[tuple[Aside, int]] = []
        if chunk.ends_file and (notes := self._footnotes(chunk)):
            chunk, asides = chunk.ending_before(notes[0]), [("footnote", line) for line in notes]
        lines = np.arange(chunk.first_line, chunk.first_line + chunk.line_count)
        if not (block := bulk.parse(chunk.data, lines) if bulk else None):
            if any(mark.encode() in chunk.data for mark in COMMENT_MARKS):
                marked = (n for n, line in chunk.numbered_lines() if self.dialect.is_doubtful(line))
                asides += [("comment", number) for number in marked]
            block = self._parse_rows_only(chunk, bulk) if bulk else None
            records = self.dialect.records(chunk.numbered_lines(), self.source.name)
            block = block or self.block_of(records, request)
        return block._replace(asides=asides, rounded=block.rounded | self._rounded(chunk, request))

    def _rounded(self, chunk: Chunk, request: Request) -> set[int]:
        lines = lines_with_long_numbers(chunk.data, self.notation.decimal)
        rows = [split_line(line, self.delimiter) for line in lines if self.dialect.is_row(line)]
        rows = [row for row in rows if fits_width(row, self.width)]
        columns = enumerate(request.numeric if rows else ())
        return {k for k, j in columns if loses_digits([row[j] for row in rows], self.notation)}

    def _parse_rows_only(self, chunk: Chunk, bulk: "BulkParser") -> Block | None:
        rows = {n: line for n, line in chunk.numbered_lines() if self.dialect.is_row(line)}
        if not 0 < len(rows) < chunk.line_count or any(r.count('"') % 2 for r in rows.values()):
            return None
        return bulk.parse("\n".join([*rows.values(), ""]).encode(), np.array(list(rows)))

    def _footnotes(self, chunk: Chunk) -> list[int]:
        notes: list[int] = []
        for number, line in reversed(list(chunk.tail(MOST_FOOTNOTES).numbered_lines())):
            cells = split_line(line, self.delimiter)
            if not (self.dialect.is_row(line) and "".join(cells).strip()):
                continue
            is_first = number == self.first_line
            if (
                is_first
                or line.count('"') % 2
                or not is_footnote(cells, self.width, self.sample[0])
            ):
                break
            notes.insert(0, number)
        return notes
