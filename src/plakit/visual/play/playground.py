"""From a data set to the page. The page's own scripts do all the rest."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import encode_labels
from plakit.core.matrix import MatrixLike, as_matrix, is_sparse
from plakit.data import Dataset, read_dataset
from plakit.data.example import load_example
from plakit.data.sources import Readable
from plakit.model.evaluation import require_labels
from plakit.support.doors import by_door, option
from plakit.support.errors import InputError
from plakit.text.phrases import counted, listed
from plakit.text.proofs import filling_refusal, rounding_refusal
from plakit.visual.palette import shape_of
from plakit.visual.short_names import told_apart
from plakit.visual.web.page import Page, assemble, source

MOST_POINTS = 1000  # each move of a point repeats the whole run, and more would make that lag
# Between these sizes, no score, length or bound leaves the range of floating point.
SMALLEST, LARGEST = 1e-50, 1e50
_NAME_WIDTH = 40  # letters; a class's name must fit on a phone's button

_SOURCES = [
    "play.css",
    "words-en.js",
    "words-zh.js",
    "language.js",
    "decimals.js",
    "separability.js",
    "orders.js",
    "run.js",
    "presets.js",
    "state.js",
    "view.js",
    "arrows.js",
    "board.js",
    "editor.js",
    "pointer.js",
    "keyboard.js",
    "verdict.js",
    "frames.js",
    "settings.js",
    "saving.js",
    "main.js",
]


def play(
    data: Dataset | Readable | MatrixLike | None = None, y: ArrayLike | None = None, **reading: Any
) -> Page:
    """Make a `Page` on which you place points and watch PLA learn, as `pla play` does.

    A notebook shows the page. Its `save` method writes it to a file.

    Args:
        data: a path, data frame or `Dataset` with two features, two classes and at most 1,000 rows.
            Without it, the page starts from the 18 points of `pla demo`.
        y: the labels, if `data` is an array or a data frame that does not have them.
        reading: parameters of `read_dataset`, such as `features` and `classes`.

    >>> page = play("examples/pumps.csv")
    >>> "vibration" in page.html
    True
    >>> gate = play([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 1])
    """
    if y is not None:
        data = _labelled(data, y, reading)
    elif data is None or isinstance(data, Dataset):
        if reading:
            raise InputError(f"{option(min(reading))} says how to read a file, so it needs one.")
    else:
        data = read_dataset(cast(Readable, data), **reading)  # which refuses an array
    fields = {
        "example": _points(load_example()),
        "own": None if data is None else _own_points(data),
        "shapes": [shape_of(code).round(2).tolist() for code in range(2)],
        "limits": {"points": MOST_POINTS, "smallest": SMALLEST, "largest": LARGEST},
    }
    body = source(__package__, "body.html")
    return assemble("Perceptron playground", body, fields, __package__, _SOURCES)


def _labelled(X: Any, y: ArrayLike, reading: dict[str, Any]) -> Dataset:
    import pandas as pd

    matrix = as_matrix(X)
    classes, codes = encode_labels(y, matrix.shape[0])
    names = [str(name) for name in getattr(X, "columns", [])]
    names = names or [f"x{j + 1}" for j in range(matrix.shape[1])]
    frame = pd.DataFrame(matrix.toarray() if is_sparse(matrix) else matrix, columns=names)
    frame.insert(len(names), "label", classes[codes], allow_duplicates=True)
    roles: dict[str, Any] = {"label": len(names) + 1, "features": list(range(1, len(names) + 1))}
    return read_dataset(frame, **roles | reading)


def _own_points(dataset: Dataset) -> dict[str, object]:
    require_labels(dataset).require_known_labels()
    if reasons := _refusals(dataset):
        raise InputError("\n".join(reasons))
    points = _points(dataset)
    sizes = np.abs(points)
    if len(
        extreme := np.flatnonzero(((sizes > LARGEST) | (sizes < SMALLEST) & (sizes > 0)).any(1))
    ):
        raise InputError(
            f"{dataset.source}, {dataset.where(extreme[0])}: the playground takes 0 and numbers of "
            f"size {SMALLEST:g} to {LARGEST:g}. Write the column in another unit."
        )
    names = {
        "columns": told_apart(list(dataset.feature_names), 2 * _NAME_WIDTH),
        "classes": told_apart(dataset.encoding.labels.names, _NAME_WIDTH),
    }
    return {"points": points, "names": names}


def _points(dataset: Dataset) -> list[list[float]]:
    """(x1, x2, y) of each row."""
    X = dataset.X.toarray() if is_sparse(dataset.X) else dataset.X
    return np.column_stack([X, np.where(dataset.codes, 1.0, -1.0)]).tolist()


def _refusals(dataset: Dataset) -> list[str]:
    """Every reason why the page cannot take these rows, each with its way out."""
    name, features, classes = (
        dataset.source,
        dataset.encoding.features,
        dataset.encoding.labels.brief,
    )
    report = by_door(command="pla train DATA --report FILE.html", python="write_training_report")
    reasons = []
    changes = {"scale": features.scale, "poly": features.poly > 1, "x0": features.x0 != 1}
    if changed := [option(each).rstrip("=") for each, is_given in changes.items() if is_given]:
        reasons.append(
            f"The playground shows the data's own numbers, with x0 = 1. Leave out "
            f"{listed(changed)}, or watch such a run with {report}."
        )
    if features.base_width != 2:
        choose = f"Choose two numeric columns with {option('features').rstrip('=')}"
        way = choose if features.base_width > 2 else "Add a second column"
        reasons.append(
            f"The playground needs two features, and {name} has {dataset.n_features:,}: "
            f"{listed(dataset.feature_names)}. {way}, or watch the run with {report}."
        )
    if len(classes) > 2:
        reasons.append(
            f"The playground needs two classes, and {name} has {len(classes):,}: "
            f"{listed(classes)}. Keep two with {option('classes', ','.join(classes[:2]))}, or set "
            f"one against the rest with {option('positive', classes[0])}."
        )
    elif len(classes) < 2:
        reasons.append(
            f"The playground needs two classes, and every row of {name} has the label "
            f"{classes[0]}. Add a row of another class, or name the right column with "
            f"{option('label').rstrip('=')}."
        )
    if dataset.n_rows > MOST_POINTS:
        reasons.append(
            f"The playground takes up to {MOST_POINTS:,} points, and {name} has "
            f"{counted(dataset.n_rows, 'row')}. Keep fewer rows, or watch the run with {report}."
        )
    # The page gives a verdict on separability, which must be about the data's own numbers.
    if dataset.rounded_columns:
        reasons.append(rounding_refusal(dataset.rounded_columns))
    if dataset.invented_columns:
        reasons.append(filling_refusal(dataset.invented_columns))
    return reasons
