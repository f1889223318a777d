"""The one door to every algorithm, for the estimators and the command line alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plakit.core.matrix import Matrix
from plakit.core.problem import Problem
from plakit.learn.fit import Fit, Linear
from plakit.learn.multiclass import Start, fit_each, together
from plakit.learn.pla import fit_pla
from plakit.learn.run import State
from plakit.learn.settings import Settings
from plakit.support.errors import InputError


def train(
    X: Matrix,
    codes: np.ndarray,
    n_classes: int,
    settings: Settings,
    sample_weight: np.ndarray | None = None,
    start: Start = None,
) -> Fit:
    """Fit `settings.algorithm` to rows whose classes are `codes`, from 0."""
    problem = weighted_problem(X, codes, n_classes, settings, sample_weight)

    # The other algorithms are imported on demand: they bring Numba and SciPy with them.
    if settings.algorithm == "auto":
        from plakit.learn.auto import fit_auto

        return fit_auto(problem, settings, start)
    if settings.algorithm == "kernel":
        from plakit.learn.kernel import fit_kernel

        return fit_kernel(problem, settings)
    if settings.algorithm == "pocket":
        from plakit.learn.pocket import fit_pocket

        return together(fit_each(fit_pocket, problem, settings, start), problem, settings)
    return together(fit_each(fit_pla, problem, settings, start), problem, settings)


def one_pass(settings: Settings) -> Settings:
    """The settings for one batch of a stream."""
    if settings.algorithm not in ("pla", "averaged"):
        raise InputError("Only the plain and the averaged perceptron learn batch by batch.")
    if settings.order == "first-mistake":
        raise InputError("A first-mistake pass ends at its first update, and would drop the batch.")
    if settings.class_weight == "balanced":
        raise InputError(
            "class_weight 'balanced' is not supported for partial_fit: one batch does not show "
            "how common each class is. Give the weights as a dict."
        )
    return replace(settings, max_iter=1)


def continuation(plane: Linear, states: Sequence[State], before: Settings, now: Settings) -> Start:
    """Where to go on from: the runs' own states if they suit the settings, else the hyperplanes."""
    if now.algorithm == "kernel":
        raise InputError("The kernel perceptron cannot go on from a weight vector.")
    same = before is now or all(
        getattr(before, name) == getattr(now, name) for name in ("algorithm", "x0", "multiclass")
    )
    return states if states and same else plane


def balanced_weights(totals: np.ndarray) -> np.ndarray:
    """The class weights that make these totals equal."""
    return totals.sum() / (len(totals) * np.where(totals > 0, totals, 1))


def weighted_problem(
    X: Matrix,
    codes: np.ndarray,
    n_classes: int,
    settings: Settings,
    sample_weight: np.ndarray | None = None,
) -> Problem:
    if n_classes < 2 and X.shape[0]:
        raise InputError("The labels hold only one class. Training needs rows of at least two.")
    weights, by_class = sample_weight, None
    if settings.class_weight == "balanced":
        by_class = balanced_weights(np.bincount(codes, sample_weight, n_classes))
    elif settings.class_weight is not None:
        by_class = np.array(settings.class_weight, float)
    if by_class is not None and (n_classes == 2 or settings.multiclass == "joint"):
        weights, by_class = by_class[codes] * (1.0 if weights is None else weights), None
    if weights is not None and len(weights) and not weights.any():
        raise InputError("The sample and class weights are all zero. Give some row a weight.")
    problem = Problem.of(X, codes, n_classes, weights, settings.n_jobs)
    return problem if by_class is None else problem._replace(own_class_weights=by_class)
