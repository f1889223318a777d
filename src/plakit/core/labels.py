"""Labels of any kind as sorted classes, and each row's code: its place among them."""

from collections import Counter
from typing import Any

import numpy as np

from plakit.support.errors import InputError, RowError


def encode_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's place among them."""
    y = _one_a_row(y, n_rows)
    try:
        classes, codes = _two_classes(y) or _any_classes(y)
    except TypeError as error:
        usual = Counter(map(type, y)).most_common(1)[0][0]
        row = next((row for row, label in enumerate(y) if type(label) is not usual), 0)
        why = ", which is missing or of another kind than the other labels. Label or drop that row."
        raise RowError(f"y holds {y[row]!r}", row, why) from error
    if classes.dtype.kind in "fO" and any(c != c or c in (np.inf, -np.inf) for c in classes):
        row = int(np.argmax((y != y) | (y == np.inf) | (y == -np.inf)))
        raise RowError("y holds NaN or infinity", row, ". Label or drop that row.")
    return classes, codes


def require_classes(classes: np.ndarray) -> None:
    """Refuse labels that are measurements. The opening words are scikit-learn's."""
    if len(classes) > 2 and classes.dtype.kind == "f" and (classes % 1).any():
        raise InputError(
            "Unknown label type: continuous. y holds measurements, not classes. "
            "Turn it into labels, as y > 0 does."
        )


def codes_among(classes: np.ndarray, y: Any, n_rows: int) -> np.ndarray:
    """Each label's place among known classes."""
    found, codes = (_one_a_row(y, n_rows), None) if n_rows < 16 else encode_labels(y, n_rows)
    labels = classes.tolist()
    try:
        known = np.array([*map(labels.index, found.tolist())])
    except ValueError:
        stranger = next(label for label in found.tolist() if label not in labels)
        raise InputError(f"The label {stranger!r} is not among the classes {labels}.") from None
    return known if codes is None else known.astype(np.int32)[codes]


def as_labels(y: Any) -> np.ndarray:
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple) and labels.ndim == 1:
        # NumPy would make a NaN among words into the word "nan".
        return labels if all(isinstance(label, str) for label in y) else np.array(y, object)
    return labels


def _one_a_row(y: Any, n_rows: int) -> np.ndarray:
    y = as_labels(y)
    if y.shape != (n_rows,):
        raise InputError(f"y must hold one label for each of {n_rows} rows, not shape {y.shape}.")
    return y


def _two_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The usual case takes two comparisons, where sorting would outlast the training."""
    if len(y) == 0:
        return None
    differs = y != y[0]
    other = int(differs.argmax())
    if np.count_nonzero(y == y[other]) != np.count_nonzero(differs) or other == 0:
        return None
    if y[0] < y[other]:
        return y[[0, other]], differs.astype(np.int32)
    return y[[other, 0]], (~differs).astype(np.int32)


def _any_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if y.dtype.kind == "i" and len(y) and y.min() >= 0 and y.max() < 1 << 16:
        present = np.bincount(y) > 0  # small numbers index a table, which beats searching
        return np.flatnonzero(present).astype(y.dtype), (np.cumsum(present, dtype=np.int32) - 1)[y]
    classes = np.array(sorted(set(y)), object) if y.dtype == object else np.unique(y)
    return classes, np.searchsorted(classes, y).astype(np.int32)


def signs_for(codes: np.ndarray, positive: int) -> np.ndarray:
    """+1 for the rows of one class and -1 for the rest, as int8."""
    return (codes == positive).view(np.int8) * np.int8(2) - np.int8(1)


def labels_at(classes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`classes[codes]`, in pieces, so that NumPy's widened copy of the codes stays in cache."""
    step = 1 << 14
    if len(codes) <= step:
        return classes.take(codes)
    labels = np.empty(len(codes), classes.dtype)
    for start in range(0, len(codes), step):
        piece = slice(start, start + step)
        classes.take(codes[piece], out=labels[piece], mode="clip")
    return labels


def stratified_folds(codes: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each row's fold. The rows are shuffled, sorted by class, and given to the folds in turn."""
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    folds = np.empty(len(codes), np.int64)
    folds[shuffled[np.argsort(codes[shuffled], kind="stable")]] = np.arange(len(codes)) % n_folds
    return folds
