"""The training loop, stopped after each update or visit so that a table can show it.

The loop is interpreted here, so it can work on exact decimals as well as on floats.
"""

from decimal import Context, localcontext
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from plakit.core.exact import NO_ROUNDING, as_written
from plakit.core.matrix import overflow_error
from plakit.core.problem import Problem
from plakit.learn.fit import Fit
from plakit.learn.hyperplanes import Linear
from plakit.learn.run import STOP_REASONS, LocalRun
from plakit.learn.settings import Settings
from plakit.learn.start import State
from plakit.loops import orders, sweep
from plakit.loops.rules import Rule, run_count_mistakes
from plakit.loops.storage import Storage, exact_dot

# Exercises ask for "three epochs" even of a run that repeats itself. Larger budgets are only caps.
LARGEST_BUDGET_SHOWN = 100
_SLICE_VISITS = 8  # stopping the loop and starting it again costs about as much as so many visits


class Step(NamedTuple):
    """A visit, or the start. Its arrays have a row for each weight vector."""

    update: int | None  # from 1; 0 for the start, and None if the visit made no update
    pass_number: int
    row: int
    scores: list  # before the update
    weights: np.ndarray  # after it, packed as the loops want them
    size: float = 0.0  # the step that the update took
    errors: int = 0  # for Pocket: those of `weights`
    pocket: int = 0  # and the place among the steps of the best weights so far


class Cycle(NamedTuple):
    """The weights were the same at the end of these two passes. Pass 0 is the start."""

    first: int
    last: int


class Result(NamedTuple):
    weights: np.ndarray  # those that the algorithm returns: the last, their mean, or the pocket
    fit: Fit


class SteppedRun:
    """Call `advance` until it is `finished`. `work` counts the multiply-adds made so far."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        start: State,
        exact_rows: Storage | None,
        every_visit: bool = False,
    ) -> None:
        self.problem, self.settings, self.is_exact = problem, settings, exact_rows is not None
        self._rows = problem.rows if exact_rows is None else exact_rows
        self._run = LocalRun(problem, settings, start)
        self._rule, self._every_visit = self._converted(self._run.rule), every_visit
        self._counting = self._converted(problem.rule(start.weights, settings.x0, settings.ties))
        self._log = np.empty((1, sweep.LOG_COLUMNS), np.int64)
        self.work, self.finished = 0, False
        self.cycle: Cycle | None = None
        self.steps: list[Step] = []
        self._pocket_cost = np.inf
        with localcontext(NO_ROUNDING):
            self._record(Step(0, 0, -1, [], self._rule.weights.copy()))
        self._pass_ends = {tuple(self._rule.weights.flat): 0}

    def _converted(self, rule: Rule) -> Rule:
        """With exact numbers in place of all its floats, if this run is exact."""
        floats = (k for k, v in rule._asdict().items() if np.asarray(v).dtype.kind == "f")
        exact: Any = {name: as_written(getattr(rule, name))[()] for name in floats if self.is_exact}
        return rule._replace(labels=rule.labels.astype(object), **exact)

    @property
    def updates(self) -> int:
        return self._run.updates

    @property
    def passes(self) -> int:
        return self._run.ending()[1]

    def advance(self) -> None:
        """Go to the next update or the end of the pass; or make one visit, if each one counts."""
        run, rule, counters = self._run, self._rule, self._run.counters
        begun = int(counters[sweep.POSITION]) % max(1, int(counters[sweep.PASS_END]))
        visits = 1 if self._every_visit else run.pass_length - begun
        counters[sweep.LOGGED] = 0
        with localcontext(NO_ROUNDING):
            given = run.plan, counters, run.visits, sweep.NO_CONE, self._log, sweep.NOT_KEPT
            status = sweep.run_sweep.interpret(self._rows, rule, *given, visits)
            if status == sweep.OVERFLOW:
                raise overflow_error()
            run.passes, run.updates = counters.item(sweep.PASSES), counters.item(sweep.UPDATES)
            run.stop_reason, position = STOP_REASONS.get(status), counters.item(sweep.POSITION)
            # Random order ends by looking through every row, and those looks are no visits.
            looking = counters[sweep.CHECKING] or counters[sweep.PASS_UPDATES] < 0
            if counters[sweep.LOGGED]:
                size = self._log[0, sweep.LOG_STEP].view(np.float64)
                self._visited(run.updates, self._log.item(sweep.LOG_ROW), size)
            elif self._every_visit and not (run.stop_reason or looking):
                self._visited(
                    None, int(run.visits[position - 1]) if len(run.visits) else position - 1
                )
        self.work += (_SLICE_VISITS + max(0, position - begun)) * self.problem.visit_work
        self.finished = run.stop_reason is not None
        if position >= counters[sweep.PASS_END] and not (self.finished or self.cycle):
            self._look_for_cycle()

    def _visited(self, update: int | None, row: int, size: float = 0.0) -> None:
        last = self.steps[-1]
        scores = [exact_dot(self._rows, row, w) + w[-1] * self._rule.x0 for w in last.weights]
        step = Step(update, self._run.passes, row, scores, last.weights, size, *last[-2:])
        self._record(step._replace(weights=self._rule.weights.copy()) if update else step)

    def _record(self, step: Step) -> None:
        if self.settings.traits.result == "pocket" and step.update is not None:
            errors, cost = self._standing(step.weights)
            step = step._replace(errors=errors)
            if cost < self._pocket_cost:
                step, self._pocket_cost = step._replace(pocket=len(self.steps)), cost
        self.steps.append(step)

    def _standing(self, weights: np.ndarray) -> tuple[int, int]:
        """The rows that these weights get wrong, and their weighted cost."""
        n, rule = len(self.problem.labels), self._counting._replace(weights=weights)
        self.work += n * self.problem.visit_work
        return run_count_mistakes.interpret(self._rows, rule, self.problem.row_costs(), 0, n)

    def _look_for_cycle(self) -> None:
        """In a fixed order, a pass that starts from the same weights makes the same updates."""
        run, settings = self._run, self.settings
        was_clean = run.updates == run.counters[sweep.PASS_UPDATES]
        if was_clean or run.plan.order > orders.RANDOM_CYCLE:
            return
        first = self._pass_ends.setdefault(tuple(self._rule.weights.flat), run.passes)
        if first < run.passes:
            self.cycle = Cycle(first, run.passes)
            budget = min(run.plan.max_passes, run.plan.max_updates)
            self.finished = budget > LARGEST_BUDGET_SHOWN and not settings.averages

    @cached_property
    def result(self) -> Result:
        """Of a finished run. Only a mean is rounded, if no short decimal equals it."""
        settings, last = self.settings, self.steps[-1]
        weights = (self.steps[last.pocket] if settings.traits.result == "pocket" else last).weights
        state = self._run.ending()[0]._replace(weights=weights, lag=self._rule.lag)
        with localcontext(NO_ROUNDING):
            if settings.averages and self.is_exact and state.visits:
                total = weights * state.visits - state.lag
                weights = np.frompyfunc(Context(17).divide, 2, 1)(total, state.visits)
            else:
                weights = total = state.mean_weights()
            errors = self._standing(total)[0]
        # A run that was stopped in a cycle would have gone on until its passes ran out.
        reason = self._run.reason_given(errors) if self._run.stop_reason else "max_iter"
        plane = Linear.unpack(weights.astype(float), self.problem.X.shape[1], settings.x0)
        return Result(weights, Fit(plane, reason, self.updates, self.passes, errors))

    @property
    def stopped_in_cycle(self) -> bool:
        return self.finished and not self._run.stop_reason
