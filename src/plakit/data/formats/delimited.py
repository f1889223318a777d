"""Delimited text. Large files go through `bulk`; what that declines is read row by row."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from plakit.data.formats import chunks
from plakit.data.formats.base import BLOCK_CELLS, Block, Job, Mapper, Request, Span
from plakit.data.formats.chunks import Chunk, Text
from plakit.data.formats.dialect import is_marked_row, is_remark, split_line, split_records
from plakit.data.formats.grid import GridFile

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
    delimiter: str
    row_bytes: int
    has_long_cells: bool  # quoted cells that run over lines, so that a line may start mid-row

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
