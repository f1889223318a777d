"""The last moves: off any row that lies on the plane, and to the middle of the cell."""

import numpy as np

from plakit.fewest.passes import Plane, SearchData, SearchRows
from plakit.fewest.record import Record


def centre(record: Record) -> None:
    """Either move may put more rows right, which changes the widest margin. So repeat them."""
    for _ in range(8):
        step_off_rows(record)
        errors = record.best.tally.errors
        if np.isfinite(record.best.tally.gap):  # some rows are right
            _widen(record)
        step_off_rows(record)
        if record.best.tally.errors == errors:
            break


def _widen(record: Record) -> None:
    plane, tally = record.best
    if near := record.near:  # it nearly always has the rows that fix the margin, and one pass tells
        few = SearchRows(near.X, near.signs, None, record.rows.n_jobs)
        if wider := few.widest(plane, record.x0, record.effort):
            checked = record.rows.tally(wider)
            if (checked.errors, -checked.gap) <= (tally.errors, -few.tally(wider).gap):
                record.offer(wider, checked)
                return
    if wider := record.rows.widest(plane, record.x0, record.effort):
        record.offer(wider)


def step_off_rows(record: Record) -> None:
    plane, tally = record.best
    if tally.touches:
        for moved in _nudges(record.rows, plane, tally.gap, record.x0 != 0):
            if (checked := record.rows.tally(moved)).errors < tally.errors:
                record.offer(moved, checked)


def _nudges(rows: SearchData, plane: Plane, gap: float, fit_intercept: bool) -> list[Plane]:
    """The plane moved a little each way: rows on it take a side, and the right ones keep theirs."""
    step = gap / 2 if np.isfinite(gap) else 1.0
    if fit_intercept:
        return [Plane(plane.intercept + side * step, plane.coef) for side in (1, -1)]
    turn = np.random.default_rng(0).standard_normal(rows.n_features)
    reach = rows.largest_score(Plane(0.0, turn))
    return [Plane(0.0, plane.coef + side * step / (reach or 1) * turn) for side in (1, -1)]
