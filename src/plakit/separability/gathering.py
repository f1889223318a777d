"""A bounded set of the worst rows of data that lives elsewhere, copied to this process."""

from collections.abc import Sequence

import numpy as np

from plakit.core.matrix import Matrix, is_sparse
from plakit.separability.part import Part
from plakit.separability.source import LocalSource, RowSource
from plakit.separability.work import DENSE_LIMIT, Budget

_FIRST_ROWS = 1024  # small enough to send at once; the set then triples each round


class Gathered:
    def __init__(self, source: RowSource, budget: Budget) -> None:
        self._source, self._budget = source, budget
        self.rows = np.empty(0, int)  # in rising order

    def grow(self, w: np.ndarray | None) -> RowSource | None:
        """Add the worst rows under w, or a sample. None if that is nothing new, or too much."""
        source, known = self._source, len(self.rows)
        self._budget.spend(2 * source.survey.entries)
        count = max(_FIRST_ROWS, 2 * known)
        rows = np.union1d(
            self.rows, source.sample(count) if w is None else source.worst(w, count)[0]
        )
        if len(rows) == known or len(rows) * source.survey.entries > DENSE_LIMIT * source.count:
            return None
        self.rows = rows
        return LocalSource(copied(source, rows))


def copied(source: RowSource, rows: np.ndarray) -> Part:
    """Some rows, given in rising order, as a part of their own in this process."""
    blocks, signs = zip(*source.ask(Part.copy_rows, rows), strict=True)
    return Part(stacked(blocks), np.concatenate(signs), source.x0)


def stacked(blocks: Sequence[Matrix]) -> Matrix:
    """One matrix of the rows of all the blocks."""
    if not any(map(is_sparse, blocks)):
        return np.concatenate([np.asarray(block) for block in blocks])
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(block) for block in blocks], "csr")
