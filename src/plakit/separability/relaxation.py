"""The widest margin by coordinate ascent on its dual, for data too wide to pivot on at once."""

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, entry_count
from plakit.loops.rows import as_rows, read_only
from plakit.loops.separation import relax_rows
from plakit.separability.part import Part
from plakit.separability.source import RowSource
from plakit.separability.work import Budget

MOST_SWEEPS = 8192  # a gap that needs more is left to the pivots

# Rows are shuffled within windows of this many entries, so that data on disk is read in runs.
WINDOW = 1 << 25


def affordable_sweeps(source: RowSource) -> int:
    """As many as cost a fraction of what pivoting would; 0 if those are too few to help."""
    width = len(source.used)
    pivoting = min(source.count, width) ** 2 * width
    sweeps = pivoting // (4 * source.survey.entries + 100_000)
    return min(sweeps, MOST_SWEEPS) if sweeps >= 4 else 0


class Relaxation:
    """Seeks the shortest w * scale with z . w >= 1 on every row."""

    def __init__(self, part: Part, scale: np.ndarray, budget: Budget) -> None:
        self._part, self._budget = part, budget
        self._metric = scale**-2.0
        self._live = np.flatnonzero(part.signs)
        self._random = np.random.default_rng(0)
        self.duals = np.zeros(len(part.signs))
        self.w = np.zeros(len(scale))

    def sweep(self) -> None:
        X, signs, x0 = self._part.X, read_only(self._part.signs), float(self._part.x0)
        entries = entry_count(X)
        relax = relax_rows.sized(3 * entries)
        for window in np.array_split(self._live, 1 + entries // WINDOW):
            order = self._random.permutation(window)
            for rows in np.array_split(order, 1 + min(entries, WINDOW) // BLOCK_ENTRIES):
                self._budget.spend(2 * entries * len(rows) / len(signs) + 30_000)
                relax(as_rows(X), signs, x0, self._metric, rows, self.duals, self.w)
