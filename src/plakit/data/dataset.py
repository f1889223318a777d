"""Labelled rows, ready to learn from."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.matrix import Matrix
from plakit.data.encode.classes import typed
from plakit.data.encode.moments import Moments
from plakit.data.findings import Findings
from plakit.data.fitting import LocalTables, fit_features, survey_of
from plakit.data.scratch import mapped
from plakit.data.table import Table
from plakit.support.errors import InputError
from plakit.text.notes import describe, notes

if TYPE_CHECKING:
    from plakit.data.encoding import Encoding

RowNumbers = np.ndarray | list[int]
# An array, or None for rows without labels. With `Any` in the place of None, a type checker knows
# the array's members, and does not make every user of a training file test for None.
LabelArray = np.ndarray | Any


class BaseDataset(ABC):
    """What is known of a dataset wherever its rows are: here, or on a cluster."""

    encoding: "Encoding"
    source: str
    findings: Findings
    # The arguments of `read_dataset` that were not at their defaults. A certificate records them.
    options: Mapping[str, object] = {}

    @property
    def partitions(self) -> int:
        """How many a cluster holds it in; 0 if it is here."""
        return 0

    @property
    @abstractmethod
    def n_rows(self) -> int: ...

    @property
    @abstractmethod
    def unit(self) -> str:
        """What `lines_of` counts: "line" in a text file, "row" in others, or "point"."""

    @abstractmethod
    def codes_of(self, rows: RowNumbers) -> np.ndarray: ...

    @abstractmethod
    def lines_of(self, rows: RowNumbers) -> np.ndarray: ...

    @abstractmethod
    def files_of(self, rows: RowNumbers) -> list[str] | None:
        """The file of each row, if there are several."""

    @property
    @abstractmethod
    def moments(self) -> Moments:
        """Of the encoded columns."""

    @property
    @abstractmethod
    def rounded_columns(self) -> list[str]:
        """The titles of the feature columns in which float64 lost digits that could matter.

        A proof would be about other numbers than the file's.
        """

    @property
    def invented_columns(self) -> list[str]:
        """The titles of the columns whose gaps were filled, though nobody asked for that."""
        return [] if "missing" in self.findings.asked else self.findings.filled_columns

    @property
    def is_exact(self) -> bool:
        """Whether X holds the file's own numbers, so that a proof about X is one about the file."""
        return not (self.rounded_columns or self.invented_columns)

    def influence(self, coef: np.ndarray) -> np.ndarray:
        """How far each feature moves a score: its weight times its standard deviation.

        `coef` is for encoded rows. Unlike a weight, influence does not depend on a column's unit.
        """
        with np.errstate(all="ignore"):
            return (np.abs(coef) * self.moments.deviation)[..., : self.n_features]

    @abstractmethod
    def encoded_by(self, encoding: "Encoding") -> "BaseDataset":
        """The same rows under another encoding of the same columns."""

    def __repr__(self) -> str:
        return f"<Dataset: {self.describe()[0]}>"

    @property
    def classes(self) -> list[str]:
        """The sorted labels, spelled as in the file. The class of `positive` comes second."""
        return self.encoding.classes

    @cached_property
    def feature_names(self) -> Sequence[str]:
        """The name of each feature. A category's name is like `soil=clay`."""
        return self.encoding.feature_names

    @property
    def n_features(self) -> int:
        """The number of features, without x0."""
        return self.encoding.features.count

    @property
    def label_name(self) -> str:
        """The name of the label column."""
        schema = self.encoding.schema
        return schema.names[schema.label] if schema.names and schema.label is not None else "label"

    @property
    def x0(self) -> float:
        """The constant input of every row. 0 means no intercept."""
        return self.encoding.features.learner_x0

    @property
    def inferred(self) -> dict[str, Any]:
        """What was detected about the file, as a dict."""
        return dict(vars(self.findings))

    def describe(self) -> list[str]:
        """The `notes`, joined into one or two paragraphs."""
        return describe(self.source, self.n_rows, self.encoding, self.findings)

    @property
    def notes(self) -> list[str]:
        """Sentences that say what was read, guessed and left out."""
        return notes(self.source, self.n_rows, self.encoding, self.findings)

    @property
    def label_column(self) -> str | None:
        """Its name, which is x and its position if there is no header. LIBSVM has none."""
        schema = self.encoding.schema
        return None if schema.label is None else schema.name(schema.label)

    @property
    def left_out(self) -> list[str]:
        """The names of the columns that are neither the label nor features."""
        return list(map(self.encoding.schema.name, self.encoding.schema.unused))

    @property
    def roles(self) -> dict[str, object]:
        """The arguments of `read_dataset` that give each column its role, with no guessing."""
        schema = self.encoding.schema
        if not self.findings.label_chosen:
            return {}
        return schema.as_options() | {"match_case": self.encoding.labels.match_case}

    def where(self, row: int) -> str:
        """Say where a row is in its file.

        Args:
            row: the row, counted from 0.

        >>> from plakit import read_dataset
        >>> read_dataset("examples/pumps.csv").where(0)
        'line 2'
        """
        place, files = f"{self.unit} {self.lines_of([row])[0]}", self.files_of([row])
        return f"{place} of {files[0]}" if files else place


