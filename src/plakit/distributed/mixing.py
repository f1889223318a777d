"""Iterative parameter mixing (McDonald, Hall and Mann, NAACL 2010).

In a round every partition makes one pass of PLA from the same weights. The results are averaged,
each in proportion to its number of mistakes. On separable data the sum over the rounds of that
weighted mean of the mistakes is at most (R / rho)^2, so a round with no mistake must come.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from plakit.core.matrix import overflow_error
from plakit.core.problem import Problem, copy_weights
from plakit.distributed.cluster_backend import DistributedProblem
from plakit.learn.run import Run, State
from plakit.learn.settings import Settings
from plakit.support import progress


class Round(NamedTuple):
    """All that the partitions need to make their passes, or to make them again."""

    start: np.ndarray
    seeds: list[int]
    updates: list[int]  # that each made


class _Pass(NamedTuple):
    state: State
    updates: int
    stop_reason: str


class MixedRun:
    """The counterpart of `learn.run.Run`. Its slices are rounds, which count as passes."""

    def __init__(self, problem: DistributedProblem, settings: Settings, start: State) -> None:
        self.problem, self.settings, self.state = problem, settings, start
        self.passes = self.updates = 0
        self.stop_reason = "max_updates" if settings.max_updates == 0 else ""

    @property
    def done(self) -> bool:
        return bool(self.stop_reason)

    @property
    def share_spent(self) -> float:
        passes, updates = self.settings.max_iter, self.settings.max_updates
        return max(self.passes / (passes or np.inf), self.updates / (updates or np.inf))

    def step(self) -> Round:
        settings, start, seeds = self.settings, self.state.weights, self._seeds()
        left = None if settings.max_updates is None else settings.max_updates - self.updates

        def passes_within(budgets: Sequence[int | None]) -> list[_Pass]:
            return self.problem.ask(_local_pass, start, settings, each=[seeds, budgets])

        passes = passes_within([left] * len(seeds))
        updates = [local.updates for local in passes]
        if left is not None and sum(updates) > left:
            updates = _shared_out(left, updates)
            passes = passes_within(updates)

        self.state = _mixed(self.state, passes)
        self.passes, self.updates = self.passes + 1, self.updates + sum(updates)
        # Not "no updates": a pass of random picks can miss the rows that are wrong.
        if all(local.stop_reason == "converged" for local in passes):
            self.stop_reason = "converged"
        elif any(local.stop_reason == "stuck" for local in passes):
            self.stop_reason = "stuck"
        elif self.updates == settings.max_updates:
            self.stop_reason = "max_updates"
        elif self.passes == settings.max_iter:
            self.stop_reason = "max_iter"
        return Round(start, seeds, updates)

    def finish(self, after_each: Callable[[Round], None] = lambda made: None) -> None:
        with progress.task("Training", 1.0) as advance:
            while not self.done:
                shown = self.share_spent
                after_each(self.step())
                advance(self.share_spent - shown)

    def spend_clean_passes(self) -> bool:
        """As `Run.spend_clean_passes`."""
        if self.stop_reason != "converged" or self.settings.max_iter is None:
            return False
        n = self.problem.X.shape[0]
        left = min(self.settings.max_iter - self.passes, 2**52 // n)
        self.state = self.state._replace(visits=self.state.visits + left * n)
        self.passes, self.stop_reason = self.passes + left, "max_iter"
        return True

    def traces(self) -> list[Any]:
        return []

    def _seeds(self) -> list[int]:
        """One for each partition: new in each round, unless the order is to be kept."""
        time = 0 if self.settings.order == "random-cycle" else self.state.visits
        sequence = np.random.SeedSequence([self.settings.random_state, time])
        return sequence.generate_state(len(self.problem.X.blocks), np.uint64).tolist()


def one_pass_settings(settings: Settings, seed: int, updates: int | None) -> Settings:
    return replace(settings, max_iter=1, max_updates=updates, random_state=seed)


def blend(vectors: Sequence[np.ndarray], updates: Sequence[int]) -> np.ndarray:
    """The mean of the vectors, each in proportion to its updates, of which there are some."""
    total = sum(updates)
    with np.errstate(all="ignore"):
        mean = sum(w * (count / total) for w, count in zip(vectors, updates, strict=True) if count)
    if not np.isfinite(mean).all():
        raise overflow_error()
    return copy_weights(np.asarray(mean))


def _local_pass(
    problem: Problem, seed: int, budget: int | None, weights: np.ndarray, settings: Settings
) -> _Pass:
    start = State(weights, np.zeros_like(weights)) if settings.averages else State(weights)
    run = Run(problem, one_pass_settings(settings, seed, budget), start)
    run.finish()
    # Weights that did not move need not be sent back.
    state = run.state if run.updates else State(np.empty(0), visits=run.state.visits)
    return _Pass(state, run.updates, run.stop_reason)


def _shared_out(total: int, wanted: list[int]) -> list[int]:
    """Whole numbers in proportion to `wanted`, which sum to `total`."""
    whole = sum(wanted)
    return np.diff([0, *(int(upto) * total // whole for upto in np.cumsum(wanted))]).tolist()


def _mixed(before: State, passes: list[_Pass]) -> State:
    """The state after a round. Its mean is that of every partition's weights after each visit."""
    visits = before.visits + sum(local.state.visits for local in passes)
    moved = [local.state for local in passes if local.updates]
    if not moved:
        return before._replace(visits=visits)
    weights = blend([local.state.weights for local in passes], [local.updates for local in passes])
    if not len(before.lag):
        return State(weights, visits=visits)
    # The lag is the sum, over all visits, of how far the weights then were from the present ones.
    unmoved_visits = visits - sum(state.visits for state in moved)
    with np.errstate(all="ignore"):
        lag = before.lag + unmoved_visits * (weights - before.weights)
        for state in moved:
            lag += state.lag + state.visits * (weights - state.weights)
    return State(weights, lag, visits)
