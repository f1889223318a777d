"""An evaluation in words and as a table, and what to try when a model is of no use."""

from typing import TYPE_CHECKING

import numpy as np

from plakit.support.doors import named, option
from plakit.text.phrases import counted, listed, quoted, share

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.model import Evaluation, Model
    from plakit.workflows.folds import CrossValidation

_MOST_CLASSES = 12  # a larger matrix does not fit across a terminal
_WIDTH = 100  # of a terminal
_RARE = 3  # below this ratio of class sizes, class weights change little
_FAR_FROM_X0 = 10  # columns within this factor of x0 learn about as fast as the intercept


def describe(
    result: "Evaluation", title: str = "", ending: str = "", noun: str = "row"
) -> list[str]:
    """For a terminal."""
    head, *rows = table(result)
    lines = _aligned([head, *rows])
    if len(result.classes) <= _MOST_CLASSES and max(map(len, lines)) > _WIDTH:
        head[1:-2] = [f"({k + 1})" for k in range(len(result.classes))]
        lines = _aligned([head, *([f"({k + 1}) {r[0]}", *r[1:]] for k, r in enumerate(rows))])
    errors = f"{title}{share(result.errors, result.rows, noun)} wrong{ending}."
    return [errors, *remarks(result), *lines]


def on_new_rows(test: "Evaluation | None", cv: "CrossValidation | None") -> list[str]:
    lines = describe(test, "Test: ") if test else []
    if cv:
        lines += describe(cv, f"Cross-validation in {len(cv.folds):,} folds: ", " when held out")
    return lines


def remarks(result: "Evaluation") -> list[str]:
    """What to compare the errors with, and what `table` leaves out."""
    commonest = result.labels.brief[int(result.class_rows.argmax())]
    baseline = f"{result.baseline_errors:,} ({_percent(result.baseline_errors / result.rows)})"
    lines = [f"Always predicting the most common class, {commonest}, would get {baseline} wrong."]
    if unseen := result.unseen_labels:
        rows, labels = counted(sum(unseen.values()), "row"), listed(map(quoted, unseen))
        lines.append(f"The errors include {rows} with a label that training never saw: {labels}.")
    if len(result.classes) > _MOST_CLASSES:
        lines.append(f"Of the {len(result.classes):,} classes, these have the lowest recall.")
    return lines


def table(result: "Evaluation", most_rows: int | None = _MOST_CLASSES) -> list[list[str]]:
    """A heading and rows: the confusion matrix or, of many classes, those that do worst."""
    names, recall, precision = result.labels.brief, result.recall, result.precision
    if len(names) <= _MOST_CLASSES:
        head = ["true \\ predicted", *names]
        rows = {k: [f"{n:,}" for n in counts] for k, counts in enumerate(result.confusion)}
    else:
        head, sizes = ["class", "rows", "most often predicted as"], result.class_rows
        name_of = dict(zip(result.classes, names, strict=True))
        rivals = {a: name_of[b] for (a, b), _ in result.counts.most_common()[::-1] if a != b}
        worst = [k for k in np.lexsort((-sizes, recall))[:most_rows].tolist() if sizes[k]]
        rows = {k: [f"{sizes[k]:,}", rivals.get(result.classes[k], "-")] for k in worst}
    body = [
        [names[k], *row, _percent(recall[k]), _percent(precision[k])] for k, row in rows.items()
    ]
    return [[*head, "recall", "precision"], *body]


def _percent(ratio: float) -> str:
    return "-" if np.isnan(ratio) else f"{100 * ratio:.4g}%"


def _aligned(rows: list[list[str]]) -> list[str]:
    from rich.cells import cell_len, set_cell_size  # a Chinese character takes two cells

    first, *widths = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    return [
        f"  {set_cell_size(name, first)}"
        + "".join(" " * (2 + w - cell_len(c)) + c for c, w in zip(cells, widths, strict=True))
        for name, *cells in rows
    ]


def shortcoming(
    model: "Model",
    dataset: "BaseDataset",
    training: "Evaluation | None" = None,
    test: "Evaluation | None" = None,
    cv: "Evaluation | None" = None,
) -> str:
    """If the model is of no use on one of these sets of rows, say so and what to try."""
    if model.fit.stop_reason == "diverged":
        return ""  # `outcomes.remedy` gives the advice for this
    for rows, result in {"training": training, "test": test, "held-out": cv}.items():
        if result and (faults := _faults(result, model.settings.class_weight is not None)):
            return f"On the {rows} rows, the model {faults}. {_cure(model, dataset, result)}"
    return ""


def _faults(result: "Evaluation", is_weighted: bool) -> str:
    names, present, faults = result.labels.brief, result.class_rows > 0, []
    # Class weights trade errors for recall. One class for every row has recalls that sum to 1.
    gains_recall = is_weighted and result.recall[present].sum() > 1
    if result.errors >= result.baseline_errors and present.sum() > 1 and not gains_recall:
        commonest = names[int(result.class_rows.argmax())]
        faults.append(f"does no better than always predicting the most common class, {commonest}")
    if len(missed := np.flatnonzero(present & np.isnan(result.precision))):
        faults.append(f"never predicts {listed(names[k] for k in missed)}")
    return ", and it ".join(faults)


def _cure(model: "Model", dataset: "BaseDataset", result: "Evaluation") -> str:
    settings, features, sizes = model.settings, model.encoding.features, result.class_rows
    if settings.is_penalised and not model.plane.coef.any():
        return f"The penalty has made every weight 0. Lower {named('alpha')}."
    searches = settings.traits.result == "search"  # a search does not depend on the units
    is_unscaled = not searches and features.scale != "standard"
    if is_unscaled:
        largest = np.hypot(dataset.moments.mean, dataset.moments.deviation).max()
        is_unscaled = not 1 / _FAR_FROM_X0 < largest < _FAR_FROM_X0
    standard = option("scale", "standard")
    default = f"the default algorithm, {option('algorithm', 'auto')}"
    if settings.class_weight is None and sizes.max() >= _RARE * sizes[sizes > 0].min():
        also = f", and standardise the columns with {standard}" * is_unscaled
        return (
            "To make rare classes count as much as common ones, use "
            f"{option('class_weight', 'balanced')}{also}."
        )
    if is_unscaled:
        return f"Standardise the columns with {standard}, or use {default}."
    if features.poly > 1 or not model.is_linear:
        return "The columns may say too little about the label." if searches else f"Try {default}."
    curved = f"{option('poly', 2)} or " * (not features.sparse) + option("algorithm", "kernel")
    first = "Try" if searches else f"Try {default}. If that does no better, try"
    return f"{first} a curved boundary, with {curved}."
