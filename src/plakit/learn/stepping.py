"""The training loop, stopped after each update or visit so that a table can show it.

The loop is interpreted here, so it can work on exact decimals as well as on floats.
"""

from collections.abc import Callable
from decimal import Context, localcontext
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from plakit.core.exact_decimals import NO_ROUNDING, as_derived, as_written
from plakit.core.problem import Problem
from plakit.learn.fit import Fit, ResumableFit
from plakit.learn.hyperplanes import Linear
from plakit.learn.run import LocalRun
from plakit.learn.settings import Settings
from plakit.learn.start import State
from plakit.loops import orders, sweep
from plakit.loops.rules import Rule, read_weights, run_count_mistakes
from plakit.loops.storage import Storage, exact_dot

MOST_STEPS = 5_000  # a hundred printed pages
# Exercises ask for "three epochs" even of a run that repeats itself. Larger budgets are only caps.
_LARGEST_BUDGET_SHOWN = 100
_SLICE_VISITS = 8  # stopping the loop and starting it again costs about as much as so many visits


class Step(NamedTuple):
    """A visit; or, with no row, the start or the update at the end of a batch."""

    update: int | None  # from 1; 0 for the start, and None if the weights did not move
    pass_number: int
    row: int | None
    scores: list  # before the update, one for each weight vector
    weights: np.ndarray  # after it, packed as the loops want them
    size: float = 0.0  # the step that it took
    errors: int = 0  # for Pocket: those of `weights`
    pocket: int = 0  # and the place among the steps of the best weights so far


class Cycle(NamedTuple):
    """The weights were the same at the end of these two passes. Pass 0 is the start."""

    first: int
    last: int


class Result(NamedTuple):
    weights: np.ndarray  # those that the algorithm returns: the last, their mean, or the pocket
    fit: Fit


