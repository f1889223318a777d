"""The way in for a matrix and signs. Users' data comes through `workflows.checking`."""

import numpy as np

from plakit.core.matrix import Matrix
from plakit.separability.decision import Decision
from plakit.separability.part import Part
from plakit.separability.source import LocalSource, RowSource
from plakit.separability.work import WORK_LIMIT


def decide(
    X: Matrix,
    signs: np.ndarray,
    x0: float,
    *,
    work_limit: float = WORK_LIMIT,
    hint: tuple[float, np.ndarray] | None = None,
) -> Decision:
    """The decision on finite X, whose rows have int8 signs of +1, -1, or 0 to be left out.

    x0 is 0 for no intercept. `work_limit` counts multiply-adds, as `work` explains. `hint` is an
    (intercept, coef) that may separate, and costs one pass to try. The decision reads X again
    when asked for more, so X must not change while it is in use.
    """
    return decide_source(source_of(X, signs, x0), work_limit, hint)


def source_of(X: Matrix, signs: np.ndarray, x0: float) -> RowSource:
    return LocalSource(Part(X, np.array(signs, np.int8), abs(float(x0))))


def decide_source(
    source: RowSource, work_limit: float, hint: tuple[float, np.ndarray] | None = None
) -> Decision:
    """`decide`, wherever the rows are."""
    guess = hint and np.append(hint[0] / source.x0 if source.x0 else 0.0, hint[1])
    return Decision(source, work_limit, guess)
