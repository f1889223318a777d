"""Predictions made where the rows lie."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from plakit.core.matrix import Matrix
from plakit.distributed.collections import converted, in_whole_rows, width_of
from plakit.distributed.shards import Shard, Shards
from plakit.learn.fit import classify, labels_at
from plakit.support.errors import InputError


@dataclass(frozen=True)
class Predictor:
    """What a worker needs of an estimator. It uses one thread, as a task should."""

    classifier: Any
    classes: np.ndarray
    ties: str

    def scores(self, X: Matrix) -> np.ndarray:
        scores = self.classifier.scores(X, 1)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def labels(self, X: Matrix) -> np.ndarray:
        return labels_at(self.classes, classify(self.classifier, X, self.ties, 1))


def lazily(answer: Callable[[Matrix], np.ndarray], X: Any) -> da.Array:
    """`answer` of each partition, which gives a value or a row of values for each row."""
    nothing = answer(np.zeros((1, width_of(X))))[:0]
    array = in_whole_rows(X) if isinstance(X, da.Array) else X.to_dask_array()
    return array.map_blocks(
        partial(_predict, answer, nothing),
        chunks=(array.chunks[0], *nothing.shape[1:]),
        drop_axis=1 if nothing.ndim == 1 else None,
        meta=nothing,
    )


def accuracy(predictor: Predictor, rows: Shards, classes: np.ndarray) -> float:
    """On rows whose codes are places in `classes`."""
    if not rows.totals.any():
        raise InputError("The sample weights are all zero. Give some row a weight.")
    if len({isinstance(labels[0], str) for labels in (classes, predictor.classes)}) > 1:
        raise InputError(f"y holds {classes}, but the classes are {predictor.classes}.")
    return float(sum(rows.ask(_weight_right, predictor, classes)) / rows.totals.sum())


def _predict(
    answer: Callable[[Matrix], np.ndarray], nothing: np.ndarray, X: Any, block_id: Any = None
) -> np.ndarray:
    try:
        return answer(converted(X)) if X.shape[0] else nothing
    except InputError as error:
        raise InputError(f"In partition {block_id[0]}: {error}") from error


def _weight_right(block: Shard, predictor: Predictor, classes: np.ndarray) -> float:
    right = predictor.labels(block.X) == classes.take(block.codes)
    return float(right.sum() if block.weights is None else block.weights.sum(where=right))
