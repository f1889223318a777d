"""`Verdict.coefficients`: from a design as statisticians code it, to a limit for each name."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from plakit.data import BaseDataset
from plakit.data.encode.features import Features
from plakit.separability.coefficients import Divergence, Limit
from plakit.separability.decision import Decision
from plakit.separability.source import RowSource
from plakit.support.display import Block, Displayed
from plakit.text.regression import coefficient_table


class Coefficients(Displayed, dict[str, Limit]):
    """Which coefficients of a logistic regression without a penalty are finite.

    It is a dict from "intercept" and each feature's name to "finite", "+inf", "-inf" or
    "undetermined". Each of those is proved. If the work limit was reached, the value is
    "undecided".

    Attributes:
        reference_levels: the first level of each category. Its coefficient is fixed at 0.
        dependent: the names that are undetermined because their columns depend on each other.
        constant: the name of the data's own column of ones, which is then the intercept, or None.

    >>> from plakit import check_separability
    >>> check_separability([[0, 0], [0, 0], [1, 1], [1, -1]], [0, 1, 1, 1]).coefficients
    {'intercept': 'finite', 'x1': '+inf', 'x2': 'undetermined'}
    """

    def __init__(self, decision: Decision, dataset: BaseDataset, work_limit: float) -> None:
        source, features = decision.source, dataset.encoding.features
        ones = _columns_of_ones(source, features)[:1]
        references, products = _held(source, features, has_intercept=bool(source.x0 or ones))
        held = {*[0] * len(ones), *references, *products}
        self.proof = Divergence(decision, held, work_limit)
        names, limits = _distinct(["intercept", *dataset.feature_names], ones), self.proof.limits()
        if ones or source.x0:
            self["intercept"] = limits[ones[0] if ones else 0]
        self.update(zip(names[1:], limits[1:], strict=True))
        self.constant = names[ones[0]] if ones else None
        self.reference_levels = [names[j] for j in references]
        self.held = [names[j] for j in references + products]
        self.dependent = [names[j] for j in np.flatnonzero(self.proof.dependent) if j or source.x0]

    def _blocks(self) -> Sequence[Block]:
        return coefficient_table(self)


def _columns_of_ones(source: RowSource, features: Features) -> list[int]:
    low, high = source.survey.low.min(axis=0), source.survey.high.max(axis=0)
    return [
        j for j in np.flatnonzero((low == 1) & (high == 1)).tolist() if 0 < j <= features.numeric
    ]


def _held(
    source: RowSource, features: Features, has_intercept: bool
) -> tuple[list[int], list[int]]:
    """The coordinates that treatment coding leaves out: levels, and products that they are in.

    With no intercept, the first category keeps all its levels, as it does in R.
    """
    ends = np.cumsum([features.numeric, *map(len, features.categories)]).tolist()
    spans = [range(*span) for k, span in enumerate(pairwise(ends)) if k not in features.sentences]
    firsts = [next(j for j in span if source.extent[j + 1]) for span in spans]
    category = {j: span for span in spans for j in span}
    products = []
    for j in range(features.base_width, features.count):
        levels = [factor for factor in features.terms[j] if factor in category]
        if set(levels) & set(firsts) or len({category[level] for level in levels}) < len(levels):
            products.append(j + 1)
    return [j + 1 for j in firsts[0 if has_intercept else 1 :]], products


def _distinct(names: list[str], ones: list[int]) -> list[str]:
    """A name that is taken gets its column's number, unless both are the intercept."""
    seen = set()
    for j, name in enumerate(names):
        if name in seen and not (name == "intercept" and j in ones):
            names[j] = f"{name} (column {j})"
        seen.add(name)
    return names
