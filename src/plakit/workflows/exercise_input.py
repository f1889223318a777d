"""An exercise from what students type: short lists, tiny files, and classes with no row yet."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from numbers import Number
from typing import Any

import numpy as np

from plakit.core.exact_decimals import as_written
from plakit.core.labels import encode_labels, require_classes
from plakit.core.matrix import largest_magnitude
from plakit.data import Dataset
from plakit.data.cells import is_missing
from plakit.data.encode.classes import group_spellings
from plakit.data.options import Options
from plakit.data.reading import plan_reading
from plakit.learn.parameters import COUNTERPARTS, LEGAL
from plakit.learn.settings import Settings
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import listed
from plakit.workflows.exercises import Exercise, dense, require_size
from plakit.workflows.training import training_job

_LONE_LABELS = {-1: ["-1", "1"], 1: ["-1", "1"], 0: ["0", "1"], "-": ["-", "+"], "+": ["-", "+"]}


def read_exercise(
    X: Any, y: Any, algorithm: str, parameters: Mapping[str, Any], exact: bool
) -> Exercise:
    """From `steps`' arguments: X and y, or a labelled table and no y."""
    given = {k: _as_floats(v, k, exact) for k, v in parameters.items() if k in LEGAL | COUNTERPARTS}
    reading = {k: _as_floats(v, k, exact) for k, v in parameters.items() if k not in given}
    settings = Settings.of(algorithm, **given | {"class_weight": None})
    if settings.traits.result == "search":
        raise InputError(
            f"{option('algorithm', algorithm)} is a search, so it has no table of updates. "
            f"Use {option('algorithm', 'pla')} or {option('algorithm', 'pocket')}."
        )
    if not settings.traits.linear:  # the table shows the current alphas of one class
        given = {"multiclass": "ovr"} | given | {"voting": "last"}
    if y is not None:
        X, roles = _labelled_frame(X, y, exact)
        reading = roles | reading
    elif isinstance(X, np.ndarray | list | tuple):
        raise InputError("Give the labels too, as in steps([[0, 1], [1, 1]], [-1, 1]).")
    classes = reading.get("classes")
    if not isinstance(X, Dataset):
        X, reading = _read(X, {"x0": settings.x0} | reading), {}
        given = {k: v for k, v in given.items() if k not in ("fit_intercept", "intercept_scaling")}
    elif "x0" in reading:
        given["intercept_scaling"] = reading.pop("x0")
    require_size(X.X.shape[0] * X.X.shape[1], "The data")
    _refuse_rounded(X.rounded_columns, exact)
    dataset, features = _with_every_class(X, classes), X.encoding.features
    with training_job(dataset, algorithm, given | reading) as job:
        settings = job.settings
    if isinstance(features.scale, float):  # the job's own product may be rounded
        settings = settings.with_x0(float(as_written([features.x0, features.scale]).prod()))
    return Exercise(dataset, settings)


def _as_floats(value: Any, name: str, exact: bool) -> Any:
    """Settings hold floats, and a float stands for its shortest decimal. No decimal equals 1/3."""
    if isinstance(value, list | tuple):
        return [_as_floats(each, name, exact) for each in value]
    if not isinstance(value, Decimal | Fraction):
        return value
    _refuse_rounded([name] * (value != Decimal(repr(float(value)))), exact)
    return float(value)


def _refuse_rounded(numbers: list[str], exact: bool) -> None:
    if numbers and exact:
        raise InputError(
            f"Exact steps start from decimals of up to about 15 digits, and {listed(numbers)} "
            f"needs more. Round the numbers, or use {option('float', True)}."
        )


def _labelled_frame(X: Any, y: Any, exact: bool) -> tuple[object, dict[str, Any]]:
    """X and y as one table, so that every option for reading applies to them too."""
    import pandas as pd

    from plakit.data.formats.frames import as_pandas
    from plakit.workflows.arrays import rounded_columns, user_matrix

    if hasattr(type(X), "columns"):
        frame = as_pandas(X)
    else:
        if isinstance(X, Iterable) and all(isinstance(x, Number) for x in X):
            X = [[x] for x in X]  # one feature
        rows = user_matrix(X)
        require_size(rows.shape[0] * rows.shape[1], "The data")
        frame = pd.DataFrame(dense(rows))
        _refuse_rounded(rounded_columns(X, largest_magnitude(rows)), exact)
    if 0 in frame.shape:
        raise InputError("X needs at least one row and one column.")
    names = [n if isinstance(n, str) else f"x{j}" for j, n in enumerate(frame.columns, 1)]
    frame = frame.set_axis(names, axis=1)
    short = frame.select_dtypes(np.float32).columns if exact else []  # so that 0.1 stays 0.1
    frame = frame.astype(dict.fromkeys(short, str)).astype(dict.fromkeys(short, float))
    classes, codes = encode_labels(y, len(frame))
    require_classes(classes)
    label = "y" + "_" * max(map(len, names)) * ("y" in names)
    roles = {"label": label, "features": f"1-{len(names)}", "missing": "error", "match_case": True}
    words = [word for word in classes.tolist() if isinstance(word, str) and is_missing(word)]
    return frame.assign(**{label: classes[codes]}), roles | {"not_missing": words}


def _read(source: Any, reading: dict[str, Any]) -> Dataset:
    plan = plan_reading(source, **reading)
    try:
        return plan.read()
    except InputError:
        # A class that has no row is allowed. If a label is left out too, it is a typing mistake.
        if named := plan.options.chosen_classes:
            with suppress(InputError):
                dataset = replace(plan, options=replace(plan.options, classes=None)).read()
                key = dataset.encoding.labels.key
                if set(map(key, dataset.classes)) < set(map(key, named)):
                    return dataset
        raise


def _with_every_class(dataset: Dataset, named: Any) -> Dataset:
    """With the classes that have no row yet."""
    labels, words = dataset.encoding.labels, Options(classes=named).chosen_classes
    classes = labels.classes
    if not labels.against_rest and len(words) > len(classes):
        classes = list(group_spellings([*classes, *words], labels.match_case))
    elif len(classes) == 1:  # an exercise on a single point
        classes = _LONE_LABELS.get(labels.key(classes[0]), classes)
    if len(classes) < 2:
        raise InputError(
            f"{dataset.source}: every row has the label {classes[0]!r}. Name all the classes with "
            f"{option('classes')}, or another label column with {option('label')}."
        )
    if classes == labels.classes:
        return dataset
    return dataset.encoded_by(replace(dataset.encoding, labels=replace(labels, classes=classes)))
