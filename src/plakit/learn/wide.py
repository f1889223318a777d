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
        start = [_gathered(state, places) for state in self.states]
        fit = settings.traits.driver(LocalBackend(narrow, settings.n_jobs), settings, start)
        self.write(fit, columns, places)
        self.is_behind = settings.averages  # each visit moves the mean of every weight
        return fit

    def write(self, fit: Fit, columns: np.ndarray, places: np.ndarray) -> None:
        states = []
        for full, narrow in zip(self.states, states_of(fit), strict=True):
            full.weights[:, places] = narrow.weights
            if len(full.lag):
                full.lag[:, places] = narrow.lag
            states.append(State(full.weights, full.lag, narrow.visits, narrow.shuffles))
        self.coef[:, columns] = fit.plane.coef
        self.latest, self.states = fit, states

    def plane_for(self, X: Sparse) -> Linear:
        """Hyperplanes that are right in the columns that X uses."""
        if self.is_behind:
            fill = fill_means.sized(len(X.indices) * len(self.coef))
            for c, state in enumerate(self.states):
                fill(X.indices, state.weights, state.lag, state.visits or 1, self.coef[c:])
        return Linear(self.latest.plane.intercept, self.coef)

    def ended(self) -> Fit:
        """The result with all its columns. The stream must not learn any more."""
        fit, coef = self.latest, self.coef
        if self.is_behind:
            coef = np.concatenate([each.mean_weights()[:, : coef.shape[1]] for each in self.states])

        def widened(run: Fit, coef: np.ndarray, state: State) -> Fit:
            assert isinstance(run, ResumableFit)
            return replace(run, classifier=Linear(run.plane.intercept, coef), states=[state])

        if not isinstance(fit, OneVsRestFit):
            return widened(fit, coef, self.states[0])
        parts = [*map(widened, fit.parts, coef[:, None], self.states)]
        return replace(fit, classifier=Linear(fit.plane.intercept, coef), parts=parts)


def fit_from_zero(problem: Problem, settings: Settings) -> Fit:
    narrow, columns = problem.narrowed()
    fit = settings.traits.driver(LocalBackend(narrow, settings.n_jobs), settings, None)
    n_features = problem.X.shape[1]

    def zeros(like: np.ndarray) -> np.ndarray:
        return np.zeros((len(like), padded_width(n_features))) if len(like) else like

    states = [State(zeros(state.weights), zeros(state.lag)) for state in states_of(fit)]
    stream = LiveWeights(fit, states, np.zeros((problem.n_vectors, n_features)))
    stream.write(fit, columns, _places(columns))
    return stream.ended()


def _places(columns: np.ndarray) -> np.ndarray:
    """Where each of the narrow weights stands among the full ones. Place -2 is always padding."""
    places = np.full(padded_width(len(columns)), -2)
    places[: len(columns)], places[-1] = columns, -1
    return places


def _gathered(state: State, places: np.ndarray) -> State:
    lag = state.lag.take(places, 1) if len(state.lag) else state.lag
    return State(state.weights.take(places, 1), lag, state.visits, state.shuffles)
