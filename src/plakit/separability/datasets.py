"""The verdicts on a `Dataset`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from plakit.core.labels import signs_for
from plakit.data import Dataset
from plakit.separability.deciding import Verdicts, decide
from plakit.separability.decision import Decision
from plakit.separability.work import WORK_LIMIT
from plakit.support import progress
from plakit.support.errors import InputError

# The verdict on the class with this code against the rest, within a work limit.
ClassCheck = Callable[[Any, int, float], Decision]


def decide_class(dataset: Dataset, code: int, work_limit: float) -> Decision:
    return decide(dataset.X, signs_for(dataset.codes, code), dataset.x0, work_limit=work_limit)


def check_dataset(
    dataset: Dataset, work_limit: float = WORK_LIMIT, check: ClassCheck = decide_class
) -> tuple[Dataset, Verdicts]:
    """The data that the verdicts are about, and the verdicts by class code.

    Scaling cannot change a verdict, but its rounding can: it takes rows out of line. So the
    unscaled numbers decide, and the scaled ones serve only for the margins they were asked for.
    """
    if len(dataset.classes) < 2 and dataset.x0:
        raise InputError(
            f'Every row of {dataset.source} has the label "{dataset.classes[0]}", so there is '
            "nothing to separate. Check --label and --classes."
        )
    features = dataset.encoding.features
    if not features.scale:
        return dataset, _each_class(dataset, work_limit, check)
    encoding = replace(
        dataset.encoding, features=replace(features, scale=None, centre=None, spread=None)
    )
    unscaled = dataset.encoded_by(encoding)
    verdicts = _each_class(unscaled, work_limit, check)
    answers = [verdict.separable for verdict in verdicts.values()]
    if any(answers):
        scaled = _each_class(dataset, work_limit, check)
        if [verdict.separable for verdict in scaled.values()] == answers:
            return dataset, scaled
    return unscaled, verdicts


def _each_class(dataset: Dataset, work_limit: float, check: ClassCheck) -> Verdicts:
    """With two classes, only the second against the first."""
    count, verdicts = len(dataset.classes), Verdicts()
    positives = [1] if count == 2 else range(count)
    with progress.task("Checking", len(positives) if count > 2 else None) as advance:
        for code in positives:
            verdicts[code] = check(dataset, code, work_limit)
            advance(1)
    return verdicts
