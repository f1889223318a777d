"""A model's predictions, made where the rows lie."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import dask.array as da
import numpy as np

from plakit.core.matrix import Matrix
from plakit.distributed.cluster_backend import DistributedExamples
from plakit.distributed.collections import Collection, converted, in_whole_rows, width_of
from plakit.learn.backends import LocalExamples
from plakit.learn.fit import AutoFit, Fit
from plakit.model import Model
from plakit.support.errors import InputError

Method = Callable[[Model, Matrix, int], np.ndarray]  # it gets one thread, as a task should


@dataclass(frozen=True)
class ClusterPredictions:
    model: Model
    X: Collection

    @classmethod
    def of(cls, model: Model, X: object) -> "ClusterPredictions":
        """Workers get just what predicts, and not what training would go on from."""
        fit = Fit(model.fit.classifier, model.fit.stop_reason, 0, 0, 0)
        if model.choice:
            fit = AutoFit.of(fit, separable=None, choice=model.choice)
        return cls(replace(model, fit=fit), X)

    def lazily(self, method: Method) -> Collection:
        """A Dask array, with a value or a row of values for each row."""
        nothing = method(self.model, np.zeros((1, width_of(self.X))), 1)[:0]
        array = in_whole_rows(self.X) if isinstance(self.X, da.Array) else self.X.to_dask_array()
        return array.map_blocks(
            partial(_predict, partial(method, self.model), nothing),
            chunks=(array.chunks[0], *nothing.shape[1:]),
            drop_axis=1 if nothing.ndim == 1 else None,
            meta=nothing,
        )

    def accuracy(self, examples: DistributedExamples, classes: np.ndarray) -> float:
        """On examples whose codes are places in `classes`."""
        total = examples.shards.totals.sum()
        if not total:
            raise InputError("The sample weights are all zero. Give some row a weight.")
        if len({isinstance(labels[0], str) for labels in (classes, self.model.classes)}) > 1:
            raise InputError(f"y holds {classes}, but the classes are {self.model.classes}.")
        return float(sum(examples.ask(partial(_weight_right, self.model, classes))) / total)


def _predict(
    answer: Callable[[Matrix, int], np.ndarray],
    nothing: np.ndarray,
    X: Collection,
    block_id: tuple[int, ...] = (0,),
) -> np.ndarray:
    try:
        return answer(converted(X), 1) if X.shape[0] else nothing
    except InputError as error:
        raise InputError(f"In partition {block_id[0]}: {error}") from error


def _weight_right(model: Model, classes: np.ndarray, part: LocalExamples) -> float:
    right = model.labels_of(part.X, 1) == classes.take(part.codes)
    return float(right.sum() if part.sample_weight is None else part.sample_weight.sum(where=right))
