"""Rows and classifiers, laid out in a plane in which each drawn boundary is the true one.

One or two columns are drawn as they are. With more, the axes are made from the scores
themselves, so every row falls on the side of the line that its score puts it on.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.ties import mistakes, own_leads
from plakit.learn.fit import Classifier
from plakit.learn.hyperplanes import Linear
from plakit.support.threads import checkpoint
from plakit.visual.projections import across_from_score, main_direction_across, principal_scores
from plakit.visual.regions import NOWHERE, Regions, curved, straight
from plakit.visual.subject import Subject, support_count

BOUNDARY, OLD, POCKET = "boundary", "old-boundary", "pocket"  # keys of a scene's lines
_PADDING = 0.08  # of the data's own range, on each side
_GRID_WORK = 3e7  # kernel values or scores that a grid may cost: a fraction of a second
_FEW_ROWS = 30  # they stay apart even in a third of the view


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    has_scale: bool = True  # whether numbers along it would mean anything to a reader
    lanes: tuple[str, ...] = ()  # names at 0, 1, 2, ..., in place of numbers

    @classmethod
    def around(cls, title: str, values: np.ndarray, has_scale: bool = True) -> "Axis":
        low, high = float(values.min()), float(values.max())
        room = max((high - low) * _PADDING, abs(high) * 1e-12) if high > low else abs(high) or 1.0
        return cls(title, low - room, high + room, has_scale)

    def between(self, ends: Iterable[float]) -> "Axis":
        low, high = sorted(map(float, ends))
        return self._replace(low=low, high=high)

    def share(self, values: np.ndarray) -> np.ndarray:
        return (values - self.low) / (self.high - self.low)

    def value(self, shares: np.ndarray) -> np.ndarray:
        return self.low + shares * (self.high - self.low)


# A classifier's regions between any limits, so that they can follow a change of view.
Shading = Callable[[Axis, Axis], Regions]


class Placed(NamedTuple):
    """One classifier, as a layout sees it."""

    scores: np.ndarray  # [row, vector]
    shading: Shading | None = None  # None in a projection, whose axes depend on the scores


@dataclass(frozen=True)
class Scene:
    """Every position is in the unit square, which the two axes span."""

    x: Axis
    y: Axis
    points: np.ndarray
    wrong: np.ndarray
    lines: Mapping[str, Shading]

    @property
    def regions(self) -> Regions:
        return self._regions_of(BOUNDARY)

    @property
    def before(self) -> Regions:
        return self._regions_of(OLD)

    @property
    def pocket(self) -> Regions:
        return self._regions_of(POCKET)

    @property
    def remark(self) -> str:
        return self.regions.remark("The line")

    def _regions_of(self, key: str) -> Regions:
        return self.lines[key](self.x, self.y) if key in self.lines else NOWHERE


def shading_of(planes: ArrayLike, ties: str = "mistake") -> Shading:
    """Of straight lines: a row (c, a, b), in the axes' own units, for each weight vector."""

    def regions(x: Axis, y: Axis) -> Regions:
        to_square = [[1, 0, 0], [x.low, x.high - x.low, 0], [y.low, 0, y.high - y.low]]
        return straight(np.array(planes, float, ndmin=2) @ to_square, ties)

    return regions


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
        both = of_steps and self.subject.n_vectors == 1
        how = "the old and the new score: both lines are" if both else "the scores: the line is"
        how = "the scores: the borders are" if self.subject.n_vectors == 3 else how
        projection = f"A projection of {self.width:,} features, along {how} true."
        return [projection] * self.is_projection + self.thinning()

    def thinning(self) -> list[str]:
        shown, rows = len(self.rows), self.subject.n_rows
        return [f"Thinned to {shown:,} of {rows:,} rows."] * (shown < rows)

    def place(self, rows: ArrayLike) -> np.ndarray:
        """Where some of the subject's rows are among the points."""
        return np.searchsorted(self.rows, rows)

    def placed(self, stack: Classifier) -> list[Placed]:
        """`stack` is one classifier, or several side by side."""
        scores = self._split(stack.scores(self.X))
        if self.is_projection:
            return [Placed(each) for each in scores]
        return list(map(Placed, scores, self._shadings(stack, len(scores))))

    def frame(self, classifiers: Mapping[str, Classifier]) -> dict[str, Placed]:
        return {key: self.placed(each)[0] for key, each in classifiers.items()}

    def scene(self, further: Mapping[str, Linear] | None = None) -> Scene:
        """Of the model itself, and any further lines."""
        return self.scenes(
            [self.frame({BOUNDARY: self.subject.fit.classifier, **(further or {})})]
        )[0]

    def scenes(self, frames: Sequence[Mapping[str, Placed]]) -> list[Scene]:
        """Each frame has a BOUNDARY, and maybe other lines, of which a projection holds one."""
        flat = [{key: line.shading for key, line in f.items() if line.shading} for f in frames]
        view = None if self.is_projection else self._view(flat)
        scenes = []
        for frame, lines in zip(frames, flat, strict=True):
            checkpoint()
            wrong = mistakes(frame[BOUNDARY].scores, self.codes, self.subject.settings.ties)
            scenes.append(Scene(*view, wrong, lines) if view else self._projected(frame, wrong))
        return scenes

    def _split(self, scores: np.ndarray) -> np.ndarray:
        """[classifier, row, vector]"""
        return scores.reshape(len(scores), -1, self.subject.n_vectors).swapaxes(0, 1)

    def _view(self, frames: Sequence[Mapping[str, Shading]]) -> tuple[Axis, Axis, np.ndarray]:
        """Axes that hold the rows and the straight lines near them; and the rows' places."""
        columns, names = self.subject.columns(self.rows).T, self.subject.encoding.feature_names
        x = Axis.around(names[0], columns[0])
        if self.width == 2:
            y, heights = Axis.around(names[1], columns[1]), columns[1]
        else:
            # Each class gets a lane. Many points would cover each other, so they are jittered.
            lanes = tuple(self.subject.classes)
            y = Axis("class", self.codes.min(initial=0) - 0.6, len(lanes) - 0.4, False, lanes)
            jitter = 0.3 * (len(self.rows) > 40)
            heights = self.codes + np.random.default_rng(0).uniform(-jitter, jitter, len(self.rows))
        if self.is_straight and self.subject.n_vectors == 1:
            lines = [shading(x, y).line for frame in frames for shading in frame.values()]
            low, high = _square_holding(lines, 1.0 if len(self.rows) <= _FEW_ROWS else 0.15)
            x, y = (a.between(a.value(np.array([low[k], high[k]]))) for k, a in enumerate([x, y]))
        return x, y, np.column_stack([x.share(columns[0]), y.share(heights)])

    def _shadings(self, stack: Classifier, count: int) -> list[Shading]:
        subject = self.subject
        if isinstance(stack, Linear) and subject.encoding.features.poly == 1:
            intercept, coef, _ = subject.encoding.boundary(*stack)
            planes = np.column_stack([intercept, coef, np.zeros((len(coef), 2 - self.width))])
            ties = subject.settings.ties
            return [shading_of(each, ties) for each in planes.reshape(count, -1, 3)]
        cost = max(support_count(stack), count * subject.n_vectors, subject.X.shape[1])
        side = int(np.clip((_GRID_WORK / cost) ** 0.5, 40, self._grid))

        @lru_cache(2)  # the whole stack is scored at once, and its panels share their limits
        def traced(x: Axis, y: Axis) -> list[Regions]:
            shares = np.linspace(0, 1, side)
            grid = np.stack(np.meshgrid(x.value(shares), y.value(shares)), axis=-1).reshape(-1, 2)
            scores = self._split(stack.scores(subject.encoded(grid[:, : self.width])))
            return [curved(each.reshape(side, side, -1)) for each in scores]

        return [partial(lambda k, x, y: traced(x, y)[k], k) for k in range(count)]

    def _projected(self, frame: Mapping[str, Placed], wrong: np.ndarray) -> Scene:
        """`along` sets the horizontal axis; `other` is a second score that must be true too."""
        new, classes = frame[BOUNDARY].scores, self.subject.classes
        count, second = new.shape[1], next((k for k in frame if k not in (BOUNDARY, POCKET)), "")
        title, along, other = "score", new[:, 0], frame[second].scores[:, 0] if second else None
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
        if other is None:
            heights, other_plane = main_direction_across(first, self._directions), [0.0] * 3
        else:
            heights, other_plane = across_from_score(first, other, self._directions)
        whose = "third" if count == 3 else "old" if second == OLD else "second"
        title = f"across (from the {whose} score)" if other_plane[2] else "main direction across it"
        y = Axis.around(title, heights, False)

        ties = self.subject.settings.ties
        own = shading_of([[0.0] * 3, plane, other_plane] if count == 3 else plane, ties)
        lines = {BOUNDARY: own}
        if count > 3:  # the two sides are right and wrong, not classes
            lines = {BOUNDARY: lambda x, y: own(x, y)._replace(rings={}, line=None)}
        elif count == 1 and second:
            lines[second] = shading_of(other_plane, ties)
        return Scene(x, y, np.column_stack([x.share(first), y.share(heights)]), wrong, lines)

    @cached_property
    def _directions(self) -> np.ndarray:
        return principal_scores(self.X)


def _square_holding(lines: Iterable[np.ndarray | None], reach: float) -> np.ndarray:
    """The corners of the unit square, grown to show each line that passes within `reach` of it."""
    held = [np.zeros(2), np.ones(2)]
    for line in (line / np.hypot(*line[1:]) for line in lines if line is not None):
        offset = line[0] + line[1:].sum() / 2  # of the centre
        towards = -np.sign(offset) * line[1:]
        corner = 0.5 + np.sign(towards) / 2
        gap = abs(offset) - np.abs(towards).sum() / 2
        if -_PADDING < gap <= reach:  # it misses the rows, or only cuts off a corner
            held.append(corner + (gap + 3 * _PADDING) * towards)
    return np.array([np.min(held, axis=0), np.max(held, axis=0)])
