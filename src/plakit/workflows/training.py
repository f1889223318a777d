"""From a labelled table to a model."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields, replace
from typing import Any

from plakit.data import BaseDataset, Dataset
from plakit.data.options import Overrides
from plakit.data.planning import Reading, plan_like
from plakit.data.reading import plan_reading
from plakit.data.sources import Readable
from plakit.distributed import require_distributable
from plakit.learn.algorithms import ALGORITHMS, AlgorithmName
from plakit.learn.backends import Examples, LocalExamples
from plakit.learn.fit import denies_separator, withdraw_verdict
from plakit.learn.parameters import COUNTERPARTS, LEGAL
from plakit.learn.settings import Settings, unknown_parameter
from plakit.model import Model, load_model
from plakit.model.classifier import Data
from plakit.model.evaluation import require_labels
from plakit.support import progress
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text.evaluations import shortcoming
from plakit.text.outcomes import warning_about
from plakit.text.proofs import rounding_refusal
from plakit.workflows.by_hand import rounding_note
from plakit.workflows.clusters import read_on_cluster
from plakit.workflows.review import Review, review

_INTERCEPT = ("fit_intercept", "intercept_scaling")


def train(
    data: Data,
    algorithm: AlgorithmName | None = None,
    *,
    resume: Model | PathLike | None = None,
    cluster: str | None = None,
    partition_mb: float | None = None,
    verbose: bool = False,
    **parameters: object,
) -> Model:
    """Learn a classifier as `pla train` does, and return a `Model`.

    Use it for tables: the model remembers the columns' names, categories and scales. It warns if
    the model is no better than always predicting the most common class.

    Args:
        data: a path, a data frame or a `Dataset`, with labels.
        algorithm: "auto" (the default), "fewest", "pla", "pocket", "averaged", "kernel", "adaline",
            "passive-aggressive" or "winnow".
        resume: a linear model to continue training, with its algorithm, settings and encoding.
            The algorithm "auto" cannot continue a model.
        cluster: the address of a Dask scheduler, or "local". Its workers read the file.
        partition_mb: the size of each part of the data on the cluster, in megabytes.
        verbose: show progress.
        parameters: the parameters of the algorithm's estimator, such as `eta0` of `Perceptron`. For
            a path or a data frame, also those of `read_dataset`, such as `label`.

    >>> from plakit import load_example
    >>> model = train(load_example(), "pla", eta0=0.5)
    >>> model.fit.n_updates, model.boundary.coef.round(9).tolist()
    (4, [[1.0, -0.95]])
    """
    with (
        progress.shown(verbose),
        training_job(data, algorithm, parameters, resume, cluster, partition_mb) as job,
    ):
        model = job.train()
        advice = ""
        if model.fit.n_errors and model.fit.stop_reason != "interrupted":
            advice = shortcoming(model, job.dataset, training=job.review(model).evaluation)
        rounding = rounding_note(job, model.fit)
    for message in filter(None, [warning_about(model.fit, model.settings), advice, rounding]):
        warnings.warn(message, stacklevel=2)
    return replace(model, fit=model.fit.without_data())


@dataclass(frozen=True)
class TrainingJob:
    """Data that has been read, and checked settings."""

    dataset: BaseDataset
    settings: Settings
    earlier: Model | None = None

    @property
    def examples(self) -> Examples:
        dataset = self.dataset
        if isinstance(dataset, Dataset):
            return LocalExamples(dataset.X, dataset.codes, len(dataset.classes))
        from plakit.distributed.cluster_backend import DistributedExamples

        return DistributedExamples.of(dataset)

    def train(self) -> Model:
        dataset, settings, earlier = self.dataset, self.settings, self.earlier
        if len(dataset.classes) < 2:
            raise InputError(
                f"{dataset.source}: every row has the label {dataset.classes[0]!r}, and training "
                "needs two classes. If the wrong column was used as the label, name the right one "
                f"with {option('label')}."
            )
        fit = self.examples.train(settings, earlier.start_for(settings) if earlier else None)
        if denies_separator(fit) and dataset.rounded_columns and not withdraw_verdict(fit):
            raise InputError(rounding_refusal(dataset.rounded_columns))
        if dataset.invented_columns:
            withdraw_verdict(fit)
        classes = earlier.classes if earlier else dataset.encoding.label_values
        return Model(fit, settings, dataset.encoding, classes)

    def review(self, model: Model) -> Review:
        return review(model.fit, model.settings.ties, model.encoding, self.examples)


@contextmanager
def training_job(
    data: Data,
    algorithm: str | None,
    parameters: Mapping[str, object],
    resume: Model | PathLike | None = None,
    cluster: str | None = None,
    partition_mb: float | None = None,
) -> Iterator[TrainingJob]:
    """`train`'s arguments, as a job. A cluster keeps the data until the block ends."""
    if not isinstance(algorithm, str | None):
        raise InputError(
            "The second argument names the algorithm, and the data holds its own labels. "
            "For X and y, call AutoPerceptron().fit(X, y)."
        )
    given: dict[str, Any] = {k: v for k, v in parameters.items() if k in LEGAL or k in COUNTERPARTS}
    reading: dict[str, Any] = {k: v for k, v in parameters.items() if k not in given}
    earlier = resume if resume is None or isinstance(resume, Model) else load_model(resume)
    if earlier:
        if given.get("start") is not None:
            raise InputError(
                f"A resumed model starts from its own weights. Leave out {option('start')}."
            )
        algorithm = algorithm or earlier.settings.algorithm
        if algorithm == "auto":
            raise InputError(
                "The default algorithm, auto, cannot continue a saved model: it would learn a new "
                "model from these rows alone. Train on all the rows at once, or continue with "
                f"another algorithm, such as {option('algorithm', 'averaged')}."
            )
        given = _carried_over(earlier.settings, algorithm, given) | given
    algorithm = algorithm or "auto"
    # Mistakes are refused before the file is read. Class weights have to wait for the classes.
    settings = Settings.of(algorithm, **given | {"class_weight": None})
    names_x0 = not given.keys().isdisjoint(_INTERCEPT)
    with ExitStack() as stack:
        dataset: BaseDataset
        if isinstance(data, Dataset):
            if reading or cluster:
                raise _already_read(min(reading, default="cluster"))
            dataset = earlier.read(data) if earlier else data
        else:
            if names_x0 and not earlier:
                reading, names_x0 = {"x0": settings.x0} | reading, False
            plan = (
                _plan_resumed(earlier, data, reading) if earlier else plan_reading(data, **reading)
            )
            if cluster:
                require_distributable(settings)
                workers = read_on_cluster(plan, cluster, partition_mb, settings.n_jobs)
                dataset = stack.enter_context(workers)
            else:
                dataset = plan.read()
        if isinstance(dataset, Dataset):
            require_labels(dataset).require_known_labels()
        earlier = earlier and earlier.widened(dataset.encoding)
        if names_x0 and not earlier and dataset.encoding.features.scale:
            raise _already_read("x0")  # the rows were already scaled with the old x0
        classes = earlier.classes if earlier else dataset.encoding.label_values
        settings = Settings.of(algorithm, classes.tolist(), **given)
        if dataset.encoding.features.scale == "unit":
            settings = settings.with_x0_last()
        yield TrainingJob(dataset, settings if names_x0 else settings.with_x0(dataset.x0), earlier)


