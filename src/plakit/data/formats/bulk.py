"""Parses a chunk of delimited text with pandas, or declines it.

pandas neither numbers lines nor names a bad cell, and it passes over some faults in silence. So
its result is taken only if each line is a row of the right width with numbers where they belong.
"""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from plakit.data.cells import MISSING
from plakit.data.formats.base import Block, Request, Words
from plakit.data.formats.dialect import COMMENT_MARKS, SPACES, split_line
from plakit.data.formats.frames import long_cells
from plakit.data.rounding import long_runs, rounded_places

if TYPE_CHECKING:
    from plakit.data.formats.delimited import DelimitedFile

_MISSING = sorted({spelling for word in MISSING for spelling in (word, word.lower())})
_PLUS = re.compile(rb"\+(?<![eE]\+)(?!1\s)")  # not of an exponent, nor of the label +1
_ROUNDS_CORRECTLY = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


def parse_csv(data: bytes, **options: Any) -> pd.DataFrame | None:
    # An older pandas is exact only for a short number with no exponent, which it computes by one
    # division of exact values. Its other parser is always exact, at a third of the speed.
    if not _ROUNDS_CORRECTLY and (
        b"e" in data or b"E" in data or long_runs(data, options.get("decimal", ".")).any()
    ):
        options["float_precision"] = "round_trip"
    try:
        return pd.read_csv(_Undecoded(data), header=None, low_memory=False, **options)
    except (ValueError, OverflowError) as error:
        if "out of memory" in str(error):
            raise MemoryError from error
        return None


class _Undecoded:
    """Hands pandas UTF-8 as it is. It would decode a BytesIO and encode it again, under the GIL."""

    def __init__(self, data: bytes) -> None:
        stream = io.BytesIO(data)
        self.read, self._lines = stream.read, stream

    def __iter__(self) -> Iterator[bytes]:
        return self._lines


