"""A trained classifier with all that it needs to predict from raw rows."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import codes_among, labels_at
from plakit.core.matrix import BLOCK_ENTRIES, Matrix, MatrixLike, is_wide, row_blocks
from plakit.core.problem import pack
from plakit.core.trace import Trace
from plakit.data import Dataset, Encoding
from plakit.data.sources import Readable
from plakit.export.model_files import export_model
from plakit.learn.backends import LocalExamples
from plakit.learn.fit import AutoFit, Choice, Classifier, Fit, ResumableFit, states_of
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.learn.start import Start
from plakit.learn.wide import LiveWeights
from plakit.model import stored
from plakit.model.evaluation import Evaluation
from plakit.support.display import Block, Displayed
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text.models import model_page

Data = Dataset | Readable


@dataclass(repr=False)
class Model(Displayed):
    """A trained classifier, from `train`, `load_model` or an estimator's `to_model`.

    It encodes and scales new rows in the same way as its training rows, so give it the original
    columns. Print it to see its weights.

    Attributes:
        classes: the sorted labels. With two classes, the second is +1.
        fit: how training went: `n_updates`, `n_passes`, `n_errors`, `converged` and `stop_reason`.
        settings: the algorithm and the parameters that it was trained with.
        encoding: how the columns become numbers. `encoding.feature_names` names the weights.

    >>> from plakit import load_example, train
    >>> model = train(load_example(), "pla")
    >>> model.predict([[3, 1], [-1, 2]]).tolist(), model.fit.n_updates
    ([1, -1], 4)
    """

    fit: Fit
    settings: Settings
    encoding: Encoding
    classes: np.ndarray

    def _hold(self, held: Fit | LiveWeights) -> None:
        self._held = held

    def _released(self) -> Fit:
        """Reading `fit` ends a stream, so that weights which were handed out never change."""
        if isinstance(held := self._held, LiveWeights):
            self._held = held = held.ended()
        return held

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self.fit, self.settings, self.encoding, self.classes)

    def __repr__(self) -> str:
        return f"<Model: {self.settings.algorithm}, classes {self.classes.tolist()}>"

    def _blocks(self) -> list[Block]:
        return model_page(self)

    @property
    def is_linear(self) -> bool:
        """Whether the boundary is a hyperplane. It is False for a kernel model."""
        return isinstance(self.fit.classifier, Linear)

    @property
    def plane(self) -> Linear:
        """The weights as they were learnt, for encoded and scaled rows: `intercept` and `coef`."""
        if not self.is_linear:
            raise InputError("A kernel model has no weight vector to show or to train further.")
        return self.fit.plane

    @property
    def boundary(self) -> Linear:
        """The weights in the units of the training file: `intercept` and `coef`."""
        planes = [self.encoding.boundary(*plane)[:2] for plane in zip(*self.plane, strict=True)]
        return Linear.of(*zip(*planes, strict=True))

    @property
    def choice(self) -> Choice | None:
        """For "auto": `chosen` is the kind of model, and `cv_error` is the error rate to expect."""
        return self.fit.choice if isinstance(self.fit, AutoFit) else None

    @property
    def trace(self) -> Trace | list[Trace] | None:
        """The `Trace`, with `trace=True`. A list, if each class was learnt against the rest."""
        traces = self.fit.traces
        return (traces[0] if len(traces) == 1 else list(traces)) if traces else None

    def predict(self, rows: MatrixLike | Data) -> np.ndarray:
        """Return the predicted label of each row.

        A row of a file that training would have left out gets None. So does a row with a missing
        value, if the model has no mean to fill it with.

        Args:
            rows: an array, a list of rows, a data frame, a `Dataset` or a path.

        >>> from plakit import train
        >>> model = train("examples/li-hang.csv", "pla")
        >>> model.predict([[5, 5], [0, 0]]).tolist()
        [1, -1]
        """
        return self._for_each_row(rows, self.labels_of, None)

    def decision_function(self, rows: MatrixLike | Data) -> np.ndarray:
        """Return the score of each row. A score above 0 predicts the second class.

        With more than two classes, each row has one score for each class, and the highest wins.

        Args:
            rows: an array, a list of rows, a data frame, a `Dataset` or a path.

        >>> from plakit import train
        >>> model = train("examples/li-hang.csv", "pla")
        >>> model.decision_function("examples/li-hang.csv").tolist()
        [3.0, 4.0, -1.0]
        """
        return self._for_each_row(rows, self.scores_of, np.nan)

    def predict_proba(self, rows: MatrixLike | Data) -> np.ndarray:
        """Return each row's probability of each class. Only a model of "auto" has them.

        Args:
            rows: an array, a list of rows, a data frame, a `Dataset` or a path.

        >>> from plakit import train
        >>> train("examples/pumps.csv").predict_proba([[2.1, 0.4]]).shape
        (1, 2)
        """
        return self._for_each_row(rows, self.probabilities_of, np.nan)

    def evaluate(self, data: Data) -> Evaluation:
        """Compare the predictions with the true labels, and return an `Evaluation`.

        Args:
            data: a path, a data frame or a `Dataset`, with labels.

        >>> from plakit import train
        >>> model = train("examples/li-hang.csv", "pla")
        >>> model.evaluate("examples/li-hang.csv").errors
        0
        """
        dataset = self.read(data)
        return Evaluation.of(self.codes_of(dataset.X), dataset)

    def read(self, data: Data) -> Dataset:
        """A file, or a `Dataset` with the same columns, under this model's encoding."""
        if not isinstance(data, Dataset):
            return self.encoding.read(data)
        if data.encoding is self.encoding:
            return data
        ours, theirs = self.encoding.schema, data.encoding.schema
        if any(
            getattr(ours, role) != getattr(theirs, role) for role in ("numeric", "text", "names")
        ):
            raise InputError(
                f"{data.source} was read with other columns than the model's. "
                "Read it with model.encoding.read(path)."
            )
        return data.encoded_by(self.encoding)

    def _for_each_row(
        self, rows: MatrixLike | Data, result_of: Callable[[Matrix], np.ndarray], blank: object
    ) -> np.ndarray:
        if isinstance(rows, Dataset):
            return result_of(self.read(rows).X)
        if isinstance(rows, str | os.PathLike):
            dataset = self.read(rows)
            return _spread(result_of(dataset.X), dataset.kept, blank)
        X, kept = self.encoding.transform_usable(rows)
        return _spread(result_of(X), kept, blank)

    # These four take encoded rows. They make every prediction, for estimators and clusters too.

    def scores_of(self, X: Matrix, n_jobs: int | None = None) -> np.ndarray:
        scores = self._classifier_for(X).scores(X, n_jobs)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def codes_of(self, X: Matrix, n_jobs: int | None = None) -> np.ndarray:
        classifier, ties = self._classifier_for(X), self.settings.ties
        if X.shape[0] * len(self.classes) <= 8 * BLOCK_ENTRIES:
            return classifier.codes(X, ties, n_jobs)
        codes = np.empty(X.shape[0], np.min_scalar_type(-len(self.classes)))
        for start, stop in row_blocks(X, 8 * BLOCK_ENTRIES):  # all the scores might not fit
            codes[start:stop] = classifier.codes(X[start:stop], ties, n_jobs)
        return codes

    def labels_of(self, X: Matrix, n_jobs: int | None = None) -> np.ndarray:
        return labels_at(self.classes, self.codes_of(X, n_jobs))

    def probabilities_of(self, X: Matrix, n_jobs: int | None = None) -> np.ndarray:
        if self.choice is None:
            raise InputError(
                f"This model has no probabilities. Train one with {option('algorithm', 'auto')}."
            )
        scores = self.fit.classifier.scores(X, n_jobs)
        return self.choice.calibration.probabilities(scores, self.settings.ties)

    def _classifier_for(self, X: Matrix) -> Classifier:
        if isinstance(self._held, LiveWeights) and is_wide(X):
            return self._held.plane_for(X)
        return self.fit.classifier

    def partial_fit(self, rows: MatrixLike, labels: ArrayLike) -> Self:
        """Train for one more pass over these rows. The algorithm's estimator needs `partial_fit`.

        Args:
            rows: the new rows, in their original units.
            labels: the label of each row.

        >>> from plakit import train
        >>> model = train("examples/li-hang.csv", "pla")
        >>> model.partial_fit([[2, 2]], [-1]).fit.n_updates
        8
        """
        X = self.encoding.transform(rows)
        batch = LocalExamples(X, codes_among(self.classes, labels, X.shape[0]), len(self.classes))
        self._learn(batch, self.settings)
        return self

    def _learn(self, batch: LocalExamples, settings: Settings) -> None:
        """One pass. The count of updates adds up over the batches. A failure changes nothing."""
        held, earlier, one_pass = self._held, self._latest.n_updates, settings.one_pass
        narrows = batch.can_narrow(one_pass)
        if isinstance(held, LiveWeights) and narrows and self._states_suit(settings):
            fit = held.learn(batch.problem(one_pass), one_pass)
        else:
            fit = batch.train(one_pass, self.start_for(one_pass))
            self._held = LiveWeights.of(fit) if narrows else fit
        fit.n_updates += earlier
        self.settings = settings

    @property
    def _latest(self) -> Fit:
        """`fit`, for its counts and its intercept alone. This does not end a stream."""
        return self._held.latest if isinstance(self._held, LiveWeights) else self._held

    def start_for(self, settings: Settings) -> Start:
        """Where training goes on from: the runs' own states if they suit, else the hyperplanes."""
        if not settings.traits.linear:
            raise InputError("The kernel perceptron cannot start from a weight vector.")
        states = states_of(self.fit)
        return states if states and self._states_suit(settings) else self.plane

    def _states_suit(self, settings: Settings) -> bool:
        meaning = attrgetter("algorithm", "x0", "multiclass")
        return settings is self.settings or meaning(settings) == meaning(self.settings)

    def widened(self, encoding: Encoding) -> "Model":
        """To go on from, under its own encoding with more LIBSVM indices. They start afresh."""
        if len(encoding.schema.numeric) == len(self.encoding.schema.numeric):
            return self
        intercept, coef = self.plane

        is_new = 1 - encoding.carried_over(np.ones_like(coef), self.encoding)
        first = is_new[:1] * (str(self.settings.init) == "ones")

        def wider(packed: np.ndarray, first: np.ndarray | float = 0.0) -> np.ndarray:
            if not len(packed):
                return packed
            carried = encoding.carried_over(packed[:, : coef.shape[1]], self.encoding)
            return pack(packed[:, -1], carried + first)

        states = [
            state._replace(
                weights=wider(state.weights, first), lag=wider(state.lag), paid=wider(state.paid)
            )
            for state in states_of(self.fit)
        ]
        plane = Linear(intercept, encoding.carried_over(coef, self.encoding) + first)
        fit = ResumableFit(plane, self.fit.stop_reason, 0, 0, 0, states=states)
        return replace(self, fit=fit, encoding=encoding)

    def save(self, path: PathLike) -> None:
        """Write the model to a JSON file, which `load_model` and `pla predict` can open.

        Args:
            path: the file to write.

        >>> from plakit import train
        >>> train("examples/li-hang.csv", "pla").save("model.json")
        """
        stored.write_model(path, self.fit, self.settings, self.encoding, self.classes)

    def export(
        self, path: PathLike, *, table: str | None = None, keep: str | Sequence[str] = ()
    ) -> None:
        """Convert a linear model to ONNX or to an SQLite query, as `pla export` does.

        Args:
            path: the file to write. Its name ends in .onnx or .sql.
            table: the table that the query reads. By default it is "data".
            keep: columns that the query copies, such as an id.

        >>> from plakit import train
        >>> train("examples/li-hang.csv", "pla").export("model.sql", table="points")
        """
        export_model(path, self, table, keep)


Model.fit = property(Model._released, Model._hold)  # type: ignore[assignment]


def _spread(results: np.ndarray, kept: np.ndarray | None, blank: object) -> np.ndarray:
    """With `blank` for each row that was left out."""
    if kept is None:
        return results
    spread = np.full((len(kept), *results.shape[1:]), blank)
    spread[kept] = results
    return spread


def load_model(path: PathLike) -> Model:
    """Open a saved model, and return a `Model`.

    Args:
        path: a file from `pla train --model`, `Model.save` or an estimator's `save`.

    >>> from plakit import train
    >>> train("examples/li-hang.csv", "pla").save("model.json")
    >>> load_model("model.json").predict([[5, 5]]).tolist()
    [1]
    """
    return Model(*stored.read_model(path))
