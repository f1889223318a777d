"""Whole-matrix passes: exact scores, and the largest entry."""

import numpy as np

from plakit.loops.jit import compiled_lean
from plakit.loops.rows import Rows, row_dot


@compiled_lean
def fill_scores(
    rows: Rows, coef: np.ndarray, intercept: np.ndarray, out: np.ndarray, start: int, stop: int
) -> None:
    """out[i, c] = the score of row i under weight vector c, for rows start to stop."""
    for i in range(start, stop):
        for c in range(len(intercept)):
            out[i, c] = row_dot(rows, i, coef[c]) + intercept[c]
