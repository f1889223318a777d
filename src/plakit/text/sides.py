"""The words that all the paragraphs on one verdict share."""

import math
from typing import TYPE_CHECKING, cast

import numpy as np

from plakit.text.regression import regression

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.separability.decision import Decision
    from plakit.workflows.verdict import Verdict


class Sides:
    """A verdict on the class numbered `positive` against the rest. `names` is by sign."""

    def __init__(self, verdict: "Decision", dataset: "BaseDataset", positive: int) -> None:
        self.verdict, self.dataset, self.plane = verdict, dataset, hyperplane(dataset)
        # `check_separability` gives a `Verdict`, which has more details than training's decision.
        self.check = cast("Verdict", verdict) if hasattr(verdict, "dataset") else None
        names = [f'"{label}"' for label in dataset.encoding.labels.names]
        names += [f"non-{names[0]}"] * (len(names) == 1)
        rest = names[1 - positive] if len(names) == 2 else f"non-{names[positive]}"
        self.names = {1: names[positive], -1: rest}
        # With more classes, the regression that matters is the multinomial one.
        against = f" of {names[positive]} against the rest" * dataset.encoding.labels.against_rest
        self.regression = regression(dataset, against) if len(names) == 2 else None

    def as_typed(self, column: int, value: float) -> str:
        """A value of a column, with any standardising undone."""
        alone = np.zeros(self.dataset.encoding.features.width)
        alone[column] = 1
        offset, coef, _ = self.dataset.encoding.boundary(0.0, alone)
        if np.count_nonzero(coef) != 1 or (offset == 0 and coef.sum() == 1):
            return "about " * self.verdict.rounded + repr(value + 0.0).removesuffix(".0")
        difference = 0.0 if math.isclose(value, offset, rel_tol=1e-12) else value - offset
        return f"{difference / coef.sum():.12g}"


def hyperplane(dataset: "BaseDataset") -> str:
    return "hyperplane" if dataset.encoding.features.x0 else "hyperplane through the origin"


def capital(text: str) -> str:
    return text[0].upper() + text[1:]
