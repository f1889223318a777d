"""The estimators. Their parameters and defaults are those of `learn.parameters`."""

from typing import Any

import numpy as np

from plakit.core.matrix import MatrixLike
from plakit.estimators.descriptions import kernel_estimator, linear_estimator
from plakit.estimators.estimator import Estimator
from plakit.estimators.linear import LinearEstimator, OnlineEstimator
from plakit.learn import parameters
from plakit.learn.fit import AutoFit, Chosen, DecidedFit, PocketFit, proved_minimum
from plakit.learn.hyperplanes import Linear
from plakit.learn.kernel_machine import KernelMachine
from plakit.model import Model


@linear_estimator
class AutoPerceptron(parameters.AutoParameters, LinearEstimator):
    """Chooses the linear classifier that should predict new rows best.

    You do not need to scale the columns. It chooses among PLA's own result, an averaged perceptron
    with a margin, and the hyperplane with the fewest training errors. PLA's parameters, and
    `n_iter_`, `n_updates_` and `trace_`, belong to the run of PLA that it tries first.

    Args:
        effort: search this many times as long for the fewest errors.
        {parameters}

    Attributes:
        chosen_: the kind of model that it chose: "pla", "margin" or "fewest".
        cv_error_: the error rate to expect on new rows. None if there were too few rows to tell.
        separable_: whether the data is separable. None if that would take long to decide.
        {attributes}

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
        """Return each row's probability of each class, in the order of `classes_`.

        Args:
            X: the rows, with the same columns as in `fit`.

        >>> auto = AutoPerceptron().fit([[x] for x in range(40)], [0] * 20 + [1] * 20)
        >>> auto.predict_proba([[0]]).round(1).tolist()
        [[1.0, 0.0]]
        """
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


@linear_estimator
class Perceptron(parameters.PlaParameters, OnlineEstimator):
    """The textbook Perceptron Learning Algorithm (PLA): on each mistake, w += eta0 * y * x.

    It stops when every row is right. If it reaches `max_iter` or `max_updates` first, it gives a
    `ConvergenceWarning`.

    Args:
        {parameters}

    Attributes:
        {attributes}

    >>> pla = Perceptron().fit([[1], [2], [3], [4]], ["no", "no", "yes", "yes"])
    >>> pla.n_updates_, pla.intercept_, pla.coef_
    (25, array([-7.]), array([[3.]]))
    """

    algorithm = "pla"


@linear_estimator
class AveragedPerceptron(parameters.AveragedParameters, OnlineEstimator):
    """Runs PLA, and returns the mean of the weights after every visit to a row.

    It predicts better than PLA on noisy data and on text. The mean is over all `max_iter` passes,
    even if PLA converges sooner.

    Args:
        {parameters}

    Attributes:
        {attributes}

    >>> X, y = [[1], [2], [3], [4]], [0, 0, 1, 1]
    >>> mean = AveragedPerceptron(order="cyclic", max_iter=1).fit(X, y)
    >>> mean.intercept_, mean.coef_
    (array([-0.5]), array([[0.5]]))
    """

    algorithm = "averaged"


@linear_estimator
class PocketPerceptron(parameters.PocketParameters, LinearEstimator):
    """Gallant's Pocket algorithm: runs PLA, and keeps the weights with the fewest errors so far.

    Args:
        {parameters}

    Attributes:
        {attributes}
        last_coef_, last_intercept_: the weights that PLA had at the end.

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


@linear_estimator
class FewestErrorsPerceptron(parameters.FewestParameters, LinearEstimator):
    """Finds a hyperplane with no training errors, or else searches for the fewest errors.

    It runs PLA first, and PLA's parameters apply to that run. `stop_reason_` says where the weights
    came from: PLA ("converged"), the widest "separator", or the "search". If you press Ctrl-C
    during the search, it keeps the best weights so far ("interrupted").

    Args:
        effort: search this many times as long. More effort can also prove more.
        {parameters}

    Attributes:
        separable_: True or False, both proved, or None if undecided. With `multiclass="ovr"` it is
            a list, with an entry for each class.
        lower_bound_: it is proved that every hyperplane makes at least this many errors. With class
            or sample weights, it is the total weight of the wrong rows.
        optimal_: whether the model reaches `lower_bound_`, so that no hyperplane is better.
        {attributes}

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


@kernel_estimator
class KernelPerceptron(parameters.KernelParameters, Estimator):
    """The kernel perceptron, for curved boundaries.

    Args:
        kernel: "linear", "poly" or "rbf". The formulas are those of `sklearn.svm.SVC`.
        degree: the degree of "poly".
        gamma: the factor in "rbf" and "poly": a number, "scale" or "auto". A larger one bends the
            boundary more.
        coef0: the constant in "poly".
        voting: predict with the "average" of the weights after every visit, with their "vote"
            (Freund and Schapire), or with the "last" weights.
        cache_size: the memory for kernel values during training, in megabytes.
        {parameters}

    Attributes:
        support_, support_vectors_: the rows that caused an update: their positions and their
            values.
        dual_coef_, intercept_: the weights of those rows, and the intercept. A vote does not use
            them.
        {attributes}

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
