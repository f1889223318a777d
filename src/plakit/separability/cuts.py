"""Single columns that split the classes, found by comparing their ranges, which is exact."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from plakit.separability.decimals import Plane, meaning
from plakit.separability.part import Part
from plakit.separability.source import Source
from plakit.separability.work import Budget


class Cut(NamedTuple):
    """In one column, class `side` is `above` or more, and the other class is `below` or less."""

    column: int
    side: int
    below: float
    above: float


def find_cuts(source: Source, *, strict: bool) -> list[Cut]:
    """Columns with a threshold that no row is on the wrong side of, nor on at all if `strict`.

    With no intercept the threshold must be 0.
    """
    counts, low, high, _ = source.survey
    cuts = []
    for side, upper, lower in ((1, 1, 0), (-1, 0, 1)) if counts.all() else ():
        below, above = high[lower, 1:], low[upper, 1:]
        splits = (below < above) if strict else (below <= above)
        if not source.x0:
            splits &= (below < 0) & (above > 0) if strict else (below <= 0) & (above >= 0)
        columns = np.flatnonzero(splits & (low[lower, 1:] < high[upper, 1:]))
        found = zip(columns.tolist(), below[columns].tolist(), above[columns].tolist(), strict=True)
        cuts += [Cut(column, side, *ends) for column, *ends in found]
    return sorted(cuts)


def threshold(cut: Cut) -> float:
    return 0.0 if cut.below <= 0 <= cut.above else cut.above


def cuts_plane(cuts: list[Cut], x0: float) -> Plane:
    """The sum of side * (column - threshold), which no row scores below 0 on."""
    offset = sum(cut.side * meaning(threshold(cut)) for cut in cuts if threshold(cut))
    constant = -offset / meaning(x0) if offset else Fraction(0)
    plane = {cut.column + 1: cut.side * constant.denominator for cut in cuts}
    return plane | ({0: constant.numerator} if constant else {})


def peel(source: Source, budget: Budget) -> Iterator[tuple[list[Cut], Source]]:
    """Leave out the rows that a cut puts strictly on their own side, again and again.

    No such row is in any witness. Each round yields its cuts, and the rows that remain.
    """
    while cuts := find_cuts(source, strict=False):
        budget.spend(2 * source.survey.entries + 30 * len(source.extent) + 1000 * len(cuts))
        wanted = np.full(len(source.extent) - 1, np.nan)
        wanted[[cut.column for cut in cuts]] = [threshold(cut) for cut in cuts]
        source = source.narrowed(Part.matching, wanted)
        yield cuts, source
