"""What the five estimators share."""

import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from plakit.core.matrix import Matrix, as_matrix
from plakit.distributed import is_distributed
from plakit.estimators import inputs
from plakit.learn.fit import Fit, classify, labels_at
from plakit.learn.multiclass import Start
from plakit.learn.settings import Settings, parameter_names
from plakit.learn.training import train
from plakit.support import progress
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text.outcomes import outcome


def _on_cluster() -> Any:
    return import_module("plakit.estimators.dask_data")


class Estimator(ClassifierMixin, BaseEstimator):
    algorithm: ClassVar[str]
    classes_: np.ndarray
    n_features_in_: int
    ties: str
    n_jobs: int | None
    verbose: bool | int

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows of X, an array, data frame or sparse matrix, and their labels."""
        return self._fit(X, y, sample_weight)

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores: for two classes one a row, above 0 for `classes_[1]`; else one for each class."""
        if is_distributed(X):
            return _on_cluster().decision_function(self, X)
        X = self._checked(X)
        scores = self._classifier().scores(X, self.n_jobs)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The label of each row. Of a Dask array or data frame, as a lazy Dask array."""
        if is_distributed(X):
            return _on_cluster().predict(self, X)
        X = self._checked(X)
        codes = classify(self._classifier(), X, self.ties, self.n_jobs)
        return labels_at(self.classes_, codes)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows, or of their weight, that is predicted right."""
        if is_distributed(X):
            return _on_cluster().score(self, X, y, sample_weight)
        return super().score(X, y, sample_weight)

    def to_model(self) -> Any:
        """This fit as a `plakit.model.Model`, which needs no scikit-learn."""
        from plakit.data import Encoding
        from plakit.model import Model

        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None)
        encoding = Encoding.identity(self.n_features_in_, names, self.classes_.tolist())
        settings = replace(self._settings, ties=self.ties)  # as `predict` would break them now
        return Model(self._current_fit(), settings, encoding, self.classes_)

    def save(self, path: PathLike) -> None:
        """Write a model file for `load_model` and `pla predict`."""
        self.to_model().save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The fitted estimator that `save` wrote. `load_model` opens any model file."""
        from plakit.model import load_model

        model = load_model(path)
        settings, names = model.settings, model.encoding.feature_names
        if settings.algorithm != cls.algorithm or not model.encoding.is_identity:
            raise InputError(
                f"{path} was not saved by a {cls.__name__}, or it encodes its columns. "
                "Open it with plakit.load_model."
            )
        parameters = settings.parameters()
        if isinstance(settings.class_weight, list):
            by_class = zip(model.classes.tolist(), settings.class_weight, strict=True)
            parameters["class_weight"] = dict(by_class)
        estimator = cls(**parameters)
        estimator.n_features_in_ = len(names)
        if model.encoding.has_names:
            estimator.feature_names_in_ = np.array(names, object)
        estimator._keep(model.fit, settings, model.classes)
        return estimator

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "classes_" in vars(self)

    def _set_parameters(self, given: dict[str, Any]) -> None:
        """Store a constructor's arguments unchanged, as scikit-learn requires."""
        self.__dict__.update({name: value for name, value in given.items() if name != "self"})

    def _fit(self, X: Any, y: Any, sample_weight: Any, **initial: Any) -> Self:
        before = vars(self).copy()
        try:
            prepare = _on_cluster().prepare_fit if is_distributed(X) else Estimator._prepare_fit
            classes, learn = prepare(self, X, y, sample_weight, reset=not self._goes_on())
            settings = self._settings_for(classes)
            start = self._start(classes, settings, **initial)
            with self._reporting():
                fit = learn(settings, start=start)
        except BaseException:
            self.__dict__ = before  # a failed fit leaves the earlier one whole
            raise
        self._keep(fit, settings, classes)
        self._announce(fit, settings)
        return self

    def _prepare_fit(
        self, X: Any, y: Any, sample_weight: Any, *, reset: bool
    ) -> tuple[np.ndarray, Callable[..., Fit]]:
        """The classes, and a function of the settings and `start` that trains."""
        X = as_matrix(inputs.checked_features(self, X, reset=reset))
        classes, codes = inputs.classes_and_codes(y, X.shape[0])
        weights = inputs.checked_weights(sample_weight, X.shape[0])
        return classes, partial(train, X, codes, len(classes), sample_weight=weights)

    def _settings_for(self, classes: np.ndarray) -> Settings:
        given = {name: getattr(self, name) for name in parameter_names(self.algorithm)}
        return Settings.from_python(self.algorithm, classes.tolist(), given)

    def _goes_on(self) -> bool:
        return False

    def _start(self, classes: np.ndarray, settings: Settings) -> Start:
        return None

    def _reporting(self) -> AbstractContextManager[None]:
        if not self.verbose:
            return nullcontext()
        from plakit.support.bars import Bars

        return progress.reporting_to(Bars())

    def _keep(self, fit: Fit, settings: Settings, classes: np.ndarray) -> None:
        # A verdict refers to the training data, which a pickled estimator must not carry.
        if fit.verdict is not None or fit.parts:
            fit = replace(fit, verdict=None, parts=())
        self._result, self._settings, self.classes_ = fit, settings, classes
        self.n_iter_, self.n_updates_, self.n_errors_ = fit.n_passes, fit.n_updates, fit.n_errors
        self.converged_, self.stop_reason_ = fit.n_errors == 0, fit.stop_reason
        self.trace_ = (
            (fit.traces[0] if len(fit.traces) == 1 else list(fit.traces)) if fit.traces else None
        )

    def _announce(self, fit: Fit, settings: Settings) -> None:
        if self.verbose:
            with self._reporting():
                progress.note(outcome(fit, settings))
        if fit.stop_reason == "interrupted":
            warnings.warn(outcome(fit, settings), stacklevel=4)

    def _current_fit(self) -> Fit:
        return self._result

    def _classifier(self) -> Any:
        return self._result.classifier

    def _checked(self, X: Any) -> Matrix:
        if "classes_" not in vars(self):
            check_is_fitted(self)
        return as_matrix(inputs.checked_features(self, X, reset=False), to_score=True)
