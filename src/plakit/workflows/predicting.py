"""From a model and new rows to a table of predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from plakit.core.ties import predicted_codes
from plakit.data import Dataset
from plakit.data.options import ColumnSpec
from plakit.data.planning import plan_like
from plakit.data.verbatim import columns_as_written
from plakit.export.csv_files import write_predictions
from plakit.model import Evaluation, Model, load_model
from plakit.support.files import PathLike, replacing_text


@dataclass(frozen=True, repr=False)
class Predictions:
    """The result of `predict`.

    The lists have an entry for every row of the file. The arrays skip rows that were left out.

    Attributes:
        kept_columns: a dict from each column in `keep` to the list of its cells.
        scores, probabilities, lines: arrays, or None if you did not ask for them.

    >>> from plakit import train
    >>> model = train("examples/li-hang.csv", "pla")
    >>> predict(model, "examples/li-hang.csv", scores=True).scores.tolist()
    [3.0, 4.0, -1.0]
    """

    model: Model
    dataset: Dataset
    codes: np.ndarray
    kept_columns: dict[str, list[str]]
    scores: np.ndarray | None
    probabilities: np.ndarray | None
    lines: np.ndarray | None

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """The `Evaluation` against the file's own labels, or None if it has none."""
        is_labelled = self.dataset.can_be_scored and self.dataset.labelled.any()
        return Evaluation.of(self.codes, self.dataset) if is_labelled else None

    @property
    def labels(self) -> list[str | None]:
        """The list of predicted labels, spelled as in the training file."""
        return self.for_each_row(np.array(self.dataset.classes, object)[self.codes])

    def for_each_row(self, values: np.ndarray) -> list[Any]:
        """One of the arrays as a list, with None for each row that was left out."""
        if self.dataset.kept is None:
            return values.tolist()
        found = iter(values.tolist())
        return [next(found) if present else None for present in self.dataset.kept]

    def to_csv(self, path: PathLike) -> None:
        """Write the predictions as `pla predict --out` does.

        Args:
            path: the file to write.

        >>> from plakit import train
        >>> model = train("examples/li-hang.csv", "pla")
        >>> predict(model, "examples/li-hang.csv").to_csv("predictions.csv")
        """
        with replacing_text(path) as stream:
            write_predictions(stream, self)


def predict(
    model: Model | PathLike,
    data: PathLike,
    *,
    keep: ColumnSpec | None = None,
    scores: bool = False,
    probabilities: bool = False,
    lines: bool = False,
    **overrides: Any,
) -> Predictions:
    """Predict the labels of a file's rows, as `pla predict` does. Return `Predictions`.

    Args:
        model: a `Model`, or the path of a saved one.
        data: the file, with or without labels.
        keep: columns to copy beside the predictions: names, or positions from 1.
        scores: add each row's scores.
        probabilities: add each row's probability of each class.
        lines: add each row's file line.
        overrides: `missing`, and the parameters of `read_dataset` for the file's format.

    >>> from plakit import train
    >>> model = train("examples/li-hang.csv", "pla")
    >>> predict(model, "examples/li-hang.csv").labels
    ['1', '1', '-1']
    """
    model = model if isinstance(model, Model) else load_model(model)
    plan = plan_like(model.encoding, data, overrides)
    kept_columns = columns_as_written(plan, keep) if keep else {}
    dataset = plan.read()
    chances = model.probabilities_of(dataset.X) if probabilities else None
    if scores:
        values = model.scores_of(dataset.X)
        codes = predicted_codes(values.reshape(len(values), -1), model.settings.ties)
    else:
        values, codes = None, model.codes_of(dataset.X)
    places = dataset.lines if lines else None
    return Predictions(model, dataset, codes, kept_columns, values, chances, places)
