"""The estimators whose update is not the perceptron's."""

from typing import Any

import numpy as np

from plakit.estimators.linear import OnlineEstimator
from plakit.learn import parameters


class Adaline(parameters.AdalineParameters, OnlineEstimator):
    """Widrow and Hoff's least-mean-squares rule: for every row, w += eta0 * (y - score) * x.

    The labels count as -1 and +1. Standardise the columns first. If the step is too large, a
    warning names a safe one. Parameters not listed here are `Perceptron`'s.

    Args:
        eta0: the step (learning rate). "auto" is 0.01, or less if the rows need that.
        batch: add up the updates of a pass and make them as one, which is gradient descent.
        max_iter: the number of passes (epochs).

    Attributes:
        cost_: for each pass, half the sum of the squared errors that it met.

    >>> adaline = Adaline(eta0=0.25, batch=True, max_iter=3).fit([[-1], [1]], ["no", "yes"])
    >>> adaline.coef_, adaline.cost_
    (array([[0.875]]), array([1.    , 0.25  , 0.0625]))
    """

    algorithm = "adaline"

    @property
    def cost_(self) -> np.ndarray:
        return self._current()._latest.costs


class PassiveAggressive(parameters.PassiveAggressiveParameters, OnlineEstimator):
    """On each row with y * score < 1, the shortest move of the weights that brings it to 1.

    The update is w += tau * y * x. Parameters not listed here are `Perceptron`'s.

    Args:
        variant: with loss = 1 - y * score, tau is loss / |x|^2 for "plain", at most C for "I",
            and loss / (|x|^2 + 1 / (2 C)) for "II". As in scikit-learn, the last two leave x0
            out of |x|.
        C: how large a step may be. Noisy data wants a small one.

    >>> fitted = PassiveAggressive(variant="plain").fit([[1], [-1]], ["yes", "no"])
    >>> fitted.n_updates_, fitted.intercept_, fitted.coef_
    (2, array([0.]), array([[1.]]))
    """

    algorithm = "passive-aggressive"


class Winnow(parameters.WinnowParameters, OnlineEstimator):
    """Littlestone's rule for features of 0 and 1, of which few matter: it multiplies the weights.

    They start at 1 and stay positive. A row is +1 if its weighted sum reaches the threshold, so
    `intercept_` is minus the threshold. Parameters not listed here are `Perceptron`'s.

    Args:
        promotion: after a missed +1, each weight is multiplied by promotion ** x.
        demotion: the same after a missed -1. None means 1 / promotion, and 0 removes the feature.
        threshold: None means the number of features.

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
