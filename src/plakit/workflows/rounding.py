"""Whether a small run in floating point made other updates than a person would make by hand."""

from contextlib import suppress
from dataclasses import replace
from decimal import Inexact
from typing import TYPE_CHECKING

import numpy as np

from plakit.data import Dataset
from plakit.learn.fit import Fit
from plakit.support.doors import by_door
from plakit.text.phrases import counted

if TYPE_CHECKING:
    from plakit.workflows.training import TrainingJob

_MOST_ENTRIES = 600  # Fisher's irises, the largest table that textbooks follow update by update
_MOST_WORK = (
    40_000  # multiply-adds: some hundreds of updates by hand, in a few hundredths of a second
)


def rounding_note(job: "TrainingJob", fit: Fit) -> str | None:
    if (shared := _shared_updates(job, fit)) is None:
        return None
    how = by_door(command="run pla steps", python="call steps")
    return (
        f"Rounding decided an update: after {counted(shared, 'update')}, floating point judged a "
        "point differently from a calculation by hand. "
        f"For the run in exact decimals, {how} on the same data."
    )


def _shared_updates(job: "TrainingJob", fit: Fit) -> int | None:
    """How many updates the two runs share before they differ; None if they were not seen to."""
    dataset, settings = job.dataset, job.settings
    if not isinstance(dataset, Dataset) or job.earlier or np.prod(dataset.X.shape) > _MOST_ENTRIES:
        return None
    if settings.traits.result == "search":
        if fit.stop_reason != "converged":
            return None  # the weights are not those of PLA's attempt
        settings = replace(settings, algorithm="pla")
    from plakit.workflows.exercises import Exercise

    exercise = Exercise(dataset, settings)
    if settings.rules[0].has_cost or settings.is_penalised:
        return None  # every visit is an update, whatever the rounding
    if not settings.traits.linear or exercise.inexact_input or exercise.is_exact_in_floats:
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
