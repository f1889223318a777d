"""CSV output: a run's trace, and predictions. Users' text stays text in a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, TextIO

import numpy as np

from plakit.core.trace import Trace
from plakit.data import Dataset
from plakit.support import progress
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.support.files import PathLike, replacing_text, spreadsheet_text

if TYPE_CHECKING:
    from plakit.model import Model
    from plakit.workflows.predicting import Predictions

MOST_TRACE_CELLS = 10**9  # a file of up to 20 GB
_BLOCK_CELLS = 1 << 17
_PLAIN = re.compile(r'[^,"\r\n]+')  # a cell that needs no quotes


def write_trace(path: PathLike, model: "Model", dataset: Dataset) -> None:
    """Write each update of a run as CSV, as `pla train --trace` does.

    Args:
        path: the file to write.
        model: a `Model` that was trained with `trace=True`.
        dataset: the `Dataset` that it was trained on.

    >>> from plakit import read_dataset, train
    >>> data = read_dataset("examples/and.csv")
    >>> write_trace("updates.csv", train(data, "pla", trace=True), data)
    """
    traces, classes = model.fit.traces, [spreadsheet_text(label) for label in dataset.classes]
    if not traces:
        raise InputError("This model did not record its updates. Train it with trace=True.")
    is_batch = model.settings.batch
    header = ["update", "pass", *(["mistakes"] if is_batch else ["line", "label"])]
    with_class = len(classes) > 2 and (model.is_linear or len(traces) > 1)
    header += ["class"] * with_class
    cells = sum(map(len, traces)) * (dataset.X.shape[1] if model.is_linear else 1)
    if cells > MOST_TRACE_CELLS:
        raise InputError(
            f"The trace would have {cells:,} weights, and the limit is {MOST_TRACE_CELLS:,}. "
            f"Lower {option('max_updates')}."
        )
    with_errors = any(trace.pocket_updates is not None for trace in traces)
    header += ["errors", "pocket_errors"] * with_errors
    if model.is_linear:
        header += ["intercept", *map(spreadsheet_text, dataset.feature_names)]

    with (
        replacing_text(path) as stream,
        progress.task("Writing the trace", sum(map(len, traces))) as advance,
    ):
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(header)
        for c, trace in enumerate(traces):
            positive = c if len(traces) > 1 else 1
            curves = _error_curves(trace, dataset, positive) if with_errors else []
            mistakes = trace.mistakes
            for numbers, weights in _blocks(trace):
                rows = trace.rows[numbers - 1]
                which = mistakes[numbers - 1] if is_batch else dataset.lines[rows]
                columns = [numbers, trace.passes[numbers - 1], which]
                leads = zip(*(column.tolist() for column in columns), strict=True)
                for k, (lead, code) in enumerate(zip(leads, dataset.codes[rows], strict=True)):
                    errors = [curve[lead[0]] for curve in curves]
                    label = [classes[code]] * (not is_batch)
                    if trace.is_joint and is_batch:
                        vectors = dict(enumerate(weights[k]))
                    elif trace.is_joint and trace.has_weights:  # the two vectors that moved
                        vectors = {v: weights[k, v] for v in (code, trace.rivals[lead[0] - 1])}
                    else:
                        vectors = {c: weights[k]}
                    for vector, values in vectors.items():
                        name = [classes[vector]] * with_class
                        writer.writerow([*lead, *label, *name, *errors, *values.tolist()])
                advance(len(numbers))


def _blocks(trace: Trace) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    if trace.has_weights:
        return trace.table()
    return iter([(np.arange(1, len(trace) + 1), np.empty((len(trace), 0)))])


def _error_curves(trace: Trace, dataset: Dataset, positive: int) -> list[list[int] | list[None]]:
    """The errors of the live weights and of the pocket, by update number."""
    if trace.pocket_errors is None:
        return [[None] * (len(trace) + 1)] * 2
    live = trace.errors(dataset.X, dataset.codes == positive, np.arange(len(trace) + 1))
    return [live.tolist(), trace.pocket_errors.tolist()]


def write_predictions(stream: TextIO, predictions: "Predictions") -> None:
    """A row for each row of the input. One that was left out has only the columns to keep."""
    dataset, codes, copied = predictions.dataset, predictions.codes, predictions.kept_columns
    header, numbers = ["prediction"], []
    for name, values in [
        ("score", predictions.scores),
        ("probability", predictions.probabilities),
        ("line", predictions.lines),
    ]:
        if values is not None:
            numbers += [*values.reshape(len(codes), -1).T]
            is_one = values.size == len(codes)
            header += [name] if is_one else [f"{name} {label}" for label in dataset.classes]
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*map(spreadsheet_text, copied), *header])
    kept = np.ones(len(codes), bool) if dataset.kept is None else dataset.kept
    labels, done = np.array([*map(spreadsheet_text, dataset.classes)], object), 0
    is_plain = len(header) == 1 and not copied and kept.all() and all(map(_PLAIN.fullmatch, labels))
    step = 1 + _BLOCK_CELLS // len(header)
    with progress.task("Writing predictions", len(kept)) as advance:
        for start in range(0, len(kept), step):
            present = kept[start : start + step]
            block = slice(done, done := done + int(present.sum()))
            cells = np.full((len(header), len(present)), "", object)
            cells[0, present] = labels[codes[block]]
            for place, column in enumerate(numbers, 1):
                cells[place, present] = column[block]
            copies = (map(spreadsheet_text, c[start : start + step]) for c in copied.values())
            if is_plain:  # ten times as fast as the writer, which asks what each cell needs
                stream.write("\n".join([*cells[0].tolist(), ""]))
            else:
                writer.writerows(zip(*copies, *cells.tolist(), strict=True))
            advance(len(present))
