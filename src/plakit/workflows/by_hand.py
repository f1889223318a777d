"""Whether a small run in floating point made other updates than a person would make by hand."""

from contextlib import suppress
from dataclasses import replace
from decimal import Inexact
from typing import TYPE_CHECKING

import numpy as np

from plakit.core.matrix import is_sparse
from plakit.data import Dataset
from plakit.learn.fit import Fit
from plakit.learn.settings import Settings
from plakit.support.doors import by_door
from plakit.text.phrases import counted

if TYPE_CHECKING:
    from plakit.workflows.training import TrainingJob

_MOST_ENTRIES = 600  # Fisher's irises, the largest table that textbooks follow update by update
_MOST_UPDATES = 100  # nobody checks a longer run by hand, unless it is on a logic gate
_GATE_ENTRIES = 64  # the truth table of four inputs
_MOST_PLACES = 4  # after the point: with more, a score is hardly ever exactly 0
_MOST_WORK = 40_000  # multiply-adds: about 300 updates, which take a few hundredths of a second


def rounding_note(job: "TrainingJob", fit: Fit) -> str | None:
    if (shared := _shared_updates(job, fit)) is None:
        return None
    how = by_door(command="run pla steps", python="call steps")
    return (
        f"Rounding changed this run: after {counted(shared, 'update')}, floating point judged a "
        "point differently from a calculation by hand. "
        f"For the run in exact decimals, {how} on the same data."
    )


def _shared_updates(job: "TrainingJob", fit: Fit) -> int | None:
    """How many updates the two runs share before they differ; None if they were not seen to."""
    dataset, settings = job.dataset, job.settings
    if not isinstance(dataset, Dataset) or job.earlier or np.prod(dataset.X.shape) > _MOST_ENTRIES:
        return None
    is_gate = np.prod(dataset.X.shape) <= _GATE_ENTRIES and settings.order != "random"
    if fit.n_updates > _MOST_UPDATES and not is_gate:
        return None
    if settings.traits.result == "search":
        if fit.stop_reason != "converged":
            return None  # the weights are not those of PLA's attempt
        settings = replace(settings, algorithm="pla")
    X = dataset.X.toarray() if is_sparse(dataset.X) else np.asarray(dataset.X)
    if not _can_be_decided_by_rounding(X, settings):
        return None
    from plakit.workflows.exercises import Exercise

    if (exercise := Exercise(dataset, settings)).inexact_input:
        return None
    work = 0
    with suppress(Inexact):
        for by_hand, floating in zip(exercise.runs(True), exercise.runs(False), strict=True):
            while not floating.finished and work + by_hand.work < _MOST_WORK:
                made = by_hand.updates
                by_hand.advance()
                floating.advance()
                if by_hand.steps[-1][:3] != floating.steps[-1][:3]:
                    return made
            work += by_hand.work
    return None


def _can_be_decided_by_rounding(X: np.ndarray, settings: Settings) -> bool:
    """A quick look, which spares most runs the comparison."""
    rule = settings.rules[0]
    if rule.has_cost or settings.is_penalised or not settings.traits.linear:
        return False  # every visit is an update, or the scores are a kernel's
    others = settings.eta0, settings.x0, settings.margin, settings.start, settings.class_weight
    numbers = np.concatenate([X.ravel(), *(np.ravel(n) for n in others if n and n != "balanced")])
    if abs(numbers).max() >= 2**53 or not np.allclose(X.round(_MOST_PLACES), X, rtol=1e-12, atol=0):
        return False
    # Sums and products of small multiples of 1/16 are exact in float64.
    are_binary = abs(numbers).max() < 1000 and not (numbers * 16 % 1).any()
    return not (are_binary and rule.additive and settings.init == "zeros")
