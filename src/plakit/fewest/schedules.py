"""The order of the steps, and how the work is shared among them.

A plan offers planes to the record as it finds them, and yields each share of its work when done.
"""

from collections.abc import Generator, Iterator
from math import ceil

import numpy as np

from plakit.fewest.anneal import anneal
from plakit.fewest.frame import Frame
from plakit.fewest.passes import Plane, WeightedSample
from plakit.fewest.record import Record
from plakit.fewest.restarts import random_restarts
from plakit.fewest.smooth import convex_fit, refit, sharpen, step_work

# The work at effort 1, in multiply-adds: a second or two of one core.
WORK = 1.4e10

# Each step gives a w, and the share of the work that it took.
Steps = Iterator[tuple[np.ndarray, float]]


def on_all_rows(record: Record) -> Iterator[float]:
    frame = Frame(record.rows.sample(record.rng), record.x0 != 0)
    record.prove(frame.unavoidable)
    fewest = np.inf
    for w, share in _smooth_then_walk(record, frame):
        if (errors := frame.errors(w)) < fewest:
            fewest = errors
            record.offer(frame.outward(w))
        yield share


def _smooth_then_walk(record: Record, frame: Frame) -> Steps:
    n, d = frame.rows.shape
    if d <= 1:
        yield min(np.ones(d), -np.ones(d), key=frame.errors), 1.0
        return
    # Few rows or few columns leave few corners to look at.
    work = record.effort * np.clip(min(1e3 * (n * d) ** 2, 2e4 * n * d**3), 1e8, WORK)
    fitted = convex_fit(frame)
    yield fitted, 0.0
    starts = [frame.inward(record.best.plane), fitted, *_rivals(record, frame, fitted, work / 20)]
    # The more columns, the less the walk can add to a smooth fit.
    smooth_share = max(0.03, d / 250) if frame.narrow else 1.0
    steps = max(smooth_share * work / step_work(frame), record.effort * min(2 * d, 300))
    for ends, share in sharpen(frame, fitted, steps, 0.5, record.rows.n_jobs):
        starts += ends if frame.narrow else []
        yield min(ends, key=frame.errors), share * smooth_share
    enough = record.enough - frame.unavoidable
    for w, share in _walk(record, frame, starts, (1 - smooth_share) * work, enough):
        yield w, share * (1 - smooth_share)


def on_samples(record: Record) -> Iterator[float]:
    """Each round works on a sample of the rows near the last round's plane."""
    plane = yield from _approach(record, record.rows.sample(record.rng))
    walks = ceil(np.sqrt(record.effort))
    for turn in range(walks + 1):
        survey = record.survey(plane)
        # At first, prefer the smooth fit even if it has 1% more errors: it usually improves more.
        if survey.tally.errors > record.best.tally.errors * (1 if turn else 1.01):
            survey = record.survey(plane := record.best.plane)
        yield 0.5 / (walks + 1)
        frame = Frame(survey.sample, record.x0 != 0)
        starts = [frame.inward(plane)]
        if turn < walks:
            starts.append(_sharpest(record, frame, starts[0], 0.2))
        if turn:
            work = record.effort * WORK / 10 / walks
            starts += [w for w, _ in _walk(record, frame, starts, work, 0.0)]
        plane = frame.outward(min(starts, key=frame.errors))
    record.offer(plane)


def _approach(record: Record, sample: WeightedSample) -> Generator[float, None, Plane]:
    """Minimise ever less smoothed counts, until a sample holds all rows within the blur."""
    frame = Frame(sample, record.x0 != 0)
    w = convex_fit(frame)
    plane = frame.outward(w)
    record.offer(plane)
    rivals = _rivals(record, frame, w, record.effort * WORK / 50)
    record.offer(frame.outward(min([_sharpest(record, frame, w, 0.5), *rivals], key=frame.errors)))
    yield 0.2
    blur = float(np.quantile(np.abs(sample.X @ plane.coef + plane.intercept), 0.3))
    for _ in range(8 if 0 < blur < np.inf else 0):
        survey = record.survey(plane, blur)
        yield 0.3 / 8
        w = refit(frame, w, blur, survey)
        plane = frame.outward(w)
        if survey.reach > blur:
            break
        blur /= 3
    return plane


def _rivals(record: Record, frame: Frame, fitted: np.ndarray, work: float) -> list[np.ndarray]:
    if not (frame.narrow and frame.rows.size):
        return []
    found = random_restarts(frame, fitted, work, record.rng)
    return [_sharpest(record, frame, w, 0.1) for w in found]


def _sharpest(record: Record, frame: Frame, w: np.ndarray, share: float) -> np.ndarray:
    steps = np.sqrt(record.effort) * np.clip(3 * len(w), 50, 200)
    for ends, _ in sharpen(frame, w, steps, share, record.rows.n_jobs):
        w = min(w, *ends, key=frame.errors)
    return w


def _walk(
    record: Record, frame: Frame, starts: list[np.ndarray], work: float, enough: float
) -> Steps:
    if frame.narrow:
        yield from anneal(frame, starts, work, enough, record.rng, record.rows.n_jobs)
