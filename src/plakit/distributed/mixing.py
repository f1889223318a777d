"""Iterative parameter mixing (McDonald, Hall and Mann, NAACL 2010).

In a round every partition makes one pass of PLA from the same weights. The results are averaged,
each in proportion to its number of mistakes. On separable data the sum over the rounds of that
weighted mean of the mistakes is at most (R / rho)^2, so a round with no mistake must come.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plakit.core.matrix import overflow_error
from plakit.core.problem import Problem, copy_weights
from plakit.learn.run import LocalRun, Run
from plakit.learn.settings import Settings
from plakit.learn.start import State

if TYPE_CHECKING:
    from plakit.distributed.cluster_backend import DistributedBackend


class Round(NamedTuple):
    """All that the partitions need to make their passes, or to make them again."""

    start: np.ndarray
    seeds: list[int]
    updates: list[int]  # that each made


class _Pass(NamedTuple):
    state: State
    updates: int
    stop_reason: str | None


class MixedRun(Run):
    """Its steps are rounds, which count as passes."""

    def __init__(self, backend: "DistributedBackend", settings: Settings, start: State) -> None:
        self.backend, self.settings, self._state = backend, settings, start
        self.pass_length = backend.shape[0]
        self.stop_reason = "max_updates" if settings.max_updates == 0 else None

    @property
    def state(self) -> State:
        return self._state

    def step(self) -> Round:
        settings, start, seeds = self.settings, self.state.weights, self._seeds()
        left = None if settings.max_updates is None else settings.max_updates - self.updates

        def passes_within(budgets: Sequence[int | None]) -> list[_Pass]:
            return self.backend.problems.ask(_local_pass, start, settings, each=[seeds, budgets])

        passes = passes_within([left] * len(seeds))
        updates = [local.updates for local in passes]
        if left is not None and sum(updates) > left:
            updates = _shared_out(left, updates)
            passes = passes_within(updates)

        self._state = _mixed(self.state, passes)
        self.passes, self.updates = self.passes + 1, self.updates + sum(updates)
        # Not "no updates": a pass of random picks can miss the rows that are wrong.
        if all(local.stop_reason == "converged" for local in passes):
            self.stop_reason = "converged"
        elif any(local.stop_reason == "stuck" for local in passes):
            self.stop_reason = "stuck"
        elif self.updates == settings.max_updates:
            self.stop_reason = "max_updates"
        elif self.passes == settings.max_passes:
            self.stop_reason = "max_iter"
        return Round(start, seeds, updates)

    def _seeds(self) -> list[int]:
        """One for each partition: new in each round, unless the order is to be kept."""
        time = 0 if self.settings.order == "random-cycle" else self.state.visits
        sequence = np.random.SeedSequence([self.settings.random_state, time])
        return sequence.generate_state(len(self.backend.shards.partitions), np.uint64).tolist()


def one_pass_settings(settings: Settings, seed: int, updates: int | None) -> Settings:
    return replace(settings, max_iter=1, max_updates=updates, random_state=seed)


def mixture(vectors: Sequence[np.ndarray], updates: Sequence[int]) -> np.ndarray:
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
    run = LocalRun(problem, one_pass_settings(settings, seed, budget), start)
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
    weights = mixture(
        [local.state.weights for local in passes], [local.updates for local in passes]
    )
    if not len(before.lag):
        return State(weights, visits=visits)
    # The lag is the sum, over all visits, of how far the weights then were from the present ones.
    unmoved_visits = visits - sum(state.visits for state in moved)
    with np.errstate(all="ignore"):
        lag = before.lag + unmoved_visits * (weights - before.weights)
        for state in moved:
            lag += state.lag + state.visits * (weights - state.weights)
    return State(weights, lag, visits)
