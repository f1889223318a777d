"""Other ways to estimate dense rows' scores, for runs that have proved long.

Few wide rows get a table of their dot products, by which an update moves every score at once.
Many noisy rows, which wait on memory, get a 16-bit sketch. Either gives only estimates, held to a
bound on their error, so the updates do not change.
"""

from functools import partial

import numpy as np

from plakit.core.matrix import map_blocks
from plakit.core.problem import Problem, new_weights
from plakit.loops import sketch
from plakit.loops.rules import Rule
from plakit.loops.storage import Storage, Tabled
from plakit.support import memory
from plakit.support.threads import on_worker

TABLE_ROWS = 500  # at most: a table of 2 MB
TABLE_VISITS = 1 << 21  # shorter runs would not repay compiling the loop once more
SKETCH_BYTES = 1 << 25  # smaller data stays in the processor's cache
SKETCH_COLUMNS = 56  # narrower rows cost more in branches than in memory
SKETCH_PASSES = 8  # still to come, to repay making it


class Shortcuts:
    def __init__(self, problem: Problem, rule: Rule, n_jobs: int | None) -> None:
        self._problem, self._rule, self._n_jobs = problem, rule, n_jobs
        self._table: Tabled | None = None
        self._sketched: sketch.Sketched | None = None
        self._possible = (
            isinstance(problem.rows, np.ndarray)
            and problem.n_vectors == 1
            and len(rule.lag) == 0
            and 1e-100 < problem.extent < 1e100  # products neither overflow nor vanish
        )

    def rows(self, visits: int, updates: int, visits_left: float, screened: bool) -> Storage:
        """The storage for the next slice, given the run so far."""
        problem = self._problem
        (n, d), rate = problem.X.shape, updates / visits
        # An update of the table costs n, and saves each visit the d of a dot product.
        if self._possible and n <= TABLE_ROWS and visits >= TABLE_VISITS and rate * n < d - 8:
            return self._refreshed_table()
        # A screen looks at the true weights after each update, and skips more than a sketch saves.
        if not self._possible or screened:
            self._sketched = None
        elif self._sketched is None:
            # With fewer updates the screen may start; with more, their true rows are read anyway.
            if 0.06 < rate < 0.3 and visits_left >= SKETCH_PASSES * n and self._can_sketch():
                self._sketched = self._new_sketch()
        elif self._sketched.figures[sketch.CLOSE_CALLS] > 0.02 * visits:
            self._sketched, self._possible = None, False  # outliers have made its unit too coarse
        return problem.rows if self._sketched is None else self._sketched

    def _refreshed_table(self) -> Tabled:
        """With scores computed anew, so that their drift starts from nothing."""
        X = np.asarray(self._problem.X, np.float64)
        n, d = X.shape
        if self._table is None:
            rows = np.asarray(self._problem.rows)
            self._table = Tabled(rows, X @ X.T, new_weights(1, n)[0], (n, d))
        with np.errstate(all="ignore"):  # the loop finds overflow itself
            self._table.dots[:n] = X @ self._rule.weights[0, :d]
        return self._table

    def _can_sketch(self) -> bool:
        X = np.asarray(self._problem.X)
        if X.dtype != np.float64 or X.nbytes < SKETCH_BYTES or X.shape[1] < SKETCH_COLUMNS:
            return False
        # Runs on threads would each make their own.
        self._possible = not on_worker() and memory.fits_in_memory(X.nbytes // 4)
        return self._possible

    def _new_sketch(self) -> sketch.Sketched:
        problem = self._problem
        rows, (n, d) = np.asarray(problem.rows), problem.X.shape
        levels, figures = np.empty((n, d), np.int16), np.zeros(sketch.FIGURES)
        unit = figures[sketch.UNIT] = problem.extent / sketch.LEVELS
        fill = partial(sketch.fill_sketch, rows, unit, levels)
        longest = max(map_blocks(fill, problem.X, self._n_jobs)) + d * unit
        figures[sketch.DRIFT] = 2 * sketch.QUEUE * self._rule.largest_step * longest
        queue = np.empty(sketch.QUEUE, np.int64), np.empty(sketch.QUEUE)
        return sketch.Sketched(rows, levels, new_weights(1, d)[0], *queue, figures, (n, d))
