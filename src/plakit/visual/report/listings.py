"""The report's lists of rows, and of the pocket's changes."""

from xml.etree.ElementTree import Element

import numpy as np

from plakit.core.ties import predicted_codes
from plakit.data import Dataset
from plakit.separability.decision import Decision
from plakit.support.doors import by_door, option
from plakit.text.places import places
from plakit.visual.history import History
from plakit.visual.report.markup import fold, names, number, table, tag, without_noise
from plakit.visual.subject import Subject

SHOWN = 12  # rows until a list is opened
_MOST_COLUMNS = 8  # of features, as many as fit across a printed page
_MOST_CELLS = 20_000  # in one kind of list, over all the runs of a page: about 400 kB
_MOST_SOLVED = 40  # the exact weights of a witness with more rows take long to find


def most_listed(columns: int, n_runs: int) -> int:
    """How many rows of a list the page has room for."""
    return max(SHOWN, _MOST_CELLS // n_runs // columns)


def left_out(listed: int, total: int, way: str) -> list[str]:
    """If the page has no room for all of a list: a sentence that says how else to get it."""
    return [f"The page has room for {listed:,} of the {total:,}. For all, use {way}."] * (
        listed < total
    )


def scored_rows(
    subject: Subject, dataset: Dataset, rows: np.ndarray, n_runs: int, way: str
) -> Element:
    """Some rows, with what the model makes of each."""
    listed = rows[: most_listed(3 + _MOST_COLUMNS, n_runs)]
    scores = subject.fit.classifier.scores(subject.X[listed])
    if subject.n_vectors == 1:
        extra = {"score": list(map(number, without_noise(scores[:, 0], np.abs(scores).max())))}
    else:
        classes = names(dataset.encoding.labels.names)
        extra = {"predicted": [classes[k] for k in predicted_codes(scores, subject.settings.ties)]}
    return _row_table(subject, dataset, listed, extra, left_out(len(listed), len(rows), way))


def witness_table(subject: Subject, dataset: Dataset, verdict: Decision, n_runs: int) -> Element:
    """Its weights are written as the verdict's sentence writes them."""
    witness, extra = verdict.witness, {}
    assert witness
    listed = witness.rows[: most_listed(3 + _MOST_COLUMNS, n_runs)]
    if len(witness.rows) <= min(len(listed), _MOST_SOLVED):
        short = max(s.denominator for s in witness.shares) < 10_000 and not verdict.rounded
        extra["weight"] = [str(s) if short else number(float(s)) for s in witness.shares]
    way = by_door(command=f"pla check {option('json')}", python="verdict.witness.rows")
    return _row_table(
        subject, dataset, listed, extra, left_out(len(listed), len(witness.rows), way)
    )


def pocket_changes(history: History) -> Element | None:
    entered, record = history.trace.pocket_updates, history.trace.pocket_record
    if entered is None or record is None:
        return None
    rows = (
        [
            f"{t:,}" if t else "start",
            f"{wrong:,}",
            f"{number(100 * wrong / history.subject.n_rows)}%",
        ]
        for t, wrong in zip(entered.tolist(), record.tolist(), strict=True)
    )
    return fold("Every change of the pocket", table(["update", "rows wrong", "share"], rows))


def _row_table(
    subject: Subject,
    dataset: Dataset,
    rows: np.ndarray,
    extra: dict[str, list[str]],
    notes: list[str],
) -> Element:
    width, classes = dataset.encoding.features.base_width, names(dataset.encoding.labels.names)
    columns = {"label": [classes[code] for code in dataset.codes[rows]]} | extra
    head = ["row", *columns]
    cells = [[places(dataset, [row]) for row in rows], *columns.values()]
    if width <= _MOST_COLUMNS:
        head += names(dataset.feature_names[:width])
        cells += [[number(v, 7) for v in each] for each in subject.columns(rows).T]
    listing = table(head, zip(*cells, strict=True), SHOWN)
    return tag("div", listing, *(tag("p.note", note) for note in notes))
