"""A file's rows once parsed, and before anything has been learned from them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from plakit.core.matrix import Matrix, entry_count, is_sparse, row_blocks
from plakit.data import limits
from plakit.data.findings import Aside
from plakit.data.formats.base import Block, File, Job, Request, Span, Words
from plakit.data.pipeline import in_order
from plakit.data.scratch import MatrixSpool, Spool, as_sparse, assemble_csr, mapped, pieces
from plakit.data.words import Bags
from plakit.support import progress
from plakit.support.doors import option
from plakit.support.errors import InputError

Result = TypeVar("Result")


class Partition(NamedTuple):
    """Some columns of a file or of a span of it, which any process that sees the file can read."""

    file: File
    request: Request
    several: bool = False  # whether it is one of several files, which rows must then name
    rounded: frozenset[int] = frozenset()  # the columns whose top loses digits
    span: Span | None = None

    def read(self) -> "Table":
        return read_table([self], (self.span or self.file.source).size, limited=True)


@dataclass
class Table:
    numbers: Matrix  # the numeric columns, NaN where missing; for LIBSVM, at first one an index
    categories: np.ndarray  # for each text column, a place in its vocabulary
    vocabularies: list[list[str]]
    labels: np.ndarray  # places in `spellings`
    spellings: list[str]  # labels as written; "" where a file has none
    lines: np.ndarray
    files: list[str]
    file_of: np.ndarray | None = None  # places in `files`, if there are several
    unit: str = "line"
    has_gaps: bool = False  # False promises that `numbers` holds no NaN
    kept: np.ndarray | None = None  # which of the rows read these are, if not all
    dropped: Counter[str] = field(default_factory=Counter)  # the others, by reason
    rounded: set[int] = field(default_factory=set)  # the columns of `numbers` that lost digits
    _bags: dict[int, Bags] = field(default_factory=dict)  # shared with the tables taken from this

    asides: list[tuple[Aside, str]] = field(default_factory=list)  # each with its place

    def __len__(self) -> int:
        return len(self.lines)

    def entries(self) -> int:
        return entry_count(self.numbers)

    def bags(self, k: int) -> Bags:
        """The words of the `k`th text column. They are found once, however many folds ask."""
        if k not in self._bags:
            self._bags[k] = Bags.of(self.vocabularies[k])
        return self._bags[k]

    def place(self, row: int) -> str:
        """Where a row stands, as an error message opens."""
        file = self.files[0 if self.file_of is None else self.file_of[row]]
        return f"{file}, {self.unit} {self.lines[row]}"

    def take(self, rows: np.ndarray) -> "Table":
        """Some rows, chosen by index or by mask."""
        count = int(rows.sum()) if rows.dtype == bool else len(rows)
        step = next(row_blocks(self.numbers), (0, 1))[1]

        def blocks() -> Iterator[np.ndarray]:
            for start, stop in pieces(len(rows), step):
                chosen = rows[start:stop]
                yield start + np.flatnonzero(chosen) if rows.dtype == bool else chosen

        def column(array: np.ndarray) -> np.ndarray:
            spool = Spool(array.dtype, array.shape[1:], count)
            for block in blocks():
                spool.append(array[block])
            return spool.finish()

        numbers = MatrixSpool(self.numbers.shape[1], is_sparse(self.numbers), count)
        for block in blocks():
            numbers.append(self.numbers[block])
        return replace(
            self,
            numbers=numbers.finish(),
            categories=column(self.categories),
            labels=column(self.labels),
            lines=column(self.lines),
            file_of=None if self.file_of is None else column(self.file_of),
        )

    def index_range(self) -> tuple[int, int]:
        """The first LIBSVM index, 0 or 1, and the last."""
        return int(as_sparse(self.numbers).indices.min(initial=1)), self.numbers.shape[1] - 1

    def indices_in_use(self) -> np.ndarray:
        indices = as_sparse(self.numbers).indices
        occurs = np.zeros(self.numbers.shape[1], bool)  # only the pages written to take memory
        for start, stop in pieces(len(indices)):
            occurs[indices[start:stop]] = True
        return np.flatnonzero(occurs)

    def with_indices(self, wanted: Sequence[int]) -> "Table":
        """LIBSVM rows with a column for each wanted index, in order. Other indices are dropped."""
        X, (first, last) = as_sparse(self.numbers), self.index_range()
        rounded = {wanted.index(index) for index in self.rounded if index in wanted}
        if isinstance(wanted, range) and wanted.start <= first and last < wanted.stop:
            shift = wanted.start
            indices = mapped(X.indices, lambda piece: piece - shift, X.indices.dtype)
            numbers = assemble_csr(X.data, indices, X.indptr, width=len(wanted))
            return replace(self, numbers=numbers, rounded=rounded)
        known = (
            np.arange(wanted.start, wanted.stop) if isinstance(wanted, range) else np.array(wanted)
        )
        spool = MatrixSpool(len(known), sparse=True)
        for start, stop in row_blocks(X):
            block = X[start:stop]
            columns = np.searchsorted(known, block.indices).clip(max=len(known) - 1)
            used = known[columns] == block.indices
            ends = np.concatenate([[0], np.cumsum(used)])[block.indptr]
            spool.append(assemble_csr(block.data[used], columns[used], ends, width=len(known)))
        return replace(self, numbers=spool.finish(), rounded=rounded)


class Tables(Protocol):
    """The partitions of one data set, in order. Each function passed can be pickled."""

    def map(self, change: Callable[[Table], Table]) -> "Tables":
        """The changed tables, left where they are."""

    def gather(self, measure: Callable[[Table], Result]) -> list[Result]:
        """A small result from each."""


def read_table(parts: Iterable[Partition], size: int, *, limited: bool) -> Table:
    """Parse files of `size` bytes in all, once. If `limited`, categories and classes are capped."""

    def parse(part: Partition, job: Job) -> tuple[Partition, Block, float]:
        return part, job.parse(), job.size

    jobs = (
        partial(parse, part, job)
        for part in parts
        for job in part.file.jobs(part.request, part.span)
    )
    builder, done = None, 0.0
    with progress.task("Reading", size) as advance:
        for part, block, amount in in_order(jobs, size):
            builder, done = builder or _Builder(part, limited), done + amount
            builder.add(part, block, done / max(1, size))
            advance(amount)
    assert builder, "files without rows are never read"
    return builder.finish()


class _Builder:
    def __init__(self, first: Partition, limited: bool) -> None:
        self._first, self._limited = first.file, limited
        self._numbers = MatrixSpool(len(first.request.numeric), first.file.indexed)
        self._categories = Spool(np.int32, (len(first.request.text),))
        self._vocabularies: list[dict[str, int]] = [{} for _ in first.request.text]
        self._files: dict[str, int] = {}
        self._file_of = Spool(np.int32) if first.several else None
        self._lines, self._labels = Spool(np.int64), Spool(np.int32)
        self._spellings: dict[str, int] = {}
        self._has_gaps, self._rounded = False, set(first.rounded)
        self._asides: list[tuple[Aside, str]] = []

    def add(self, part: Partition, block: Block, done: float) -> None:
        """`done` is the share of all the bytes that has been read."""
        file, request, rows = part.file, part.request, len(block.lines)
        if file.indexed != self._first.indexed:
            names = f"{self._first.source.name} and {file.source.name}"
            raise InputError(f"Of {names}, only one is LIBSVM. Read files of one kind together.")

        def coded(words: Words, known: dict[str, int], column: int | None) -> np.ndarray:
            places = [known.setdefault(value, len(known)) for value in words.values]
            codes, is_label = np.array(places, np.int32)[words.codes], known is self._spellings
            most = limits.CLASSES if is_label else limits.CATEGORIES
            is_free = any(known is self._vocabularies[k] for k in request.sentences)
            if not self._limited or is_free or len(known) <= most:
                return codes
            if is_label:
                problem = f"more than {most:,} different values are too many for classes."
                line = block.lines[np.argmax(codes >= most)]
                raise file.fault(line, f"{problem} Name the label with {option('label')}.", column)
            # One value past the limit shows `fitting` that the column cannot be used.
            while len(known) > most + 1:
                known.popitem()
            return codes.clip(max=most)

        hot = list(map(coded, block.words, self._vocabularies, request.text))
        labels = Words(np.zeros(rows, np.int32), [""]) if request.label is None else block.words[-1]
        self._labels.append(coded(labels, self._spellings, request.label), done)
        self._categories.append(np.array(hot, np.int32).reshape(len(hot), rows).T, done)
        self._numbers.append(block.numbers, done)
        self._lines.append(block.lines, done)
        self._has_gaps |= block.has_gaps
        self._rounded |= block.rounded
        of_file = f" of {file.source.name}" if part.several else ""
        self._asides += [(kind, f"{file.unit} {line}{of_file}") for kind, line in block.asides]
        place = self._files.setdefault(file.source.name, len(self._files))
        if self._file_of:
            self._file_of.append(np.broadcast_to(place, rows), done)

    def finish(self) -> Table:
        return Table(
            numbers=self._numbers.finish(),
            categories=self._categories.finish(),
            vocabularies=[list(known) for known in self._vocabularies],
            labels=self._labels.finish(),
            spellings=list(self._spellings),
            lines=self._lines.finish(),
            files=list(self._files),
            file_of=self._file_of.finish() if self._file_of else None,
            unit=self._first.unit,
            has_gaps=self._has_gaps,
            rounded=self._rounded,
            asides=self._asides,
        )


def entries_where(
    X: Matrix, test: Callable[[np.ndarray], np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows and columns of the entries that pass a test, for each block that has any."""
    for start, stop in row_blocks(X):
        block = X[start:stop]
        if (found := test(block.data if is_sparse(block) else block)).any():
            if is_sparse(block):
                entries = np.flatnonzero(found)
                rows, columns = (
                    np.searchsorted(block.indptr, entries, "right") - 1,
                    block.indices[entries],
                )
            else:
                rows, columns = np.nonzero(found)
            yield start + rows, columns
