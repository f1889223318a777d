"""The estimators whose update is not the perceptron's."""

from typing import Any

import numpy as np

from plakit.estimators.descriptions import linear_estimator
from plakit.estimators.linear import OnlineEstimator
from plakit.learn import parameters


@linear_estimator
class Adaline(parameters.AdalineParameters, OnlineEstimator):
    """Widrow and Hoff's least-mean-squares rule: for every row, w += eta0 * (y - score) * x.

    The labels count as -1 and +1. Standardise the columns first. If the step is too large, a
    warning suggests a safe one.

    Args:
        eta0: the step (learning rate). "auto" is 0.01, or less if that would diverge.
        batch: add up the updates of a pass and make them as one. This is gradient descent.
        max_iter: the number of passes (epochs).
        {parameters}

    Attributes:
        {attributes}

    >>> adaline = Adaline(eta0=0.25, batch=True, max_iter=3).fit([[-1], [1]], ["no", "yes"])
    >>> adaline.coef_, adaline.cost_
    (array([[0.875]]), array([1.    , 0.25  , 0.0625]))
    """

    algorithm = "adaline"

    @property
    def cost_(self) -> np.ndarray:
        """Half the sum of the squared errors in each pass."""
        return self._current()._latest.costs


@linear_estimator
class PassiveAggressive(parameters.PassiveAggressiveParameters, OnlineEstimator):
    """If y * score < 1 for a row, makes the smallest change to the weights that brings it to 1.

    The update is w += tau * y * x, and the loss of a row is 1 - y * score.

    Args:
        variant: for "plain", tau is loss / |x|^2. For "I" it is the same, but at most C. For "II"
            it is loss / (|x|^2 + 1 / (2 C)). As in scikit-learn, "I" and "II" leave x0 out of |x|.
        C: limits the size of a step. Use a small C for noisy data.
        {parameters}

    Attributes:
        {attributes}

    >>> fitted = PassiveAggressive(variant="plain").fit([[1], [-1]], ["yes", "no"])
    >>> fitted.n_updates_, fitted.intercept_, fitted.coef_
    (2, array([0.]), array([[1.]]))
    """

    algorithm = "passive-aggressive"


@linear_estimator
class Winnow(parameters.WinnowParameters, OnlineEstimator):
    """Littlestone's rule, which multiplies the weights. It suits many 0/1 features when few matter.

    The weights start at 1 and are never negative. A row is +1 if its weighted sum reaches the
    threshold, so `intercept_` is minus the threshold.

    Args:
        promotion: after a mistake on a +1 row, each weight is multiplied by `promotion ** x`.
        demotion: the same for a -1 row. None means 1 / promotion, and 0 removes the feature.
        threshold: None means the number of features.
        {parameters}

    Attributes:
        {attributes}

    >>> X, y = [[1, 0, 0], [0, 1, 1], [1, 0, 1], [0, 0, 1]], [1, 0, 1, 0]
    >>> winnow = Winnow().fit(X, y)
    >>> winnow.intercept_, winnow.coef_
    (array([-3.]), array([[4., 1., 1.]]))
    """

    algorithm = "winnow"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # positive weights cannot fit most data
        return tags
