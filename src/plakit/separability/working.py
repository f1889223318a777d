"""The rows on which many related questions are tried, so that few need a pass over the data.

A witness among some rows is one for all. A separator of them is checked on all the rows, and those
that it gets wrong join the set.
"""

import numpy as np

from plakit.separability.decimals import ExactPlane
from plakit.separability.gathering import copied
from plakit.separability.nearest import batch_size
from plakit.separability.source import RowSource
from plakit.separability.work import Budget

_WIDEST = 1000  # columns; with more, the first set is no larger, as its copy is not paid for


class WorkingRows:
    """`part` is a copy of the source's `rows`."""

    def __init__(self, source: RowSource, width: int, budget: Budget) -> None:
        self._source, self._budget = source, budget
        self.rows = source.sample(2 * batch_size(min(width, _WIDEST)))
        self.part = copied(source, self.rows)

    def confirm(self, plane: ExactPlane) -> bool:
        """Whether the plane has every row of the data strictly on its own side."""
        source = self._source
        self._budget.spend(source.survey.entries + 30 * source.count + 1000 * len(plane))
        wrong = source.off_plane(plane, (-1, 0), batch_size(len(plane)))
        if len(wrong):
            self.rows = np.union1d(self.rows, wrong)
            self._budget.make_room(len(self.rows), source.most_terms)
            self.part = copied(source, self.rows)
        return not len(wrong)
