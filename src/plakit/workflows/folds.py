"""Stratified cross-validation."""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from plakit.core.labels import stratified_folds
from plakit.data import Dataset
from plakit.learn.algorithms import AlgorithmName
from plakit.model.classifier import Data
from plakit.model.evaluation import Evaluation, Pairs
from plakit.support import progress
from plakit.support.errors import InputError
from plakit.text.outcomes import refuse_diverged
from plakit.workflows.training import TrainingJob, training_job


@dataclass(frozen=True, repr=False)
class CrossValidation(Evaluation):
    """The `Evaluation` from `cross_validate`. Each row is predicted by a model that never saw it.

    Attributes:
        folds: the `Evaluation` of each fold.

    >>> result = cross_validate("examples/pumps.csv", "pocket", cv=2)
    >>> [fold.rows for fold in result.folds]
    [5, 5]
    """

    folds: list[Evaluation]


def cross_validate(
    data: Data, algorithm: AlgorithmName = "auto", *, cv: int = 5, **parameters: object
) -> CrossValidation:
    """Estimate the error on new rows, as `pla train --cv` does. Return a `CrossValidation`.

    It splits the rows into folds, and tests each fold with a model that was trained on the others.
    Categories, means and scales also come from the other folds only.

    Args:
        data: a path, a data frame or a `Dataset`, with labels.
        algorithm: as in `train`.
        cv: the number of folds.
        parameters: as in `train`.

    >>> from plakit import load_example
    >>> cross_validate(load_example(), "pla", cv=3).rows
    18
    """
    with training_job(data, algorithm, parameters) as job:
        return held_out(job, cv)


def held_out(job: TrainingJob, n_folds: int) -> CrossValidation:
    dataset, settings = job.dataset, replace(job.settings, trace=False)
    assert isinstance(dataset, Dataset)
    if not (isinstance(n_folds, Integral) and 2 <= n_folds <= dataset.n_rows):
        raise InputError(
            f"Cannot make {n_folds} folds of the {dataset.n_rows:,} rows of {dataset.source}."
        )
    if settings.has_given_order:
        raise InputError(
            "Cross-validation cannot visit a fixed list of rows, because each fold has different "
            "rows."
        )
    fold_of = stratified_folds(dataset.codes, n_folds, settings.random_state)
    folds = []
    with progress.task("Cross-validating", n_folds) as advance:
        for k in range(n_folds):
            rest, test = dataset.split(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k))
            model = TrainingJob(rest, settings).train()
            if model.fit.stop_reason == "interrupted":
                raise KeyboardInterrupt
            refuse_diverged(model.fit, settings)
            folds.append(model.evaluate(test))
            advance(1)
    counts = sum((fold.counts for fold in folds), Pairs())
    return CrossValidation(dataset.encoding.labels, counts, folds)
