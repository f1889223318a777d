"""Weights and equations as a textbook prints them, short enough for a picture."""

import math

import numpy as np

from plakit.learn.hyperplanes import Linear
from plakit.visual.scenes import Scene
from plakit.visual.short_names import width_of
from plakit.visual.subject import Subject

_MOST_COORDINATES = 5
_LONGEST_SYMBOL = 6  # letters; with longer names an equation would not fit over a panel
_NOISE = 1e-13  # of a vector's largest entry: less is what rounding leaves of 0


def figure(value: float) -> str:
    """In full if it is a short decimal, as in an exercise. Otherwise to three digits.

    >>> figure(0.1 + 0.2), figure(-0.0), figure(1.2345), figure(2 / 3), figure(123456.7)
    ('0.3', '0', '1.2345', '0.667', '123457')
    """
    text = f"{value + 0.0:.5g}"
    if "e+" in text or not math.isclose(float(text), value):
        text = f"{value:.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"
    return text.replace("-", "−")


def vector(values: np.ndarray) -> str:
    """
    >>> vector(np.array([-7e-16, 2, 1.9])), vector(np.arange(9))
    ('(0, 2, 1.9)', '(0, 1, 2, 3, …)')
    """
    shown = len(values) if len(values) <= _MOST_COORDINATES else _MOST_COORDINATES - 1
    words = [*map(figure, _tidied(values)[:shown]), *["…"] * (shown < len(values))]
    return f"({', '.join(words)})"


def symbols(subject: Subject) -> list[str]:
    """What an equation calls the one or two features: their own names, if those are short."""
    names = list(subject.encoding.feature_names[: subject.encoding.features.base_width])
    if all(name.isidentifier() and width_of(name) <= _LONGEST_SYMBOL for name in names):
        return names
    return ["x1", "x2"][: len(names)]


def axis_titles(subject: Subject, scene: Scene) -> tuple[str, str]:
    """With the symbol that an equation gives each feature, if that is not its name."""
    titles = [scene.x.title, scene.y.title]
    for k, symbol in enumerate(symbols(subject) if has_equation(subject) else []):
        titles[k] = symbol if symbol == titles[k] else f"{symbol}: {titles[k]}"
    return titles[0], titles[1]


def textbook_weights(plane: Linear, x0: float) -> np.ndarray:
    """A row for each hyperplane, with the weight of x0 first if there is an x0."""
    return np.column_stack([plane.intercept / x0, plane.coef]) if x0 else plane.coef


def has_equation(subject: Subject) -> bool:
    """Whether its boundary is one straight line in the plane of the picture."""
    features = subject.encoding.features
    is_flat = features.base_width <= 2 and features.poly == 1
    return is_flat and subject.is_linear and subject.n_vectors == 1


def line_equation(subject: Subject, plane: Linear) -> str:
    """In the units of the axes, whatever scaling the learner saw. Empty if there is no line."""
    intercept, coef, _ = subject.encoding.boundary(plane.intercept[0], plane.coef[0])
    weights = _tidied(np.append(intercept, coef))
    if not weights[1:].any():
        return ""
    terms = []
    for weight, name in zip(weights, ["", *symbols(subject)], strict=True):
        size = figure(abs(weight))
        term = name if name and size == "1" else f"{size} {name}".strip()
        terms += [f"{'−' if weight < 0 else '+'} {term}"] * bool(weight)
    first = terms[0].removeprefix("+ ").replace("− ", "−")
    return " ".join([first, *terms[1:], "= 0"])


def _tidied(values: np.ndarray) -> np.ndarray:
    return np.where(abs(values) < _NOISE * abs(values).max(), 0.0, values)
