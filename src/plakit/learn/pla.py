"""The plain and the averaged perceptron, for two classes or for many jointly."""

import numpy as np

from plakit.core.problem import Problem
from plakit.learn.fit import Fit, Linear
from plakit.learn.run import Run, State
from plakit.learn.settings import Settings


def fit_pla(problem: Problem, settings: Settings, start: State) -> Fit:
    run = Run(problem, settings, start)
    run.finish()
    return result_of(run)


def result_of(run: Run) -> Fit:
    """The weights that a finished run returns, with their errors."""
    problem, settings, state, reason = run.problem, run.settings, run.state, run.stop_reason
    weights, x0, errors = mean_weights(state), settings.x0, 0
    if reason != "converged" or weights is not state.weights:
        errors = problem.count_errors(weights, x0, settings.ties, settings.n_jobs)
        if errors and run.spend_clean_passes():
            return result_of(run)
    plane = Linear.unpack(weights, problem.X.shape[1], x0)
    return Fit(plane, reason, run.updates, run.passes, errors, [state], run.traces())


def mean_weights(state: State) -> np.ndarray:
    """The mean of the weights after each visit, or the weights themselves if no mean is kept.

    An update made after t visits is missing from t of the terms, and `lag` sums t * update.
    """
    if not (len(state.lag) and state.visits):
        return state.weights
    return state.weights - state.lag / state.visits  # if this overflowed, counting errors says so
