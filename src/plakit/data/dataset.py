"""Labelled rows of numbers, read from comma- or space-separated text or LIBSVM."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from plakit.errors import InputError
from plakit.matrix import Matrix, as_matrix


@dataclass
class Encoding:
    names: list[str]
    classes: list[str]
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def identity(cls, n_features: int, names: Any = None, classes: Any = ()) -> "Encoding":
        names = [f"x{j + 1}" for j in range(n_features)] if names is None else list(names)
        return cls(names, [str(label) for label in classes])

    @property
    def feature_names(self) -> Sequence[str]:
        return self.names

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Encoding":
        return cls(**fields)

    def read(self, path: Any, **overrides: Any) -> "Dataset":
        return read_dataset(path, **self.options)

    def transform(self, raw_rows: Any) -> Matrix:
        return as_matrix(raw_rows)

    def boundary(self, intercept: float, coef: np.ndarray) -> tuple[float, np.ndarray, list[str]]:
        return intercept, coef, self.names


@dataclass
class Dataset:
    X: Matrix
    codes: Any
    lines: np.ndarray
    encoding: Encoding
    source: str
    label_name: str = "label"
    x0: float = 1.0
    kept: np.ndarray | None = None
    inferred: dict[str, Any] = field(default_factory=dict)

    @property
    def classes(self) -> list[str]:
        return self.encoding.classes

    @property
    def y(self) -> np.ndarray:
        return np.array(self.classes)[self.codes]

    @property
    def feature_names(self) -> Sequence[str]:
        return self.encoding.feature_names

    def describe(self) -> list[str]:
        return [f"Read {self.X.shape[0]} rows and {self.X.shape[1]} features from {self.source}."]

    def where(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def split(self, train_rows: Any, test_rows: Any) -> tuple["Dataset", "Dataset"]:
        train, test = (
            replace(self, X=self.X[rows], codes=self.codes[rows], lines=self.lines[rows])
            for rows in (train_rows, test_rows)
        )
        return train, test


def read_dataset(
    path: Any, *, label: Any = None, ignore: Any = (), positive: Any = None, x0: float = 1.0
) -> Dataset:
    with open(path, encoding="utf-8", newline="\n") as stream:
        rows = {n: line.replace(",", " ").split() for n, line in enumerate(stream, 1)}
    rows = {n: cells for n, cells in rows.items() if cells}
    if not rows:
        raise InputError(f"{path} holds no data.")
    first = next(iter(rows.values()))
    names = None
    if ":" in first[-1]:
        from sklearn.datasets import load_svmlight_file

        X, labels = load_svmlight_file(path)[0], [cells[0] for cells in rows.values()]
    else:
        at = int(label or len(first)) - 1
        used = [j for j in range(len(first)) if j != at and str(j + 1) not in map(str, ignore)]
        if first[used[0]][0].isalpha():
            names = [first[j] for j in used]
            del rows[min(rows)]
        X = np.array([[float(cells[j]) for j in used] for cells in rows.values()])
        labels = [cells[at] for cells in rows.values()]
    if positive is not None:
        classes, codes = ["rest", positive], np.array(labels) == positive
    else:
        keys: Any = labels if labels[0][0].isalpha() else np.array(labels, float)
        _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
        classes = [labels[i] for i in firsts]
    encoding = Encoding.identity(X.shape[1], names, classes)
    encoding.options = {"label": label, "ignore": list(ignore), "positive": positive}
    lines = np.array(list(rows))
    return Dataset(as_matrix(X), codes.astype(np.int32), lines, encoding, os.fspath(path), x0=x0)
