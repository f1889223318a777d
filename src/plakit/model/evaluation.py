"""Predictions against the true labels."""

from dataclasses import dataclass

import numpy as np

from plakit.data import Dataset
from plakit.support.doors import by_door, option
from plakit.support.errors import InputError
from plakit.text.phrases import listed


@dataclass(frozen=True)
class Evaluation:
    rows: int  # those that have a label
    errors: int

    @classmethod
    def of(cls, predicted: np.ndarray, dataset: Dataset) -> "Evaluation":
        labelled = require_labels(dataset).labelled
        return cls(int(labelled.sum()), int(((predicted != dataset.codes) & labelled).sum()))

    @property
    def error_rate(self) -> float:
        return self.errors / self.rows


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
