"""One run of the training loop, in slices short enough for progress bars and Ctrl-C."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from plakit.core.matrix import overflow_error
from plakit.core.problem import NO_LAG, Problem, copy_weights
from plakit.core.trace import Trace
from plakit.core.update_log import UpdateLog
from plakit.learn.divergence import divergence_error, has_diverged, safe_step
from plakit.learn.fit import CostCurve, StopReason
from plakit.learn.plans import first_visits, given_visits, plan_for
from plakit.learn.screen import Screen
from plakit.learn.settings import Settings
from plakit.learn.shortcuts import Shortcuts
from plakit.learn.start import Shuffles, State
from plakit.loops import orders, sweep
from plakit.loops.storage import Storage
from plakit.support import progress
from plakit.support.threads import checkpoint

STOP_REASONS: dict[int, StopReason] = {
    sweep.CONVERGED: "converged",
    sweep.MAX_ITER: "max_iter",
    sweep.MAX_UPDATES: "max_updates",
    sweep.PATIENCE: "patience",
    sweep.STUCK: "stuck",
}

# In multiply-adds. The first slice is small enough to interpret; the largest takes about 10 ms.
_FIRST_SLICE, _LARGEST_SLICE = 20_000, 1 << 24
_LOG_LENGTH = 1 << 15
_UNALIGNED_ROWS = 200  # on fewer, aligning the weights takes longer than it saves


class Run(ABC):
    """PLA in progress, here or on a cluster."""

    settings: Settings
    pass_length: int  # in visits
    may_leave_errors = False  # even after a pass with no update
    descent: CostCurve | None = None  # for a rule with a cost, once it has stopped
    passes: int = 0
    updates: int = 0
    stop_reason: StopReason | None = None
    cycles = False  # whether the weights were seen to repeat

    @property
    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def step(self) -> object:
        """Go a little further."""

    def traces(self) -> list[Trace]:
        return []

    @property
    def share_spent(self) -> float:
        """Of whichever budget is nearer its end."""
        passes, updates = self.settings.max_passes, self.settings.max_updates
        return max(self.passes_made / (passes or math.inf), self.updates / (updates or math.inf))

    @property
    def passes_made(self) -> float:
        return self.passes

    def finish(self, most_passes: float = math.inf) -> None:
        if not self.stop_reason and self.passes < most_passes:
            self.step()
        if self.stop_reason:
            return  # with no need of a progress bar
        with progress.task("Training", 1.0) as advance:
            shown = 0.0
            while not self.stop_reason and self.passes < most_passes:
                self.step()
                advance(self.share_spent - shown)
                shown = self.share_spent
        self.stop_reason = self.stop_reason or "max_iter"

    def ending(self) -> tuple[State, int]:
        """The last state, and the passes that count.

        A mean is taken over the whole budget. Once the live weights are right on every row, the
        passes that remain would make no update, so they are counted without being made.
        """
        state, budget = self.state, self.settings.max_passes
        if not (self.settings.averages and self.stop_reason == "converged" and budget):
            return state, self.passes
        left = min(budget - self.passes, 2**52 // self.pass_length)  # visits stay exact as floats
        visits = state.visits + left * self.pass_length
        return State(state.weights, state.lag, visits), self.passes + left

    def reason_given(self, errors: int) -> StopReason:
        """Why it stopped, if its result has so many errors. A mean may lag behind its run."""
        assert self.stop_reason
        if not (errors and self.stop_reason == "converged"):
            return self.stop_reason
        return "order" if self.settings.has_given_order and self.may_leave_errors else "max_iter"


class LocalRun(Run):
    """On one problem in this process. `weights` are live; `log` holds every update, if kept."""

    status = sweep.PAUSED
    log: UpdateLog | None = None
    _shuffles: Shuffles | None = None
    _screen: Screen | None = None
    _shortcuts: Shortcuts | None = None
    _earlier = sweep.NOT_KEPT  # the weights of an earlier pass, if a cycle is looked for

    def __init__(self, problem: Problem, settings: Settings, start: State) -> None:
        self.problem, self.settings, self._start = problem, settings, start
        self.n_rows = self.pass_length = n = len(problem.labels)
        self._visit_work = work = problem.visit_work
        self._slice = _FIRST_SLICE // work + 1
        self.plan = plan = plan_for(problem, settings)

        copy = copy_weights if n > _UNALIGNED_ROWS else np.ndarray.copy
        self.weights, lag = copy(start.weights), copy(start.lag) if len(start.lag) else NO_LAG
        eta = settings.eta0
        self.eta = eta = safe_step(problem, settings) if isinstance(eta, str) else eta
        given = settings.x0, settings.ties, eta, settings.margin, lag, settings.rules
        rule = problem.rule(self.weights, *given, settings.fixed_intercept)
        self.rule = rule if rule.additive else rule.prepared(settings, start)

        self.counters = counters = np.zeros(sweep.COUNTERS, np.int64)
        counters[sweep.PASS_TIME] = counters[sweep.QUIET_SINCE] = start.visits
        self.visits = first_visits(plan, n)
        if not isinstance(settings.order, str):
            self.visits, self.pass_length = given_visits(settings.order, n), len(settings.order)
            self.may_leave_errors = len(set(settings.order)) < n
        elif orders.RANDOM_CYCLE <= plan.order <= orders.SHUFFLE:
            self._shuffles = self._resumed_shuffles()
        if settings.trace or problem.has_kernel:
            self.log = UpdateLog(problem, self.rule)
        if plan.max_passes > 1:
            self._screen = Screen.if_useful(problem, self.rule, plan, counters)
            if plan.order <= orders.RANDOM_CYCLE and settings.can_cycle and settings.must_converge:
                self._earlier = self.weights.copy()

    def _resumed_shuffles(self) -> Shuffles:
        """Take up the order where an earlier run on as many rows left it."""
        earlier, now, n = self._start.shuffles, self._start.visits, self.n_rows
        if earlier is None or earlier.n_rows != n:
            return Shuffles(n, now, self.visits)
        if earlier.latest is not None:
            self.visits[:] = earlier.latest
        else:
            times = range(earlier.since, now, n)
            for time in times if self.plan.order == orders.SHUFFLE else times[:1]:
                orders.run_draw.sized(8 * n)(
                    self.visits, orders.SHUFFLE, self.plan.seed, time, 0, n
                )
        self.counters[sweep.DRAWN] = n
        return Shuffles(n, earlier.since, self.visits)

    @property
    def state(self) -> State:
        position = self.counters.item(sweep.POSITION)
        visits = self.counters.item(sweep.PASS_TIME) + position
        shuffles = self._shuffles if position == self.n_rows else None
        weights, paid = self.rule.ending()
        return State(weights, self.rule.lag, visits, shuffles, paid)

    @property
    def passes_made(self) -> float:
        return self.passes - 1 + self.counters.item(sweep.POSITION) / self.pass_length

    def step(self, most_updates: int = 0) -> np.ndarray:
        """Run one slice. Given `most_updates`, stop after so many and return their log."""
        checkpoint()
        length = most_updates or (min(self._slice, _LOG_LENGTH) if self.log else 0)
        log = np.empty((length, sweep.LOG_COLUMNS), np.int64) if length else sweep.NO_LOG
        screen, counters = self._screen, self.counters
        if length:
            counters[sweep.LOGGED] = 0
        self.status = self._loop()(
            self._rows(),
            self.rule,
            self.plan,
            counters,
            self.visits if screen is None else screen.visits,
            sweep.NO_CONE if screen is None else screen.cone,
            log,
            self._earlier,
            self._slice,
        )
        self.passes, self.updates = counters.item(sweep.PASSES), counters.item(sweep.UPDATES)
        self.stop_reason = STOP_REASONS.get(self.status)
        self.cycles = counters.item(sweep.CYCLES) > 0
        if not self.rule.additive:
            self._review()
        elif self.status == sweep.OVERFLOW:
            raise overflow_error()
        if screen is not None:
            screen.review(self.status, self._slice, self.plan.max_passes)
        if self.status < sweep.CONVERGED:
            # No more than a pass of a large problem, so that the screen keeps up with the weights.
            longest = min(_LARGEST_SLICE // self._visit_work + 1, max(self.n_rows, 1 << 17))
            self._slice = min(self._slice * 4, longest)
        if length:
            log = log[: counters[sweep.LOGGED]]
            if self.log:
                self.log.extend(log)
        return log

    def _loop(self) -> Callable[..., int]:
        return sweep.run_sweep.sized(self._slice * self._visit_work)

    def _review(self) -> None:
        """What a slice means for a rule that is not additive."""
        settings, status = self.settings, self.status
        if settings.batch and self.passes:
            self.updates = self.passes - (status != sweep.MAX_ITER)
            if self.updates == settings.max_updates:
                self.stop_reason = "max_updates"
        if status < sweep.CONVERGED:
            return
        costs = self.rule.costs(self.passes).tolist()
        if status == sweep.OVERFLOW or not math.isfinite(sum(costs)):
            raise divergence_error(self.problem, settings)
        if has_diverged(self.problem, settings, self.eta, costs):
            self.stop_reason = "diverged"
            self.descent = CostCurve(costs, self.eta, safe_step(self.problem, settings))
        elif costs:
            self.descent = CostCurve(costs, self.eta, None)

    def reopen(self) -> None:
        """Go on after converging, because the weights were changed from outside."""
        self.counters[sweep.PASS_UPDATES], self.counters[sweep.CHECKING] = -1, 0
        self.stop_reason = None

    def traces(self, pocket: tuple[np.ndarray, np.ndarray] | None = None) -> list[Trace]:
        """This run's trace, if the settings ask for one."""
        if not (self.settings.trace and self.log):
            return []
        return [Trace(self.problem, self.rule, self.log, self._start, self.settings, pocket)]

    def _rows(self) -> Storage:
        """The problem's rows, or after the first pass perhaps a shortcut to their scores."""
        problem, passes = self.problem, self.passes
        if passes < 2 or not self.rule.additive:
            return problem.rows
        self._shortcuts = self._shortcuts or Shortcuts(problem, self.rule, self.settings.n_jobs)
        visits, updates = self.state.visits - self._start.visits, self.updates
        left = min(
            (self.plan.max_passes - passes) * self.pass_length,
            (self.plan.max_updates - updates) * visits / (updates + 1),
        )
        screened = self._screen is not None and len(self._screen.cone) > 0
        return self._shortcuts.rows(visits, updates, left, screened)
