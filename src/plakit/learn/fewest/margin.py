"""The last moves: off any row that lies on the plane, and to the middle of the cell."""

import numpy as np

from plakit.learn.fewest.table import Plane, Sample, Table
from plakit.matrix import Matrix, entry_count, scores
from plakit.separability import decide


def widest(X: Matrix, right: np.ndarray, x0: float, effort: float) -> Plane | None:
    """The widest separator of the rows whose sign in `right` is not 0, if one is found in time."""
    limit = max(1, effort) * (3e9 + 200 * entry_count(X))
    found = decide(X, right, x0, work_limit=limit).float_separator()
    return found and Plane(*found)


def widest_on_sample(
    sample: Sample, plane: Plane, x0: float, effort: float
) -> tuple[Plane, float] | None:
    """The widest separator of the sample's rows that `plane` gets right, and their least score."""
    right = sample.signs * (sample.signs * scores(sample.X, plane.coef, plane.intercept) > 0)
    if not right.any() or (wider := widest(sample.X, right, x0, effort)) is None:
        return None
    margins = right * scores(sample.X, wider.coef, wider.intercept)
    return wider, margins[right != 0].min()


def nudges(table: Table, plane: Plane, gap: float, fit_intercept: bool) -> list[Plane]:
    """The plane moved a little each way: rows on it take a side, and rows `gap` away keep theirs."""
    step = gap / 2 if np.isfinite(gap) else 1.0
    if fit_intercept:
        return [Plane(plane.intercept + side * step, plane.coef) for side in (1, -1)]
    turn = np.random.default_rng(0).standard_normal(table.n_features)
    reach = max(np.abs(margins).max() for _, margins in table.margins(Plane(0.0, turn)))
    return [Plane(0.0, plane.coef + side * step / (reach or 1) * turn) for side in (1, -1)]
