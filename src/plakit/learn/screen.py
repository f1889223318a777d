"""Skipping the rows that cannot be wrong.

Late in a run on separable data the weights stay close to one direction. A row that is right
under that direction by an angle a stays right while the weights are within a of it. So the loop
visits only the rows with smaller angles, and returns here when the weights leave the cone.
The updates are the same as without the screen.
"""

import math

import numpy as np

from plakit.core.matrix import map_blocks
from plakit.core.problem import Problem, new_weights
from plakit.learn.shortcuts import TABLE_ROWS
from plakit.loops import orders, sweep
from plakit.loops.angles import AXIS, CENTRE, FIGURES, LIMIT, WIDEST, fill_sines, list_below
from plakit.loops.rows import as_rows
from plakit.loops.rules import Rule

_MOST_UPDATES = 0.06  # for each visit; above this the data is noisy, or the run is new
_MOST_LISTED = 0.4  # of the rows; above this, reading them all in order is as quick
_FEWEST_PASSES = 8  # still to come, to repay the pass that measures the angles
_SAMPLE = 256  # rows, on which the share that would be listed is estimated
_SLACK = 1e-5  # on a sine: far above the rounding of float32 sines and of the cosine in the loop


class Screen:
    """It is off, measuring how far the weights stray, or on."""

    def __init__(self, problem: Problem, rule: Rule, counters: np.ndarray) -> None:
        self.visits, self.cone = sweep.ALL_ROWS, sweep.NO_CONE
        self._problem, self._rule, self._counters = problem, rule, counters
        self._n = problem.X.shape[0]
        self._sines = np.empty(0, np.float32)
        self._visited = self._updates = 0  # since the last decision; at it
        self._wait = max(self._n, 1 << 14)  # visits before the next decision

    @classmethod
    def if_useful(
        cls, problem: Problem, rule: Rule, plan: sweep.Plan, counters: np.ndarray
    ) -> "Screen | None":
        useful = (
            plan.max_passes >= _FEWEST_PASSES
            and plan.order == orders.CYCLIC
            and not (plan.repeat or rule.margin or problem.has_kernel)
            and rule.additive
            and problem.n_vectors == 1
            and problem.X.shape[0] > TABLE_ROWS
            # Each update must check its angle, which reads every weight.
            and problem.X.shape[1] < 16 * problem.visit_work
        )
        return cls(problem, rule, counters) if useful else None

    def review(self, status: int, visited: int, max_passes: int) -> None:
        """Call after each slice, which made about `visited` visits."""
        if status == sweep.LEFT_CONE:
            self._list_rows(1.2 * self._sine_to(self._rule.weights[0]))
        elif status != sweep.PAUSED:
            self._switch_off()
            if status != sweep.MAX_UPDATES:  # the pass is over, with the rows that it skipped
                self._counters[sweep.POSITION] = self._n
        elif (visited := self._visited + visited) < self._wait:
            self._visited = visited
        else:
            updates = self._counters[sweep.UPDATES]
            calm = updates - self._updates < _MOST_UPDATES * visited
            self._visited, self._updates = 0, updates
            if max_passes - self._counters[sweep.PASSES] < _FEWEST_PASSES:
                return
            if len(self.cone):
                self._recentre()
            elif calm:
                self._watch(self._rule.weights[0])

    def _watch(self, direction: np.ndarray) -> bool:
        """Set the axis of a cone so wide that the weights cannot leave it, and only measure."""
        with np.errstate(all="ignore"):
            length = np.linalg.norm(direction)
        if not 1e-100 < length < 1e100:
            self._switch_off()
            return False
        axis = direction / length
        self.cone = new_weights(3, self._problem.X.shape[1])
        self.cone[AXIS] = axis
        self.cone[FIGURES, LIMIT], self.cone[FIGURES, WIDEST] = -2.0, 1.0
        return True

    def _recentre(self) -> None:
        """Aim at the middle of the recent weights, and list the rows near that hyperplane."""
        strayed = math.sqrt(max(0, 1 - max(0, self.cone[FIGURES, WIDEST]) ** 2))
        if not self._watch(self.cone[CENTRE]):
            return
        # A cone that is a little too narrow lists fewer rows, and is cheap to widen when left.
        sine = max(0.8 * strayed, 1.1 * self._sine_to(self._rule.weights[0]))
        problem = self._problem
        given = as_rows(problem.X), problem.labels, self._rule.x0, self.cone[AXIS]

        sample = np.empty(min(_SAMPLE, self._n), np.float32)
        fill_sines(*given, sample, 0, len(sample), self._n // len(sample))
        if np.count_nonzero(sample <= sine) > 0.8 * _MOST_LISTED * len(sample):
            self._back_off()
            return
        if not len(self._sines):
            self._sines = np.empty(self._n, np.float32)
        map_blocks(
            lambda start, stop: fill_sines(*given, self._sines, start, stop, 1), problem.X, 1
        )
        self._wait = max(2 * self._n, 1 << 17)
        self._list_rows(sine)

    def _list_rows(self, sine: float) -> None:
        if not (sine < 0.9 and len(self._sines)):
            self._back_off()
            return
        listed = np.empty(int(_MOST_LISTED * self._n) + 1, np.uint32)
        count = list_below(self._sines, sine + _SLACK, listed)
        if count <= 0:
            self._back_off()
            return
        self._visit(listed[:count])
        self.cone[FIGURES, LIMIT] = math.sqrt(1 - sine * sine)

    def _sine_to(self, weights: np.ndarray) -> float:
        with np.errstate(all="ignore"):
            length = np.linalg.norm(weights)
            cosine = weights @ self.cone[AXIS] / length
        if not (1e-99 < length < 1e99 and cosine > 0):
            return 1.0
        return math.sqrt(max(1e-12, 1 - cosine * cosine))

    def _back_off(self) -> None:
        self._switch_off()
        self._wait += self._wait // 2

    def _switch_off(self) -> None:
        if len(self.visits):
            self._visit(sweep.ALL_ROWS)
        self.cone = sweep.NO_CONE

    def _visit(self, visits: np.ndarray) -> None:
        """Change the list of rows in mid-pass: go on from the row after the last one visited."""
        counters = self._counters
        row = counters[sweep.POSITION]
        if len(self.visits) and row:
            row = self.visits[row - 1] + 1
        self.visits = visits
        counters[sweep.POSITION] = np.searchsorted(visits, np.uint32(row)) if len(visits) else row
        counters[sweep.PASS_END] = len(visits) or self._n
