"""What every format offers: a look at the top of the file, then blocks of rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from plakit.core.matrix import Matrix
from plakit.data.cells import Notation, any_number, is_grouped, is_missing
from plakit.data.findings import Aside, Findings
from plakit.data.obstacles import Fix, NotANumberError, Obstacle
from plakit.data.sources import Source
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import quoted

# Columns are judged on this many rows, or on fewer if the table is wide.
SAMPLE_ROWS = 1000
BLOCK_CELLS = 1 << 19  # 4 MB of floats: a library call's fixed cost no longer shows

Mapper = Callable[[Callable[["Span"], int], list["Span"]], Iterable[int]]  # as the built-in map


class Span(NamedTuple):
    """A part of a file: a range of bytes, or of row groups."""

    start: int
    stop: int
    size: int  # in bytes
    first_line: int = 1


def sample_size(width: int) -> int:
    """About 100,000 cells, which Python judges in a few hundredths of a second."""
    return min(SAMPLE_ROWS, max(40, 100_000 // max(1, width)))


class Request(NamedTuple):
    """The positions, from 0, of the columns to read."""

    numeric: Sequence[int]
    text: Sequence[int]
    label: int | None
    sentences: Sequence[int] = ()  # places in `text`; these may have any number of values

    @property
    def as_text(self) -> list[int]:
        return [*self.text] if self.label is None else [*self.text, self.label]


class Words(NamedTuple):
    """A column of text: row i holds values[codes[i]]. Values stand in order of first use."""

    codes: np.ndarray
    values: list[str]

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Words":
        places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
        return cls(np.fromiter(map(places.__getitem__, cells), np.int32, len(cells)), [*places])


class Block(NamedTuple):
    lines: np.ndarray
    numbers: Matrix  # NaN where a value is missing, and otherwise finite
    words: list[Words]  # for `Request.as_text`
    has_gaps: bool
    rounded: set[int]  # the columns of `numbers` in which float64 lost digits
    asides: Sequence[tuple[Aside, int]] = ()  # what was passed over and must be told, by line


class Job(NamedTuple):
    """The heavy part of reading a block, which may run on any thread."""

    parse: Callable[[], Block]
    size: float  # the bytes of the source that it stands for


@dataclass(kw_only=True)
class File:
    """A source whose layout is settled. It holds nothing open, so it can be sent elsewhere."""

    source: Source
    width: int
    sample: list[Sequence[str]]  # the top rows as text, by column
    complete: bool  # whether the sample is the whole file
    names: list[str] | None = None  # "" for a column without one
    notation: Notation = field(default_factory=Notation)
    declared_text: frozenset[int] = frozenset()
    declared_dates: frozenset[int] = frozenset()
    unreadable: dict[int, str] = field(default_factory=dict)  # columns, and what each holds
    declared_label: int | None = None
    floats: frozenset[int] = frozenset()  # columns that are stored as floats, which lose nothing
    findings: Findings = field(default_factory=Findings)

    unit = "line"  # what `Block.lines` counts
    indexed = False  # whether rows name their features by index, as LIBSVM does

    @property
    def is_empty(self) -> bool:
        return not self.sample or not self.sample[0]

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        """The blocks of the file, or of one span, in order."""
        raise NotImplementedError

    def spans(self, size: int, map: Mapper) -> Sequence[Span | None]:
        """Parts of about `size` bytes that can be read apart. None is the whole file.

        `map` runs whatever must go through the whole file, and may do so on other machines.
        """
        return [None]

    def top_cells(self, request: Request) -> Iterable[tuple[int, Sequence[str]]]:
        """The top of each numeric column that may lose digits, with its place in a block."""
        columns = enumerate(request.numeric)
        return ((place, self.sample[j]) for place, j in columns if j not in self.floats)

    @property
    def charset(self) -> str | None:
        """Final once the file has been read, since its top may be plain ASCII."""
        return None

    def title(self, column: int) -> str:
        """A column as messages name it."""
        name = self.names[column] if self.names else ""
        return f"column {quoted(name)}" if name else f"column {column + 1}"

    def pointer(self, column: int) -> str | int:
        """A column as an option names it: by its name if that is safe, or else by position."""
        names = self.names or []
        name = names[column] if names else ""
        return name if name and name.isprintable() and names.count(name) == 1 else column + 1

    def fault(self, line: int, problem: str, column: int | None = None) -> InputError:
        place = "" if column is None else f", {self.title(column)}"
        return InputError(f"{self.source.name}, {self.unit} {line}{place}: {problem}")

    def block(
        self,
        lines: np.ndarray,
        numbers: np.ndarray,
        words: list[Words],
        request: Request,
        rounded: set[int],
    ) -> Block:
        """Assemble a dense block, refusing infinity."""
        finite = bool(np.isfinite(numbers).all())
        if not finite and (endless := np.argwhere(np.isinf(numbers))).size:
            row, place = endless[0]
            problem = "the number is infinite, or too large for a float. Correct it or empty it."
            raise self.fault(lines[row], problem, request.numeric[place])
        return Block(lines, numbers, words, not finite, rounded)

    def numbers_of(self, cells: Sequence[str], lines: Sequence[int], column: int) -> list[float]:
        """A column of text as numbers, NaN where missing."""
        if self.notation.decimal == "." and "_" not in "".join(cells):
            try:
                return list(map(float, cells))
            except ValueError:
                pass
        known = {}
        for cell in dict.fromkeys(cells):
            number = self.notation.number(cell)
            if number is None and not is_missing(cell):
                raise self.not_a_number(cell, lines[cells.index(cell)], column)
            known[cell] = np.nan if number is None else number
        return [known[cell] for cell in cells]

    def not_a_number(self, cell: str, line: int, column: int) -> NotANumberError:
        fix: Fix = {"ignore": [self.pointer(column)]}
        if is_grouped(cell):
            fix = fix if self.notation.grouped else {"decimal": self.notation.decimal}
            way_out = (
                f"If it has a thousands separator, name the decimal mark with {option('decimal')}."
            )
        elif any_number(cell) is not None:
            way_out = (
                f"The decimal mark is {self.notation.decimal!r}; {option('decimal')} changes it."
            )
        else:
            way_out = (
                f"Correct it. In training, {option('ignore', column + 1)} leaves the column out, "
                f"and {option('categorical', column + 1)} reads it as text."
            )
        text = str(self.fault(line, f"{quoted(cell)} is not a number. {way_out}", column))
        error = NotANumberError(Obstacle(text, fix))
        error.column, error.cell = column, cell
        return error
