"""scikit-learn's conventions for X, y and weights. Plain arrays skip its slow checks."""

from typing import TYPE_CHECKING

import numpy as np
from sklearn.utils.validation import column_or_1d, validate_data

from plakit.core.labels import as_labels, encode_labels, require_classes
from plakit.core.matrix import Matrix, as_matrix, is_sparse, largest_magnitude
from plakit.distributed import is_distributed
from plakit.learn.backends import Examples, LocalExamples
from plakit.learn.fit import Fit, withdraw_verdict
from plakit.support.errors import InputError, RowError

if TYPE_CHECKING:
    from plakit.distributed.cluster_backend import DistributedExamples
    from plakit.estimators.estimator import Estimator


def examples(
    estimator: "Estimator", X: object, y: object, sample_weight: object, *, reset: bool
) -> tuple[Examples, np.ndarray]:
    """The arguments of `fit` as the learners want them, and the classes."""
    if is_distributed(X):
        check_distributed_columns(estimator, X, reset=reset)
        return distributed_examples(X, y, sample_weight)
    rows = as_matrix(checked_features(estimator, X, reset=reset))
    classes, codes = encode_labels(checked_labels(y), rows.shape[0])
    require_classes(classes)
    weights = checked_weights(sample_weight, rows.shape[0])
    return LocalExamples(rows, codes, len(classes), weights), classes


def distributed_examples(
    X: object, y: object, sample_weight: object
) -> tuple["DistributedExamples", np.ndarray]:
    from plakit.distributed.cluster_backend import DistributedExamples
    from plakit.distributed.collections import distributed_rows

    # Sending that check makes each worker import scikit-learn, so it goes only with weights.
    check = None if sample_weight is None else checked_weights
    shards, classes = distributed_rows(X, y, sample_weight, to_weights=check)
    require_classes(classes)
    return DistributedExamples(shards, len(classes)), classes


def check_distributed_columns(estimator: "Estimator", X: object, *, reset: bool) -> None:
    """Their number and names, on one made-up row."""
    import pandas as pd

    from plakit.distributed.collections import width_of

    row = np.zeros((1, width_of(X)))
    named = pd.DataFrame(row, columns=X.columns) if hasattr(X, "columns") else row
    checked_features(estimator, named, reset=reset)


def checked_features(estimator: "Estimator", X: object, *, reset: bool) -> object:
    """X as numbers, held against the columns that `fit` saw. The loops find NaN themselves."""
    if (
        ((isinstance(X, np.ndarray) and type(X) in (np.ndarray, np.memmap)) or is_sparse(X))
        and (len(X.shape) == 2 and X.dtype.kind in "fiub" and 0 not in X.shape)
        and "feature_names_in_" not in vars(estimator)
    ):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == estimator.n_features_in_:
            return X
    if np.ma.is_masked(X):
        raise InputError("X has masked entries. Fill or drop them.")
    return validate_data(estimator, X, reset=reset, accept_sparse=True, ensure_all_finite=False)


def require_unrounded(X: object, rows: Matrix, fit: Fit) -> None:
    """`rows` is X as floats, and the fit's proof about it must be one about X."""
    from plakit.text.proofs import rounding_refusal
    from plakit.workflows.arrays import rounded_columns

    if (columns := rounded_columns(X, largest_magnitude(rows))) and not withdraw_verdict(fit):
        raise InputError(rounding_refusal(columns))


def checked_labels(y: object) -> np.ndarray:
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    y = as_labels(y)
    return y if y.ndim == 1 else column_or_1d(y, warn=True)


def checked_weights(sample_weight: object, n_rows: int) -> np.ndarray | None:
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
