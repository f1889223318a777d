"""The estimators. Their parameters and defaults are those of `learn.parameters`."""

from typing import Any

import numpy as np

from plakit.core.matrix import MatrixLike
from plakit.estimators.estimator import Estimator
from plakit.estimators.linear import LinearEstimator, OnlineEstimator
from plakit.learn import parameters
from plakit.learn.fit import AutoFit, Chosen, DecidedFit, PocketFit, proved_minimum
from plakit.learn.hyperplanes import Linear
from plakit.learn.kernel_machine import KernelMachine
from plakit.model import Model


class AutoPerceptron(parameters.AutoParameters, LinearEstimator):
    """The linear classifier that should predict new rows best. The columns need no scaling.

    It is PLA's own separator, the averaged perceptron with a cross-validated margin, or the plane
    with the fewest training errors. Many classes are learnt jointly. Parameters are `Perceptron`'s
    and steer the attempt of PLA, which `n_iter_`, `n_updates_` and `trace_` describe. `effort`
    multiplies the budget of a search for the fewest errors.

    Attributes:
        chosen_: "pla", "margin" or "fewest".
        cv_error_: the share of new rows that it should get wrong, from held-out rows. None if
            the rows were too few to hold any out.
        separable_: True or False, or None if that would have been costly to decide.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> auto = AutoPerceptron().fit(X, y)
    >>> auto.chosen_, auto.cv_error_ < 0.06, auto.predict_proba(X[:1]).round(1)
    ('margin', True, array([[1., 0., 0.]]))
    """

    algorithm = "auto"
    chosen_: Chosen
    cv_error_: float | None
    separable_: bool | None

    def predict_proba(self, X: MatrixLike) -> np.ndarray:
        """Each row's probability of each class, calibrated on held-out rows."""
        return self._predicted(Model.probabilities_of, X)

    @classmethod
    def _opens(cls, algorithm: str) -> bool:
        return algorithm in ("auto", "fewest")  # a file of format version 1 holds the second

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        self.chosen_, self.cv_error_, self.separable_ = "fewest", None, None
        if isinstance(fit := model.fit, AutoFit):
            self.chosen_, self.cv_error_ = fit.choice.chosen, fit.choice.cv_error
            self.separable_ = fit.separable


class Perceptron(parameters.PlaParameters, OnlineEstimator):
    """The textbook Perceptron Learning Algorithm: on each mistake, w += eta0 * y * x.

    It stops when every row is right or a budget is spent, and warns in the second case.

    Args:
        max_iter: the budget of passes (epochs). "auto" means 1000, or no limit if `max_updates` is
            given. None is no limit.
        max_updates: the budget of updates.
        order: "cyclic"; "random-cycle" (one random order, kept); "shuffle" (a new one each pass);
            "random" (picks with replacement); "first-mistake" (back to the top after an update).
            Or the rows of one pass, counted from 0, such as [2, 0, 1].
        patience: with "random", stop after `patience * n` correct picks in a row.
        ties: what a score of 0 is: a "mistake", "negative" or "positive".
        eta0: the step (learning rate).
        fit_intercept: whether rows get the constant coordinate x0.
        intercept_scaling: the value of x0.
        repeat: correct a row until it is right before moving on.
        init: start from "zeros", from "random" hundredths between -0.5 and 0.5, or from the
            "least-squares" fit.
        start: the weights to start from, that of x0 first. For many classes, a list for each.
        fixed_intercept: hold the weight of x0, as a fixed threshold.
        margin: also update while y * score <= margin.
        batch: add up the corrections of a pass, and make them as one update.
        decay: let the step fall. At visit t, or at batch t, it is eta0 / t ** decay.
        penalty: None, "l2", "l1" or "elasticnet". Every visit then shrinks the weights.
        alpha, l1_ratio: the penalty's strength, and the share of "l1" in "elasticnet".
        multiclass: "ovr" (each class against the rest) or "joint" (one vector a class, argmax).
        class_weight: a dict from label to weight, or "balanced".
        warm_start: make `fit` go on from the last fit.
        trace: record every update in `trace_`.
        random_state: the seed of the random orders, and of a random start.
        n_jobs: threads; None means every core. The result does not depend on it.
        verbose: show progress, and say how the run ended.

    Attributes:
        coef_, intercept_: one hyperplane for two classes, else one for each class.
        classes_: the sorted labels. Of two, the second is +1.
        n_iter_: passes, the clean one included.
        n_updates_: updates.
        n_errors_: training rows that the returned weights get wrong.
        converged_: whether that is none.
        stop_reason_: "converged", "max_iter", "max_updates", "patience", "stuck" or "order".
        trace_: a `Trace` (a list of them under one-vs-rest), or None.

    >>> pla = Perceptron().fit([[1], [2], [3], [4]], ["no", "no", "yes", "yes"])
    >>> pla.n_updates_, pla.intercept_, pla.coef_
    (25, array([-7.]), array([[3.]]))
    """

    algorithm = "pla"


