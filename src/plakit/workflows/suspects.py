"""Rows whose labels look wrong to models that never saw them."""

import csv
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import encode_labels
from plakit.core.matrix import MatrixLike
from plakit.data import Dataset
from plakit.learn.auto import held_out_probabilities
from plakit.learn.backends import LocalBackend, LocalExamples
from plakit.learn.settings import Settings
from plakit.model.classifier import Data
from plakit.support.files import PathLike, replacing_text, spreadsheet_text
from plakit.workflows.arrays import user_matrix
from plakit.workflows.training import TrainingJob, training_job

# A row is a suspect if another class is this many times as likely as its own, for each class that
# there is: with more classes, a slip is less likely to give this very label. The figure gave the
# best F1 on the tuning half of the accuracy benchmark, with 3% of the labels changed.
_ODDS = 2


@dataclass(frozen=True)
class Suspects:
    """The rows whose labels look wrong, from `find_suspects`. The most doubtful row is first.

    Attributes:
        rows: the rows, counted from 0.
        labels: the label that each row has.
        suggested: the label that it probably should have.
        probability: the probability of the label that it has.
        lines: its file line. For an array, this is the same as `rows`.
        files: its file, if several files were read.

    >>> X, y = [[x] for x in range(40)], [0] * 20 + [1] * 19 + [0]
    >>> suspects = find_suspects(X, y)
    >>> suspects.rows.tolist(), suspects.suggested.tolist()
    ([39], [1])
    """

    rows: np.ndarray  # from 0
    labels: np.ndarray
    suggested: np.ndarray
    probability: np.ndarray  # of the label that the row has
    lines: np.ndarray  # in the file, or else the same as `rows`
    files: list[str] | None = None  # if several were read

    def __len__(self) -> int:
        return len(self.rows)

    def to_csv(self, path: PathLike) -> None:
        """Write the rows as `pla train --suspects` does.

        Args:
            path: the file to write.

        >>> X, y = [[x] for x in range(40)], [0] * 20 + [1] * 19 + [0]
        >>> find_suspects(X, y).to_csv("suspects.csv")
        """
        columns = {
            "line": self.lines.tolist(),
            "label": [spreadsheet_text(str(label)) for label in self.labels],
            "suggested": [spreadsheet_text(str(label)) for label in self.suggested],
            "probability": [f"{value:.3g}" for value in self.probability],
        } | ({} if self.files is None else {"file": [*map(spreadsheet_text, self.files)]})
        with replacing_text(path) as stream:
            writer = csv.writer(stream, lineterminator="\n")
            writer.writerows([columns, *zip(*columns.values(), strict=True)])


def find_suspects(
    data: Data | MatrixLike, y: ArrayLike | None = None, **parameters: object
) -> Suspects:
    """Find the rows whose labels look wrong, as `pla train --suspects` does. Return `Suspects`.

    Args:
        data: a path, a data frame or a `Dataset`, with labels. With `y`, an array of rows.
        y: the label of each row of an array.
        parameters: `random_state`, `n_jobs`, and the parameters of `read_dataset`.

    >>> from plakit import load_example
    >>> len(find_suspects(load_example()))
    0
    """
    if y is None:
        with training_job(cast(Data, data), "auto", parameters) as job:
            return suspects_in(job)
    X = user_matrix(data)
    classes, codes = encode_labels(y, X.shape[0])
    return _ranked(LocalExamples(X, codes, len(classes)), classes, **parameters)


def suspects_in(job: TrainingJob) -> Suspects:
    dataset, given = job.dataset, job.settings
    assert isinstance(dataset, Dataset)
    examples = LocalExamples(dataset.X, dataset.codes, len(dataset.classes))
    classes = np.array(dataset.classes, object)
    found = _ranked(examples, classes, random_state=given.random_state, n_jobs=given.n_jobs)
    return replace(found, lines=dataset.lines_of(found.rows), files=dataset.files_of(found.rows))


def _ranked(examples: LocalExamples, classes: np.ndarray, **parameters: object) -> Suspects:
    settings = Settings.of("auto", **parameters)
    backend = LocalBackend(examples.problem(settings), settings.n_jobs)
    rows, table = held_out_probabilities(backend, settings)
    own = table[np.arange(len(rows)), examples.codes[rows]]
    odds = own / table.max(axis=1)
    order = np.lexsort((rows, odds))[: np.count_nonzero(odds * _ODDS * table.shape[1] < 1)]
    rows, suggested = rows[order], table[order].argmax(axis=1)
    return Suspects(rows, classes[examples.codes[rows]], classes[suggested], own[order], rows)
