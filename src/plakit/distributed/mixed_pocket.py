"""Pocket over mixing. The path does not depend on the pocket, so candidates are scored in batches.

The candidates are the start, the mixed weights after each round, the pocket that each partition
keeps on its own rows during one round of a batch, and the weighted mean of those pockets.
"""

from typing import TYPE_CHECKING

import numpy as np

from plakit.core.problem import Problem
from plakit.distributed.mixing import MixedRun, Round, mixture, one_pass_settings
from plakit.learn.fit import PocketFit
from plakit.learn.hyperplanes import Linear
from plakit.learn.pocket import run_pocket
from plakit.learn.settings import Settings
from plakit.learn.start import State

if TYPE_CHECKING:
    from plakit.distributed.cluster_backend import DistributedBackend

# Of each kind in a batch: enough to repay a pass over the rows, and at most 16 MB to send.
_MOST_CANDIDATES, _MOST_ENTRIES = 32, 1 << 21


def run_mixed_pocket(backend: "DistributedBackend", settings: Settings, start: State) -> PocketFit:
    run = _MixedPocketRun(backend, settings, start)
    run.finish()
    if not run.passes:
        run.offer([])
    d, x0 = backend.shape[1], settings.x0
    plane, last = (Linear.unpack(w, d, x0) for w in (run.pocket, run.state.weights))
    return PocketFit(plane, run.reason_given(0), run.updates, run.passes, run.errors, last=last)


class _MixedPocketRun(MixedRun):
    def __init__(self, backend: "DistributedBackend", settings: Settings, start: State) -> None:
        super().__init__(backend, settings, start)
        self.pocket, self.errors = start.weights, 0
        self._room = min(_MOST_CANDIDATES, max(1, _MOST_ENTRIES // self.pocket.size))
        self._mixed: list[np.ndarray] = []
        self._latest: Round | None = None  # of the rounds that made an update

    def step(self) -> Round:
        made = super().step()
        if any(made.updates):
            self._mixed.append(self.state.weights)
            self._latest = made
        if self.stop_reason or len(self._mixed) == self._room:
            self.offer(self._mixed + (self._local_pockets(self._latest) if self._latest else []))
            self._mixed, self._latest = [], None
        return made

    def offer(self, candidates: list[np.ndarray]) -> None:
        """The pocket goes first, so that only a strictly better one replaces it."""
        batch, settings = [self.pocket, *candidates], self.settings
        standings = self.backend.standings(batch, settings.x0, settings.ties)
        winner = standings[:, 1].argmin()
        self.pocket, self.errors = batch[winner], int(standings[winner, 0])

    def _local_pockets(self, made: Round) -> list[np.ndarray]:
        backend, settings = self.backend, self.settings
        pockets = backend.problems.ask(
            _local_pocket, made.start, settings, each=[made.seeds, made.updates]
        )
        busiest = np.argsort(np.negative(made.updates), kind="stable")[: self._room]
        return [mixture(pockets, made.updates), *(pockets[k] for k in busiest if made.updates[k])]


def _local_pocket(
    problem: Problem, seed: int, updates: int, start: np.ndarray, settings: Settings
) -> np.ndarray:
    if not updates:
        return np.empty(0)
    fit = run_pocket(problem, one_pass_settings(settings, seed, updates), State(start))
    return fit.plane.pack(settings.x0)
