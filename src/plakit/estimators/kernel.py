"""The kernel estimator."""

from typing import Any

import numpy as np

from plakit.estimators.estimator import Estimator
from plakit.learn.fit import Fit
from plakit.learn.settings import Settings


class KernelPerceptron(Estimator):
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

    def __init__(
        self,
        *,
        max_iter: int | None = 20,
        max_updates: int | None = None,
        order: str = "shuffle",
        patience: float | None = None,
        ties: str = "mistake",
        eta0: float = 1.0,
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        repeat: bool = False,
        multiclass: str = "joint",
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        voting: str = "average",
        cache_size: float = 200,
        class_weight: Any = None,
        trace: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self._set_parameters(locals())

    def _keep(self, fit: Fit, settings: Settings, classes: np.ndarray) -> None:
        super()._keep(fit, settings, classes)
        machine = fit.classifier
        self.support_, self.support_vectors_ = fit.support, machine.support_vectors
        self.dual_coef_, self.intercept_ = machine.dual_coef, machine.intercept
