"""The last moves: off any row that lies on the plane, and to the middle of the cell."""

import numpy as np

from plakit.learn.fewest.record import Record
from plakit.learn.fewest.table import Plane, Sample, Table
from plakit.matrix import Matrix, entry_count, scores
from plakit.separability import decide


def centre(record: Record) -> None:
    """Either move may put more rows right, and then the widest margin is another."""
    for _ in range(8):
        _step_off_rows(record)
        errors = record.best.tally.errors
        some_are_right = np.isfinite(record.best.tally.gap)
        if some_are_right and not (record.near and _widen_on_sample(record, record.near)):
            _widen(record)
        _step_off_rows(record)
        if record.best.tally.errors == errors:
            break


def _widen(record: Record) -> None:
    right = record.table.right_signs(record.best.plane)
    if wider := _widest(record, record.table.X, right):
        record.offer(wider)


def _widen_on_sample(record: Record, near: Sample) -> bool:
    """The rows that fix the margin are nearly always in the sample, and one pass tells."""
    plane, tally = record.best
    right = near.signs * (near.signs * scores(near.X, plane.coef, plane.intercept) > 0)
    if not right.any() or (wider := _widest(record, near.X, right)) is None:
        return False
    gap = np.abs(scores(near.X, wider.coef, wider.intercept))[right != 0].min()
    checked = record.table.tally(wider)
    if checked.errors > tally.errors or (checked.errors == tally.errors and checked.gap < gap):
        return False
    record.offer(wider, checked)
    return True


def _widest(record: Record, X: Matrix, right: np.ndarray) -> Plane | None:
    """The widest separator of the rows of nonzero sign in `right`, or the widest found in time."""
    limit = max(1, record.effort) * (2e9 + 200 * entry_count(X))
    found = decide(X, right, record.x0, work_limit=limit, hint=record.best.plane).float_separator()
    return Plane(*found) if found else None


def _step_off_rows(record: Record) -> None:
    plane, tally = record.best
    if tally.touches:
        for moved in _nudges(record.table, plane, tally.gap, record.x0 != 0):
            if (checked := record.table.tally(moved)).errors < tally.errors:
                record.offer(moved, checked)


def _nudges(table: Table, plane: Plane, gap: float, fit_intercept: bool) -> list[Plane]:
    """The plane moved a little each way: rows on it take a side, and the right ones keep theirs."""
    step = gap / 2 if np.isfinite(gap) else 1.0
    if fit_intercept:
        return [Plane(plane.intercept + side * step, plane.coef) for side in (1, -1)]
    turn = np.random.default_rng(0).standard_normal(table.n_features)
    reach = max(np.abs(margins).max() for _, margins in table.margins(Plane(0.0, turn)))
    return [Plane(0.0, plane.coef + side * step / (reach or 1) * turn) for side in (1, -1)]
