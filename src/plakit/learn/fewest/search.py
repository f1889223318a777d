"""The order of the search: gather rows, fit smooth losses, walk, and recount on the raw data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from plakit import progress
from plakit.learn.fewest.anneal import anneal
from plakit.learn.fewest.exhaustive import best_corner, is_small
from plakit.learn.fewest.frame import Frame
from plakit.learn.fewest.margin import widest
from plakit.learn.fewest.smooth import convex_fit, sharpen
from plakit.learn.fewest.subspace import search_subspaces
from plakit.learn.fewest.table import Plane, Table
from plakit.matrix import Matrix

# The walk's work at effort 1, in multiply-adds: about two seconds of one core.
WORK = 2e10


@dataclass(frozen=True)
class Found:
    intercept: float
    coef: np.ndarray
    errors: float  # the weight of the rows that are wrong, counted on the raw data
    interrupted: bool


def fewest_errors(
    X: Matrix,
    signs: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    fit_intercept: bool = True,
    start: tuple[float, np.ndarray] | None = None,
    effort: float = 1.0,
    seed: int = 0,
    n_jobs: int | None = None,
    lower_bound: float = 0,
) -> Found:
    """The hyperplane with the least weight of errors that the search finds; never above `start`'s.

    Rows of sign 0 are left out. The search ends early once its errors are down to `lower_bound`.
    Ctrl-C ends it too, with the best so far.
    """
    table = Table(X, signs, weights, n_jobs)
    plane = Plane(0.0, np.zeros(X.shape[1]))
    if start is not None:
        plane = Plane(float(start[0]), np.array(start[1], np.float64))
    search = Search(table, plane, fit_intercept, effort, seed, lower_bound)
    interrupted = False
    try:
        search.run()
        search.offer(widest(table, search.best[1], fit_intercept))
    except KeyboardInterrupt:
        interrupted = True
    errors, plane = search.best
    return Found(plane.intercept, plane.coef, errors, interrupted)


class Search:
    """Holds the best plane so far. It meets the full data only through the table's passes."""

    def __init__(
        self,
        table: Table,
        start: Plane,
        fit_intercept: bool,
        effort: float,
        seed: int,
        lower_bound: float,
    ) -> None:
        self.table, self.fit_intercept, self.effort = table, fit_intercept, effort
        self.lower_bound = lower_bound
        self.rng = np.random.default_rng(seed)
        self.best = (np.nan, start)  # one attribute, so that Ctrl-C cannot part the two

    def run(self) -> None:
        self.best = (self.table.errors(self.best[1]), self.best[1])
        if self._settled():
            return
        with progress.task("Searching for fewer errors", 1.0) as advance:
            steps = self._on_all_rows() if self.table.fits_one_sample else self._on_samples()
            for share in steps:
                advance(share)
                if self._settled():
                    break

    def offer(self, plane: Plane, errors: float | None = None) -> None:
        errors = self.table.errors(plane) if errors is None else errors
        if errors <= self.best[0]:
            self.best = (errors, plane)

    def _settled(self) -> bool:
        return self.best[0] <= self.lower_bound * (1 + 1e-12)

    def _on_all_rows(self) -> Iterator[float]:
        frame = Frame(self.table.sample(self.rng), self.fit_intercept)
        self.lower_bound = max(self.lower_bound, frame.unavoidable)
        fewest = np.inf
        for w, share in self._candidates(frame):
            if (errors := frame.errors(w) if len(w) else 0) < fewest:
                fewest = errors
                self.offer(frame.outward(w, self.table.n_features))
            yield share

    def _candidates(self, frame: Frame) -> Iterator[tuple[np.ndarray, float]]:
        if not len(frame.weights):
            yield np.zeros(0), 1.0
        elif is_small(frame):
            yield best_corner(frame), 1.0
        else:
            starts = [frame.inward(self.best[1])]
            steps = 40 if frame.narrow else 150
            starts.append(convex_fit(frame, steps))
            yield starts[-1], 0.0
            for w in sharpen(frame, starts[-1], steps // 3):
                starts.append(w)
                yield w, 0.0
            size = float(np.prod(frame.rows.shape))
            yield from self._walk(frame, starts, self.effort * np.clip(1000 * size**2, 1e8, WORK))

    def _on_samples(self) -> Iterator[float]:
        """Each round works on the rows near the last round's plane."""
        table = self.table
        rounds = 2 + round(np.sqrt(self.effort))
        frame = Frame(table.sample(self.rng), self.fit_intercept)
        if not len(frame.weights):
            return
        starts = [convex_fit(frame, 20)]
        starts += sharpen(frame, starts[0], 8)
        plane = frame.outward(min(starts, key=frame.errors), table.n_features)
        for turn in range(rounds):
            errors, sample = table.survey(plane, self.rng)
            if errors > self.best[0] and turn == rounds - 1:
                errors, sample = table.survey(plane := self.best[1], self.rng)
            self.offer(plane, errors)
            yield 1 / rounds
            frame = Frame(sample, self.fit_intercept)
            starts = [frame.inward(plane)]
            if not starts[0].any():
                return
            if turn < rounds - 1:
                starts += sharpen(frame, starts[0], 8)
            if turn > 0:
                work = self.effort * WORK / 8 / (rounds - 1)
                starts += [w for w, _ in self._walk(frame, starts, work)]
            plane = frame.outward(min(starts, key=frame.errors), table.n_features)
        self.offer(plane)

    def _walk(
        self, frame: Frame, starts: list[np.ndarray], work: float
    ) -> Iterator[tuple[np.ndarray, float]]:
        starts = [w for w in starts if np.isfinite(w).all() and w.any()]
        starts = starts or [self.rng.standard_normal(frame.rows.shape[1])]
        n_jobs = self.table.n_jobs
        if not frame.narrow:
            return search_subspaces(frame, min(starts, key=frame.errors), work, self.rng, n_jobs)
        if is_small(frame):
            return iter([(best_corner(frame), 1.0)])
        enough = self.lower_bound * (1 + 1e-12) - frame.unavoidable
        return anneal(frame, starts, work, max(0, enough), self.rng, n_jobs)