class BulkParser:
    def __init__(self, file: "DelimitedFile", request: Request) -> None:
        self._file, self._request = file, request
        # A column of a few numbers, as labels often are, parses much faster as numbers than as
        # text. These are the spellings of the numbers that the sample shows.
        self._spellings: dict[int, dict[float | None, str]] = {}
        # Free text is left alone, since 007 and 7 may both occur in it.
        free = {request.text[place] for place in request.sentences}
        for column in (column for column in request.as_text if column not in free):
            cells = reversed(dict.fromkeys(file.sample[column]))
            known = {file.notation.number(cell): cell for cell in cells}
            if all(number is not None and abs(number) < 1e15 for number in known):
                self._spellings[column] = known
        self._as_text = [column for column in request.as_text if column not in self._spellings]
        self._as_numbers = [*request.numeric, *self._spellings]
        self._expects_gaps = False  # looking for them costs time, so it starts with the first
        # Freeing a large block raises glibc's threshold for returning memory to the system.
        # Otherwise every chunk would pay for fresh pages.
        np.empty(30 << 20, np.uint8)

    def parse(self, data: bytes, lines: np.ndarray) -> Block | None:
        if (self._request.numeric and self._may_misround(data)) or self._may_hide_remarks(data):
            return None
        expected_gaps = self._expects_gaps
        frame = self._frame(data, expected_gaps)
        if frame is None or len(frame) != len(lines) or not self._has_whole_rows(frame, data):
            return None
        if not self._holds_numbers(frame):
            frame = None if expected_gaps else self._frame(data, gaps=True)
            if frame is None or not self._holds_numbers(frame):
                return None
            self._expects_gaps = True
        words = [self._words(frame[column], column, data) for column in self._request.as_text]
        file, numbers = self._file, self._numbers(frame)
        long_rows = cache(lambda: self._rows_with_long_numbers(data))

        def cells_at(place: int) -> Iterable[str]:
            series = frame[column := self._request.numeric[place]]
            is_float = series.dtype.kind == "f"
            return (row[column] for row in long_rows()) if is_float else long_cells(series)

        rounded = rounded_places(numbers, cells_at, file.notation)
        block = file.block(lines, numbers, words, self._request, rounded)
        return None if _has_blank_rows(block) else block

    def _rows_with_long_numbers(self, data: bytes) -> list[list[str]]:
        """All the rows, or none if every long run of digits follows a decimal mark."""
        runs = long_runs(data)
        before = np.frombuffer(data, np.uint8)[np.flatnonzero(runs[1:] > runs[:-1])]
        if not runs[:1].any() and (before == ord(self._file.notation.decimal)).all():
            return []
        return [split_line(line, self._file.delimiter) for line in data.decode().split("\n")[:-1]]

    def _frame(self, data: bytes, gaps: bool) -> pd.DataFrame | None:
        file = self._file
        return parse_csv(
            data,
            sep=r"\s+" if file.delimiter == SPACES else file.delimiter,
            decimal=file.notation.decimal,
            dtype=dict.fromkeys(self._as_text, object) or None,  # `str` would copy them for Arrow
            skipinitialspace=b'"' in data,
            na_filter=gaps,
            keep_default_na=False,
            na_values=dict.fromkeys(self._request.numeric, _MISSING) if gaps else None,
        )

    def _may_misround(self, data: bytes) -> bool:
        """pandas misrounds a number that has both a plus sign and padding."""
        delimiter = self._file.delimiter
        pads = b'"' if delimiter == SPACES else b" \t".replace(delimiter.encode(), b"")
        return b"+" in data and any(pad in data for pad in pads) and bool(_PLUS.search(data))

    def _may_hide_remarks(self, data: bytes) -> bool:
        """Among numbers a comment or a zero byte fails to parse; among words it would pass."""
        if len(self._as_numbers) == self._file.width:
            return False
        marks = tuple(mark.encode() for mark in COMMENT_MARKS if ord(mark[0]) in data)
        lines = data.split(b"\n") if marks and 0 not in self._as_numbers else []
        marked = (line.decode() for line in lines if line.lstrip().startswith(marks))
        return 0 in data or not all(map(self._file.dialect.is_row, marked))

    def _has_whole_rows(self, frame: pd.DataFrame, data: bytes) -> bool:
        """pandas refuses a row longer than the first, but fills up a shorter one."""
        width, delimiter = self._file.width, self._file.delimiter
        if frame.shape[1] < width:
            return False
        last, *spare = (_blanks(frame[column]) for column in range(width - 1, frame.shape[1]))
        if not all(blank.all() for blank in spare):
            return False
        if not last.any():
            return True
        countable = delimiter != SPACES and b'"' not in data
        return countable and data.count(delimiter.encode()) == len(frame) * (frame.shape[1] - 1)

    def _holds_numbers(self, frame: pd.DataFrame) -> bool:
        dtypes = frame.dtypes.tolist()
        return all(dtypes[column].kind in "fiu" for column in self._as_numbers)

    def _numbers(self, frame: pd.DataFrame) -> np.ndarray:
        columns = self._request.numeric
        is_run = columns and list(columns) == list(range(columns[0], columns[-1] + 1))
        if is_run and len(self._as_numbers) == frame.shape[1]:
            return frame.to_numpy(np.float64)[:, columns[0] : columns[-1] + 1]  # quicker than take
        return frame.take(columns, axis=1).to_numpy(np.float64)

    def _words(self, series: pd.Series, column: int, data: bytes) -> Words:
        if column not in self._spellings:
            codes, values = pd.factorize(series.to_numpy())
            return Words(codes, values.tolist() + [""] * bool(codes.min() < 0))  # -1 is a gap
        codes, values = pd.factorize(series, use_na_sentinel=False)
        spellings = [self._spellings[column].get(value, "") for value in values.tolist()]
        if "" in spellings:
            ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 10)
            for place, row in enumerate(np.unique(codes, return_index=True)[1]):
                line = data[ends[row - 1] + 1 if row else 0 : ends[row]].decode()
                spellings[place] = (
                    spellings[place] or split_line(line, self._file.delimiter)[column]
                )
        return Words(codes, spellings)


def _blanks(series: pd.Series) -> np.ndarray:
    if series.dtype.kind in "fiub":
        return np.isnan(series.to_numpy())
    return (series.isna() | (series == "")).to_numpy()


def _has_blank_rows(block: Block) -> bool:
    """A row of bare separators is no row."""
    if block.numbers.shape[1] and not block.has_gaps:
        return False
    blank = np.isnan(np.asarray(block.numbers)).all(axis=1)
    for codes, values in block.words:
        blank &= np.array([not value.strip() for value in values])[codes]
    return bool(blank.any())
