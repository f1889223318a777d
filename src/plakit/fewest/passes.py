"""Every pass that the search makes over the full data. The rest works on samples in memory."""

from collections.abc import Iterator
from functools import reduce
from itertools import starmap
from typing import NamedTuple, Protocol

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, Matrix, entry_count, row_blocks, scores
from plakit.separability.decision import Decision
from plakit.separability.source import RowSource, source_of

# A sample holds about this many numbers, or up to the second figure if it needs them to have
# ROWS_PER_COLUMN rows for each column: 8 and 128 MB. With fewer rows the search fits the sample.
SAMPLE_ENTRIES, MOST_SAMPLE_ENTRIES = 1 << 20, 1 << 24
ROWS_PER_COLUMN = 500

# The share of a sample of rows near the boundary that is instead drawn from all the rows.
SPREAD = 0.15

WIDENING_WORK = 2e9  # multiply-adds, a second or two; 200 passes are allowed on top


class Plane(NamedTuple):
    """A hyperplane in the user's units."""

    intercept: float
    coef: np.ndarray


class WeightedSample(NamedTuple):
    """Raw rows in memory. A row's weight covers the rows that it stands in for."""

    X: Matrix
    signs: np.ndarray
    weights: np.ndarray
    whole: bool  # no row that counts is missing


class Tally(NamedTuple):
    """How a plane does on all the rows."""

    errors: float  # the weight of the rows that are wrong, those on the plane included
    wrong_rows: int
    gap: float  # the least score of a row that is right
    touches: bool  # whether a row lies on the plane

    def merged(self, other: "Tally") -> "Tally":
        return Tally(
            self.errors + other.errors,
            self.wrong_rows + other.wrong_rows,
            min(self.gap, other.gap),
            self.touches or other.touches,
        )


NO_ROWS = Tally(0.0, 0, np.inf, False)


class Neighbourhood(NamedTuple):
    tally: Tally
    sample: WeightedSample
    reach: float  # the sample has every row that scores less than this, if it exceeds the blur
    slope: np.ndarray


def blurred_slope(X: Matrix, pulls: np.ndarray, rightness: np.ndarray) -> np.ndarray:
    """The gradient in (intercept, *coef) of -sum(weight * rightness), where a row's rightness is
    tanh(sign * score) and its pull is sign * weight."""
    slopes = pulls * (rightness * rightness - 1)
    return np.append(slopes.sum(), slopes @ X)


def rows_in_a_sample(shape: tuple[int, int], entries: int) -> int:
    row_entries = 1 + entries / max(1, shape[0])
    wanted = max(SAMPLE_ENTRIES / max(row_entries, 16), ROWS_PER_COLUMN * shape[1])
    return int(min(wanted, max(1000, MOST_SAMPLE_ENTRIES / row_entries)))


def widest_separator(rows: RowSource, known: Plane, effort: float) -> Plane | None:
    limit = max(1, effort) * (WIDENING_WORK + 200 * rows.survey.entries)
    found = Decision(rows, limit, known).float_separator() if rows.count else None
    return Plane(*found) if found else None


class SearchData(Protocol):
    """All that the search asks of the data, whether that is here or on a cluster."""

    n_features: int
    n_jobs: int | None
    fits_one_sample: bool

    def tally(self, plane: Plane) -> Tally: ...
    def lightest(self) -> float: ...
    def largest_score(self, plane: Plane) -> float: ...
    def widest(self, plane: Plane, x0: float, effort: float) -> Plane | None: ...
    def sample(self, rng: np.random.Generator) -> WeightedSample: ...
    def survey(self, rng: np.random.Generator, plane: Plane, blur: float) -> Neighbourhood: ...


