"""One run of the training loop, in slices short enough for progress bars and Ctrl-C."""

import math
from typing import NamedTuple

import numpy as np

from plakit.core.matrix import overflow_error
from plakit.core.problem import NO_LAG, Problem, copy_weights
from plakit.core.trace import Trace, UpdateLog
from plakit.learn.screen import Screen
from plakit.learn.settings import Settings
from plakit.learn.shortcuts import TABLE_ROWS, Shortcuts
from plakit.loops import orders, sweep
from plakit.loops.storage import Storage
from plakit.support import progress
from plakit.support.threads import checkpoint

STOP_REASONS = {
    sweep.CONVERGED: "converged",
    sweep.MAX_ITER: "max_iter",
    sweep.MAX_UPDATES: "max_updates",
    sweep.PATIENCE: "patience",
    sweep.STUCK: "stuck",
}

# In multiply-adds. The first slice is small enough to interpret; the largest takes about 10 ms.
_FIRST_SLICE, _LARGEST_SLICE = 20_000, 1 << 24
_LOG_LENGTH = 1 << 15
_NEVER = sweep.UNLIMITED


class State(NamedTuple):
    """All that training needs in order to go on. Runs copy it and never change it."""

    weights: np.ndarray
    lag: np.ndarray = NO_LAG
    visits: int = 0


