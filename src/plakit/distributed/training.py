"""The counterpart of `learn.training.train`, for rows in partitions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, cast

from plakit.distributed.cluster_backend import DistributedProblem
from plakit.distributed.mixed_pocket import fit_pocket
from plakit.distributed.mixing import MixedRun
from plakit.distributed.shards import Shard, Shards
from plakit.learn import training
from plakit.learn.fit import Fit
from plakit.learn.multiclass import Start, fit_each, together
from plakit.learn.pla import result_of
from plakit.learn.run import State
from plakit.learn.settings import Settings
from plakit.support.errors import InputError


def check_settings(algorithm: str, given: Mapping[str, Any]) -> None:
    """Refuse what needs one sequence of visits, or all rows at hand. Call it before loading."""
    obstacles = {
        "The kernel perceptron": algorithm == "kernel",
        "A trace of the updates": given.get("trace"),
        "Stopping by patience": given.get("patience") is not None,
        "The order 'first-mistake'": given.get("order") == "first-mistake",
        "The 'least-squares' start": given.get("init") == "least-squares",
    }
    for what, asked in obstacles.items():
        if asked:
            raise InputError(
                f"{what} is not available on a cluster. Leave it out, or train on one machine."
            )


def train(rows: Shards, codes: Any, n_classes: int, settings: Settings, start: Start = None) -> Fit:
    """`codes` is not read, since each block has its own."""
    check_settings(settings.algorithm, settings.parameters())
    if len(rows.blocks) == 1 or n_classes < 2:
        # With nothing to mix, the worker does as one machine would, refusals included.
        return rows.among([0]).ask(_train_alone, n_classes, settings, start)[0]
    problem: Any = DistributedProblem.of(rows, n_classes, settings)
    if settings.algorithm == "auto":
        from plakit.distributed.stages import DistributedStages
        from plakit.learn.auto import fit_auto

        return fit_auto(problem, settings, start, cast(Any, DistributedStages()))
    learner: Any = fit_pocket if settings.algorithm == "pocket" else _fit_pla
    return together(fit_each(learner, problem, settings, start), problem, settings)


def _fit_pla(problem: DistributedProblem, settings: Settings, start: State) -> Fit:
    run: Any = MixedRun(problem, settings, start)
    run.finish()
    return result_of(run)


class _Answer(NamedTuple):
    """What is left of a verdict without its data."""

    separable: bool | None


def _train_alone(block: Shard, n_classes: int, settings: Settings, start: Start) -> Fit:
    fit = training.train(block.X, block.codes, n_classes, settings, block.weights, start)
    return _without_data(fit)


def _without_data(fit: Fit) -> Fit:
    verdict = fit.verdict and _Answer(fit.separable)
    return replace(fit, verdict=verdict, parts=[_without_data(part) for part in fit.parts] or ())
