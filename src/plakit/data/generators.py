"""Made-up problems whose truth is known.

>>> sample = generate("linear", rows=200, features=3, margin=0.1, seed=1)
>>> intercept, coef = sample.target
>>> bool((sample.y * (sample.X @ coef + intercept)).min() >= 0.1)
True
>>> sample.fresh(1000)[0].shape
(1000, 3)
"""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from plakit.data import limits
from plakit.support.errors import InputError
from plakit.text.phrases import listed

Points = tuple[np.ndarray, np.ndarray]  # X, and y as +1 or -1
Hyperplane = tuple[float, np.ndarray]  # intercept, coefficients
Seed = int | Sequence[int] | np.random.SeedSequence | np.random.Generator | None
Draw = Callable[[int, np.random.Generator], Points]


@dataclass(frozen=True)
class Sample:
    """Made-up data, from `generate`.

    Attributes:
        X, y: the points, and their labels of +1 and -1.
        target: the true boundary as (intercept, coefficients), or None if it is not a hyperplane.

    >>> generate("xor", rows=8).X.shape
    (8, 2)
    """

    X: np.ndarray
    y: np.ndarray
    target: Hyperplane | None
    noise: float
    _draw: Draw
    _rng: np.random.Generator

    @property
    def points(self) -> Points:
        """The pair (X, y)."""
        return self.X, self.y

    def fresh(self, rows: int, *, noisy: bool = False) -> Points:
        """Return new points of the same problem, as a pair (X, y). Use them as test data.

        Args:
            rows: the number of points.
            noisy: make the same share of labels wrong as in the sample.

        >>> X, y = generate("linear").fresh(1000)
        >>> X.shape
        (1000, 2)
        """
        X, y = self._draw(rows, self._rng)
        return X, _flipped(y, self.noise if noisy else 0.0, self._rng)


def generate(
    kind: str, rows: int = 100, *, noise: float = 0.0, seed: Seed = 0, **shape: float | None
) -> Sample:
    """Make up data as `pla generate` does, and return a `Sample`.

    Args:
        kind: "linear", "line", "semicircles" or "xor".
        rows: the number of points.
        noise: the share of labels to make wrong, from 0 to 1.
        seed: a whole number or a NumPy generator.
        shape: `features` and `margin` for "linear" and "xor". `radius`, `thickness` and
            `separation` for "semicircles".

    >>> generate("linear", rows=50, features=3, margin=0.1).X.shape
    (50, 3)
    """
    if kind not in KINDS:
        raise InputError(f"There is no generator {kind!r}. Choose from {listed(KINDS)}.")
    given = {name: value for name, value in shape.items() if value is not None}
    for name, value in given.items():
        if name not in _SETTINGS[kind]:
            takes = listed([*_SETTINGS[kind], "rows", "noise"])
            raise InputError(f"The {kind} generator has no {name}. It takes {takes}.")
        _require(math.isfinite(value), f"{name} must be a finite number")
    _require(rows >= 1, "rows must be at least 1")
    entries = rows * given.get("features", 2)
    _require(
        entries <= limits.GENERATED, f"rows times features must be at most {limits.GENERATED:,}"
    )
    _require(0 <= noise <= 1, "noise must be a share from 0 to 1")
    rng = np.random.default_rng(seed)
    target, draw = KINDS[kind](rng, **given)
    X, y = draw(rows, rng)
    return Sample(X, _flipped(y, noise, rng), target, noise, draw, rng)


def _linear(
    rng: np.random.Generator, *, features: int = 2, margin: float = 0.0
) -> tuple[Hyperplane, Draw]:
    """Uniform points of [-1, 1]^d, each moved `margin` away from a random hyperplane."""
    _require(features >= 1, "features must be at least 1")
    _require(margin >= 0, "margin must not be negative")
    normal = rng.standard_normal(features)
    normal /= np.linalg.norm(normal)
    intercept = rng.uniform(-0.2, 0.2)

    def draw(rows: int, rng: np.random.Generator) -> Points:
        X = rng.uniform(-1, 1, (rows, features))
        y = _signs(X @ normal + intercept > 0)
        if rows > 1 and abs(y.sum()) == rows:  # one class is no problem to learn: mirror a point
            X[0] -= 2 * (X[0] @ normal + intercept) * normal
            y[0] *= -1
        if margin:
            X += np.outer(y * margin, normal)
        return X, y

    return (intercept, normal), draw


def _line(rng: np.random.Generator) -> tuple[Hyperplane, Draw]:
    """Uniform points of [-1, 1]^2 and the line through two more. One-class samples are kept."""
    first, second = rng.uniform(-1, 1, (2, 2))
    normal = np.array([first[1] - second[1], second[0] - first[0]])
    normal /= np.linalg.norm(normal)
    intercept = -float(normal @ first)

    def draw(rows: int, rng: np.random.Generator) -> Points:
        X = rng.uniform(-1, 1, (rows, 2))
        return X, _signs(X @ normal + intercept > 0)

    return (intercept, normal), draw


def _semicircles(
    rng: np.random.Generator,
    *,
    radius: float = 10.0,
    thickness: float = 5.0,
    separation: float = 5.0,
) -> tuple[Hyperplane | None, Draw]:
    """Two half rings, the upper one -1. They interlock when `separation` is negative."""
    _require(
        radius >= 0 and thickness > 0, "radius must be 0 or more, and thickness must be above 0"
    )

    def draw(rows: int, rng: np.random.Generator) -> Points:
        y = rng.permutation(_signs(np.arange(rows) % 2 == 0))
        # Uniform over the area, which grows with the square of the distance.
        distance = np.sqrt(rng.uniform(radius**2, (radius + thickness) ** 2, rows))
        angle = rng.uniform(0, np.pi, rows)
        across = distance * np.cos(angle) + (y > 0) * (radius + thickness / 2)
        return np.column_stack([across, -y * (distance * np.sin(angle) + separation / 2)]), y

    return ((0.0, np.array([0.0, -1.0])) if separation >= 0 else None), draw


def _xor(rng: np.random.Generator, *, features: int = 2, margin: float = 0.0) -> tuple[None, Draw]:
    """+1 where the first two features differ in sign; each is at least `margin` from zero."""
    _require(features >= 2, "xor needs at least 2 features")
    _require(margin >= 0, "margin must not be negative")

    def draw(rows: int, rng: np.random.Generator) -> Points:
        X = rng.uniform(-1, 1, (rows, features))
        quadrant = rng.permutation(rows) % 4
        sides = np.column_stack([_signs(quadrant % 2 == 1), _signs(quadrant >= 2)])
        X[:, :2] = sides * (np.abs(X[:, :2]) + margin)
        return X, _signs(sides[:, 0] != sides[:, 1])

    return None, draw


KINDS: dict[str, Callable[..., tuple[Hyperplane | None, Draw]]] = {
    "linear": _linear,
    "line": _line,
    "semicircles": _semicircles,
    "xor": _xor,
}
_SETTINGS = {kind: list(inspect.signature(make).parameters)[1:] for kind, make in KINDS.items()}


def _signs(positive: np.ndarray) -> np.ndarray:
    return np.where(positive, 1, -1)


def _flipped(y: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    if share:
        y[rng.choice(len(y), round(share * len(y)), replace=False)] *= -1
    return y


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise InputError(f"Cannot generate that: {rule}.")
