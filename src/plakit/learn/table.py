"""Long runs on few, wide rows: keep every row's score up to date instead of computing it.

An update adds one row of a table of all the rows' dot products. The kept scores are only estimates,
held to the same kind of rounding bound as any other, so the updates do not change.
"""

import numpy as np

from plakit.loops.rules import Binary
from plakit.loops.storage import Tabled
from plakit.problem import Problem, new_weights

MOST_ROWS = 500  # a table of 2 MB
FEWEST_VISITS = 1 << 21  # shorter runs would not repay compiling the loop once more


def pays(problem: Problem, rule: Binary, update_rate: float) -> bool:
    n, d = problem.X.shape
    return (
        isinstance(problem.rows, np.ndarray)
        and n <= MOST_ROWS
        and update_rate * n < d - 8
        and problem.n_vectors == 1
        and len(rule.lag) == 0
        and 1e-100 < problem.extent < 1e100  # the products neither overflow nor vanish
    )


def refreshed(table: Tabled | None, problem: Problem, weights: np.ndarray) -> Tabled:
    """With scores computed anew, so that their drift starts from nothing."""
    X = problem.X.astype(np.float64, copy=False)
    n, d = X.shape
    if table is None:
        table = Tabled(problem.rows, X @ X.T, new_weights(1, n)[0], (n, d))  # type: ignore[arg-type]
    with np.errstate(all="ignore"):  # the loop finds overflow itself
        table.dots[:n] = X @ weights[0, :d]
    return table
