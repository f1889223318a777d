"""scikit-learn's conventions for X, y, weights and seeds. Plain arrays skip its slow checks."""

from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d, validate_data

from plakit.core.labels import as_labels, encode_labels, require_classes
from plakit.support.errors import InputError, RowError


def checked_features(estimator: Any, X: Any, *, reset: bool) -> Any:
    """X as numbers, held against the columns that `fit` saw. The loops find NaN themselves."""
    plain = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "fiub" and X.size > 0
    if plain and type(X) in (np.ndarray, np.memmap) and "feature_names_in_" not in vars(estimator):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == estimator.n_features_in_:
            return X
    if np.ma.is_masked(X):
        raise InputError("X has masked entries. Fill or drop them.")
    return validate_data(estimator, X, reset=reset, accept_sparse=True, ensure_all_finite=False)


def checked_labels(y: Any) -> np.ndarray:
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    y = as_labels(y)
    return y if y.ndim == 1 else column_or_1d(y, warn=True)


def classes_and_codes(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    classes, codes = encode_labels(checked_labels(y), n_rows)
    require_classes(classes)
    return classes, codes


def checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = np.array(sample_weight, np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, expected ({n_rows},).")
    legal = np.isfinite(weights) & (weights >= 0)
    if not legal.all():
        raise RowError("sample_weight is negative, NaN or infinite", int(legal.argmin()), ".")
    return weights
