"""Everything that the check asks of the data, answered for one run of rows held in one matrix.

The check sees row i as z = sign * (x0, X[i]), so coordinate 0 is x0 and j + 1 is column j.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from plakit.core import matrix
from plakit.core.matrix import Matrix, entry_count, row_blocks
from plakit.data.encode.moments import Moments
from plakit.loops.rows import as_rows, read_only
from plakit.loops.separation import keep_matching, widen_ranges
from plakit.separability import decimals, verifier
from plakit.separability.decimals import ExactPlane
from plakit.separability.hashing import opposite_twins
from plakit.support.threads import checkpoint

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Ranges(NamedTuple):
    """By class, negative first: its size, and the range of each coordinate before signing."""

    counts: np.ndarray
    low: np.ndarray
    high: np.ndarray
    entries: int  # the cost of a pass
    sparse: bool


@dataclass(frozen=True)
class Part:
    X: Matrix
    signs: np.ndarray  # int8; 0 leaves the row out
    x0: float  # 0 for no intercept, and never negative: its sign would change nothing
    first: int = 0  # the number, in the whole data, of its first row
    # Each row's class, if known.
    codes: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    def survey(self) -> Ranges:
        shape = (2, self.X.shape[1])
        low, high = np.full(shape, np.inf), np.full(shape, -np.inf)
        stored = np.zeros((2, shape[1] + 1), int)
        widen = widen_ranges.sized(3 * entry_count(self.X))
        for block in row_blocks(self.X):
            widen(as_rows(self.X), read_only(self.signs), low, high, stored, *block)
        counts = np.array([np.count_nonzero(self.signs < 0), np.count_nonzero(self.signs > 0)])
        unstored = stored[:, :-1] < stored[:, -1:]
        np.minimum(low, 0, out=low, where=unstored)
        np.maximum(high, 0, out=high, where=unstored)
        low = np.column_stack([np.where(counts, self.x0, np.inf), low])
        high = np.column_stack([np.where(counts, self.x0, -np.inf), high])
        return Ranges(counts, low, high, entry_count(self.X), matrix.is_sparse(self.X))

    def sample(self, share: float) -> np.ndarray:
        """About that share of the rows, evenly spread."""
        rows = np.flatnonzero(self.signs)
        return spread(rows, math.ceil(share * len(rows))) + self.first

    def worst(self, w: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of lowest float z . w, and those scores."""
        scores = self._signed_scores(w)
        scores[self.signs == 0] = np.inf
        rows = (
            np.argpartition(scores, count)[:count]
            if len(scores) > count
            else np.arange(len(scores))
        )
        rows = rows[self.signs[rows] != 0]
        return rows + self.first, scores[rows]

    def fetch(self, rows: np.ndarray, coordinates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of `rows` are here, and their z at some coordinates, given in order."""
        here = np.flatnonzero(self._holds(rows))
        return here, self._signed_rows(rows[here] - self.first, coordinates)

    def copy_rows(self, rows: np.ndarray) -> tuple[Matrix, np.ndarray]:
        """Those of `rows` that are here, as they are stored, and their signs."""
        here = rows[self._holds(rows)] - self.first
        return self.X[here], self.signs[here]

    def signed_matrix(self, rows: np.ndarray) -> "csr_array":
        """z of some rows of this part, with its zeros left out."""
        from scipy import sparse

        runs = np.array_split(rows, 1 + entry_count(self.X) // matrix.BLOCK_ENTRIES)
        X = sparse.vstack([sparse.csr_array(self.X[run], dtype=np.float64) for run in runs])
        lifted = sparse.hstack([np.full((len(rows), 1), float(self.x0)), X], "csr")
        return sparse.diags(self.signs[rows].astype(np.float64)) @ lifted

    def most_terms(self) -> int:
        """The most entries of any (x0, row) that are not 0."""
        if not isinstance(self.X, np.ndarray):
            return 1 + int(np.diff(self.X.indptr).max(initial=0))
        counts = (np.count_nonzero(self.X[a:b], axis=1).max() for a, b in row_blocks(self.X))
        return 1 + int(max(counts, default=0))

    def look_up(self, what: Literal["signs", "codes"], rows: np.ndarray) -> np.ndarray:
        """0 for the rows that are elsewhere, so that the parts' answers can be added."""
        values = self.signs if what == "signs" else self.codes
        here, found = self._holds(rows), np.zeros(len(rows), values.dtype)
        found[here] = values[rows[here] - self.first]
        return found

    def by_class(self, signs: np.ndarray) -> "Part":
        """With a sign, or 0, for each class."""
        return replace(self, signs=signs.astype(np.int8)[self.codes])

    def not_ahead(
        self, vectors: np.ndarray, error: float, known: np.ndarray, count: int
    ) -> np.ndarray:
        """The new rows whose own class leads by least, or none if all lead by more than `error`."""
        leads = np.empty(len(self.signs))
        for start, stop in row_blocks(self.X, 1 + matrix.BLOCK_ENTRIES // len(vectors)):
            with np.errstate(all="ignore"):
                scores = self.X[start:stop] @ vectors[:, 1:].T + self.x0 * vectors[:, 0]
                own = np.arange(stop - start), self.codes[start:stop]
                leads[start:stop], scores[own] = scores[own], -np.inf
                leads[start:stop] -= scores.max(axis=1)
        leads[known[self._holds(known)] - self.first] = np.inf
        rows = np.argsort(np.nan_to_num(leads, nan=-np.inf), kind="stable")[:count]
        return (rows[:0] if (leads > error).all() else rows) + self.first

    def moments(self) -> Moments:
        return Moments.estimated(self.X)

    def digest(self) -> int:
        return verifier.digest(self.X, self.codes, self.first)

    def off_plane(
        self, plane: ExactPlane, level: int, extent: np.ndarray, sides: tuple[int, ...], count: int
    ) -> np.ndarray:
        """Up to `count` rows where the exact sign of z . plane - level is one of `sides`."""
        found = np.empty(0, int)
        for rows, signs in self._sides(plane, level, extent):
            wanted = np.logical_or.reduce([signs == side for side in sides])
            found = np.append(found, spread(rows[wanted], count - len(found)))
            if len(found) == count:
                break
        return found + self.first

    def on_plane(self, plane: ExactPlane, extent: np.ndarray) -> "Part":
        """Only the rows where z . plane is exactly 0."""
        kept = self.signs.copy()
        for rows, signs in self._sides(plane, 0, extent):
            kept[rows[signs != 0]] = 0
        return replace(self, signs=kept)

    def off_planes(self, planes: list[ExactPlane], extent: np.ndarray) -> "Part":
        """Only the rows that are off some of the planes."""
        rest = self
        for plane in planes:
            rest = rest.on_plane(plane, extent)
        return replace(self, signs=self.signs - rest.signs)

    def without(self, rows: np.ndarray) -> "Part":
        signs = self.signs.copy()
        signs[rows[self._holds(rows)] - self.first] = 0
        return replace(self, signs=signs)

    def matching(self, wanted: np.ndarray) -> "Part":
        """Only the rows that equal `wanted` in each column where it is not NaN."""
        signs, nonzeros = self.signs.copy(), int(np.count_nonzero(np.abs(wanted) > 0))
        keep = keep_matching.sized(entry_count(self.X))
        for block in row_blocks(self.X):
            keep(as_rows(self.X), signs, wanted, nonzeros, *block)
        return replace(self, signs=signs)

    def twins(self, extent: np.ndarray) -> np.ndarray | None:
        """Two identical rows of opposite signs, if there are any."""
        pairs = opposite_twins(self.X, self.signs, extent[1:])
        return next((pair + self.first for pair in pairs), None)

    def longest(self, centre: np.ndarray, scale: np.ndarray) -> float:
        """The largest squared length of ((x0, row) - centre) / scale. Sparse rows get no centre."""
        largest = 0.0
        for start, stop in row_blocks(self.X, 1 << 17):
            block = self.X[start:stop]
            if isinstance(block, np.ndarray):
                block = block / scale[1:] - centre[1:] / scale[1:]
                squares = np.einsum("ij,ij->i", block, block)
            else:
                block = block.astype(np.float64)  # a copy, even when the slice is not
                block.data = (block.data / scale[1:][block.indices]) ** 2
                squares = np.asarray(block.sum(axis=1)).ravel()
            largest = max(largest, squares.max(where=self.signs[start:stop] != 0, initial=0))
        return float(largest + ((self.x0 - centre[0]) / scale[0]) ** 2)

    def score_gap(self, coef: np.ndarray) -> tuple[float, float]:
        """The highest negative and lowest positive row's `matrix.scores`, with no intercept."""
        scores = matrix.scores(self.X, coef, 0.0)
        highest = scores.max(where=self.signs < 0, initial=-np.inf)
        return highest, scores.min(where=self.signs > 0, initial=np.inf)

    def _holds(self, rows: np.ndarray) -> np.ndarray:
        return (rows >= self.first) & (rows < self.first + len(self.signs))

    def _sides(
        self, plane: ExactPlane, level: int, extent: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows and their exact signs of z . plane - level: first all that floats can settle."""
        w, divisor = decimals.plane_floats(plane, extent)
        offset = decimals.rounded(level, divisor)
        with np.errstate(invalid="ignore"):
            gaps = self._signed_scores(w) - offset
        error = decimals.score_error(np.append(w, offset), np.append(extent, 1))
        live, sure = self.signs != 0, (np.abs(gaps) > error) & np.isfinite(gaps)
        yield np.flatnonzero(live & sure), np.sign(gaps[live & sure])

        doubtful, coordinates = np.flatnonzero(live & ~sure), np.array(sorted(plane), int)
        # The rest are scored in whole numbers, in runs short enough for Ctrl-C to be answered.
        runs = math.ceil(len(doubtful) * (len(plane) + self.X.shape[1] / 64 + 1) / 20_000)
        for run in range(min(runs, len(doubtful))):
            checkpoint()
            rows = doubtful[run::runs]
            integers, denominators = decimals.whole_columns(self._signed_rows(rows, coordinates))
            shared = math.lcm(*denominators)
            pairs = zip(coordinates.tolist(), denominators, strict=True)
            weights = [plane[j] * (shared // below) for j, below in pairs]
            reach = sum(map(abs, weights)) * int(np.abs(integers).max(initial=1))
            kind = np.int64 if reach + abs(level) * shared < 1 << 62 else object
            yield rows, np.sign(integers.astype(kind) @ np.array(weights, kind) - level * shared)

    def _signed_scores(self, w: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            scores = self._product(w[1:])
            scores += w[0] * self.x0
            scores *= self.signs
        return scores

    def _product(self, coef: np.ndarray) -> np.ndarray:
        """X @ coef in float64, with no copy of X."""
        step = 4 * matrix.BLOCK_ENTRIES
        if self.X.dtype == np.float64 and self.X.size <= step:
            return self.X @ coef
        if self.X.dtype == np.float64 and isinstance(self.X, np.ndarray):
            return np.concatenate([self.X[a:b] @ coef for a, b in row_blocks(self.X, step)])
        return matrix.scores(self.X, coef, 0.0)

    def _signed_rows(self, rows: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
        columns = coordinates[coordinates > 0] - 1
        block = self.X[rows]
        if len(columns) < block.shape[1]:
            block = block[:, columns]
        z = np.full((len(rows), len(coordinates)), float(self.x0))
        dense = isinstance(block, np.ndarray)
        z[:, len(coordinates) - len(columns) :] = block if dense else block.toarray()
        z *= self.signs[rows, None]
        return z


def spread(rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of them, evenly spaced."""
    return rows if len(rows) <= count else rows[np.arange(count) * len(rows) // count]
