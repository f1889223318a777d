"""How the check reaches the data: it puts questions to each `Part`, and merges the answers.

Data that lives elsewhere needs a subclass with `ask` and `narrowed`, and nothing more.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from plakit.core.labels import signs_for
from plakit.core.matrix import Matrix
from plakit.data.encode.moments import Moments
from plakit.separability.decimals import ExactPlane
from plakit.separability.hashing import fingerprint
from plakit.separability.part import Part, Ranges, spread
from plakit.support.errors import InputError

Answer = TypeVar("Answer")
# A question takes up to 40 bytes for each row of its part, so longer data is asked in parts.
PART_ROWS = 1 << 20
_COUNTED_FROM = 200  # columns; with fewer, nothing that depends on the count would repay the pass


class RowSource(ABC):
    x0: float
    whole: Part | None = None  # all the rows, if this process can sweep them

    @abstractmethod
    def ask(self, question: Callable[..., Answer], *arguments: object) -> list[Answer]:
        """`question(part, *arguments)` for each part, in row order."""

    @abstractmethod
    def narrowed(self, change: Callable[..., Part], *arguments: object) -> "RowSource":
        """The source whose parts are `change(part, *arguments)`, which has other signs."""

    def require_unchanged(self) -> None:  # noqa: B027  (the user cannot alter rows held elsewhere)
        """Called before the rows are read for a field that was put off."""

    @cached_property
    def survey(self) -> Ranges:
        counts, low, high, entries, sparse = zip(*self.ask(Part.survey), strict=True)
        return Ranges(np.sum(counts, 0), np.min(low, 0), np.max(high, 0), sum(entries), any(sparse))

    @cached_property
    def count(self) -> int:
        """The number of rows that are not left out."""
        return int(self.survey.counts.sum())

    @cached_property
    def extent(self) -> np.ndarray:
        """The largest magnitude in each coordinate."""
        return np.maximum(self.survey.high, -self.survey.low).max(axis=0, initial=0)

    @cached_property
    def used(self) -> np.ndarray:
        """The coordinates that are not 0 in every row."""
        return np.flatnonzero(self.extent)

    @cached_property
    def most_terms(self) -> int:
        """No score has more terms that are not 0. They are counted only if rows seem sparse."""
        if len(self.used) > _COUNTED_FROM and (
            self.survey.sparse or self.fetch(self.sample(8), self.used).astype(bool).mean() < 0.2
        ):
            return max(self.ask(Part.most_terms))
        return len(self.used)

    @cached_property
    def twins(self) -> np.ndarray | None:
        """Two identical rows of opposite signs in one part, if there are any."""
        pairs = self.ask(Part.twins, self.extent)
        return next((pair for pair in pairs if pair is not None), None)

    @cached_property
    def moments(self) -> Moments:
        """Of the columns. Rows that are left out count too, and of many rows only a sample."""
        return Moments.merged(self.ask(Part.moments), len(self.extent) - 1)

    def sample(self, count: int) -> np.ndarray:
        return np.concatenate(self.ask(Part.sample, count / max(1, self.count)))

    def from_each_part(self, count: int) -> int:
        """How many of its worst rows a part offers, when `count` are wanted in all."""
        return count

    def worst(self, w: np.ndarray, count: int) -> tuple[np.ndarray, float]:
        """The rows of lowest float z . w, and the lowest score of all."""
        found = self.ask(Part.worst, w, self.from_each_part(count))
        rows, scores = map(np.concatenate, zip(*found, strict=True))
        return rows[np.lexsort((rows, scores))[:count]], float(scores.min(initial=np.inf))

    def fetch(self, rows: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
        """z of some rows, dense, at coordinates given in rising order."""
        z = np.empty((len(rows), len(coordinates)))
        for places, values in self.ask(Part.fetch, rows, coordinates):
            z[places] = values
        return z

    def look_up(self, what: Literal["signs", "codes"], rows: np.ndarray) -> np.ndarray:
        return np.sum(self.ask(Part.look_up, what, rows), axis=0)

    def off_plane(
        self, plane: ExactPlane, sides: tuple[int, ...], count: int, level: int = 0
    ) -> np.ndarray:
        """Up to `count` rows where the exact sign of z . plane - level is one of `sides`."""
        found = self.ask(Part.off_plane, plane, level, self.extent, sides, count)
        return spread(np.concatenate(found), count)


class LocalSource(RowSource):
    """One matrix, in memory or mapped from disk."""

    whole: Part

    def __init__(self, whole: Part, mark: int | None = None) -> None:
        """`mark` is the matrix's `fingerprint`, if the user is able to change it."""
        self.whole, self.x0, self._mark = whole, whole.x0, mark

    @classmethod
    def labelled(
        cls, X: Matrix, codes: np.ndarray, x0: float, mark: int | None = None
    ) -> RowSource:
        """With class 1 as +1."""
        return cls(Part(X, signs_for(codes, 1), abs(float(x0)), codes=codes), mark)

    def require_unchanged(self) -> None:
        if self._mark is not None and fingerprint(self.whole.X) != self._mark:
            raise InputError(
                "X has been changed since it was checked, and was too large to copy. Check it "
                "again, or pass X.copy(), or read the verdict's fields before changing X."
            )

    def ask(self, question: Callable[..., Answer], *arguments: object) -> list[Answer]:
        return [question(part, *arguments) for part in self._parts()]

    def narrowed(self, change: Callable[..., Part], *arguments: object) -> "LocalSource":
        signs = np.concatenate([change(part, *arguments).signs for part in self._parts()])
        return LocalSource(replace(self.whole, signs=signs), self._mark)

    def _parts(self) -> Iterator[Part]:
        whole, n = self.whole, len(self.whole.signs)
        if n <= PART_ROWS:
            yield whole
            return
        for start in range(0, n, PART_ROWS):
            rows = slice(start, start + PART_ROWS)
            first = whole.first + start
            yield Part(whole.X[rows], whole.signs[rows], whole.x0, first, whole.codes[rows])


def source_of(X: Matrix, signs: np.ndarray, x0: float) -> RowSource:
    """Finite X, whose rows have signs of +1, -1, or 0 to be left out. x0 is 0 for no intercept."""
    return LocalSource(Part(X, np.array(signs, np.int8), abs(float(x0))))
