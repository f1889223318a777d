"""What the linear estimators share: `coef_`, starting weights, and learning batch by batch."""

from dataclasses import replace
from operator import attrgetter
from typing import Any, Self

import numpy as np

from plakit.core.labels import codes_among
from plakit.core.matrix import as_matrix
from plakit.distributed import is_distributed
from plakit.estimators import inputs
from plakit.estimators.estimator import Estimator
from plakit.learn.fit import Fit, Linear
from plakit.learn.multiclass import Start
from plakit.learn.settings import Settings, parameter_names
from plakit.learn.training import continuation, one_pass, train
from plakit.support.errors import InputError


class LinearEstimator(Estimator):
    warm_start: bool

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        coef_init: Any = None,
        intercept_init: Any = None,
    ) -> Self:
        """Learn from the rows of X, an array, data frame or sparse matrix, and their labels.

        A row's weight multiplies its updates and its errors; a weight of 0 leaves it out.
        `coef_init` and `intercept_init` are the weights to start from, and are not changed.
        A Dask array or data frame is learnt from where it lies, on the current client.
        """
        return self._fit(X, y, sample_weight, coef=coef_init, intercept=intercept_init)

    def _goes_on(self) -> bool:
        return bool(self.warm_start) and "classes_" in vars(self)

    def _start(
        self, classes: np.ndarray, settings: Settings, coef: Any = None, intercept: Any = None
    ) -> Start:
        if coef is not None or intercept is not None:
            return self._plane(len(classes), coef, intercept)
        if not self._goes_on():
            return None
        if not np.array_equal(classes, self.classes_):
            raise InputError(f"warm_start needs the classes {self.classes_}, not {classes}.")
        return self._continuation(settings)

    def _continuation(self, settings: Settings) -> Start:
        fit = self._current_fit()
        return continuation(fit.classifier, fit.states, self._settings, settings)

    def _plane(self, n_classes: int, coef: Any, intercept: Any) -> Linear:
        """Hyperplanes from a user's numbers."""
        shape = (1 if n_classes == 2 else n_classes, self.n_features_in_)
        plane = Linear(
            np.zeros(shape[0]) if intercept is None else np.array(intercept, float, ndmin=1),
            np.zeros(shape) if coef is None else np.array(coef, float, ndmin=2),
        )
        if plane.coef.shape != shape or plane.intercept.shape != shape[:1]:
            raise InputError(f"The coefficients need shape {shape}, and the intercept {shape[:1]}.")
        if not all(np.isfinite(half).all() for half in plane):
            raise InputError("The coefficients or the intercept hold NaN or infinity.")
        return plane

    def _keep(self, fit: Fit, settings: Settings, classes: np.ndarray) -> None:
        super()._keep(fit, settings, classes)
        self.intercept_, self.coef_ = fit.classifier.intercept.copy(), fit.classifier.coef.copy()

    def _classifier(self) -> Linear:
        """Users may edit `coef_` and `intercept_`, as they do scikit-learn's."""
        fitted = self._result.classifier
        if _same(self.coef_, fitted.coef) and _same(self.intercept_, fitted.intercept):
            return fitted
        return self._plane(len(self.classes_), self.coef_, self.intercept_)

    def _current_fit(self) -> Fit:
        plane, fit = self._classifier(), self._result
        return fit if plane is fit.classifier else replace(fit, classifier=plane, states=())


def _same(given: Any, fitted: np.ndarray) -> bool:
    return isinstance(given, np.ndarray) and given.tobytes() == fitted.tobytes()


class OnlineEstimator(LinearEstimator):
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """One pass over a batch. The first call needs `classes`, every label that may come.

        Under cyclic order, any split of a stream into batches gives the same weights.
        `n_updates_` adds up over the calls; `n_errors_` and `converged_` speak of the last batch.
        """
        if is_distributed(X):
            raise InputError(
                "partial_fit takes a batch in memory. For more passes over Dask data, call fit "
                "with warm_start=True."
            )
        fitted = "classes_" in vars(self)
        if classes is None and not fitted:
            raise InputError("classes must be passed on the first call to partial_fit.")
        known = self.classes_ if fitted else np.unique(list(classes))
        if fitted and classes is not None and set(classes) != set(known.tolist()):
            raise InputError(f"classes={classes} is not the same as on the last call: {known}.")

        X = as_matrix(inputs.checked_features(self, X, reset=not fitted))
        codes = codes_among(known, inputs.checked_labels(y), X.shape[0])
        weights = inputs.checked_weights(sample_weight, X.shape[0])
        settings, batch_settings = self._stream_settings(known)
        start = self._continuation(settings) if fitted else None
        fit = train(X, codes, len(known), batch_settings, weights, start)
        fit.n_updates += self.n_updates_ if fitted else 0
        self._keep(fit, settings, known)
        return self

    def _stream_settings(self, classes: np.ndarray) -> tuple[Settings, Settings]:
        """Checking the parameters takes longer than a row does, so do it when they change."""
        current = _PARAMETERS[self.algorithm](self)
        checked, settings = vars(self).get("_stream", (None, None))
        if checked != current or settings[0].class_weight is not None:
            whole = self._settings_for(classes)
            self._stream = current, (settings := (whole, one_pass(whole)))
        return settings


_PARAMETERS = {name: attrgetter(*parameter_names(name)) for name in ("pla", "averaged")}
