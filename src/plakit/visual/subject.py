"""What a picture is of: a trained model and labelled rows, however the caller holds them."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import codes_among
from plakit.core.matrix import (
    Matrix,
    MatrixLike,
    entry_count,
    is_sparse,
    largest_magnitude,
    row_blocks,
)
from plakit.core.ties import mistakes
from plakit.data import Dataset, Encoding
from plakit.learn.fit import Classifier, Fit
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.model import Model
from plakit.model.classifier import Data
from plakit.support.errors import InputError
from plakit.text.outcomes import origin
from plakit.workflows.arrays import rounded_columns

_LEAST_OF_A_KIND = 30  # rows that a thinned picture keeps of each class, and of the wrong rows
_MOST_KERNEL_WORK = 2e8  # multiply-adds; with more, counting would take longer than drawing


class HasModel(Protocol):
    """A fitted estimator."""

    def to_model(self) -> Model: ...


Trained = Model | HasModel
Drawn = MatrixLike | Data


def is_trained(model: object) -> TypeGuard[Trained]:
    return isinstance(model, Model) or hasattr(model, "to_model")


def model_of(model: object) -> Model:
    if not is_trained(model):
        raise InputError("Pass a fitted plakit estimator or a Model, and then the data.")
    return model if isinstance(model, Model) else model.to_model()


def holds_labels(X: object, y: ArrayLike | None) -> TypeGuard[Data]:
    """Whether X is a whole table: a `Dataset`, a path, or a data frame with no y beside it."""
    return isinstance(X, Dataset | str | os.PathLike) or (y is None and hasattr(X, "columns"))


@dataclass(frozen=True)
class Subject:
    X: Matrix  # as the learner saw it
    codes: np.ndarray  # places in `classes`; -1 for a row with no known label
    classes: list[str]
    encoding: Encoding
    fit: Fit
    settings: Settings
    raw: Drawn  # the rows as the caller gave them
    raw_labels: ArrayLike | None = None
    # If one class is set against the rest: its code, and each row's code among all the classes.
    singled_out: tuple[int, np.ndarray] | None = None

    @classmethod
    def of(cls, model: Trained, X: Drawn, y: ArrayLike | None = None) -> "Subject":
        """`model` is a fitted estimator or a `Model`; X is a whole table, or rows labelled y."""
        model = model_of(model)
        if holds_labels(X, y):
            X = X if isinstance(X, Dataset) and _is_fitted_on(model, X) else model.read(X)
            encoding, matrix = X.encoding, X.X
            codes = np.full(X.n_rows, -1, np.int8) if X.codes is None else X.codes
        elif y is None:
            raise InputError("Pass the labels y after X, or a Dataset in place of both.")
        else:
            encoding, matrix = model.encoding, model.encoding.transform(X)
            if not matrix.shape[0]:
                raise InputError("X has no rows to draw.")
            codes = codes_among(model.classes, y, matrix.shape[0])
        return cls(matrix, codes, encoding.labels.names, encoding, model.fit, model.settings, X, y)

    @property
    def n_rows(self) -> int:
        return self.X.shape[0]

    @property
    def n_vectors(self) -> int:
        return 1 if len(self.classes) == 2 else len(self.classes)

    @property
    def is_linear(self) -> bool:
        return isinstance(self.fit.classifier, Linear)

    @property
    def has_intercept(self) -> bool:
        features = self.encoding.features  # under unit scaling, x0 is one of the columns
        return bool(features.x0 if features.scale == "unit" else self.settings.x0)

    @property
    def origin(self) -> str:
        return origin(self.fit, self.settings)

    def rounded_columns(self) -> list[str]:
        """The columns that lost digits on their way to X. With any, no verdict on X is shown."""
        if isinstance(self.raw, Dataset):
            return self.raw.rounded_columns
        is_raw = self.encoding.is_identity
        return rounded_columns(self.raw, largest_magnitude(self.X)) if is_raw else []

    def invented_columns(self) -> list[str]:
        """The columns whose gaps were filled unasked. They too rule out a verdict."""
        return self.raw.invented_columns if isinstance(self.raw, Dataset) else []

    def against_rest(self, code: int) -> "Subject":
        """The two-class problem of one class, with its own run."""
        return replace(self.one_class(code), fit=self.fit.runs[code])

    def one_class(self, code: int) -> "Subject":
        """These rows, labelled as one class and the rest."""
        codes = np.where(self.codes < 0, np.int8(-1), self.codes == code)
        classes = ["the rest", self.classes[code]]
        return replace(self, codes=codes, classes=classes, singled_out=(code, self.codes))

    @property
    def marks(self) -> np.ndarray:
        """Each row's place in `encoding.classes`. It keeps that colour and shape in any run."""
        return self.codes if self.singled_out is None else self.singled_out[1]

    def shade(self, code: int) -> int:
        """The colour of a class's region, as a place in the palette. "The rest" is grey."""
        return code if self.singled_out is None else [-1, self.singled_out[0]][code]

    @cached_property
    def wrong(self) -> np.ndarray | None:
        """Which rows the model gets wrong; None if a kernel would take long over them all."""
        classifier = self.fit.classifier
        if entry_count(self.X) * support_count(classifier) > _MOST_KERNEL_WORK:
            return None
        wrong = np.empty(self.n_rows, bool)
        for start, stop in row_blocks(self.X):
            scores = classifier.scores(self.X[start:stop])
            wrong[start:stop] = mistakes(scores, self.codes[start:stop], self.settings.ties)
        return wrong

    def sample(self, most: int, keep: ArrayLike = ()) -> np.ndarray:
        """About `most` rows, in order. They include `keep`, rare classes and some wrong rows."""
        chosen = evenly_drawn(self.n_rows, most)
        if len(chosen) == self.n_rows:
            return chosen
        seen = np.bincount(self.codes[chosen] + 1, minlength=len(self.classes) + 1)[1:]
        rare = np.flatnonzero(seen < _LEAST_OF_A_KIND)[: most // _LEAST_OF_A_KIND]
        parts = [chosen, np.asarray(keep, np.intp), *(_some(self.codes == code) for code in rare)]
        if self.wrong is not None and self.wrong[chosen].sum() < _LEAST_OF_A_KIND:
            parts.append(_some(self.wrong))
        return np.unique(np.concatenate(parts))

    def columns(self, rows: np.ndarray) -> np.ndarray:
        """Some rows in the user's own units: before any products or scaling."""
        plain = replace(self.encoding.features, poly=1, scale=None, centre=None, spread=None)
        if isinstance(self.raw, Dataset):
            block = plain.matrix(self.raw.table.take(rows))
        elif self.encoding.is_identity:
            block = self.X[rows]
        else:
            block = replace(self.encoding, features=plain).transform(self.raw)[rows]
        return np.array(block.toarray() if is_sparse(block) else block, np.float64)

    def encoded(self, columns: np.ndarray) -> Matrix:
        """The opposite of `columns`: any points, as the learner would see them."""
        width = columns.shape[1]
        features = replace(self.encoding.features, numeric=width, categories=[], means=None)
        return replace(Encoding.identity(width), features=features).transform(columns)


def support_count(classifier: Classifier) -> int:
    """The rows that a kernel machine compares each point with."""
    return 0 if isinstance(classifier, Linear) else classifier.support_vectors.shape[0]


def evenly_drawn(count: int, most: int) -> np.ndarray:
    """All of `count` places, or `most` of them at random: the same ones every time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def _some(mask: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(mask)
    return rows[evenly_drawn(len(rows), _LEAST_OF_A_KIND)]


def _is_fitted_on(model: Model, dataset: Dataset) -> bool:
    """Whether an estimator was given `dataset.X`, so that only the dataset knows the columns."""
    ours, theirs = model.encoding, dataset.encoding
    labels = np.array([-1, 1]) if theirs.labels.against_rest else theirs.label_values
    same_width = len(ours.feature_names) == dataset.X.shape[1]
    on_arrays = ours.is_identity and ours.schema.label is None and ours.schema.first_index is None
    return on_arrays and same_width and np.array_equal(model.classes, labels)
