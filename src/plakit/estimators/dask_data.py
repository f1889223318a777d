"""The estimators' methods for Dask arrays and data frames. Imported only once one is passed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from plakit.distributed import predictions
from plakit.distributed.collections import distributed_rows, width_of
from plakit.distributed.training import check_settings, train
from plakit.estimators import inputs
from plakit.learn.fit import Fit


def prepare_fit(
    estimator: Any, X: Any, y: Any, sample_weight: Any, *, reset: bool
) -> tuple[np.ndarray, Callable[..., Fit]]:
    """The classes, and a function of the settings and `start` that trains."""
    check_settings(estimator.algorithm, vars(estimator))
    _check_columns(estimator, X, reset=reset)
    rows, classes = _spread(X, y, sample_weight)
    return classes, partial(train, rows, None, len(classes))


def decision_function(estimator: Any, X: Any) -> Any:
    return predictions.lazily(_predictor(estimator, X).scores, X)


def predict(estimator: Any, X: Any) -> Any:
    return predictions.lazily(_predictor(estimator, X).labels, X)


def score(estimator: Any, X: Any, y: Any, sample_weight: Any) -> float:
    return predictions.accuracy(_predictor(estimator, X), *_spread(X, y, sample_weight))


def _spread(X: Any, y: Any, sample_weight: Any) -> tuple[Any, np.ndarray]:
    # Sending that check makes each worker import scikit-learn, so it goes only with weights.
    check = None if sample_weight is None else inputs.checked_weights
    rows, classes = distributed_rows(X, y, sample_weight, to_weights=check)
    return rows, inputs.classes_and_codes(classes, len(classes))[0]


def _predictor(estimator: Any, X: Any) -> predictions.Predictor:
    check_is_fitted(estimator)
    _check_columns(estimator, X, reset=False)
    return predictions.Predictor(estimator._classifier(), estimator.classes_, estimator.ties)


def _check_columns(estimator: Any, X: Any, *, reset: bool) -> None:
    """Their number and names, on one made-up row."""
    row: Any = np.zeros((1, width_of(X)))
    if hasattr(X, "columns"):
        import pandas as pd

        row = pd.DataFrame(row, columns=X.columns)
    inputs.checked_features(estimator, row, reset=reset)
