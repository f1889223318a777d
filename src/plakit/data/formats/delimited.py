"""Delimited text.

pandas parses the chunks of a large file. It neither numbers lines nor names a bad cell, so any
chunk that it finds odd, and any small file, goes through the row-by-row reader, which does.
"""

import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

import numpy as np

from plakit.data.cells import MISSING, any_number
from plakit.data.formats import chunks
from plakit.data.formats.base import Block, Job, Overrides, Request, Span, Words, sample_size
from plakit.data.formats.chunks import Chunk, Text
from plakit.data.formats.dialect import (
    COMMENT_MARKS,
    DELIMITERS,
    SPACES,
    infer_decimal,
    infer_delimiter,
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
from plakit.threads import checkpoint

# A smaller file is read before pandas would have loaded, and a shorter chunk before it had set up.
PANDAS_BYTES = 2 << 20
PANDAS_LINES = 200

_PLUS = re.compile(rb"\+(?<![eE]\+)(?!1\s)")  # not of an exponent, nor of the label +1
_MISSING = sorted({spelling for word in MISSING for spelling in (word, word.lower())})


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
        row_bytes=len(content[-1]),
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

    def spans(self, size: int) -> Sequence[Span | None]:
        return [None] if self.has_long_cells else self.text.spans(size)

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        # pandas pays for each column of each chunk, so a wide table gets longer chunks.
        size = min(max(chunks.CHUNK_BYTES, chunks.CHUNK_BYTES // 4096 * self.row_bytes), 16 << 20)
        for chunk in self.text.chunks(size, span):
            yield Job(partial(self._parse, chunk.starting_at(self.first_line), request), chunk.size)

    def _parse(self, chunk: Chunk, request: Request) -> Block:
        if chunk.line_count >= PANDAS_LINES and worth_pandas(self.text, chunk):
            lines = np.arange(chunk.first_line, chunk.first_line + chunk.line_count)
            if block := self._parse_clean(chunk.data, lines, request):
                return block
            kept = {number: line for number, line in chunk.numbered_lines() if self._is_row(line)}
            if 0 < len(kept) < chunk.line_count and b'"' not in chunk.data:
                data = "\n".join(chain(kept.values(), [""])).encode()
                if block := self._parse_clean(data, np.array(list(kept)), request):
                    return block
        return self.block_of(list(self._records(chunk.numbered_lines())), request)

    def _records(self, lines: Iterable[tuple[int, str]]) -> Iterator[Any]:
        for record in split_records(lines, self.delimiter, self.width, self.source.name):
            checkpoint()
            yield record

    def _is_row(self, line: str) -> bool:
        return not is_remark(line) or any(self._records([(0, line)]))

    def _parse_clean(self, data: bytes, lines: np.ndarray, request: Request) -> Block | None:
        """The block, if each line is a row of the right width with numbers where they belong."""
        import pandas as pd

        if self._may_mislead(data) or self._may_hide_remarks(data, request):
            return None
        as_text = [column for column in request.worded if column not in self._spellings]
        try:
            frame = pd.read_csv(
                io.BytesIO(data),
                sep=r"\s+" if self.delimiter == SPACES else self.delimiter,
                decimal=self.notation.decimal,
                header=None,
                dtype=dict.fromkeys(as_text, str) or None,
                skipinitialspace=b'"' in data,
                keep_default_na=False,
                na_values=dict.fromkeys(request.numeric, _MISSING),
                low_memory=False,
            )
        except (ValueError, OverflowError):
            return None
        if len(frame) != len(lines) or not self._has_whole_rows(frame, data):
            return None
        kinds = [dtype.kind for dtype in frame.dtypes]
        as_numbers = [*request.numeric, *(set(request.worded) - set(as_text))]
        if any(kinds[column] not in "fiu" for column in as_numbers):
            return None
        numbers = np.empty((len(request.numeric), len(lines)))
        arrays = [
            series.to_numpy() if kind in "fiu" else series
            for kind, (_, series) in zip(kinds, frame.items(), strict=True)
        ]
        for place, column in enumerate(request.numeric):
            numbers[place] = arrays[column]
        words = [self._words(arrays[column], column, data) for column in request.worded]
        block = self.block(lines, numbers.T, words, request)
        return None if _may_have_blank_rows(block) else block

    def _may_mislead(self, data: bytes) -> bool:
        """pandas misrounds a number that has both a plus sign and padding."""
        if not self.delimiter.isascii():
            return True
        pads = b'"' if self.delimiter == SPACES else b" \t".replace(self.delimiter.encode(), b"")
        return b"+" in data and any(pad in data for pad in pads) and bool(_PLUS.search(data))

    def _may_hide_remarks(self, data: bytes, request: Request) -> bool:
        """Among numbers a comment or a zero byte fails to parse; among words it would pass."""
        if len(request.numeric) + len(self._spellings.keys() & request.worded) == self.width:
            return False
        if 0 in data:
            return True
        marks = [mark.encode() for mark in COMMENT_MARKS if ord(mark[0]) in data]
        return 0 not in request.numeric and any(
            line.lstrip().startswith(tuple(marks)) and not self._is_row(line.decode())
            for line in (data.split(b"\n") if marks else [])
        )

    def _has_whole_rows(self, frame: Any, data: bytes) -> bool:
        """pandas refuses a row longer than the first, but fills up a shorter one."""
        if frame.shape[1] < self.width:
            return False
        blanks = [_blanks(frame[column]) for column in frame.columns[self.width - 1 :]]
        if not all(blank.all() for blank in blanks[1:]):
            return False
        if not blanks[0].any():
            return True
        delimiters = len(frame) * (frame.shape[1] - 1)
        countable = self.delimiter != SPACES and b'"' not in data
        return countable and data.count(self.delimiter.encode()) == delimiters

    @cached_property
    def _spellings(self) -> dict[int, dict[float, str]]:
        """Columns that hold a few numbers, and how each number was first written.

        Such a label column is parsed as numbers, which is much faster than as text.
        """
        found = {}
        for column, cells in enumerate(self.sample):
            if len(set(cells[:40])) <= 20:
                known = {
                    self.notation.number(cell): cell for cell in reversed(dict.fromkeys(cells))
                }
                if all(number is not None and abs(number) < 1e15 for number in known):
                    found[column] = known
        return found  # type: ignore[return-value]

    def _words(self, column_values: Any, column: int, data: bytes) -> Words:
        import pandas as pd

        codes, values = pd.factorize(column_values, use_na_sentinel=False)
        if column not in self._spellings:
            return Words(codes, ["" if pd.isna(value) else value for value in values])
        spellings = [self._spellings[column].get(value) for value in values.tolist()]
        if None in spellings:
            starts = [0, *(np.flatnonzero(np.frombuffer(data, np.uint8) == 10) + 1).tolist()]
            for place, row in enumerate(np.unique(codes, return_index=True)[1]):
                line = data[starts[row] : starts[row + 1] - 1].decode()
                spellings[place] = spellings[place] or split_line(line, self.delimiter)[column]
        return Words(codes, spellings)  # type: ignore[arg-type]


def _blanks(series: Any) -> np.ndarray:
    if series.dtype.kind in "fiub":
        return np.isnan(series.to_numpy())
    return (series.isna() | (series == "")).to_numpy()


def _may_have_blank_rows(block: Block) -> bool:
    """A row of bare separators is no row."""
    if block.numbers.shape[1] and not block.has_gaps:
        return False
    blank = np.isnan(block.numbers).all(axis=1)
    for codes, values in block.words:
        blank &= np.array([not value.strip() for value in values])[codes]
    return bool(blank.any())
