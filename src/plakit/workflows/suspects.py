"""Rows whose labels look wrong to models that never saw them."""

import csv
from dataclasses import dataclass

import numpy as np

from plakit.data import Dataset
from plakit.learn.auto import held_out_probabilities
from plakit.learn.backends import LocalBackend, LocalExamples
from plakit.learn.settings import Settings
from plakit.model.classifier import Data
from plakit.support.files import PathLike, replacing_text, spreadsheet_text
from plakit.workflows.training import TrainingJob, training_job

# A row is a suspect if another class is this many times as likely as its own, for each class that
# there is: with more classes, a slip is less likely to give this very label. The figure gave the
# best F1 on the tuning half of the accuracy benchmark, with 3% of the labels changed.
_ODDS = 2


@dataclass(frozen=True)
class Suspects:
    """The most suspect first. Each array has an entry for each of `rows`."""

    dataset: Dataset
    rows: np.ndarray  # from 0
    suggested: np.ndarray  # a place in `dataset.classes`
    probability: np.ndarray  # of the label that the row has

    def __len__(self) -> int:
        return len(self.rows)

    def to_csv(self, path: PathLike) -> None:
        """With each row's line in its file, its label, and the label that is suggested."""
        dataset, files = self.dataset, self.dataset.files_of(self.rows)
        classes = np.array([spreadsheet_text(label) for label in dataset.classes], object)
        columns = {
            "line": dataset.lines_of(self.rows).tolist(),
            "label": classes[dataset.codes_of(self.rows)],
            "suggested": classes[self.suggested],
            "probability": [f"{value:.3g}" for value in self.probability],
        } | ({} if files is None else {"file": [*map(spreadsheet_text, files)]})
        with replacing_text(path) as stream:
            writer = csv.writer(stream, lineterminator="\n")
            writer.writerows([columns, *zip(*columns.values(), strict=True)])


def find_suspects(data: Data, **parameters: object) -> Suspects:
    """Rank the rows whose labels look wrong, as `pla train --suspects` does.

    `data` is a `Dataset`, a data frame or a path. The parameters are `random_state`, `n_jobs`,
    and those of `read_dataset`.

    >>> from plakit.data.example import load_example
    >>> len(find_suspects(load_example()))
    0
    """
    with training_job(data, "auto", parameters) as job:
        return suspects_in(job)


def suspects_in(job: TrainingJob) -> Suspects:
    dataset, given = job.dataset, job.settings
    assert isinstance(dataset, Dataset)
    settings = Settings.of("auto", random_state=given.random_state, n_jobs=given.n_jobs)
    problem = LocalExamples(dataset.X, dataset.codes, len(dataset.classes)).problem(settings)
    rows, table = held_out_probabilities(LocalBackend(problem, settings.n_jobs), settings)
    own, suggested = table[np.arange(len(rows)), dataset.codes[rows]], table.argmax(axis=1)
    odds = own / table.max(axis=1)
    order = np.lexsort((rows, odds))[: np.count_nonzero(odds * _ODDS * table.shape[1] < 1)]
    return Suspects(dataset, rows[order], suggested[order], own[order])