def plan_for(problem: Problem, settings: Settings) -> sweep.Plan:
    n, patience = problem.X.shape[0], settings.patience
    fits_in_cache = n * problem.row_work < 1 << 17
    return sweep.Plan(
        orders.ORDERS[settings.order],
        settings.random_state % 2**63,
        min(settings.max_iter or _NEVER, _NEVER),
        _NEVER if settings.max_updates is None else min(settings.max_updates, _NEVER),
        math.ceil(min(round(patience * n, 6) or 1, _NEVER)) if patience else _NEVER,
        bool(settings.repeat),
        0 if fits_in_cache else min(64, 1 + 1500 // problem.row_work),
    )


def first_visits(plan: sweep.Plan, n_rows: int) -> np.ndarray:
    in_order = plan.order in (orders.CYCLIC, orders.FIRST_MISTAKE)
    return sweep.ALL_ROWS if in_order else np.arange(n_rows, dtype=np.uint32)


class Run:
    """PLA on one problem. `weights` are live; `log` holds every update, if it is kept."""

    def __init__(self, problem: Problem, settings: Settings, start: State) -> None:
        self.problem, self.settings = problem, settings
        # Aligning the weights pays only over many rows.
        copy = copy_weights if len(problem.labels) > 64 else np.ndarray.copy
        self._start, self.weights = start.weights, copy(start.weights)
        lag = copy(start.lag) if len(start.lag) else NO_LAG
        self.rule = problem.rule(
            self.weights, settings.x0, settings.ties, settings.eta0, settings.margin, lag
        )
        self.plan = plan_for(problem, settings)
        self.visits = first_visits(self.plan, problem.X.shape[0])
        self.counters = np.zeros(sweep.COUNTERS, np.int64)
        self.counters[sweep.PASS_TIME] = self.counters[sweep.QUIET_SINCE] = start.visits
        self.status = sweep.PAUSED
        self.log = UpdateLog(problem) if settings.trace or problem.has_kernel else None
        long_run = self.plan.max_passes >= Screen.FEWEST_PASSES
        screened = long_run and self._can_screen()
        self._screen = Screen(problem, self.rule, self.counters) if screened else None
        self._shortcuts: Shortcuts | None = None
        self._first_visit = start.visits
        self._visit_work = problem.visit_work
        self._slice = _FIRST_SLICE // self._visit_work + 1

    @property
    def done(self) -> bool:
        return self.status >= sweep.CONVERGED

    @property
    def stop_reason(self) -> str:
        return STOP_REASONS[self.status]

    @property
    def passes(self) -> int:
        return self.counters.item(sweep.PASSES)

    @property
    def updates(self) -> int:
        return self.counters.item(sweep.UPDATES)

    @property
    def state(self) -> State:
        visits = self.counters.item(sweep.PASS_TIME) + self.counters.item(sweep.POSITION)
        return State(self.weights, self.rule.lag, visits)

    @property
    def share_spent(self) -> float:
        """Of whichever budget is nearer its end."""
        passes = self.passes - 1 + self.counters[sweep.POSITION] / self.problem.X.shape[0]
        return max(passes / self.plan.max_passes, self.updates / max(1, self.plan.max_updates))

    def step(self, most_updates: int = 0) -> np.ndarray:
        """Run one slice. Given `most_updates`, stop after so many and return their log."""
        checkpoint()
        length = most_updates or (min(self._slice, _LOG_LENGTH) if self.log else 0)
        log = np.empty((length, sweep.LOG_COLUMNS), np.int64) if length else sweep.NO_LOG
        screen, counters, visit_work = self._screen, self.counters, self._visit_work
        counters[sweep.LOGGED] = 0
        self.status = sweep.run_sweep.sized(self._slice * visit_work)(
            self._rows(),
            self.rule,
            self.plan,
            counters,
            self.visits if screen is None else screen.visits,
            sweep.NO_CONE if screen is None else screen.cone,
            log,
            self._slice,
        )
        if self.status == sweep.OVERFLOW:
            raise overflow_error()
        if screen is not None:
            screen.review(self.status, self._slice, self.plan.max_passes)
        if self.status < sweep.CONVERGED:
            # No more than a pass of a large problem, so that the screen keeps up with the weights.
            longest = min(_LARGEST_SLICE // visit_work + 1, max(self.problem.X.shape[0], 1 << 17))
            self._slice = min(self._slice * 4, longest)
        if length:
            log = log[: counters[sweep.LOGGED]]
            if self.log:
                self.log.extend(log)
        return log

    def finish(self) -> None:
        if self.status < sweep.CONVERGED:
            self.step()
        if self.status >= sweep.CONVERGED:
            return  # with no need of a progress bar
        with progress.task("Training", 1.0) as advance:
            shown = 0.0
            while not self.done:
                self.step()
                advance(self.share_spent - shown)
                shown = self.share_spent

    def spend_clean_passes(self) -> bool:
        """Once the live weights are right on every row, use up the passes that remain.

        They would make no update, so this is free; but they draw a mean towards those weights.
        Returns whether the run was in that state.
        """
        if self.status != sweep.CONVERGED:
            return False
        left = min(self.plan.max_passes - self.passes, 2**52 // self.problem.X.shape[0])
        self.counters[sweep.PASS_TIME] += left * self.problem.X.shape[0]
        self.counters[sweep.PASSES] += left
        self.status = sweep.MAX_ITER
        return True

    def traces(self, pocket: tuple[np.ndarray, np.ndarray] | None = None) -> list[Trace]:
        """This run's trace, if the settings ask for one."""
        settings = self.settings
        if not (settings.trace and self.log):
            return []
        rule = settings.x0, settings.eta0, settings.ties
        return [Trace(self.problem, self.log, self._start, *rule, pocket)]

    def _rows(self) -> Storage:
        """The problem's rows, or after the first pass perhaps a shortcut to their scores."""
        problem, passes = self.problem, self.passes
        if passes < 2:
            return problem.rows
        self._shortcuts = self._shortcuts or Shortcuts(problem, self.rule, self.settings.n_jobs)
        visits, updates = self.state.visits - self._first_visit, self.updates
        left = min(
            (self.plan.max_passes - passes) * len(problem.labels),
            (self.plan.max_updates - updates) * visits / (updates + 1),
        )
        screened = self._screen is not None and len(self._screen.cone) > 0
        return self._shortcuts.rows(visits, updates, left, screened)

    def _can_screen(self) -> bool:
        rows, plan = self.problem.rows, self.plan
        return (
            plan.order == orders.CYCLIC
            and rows.shape[0] > TABLE_ROWS
            and not plan.repeat
            and self.rule.margin == 0
            and self.problem.n_vectors == 1
            and not self.problem.has_kernel
            # Each update must check its angle, which reads every weight.
            and rows.shape[1] < 16 * self.problem.visit_work
        )
