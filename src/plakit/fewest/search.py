"""The way in: count the start, search, and end at the widest margin."""

from dataclasses import dataclass

import numpy as np

from plakit.core.matrix import Matrix
from plakit.fewest.blas import one_blas_thread
from plakit.fewest.passes import Plane, SearchRows
from plakit.fewest.plans import on_all_rows, on_samples
from plakit.fewest.record import Record
from plakit.fewest.widening import centre
from plakit.support import progress


@dataclass(frozen=True)
class Found:
    intercept: float
    coef: np.ndarray
    errors: float  # the weight of the wrong rows; infinite if Ctrl-C came before any count
    wrong_rows: int  # their number
    interrupted: bool


def fewest_errors(
    X: Matrix,
    signs: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    x0: float = 1.0,
    start: tuple[float, np.ndarray] | None = None,
    effort: float = 1.0,
    seed: int = 0,
    n_jobs: int | None = None,
    lower_bound: float = 0,
) -> Found:
    """The hyperplane with the least weight of errors that the search finds; never above `start`'s.

    Rows of sign 0 are left out, and a row on the hyperplane is an error. The search ends early
    once its errors are down to `lower_bound`, and on Ctrl-C. The margin is that of (x0, x),
    and x0 = 0 means no intercept.

    >>> found = fewest_errors(np.arange(6.0)[:, None], np.int8([-1, -1, -1, 1, 1, -1]))
    >>> found.errors, round(float(-found.intercept / found.coef[0]), 6)
    (1.0, 2.5)
    """
    intercept, coef = start or (0.0, np.zeros(X.shape[1]))
    plane = Plane(float(intercept), np.array(coef, np.float64))
    return search(
        Record(SearchRows(X, signs, weights, n_jobs), plane, x0, effort, seed), lower_bound
    )


def search(record: Record, lower_bound: float) -> Found:
    """Improve on a record's start. The full data is reached only through `record.rows`."""
    record.prove(lower_bound)
    interrupted = False
    try:
        # A proposal that overflows is rejected when its errors are counted.
        with np.errstate(all="ignore"), one_blas_thread():
            record.offer(record.best.plane)
            if not record.settled:
                _follow_plan(record)
            centre(record)
    except KeyboardInterrupt:
        interrupted = True
    plane, tally = record.best
    return Found(plane.intercept, plane.coef, tally.errors, tally.wrong_rows, interrupted)


def _follow_plan(record: Record) -> None:
    plan = on_all_rows if record.rows.fits_one_sample else on_samples
    with progress.task("Searching for fewer errors", 1.0) as advance:
        for share in plan(record):
            advance(share)
            if record.settled:
                break