class AveragedPerceptron(parameters.AveragedParameters, OnlineEstimator):
    """The mean of PLA's weights after each visit: the choice for accuracy on noisy data or text.

    The mean is over all `max_iter` passes, even if PLA converges sooner.
    Parameters are `Perceptron`'s, but for `batch` and the penalty.

    >>> X, y = [[1], [2], [3], [4]], [0, 0, 1, 1]
    >>> mean = AveragedPerceptron(order="cyclic", max_iter=1).fit(X, y)
    >>> mean.intercept_, mean.coef_
    (array([-0.5]), array([[0.5]]))
    """

    algorithm = "averaged"


class PocketPerceptron(parameters.PocketParameters, LinearEstimator):
    """Gallant's Pocket: run PLA for a budget, and keep the weights with the fewest errors so far.

    Parameters are `Perceptron`'s. `last_coef_` and `last_intercept_` are PLA's own final weights.

    >>> X, y = [[-2], [-1], [1], [2], [3]], [0, 0, 1, 1, 0]
    >>> pocket = PocketPerceptron(order="cyclic", max_updates=5).fit(X, y)
    >>> pocket.n_errors_, pocket.coef_, pocket.last_coef_
    (1, array([[2.]]), array([[-1.]]))
    """

    algorithm = "pocket"

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        # A model file does not hold them.
        if lasts := [run.last for run in model.fit.runs if isinstance(run, PocketFit)]:
            self.last_intercept_, self.last_coef_ = Linear.stacked(lasts)


class FewestErrorsPerceptron(parameters.FewestParameters, LinearEstimator):
    """A separator if there is one; else a proof that there is none, and the fewest errors found.

    Parameters are `Perceptron`'s and steer its PLA stage; `effort` multiplies the budget of the
    search. `stop_reason_` says where the weights came from: PLA ("converged"), the widest
    "separator", or the "search" (or "interrupted", if Ctrl-C cut that short). `separable_` is
    True or False, each proved, or None if undecided. Many classes are learnt jointly; under
    `multiclass="ovr"` each is learnt against the rest, and `separable_` is a list.

    It is proved that no hyperplane makes fewer errors than `lower_bound_`, and `optimal_` says if
    these weights reach that. With class or sample weights, the bound is on the total weight of the
    wrong rows. More `effort` can prove more.

    >>> fewest = FewestErrorsPerceptron().fit([[30], [31]], [0, 1])
    >>> fewest.n_errors_, fewest.stop_reason_
    (0, 'separator')
    """

    algorithm = "fewest"
    separable_: bool | list[bool | None] | None
    lower_bound_: float
    optimal_: bool

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        each = [run.separable if isinstance(run, DecidedFit) else None for run in model.fit.runs]
        self.separable_ = each if len(each) > 1 else each[0]
        self.lower_bound_, self.optimal_ = proved_minimum(model.fit)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn's class-weight check wants one class on 87% of some held-out noise. The exact
        # optima of the training errors reach 78% and 86%, so no right answer could pass it.
        tags.classifier_tags.poor_score = True
        return tags


class KernelPerceptron(parameters.KernelParameters, Estimator):
    """The perceptron in a kernel's feature space, for boundaries that bend.

    Parameters not listed here are `Perceptron`'s, but `multiclass` is "joint" by default.

    Args:
        kernel: "linear", "poly" or "rbf".
        degree, gamma, coef0: as in `sklearn.svm.SVC`.
        voting: predict by the "average" of the weights after each visit, by their "vote"
            (Freund and Schapire), or by the "last" ones.
        cache_size: megabytes of kernel values kept while training.

    Attributes:
        support_, support_vectors_: the rows that were ever corrected, by index and by value.
        dual_coef_, intercept_: their weights, and the constant. A vote does not use them.

    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> KernelPerceptron().fit(X, y).predict(X)
    array([0, 1, 1, 0])
    """

    algorithm = "kernel"

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        machine = model.fit.classifier
        assert isinstance(machine, KernelMachine)
        self.support_, self.support_vectors_ = machine.support, machine.support_vectors
        self.dual_coef_, self.intercept_ = machine.dual_coef, machine.intercept
