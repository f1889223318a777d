"""The four linear estimators. scikit-learn reads each one's parameters from its signature."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from plakit.estimators.hyperplanes import LinearEstimator, OnlineEstimator
from plakit.learn.fit import Fit
from plakit.learn.settings import Settings
from plakit.text.outcomes import outcome


class Perceptron(OnlineEstimator):
    """The textbook Perceptron Learning Algorithm: on each mistake, w += eta0 * y * x.

    It stops when every row is right or a budget is spent, and warns in the second case.

    Args:
        max_iter: the budget of passes. None leaves `max_updates` as the only one.
        max_updates: the budget of updates.
        order: "cyclic"; "random-cycle" (one random order, kept); "shuffle" (a new one each pass);
            "random" (picks with replacement); "first-mistake" (back to the top after an update).
        patience: with "random", stop after `patience * n` correct picks in a row.
        ties: what a score of 0 is: a "mistake", "negative" or "positive".
        eta0: the step.
        fit_intercept: whether rows get the constant coordinate x0.
        intercept_scaling: the value of x0.
        repeat: correct a row until it is right before moving on.
        init: start from "zeros" or from the "least-squares" fit.
        margin: also update while y * score <= margin.
        multiclass: "ovr" (each class against the rest) or "joint" (one vector a class, argmax).
        class_weight: a dict from label to weight, or "balanced".
        warm_start: make `fit` go on from the last fit.
        trace: record every update in `trace_`.
        random_state: the seed of the random orders.
        n_jobs: threads; None means every core. The result does not depend on it.
        verbose: show progress, and say how the run ended.

    Attributes:
        coef_, intercept_: one hyperplane for two classes, else one for each class.
        classes_: the sorted labels. Of two, the second is +1.
        n_iter_: passes, the clean one included.
        n_updates_: updates.
        n_errors_: training rows that the returned weights get wrong.
        converged_: whether that is none.
        stop_reason_: "converged", "max_iter", "max_updates", "patience" or "stuck".
        trace_: a `plakit.core.trace.Trace` (a list of them under one-vs-rest), or None.

    >>> pla = Perceptron().fit([[1], [2], [3], [4]], ["no", "no", "yes", "yes"])
    >>> pla.n_updates_, pla.intercept_, pla.coef_
    (25, array([-7.]), array([[3.]]))
    """

    algorithm = "pla"

    def __init__(
        self,
        *,
        max_iter: int | None = 1000,
        max_updates: int | None = None,
        order: str = "cyclic",
        patience: float | None = None,
        ties: str = "mistake",
        eta0: float = 1.0,
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        repeat: bool = False,
        init: str = "zeros",
        margin: float = 0.0,
        multiclass: str = "ovr",
        class_weight: Any = None,
        warm_start: bool = False,
        trace: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self._set_parameters(locals())

    def _announce(self, fit: Fit, settings: Settings) -> None:
        super()._announce(fit, settings)
        if not fit.converged:
            advice = "Raise the budget, or use AutoPerceptron, which finds out if that can help."
            warnings.warn(f"{outcome(fit, settings)} {advice}", ConvergenceWarning, stacklevel=4)


class AveragedPerceptron(OnlineEstimator):
    """The mean of PLA's weights after each visit: the choice for accuracy on noisy data or text.

    It stops early only when the mean is right on every row. Parameters are `Perceptron`'s.

    >>> X, y = [[1], [2], [3], [4]], [0, 0, 1, 1]
    >>> mean = AveragedPerceptron(order="cyclic", max_iter=1).fit(X, y)
    >>> mean.intercept_, mean.coef_
    (array([-0.5]), array([[0.5]]))
    """

    algorithm = "averaged"

    def __init__(
        self,
        *,
        max_iter: int | None = 10,
        max_updates: int | None = None,
        order: str = "shuffle",
        patience: float | None = None,
        ties: str = "mistake",
        eta0: float = 1.0,
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        repeat: bool = False,
        init: str = "zeros",
        margin: float = 0.0,
        multiclass: str = "ovr",
        class_weight: Any = None,
        warm_start: bool = False,
        trace: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self._set_parameters(locals())


class PocketPerceptron(LinearEstimator):
    """Gallant's Pocket: run PLA for a budget, and keep the weights with the fewest errors so far.

    Parameters are `Perceptron`'s. `last_coef_` and `last_intercept_` are PLA's own final weights.

    >>> X, y = [[-2], [-1], [1], [2], [3]], [0, 0, 1, 1, 0]
    >>> pocket = PocketPerceptron(order="cyclic", max_updates=5).fit(X, y)
    >>> pocket.n_errors_, pocket.coef_, pocket.last_coef_
    (1, array([[2.]]), array([[-1.]]))
    """

    algorithm = "pocket"

    def __init__(
        self,
        *,
        max_iter: int | None = None,
        max_updates: int | None = 10_000,
        order: str = "random",
        patience: float | None = None,
        ties: str = "mistake",
        eta0: float = 1.0,
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        repeat: bool = False,
        init: str = "zeros",
        class_weight: Any = None,
        warm_start: bool = False,
        trace: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self._set_parameters(locals())

    def _keep(self, fit: Fit, settings: Settings, classes: np.ndarray) -> None:
        super()._keep(fit, settings, classes)
        if fit.last is not None:  # a model file does not hold them
            self.last_intercept_, self.last_coef_ = fit.last


class AutoPerceptron(LinearEstimator):
    """A separator if there is one; else a proof that there is none, and the fewest errors found.

    Parameters are `Perceptron`'s and steer its PLA stage; `effort` multiplies the budget of the
    search. `stop_reason_` says where the weights came from: PLA ("converged"), the widest
    "separator", or the "search" (or "interrupted", if Ctrl-C cut that short). `separable_` is
    True or False, each proved, or None if undecided; with more than two classes, a list.

    >>> auto = AutoPerceptron().fit([[30], [31]], [0, 1])
    >>> auto.n_errors_, auto.stop_reason_
    (0, 'separator')
    """

    algorithm = "auto"

    def __init__(
        self,
        *,
        max_iter: int | None = 1000,
        max_updates: int | None = None,
        order: str = "cyclic",
        patience: float | None = None,
        ties: str = "mistake",
        eta0: float = 1.0,
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        repeat: bool = False,
        init: str = "zeros",
        effort: float = 1.0,
        class_weight: Any = None,
        warm_start: bool = False,
        trace: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self._set_parameters(locals())

    def _keep(self, fit: Fit, settings: Settings, classes: np.ndarray) -> None:
        super()._keep(fit, settings, classes)
        self.separable_ = [part.separable for part in fit.parts] or fit.separable

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn's class-weight check wants one class on 87% of some held-out noise. The exact
        # optima of the training errors reach 78% and 86%, so no right answer could pass it.
        tags.classifier_tags.poor_score = True
        return tags