def _carried_over(saved: Settings, algorithm: str, given: Mapping[str, object]) -> dict[str, Any]:
    """The settings of an earlier model that still apply."""
    kept = saved.parameters()
    if algorithm != saved.algorithm:
        return {name: kept[name] for name in _INTERCEPT}
    kept.pop("start", None)
    if "order" in given and str(given["order"]) != "random":
        kept.pop("patience", None)
    if "patience" in given or given.get("batch"):
        del kept["order"]
    if given.get("penalty") in ("l1", "l2"):
        kept.pop("l1_ratio", None)
    if "max_updates" in given and ALGORITHMS[algorithm].defaults["max_iter"] == "auto":
        del kept["max_iter"]
    return kept


def _plan_resumed(earlier: Model, path: Readable, reading: dict[str, Any]) -> Reading:
    if fixed := reading.keys() - {field.name for field in fields(Overrides)}:
        raise InputError(f"{option(min(fixed))} is stored in the model, and cannot be changed.")
    return plan_like(earlier.encoding, path, reading, grow=True)


def _already_read(name: str) -> InputError:
    from inspect import signature

    from plakit.data import read_dataset

    if name != "cluster" and name not in signature(read_dataset).parameters:
        return unknown_parameter(name)
    return InputError(
        f"This Dataset is already read. Give a path instead if you want to use {option(name)}."
    )
