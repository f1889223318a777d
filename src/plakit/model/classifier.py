"""A trained classifier with all that it needs to predict from raw rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plakit.core.labels import codes_among
from plakit.core.matrix import BLOCK_ENTRIES, Matrix, row_blocks
from plakit.data import Dataset, Encoding
from plakit.learn.fit import Fit, Linear, classify, labels_at
from plakit.learn.settings import Settings
from plakit.learn.training import continuation, one_pass, train
from plakit.model.stored import fit_from_json, fit_to_json
from plakit.support.errors import InputError
from plakit.support.files import PathLike, read_document, write_document

FORMAT_VERSION = 1


@dataclass
class Model:
    """Made by `load_model`, by an estimator's `to_model`, or by `Model.trained_on`."""

    fit: Fit
    settings: Settings
    encoding: Encoding
    classes: np.ndarray

    @classmethod
    def trained_on(
        cls,
        dataset: Dataset,
        settings: Settings,
        earlier: "Model | None" = None,
        train: Callable[..., Fit] = train,
    ) -> "Model":
        """Train afresh, or go on from an `earlier` model whose encoding read the dataset."""
        if len(dataset.classes) < 2:
            raise InputError(
                f"{dataset.source}: every row has the label {dataset.classes[0]!r}, and training "
                "needs two classes. If the wrong column was taken, name the right one with --label."
            )
        start = None
        if earlier is None:
            x0 = dataset.x0
            settings = replace(settings, fit_intercept=x0 != 0, intercept_scaling=x0 or 1.0)
        else:
            start = continuation(earlier.plane, earlier.fit.states, earlier.settings, settings)
        rows = (
            (dataset.X, dataset.codes) if isinstance(dataset, Dataset) else (dataset.shards, None)
        )
        fit = train(*rows, len(dataset.classes), settings, start=start)
        classes = dataset.encoding.label_values if earlier is None else earlier.classes
        return cls(fit, settings, dataset.encoding, classes)

    @property
    def is_linear(self) -> bool:
        return isinstance(self.fit.classifier, Linear)

    @property
    def plane(self) -> Linear:
        """`intercept` and `coef`, for rows after the model's encoding and transforms."""
        if not self.is_linear:
            raise InputError(
                "A kernel model has no weight vector, so it cannot be trained further."
            )
        return self.fit.classifier

    def decision_function(self, rows: Any) -> np.ndarray:
        """Scores of raw rows: one a row for two classes, else one for each class."""
        scores = self.fit.classifier.scores(self.encoding.transform(rows))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, rows: Any) -> np.ndarray:
        """Labels of raw rows: an array, a list, a data frame or a sparse matrix."""
        return labels_at(self.classes, self.predict_codes(self.encoding.transform(rows)))

    def predict_codes(self, X: Matrix) -> np.ndarray:
        """Places in `classes`, for rows that are already encoded."""
        codes = np.empty(X.shape[0], np.min_scalar_type(-len(self.classes)))
        for start, stop in row_blocks(X, 8 * BLOCK_ENTRIES):  # all the scores might not fit
            codes[start:stop] = classify(self.fit.classifier, X[start:stop], self.settings.ties)
        return codes

    def count_wrong(self, dataset: Dataset) -> tuple[int, int]:
        """`count_wrong`, for a dataset that this model's encoding read."""
        return count_wrong(self.predict_codes(dataset.X), dataset)

    def partial_fit(self, rows: Any, labels: Any) -> "Model":
        """One more pass, over these raw rows. For plain and averaged perceptrons."""
        X, settings = self.encoding.transform(rows), one_pass(self.settings)
        codes = codes_among(self.classes, labels, X.shape[0])
        start = continuation(self.plane, self.fit.states, self.settings, settings)
        fit = train(X, codes, len(self.classes), settings, start=start)
        self.fit = replace(fit, n_updates=self.fit.n_updates + fit.n_updates)
        return self

    def save(self, path: PathLike) -> None:
        """Write a JSON file, whole or not at all."""
        settings = self.settings.parameters()
        del settings["trace"], settings["n_jobs"]
        fields = {
            "algorithm": self.settings.algorithm,
            "classes": self.classes.tolist(),
            **fit_to_json(self.fit),
            "settings": settings,
            "encoding": self.encoding.to_json(),
        }
        try:
            write_document(path, "model", FORMAT_VERSION, fields)
        except TypeError as error:
            raise InputError("Only labels that are text or numbers can be saved.") from error


def count_wrong(predicted: np.ndarray, dataset: Dataset) -> tuple[int, int]:
    """Wrong predictions, and the rows that have a label to compare with."""
    labelled = dataset.labelled
    return int(((predicted != dataset.codes) & labelled).sum()), int(labelled.sum())


def load_model(path: PathLike) -> Model:
    """Open a file from `pla train --model` or from an estimator's `save`."""
    with read_document(path, "model", FORMAT_VERSION) as fields:
        try:
            settings = Settings.of(fields["algorithm"], **fields["settings"])
        except InputError as error:
            raise ValueError("bad settings") from error
        encoding = Encoding.from_json(fields["encoding"])
        classes = np.array(fields["classes"])
        distinct = len(set(fields["classes"]))
        if classes.shape != (distinct,) or not 2 <= distinct == len(encoding.classes):
            raise ValueError("bad classes")
        if isinstance(settings.class_weight, list) and len(settings.class_weight) != distinct:
            raise ValueError("bad class weights")
        fit = fit_from_json(fields, settings, len(classes), len(encoding.feature_names))
        return Model(fit, settings, encoding, classes)