class SteppedRun(LocalRun):
    """Call `advance` until it is `finished`. `work` counts the multiply-adds made so far."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        start: State,
        exact_rows: Storage | None,
        every_visit: bool = False,
    ) -> None:
        super().__init__(problem, settings, start)
        self._exact_rows, self.is_exact = exact_rows, exact_rows is not None
        self._screen, self._earlier, self._every_visit = None, sweep.NOT_KEPT, every_visit
        self.work, self.finished, self._pocket_cost = 0, False, np.inf
        self.cycle: Cycle | None = None
        self.steps: list[Step] = []
        with localcontext(NO_ROUNDING):
            self.rule = self._converted(self.rule)
            self._counting = self._converted(
                problem.rule(start.weights, settings.x0, settings.ties)
            )
            self._record(Step(0, 0, None, [], self._live_weights()))
        self._pass_ends = {tuple(self.steps[0].weights.flat): 0}

    def _rows(self) -> Storage:
        return self._exact_rows or self.problem.rows

    def _loop(self) -> Callable[..., int]:
        return sweep.run_sweep.interpret

    def _converted(self, rule: Rule) -> Rule:
        """With exact numbers in place of all its floats, if this run is exact."""
        if not self.is_exact:
            return rule
        rule = rule.eager()
        if rule.has_cost:  # there is a place for each pass that the budget allows
            rule = rule._replace(own=rule.own._replace(costs=rule.own.costs[: MOST_STEPS + 1]))
        weights = (as_written if self.settings.start else as_derived)(rule.weights)
        own = rule.own and _with_floats_as(as_derived, rule.own)
        rule = rule._replace(weights=weights, labels=rule.labels.astype(object), own=None)
        return _with_floats_as(as_written, rule)._replace(own=own)

    def _live_weights(self) -> np.ndarray:
        weights = np.empty_like(self.rule.weights)
        read_weights(self.rule, weights)
        return weights

    def advance(self) -> None:
        """Go to the next update or the end of the pass; or make one visit, if each one counts."""
        counters, made, is_batch = self.counters, self.updates, self.settings.batch
        begun = counters.item(sweep.POSITION) % max(1, counters.item(sweep.PASS_END))
        self._slice = 1 if self._every_visit else self.pass_length - begun
        with localcontext(NO_ROUNDING):
            log, position = self.step(most_updates=1), counters.item(sweep.POSITION)
            self.work += (_SLICE_VISITS + max(0, position - begun)) * self.problem.visit_work
            self.finished = self.stop_reason is not None
            if is_batch and self.updates > made:  # the loop makes it as it begins the next pass
                self._record(Step(self.updates, self.updates, None, [], self._live_weights()))
                self._look_for_cycle(self.updates)
                if self.finished:
                    self.passes = self.updates
                    return
            # Random order ends by looking through every row, and those looks are no visits.
            looking = counters[sweep.CHECKING] or counters[sweep.PASS_UPDATES] < 0
            if len(log):
                size = log[0, sweep.LOG_STEP].view(np.float64)
                self._visited(None if is_batch else self.updates, log.item(sweep.LOG_ROW), size)
            elif self._every_visit and not (self.stop_reason or looking):
                order = self.visits if len(self.visits) else range(self.n_rows)
                self._visited(None, int(order[position - 1]))
        has_updated = self.updates > counters[sweep.PASS_UPDATES]
        if position >= counters[sweep.PASS_END] and has_updated and not is_batch:
            self._look_for_cycle(self.passes)

    def _visited(self, update: int | None, row: int, size: float = 0.0) -> None:
        last = self.steps[-1]
        scores = [exact_dot(self._rows(), row, w) + w[-1] * self.rule.x0 for w in last.weights]
        weights = self._live_weights() if update else last.weights
        self._record(Step(update, self.passes, row, scores, weights, size, *last[-2:]))

    def _record(self, step: Step) -> None:
        if self.settings.traits.result == "pocket" and step.update is not None:
            errors, cost = self._standing(step.weights)
            step = step._replace(errors=errors)
            if cost < self._pocket_cost:
                step, self._pocket_cost = step._replace(pocket=len(self.steps)), cost
        self.steps.append(step)

    def _standing(self, weights: np.ndarray) -> tuple[int, int]:
        """The rows that these weights get wrong, and their weighted cost."""
        problem, rule = self.problem, self._counting._replace(weights=weights)
        self.work += self.n_rows * problem.visit_work
        return run_count_mistakes.interpret(self._rows(), rule, problem.row_costs(), 0, self.n_rows)

    def _look_for_cycle(self, passes: int) -> None:
        """In a fixed order, a pass that starts from the same weights makes the same updates."""
        settings, plan = self.settings, self.plan
        # For a rule that lowers a cost, weights that stay the same are its goal.
        can_cycle = settings.can_cycle and not self.rule.has_cost
        if self.finished or self.cycle or plan.order > orders.RANDOM_CYCLE or not can_cycle:
            return
        first = self._pass_ends.setdefault(tuple(self.steps[-1].weights.flat), passes)
        if first < passes:
            self.cycle, budget = Cycle(first, passes), min(plan.max_passes, plan.max_updates)
            is_named = (
                settings.max_updates or settings.max_iter != settings.traits.defaults["max_iter"]
            )
            goes_on = settings.averages or (is_named and budget <= _LARGEST_BUDGET_SHOWN)
            self.finished = not goes_on

    @cached_property
    def result(self) -> Result:
        """Of a finished run. Only a mean is rounded, if no short decimal equals it."""
        settings, last, passes = self.settings, self.steps[-1], self.passes
        is_pocket = settings.traits.result == "pocket"
        weights = total = (self.steps[last.pocket] if is_pocket else last).weights
        with localcontext(NO_ROUNDING):
            if settings.averages:
                state, passes = self.ending()
                if self.is_exact and state.visits:
                    total = state.weights * state.visits - state.lag
                    weights = np.frompyfunc(Context(17).divide, 2, 1)(total, state.visits)
                else:
                    weights = total = state.mean_weights()
            errors = self._standing(total)[0]
        # A run that was stopped in a cycle would have gone on until its passes ran out.
        reason = self.reason_given(errors) if self.stop_reason else "max_iter"
        plane = Linear.unpack(weights.astype(float), self.problem.X.shape[1], settings.x0)
        ending = plane, reason, self.updates, passes, errors
        fit = ResumableFit(*ending, descent=self.descent)
        return Result(weights, fit)


def _with_floats_as(exact: Callable[[Any], np.ndarray], fields: Any) -> Any:
    """A named tuple with each of its floats, and arrays of floats, made exact."""
    floats = {k: v for k, v in fields._asdict().items() if np.asarray(v).dtype.kind == "f"}
    return fields._replace(**{name: exact(value)[()] for name, value in floats.items()})
