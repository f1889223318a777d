"""Lines that no training gave: the user's own weights, least squares, and the widest line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import encode_labels
from plakit.core.problem import Problem
from plakit.data import Dataset, Encoding, read_dataset
from plakit.learn.fit import Fit
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.learn.start import least_squares
from plakit.model import Model
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import counted
from plakit.visual.evidence import verdict_on
from plakit.visual.subject import Drawn, Subject, Trained, holds_labels, is_trained
from plakit.workflows.arrays import user_matrix

Line = str | ArrayLike | Trained
Lines = Line | Sequence["Lines"] | Mapping[str, Line]
MOST_LINES = 4  # each has its own colour and dashes


def untrained(X: Drawn, y: ArrayLike | None, ties: str = "mistake") -> Subject:
    """The rows under zero weights, which draw no line."""
    if holds_labels(X, y):
        X = X if isinstance(X, Dataset) else read_dataset(X)
        encoding, classes, width, x0 = X.encoding, X.encoding.label_values, X.X.shape[1], X.x0
    else:
        (rows, width), x0 = user_matrix(X).shape, 1.0
        classes = encode_labels(np.zeros(rows) if y is None else y, rows)[0]
        encoding = Encoding.identity(width, getattr(X, "columns", None), classes.tolist())
    vectors = 1 if len(classes) == 2 else len(classes)
    fit = Fit(Linear(np.zeros(vectors), np.zeros((vectors, width))), "max_updates", 0, 0, 0)
    return Subject.of(
        Model(fit, Settings.of("pla", ties=ties).with_x0(x0), encoding, classes), X, y
    )


def under_weights(subject: Subject, weights: object) -> Subject:
    if hasattr(weights, "fit") or np.ndim(np.array(weights, object)) == 0:
        raise InputError("Pass a fitted plakit estimator, a Model or weights, and then the data.")
    _require_two_classes(subject)
    return replace(subject, fit=replace(subject.fit, classifier=_plane_of(subject, weights)))


def named_lines(subject: Subject, lines: Lines | None) -> tuple[dict[str, Linear], dict[str, str]]:
    """Each line's hyperplane over the encoded rows, and its name, both by its key in a scene."""
    pairs = [] if lines is None else _pairs(lines)
    if len(pairs) > MOST_LINES:
        raise InputError(f"A picture holds at most {MOST_LINES} more lines, not {len(pairs)}.")
    if len(pairs) > 1 and subject.encoding.features.base_width > 2:
        raise InputError("A projection of more than two features can show only one more line.")
    planes, names = {}, {}
    for k, (name, line) in enumerate(pairs):
        names[f"line-{k}"], planes[f"line-{k}"] = _named_line(subject, name, line)
    return planes, names


def _pairs(lines: Lines) -> list[tuple[str, Line]]:
    if isinstance(lines, Mapping):
        return [(str(name), line) for name, line in lines.items()]
    if isinstance(lines, list | tuple) and not any(isinstance(each, Real) for each in lines):
        return [pair for each in lines for pair in _pairs(each)]
    return [("", cast(Line, lines))]


def _named_line(subject: Subject, name: str, line: Line) -> tuple[str, Linear]:
    _require_two_classes(subject)
    if is_trained(line):
        other = Subject.of(line, subject.raw, subject.raw_labels)
        if not other.is_linear:
            raise InputError("A kernel model has no weights, so it cannot be a second line.")
        intercept, coef, _ = other.encoding.boundary(*other.fit.plane)
        return name or other.origin, _encoded(subject, intercept[0], coef[0])
    if not isinstance(line, str):
        return name or "given line", _plane_of(subject, line)
    if line not in ("least-squares", "widest"):
        raise InputError(f"A line is least-squares, widest or a list of weights, not {line!r}.")
    if (subject.codes < 0).any():
        raise InputError(f"The {line} line needs a label on every row.")
    if line == "widest":
        plane, distance = _widest(subject)
        return name or f"widest (margin {distance:.4g})", plane
    x0 = subject.settings.x0
    (solution,) = least_squares(Problem.of(subject.X, subject.codes.astype(np.int32), 2), x0)
    return name or "least squares", Linear.of(solution[-1] * x0, solution[:-1])


def _widest(subject: Subject) -> tuple[Linear, float]:
    """The line furthest from the nearest row, and that distance."""
    from plakit.separability.decision import WORK_LIMIT

    verdict = verdict_on(subject)
    verdict.work_limit = WORK_LIMIT  # the line was asked for, so it gets the time of `pla check`
    if verdict.separable is False:
        raise InputError("The data is not separable, so it has no widest line.")
    # Through the origin, the proof's own separator is the widest.
    if not (found := verdict.widest_line if subject.settings.x0 else verdict.float_separator()):
        raise InputError(
            "The widest line was not found: the data is too large or its gap too fine."
        )
    plane = Linear.of(found[0], found[1])
    return plane, abs(plane.scores(subject.X)).min() / float(np.linalg.norm(plane.coef))


def _plane_of(subject: Subject, weights: object) -> Linear:
    """`weights` are (w0, w1, ...) in the file's units. Without w0 the line meets the origin."""
    features = subject.encoding.features
    try:
        w = np.array(weights, float)
    except (TypeError, ValueError):
        w = np.array(np.nan)
    if w.shape not in [(features.count,), (features.count + 1,)] or not np.isfinite(w).all():
        raise InputError(
            f"A line over {counted(features.count, 'feature')} needs {features.count + 1:,} finite "
            "numbers: the weight of x0, and then one for each feature."
        )
    x0 = (features.x0 if features.scale else subject.settings.x0) or 1.0
    return _encoded(subject, w[0] * x0 * (len(w) > features.count), w[-features.count :])


def _encoded(subject: Subject, intercept: float, coef: np.ndarray) -> Linear:
    """The opposite of `Encoding.boundary`: a hyperplane in the file's units, over scaled rows."""
    features = subject.encoding.features
    if len(coef) != features.count:
        raise InputError("The second model has other features than those in the picture.")
    if features.scale == "unit":
        if intercept and not features.x0:
            raise InputError(f"Under {option('scale', 'unit')} with no x0, w0 must be 0.")
        return Linear.of(0.0, np.append(coef, intercept / (features.x0 or 1.0)))
    intercept += 0.0 if features.centre is None else coef @ features.centre
    coef = coef if features.spread is None else coef * features.spread
    return Linear.of(intercept, coef / (features.scale if isinstance(features.scale, float) else 1))


def _require_two_classes(subject: Subject) -> None:
    if len(subject.classes) != 2:
        raise InputError(
            f"A line splits two classes, and this data has {len(subject.classes):,}. "
            f"To set one against the rest, read it with {option('positive')}."
        )
