"""Sparse rows with far more columns than entries, such as hashed text.

Training changes only the weights of the columns that the rows use. So it runs on a copy of just
those, and the result is written into the full weights once it has succeeded.
"""

from dataclasses import dataclass, replace

import numpy as np

from plakit.core.matrix import Sparse
from plakit.core.problem import Problem
from plakit.learn.backends import LocalBackend
from plakit.learn.fit import Fit, OneVsRestFit, ResumableFit, states_of
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.learn.start import State
from plakit.loops.rules import padded_width
from plakit.loops.scores import fill_means


@dataclass
class LiveWeights:
    """Full weights that each batch changes in place. Nothing else may refer to its arrays."""

    latest: Fit  # its counts and intercept are current, but it may lack some columns
    states: list[State]
    coef: np.ndarray
    is_behind: bool = False  # whether `coef` is an earlier mean

    @classmethod
    def of(cls, fit: Fit) -> "LiveWeights":
        return cls(fit, states_of(fit), fit.plane.coef)

    def learn(self, problem: Problem, settings: Settings) -> Fit:
        """Go on training. Returns the new `latest`."""
        narrow, columns = problem.narrowed()
        places = _places(columns)
        start = [state.narrowed(places) for state in self.states]
        fit = settings.traits.driver(LocalBackend(narrow, settings.n_jobs), settings, start)
        pairs = zip(states_of(fit), self.states, strict=True)
        self.states = [state.written_into(full, places) for state, full in pairs]
        self.coef[:, columns] = fit.plane.coef
        self.latest, self.is_behind = fit, settings.averages  # each visit moves the whole mean
        return fit

    def plane_for(self, X: Sparse) -> Linear:
        """Hyperplanes that are right in the columns that X uses."""
        if self.is_behind:
            fill = fill_means.sized(len(X.indices) * len(self.coef))
            for c, state in enumerate(self.states):
                fill(X.indices, state.weights, state.lag, state.visits or 1, self.coef[c:])
        return Linear(self.latest.plane.intercept, self.coef)

    def ended(self) -> Fit:
        """The result with all its columns. The stream must not learn any more."""
        coef = self.coef
        if self.is_behind:
            coef = np.concatenate([each.mean_weights()[:, : coef.shape[1]] for each in self.states])
        return _with_weights(self.latest, coef, self.states)


def fit_from_zero(problem: Problem, settings: Settings) -> Fit:
    """Its states are left narrow, since most fits never go on."""
    narrow, columns = problem.narrowed()
    fit = settings.traits.driver(LocalBackend(narrow, settings.n_jobs), settings, None)
    coef = np.zeros((problem.n_vectors, problem.X.shape[1]))
    coef[:, columns] = fit.plane.coef
    return _with_weights(fit, coef, states_of(fit), _places(columns))


def _with_weights(
    fit: Fit, coef: np.ndarray, states: list[State], places: np.ndarray | None = None
) -> Fit:
    plane = Linear(fit.plane.intercept, coef)
    if isinstance(fit, OneVsRestFit):
        runs = zip(fit.parts, coef[:, None], states, strict=True)
        parts = [_with_weights(part, own, [state], places) for part, own, state in runs]
        return replace(fit, classifier=plane, parts=parts)
    assert isinstance(fit, ResumableFit)
    return replace(fit, classifier=plane, states=states, places=places)


def _places(columns: np.ndarray) -> np.ndarray:
    """Where each of the narrow weights stands among the full ones. Place -2 is always padding."""
    places = np.full(padded_width(len(columns)), -2)
    places[: len(columns)], places[-1] = columns, -1
    return places
