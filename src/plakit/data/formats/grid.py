"""Tables whose rows come as lists of text cells: delimited text, ARFF and sheets."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from plakit.data.formats.base import Block, File, Request, Words
from plakit.data.formats.dialect import NumberedRow, fits_width
from plakit.data.rounding import rounded_places
from plakit.support.doors import option
from plakit.support.threads import checkpoint
from plakit.text.phrases import counted

_BATCH_CELLS = 50_000


class Layout(NamedTuple):
    names: list[str] | None
    width: int
    body: list[NumberedRow]
    skipped: list[int]  # lines of titles, shapes and units
    doubtful_header: int | None = None  # its line, if the names could be a row of words

    def fields(self) -> dict[str, Any]:
        """The arguments of a GridFile that its layout decides."""
        rows = [cells[: self.width] for _, cells in self.body if fits_width(cells, self.width)]
        return {
            "names": self.names,
            "width": self.width,
            "sample": list(zip(*rows, strict=True)),
            "first_line": self.body[0][0] if self.body else 1 << 62,
        }


@dataclass(kw_only=True)
class GridFile(File):
    first_line: int = 1

    def block_of(self, records: Iterable[NumberedRow], request: Request) -> Block:
        """Converts a few rows at a time, since a cell held as a string takes some 60 bytes."""
        records, step = iter(records), 20 + _BATCH_CELLS // self.width
        lines: list[int] = []
        rounded: set[int] = set()
        parts = [np.empty((len(request.numeric), 0))]
        texts: dict[int, list[str]] = {column: [] for column in request.as_text}
        while batch := [(line, self._fitted(line, cells)) for line, cells in islice(records, step)]:
            checkpoint()
            numbers, rows = zip(*batch, strict=True)
            columns = list(zip(*rows, strict=True))
            numeric = [columns[j] for j in request.numeric]
            parsed = [self.numbers_of(columns[j], numbers, j) for j in request.numeric]
            parts.append(np.array(parsed, np.float64).reshape(len(parsed), len(rows)))
            rounded |= rounded_places(parts[-1].T, numeric.__getitem__, self.notation)
            lines += numbers
            for column, cells in texts.items():
                cells += map(sys.intern, columns[column])
        words = [Words.of(cells) for cells in texts.values()]
        return self.block(np.array(lines, np.int64), np.hstack(parts).T, words, request, rounded)

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        if len(cells) == self.width:
            return cells
        if fits_width(cells, self.width):
            return cells[: self.width]
        is_first = line == self.first_line
        way_out = f"Correct it, or pass {option('skip', line)}." if is_first else "Correct it."
        found = counted(len(cells), "cell")
        raise self.fault(line, f"this row has {found}, but the table has {self.width}. {way_out}")
