"""Tables whose columns have types: data frames and NumPy files."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from plakit.data.findings import Findings
from plakit.data.formats.base import (
    BLOCK_CELLS,
    Block,
    File,
    Job,
    Request,
    Span,
    Words,
    sample_size,
)
from plakit.data.rounding import rounded_places
from plakit.data.sources import Source
from plakit.support.errors import InputError
from plakit.text.phrases import listed


@dataclass(kw_only=True)
class TypedFile(File):
    unit = "row"

    def block_of(
        self,
        frame: pd.DataFrame,
        first_row: int,
        request: Request,
        exact: Callable[[int], pd.Series] | None = None,
    ) -> Block:
        """`frame` has the columns of the request, under their positions.

        `exact` gives a column with all its digits, where the frame may have lost some.
        """
        lines = np.arange(first_row, first_row + len(frame))
        wanted = frame.take(frame.columns.get_indexer(request.numeric), axis=1)
        if all(dtype.kind in "fiub" for dtype in set(wanted.dtypes)):
            numbers = wanted.to_numpy(np.float64, na_value=np.nan)
        else:
            cells = ((_texts(wanted[column]), column) for column in request.numeric)
            numbers = np.array([self.numbers_of(c, lines.tolist(), j) for c, j in cells]).T
        words = []
        for column in request.as_text:
            series = frame[column]
            codes, values = pd.factorize(
                series if series.dtype != object else np.array(_texts(series), object),
                use_na_sentinel=False,
            )
            words.append(Words(codes, _texts(pd.Series(values))))
        stored = exact or frame.get
        rounded = rounded_places(
            numbers, lambda place: long_cells(stored(request.numeric[place])), self.notation
        )
        return self.block(lines, numbers, words, request, rounded)


def long_cells(series: pd.Series) -> Iterator[str]:
    """As text, the values that may have more digits than a float holds."""
    if series.dtype.kind in "iu":  # of at most 19 digits, 15 are left if the last four are zeros
        series = series[(series % 10_000 != 0) | (series >= 1e19)]
    is_float = series.dtype.kind == "f" and series.dtype.itemsize <= 8
    return map(str, [] if is_float else series.dropna())


def _texts(series: pd.Series) -> list[str]:
    missing = series.isna().tolist()
    return ["" if gap else str(value) for value, gap in zip(series.tolist(), missing, strict=True)]


def sample_of(frame: pd.DataFrame) -> list[Sequence[str]]:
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
    sample = sample_of(frame)
    return FrameFile(
        source=source,
        frame=frame.set_axis(range(frame.shape[1]), axis=1),
        names=[str(name).strip() for name in frame.columns] if named else None,
        width=frame.shape[1],
        sample=sample,
        floats=frozenset(j for j, kind in enumerate(frame.dtypes) if kind in ("f4", "f8")),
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
    rank, label = parts[0].ndim if parts else 0, None
    if len(parts) == 2 and rank == 2 and parts[1].shape in [(len(parts[0]),), (len(parts[0]), 1)]:
        frame, labels = pd.DataFrame(_plain(parts[0]), copy=False), parts[1].ravel()
        label = frame.shape[1]
        frame[label] = labels.astype(str) if labels.dtype.kind == "S" else labels
    elif len(parts) == 1 and (rank == 2 or parts[0].dtype.names):
        frame = pd.DataFrame(_plain(parts[0]), copy=False)
    elif len({a.shape for a in arrays.values()}) == 1 and rank == 1:
        frame = pd.DataFrame({name: _plain(array) for name, array in arrays.items()})
    else:
        held = listed(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"{source.name} holds {held}. Save a matrix X and its labels y.")
    return open_frame(source, frame, declared_label=label, findings=Findings(format="npz"))


def _plain(array: np.ndarray) -> np.ndarray:
    plain = {"b": np.uint8, "S": str}.get(array.dtype.kind, array.dtype.newbyteorder("="))
    return array.astype(plain, copy=False)
