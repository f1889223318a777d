"""Stratified cross-validation."""

from dataclasses import replace
from typing import Any

import numpy as np

from plakit.data import Dataset
from plakit.learn.settings import Settings
from plakit.model import Model
from plakit.support import progress
from plakit.support.errors import InputError


def stratified_folds(codes: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each row's fold: the rows are shuffled, sorted by class, and dealt out like cards."""
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    folds = np.empty(len(codes), np.int64)
    folds[shuffled[np.argsort(codes[shuffled], kind="stable")]] = np.arange(len(codes)) % n_folds
    return folds


def cross_validate(dataset: Dataset, settings: Settings, n_folds: int) -> dict[str, Any]:
    """Errors on held-out rows. Each fold fits its own transforms, so nothing leaks from them."""
    n_rows = dataset.X.shape[0]
    if n_folds > n_rows:
        raise InputError(f"--cv {n_folds} needs as many rows, and {dataset.source} has {n_rows}.")
    folds = stratified_folds(dataset.codes, n_folds, settings.random_state)
    wrong = []
    with progress.task("Cross-validating", n_folds) as advance:
        for fold in range(n_folds):
            rest, held_out = dataset.split(
                np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            )
            model = Model.trained_on(rest, replace(settings, trace=False))
            if model.fit.stop_reason == "interrupted":
                raise KeyboardInterrupt
            wrong.append(model.count_wrong(held_out)[0])
            advance(1)
    return {
        "cv_errors": sum(wrong),
        "cv_error_rate": sum(wrong) / n_rows,
        "cv_fold_error_rates": (wrong / np.bincount(folds)).tolist(),
    }
