"""What all the estimators share. Each holds a `Model`, which makes the predictions."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from inspect import signature
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from plakit.core.matrix import Matrix, MatrixLike, as_matrix
from plakit.core.trace import Trace
from plakit.data import Encoding
from plakit.distributed import is_distributed, require_distributable
from plakit.estimators import inputs
from plakit.learn.algorithms import ALGORITHMS, AlgorithmName
from plakit.learn.backends import LocalExamples
from plakit.learn.fit import StopReason, denies_separator
from plakit.learn.parameters import RunParameters
from plakit.learn.settings import Settings, unknown_parameter
from plakit.learn.start import Start
from plakit.model import Model, load_model
from plakit.support import progress
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text.outcomes import outcome, warning_about

if TYPE_CHECKING:
    from plakit.distributed.predictions import ClusterPredictions

    Method = Callable[[Model, Matrix, int | None], np.ndarray]


PARAMETERS_OF = {name: attrgetter(*algorithm.defaults) for name, algorithm in ALGORITHMS.items()}


@lru_cache(maxsize=64, typed=True)
def _remembered_settings(algorithm: str, *values: object) -> Settings:
    """Checking the parameters takes as long as training on a hundred rows."""
    return Settings.of(algorithm, **dict(zip(ALGORITHMS[algorithm].defaults, values, strict=True)))


class Estimator(RunParameters, ClassifierMixin, BaseEstimator):
    algorithm: ClassVar[AlgorithmName]

    classes_: np.ndarray
    n_features_in_: int
    feature_names_in_: np.ndarray
    n_iter_: int
    n_updates_: int
    n_errors_: int
    converged_: bool
    stop_reason_: StopReason
    trace_: Trace | list[Trace] | None

    def __new__(cls, *_: object, **given: object) -> Self:
        if given:
            cls._refuse_unknown(given.keys() - ALGORITHMS[cls.algorithm].defaults.keys())
        return super().__new__(cls)

    def set_params(self, **parameters: object) -> Self:
        """Change parameters, as in scikit-learn, and return the estimator.

        Args:
            parameters: the new values, by name.

        >>> from plakit import Perceptron
        >>> Perceptron().set_params(eta0=0.5)
        Perceptron(eta0=0.5)
        """
        self._refuse_unknown(parameters)
        return super().set_params(**parameters)

    @classmethod
    def _refuse_unknown(cls, names: Iterable[str]) -> None:
        """With a message that names the counterpart, which Python's own would not."""
        for name in names:
            own = signature(cls.__init__).parameters
            takes_any = any(each.kind == each.VAR_KEYWORD for each in own.values())
            if name.partition("__")[0] not in own and not takes_any:
                raise unknown_parameter(name)

    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from labelled rows, and return the estimator.

        Args:
            X: the rows: an array, a data frame or a sparse matrix.
            y: the label of each row.
            sample_weight: how much each row counts. A weight of 0 leaves the row out.

        >>> from plakit import KernelPerceptron
        >>> KernelPerceptron().fit([[1], [2], [3]], ["a", "b", "a"]).n_errors_
        0
        """
        return self._fit(X, y, sample_weight)

    def decision_function(self, X: MatrixLike) -> np.ndarray:
        """Return the score of each row. A score above 0 predicts `classes_[1]`.

        With more than two classes, each row has one score for each class, and the highest wins.

        Args:
            X: the rows, with the same columns as in `fit`.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> Perceptron().fit(X, y).decision_function(X).tolist()
        [3.0, 4.0, -1.0]
        """
        return self._predicted(Model.scores_of, X)

    def predict(self, X: MatrixLike) -> np.ndarray:
        """Return the predicted label of each row. For Dask data, the result is a Dask array.

        Args:
            X: the rows, with the same columns as in `fit`.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> Perceptron().fit(X, y).predict([[5, 5], [0, 0]]).tolist()
        [1, -1]
        """
        return self._predicted(Model.labels_of, X)

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy: the share of rows that are predicted right.

        Args:
            X, y: the rows and their true labels.
            sample_weight: how much each row counts.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> Perceptron().fit(X, y).score(X, y)
        1.0
        """
        if is_distributed(X):
            return self._on_cluster(X).accuracy(*inputs.distributed_examples(X, y, sample_weight))
        return super().score(X, y, sample_weight)

    def to_model(self) -> Model:
        """Return the fitted classifier as a `Model`, which works without scikit-learn.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> Perceptron().fit(X, y).to_model().fit.n_updates
        7
        """
        return replace(self._current())

    def save(self, path: PathLike) -> None:
        """Write the model to a JSON file, for `load`, `load_model` and `pla predict`.

        Args:
            path: the file to write.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> Perceptron().fit(X, y).save("model.json")
        """
        self._current().save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Return the fitted estimator that `save` wrote. For other model files, use `load_model`.

        Args:
            path: the file to read.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> Perceptron().fit(X, y).save("model.json")
        >>> Perceptron.load("model.json").coef_.tolist()
        [[1.0, 1.0]]
        """
        model = load_model(path)
        settings, names = model.settings, model.encoding.feature_names
        if not cls._opens(settings.algorithm) or not model.encoding.is_identity:
            raise InputError(
                f"{path} was not saved by a {cls.__name__}, or it encodes its columns. "
                "Open it with plakit.load_model."
            )
        parameters = {name: getattr(settings, name) for name in ALGORITHMS[cls.algorithm].defaults}
        if isinstance(settings.class_weight, list):
            by_class = zip(model.classes.tolist(), settings.class_weight, strict=True)
            parameters["class_weight"] = dict(by_class)
        estimator = cls(**parameters)
        estimator.n_features_in_ = len(names)
        if model.encoding.has_names:
            estimator.feature_names_in_ = np.array(names, object)
        estimator._keep(replace(model, encoding=estimator._encoding(model.classes)))
        return estimator

    @classmethod
    def _opens(cls, algorithm: str) -> bool:
        return algorithm == cls.algorithm

    def __getstate__(self) -> dict[str, Any]:
        """A copy gets a model of its own, because `partial_fit` changes the model in place."""
        state = super().__getstate__()
        return state | {"_model": replace(self._model)} if "_model" in state else state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "classes_" in vars(self)

    def _fit(
        self, X: MatrixLike, y: ArrayLike, weights: ArrayLike | None, **initial: ArrayLike | None
    ) -> Self:
        before = vars(self).copy()
        try:
            if is_distributed(X):
                require_distributable(self._settings(np.empty(0), class_weight=None))
            examples, classes = inputs.examples(self, X, y, weights, reset=not self._goes_on())
            settings = self._settings(classes)
            with progress.shown(self.verbose):
                fit = examples.train(settings, self._start(classes, settings, **initial))
                if denies_separator(fit) and isinstance(examples, LocalExamples):
                    inputs.require_unrounded(X, examples.X, fit)
                if self.verbose:
                    progress.note(outcome(fit, settings))
        except BaseException:
            self.__dict__ = before  # a failed fit leaves the earlier one whole
            raise
        self._keep(Model(fit.without_data(), settings, self._encoding(classes), classes))
        if message := warning_about(fit, settings):
            kind = UserWarning if fit.stop_reason == "interrupted" else ConvergenceWarning
            warnings.warn(message, kind, stacklevel=3)
        return self

    def _settings(self, classes: np.ndarray, **changed: object) -> Settings:
        if not changed and type(self.random_state) is int and self.class_weight is None:
            try:
                return _remembered_settings(self.algorithm, *PARAMETERS_OF[self.algorithm](self))
            except TypeError:  # a list or an array cannot be looked up
                pass
        given = {name: getattr(self, name) for name in ALGORITHMS[self.algorithm].defaults}
        return Settings.of(self.algorithm, classes.tolist(), **given | changed)

    def _encoding(self, classes: np.ndarray) -> Encoding:
        names = getattr(self, "feature_names_in_", None)
        return Encoding.identity(self.n_features_in_, names, classes.tolist())

    def _goes_on(self) -> bool:
        return False

    def _start(self, classes: np.ndarray, settings: Settings) -> Start:
        return None

    def _keep(self, model: Model) -> None:
        fit, self._model, self.classes_ = model._latest, model, model.classes
        self.trace_ = model.trace if fit.traces else None
        self.n_iter_, self.n_updates_, self.n_errors_ = fit.n_passes, fit.n_updates, fit.n_errors
        self.converged_, self.stop_reason_ = fit.n_errors == 0, fit.stop_reason

    def _current(self) -> Model:
        """The model, with any change that the user has made to the attributes since `fit`."""
        if "classes_" not in vars(self):
            check_is_fitted(self)
        model = self._model
        if self.ties == model.settings.ties and self.classes_ is model.classes:
            return model
        settings, classes = replace(model.settings, ties=self.ties), np.asarray(self.classes_)
        return Model(model.fit, settings, self._encoding(classes), classes)

    def _predicted(self, method: "Method", X: MatrixLike) -> np.ndarray:
        if is_distributed(X):
            return self._on_cluster(X).lazily(method)
        if "classes_" not in vars(self):
            check_is_fitted(self)
        rows = as_matrix(inputs.checked_features(self, X, reset=False), to_score=True)
        return method(self._scoring(rows), rows, self.n_jobs)

    def _scoring(self, X: Matrix) -> Model:
        """A model that scores these rows as the current one does."""
        return self._current()

    def _on_cluster(self, X: MatrixLike) -> "ClusterPredictions":
        from plakit.distributed.predictions import ClusterPredictions

        model = self._current()
        inputs.check_distributed_columns(self, X, reset=False)
        return ClusterPredictions.of(model, X)