class SearchRows(SearchData):
    """Labelled rows, which may be larger than memory. A row of sign 0 or weight 0 is left out."""

    def __init__(
        self,
        X: Matrix,
        signs: np.ndarray,
        weights: np.ndarray | None,
        n_jobs: int | None,
        sample_size: int | None = None,
    ) -> None:
        self.X, self.weights, self.n_jobs = X, weights, n_jobs
        self.signs = signs if weights is None else signs * (weights > 0)
        self.n_features = X.shape[1]
        self._count = int(np.count_nonzero(self.signs))
        self._masses = [
            np.count_nonzero(members)
            if weights is None
            else weights.sum(where=members, dtype=float)
            for members in (self.signs == sign for sign in (-1, 1))
        ]
        self._sample_size = sample_size or rows_in_a_sample(X.shape, entry_count(X))
        self.fits_one_sample = self._count <= self._sample_size

    def tally(self, plane: Plane) -> Tally:
        return reduce(Tally.merged, starmap(self._tally, self.margins(plane)), NO_ROWS)

    def lightest(self) -> float:
        """The least that an error can weigh."""
        if self.weights is None:
            return 1.0
        return self.weights.min(where=self.signs != 0, initial=np.inf)

    def largest_score(self, plane: Plane) -> float:
        return max(np.abs(margins).max() for _, margins in self.margins(plane))

    def widest(self, plane: Plane, x0: float, effort: float) -> Plane | None:
        """The widest separator of the rows that the plane gets right, or the widest in reach."""
        return widest_separator(source_of(self.X, self.right_signs(plane), x0), plane, effort)

    def right_signs(self, plane: Plane) -> np.ndarray:
        """The signs, with 0 for the rows that the plane gets wrong."""
        right = self.signs.copy()
        for block, margins in self.margins(plane):
            right[block] *= margins > 0
        return right

    def margins(self, plane: Plane) -> Iterator[tuple[slice, np.ndarray]]:
        """Sign times exact score, a block of rows at a time."""
        for start, stop in row_blocks(self.X, 2 * BLOCK_ENTRIES):
            rows = self.X if stop - start == len(self.signs) else self.X[start:stop]
            margins = scores(rows, plane.coef, plane.intercept, self.n_jobs)
            margins[~np.isfinite(margins)] = 0
            yield slice(start, stop), np.multiply(margins, self.signs[start:stop], out=margins)

    def sample(self, rng: np.random.Generator) -> WeightedSample:
        """All the rows if they fit, and otherwise as many of one class as of the other."""
        if self.fits_one_sample:
            return self._take(np.flatnonzero(self.signs), 1.0)
        chosen = []
        for start, stop in row_blocks(self.X):
            chances = self._even_chances(slice(start, stop), 1.0)
            chosen.append(start + np.flatnonzero(rng.random(stop - start) < chances))
        rows = np.concatenate(chosen)
        return self._take(rows, self._even_chances(rows, 1.0))

    def survey(self, rng: np.random.Generator, plane: Plane, blur: float) -> Neighbourhood:
        """In one pass: the plane's tally, a sample of the rows near it, and its `blurred_slope`.

        The sample has every row within some reach, and one at k times the reach with chance 1/k^2.
        Those stand in for the rest, so that a plane which moves far still meets its errors. Rows
        within `blur` count as equally near, and heavy rows as nearer. Each row draws a key and the
        least keys win, so blocks can be surveyed apart and then merged.
        """
        tally, slope, reach = NO_ROWS, np.zeros(1 + self.n_features), np.inf
        rows, keys, distances = np.empty(0, np.intp), np.empty(0), np.empty(0)
        for block, margins in self.margins(plane):
            tally = tally.merged(self._tally(block, margins))
            signs, draws = self.signs[block], rng.random(len(margins))
            if blur:
                pulls = signs if self.weights is None else signs * self.weights[block]
                slope += blurred_slope(self.X[block], pulls, np.tanh(margins / blur)) / blur
            distance = np.maximum(np.abs(margins), blur or 1e-300)
            if self.weights is not None:
                distance /= np.sqrt(self.weights[block] * (self._count / sum(self._masses)))
            key = distance * np.sqrt(draws)
            key[draws < self._even_chances(block, SPREAD)] = 0
            new = np.flatnonzero((key < reach) & (signs != 0))
            rows = np.append(rows, block.start + new)
            keys, distances = np.append(keys, key[new]), np.append(distances, distance[new])
            if len(keys) > self._sample_size:
                reach = np.partition(keys, self._sample_size)[self._sample_size]
                kept = np.flatnonzero(keys < reach)
                rows, keys, distances = rows[kept], keys[kept], distances[kept]
        chances = (reach / np.maximum(distances, reach)) ** 2
        chances = np.maximum(chances, self._even_chances(rows, SPREAD))
        return Neighbourhood(tally, self._take(rows, chances), reach, slope)

    def _even_chances(self, rows: slice | np.ndarray, share: float) -> np.ndarray:
        """Each row's chance of filling this share of a sample, half of it from each class."""
        negative, positive = (share * self._sample_size / 2 / (mass or 1) for mass in self._masses)
        chances = np.array([0, positive, negative]).take(self.signs[rows])
        return np.minimum(1, chances if self.weights is None else chances * self.weights[rows])

    def _tally(self, block: slice, margins: np.ndarray) -> Tally:
        right = margins > 0
        wrong = np.flatnonzero(~right & (self.signs[block] != 0))
        errors = len(wrong) if self.weights is None else self.weights[block][wrong].sum(dtype=float)
        gap = np.where(right, margins, np.inf).min()
        return Tally(float(errors), len(wrong), float(gap), not margins[wrong].all())

    def _take(self, rows: np.ndarray, chances: np.ndarray | float) -> WeightedSample:
        weights = np.ones(len(rows)) if self.weights is None else self.weights[rows].astype(float)
        X = self.X if len(rows) == len(self.signs) else self.X[rows]
        return WeightedSample(X, self.signs[rows], weights / chances, self.fits_one_sample)
