"""X and y from Python, dressed as a dataset, so that a proof treats them as it does a file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np

from plakit.core.labels import require_classes
from plakit.core.matrix import Matrix, as_matrix, largest_magnitude
from plakit.data import BaseDataset, Dataset, Encoding
from plakit.data.dataset import RowNumbers
from plakit.data.encode.classes import Labels
from plakit.data.encode.moments import Moments
from plakit.data.findings import Findings
from plakit.data.reading import plan_reading
from plakit.separability.source import RowSource
from plakit.support.errors import InputError
from plakit.text.proofs import rounding_refusal


class ArrayDataset(BaseDataset):
    """Its rows count from 0."""

    source, unit, findings = "X", "row", Findings()

    def __init__(self, X: object, y: object, classes: np.ndarray, rows: RowSource) -> None:
        require_classes(classes)
        self._rows, width = rows, len(rows.extent) - 1
        self._identity: Callable[[], Encoding]
        names: Sequence[str] | None
        if isinstance(X, Dataset):  # from `with_text_encoded`
            self._rounded, read = X.rounded_columns, X.encoding
            names, width = read.schema.names and read.schema.names[:-1], read.schema.width - 1
            self._identity = partial(replace, read, labels=Labels([*map(str, classes.tolist())]))
            text = {"categorical": X.options["categorical"]}
        else:
            # Found now, as X may change. On a cluster, `unrounded_matrix` has refused any.
            self._rounded = rounded_columns(X, rows.extent.max()) if rows.whole else []
            names, text = _column_names(X), {}
            self._identity = partial(Encoding.identity, width, names, classes.tolist())
        label = getattr(y, "name", None)
        # A certificate finds these columns in a file by their names, or else as X and then y.
        if names and isinstance(label, str) and hasattr(y, "to_frame"):
            self.options = {"label": label, "features": names, "x0": rows.x0} | text
        else:
            self.options = {"label": width + 1, "features": f"1-{width}", "x0": rows.x0} | text

    @cached_property
    def encoding(self) -> Encoding:  # type: ignore[override]  # few verdicts need it
        encoding = self._identity()
        return replace(encoding, features=replace(encoding.features, x0=self._rows.x0))

    @property
    def rounded_columns(self) -> list[str]:
        return self._rounded

    @property
    def n_rows(self) -> int:
        return self._rows.count

    @property
    def moments(self) -> Moments:
        return self._rows.moments

    def codes_of(self, rows: RowNumbers) -> np.ndarray:
        return self._rows.look_up("codes", np.asarray(rows))

    def lines_of(self, rows: RowNumbers) -> np.ndarray:
        return np.asarray(rows)

    def files_of(self, rows: RowNumbers) -> None:
        return None

    def encoded_by(self, encoding: Encoding) -> BaseDataset:
        raise TypeError("Arrays are taken as they are, so they have no other encoding.")

    def describe(self) -> list[str]:
        return []


def with_text_encoded(X: Any) -> Any:
    """X itself or, for a data frame with text, a dataset in which every column is a feature."""
    if not hasattr(type(X), "columns"):
        return X
    from plakit.data.formats.frames import as_pandas, text_columns

    frame = as_pandas(X)
    if not (len(frame) and (text := text_columns(frame))):
        return X
    # The reader needs a label column. The real labels are kept apart, as they are for numbers.
    width, names = frame.shape[1], _column_names(frame)
    frame = frame.set_axis(range(width), axis=1).assign(label=np.arange(len(frame)) % 2)
    frame.columns = [*names, ""] if names else range(width + 1)
    categorical = [names[j] if names else j + 1 for j in text]
    roles = {"label": width + 1, "features": f"1-{width}", "categorical": categorical}
    return plan_reading(frame, missing="error", **roles).read()


def one_column(y: Any) -> Any:
    """Labels of shape (n, 1), as a formula gives them, in one dimension."""
    try:
        if len(shape := np.shape(y)) != 2 or shape[1] != 1:
            return y
    except ValueError:  # rows of different lengths, which are refused later
        return y
    if hasattr(y, "iloc"):
        return y.iloc[:, 0]
    return np.asarray(y.toarray() if hasattr(y, "toarray") else y)[:, 0]


def user_matrix(X: object) -> Matrix:
    if isinstance(X, Dataset):
        return X.X
    if np.ma.is_masked(X):
        raise InputError("X has masked entries. Fill or drop them.")
    try:
        rows = as_matrix(X)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"X must be a table of numbers, with none missing: {error}.") from error
    if not rows.shape[0]:
        raise InputError("X has no rows.")
    return rows


def unrounded_matrix(X: Any) -> Matrix:
    """X as a finite matrix of the very same numbers."""
    rows = user_matrix(X)
    refuse_rounded(rounded_columns(X, largest_magnitude(rows)))
    return rows


def refuse_rounded(columns: Sequence[str]) -> None:
    if columns:
        raise InputError(rounding_refusal(columns))


def rounded_columns(X: Any, largest: float) -> list[str]:
    """The titles of the columns with a number that float64 changes. `largest` is max |X|."""

    def is_safe(dtype: object) -> bool:
        kinds = "fb" if largest >= 2**53 else "fbiu"
        return isinstance(dtype, np.dtype) and dtype.kind in kinds and dtype.char != "g"

    pieces: Iterable[tuple[np.ndarray, np.ndarray | int]]  # values, and the columns they are in
    if hasattr(X, "iloc"):
        unsafe = (j for j, dtype in enumerate(X.dtypes) if not is_safe(dtype))
        pieces = ((X.iloc[:, j].to_numpy(), j) for j in unsafe)
    elif hasattr(X, "get_columns"):
        pieces = ((column.to_numpy(), j) for j, column in enumerate(X.get_columns()))
    elif hasattr(X, "tocsr"):
        pieces = [] if is_safe(X.dtype) else [((rows := X.tocsr()).data, rows.indices)]
    else:  # in a list that also holds floats, NumPy itself would round the long integers
        values = np.asarray(X, object if largest >= 2**53 and not hasattr(X, "dtype") else None)
        pieces = [(values, np.arange(values.shape[1]))]

    found, names = set(), _column_names(X)
    for values, columns in pieces:
        if not is_safe(values.dtype):
            chosen = np.abs(values) >= 2**53 if values.dtype.kind in "iu" else values == values
            places = np.broadcast_to(columns, values.shape)[chosen].tolist()
            for value, j in zip(values[chosen], places, strict=True):
                if j not in found and _is_rounded(value):
                    found.add(j)
    return [f"column {names[j]!r}" if names else f"X[:, {j}]" for j in sorted(found)]


def _is_rounded(value: Any) -> bool:
    """Whether a number differs from its float's shortest decimal form, which a proof is about."""
    if isinstance(value, float | np.floating | np.bool_) and value == np.float64(value):
        return False
    meant = Decimal(repr(float(value)))
    if isinstance(value, str | bytes | np.floating):
        return meant != Decimal(value.decode() if isinstance(value, bytes) else str(value))
    return bool(meant != (int(value) if isinstance(value, Integral) else value))


def _column_names(X: object) -> Sequence[str] | None:
    design = getattr(X, "model_spec", None), getattr(X, "design_info", None)  # formulaic, patsy
    known = [getattr(X, "columns", None), *(getattr(d, "column_names", None) for d in design)]
    names = next((list(each) for each in known if each is not None), [])
    return names if names and all(isinstance(name, str) for name in names) else None
