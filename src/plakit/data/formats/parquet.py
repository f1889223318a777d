"""Parquet, by pyarrow, a batch of rows at a time."""

import mmap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from plakit.data.findings import Findings
from plakit.data.formats.base import BLOCK_CELLS, Block, Job, Mapper, Request, Span, sample_size
from plakit.data.formats.frames import TypedFile, sample_of, unreadable_columns
from plakit.data.options import Overrides
from plakit.data.scratch import ScratchFile
from plakit.data.sources import Source
from plakit.support.errors import InputError
from plakit.support.memory import fits_in_memory
from plakit.support.threads import checkpoint

# While it reads a column, Arrow holds a dictionary and a page, each of about a megabyte.
_COLUMN_BYTES = 2 << 20
_FEW_COLUMNS = 16
_TIMES = ("date", "time", "duration")  # how the names of such types start


@contextmanager
def _parquet(source: Source) -> Iterator[Any]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            f"{source.name} is Parquet, which needs pyarrow: pip install pyarrow"
        ) from None
    try:
        with source.open() as stream:
            # With a buffer, a row group is streamed and not loaded whole.
            stored = source.path if source.path and not stream.compressed else stream.file
            with pyarrow.parquet.ParquetFile(stored, buffer_size=1 << 16, pre_buffer=False) as file:
                yield file
    except (pyarrow.ArrowMemoryError, InputError):
        raise
    except (pyarrow.ArrowException, ValueError) as error:  # the latter for damaged names
        raise InputError(f"Cannot read {source.name} as Parquet: {error}") from error


def _frame(batch: Any, positions: Sequence[int]) -> pd.DataFrame:
    return batch.to_pandas(ignore_metadata=True, use_threads=False).set_axis(positions, axis=1)


@dataclass(kw_only=True)
class ParquetFile(TypedFile):
    fields: list[str]
    groups: list[tuple[int, int]]  # the rows and the bytes of each row group

    def spans(self, size: int, map: Mapper) -> Sequence[Span | None]:
        spans, start, held = [], 0, 0
        for group, (_, weight) in enumerate(self.groups, 1):
            held += weight
            if (held >= size or group == len(self.groups)) and self._rows(start, group):
                spans.append(Span(start, group, held))
                start, held = group, 0
        return spans

    def _rows(self, start: int, stop: int) -> int:
        return sum(rows for rows, _ in self.groups[start:stop])

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        start, stop = span[:2] if span else (0, len(self.groups))
        row = 1 + self._rows(0, start)
        row_bytes = (span or self.source).size / self._rows(start, stop)
        positions = sorted({*request.numeric, *request.as_text})
        columns = [self.fields[position] for position in positions]
        step = 256 + BLOCK_CELLS // len(columns)

        def parse(batch: Any, row: int) -> Block:
            def exact(column: int) -> pd.Series:  # in the frame, integers with gaps are floats
                return batch.column(self.fields[column]).to_pandas(integer_object_nulls=True)

            return self.block_of(_frame(batch, positions), row, request, exact)

        with _parquet(self.source) as file:
            for group in filter(lambda group: self.groups[group][0], range(start, stop)):
                fits = fits_in_memory(
                    min(self.groups[group][1], _COLUMN_BYTES * len(columns)), briefly=True
                )
                for batch in (_batches if fits else _staged_batches)(file, group, columns, step):
                    yield Job(partial(parse, batch, row), row_bytes * len(batch))
                    row += len(batch)


def _batches(file: Any, group: int, columns: list[str], step: int) -> Iterator[Any]:
    for batch in file.iter_batches(step, [group], columns, use_threads=False):
        checkpoint()
        yield batch.select(columns)


def _staged_batches(file: Any, group: int, columns: list[str], step: int) -> Iterator[Any]:
    """The same rows, unpacked a few columns at a time through a scratch file."""
    import pyarrow

    scratch, shares = ScratchFile(), []
    for names in _in_shares(columns):
        begin = scratch.file.tell()
        for place, batch in enumerate(_batches(file, group, names, step)):
            # As text, since a dictionary cannot be stored batch by batch.
            plain = [
                c.dictionary_decode() if hasattr(c, "dictionary") else c for c in batch.columns
            ]
            batch = pyarrow.record_batch(plain, names)
            if not place:
                scratch.write(batch.schema.serialize())
            scratch.write(batch.serialize())
        shares.append(slice(begin, scratch.file.tell()))
    stored = pyarrow.py_buffer(mmap.mmap(scratch.file.fileno(), 0, access=mmap.ACCESS_READ))
    tables = [pyarrow.ipc.open_stream(stored[share]).read_all() for share in shares]  # no copy
    whole = pyarrow.table([column for table in tables for column in table.columns], columns)
    return iter(whole.to_batches())


def _in_shares(columns: list[str]) -> list[list[str]]:
    return [columns[at : at + _FEW_COLUMNS] for at in range(0, len(columns), _FEW_COLUMNS)]


def open_parquet(source: Source, given: Overrides) -> ParquetFile:
    with _parquet(source) as file:
        schema, metadata = file.schema_arrow, file.metadata
        # pandas stores a frame's index as columns, which are no features.
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        fields = [name for name in schema.names if name not in index]
        if len(set(fields)) < len(fields):
            raise InputError(f"{source.name} has two columns of one name. Rename one.")
        groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
        wanted, sample, unreadable = (
            sample_size(len(fields)),
            list[Sequence[str]](),
            dict[int, str](),
        )
        for names in _in_shares(fields) if metadata.num_rows else []:
            head = next(file.iter_batches(wanted, columns=names, use_threads=False))
            frame = _frame(head.select(names), range(len(names)))
            unreadable |= {len(sample) + j: held for j, held in unreadable_columns(frame).items()}
            sample += sample_of(frame)
        kinds = [str(schema.field(name).type) for name in fields]
        return ParquetFile(
            source=source,
            fields=fields,
            groups=[(group.num_rows, group.total_byte_size) for group in groups],
            names=[name.strip() for name in fields],
            width=len(fields),
            sample=sample,
            complete=not sample or len(sample[0]) == metadata.num_rows,
            notation=given.notation(),
            declared_text=frozenset(j for j, kind in enumerate(kinds) if kind.startswith("dict")),
            declared_dates=frozenset(j for j, kind in enumerate(kinds) if kind.startswith(_TIMES)),
            unreadable=unreadable,
            floats=frozenset(j for j, kind in enumerate(kinds) if kind in ("float", "double")),
            findings=Findings(format="parquet"),
        )
