"""The order of the search: gather rows, fit smooth losses, walk, and recount on the raw data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from math import ceil
from typing import NamedTuple

import numpy as np

from plakit import progress
from plakit.learn.fewest.anneal import anneal
from plakit.learn.fewest.exhaustive import best_corner, is_small
from plakit.learn.fewest.frame import Frame
from plakit.learn.fewest.margin import nudges, widest, widest_on_sample
from plakit.learn.fewest.smooth import convex_fit, refit, sharpen, step_work
from plakit.learn.fewest.table import Plane, Sample, Survey, Table, Tally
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
        # Few rows or few columns leave few corners to look at.
        work = self._effort * np.clip(min(1e3 * (n * d) ** 2, 2e4 * n * d**3), 1e8, WORK)
        starts = [frame.inward(self._best.plane)]
        smooth_share = 0.0
        if not is_small(frame):
            starts.append(convex_fit(frame, 20 + min(d, 60)))
            yield starts[-1], 0.0
            # The more columns, the less the walk can add to a smooth fit.
            smooth_share = max(0.03, d / 250) if frame.narrow else 1.0
            steps = max(smooth_share * work / step_work(frame), self._effort * min(2 * d, 300))
            for ends, share in sharpen(frame, starts[-1], steps, 0.5, self._table.n_jobs):
                starts += ends if frame.narrow else []
                yield min(ends, key=frame.errors), share * smooth_share
        for w, share in self._walk(frame, starts, (1 - smooth_share) * work):
            yield w, share * (1 - smooth_share)

    def _on_samples(self, frame: Frame) -> Iterator[float]:
        """Close in: each round works on a sample of the rows near the last round's plane."""
        w = convex_fit(frame, 20 if frame.narrow else 100)
        self._offer(frame.outward(self._sharpest(frame, w, 0.5)))
        yield 0.1

        # While the blur covers more rows than a sample can hold, the passes supply the slope.
        assert self._sample is not None
        intercept, coef = plane = frame.outward(w)
        blur = float(np.quantile(np.abs(self._sample.X @ coef + intercept), 0.3))
        for _ in range(8 if 0 < blur < np.inf else 0):
            survey = self._survey(plane, blur)
            yield 0.05
            w = refit(frame, w, blur, survey, 10)
            plane = frame.outward(w)
            if survey.reach > blur:
                break
            blur /= 3

        rounds = 1 + ceil(np.sqrt(self._effort))
        for turn in range(rounds):
            survey = self._survey(plane, 0.0)
            # A smooth fit that is a little behind usually has more to gain than a sharp one.
            if survey.tally.errors > self._best.tally.errors * (1 if turn else 1.01):
                survey = self._survey(plane := self._best.plane, 0.0)
            yield 0.5 / rounds
            frame = Frame(survey.sample, self._x0 != 0)
            starts = [frame.inward(plane)]
            if turn < rounds - 1:
                starts.append(self._sharpest(frame, starts[0], 0.2))
            if turn:
                work = self._effort * WORK / 10 / (rounds - 1)
                starts += [w for w, _ in self._walk(frame, starts, work)]
            plane = frame.outward(min(starts, key=frame.errors))
        self._offer(plane)

    def _sharpest(self, frame: Frame, w: np.ndarray, share: float) -> np.ndarray:
        steps = np.sqrt(self._effort) * np.clip(3 * len(w), 50, 200)
        stages = sharpen(frame, w, steps, share, self._table.n_jobs)
        return min([w, *(end for ends, _ in stages for end in ends)], key=frame.errors)

    def _survey(self, plane: Plane, blur: float) -> Survey:
        survey = self._table.survey(plane, blur, self._rng)
        self._offer(plane, survey.tally)
        self._sample = survey.sample
        return survey

    def _walk(self, frame: Frame, starts: list[np.ndarray], work: float) -> Steps:
        if is_small(frame):
            return iter([(best_corner(frame), 1.0)])
        if not frame.narrow:
            return iter([])
        starts = [w for w in starts if np.isfinite(w).all() and w.any()]
        starts = starts or [self._rng.standard_normal(frame.rows.shape[1])]
        enough = max(0.0, self._enough * ROUNDING - frame.unavoidable)
        return anneal(frame, starts, work, enough, self._rng, self._table.n_jobs)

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
