"""The averaged perceptron with a margin, on standardised columns.

A wide margin makes many rows count, which resists noise. A narrow one follows the nearest rows.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, is_sparse
from plakit.core.problem import Problem, new_weights
from plakit.core.ties import own_leads
from plakit.learn.backends import Backend
from plakit.learn.hyperplanes import Linear
from plakit.learn.run import LocalRun
from plakit.learn.settings import Settings
from plakit.learn.standard import Standardiser, row_entries, sample_of
from plakit.learn.start import State
from plakit.support import progress

# All of these were found by trial, on the tuning half of the accuracy benchmark.
MARGINS = (1 / 8, 1 / 2, 2, 8, 32, 128)  # in units of the rows' mean squared length
_TRIAL_VISITS, _TRIAL_PASSES = 25_000, (3, 50)  # of a trial run, and the limits on its passes
_FINAL_TRIALS = 5  # the final run is so many times as long
_ROWS_A_WEIGHT = 300  # with that many, one pass over the rows is enough
_HOPELESS = 0.75  # of the margin: a row that is wrong by more is trimmed


class Tuning(NamedTuple):
    margin: float
    # Whether a first run finds the rows that are far on the wrong side, and a second, with half
    # the margin, leaves them out. Wrong labels and outliers then cannot pull at the boundary.
    trims: bool = False


class MarginPerceptron:
    """It makes trial runs on `sample`, and the final one on all the rows."""

    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._backend, (self.raw_sample, self.sample_is_whole) = backend, sample_of(backend)
        self.standardiser = Standardiser.of(backend, self.raw_sample, settings.x0 != 0)
        self.sample = self.standardiser.apply(self.raw_sample)
        X, weights, n = self.sample.X, self.sample.row_weights, self.sample.X.shape[0]
        self._unit = float(np.square(X.data if is_sparse(X) else X).sum()) / n or 1.0
        self._passes = int(np.clip(_TRIAL_VISITS / n, *_TRIAL_PASSES))
        self._settings = Settings.of(
            "averaged",
            multiclass="joint",
            eta0=1 / float(weights[weights > 0].mean()) if weights.any() else 1.0,
            intercept_scaling=math.sqrt(self._unit) / 3 * (settings.x0 != 0),
            random_state=settings.random_state,
        )

    def trial(self, rows: Problem, tuning: Tuning) -> Linear:
        """`rows` is `sample`, perhaps with some left out. The plane is for standardised rows."""
        trimmed, margin = self._trimming(rows, tuning)
        return self._plane(self._run(trimmed(rows), margin, self._passes, self._start()))

    def final(self, tuning: Tuning) -> Linear:
        """On all the rows, and for them as they were given."""
        trimmed, margin = self._trimming(self.sample, tuning)
        passes, state = _FINAL_TRIALS * self._passes, self._start()
        # A longer run fits more closely. A margin that grows as its root keeps the same balance.
        if self.sample_is_whole:
            state = self._run(
                trimmed(self.sample), margin * math.sqrt(_FINAL_TRIALS), passes, state
            )
            return self.standardiser.restore(self._plane(state))

        (n, d), trial_visits = self._backend.shape, self._passes * self.sample.X.shape[0]
        passes = min(passes, math.ceil(_ROWS_A_WEIGHT * d * self.sample.n_vectors / n))
        passes = max(passes, math.ceil(_FINAL_TRIALS * trial_visits / n))
        margin *= math.sqrt(passes * n / trial_visits)
        count = math.ceil(n * row_entries(self._backend) / BLOCK_ENTRIES)
        with progress.task("Training", passes * count) as advance:
            for k in range(passes * count):  # one portion at a time, to bound the memory
                rows = self.standardiser.apply(self._backend.portion(k % count, count))
                state = self._run(trimmed(rows), margin, 1, state)
                advance(1)
        return self.standardiser.restore(self._plane(state))

    def _trimming(
        self, rows: Problem, tuning: Tuning
    ) -> tuple[Callable[[Problem], Problem], float]:
        """What leaves out the hopeless rows, if any are to be, and the margin for the others."""
        if not tuning.trims:
            return lambda part: part, tuning.margin
        first, floor = (
            self.trial(rows, Tuning(tuning.margin)),
            -_HOPELESS * tuning.margin * self._unit,
        )

        def trimmed(part: Problem) -> Problem:
            return part.without(own_leads(first.scores(part.X), part.codes) < floor)

        return trimmed, tuning.margin / 2

    def _start(self) -> State:
        weights = new_weights(self.sample.n_vectors, self.sample.X.shape[1])
        return State(weights, np.zeros_like(weights))

    def _run(self, rows: Problem, margin: float, passes: int, start: State) -> State:
        settings = replace(self._settings, margin=margin * self._unit, max_iter=passes)
        run = LocalRun(rows, settings, start)
        run.finish()
        return run.ending()[0]

    def _plane(self, state: State) -> Linear:
        return Linear.unpack(state.mean_weights(), self.sample.X.shape[1], self._settings.x0)
