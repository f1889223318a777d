"""All that a model remembers of its training file, so that it can read raw rows."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.matrix import BLOCK_ENTRIES, Matrix, as_matrix, is_sparse, row_blocks
from plakit.data.dataset import Dataset
from plakit.data.encode.classes import Labels, typed
from plakit.data.encode.features import Features, Intercept, Names
from plakit.data.findings import Findings
from plakit.data.infer.schema import Schema
from plakit.data.options import Missing
from plakit.data.planning import plan_like
from plakit.data.scratch import as_sparse, assemble_csr
from plakit.data.sources import Readable, Source
from plakit.data.survey import Gaps, Place, RowRules, usable_rows
from plakit.data.table import Partition, Table, entries_where, read_table
from plakit.support.doors import option
from plakit.support.errors import InputError, warn_of_reading
from plakit.text.notes import guesses

_IN_MEMORY = "X"  # what messages call rows that were passed from Python


@dataclass(frozen=True, eq=False)
class Encoding:
    """How a table's columns become numbers. Every `Dataset` and `Model` has one, as `encoding`.

    >>> from plakit import read_dataset
    >>> encoding = read_dataset("examples/seeds.csv", missing="drop").encoding
    >>> list(encoding.feature_names)
    ['water', 'light', 'soil=clay', 'soil=loam', 'soil=sand']
    """

    schema: Schema
    labels: Labels
    features: Features
    missing: Missing | None = None

    @classmethod
    def identity(
        cls, n_features: int, names: Iterable[object] | None = None, classes: Iterable[object] = ()
    ) -> "Encoding":
        """For a model fitted on numbers as they are."""
        names = None if names is None else [str(name) for name in names]
        schema = Schema(width=n_features, numeric=range(n_features), names=names)
        return cls(schema, Labels([str(label) for label in classes]), Features(numeric=n_features))

    @property
    def classes(self) -> list[str]:
        """The sorted labels, spelled as in the training file."""
        return self.labels.classes

    @property
    def label_values(self) -> np.ndarray:
        """The classes as Python sees them: numbers if all of them are."""
        return typed(self.classes)

    @property
    def has_names(self) -> bool:
        return self.schema.names is not None

    @property
    def is_identity(self) -> bool:
        """Whether the matrix is the file's numeric columns as they stand."""
        features = self.features
        return not (
            features.categories or features.poly > 1 or features.scale or self.missing == "mean"
        )

    @property
    def feature_names(self) -> Sequence[str]:
        """The name of each feature."""
        return _listed_if_few(self._names())

    def _names(self) -> Names:
        schema = self.schema
        text = [schema.name(column) for column in schema.text]
        return self.features.names(lambda place: schema.name(schema.numeric[place]), text)

    def boundary(
        self, intercept: Intercept, coef: ArrayLike
    ) -> tuple[Intercept, np.ndarray, Sequence[str]]:
        """A hyperplane of the encoded matrix in the user's own units, and its columns' names."""
        intercept, coef = self.features.unscaled(intercept, np.asarray(coef, np.float64))
        names = Names(coef.shape[-1], self._names().__getitem__)
        return intercept, coef, _listed_if_few(names)

    def read(self, path: Readable, **overrides: Any) -> Dataset:
        """Read a test file or new rows in the same way as the training file. Return a `Dataset`.

        Args:
            path: a file or a data frame, with or without labels.
            overrides: `missing`, and the parameters of `read_dataset` for the file's format.

        >>> from plakit import read_dataset
        >>> encoding = read_dataset("examples/seeds.csv", missing="drop").encoding
        >>> encoding.read("examples/seeds-new.csv", missing="drop").X.shape
        (3, 5)
        """
        return plan_like(self, path, overrides).read()

    def with_indices(self, more: np.ndarray) -> "Encoding":
        """With a feature for each of these LIBSVM indices too. The new ones were 0 until now."""
        schema, features = self.schema, self.features
        indices = np.union1d(schema.numeric, more)
        width = max(schema.width, int(indices[-1]) + 1 - (schema.first_index or 0))
        grown = replace(self, schema=replace(schema, numeric=indices.tolist(), width=width))
        means, spread = (
            None if vector is None else grown.carried_over(vector, self, fill)
            for vector, fill in [(features.means, 0.0), (features.spread, 1.0)]
        )
        features = replace(features, numeric=len(indices), means=means, spread=spread)
        return replace(grown, features=features)

    def carried_over(self, coef: np.ndarray, earlier: "Encoding", fill: float = 0.0) -> np.ndarray:
        """Weights for an `earlier` encoding's features, with `fill` for those added since."""
        if len(self.schema.numeric) == len(earlier.schema.numeric):
            return coef
        added = np.setdiff1d(self.schema.numeric, earlier.schema.numeric)
        return np.insert(coef, np.searchsorted(earlier.schema.numeric, added), fill, axis=-1)

    def usable(self, table: Table, missing: Missing | None) -> Table:
        """The rows of another file that can be predicted. Its columns must be ours."""
        gaps_in: tuple[Place, ...] = ("numbers", "text") if missing == "drop" else ()
        if self.features.means is None and missing != "error":
            gaps_in += ("numbers",)  # any number put in its place could mislead
        labels, values = self.labels, self.features.kept_words
        table = usable_rows(
            table, RowRules(labels.only, labels.match_case, gaps_in, labels.classes, values)
        )
        if missing == "error" and (gaps := Gaps.of(table, self.schema)).total:
            raise InputError(
                gaps.message(f"Fill it in, or leave out {option('missing', 'error')}.")
            )
        return table

    def transform(self, raw_rows: Any) -> Matrix:
        """Return the matrix of features for some rows.

        Args:
            raw_rows: an array, a list, a data frame or a sparse matrix with the columns of the
                training file. It does not need the label or the columns that were left out.

        >>> from plakit import read_dataset
        >>> encoding = read_dataset("examples/seeds.csv", missing="drop").encoding
        >>> encoding.transform([["loam", 7.5, 12]]).tolist()
        [[7.5, 12.0, 0.0, 1.0, 0.0]]
        """
        X, kept = self.transform_usable(raw_rows)
        if kept is not None:
            raise InputError(
                f"{_IN_MEMORY}, row {kept.argmin()}: a value is missing, and this model has no "
                "column mean to fill it with. Fill it in, or train again."
            )
        return X

    def transform_usable(self, raw_rows: Any) -> tuple[Matrix, np.ndarray | None]:
        """As `transform`, less rows whose gaps cannot be filled; and which are left, if not all."""
        if self._are_encoded(raw_rows):  # the short way matters to a stream of single rows
            return as_matrix(raw_rows), None
        table = self._table_of(raw_rows)
        gaps = Gaps.of(table, self.schema)
        if self.features.means is None:
            table = usable_rows(table, RowRules(gaps_in=["numbers"]))
            found = Findings(dropped=table.dropped)
        else:
            found = Findings(filled=gaps.total, filled_columns=gaps.titles(self.schema))
        if gaps.total and self.missing != "mean":
            warn_of_reading(f"{_IN_MEMORY}: {' '.join(guesses(self, found))}")
        return self.features.matrix(table), table.kept

    def _are_encoded(self, rows: Any) -> bool:
        """Whether these are a few rows of finite floats, which the model takes as they are."""
        if not (type(rows) is np.ndarray or (is_sparse(rows) and rows.format == "csr")):
            return False
        values = np.asarray(rows.data if is_sparse(rows) else rows)
        return (
            rows.shape[1:] == (len(self.schema.numeric),)
            and (self.is_identity and not self.schema.text)
            and (values.dtype.kind == "f" and values.size <= BLOCK_ENTRIES)
            and np.count_nonzero(np.isfinite(values)) == values.size
        )

    def _table_of(self, rows: Any) -> Table:
        schema = self.schema
        if not (is_sparse(rows) or hasattr(rows, "columns") or isinstance(rows, np.ndarray)):
            try:
                rows = np.array(rows, object if schema.text else None)
            except ValueError:
                raise InputError(f"The rows of {_IN_MEMORY} differ in length.") from None
        if schema.is_one_text and rows.ndim == 1:
            rows = np.array(rows, object)[:, None]  # a list of sentences
        if not hasattr(rows, "columns"):
            if rows.ndim != 2 or (rows.dtype.kind not in "OUS" and not schema.text):
                rows = as_matrix(rows)
                has_every_index = schema.first_index is not None and rows.shape[1] == schema.width
                if rows.shape[1] == len(schema.numeric) or is_sparse(rows) or has_every_index:
                    return self._table_of_numbers(rows)
            if is_sparse(rows):
                raise InputError("This model reads text columns, which a sparse matrix lacks.")
        from plakit.data.formats.frames import open_frame

        file = open_frame(Source(_IN_MEMORY, 0), rows, first_row=0)
        if not len(file.frame):
            raise InputError(f"{_IN_MEMORY} has no rows.")
        if schema.label is None and not (schema.names and file.names):
            self._require_width(file.width)
        request = schema.match(file, self.labels.is_class)._replace(label=None)
        return read_table([Partition(file, request)], 0, limited=False)

    def _table_of_numbers(self, X: Matrix) -> Table:
        blocks = (
            X.data[X.indptr[a] : X.indptr[b]] if is_sparse(X) else X[a:b] for a, b in row_blocks(X)
        )
        has_gaps = not all(np.isfinite(values).all() for values in blocks)
        for found, _ in entries_where(X, np.isinf) if has_gaps else []:
            raise InputError(f"{_IN_MEMORY} holds infinity in row {found[0]}. Correct it.")
        rows, first = X.shape[0], self.schema.first_index
        text, labels = np.empty((rows, 0), np.int32), np.broadcast_to(np.int32(0), rows)
        table = Table(
            X, text, [], labels, [""], np.arange(rows), [_IN_MEMORY], None, "row", has_gaps
        )
        if first is None or X.shape[1] == len(self.schema.numeric):
            self._require_width(X.shape[1])
            return table
        # As in a LIBSVM file, there may be more or fewer indices than in training.
        X = as_sparse(X)
        shifted = assemble_csr(X.data, X.indices + first, X.indptr, width=X.shape[1] + first)
        return replace(table, numbers=shifted).with_indices(self.schema.numeric)

    def _require_width(self, width: int) -> None:
        if width != (takes := len(self.schema.numeric)):
            raise InputError(f"{_IN_MEMORY} has {width} features, but the model takes {takes}.")

    def to_json(self) -> dict[str, Any]:
        names = self.feature_names
        return {
            "feature_names": names if isinstance(names, list) else None,  # for people to read
            "columns": self.schema.to_json(),
            "labels": asdict(self.labels),
            "features": self.features.to_json(),
            "missing": self.missing,
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Encoding":
        schema = Schema.from_json(fields["columns"])
        features = Features.from_json(fields["features"])
        labels, missing = Labels(**fields["labels"]), fields["missing"]
        if not (
            (features.numeric, len(features.categories)) == (len(schema.numeric), len(schema.text))
            and features.sentences == schema.sentences
            and all(type(label) is str for label in labels.classes + labels.only)
            and missing in (None, "drop", "mean")
            and (missing != "mean" or features.means is not None or schema.first_index is not None)
            and type(labels.match_case) is bool
        ):
            raise ValueError("the parts of the encoding do not fit together")
        return cls(schema, labels, features, missing)


def _listed_if_few(names: Names) -> Sequence[str]:
    """A list is friendlier, but millions of names would fill the memory and the model file."""
    return list(names) if len(names) <= 10_000 else names
