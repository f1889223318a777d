"""The report's table of weights."""

from xml.etree.ElementTree import Element

import numpy as np

from plakit.data import Dataset
from plakit.learn.hyperplanes import Linear
from plakit.support.doors import by_door, option
from plakit.text.phrases import counted
from plakit.text.places import places
from plakit.visual.history import History
from plakit.visual.report.arithmetic import intercept_note
from plakit.visual.report.listings import left_out, most_listed
from plakit.visual.report.markup import fold, names, number, table, tag, without_noise

_SHOWN = 11  # rows until the list is opened: the intercept and ten weights
_CLASSES_ACROSS = 4  # as many as fit across half of a printed page


def weights(history: History, dataset: Dataset, n_runs: int) -> list[Element]:
    subject = history.subject
    if not isinstance(subject.fit.classifier, Linear):
        return _corrected_rows(history, dataset, n_runs)
    intercept, coef, features = subject.encoding.boundary(*subject.fit.classifier)
    sizes = np.nan_to_num(dataset.influence(subject.fit.classifier.coef))
    # A weight is judged by its influence, which does not depend on the unit of its column.
    is_noise = (sizes > 0) & (without_noise(sizes, sizes.max(initial=0)) == 0)
    intercept, coef = without_noise(intercept, sizes.max(initial=0)), np.where(is_noise, 0, coef)
    sizes = sizes.max(axis=0)
    listed = np.argsort(-sizes, kind="stable")[: most_listed(len(coef) + 8, n_runs)]
    terms = ["intercept", *names(features[j] for j in listed)]
    values = np.column_stack([intercept, coef[:, listed]])

    notes = [
        "The weights are ranked by influence, which is the weight times the column's standard "
        "deviation."
    ]
    if subject.encoding.features.scale:
        notes.append("They apply to the columns as they were before scaling.")
    classes = names(subject.classes)
    if len(coef) > 1:
        words = "The class with the highest score is predicted."
        tables = _by_class(classes, terms, values)
    else:
        above = "of 0 or more" if subject.settings.ties == "positive" else "above 0"
        words = f'A score {above} predicts "{classes[1]}". Any other predicts "{classes[0]}".'
        tables = [_bars(["", "weight", "influence"], terms, values[0], np.append(0, sizes[listed]))]
        if history.ends_in_result and not subject.encoding.features.scale:
            notes += intercept_note(intercept[0], history.trace.x0)
    way = by_door(command=option("model", "FILE.json"), python="model.plane")
    return [
        tag("p", tag("strong", f"{subject.origin}. "), words),
        *tables,
        tag("p.note", " ".join([*notes, *left_out(len(listed), len(sizes), way)])),
    ]


def _by_class(classes: list[str], terms: list[str], values: np.ndarray) -> list[Element]:
    """A column for each class, in as many tables as that takes."""
    first, *rest = (
        table(
            ["", *classes[k : k + _CLASSES_ACROSS]],
            zip(
                terms, *(map(number, each) for each in values[k : k + _CLASSES_ACROSS]), strict=True
            ),
            _SHOWN,
        )
        for k in range(0, len(classes), _CLASSES_ACROSS)
    )
    if not rest:
        return [first]
    return [first, fold(f"Show all {len(classes):,} classes", *rest, is_long=len(rest) > 3)]


def _corrected_rows(history: History, dataset: Dataset, n_runs: int) -> list[Element]:
    rows, counts = np.unique(history.trace.rows, return_counts=True)
    listed = np.argsort(-counts, kind="stable")[: most_listed(10, n_runs)]
    words = (
        f"A kernel model weighs rows, not columns. This run corrected {counted(len(rows), 'row')}."
    )
    row_names = [places(dataset, [row]) for row in rows[listed]]
    way = by_door(command=option("trace", "FILE.csv"), python="write_trace")
    return [
        tag("p", words),
        _bars(["row", "corrections", ""], row_names, counts[listed], counts[listed]),
        tag("p.note", *left_out(len(listed), len(rows), way)),
    ]


def _bars(head: list[str], terms: list[str], values: np.ndarray, sizes: np.ndarray) -> Element:
    """Each bar has the sign of its value, and the length of its size."""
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

    rows = zip(terms, values.tolist(), lengths.tolist(), strict=True)
    cells = ((term, number(value, 6), bar(length)) for term, value, length in rows)
    return table(head, cells, _SHOWN)
