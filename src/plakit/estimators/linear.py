"""What the linear estimators share: `coef_`, starting weights, and learning batch by batch."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from plakit.core.labels import codes_among
from plakit.core.matrix import Matrix, MatrixLike, as_matrix, is_wide
from plakit.distributed import is_distributed
from plakit.estimators import inputs
from plakit.estimators.estimator import PARAMETERS_OF, Estimator
from plakit.learn.backends import LocalExamples
from plakit.learn.fit import AutoFit, Fit
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.learn.start import Start
from plakit.model.classifier import Model
from plakit.support.errors import InputError
from plakit.text.outcomes import warning_about


class LinearEstimator(Estimator):
    warm_start: bool
    intercept_: np.ndarray

    @cached_property
    def coef_(self) -> np.ndarray:
        """A row of weights for each hyperplane. It may be edited, or replaced."""
        # Copied when first read, since a copy after each batch could outlast the batch.
        if "classes_" not in vars(self):
            check_is_fitted(self)
        return self._model.plane.coef.copy()

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
    ) -> Self:
        """Learn from labelled rows, and return the estimator.

        Args:
            X: the rows: an array, a data frame or a sparse matrix. A Dask array or data frame stays
                on the workers of the current client.
            y: the label of each row.
            sample_weight: multiplies each row's updates and errors. A weight of 0 leaves the row
                out.
            coef_init, intercept_init: the weights to start from.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> Perceptron().fit(X, y).n_updates_
        7
        """
        return self._fit(X, y, sample_weight, coef=coef_init, intercept=intercept_init)

    def _goes_on(self) -> bool:
        return bool(self.warm_start) and "classes_" in vars(self)

    def _start(
        self,
        classes: np.ndarray,
        settings: Settings,
        coef: ArrayLike | None = None,
        intercept: ArrayLike | None = None,
    ) -> Start:
        if coef is not None or intercept is not None:
            return self._plane(len(classes), coef, intercept)
        if not self._goes_on():
            return None
        if not np.array_equal(classes, self.classes_):
            raise InputError(f"warm_start needs the classes {self.classes_}, not {classes}.")
        return self._current().start_for(settings)

    def _plane(self, n_classes: int, coef: ArrayLike | None, intercept: ArrayLike | None) -> Linear:
        """Hyperplanes from a user's numbers."""
        shape = (1 if n_classes == 2 else n_classes, self.n_features_in_)
        plane = Linear.of(
            np.zeros(shape[0]) if intercept is None else intercept,
            np.zeros(shape) if coef is None else coef,
        )
        if plane.coef.shape != shape or plane.intercept.shape != shape[:1]:
            raise InputError(f"The coefficients need shape {shape}, and the intercept {shape[:1]}.")
        if not all(np.isfinite(half).all() for half in plane):
            raise InputError("The coefficients or the intercept hold NaN or infinity.")
        return plane

    def _keep(self, model: Model) -> None:
        super()._keep(model)
        self.intercept_ = model._latest.plane.intercept.copy()
        self.__dict__.pop("coef_", None)

    def _current(self) -> Model:
        """Users may edit `coef_` and `intercept_`, as they do scikit-learn's."""
        model = super()._current()
        if _same(self.intercept_, model._latest.plane.intercept) and (
            "coef_" not in vars(self) or _same(self.coef_, model.plane.coef)
        ):
            return model
        return _with_plane(model, self._plane(len(self.classes_), self.coef_, self.intercept_))

    def _scoring(self, X: Matrix) -> Model:
        """For a few sparse rows, it is quicker to use `coef_` than to look for edits in it."""
        if "coef_" in vars(self) and is_wide(X):
            model, intercept = super()._current(), np.array(self.intercept_, float, ndmin=1)
            plane, fitted = Linear(intercept, np.asarray(self.coef_)), model.plane
            if plane.coef.shape == fitted.coef.shape and intercept.shape == fitted.intercept.shape:
                return _with_plane(model, plane)
        return self._current()


def _with_plane(model: Model, plane: Linear) -> Model:
    fit = model.fit
    if isinstance(fit, AutoFit):  # it keeps its calibration
        fit = replace(fit, classifier=plane)
    else:
        fit = Fit(plane, fit.stop_reason, fit.n_updates, fit.n_passes, fit.n_errors, fit.traces)
    return Model(fit, model.settings, model.encoding, model.classes)


def _same(given: object, fitted: np.ndarray) -> bool:
    return isinstance(given, np.ndarray) and given.tobytes() == fitted.tobytes()


class OnlineEstimator(LinearEstimator):
    def partial_fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        classes: Collection[object] | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train for one pass over a batch of rows, and return the estimator.

        In cyclic order, the weights do not depend on how you split the rows into batches.
        `n_updates_` is the total of all calls. `n_errors_` and `converged_` describe the last
        batch.

        Args:
            X, y: the rows of the batch, and their labels.
            classes: every label that can occur. The first call needs it.
            sample_weight: multiplies each row's updates.

        >>> from plakit import Perceptron
        >>> Perceptron().partial_fit([[3, 3]], [1], classes=[-1, 1]).coef_.tolist()
        [[3.0, 3.0]]
        """
        if is_distributed(X):
            raise InputError(
                "partial_fit takes a batch in memory. For more passes over Dask data, call fit "
                "with warm_start=True."
            )
        earlier = self._current() if "classes_" in vars(self) else None
        if earlier:
            known = earlier.classes
            if classes is not None and set(classes) != set(known.tolist()):
                raise InputError(f"classes={classes} is not the same as on the last call: {known}.")
        elif classes is None:
            raise InputError("classes must be passed on the first call to partial_fit.")
        else:
            known = np.unique(np.array(list(classes)))
        rows = as_matrix(inputs.checked_features(self, X, reset=not earlier))
        codes = codes_among(known, inputs.checked_labels(y), rows.shape[0])
        weights = inputs.checked_weights(sample_weight, rows.shape[0])
        batch, settings = (
            LocalExamples(rows, codes, len(known), weights),
            self._batch_settings(known),
        )
        if earlier:
            earlier._learn(batch, settings)
        model = earlier or Model(
            batch.train(settings.one_pass), settings, self._encoding(known), known
        )
        self._keep(model)
        if (fit := model._latest).stop_reason == "diverged":
            warnings.warn(str(warning_about(fit, settings)), ConvergenceWarning, stacklevel=2)
        return self

    def _batch_settings(self, classes: np.ndarray) -> Settings:
        """Checking the parameters takes longer than a row does, so do it when they change."""
        current = PARAMETERS_OF[self.algorithm](self)
        checked, settings = vars(self).get("_checked", (None, None))
        try:
            is_same = checked == current
        except ValueError:  # one of them has become another array
            is_same = False
        if not is_same or settings.class_weight is not None:
            self._checked = current, (settings := self._settings(classes))
        return settings
