"""Predictions against the true labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plakit.data import Dataset
from plakit.data.encode.classes import Labels
from plakit.data.scratch import pieces
from plakit.support.doors import by_door, option
from plakit.support.errors import InputError
from plakit.text.evaluations import describe
from plakit.text.phrases import listed

Pairs = Counter[tuple[str, str]]
_MOST_CLASSES_IN_JSON = 1000  # their matrix takes 3 MB, and that of 10,000 classes 300 MB


@dataclass(frozen=True, repr=False)
class Evaluation:
    """How well a model predicts labelled rows, from `Model.evaluate`. Print it to see a table.

    >>> from plakit import load_example, train
    >>> result = train(load_example(), "pla").evaluate(load_example())
    >>> result.errors, result.baseline_errors, result.confusion.tolist()
    (0, 7, [[11, 0], [0, 7]])
    """

    labels: Labels
    counts: Pairs  # of rows, by true label and predicted class

    @classmethod
    def of(cls, predicted: np.ndarray, dataset: Dataset) -> "Evaluation":
        labels, table = require_labels(dataset).encoding.labels, dataset.table

        def name(spelling: str) -> str | None:
            if (code := labels.code(spelling)) >= 0:
                return labels.classes[code]
            return None if labels.is_absent(spelling) else spelling.strip()

        names = [*map(name, table.spellings)]
        return cls(labels, count_pairs(table.labels, names, predicted, labels.classes))

    def __str__(self) -> str:
        return "\n".join(describe(self))

    __repr__ = __str__

    @property
    def classes(self) -> list[str]:
        """The labels, in the order that `confusion`, `precision` and `recall` use."""
        return self.labels.classes

    @property
    def rows(self) -> int:
        """The number of rows that have a label."""
        return self.counts.total()

    @property
    def errors(self) -> int:
        """The number of wrong predictions."""
        return self.rows - int(self._right.sum())

    @property
    def error_rate(self) -> float:
        """The share of wrong predictions, from 0 to 1."""
        return self.errors / self.rows

    @property
    def baseline_errors(self) -> int:
        """The errors that you would make by always predicting the most common class."""
        return self.rows - int(self.class_rows.max())

    @property
    def confusion(self) -> np.ndarray:
        """Counts of rows, with a row for each true class and a column for each predicted one."""
        places = {label: place for place, label in enumerate(self.classes)}
        matrix = np.zeros((len(places), len(places)), np.int64)
        for (true, predicted), count in self.counts.items():
            if true in places:
                matrix[places[true], places[predicted]] = count
        return matrix

    @property
    def precision(self) -> np.ndarray:
        """The share of each class's predictions that are right; NaN if there are none."""
        with np.errstate(invalid="ignore"):
            return self._right / self._by_class(self._totals(1))

    @property
    def recall(self) -> np.ndarray:
        """The share of each class's rows that are predicted right; NaN if there are none."""
        with np.errstate(invalid="ignore"):
            return self._right / self.class_rows

    @cached_property
    def class_rows(self) -> np.ndarray:
        return self._by_class(self._totals(0))

    @property
    def unseen_labels(self) -> dict[str, int]:
        """The number of rows with each label that training never saw. They count as errors."""
        classes = set(self.classes)
        return {label: n for label, n in self._totals(0).items() if label not in classes}

    def to_json(self) -> dict[str, object]:
        is_small = len(self.classes) <= _MOST_CLASSES_IN_JSON
        ratios = {"precision": self.precision, "recall": self.recall}
        return {
            "confusion": self.confusion.tolist() if is_small else None,
            **({} if is_small else {"confusion_counts": [[*p, n] for p, n in self.counts.items()]}),
            **{
                name: np.where(np.isnan(r), np.array(None), r).tolist()
                for name, r in ratios.items()
            },
            "unseen_labels": self.unseen_labels,
        }

    @property
    def _right(self) -> np.ndarray:
        return np.array([self.counts[label, label] for label in self.classes])

    def _totals(self, side: int) -> Counter[str]:
        totals = Counter[str]()
        for pair, count in self.counts.items():
            totals[pair[side]] += count
        return totals

    def _by_class(self, totals: Counter[str]) -> np.ndarray:
        return np.array([totals[label] for label in self.classes])


def count_pairs(
    true: np.ndarray, names: Sequence[str | None], predicted: np.ndarray, classes: Sequence[str]
) -> Pairs:
    """`true` indexes `names`, where None is no label, and `predicted` indexes `classes`."""
    pairs, width = Pairs(), len(classes)
    for start, stop in pieces(len(true)):
        cells = true[start:stop].astype(np.int64) * width + predicted[start:stop]
        found, counts = np.unique(cells, return_counts=True)
        for cell, count in zip(found.tolist(), counts.tolist(), strict=True):
            if (name := names[cell // width]) is not None:
                pairs[name, classes[cell % width]] += count
    return pairs


def require_labels(dataset: Dataset) -> Dataset:
    """Refuse a dataset whose labels cannot be compared with its encoding's classes."""
    if dataset.codes is None or not dataset.labelled.any():
        way = by_door(command=option("test_labels"), python="model.encoding.read(path, labels=...)")
        raise InputError(
            f"{dataset.source} has no labels, so its rows can only be predicted. "
            f"If they are in a second file, name it with {way}."
        )
    if not dataset.can_be_scored:
        raise InputError(
            f"{dataset.source} has the labels {listed(dataset.findings.strange_labels)}, but the "
            f"model's classes are {listed(dataset.classes)}. Write them the same way in both files."
        )
    return dataset
