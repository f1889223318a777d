"""Pocket over mixing. The path does not depend on the pocket, so candidates are scored in batches.

The candidates are the start, the mixed weights after each round, and nominees: each partition
keeps a pocket of its own during one round of a batch. So does the blend of those pockets.
"""

import numpy as np

from plakit.core.problem import Problem, pack
from plakit.distributed.cluster_backend import DistributedProblem
from plakit.distributed.mixing import MixedRun, Round, blend, one_pass_settings
from plakit.learn import pocket
from plakit.learn.fit import Fit, Linear
from plakit.learn.run import State
from plakit.learn.settings import Settings

_MOST_CANDIDATES, _MOST_ENTRIES = 32, 1 << 21  # of each kind in a batch


def fit_pocket(problem: DistributedProblem, settings: Settings, start: State) -> Fit:
    run = MixedRun(problem, settings, start)
    best = _Pocket(run)
    run.finish(best.note)
    if not run.passes:
        best.offer([])
    n_features, x0 = problem.X.shape[1], settings.x0
    plane, last = (Linear.unpack(w, n_features, x0) for w in (best.weights, run.state.weights))
    return Fit(plane, run.stop_reason, run.updates, run.passes, best.errors, last=last)


class _Pocket:
    def __init__(self, run: MixedRun) -> None:
        self._run = run
        self.weights, self.errors = run.state.weights, 0
        self._room = min(_MOST_CANDIDATES, max(1, _MOST_ENTRIES // self.weights.size))
        self._mixed: list[np.ndarray] = []
        self._latest: Round | None = None  # of the rounds that made an update

    def note(self, made: Round) -> None:
        if any(made.updates):
            self._mixed.append(self._run.state.weights)
            self._latest = made
        if self._run.done or len(self._mixed) == self._room:
            self.offer(self._mixed + (self._nominees(self._latest) if self._latest else []))
            self._mixed, self._latest = [], None

    def offer(self, candidates: list[np.ndarray]) -> None:
        """The pocket goes first, so that only a strictly better one replaces it."""
        batch, settings = [self.weights, *candidates], self._run.settings
        standings = self._run.problem.standings(batch, settings.x0, settings.ties)
        winner = standings[:, 1].argmin()
        self.weights, self.errors = batch[winner], int(standings[winner, 0])

    def _nominees(self, made: Round) -> list[np.ndarray]:
        problem, settings = self._run.problem, self._run.settings
        pockets = problem.ask(_local_pocket, made.start, settings, each=[made.seeds, made.updates])
        busiest = np.argsort(np.negative(made.updates), kind="stable")[: self._room]
        return [blend(pockets, made.updates), *(pockets[k] for k in busiest if made.updates[k])]


def _local_pocket(
    problem: Problem, seed: int, updates: int, start: np.ndarray, settings: Settings
) -> np.ndarray | None:
    if not updates:
        return None
    fit = pocket.fit_pocket(problem, one_pass_settings(settings, seed, updates), State(start))
    intercept, coef = fit.classifier
    return pack(intercept / settings.x0 if settings.x0 else 0.0, coef)
