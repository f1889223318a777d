"""The order of the search: gather rows, fit smooth losses, walk, and recount on the raw data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from plakit import progress
from plakit.learn.fewest.anneal import anneal
from plakit.learn.fewest.exhaustive import best_corner, is_small
from plakit.learn.fewest.frame import Frame
from plakit.learn.fewest.margin import nudges, widest, widest_on_sample
from plakit.learn.fewest.smooth import convex_fit, sharpen
from plakit.learn.fewest.subspace import search_subspaces
from plakit.learn.fewest.table import Plane, Sample, Table, Tally
from plakit.matrix import Matrix
from plakit.learn.fewest.blas import one_blas_thread

# The walk's work at effort 1, in multiply-adds: about two seconds of one core.
WORK = 2e10

# Two sums of the same weights may differ by this factor.
ROUNDING = 1 + 1e-12

# Each step of a search gives a w, and the share of the work that it took.
Steps = Iterator[tuple[np.ndarray, float]]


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
    x0: float = 1.0,
    start: tuple[float, np.ndarray] | None = None,
    effort: float = 1.0,
    seed: int = 0,
    n_jobs: int | None = None,
    lower_bound: float = 0,
) -> Found:
    """The hyperplane with the least weight of errors that the search finds; never above `start`'s.

    Rows of sign 0 are left out. The search ends early once its errors are down to `lower_bound`.
    Ctrl-C ends it too, with the best so far. The margin is measured on the rows (x0, x).
    """
    plane = Plane(0.0, np.zeros(X.shape[1]))
    if start is not None:
        plane = Plane(float(start[0]), np.array(start[1], np.float64))
    table = Table(X, signs, weights, n_jobs)
    return Search(table, plane, x0 if fit_intercept else 0.0, effort, seed, lower_bound).run()


class Best(NamedTuple):
    plane: Plane
    tally: Tally


class Search:
    """Holds the best plane so far. It meets the full data only through the table's passes."""

    def __init__(
        self, table: Table, start: Plane, x0: float, effort: float, seed: int, lower_bound: float
    ) -> None:
        self._table, self._x0, self._effort, self._enough = table, x0, effort, lower_bound
        self._rng = np.random.default_rng(seed)
        self._best = Best(start, Tally(np.nan, 0.0, False))
        self._sample: Sample | None = None  # the latest

    def run(self) -> Found:
        interrupted = False
        try:
            with np.errstate(all="ignore"), one_blas_thread():
                self._best = Best(self._best.plane, self._table.tally(self._best.plane))
                if not self._settled():
                    self._search()
                self._centre()
        except KeyboardInterrupt:
            interrupted = True
        plane, tally = self._best
        return Found(plane.intercept, plane.coef, tally.errors, interrupted)

    def _offer(self, plane: Plane, tally: Tally | None = None) -> None:
        tally = tally or self._table.tally(plane)
        if tally.errors <= self._best.tally.errors and np.isfinite(plane.coef).all():
            self._best = Best(plane, tally)

    def _settled(self) -> bool:
        return self._best.tally.errors <= self._enough * ROUNDING

    def _search(self) -> None:
        with progress.task("Searching for fewer errors", 1.0) as advance:
            self._sample = self._table.sample(self._rng)
            frame = Frame(self._sample, self._x0 != 0)
            for share in (self._on_all_rows if self._sample.whole else self._on_samples)(frame):
                advance(share)
                if self._settled():
                    break

    def _on_all_rows(self, frame: Frame) -> Iterator[float]:
        self._enough = max(self._enough, frame.unavoidable)
        fewest = np.inf
        for w, share in self._candidates(frame):
            if (errors := frame.errors(w)) < fewest:
                fewest = errors
                self._offer(frame.outward(w))
            yield share

    def _candidates(self, frame: Frame) -> Steps:
        n, d = frame.rows.shape
        starts = [frame.inward(self._best.plane)]
        if not is_small(frame):
            steps = 40 if frame.narrow else 150
            fitted = convex_fit(frame, steps)
            for w in chain([fitted], sharpen(frame, fitted, steps // 3)):
                starts.append(w)
                yield w, 0.0
        # Few rows or few columns leave few corners to look at.
        work = np.clip(min(1e3 * (n * d) ** 2, 2e4 * n * d**3), 1e8, WORK)
        yield from self._walk(frame, starts, self._effort * work)

    def _on_samples(self, frame: Frame) -> Iterator[float]:
        """Each round works on the rows near the last round's plane."""
        rounds = 2 + round(np.sqrt(self._effort))
        starts = [convex_fit(frame, 20)]
        starts += sharpen(frame, starts[0], 8)
        plane = frame.outward(min(starts, key=frame.errors))
        for turn in range(1, rounds + 1):
            tally, self._sample = self._table.survey(plane, self._rng)
            self._offer(plane, tally)
            if turn == rounds and plane is not self._best.plane:
                plane = self._best.plane
                _, self._sample = self._table.survey(plane, self._rng)
            yield 1 / rounds
            frame = Frame(self._sample, self._x0 != 0)
            starts = [frame.inward(plane)]
            if turn < rounds:
                starts += sharpen(frame, starts[0], 8)
            if turn > 1:
                work = self._effort * WORK / 8 / (rounds - 1)
                starts += [w for w, _ in self._walk(frame, starts, work)]
            plane = frame.outward(min(starts, key=frame.errors))
        self._offer(plane)

    def _walk(self, frame: Frame, starts: list[np.ndarray], work: float) -> Steps:
        if is_small(frame):
            return iter([(best_corner(frame), 1.0)])
        starts = [w for w in starts if np.isfinite(w).all() and w.any()]
        starts = starts or [self._rng.standard_normal(frame.rows.shape[1])]
        n_jobs = self._table.n_jobs
        if not frame.narrow:
            return search_subspaces(frame, min(starts, key=frame.errors), work, self._rng, n_jobs)
        enough = max(0.0, self._enough * ROUNDING - frame.unavoidable)
        return anneal(frame, starts, work, enough, self._rng, n_jobs)

    def _centre(self) -> None:
        """Either move may put more rows right, and then the widest margin is another."""
        for _ in range(8):
            self._step_off_rows()
            errors = self._best.tally.errors
            self._widen()
            self._step_off_rows()
            if self._best.tally.errors == errors:
                break

    def _step_off_rows(self) -> None:
        plane, tally = self._best
        if tally.touches:
            for moved in nudges(self._table, plane, tally.gap, self._x0 != 0):
                if (moved_tally := self._table.tally(moved)).errors < tally.errors:
                    self._offer(moved, moved_tally)

    def _widen(self) -> None:
        table, (plane, tally) = self._table, self._best
        if np.isinf(tally.gap):  # no row is right
            return
        if self._sample is not None and not self._sample.whole:
            # The rows that fix the margin are nearly always at hand, and one pass tells.
            found = widest_on_sample(self._sample, plane, self._x0, self._effort)
            if found is not None:
                wider, gap = found
                checked = table.tally(wider)
                if checked.errors <= tally.errors and checked.gap >= gap:
                    self._offer(wider, checked)
                    return
        if on_all := widest(table.X, table.right_signs(plane), self._x0, self._effort):
            self._offer(on_all)
