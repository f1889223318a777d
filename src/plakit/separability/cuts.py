"""Single columns that split the classes, found by comparing their ranges, which is exact."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from plakit.separability.decimals import ExactPlane, meaning
from plakit.separability.part import Part
from plakit.separability.source import RowSource
from plakit.separability.work import Budget


class Cut(NamedTuple):
    """In one column, class `side` lies in [above, highest] and the other in [lowest, below]."""

    column: int
    side: int
    lowest: float
    below: float
    above: float
    highest: float

    @property
    def threshold(self) -> float:
        return 0.0 if self.below <= 0 <= self.above else self.above

    def split_off(self, source: RowSource) -> int:
        """How many rows are not at the threshold."""
        return source.count - _at_thresholds(source, [self]).count


def find_cuts(source: RowSource, *, strict: bool) -> list[Cut]:
    """Columns with a threshold that no row is on the wrong side of, nor on at all if `strict`.

    With no intercept the threshold must be 0.
    """
    counts, low, high, *_ = source.survey
    cuts = []
    for side, upper, lower in ((1, 1, 0), (-1, 0, 1)) if counts.all() else ():
        below, above = high[lower, 1:], low[upper, 1:]
        splits = (below < above) if strict else (below <= above)
        if not source.x0:
            splits &= (below < 0) & (above > 0) if strict else (below <= 0) & (above >= 0)
        ends = np.column_stack([low[lower, 1:], below, above, high[upper, 1:]])
        columns = np.flatnonzero(splits & (ends[:, 0] < ends[:, 3]))
        found = zip(columns.tolist(), ends[columns].tolist(), strict=True)
        cuts += [Cut(column, side, *values) for column, values in found]
    return sorted(cuts)


def cuts_plane(cuts: list[Cut], x0: float) -> ExactPlane:
    """The sum of side * (column - threshold), which no row scores below 0 on."""
    offset = sum(cut.side * meaning(cut.threshold) for cut in cuts if cut.threshold)
    constant = -offset / meaning(x0) if offset else Fraction(0)
    plane = {cut.column + 1: cut.side * constant.denominator for cut in cuts}
    return plane | ({0: constant.numerator} if constant else {})


def peel(source: RowSource, budget: Budget) -> Iterator[tuple[list[Cut], RowSource]]:
    """Leave out the rows that a cut puts strictly on their own side, again and again.

    No such row is in any witness. Each round yields its cuts, and the rows that remain.
    """
    while cuts := find_cuts(source, strict=False):
        budget.spend(2 * source.survey.entries + 30 * len(source.extent) + 1000 * len(cuts))
        source = _at_thresholds(source, cuts)
        yield cuts, source


def _at_thresholds(source: RowSource, cuts: list[Cut]) -> RowSource:
    wanted = np.full(len(source.extent) - 1, np.nan)
    wanted[[cut.column for cut in cuts]] = [cut.threshold for cut in cuts]
    return source.narrowed(Part.matching, wanted)
