"""Tables whose columns have types: data frames, Parquet and NumPy files."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from plakit.data.formats.base import (
    BLOCK_CELLS,
    Block,
    File,
    Job,
    Mapper,
    Overrides,
    Request,
    Span,
    Words,
    sample_size,
)
from plakit.data.sources import Source
from plakit.errors import InputError
from plakit.phrases import listed


@dataclass(kw_only=True)
class TypedFile(File):
    unit = "row"

    def block_of(self, frame: pd.DataFrame, first_row: int, request: Request) -> Block:
        """`frame` has the columns of the request, under their positions."""
        lines = np.arange(first_row, first_row + len(frame))
        wanted = frame.take(frame.columns.get_indexer(request.numeric), axis=1)
        if all(dtype.kind in "fiub" for dtype in set(wanted.dtypes)):
            numbers = wanted.to_numpy(np.float64, na_value=np.nan)
        else:
            cells = ((_texts(wanted[column]), column) for column in request.numeric)
            numbers = np.array([self.numbers_of(c, lines.tolist(), j) for c, j in cells]).T
        words = []
        for column in request.worded:
            series = frame[column]
            codes, values = pd.factorize(
                series if series.dtype != object else np.array(_texts(series), object),
                use_na_sentinel=False,
            )
            words.append(Words(codes, _texts(pd.Series(values))))
        return self.block(lines, numbers, words, request)


def _texts(series: pd.Series) -> list[str]:
    missing = series.isna().tolist()
    return ["" if gap else str(value) for value, gap in zip(series.tolist(), missing, strict=True)]


def _sample(frame: pd.DataFrame) -> list[Sequence[str]]:
    head = frame.head(sample_size(frame.shape[1])).astype(object)
    cells = head.where(head.notna(), "").to_numpy().T.tolist()
    return [list(map(str, column)) for column in cells]


@dataclass(kw_only=True)
class FrameFile(TypedFile):
    frame: pd.DataFrame
    first_row: int = 1

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        step = 1 + BLOCK_CELLS // max(1, self.width)
        for start in range(0, len(self.frame), step):
            rows = self.frame.iloc[start : start + step]
            size = self.source.size * len(rows) / len(self.frame)
            yield Job(partial(self.block_of, rows, self.first_row + start, request), size)


def open_frame(source: Source, frame: pd.DataFrame, **fields: Any) -> FrameFile:
    named = any(isinstance(name, str) for name in frame.columns)
    sample = _sample(frame)
    return FrameFile(
        source=source,
        frame=frame.set_axis(range(frame.shape[1]), axis=1),
        names=[str(name).strip() for name in frame.columns] if named else None,
        width=frame.shape[1],
        sample=sample,
        complete=len(frame) <= sample_size(frame.shape[1]),
        **fields,
    )


def open_numpy(source: Source) -> FrameFile:
    """An .npz of X and y, of one table, or of columns; or an .npy of one table."""
    try:
        with source.open() as stream:
            loaded = np.load(stream.file, allow_pickle=False)
            arrays = {"table": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except InputError:
        raise
    except (ValueError, zipfile.BadZipFile) as error:
        raise InputError(
            f"Cannot read {source.name}: it is damaged, or holds pickled objects. "
            "Save arrays of numbers or strings."
        ) from error
    by_name = {name.lower(): array for name, array in arrays.items()}
    parts = [by_name["x"], by_name["y"]] if {"x", "y"} <= by_name.keys() else [*arrays.values()]
    parts.sort(key=lambda array: (-array.ndim, -array.size))
    if (
        len(parts) == 2
        and parts[0].ndim == 2
        and parts[1].shape in [(len(parts[0]),), (len(parts[0]), 1)]
    ):
        frame = pd.DataFrame(_plain(parts[0]), copy=False)
        labels = parts[1].ravel()
        frame[frame.shape[1]] = labels.astype(str) if labels.dtype.kind == "S" else labels
        return open_frame(
            source, frame, declared_label=frame.shape[1] - 1, inferred={"format": "npz"}
        )
    if len(parts) == 1 and (parts[0].ndim == 2 or parts[0].dtype.names):
        frame = pd.DataFrame(_plain(parts[0]), copy=False)
    elif len({a.shape for a in arrays.values()}) == 1 and parts[0].ndim == 1:
        frame = pd.DataFrame({name: _plain(array) for name, array in arrays.items()})
    else:
        held = listed(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"{source.name} holds {held}. Save a matrix X and its labels y.")
    return open_frame(source, frame, inferred={"format": "npz"})


def _plain(array: np.ndarray) -> np.ndarray:
    plain = {"b": np.uint8, "S": str}.get(array.dtype.kind, array.dtype.newbyteorder("="))
    return array.astype(plain, copy=False)


@contextmanager
def _parquet(source: Source) -> Iterator[Any]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            f"{source.name} is Parquet, which needs an extra: pip install 'plakit[parquet]'"
        ) from None
    try:
        with source.open() as stream:
            # With a buffer, a row group is streamed and not loaded whole.
            stored = source.path if source.path and not stream.compressed else stream.file
            with pyarrow.parquet.ParquetFile(stored, buffer_size=1 << 16, pre_buffer=False) as file:
                yield file
    except pyarrow.ArrowMemoryError:
        raise
    except pyarrow.ArrowException as error:
        raise InputError(f"Cannot read {source.name} as Parquet: {error}") from error


def _frame(batch: Any, positions: Sequence[int]) -> pd.DataFrame:
    frame = batch.to_pandas(ignore_metadata=True, use_threads=False)
    return frame.set_axis(positions, axis=1)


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
        positions = sorted({*request.numeric, *request.worded})
        columns = [self.fields[position] for position in positions]
        step = 256 + BLOCK_CELLS // len(columns)

        def parse(batch: Any, row: int) -> Block:
            return self.block_of(_frame(batch.select(columns), positions), row, request)

        with _parquet(self.source) as file:
            for group in range(start, stop):
                for batch in file.iter_batches(step, [group], columns, use_threads=False):
                    yield Job(partial(parse, batch, row), row_bytes * len(batch))
                    row += len(batch)


def open_parquet(source: Source, given: Overrides) -> ParquetFile:
    with _parquet(source) as file:
        schema, metadata = file.schema_arrow, file.metadata
        # pandas stores a frame's index as columns, which are no features.
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        fields = [name for name in schema.names if name not in index]
        if len(set(fields)) < len(fields):
            raise InputError(f"{source.name} has two columns of one name. Rename one.")
        wanted = sample_size(len(fields))
        head = next(file.iter_batches(wanted, columns=fields, use_threads=False), None)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        sample = [] if head is None else _sample(_frame(head.select(fields), range(len(fields))))
        kinds = [str(schema.field(name).type) for name in fields]
        return ParquetFile(
            source=source,
            fields=fields,
            groups=[(group.num_rows, group.total_byte_size) for group in groups],
            names=[name.strip() for name in fields],
            width=len(fields),
            sample=sample,
            complete=head is None or len(head) == metadata.num_rows,
            notation=given.notation(),
            declared_text=frozenset(j for j, kind in enumerate(kinds) if kind.startswith("dict")),
            inferred={"format": "parquet"},
        )