@dataclass(eq=False, repr=False)
class Dataset(BaseDataset):
    """A table as numbers and labels, from `read_dataset`.

    Data that does not fit in memory is kept in temporary files.

    Attributes:
        X: the features, as float64. It is a sparse matrix for LIBSVM files, for words, and for
            hundreds of categories.
        codes: the position of each row's label in `classes`.
        encoding: how the columns became numbers. Its `read(path)` and `transform(rows)` encode
            other data in the same way.

    >>> from plakit import read_dataset
    >>> data = read_dataset("examples/pumps.csv")
    >>> data.n_rows, data.feature_names, data.classes
    (10, ['pressure', 'vibration'], ['sound', 'worn'])
    """

    X: Matrix  # finite
    codes: LabelArray  # each row's place in `classes`, or -1 if it has none
    encoding: "Encoding"
    table: Table  # the same rows before encoding
    source: str
    findings: Findings = field(default_factory=Findings)

    @classmethod
    def of(
        cls, table: Table, encoding: "Encoding", source: str, inferred: Findings | dict[str, Any]
    ) -> "Dataset":
        findings = inferred if isinstance(inferred, Findings) else Findings(**inferred)
        labels, codes = encoding.labels, None
        if not all(map(labels.is_absent, table.spellings)) or not len(table):
            places = np.array([labels.code(spelling) for spelling in table.spellings], np.int32)
            codes = mapped(table.labels, places.take, np.int32)
        return cls(encoding.features.matrix(table), codes, encoding, table, source, findings)

    def encoded_by(self, encoding: "Encoding") -> "Dataset":
        return Dataset.of(self.table, encoding, self.source, self.findings)

    @cached_property
    def y(self) -> LabelArray:
        """The labels: numbers if all of them are numbers, else text. With `positive`, +1 and -1."""
        labels = self.encoding.labels
        if self.codes is None:
            return None
        if labels.against_rest:
            return mapped(self.codes, np.array([-1, 1, 0]).take, np.int64)
        codes = [labels.code(spelling) for spelling in self.table.spellings]
        used = np.zeros(len(codes), bool)
        used[self.table.labels] = True
        words = [
            self.classes[code] if code >= 0 or not is_used else spelling.strip()
            for code, spelling, is_used in zip(codes, self.table.spellings, used, strict=True)
        ]
        values = typed([*words, *self.classes])
        if values.dtype == object:
            return values[self.table.labels]
        return mapped(self.table.labels, values.take, values.dtype)

    @cached_property
    def labelled(self) -> np.ndarray:
        """Which rows have a label, seen in training or not. In a training file, all have."""
        absent = np.array(list(map(self.encoding.labels.is_absent, self.table.spellings)), bool)
        return ~absent[self.table.labels]

    @property
    def can_be_scored(self) -> bool:
        """Whether it has labels, and they are not placeholders or another coding of the classes."""
        return self.codes is not None and not self.findings.recoded_labels

    @property
    def lines(self) -> np.ndarray:
        """The file line of each row, from 1. In a workbook or an array, the row number."""
        return self.table.lines

    @property
    def kept(self) -> np.ndarray | None:
        """Which of the file's rows these are; None if they are all."""
        return self.table.kept

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return len(self.table)

    @property
    def unit(self) -> str:
        return self.table.unit

    @cached_property
    def moments(self) -> Moments:
        return Moments.estimated(self.X)

    @property
    def rounded_columns(self) -> list[str]:
        """The columns whose numbers have more digits than float64 can hold."""
        return self.encoding.schema.numeric_titles(self.table.rounded)

    def codes_of(self, rows: RowNumbers) -> np.ndarray:
        return self.codes[rows]

    def lines_of(self, rows: RowNumbers) -> np.ndarray:
        return self.table.lines[rows]

    def files_of(self, rows: RowNumbers) -> list[str] | None:
        table = self.table
        return None if table.file_of is None else [table.files[k] for k in table.file_of[rows]]

    def require_known_labels(self) -> None:
        """For training under an encoding that was fitted on other rows."""
        if len(self.codes) and self.codes.min() < 0:
            place = self.table.place(int(self.codes.argmin()))
            raise InputError(f"{place}: the model has no class for this label, or it is blank.")

    def split(self, train_rows: ArrayLike, test_rows: ArrayLike) -> tuple["Dataset", "Dataset"]:
        """Return two datasets, for training and for testing.

        Both use the categories, means and scales of the training part only.

        Args:
            train_rows, test_rows: the rows of each part, counted from 0.

        >>> from plakit import read_dataset
        >>> training, test = read_dataset("examples/pumps.csv").split(range(8), [8, 9])
        >>> training.n_rows, test.n_rows
        (8, 2)
        """
        train, test = (
            replace(self.table.take(np.asarray(rows)), kept=None)
            for rows in (train_rows, test_rows)
        )
        tables, schema, whole = LocalTables([train]), self.encoding.schema, self.encoding.features
        features = fit_features(whole, schema, tables, survey_of(tables, schema), whole.kept_words)
        encoding = replace(self.encoding, features=features)
        return (
            Dataset.of(train, encoding, self.source, self.findings),
            Dataset.of(test, encoding, self.source, self.findings),
        )
