"""The report's tables: of rows, of a witness, and of weights."""

from xml.etree.ElementTree import Element

import numpy as np

from plakit.data import Dataset
from plakit.learn.hyperplanes import Linear
from plakit.separability.decision import Witness
from plakit.text.phrases import counted
from plakit.visual.history import History
from plakit.visual.report.markup import number, table, tag
from plakit.visual.subject import Subject

# As much as a reader takes in from a table, and as fits across a page.
MOST_ROWS = 40
_MOST_COLUMNS = 8
_MOST_WEIGHTS = 10
_MOST_VECTORS = 12


def row_table(
    subject: Subject, dataset: Dataset, rows: np.ndarray, extra: dict[str, list[str]]
) -> Element:
    """The first of some rows. `extra` holds more columns, for those that are listed."""
    total, rows = len(rows), rows[:MOST_ROWS]
    width = dataset.encoding.features.base_width
    columns = {"label": [dataset.classes[code] for code in dataset.codes[rows]]} | extra
    head, cells = ["row", *columns], [[dataset.where(row) for row in rows], *columns.values()]
    if width <= _MOST_COLUMNS:
        head += dataset.feature_names[:width]
        cells += [[number(v, 7) for v in each] for each in subject.columns(rows).T]
    thinned = f"The first {len(rows)} of {total:,}." if total > len(rows) else None
    return tag("div", table(head, zip(*cells, strict=True)), thinned and tag("p.note", thinned))


def witness_table(subject: Subject, dataset: Dataset, witness: Witness) -> Element:
    extra = {}
    if len(witness.rows) <= MOST_ROWS:  # the exact weights of more take long to solve for
        short = max(weight.denominator for weight in witness.weights) < 10_000
        extra["weight"] = [str(w) if short else number(float(w)) for w in witness.weights]
    return row_table(subject, dataset, witness.rows, extra)


def weights(history: History, dataset: Dataset) -> list[Element]:
    subject = history.subject
    if not isinstance(subject.fit.classifier, Linear):
        rows, counts = np.unique(history.trace.rows, return_counts=True)
        top = np.argsort(-counts, kind="stable")[:_MOST_WEIGHTS]
        words = (
            f"A kernel model weighs rows, not columns. This run corrected "
            f"{counted(len(rows), 'row')}, and these most often."
        )
        places = [dataset.where(row) for row in rows[top]]
        return [
            tag("p", words),
            _bars(["row", "corrections", ""], places, counts[top], counts[top]),
        ]

    intercept, coef, names = subject.encoding.boundary(*subject.fit.classifier)
    sizes = dataset.influence(subject.fit.classifier.coef).max(axis=0)
    shown = np.argsort(-sizes, kind="stable")[:_MOST_WEIGHTS]
    terms = ["intercept", *(names[j] for j in shown)]
    values = np.column_stack([intercept, coef[:, shown]])[:_MOST_VECTORS]
    notes = [
        "Weights apply to the file's own units. They are ranked by influence, which is the weight "
        "times the column's standard deviation."
    ]
    if len(shown) < len(sizes):
        notes.append(f"These are the {len(shown)} most influential of {len(sizes):,}.")
    if len(coef) > 1:
        notes += [f"These are the first {len(values)} classes."] * (len(values) < len(coef))
        words = "The class with the highest score is predicted."
        cells = ([term, *map(number, each)] for term, each in zip(terms, values.T, strict=True))
        listing = table(["", *subject.classes[: len(values)]], cells)
    else:
        low, high = subject.classes
        above = "of 0 or more" if subject.settings.ties == "positive" else "above 0"
        words = f"A score {above} predicts {high}; any other, {low}."
        listing = _bars(["", "weight", "influence"], terms, values[0], np.append(0, sizes[shown]))
    lead = tag("p", tag("strong", f"{subject.origin}. "), words)
    return [lead, listing, tag("p.note", " ".join(notes))]


def _bars(head: list[str], names: list[str], values: np.ndarray, sizes: np.ndarray) -> Element:
    """Each bar has the sign of its value, and the length of its size."""
    sizes = np.nan_to_num(sizes)
    lengths = np.copysign(sizes / (sizes.max(initial=0) or 1), values)
    low, high = lengths.min(initial=0), lengths.max(initial=0)

    def bar(value: float) -> Element:
        start, width = (
            100 * part / ((high - low) or 1) for part in (min(value, 0) - low, abs(value))
        )
        shape = tag(
            f"rect.k{int(value > 0)}", x=f"{start:.1f}%", width=f"{width:.1f}%", height="100%", rx=2
        )
        return tag("svg.bar", shape, aria_hidden="true")

    rows = zip(names, values.tolist(), lengths.tolist(), strict=True)
    return table(head, ([name, number(value, 6), bar(length)] for name, value, length in rows))
