"""Rows and a classifier, laid out in a plane in which the drawn boundary is the true one.

One or two columns are drawn as they are. With more, the axes are made from the scores
themselves, so every row falls on the side of the line that its score puts it on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.matrix import is_sparse
from plakit.core.ties import mistakes, own_leads
from plakit.learn.fit import Classifier
from plakit.learn.hyperplanes import Linear
from plakit.support.threads import checkpoint
from plakit.visual.regions import NOWHERE, Regions, curved, straight
from plakit.visual.subject import Subject, support_count

_PADDING = 0.08  # of the data's own range, on each side
_DIRECTIONS = 6  # principal ones, among which the main direction across a score is sought
_GRID_WORK = 3e7  # kernel values or scores that a grid may cost: a fraction of a second


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    has_scale: bool = True  # whether numbers along it would mean anything to a reader
    lanes: Sequence[str] = ()  # names at 0, 1, 2, ..., in place of numbers

    @classmethod
    def around(cls, title: str, values: np.ndarray, has_scale: bool = True) -> "Axis":
        low, high = float(values.min()), float(values.max())
        room = max((high - low) * _PADDING, abs(high) * 1e-12) if high > low else abs(high) or 1.0
        return cls(title, low - room, high + room, has_scale)

    def share(self, values: np.ndarray) -> np.ndarray:
        return (values - self.low) / (self.high - self.low)

    def value(self, shares: np.ndarray) -> np.ndarray:
        return self.low + shares * (self.high - self.low)


@dataclass(frozen=True)
class Scene:
    """Every position is in the unit square, which the two axes span."""

    x: Axis
    y: Axis
    points: np.ndarray
    wrong: np.ndarray
    regions: Regions
    before: Regions = NOWHERE  # ahead of the update


class SceneLayout:
    """Lays out some of a subject's rows under one classifier after another."""

    def __init__(self, subject: Subject, rows: np.ndarray, grid: int = 200) -> None:
        self.subject, self.rows, self._grid = subject, rows, grid
        self.X, self.codes = subject.X[rows], np.asarray(subject.codes[rows], np.intp)
        self.marks = np.asarray(subject.marks[rows], np.intp)
        self.width = subject.encoding.features.base_width
        self.is_projection = self.width > 2
        self.is_straight = subject.is_linear and subject.encoding.features.poly == 1

    @property
    def shows_hulls(self) -> bool:
        """Whether a witness's two classes, each joined up, must meet in the picture."""
        return self.is_straight and self.subject.has_intercept and self.width == 2

    def notes(self, of_steps: bool = False) -> list[str]:
        """What a reader must know so as not to be misled."""
        notes = []
        if self.is_projection:
            both = of_steps and self.subject.n_vectors == 1
            how = "the old and the new score: both lines are" if both else "the scores: the line is"
            how = "the scores: the borders are" if self.subject.n_vectors == 3 else how
            notes.append(f"A projection of {self.width:,} features, along {how} true.")
        if len(self.rows) < self.subject.n_rows:
            notes.append(f"Thinned to {len(self.rows):,} of {self.subject.n_rows:,} rows.")
        return notes

    def place(self, rows: ArrayLike) -> np.ndarray:
        """Where some of the subject's rows are among the points."""
        return np.searchsorted(self.rows, rows)

    def scene(self) -> Scene:
        """Of the model itself."""
        return next(self.scenes(self.subject.fit.classifier, [(0, None)]))

    def scenes(self, stack: Classifier, pairs: Sequence[tuple[int, int | None]]) -> Iterator[Scene]:
        """`stack` is classifiers side by side. A pair is the places of a new one and an old."""
        scores = self._split(stack.scores(self.X))
        regions = [] if self.is_projection else self._flat_regions(stack, len(scores))
        for new, old in pairs:
            checkpoint()
            wrong = mistakes(scores[new], self.codes, self.subject.settings.ties)
            if self.is_projection:
                yield self._projected(scores[new], None if old is None else scores[old], wrong)
            else:
                yield Scene(
                    *self._flat, wrong, regions[new], NOWHERE if old is None else regions[old]
                )

    def _split(self, scores: np.ndarray) -> np.ndarray:
        """[classifier, row, vector]"""
        return scores.reshape(len(scores), -1, self.subject.n_vectors).swapaxes(0, 1)

    @cached_property
    def _flat(self) -> tuple[Axis, Axis, np.ndarray]:
        columns, names = self.subject.columns(self.rows).T, self.subject.encoding.feature_names
        x = Axis.around(names[0], columns[0])
        if self.width == 2:
            y, heights = Axis.around(names[1], columns[1]), columns[1]
        else:
            # Each class gets a lane. Many points would cover each other, so they are jittered.
            classes = self.subject.classes
            y = Axis("class", self.codes.min(initial=0) - 0.6, len(classes) - 0.4, False, classes)
            jitter = 0.3 * (len(self.rows) > 40)
            heights = self.codes + np.random.default_rng(0).uniform(-jitter, jitter, len(self.rows))
        return x, y, np.column_stack([x.share(columns[0]), y.share(heights)])

    def _flat_regions(self, stack: Classifier, count: int) -> list[Regions]:
        subject, (x, y, _) = self.subject, self._flat
        if self.is_straight and isinstance(stack, Linear):
            intercept, coef, _ = subject.encoding.boundary(*stack)
            planes = np.column_stack([intercept, coef, np.zeros((len(coef), 2 - self.width))])
            by_classifier = planes.reshape(count, -1, 3)
            return [self._straight(each, x, y) for each in by_classifier]
        cost = max(support_count(stack), count * subject.n_vectors, subject.X.shape[1])
        side = int(np.clip((_GRID_WORK / cost) ** 0.5, 40, self._grid))
        shares = np.linspace(0, 1, side)
        grid = np.stack(np.meshgrid(x.value(shares), y.value(shares)), axis=-1).reshape(-1, 2)
        scores = self._split(stack.scores(subject.encoded(grid[:, : self.width])))
        return [curved(each.reshape(side, side, -1)) for each in scores]

    def _straight(self, planes: ArrayLike, x: Axis, y: Axis) -> Regions:
        """Of planes (c, a, b) in the axes' own units."""
        to_square = [[1, 0, 0], [x.low, x.high - x.low, 0], [y.low, 0, y.high - y.low]]
        return straight(np.array(planes, float, ndmin=2) @ to_square, self.subject.settings.ties)

    def _projected(self, new: np.ndarray, old: np.ndarray | None, wrong: np.ndarray) -> Scene:
        """`along` sets the horizontal axis; `other` is a second score that must be true too."""
        classes, count = self.subject.classes, new.shape[1]
        title, along, other = "score", new[:, 0], None if old is None else old[:, 0]
        if count == 3:
            title = f"score of {classes[1]} − score of {classes[0]}"
            along, other = new[:, 1] - new[:, 0], new[:, 2] - new[:, 0]
        elif count > 3:
            title = "lead of the row's own class over its best rival"
            along, other = own_leads(new, self.codes), None

        if np.ptp(along):
            first, x = along, Axis.around(title, np.append(along, 0))
            plane = [0.0, 1.0, 0.0]
        else:  # every row scores the same, so there is no line to be true to
            first = self._directions[:, 0]
            x, plane = Axis.around("main direction", first, False), [along[0], 0, 0]
        second, other_plane, y = self._across(first, other)

        points = np.column_stack([x.share(first), y.share(second)])
        if count == 3:
            return Scene(x, y, points, wrong, self._straight([[0.0] * 3, plane, other_plane], x, y))
        regions = self._straight(plane, x, y)
        if count > 3:  # the two sides are right and wrong, not classes
            return Scene(x, y, points, wrong, Regions({}, regions.borders))
        return Scene(x, y, points, wrong, regions, self._straight(other_plane, x, y))

    def _across(
        self, first: np.ndarray, other: np.ndarray | None
    ) -> tuple[np.ndarray, list[float], Axis]:
        """Heights, the score `other` as a plane over (first, height), and the vertical axis."""
        plane = [0.0, 0.0, 0.0]
        if other is not None:
            plane[0], plane[1], rest = _regressed(other, first)
            if np.ptp(rest) > 1e-9 * np.ptp(other):
                # Keep the way up from one step to the next.
                plane[2] = 1.0 if rest @ self._directions.sum(axis=1) >= 0 else -1.0
                whose = "old" if self.subject.n_vectors == 1 else "third"
                y = Axis.around(f"across (from the {whose} score)", rest * plane[2], False)
                return rest * plane[2], plane, y
        rests = np.column_stack([_regressed(each, first)[2] for each in self._directions.T])
        mixture = np.linalg.svd(rests, full_matrices=False)[2][0]
        heights = rests @ mixture * np.sign(mixture[np.abs(mixture).argmax()])
        heights *= np.ptp(heights) > 1e-9 * np.ptp(self._directions)  # rounding is no direction
        return heights, plane, Axis.around("main direction across it", heights, False)

    @cached_property
    def _directions(self) -> np.ndarray:
        return _principal_scores(self.X)


def _regressed(values: np.ndarray, on: np.ndarray) -> tuple[float, float, np.ndarray]:
    """(a, b, rest) such that values = a + b * on + rest, with `rest` as small as can be."""
    size = np.ptp(on) or 1.0
    unit, centred = (on - on.mean()) / size, values - values.mean()
    slope = unit @ centred / (unit @ unit or 1.0)
    return values.mean() - slope / size * on.mean(), slope / size, centred - slope * unit


def _principal_scores(X: Any) -> np.ndarray:
    """The rows along their few main directions, to scale. X may be sparse and very wide."""
    if is_sparse(X):
        X = X[:, np.union1d(X.indices, [0])].astype(np.float64)
    else:
        X = X - X.mean(axis=0, dtype=np.float64)
    X = X / (abs(X).max() or 1.0)
    basis = np.random.default_rng(0).standard_normal((X.shape[1], min(_DIRECTIONS, *X.shape)))
    for _ in range(6):  # subspace iteration; rough directions are enough for a picture
        scores = X @ basis
        basis = np.linalg.qr(X.T @ (scores - scores.mean(axis=0)))[0]
    scores = X @ basis
    left, sizes, _ = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    return left * sizes
