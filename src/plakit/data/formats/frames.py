"""Tables whose columns have types: data frames, and what is read into them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from plakit.data.cells import any_number, is_missing
from plakit.data.formats.base import (
    BLOCK_CELLS,
    SAMPLE_ROWS,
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
        words, stored = [], exact or frame.get
        for place, column in enumerate(request.as_text):
            series = stored(column) if place in request.sentences else frame[column]
            codes, values = pd.factorize(
                series if series.dtype != object else np.array(_texts(series), object),
                use_na_sentinel=False,
            )
            words.append(Words(codes, _texts(pd.Series(values))))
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


def unreadable_columns(head: pd.DataFrame) -> dict[int, str]:
    """By position, what each column holds whose cells are neither numbers nor text."""
    found = {}
    for place in np.flatnonzero(head.dtypes == np.dtype(object)).tolist():
        cell = next(iter(head.iloc[:SAMPLE_ROWS, place].dropna()), "")
        if isinstance(cell, bytes):
            found[place] = "binary data"
        elif isinstance(cell, list | tuple | set | dict | np.ndarray):
            found[place] = "nested values, such as lists"
    return found


def is_time(dtype: Any) -> bool:
    return dtype.kind in "Mm" or isinstance(dtype, pd.PeriodDtype)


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


def as_pandas(frame: Any) -> pd.DataFrame:
    """A pandas, Polars or Arrow table, or rows of cells."""
    if hasattr(frame, "get_columns"):  # Polars, whose own conversion needs pyarrow
        return pd.DataFrame({column.name: _from_polars(column) for column in frame.get_columns()})
    if hasattr(frame, "collect") or hasattr(frame, "compute"):
        raise InputError("This data frame is lazy. Call its collect() or compute() first.")
    return frame.to_pandas() if hasattr(frame, "to_pandas") else pd.DataFrame(frame)


def _from_polars(column: Any) -> Any:
    if str(column.dtype).startswith(("Categorical", "Enum")):
        return pd.Categorical(column.to_list())
    if column.dtype.is_nested() or (column.dtype.is_integer() and column.null_count()):
        return pd.Series(column.to_list(), dtype=object)  # as floats, integers would lose digits
    return column.to_numpy()


def text_columns(frame: pd.DataFrame) -> list[int]:
    """The places of the categorical columns and of those with words. The rest must be numbers."""
    found = []
    for place, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "fiub" and not column.hasnans:
            continue
        numbers = [any_number(cell) for cell in set(_texts(column)) if not is_missing(cell)]
        if is_time(column.dtype) or infer_dtype(column).startswith(("date", "time")):
            raise InputError(f"X has dates or times in column {name!r}. Turn them into numbers.")
        has_words = None in numbers and not all(isinstance(cell, Number) for cell in column)
        if column.dtype == "category" or has_words:
            found.append(place)
        elif any(map(is_missing, _texts(column))):
            raise InputError(f"X has NaN or missing numbers in column {name!r}. Fill or drop them.")
    return found


def open_frame(source: Source, rows: Any, **fields: Any) -> FrameFile:
    frame = as_pandas(rows)
    named = any(isinstance(name, str) for name in frame.columns)
    sample, kinds = sample_of(frame), list(enumerate(frame.dtypes))
    return FrameFile(
        source=source,
        frame=frame.set_axis(range(frame.shape[1]), axis=1),
        names=[str(name).strip() for name in frame.columns] if named else None,
        width=frame.shape[1],
        sample=sample,
        floats=frozenset(j for j, kind in kinds if kind in ("f4", "f8")),
        declared_text=frozenset(j for j, kind in kinds if isinstance(kind, pd.CategoricalDtype)),
        unreadable=unreadable_columns(frame),
        declared_dates=frozenset(j for j, kind in kinds if is_time(kind)),
        complete=len(frame) <= sample_size(frame.shape[1]),
        **fields,
    )
