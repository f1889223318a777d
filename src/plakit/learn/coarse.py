"""Ruling out Pocket's candidates on a 16-bit copy of large dense rows, at half the arithmetic.

A row counts as wrong only if rounding cannot explain its score, so the pocket does not change.
"""

import math
from functools import partial

import numpy as np

from plakit.core.matrix import map_blocks
from plakit.core.problem import Problem
from plakit.loops import candidates, sketch
from plakit.loops.rules import Rule
from plakit.loops.storage import Pairs
from plakit.support import memory
from plakit.support.threads import on_worker

FEWEST_ENTRIES = 1 << 20  # on fewer, rounding the candidates takes too much of what is saved
_COLUMNS = range(16, 1 << 14)  # narrower rows gain little, and wider ones are rounded too coarsely
# Of a rounded row or candidate, at most. Their product is then below 2^30, as the intercept is.
_LENGTH = 32_000


class CoarseRows:
    def __init__(self, problem: Problem, n_jobs: int | None) -> None:
        X = np.asarray(problem.X)
        n, d = X.shape

        def longest(start: int, stop: int) -> float:
            return math.sqrt(np.einsum("ij,ij->i", X[start:stop], X[start:stop], dtype=float).max())

        self._n_features, self._unit = d, max(map_blocks(longest, X, n_jobs)) / _LENGTH
        levels = np.zeros((n, d + d % 2), np.int16)
        map_blocks(
            partial(sketch.fill_sketch, np.asarray(problem.rows), self._unit, levels), X, n_jobs
        )
        pairs = levels.view(np.int32)
        self._rows = Pairs(pairs, (n, pairs.shape[1]))
        self._credit = 8  # batches that may still get past it, beyond those that it has ruled out

    @staticmethod
    def suit(problem: Problem) -> bool:
        X = problem.X
        return (
            isinstance(X, np.ndarray)
            and X.size >= FEWEST_ENTRIES
            and X.shape[1] in _COLUMNS
            and 1e-100 < problem.extent < 1e100  # scores neither overflow nor vanish
            and not on_worker()  # runs on threads would each make their own
            and memory.fits_in_memory(2 * X.size)
        )

    def rule_out(
        self, weights: np.ndarray, rule: Rule, costs: np.ndarray, suspects: np.ndarray, cost: int
    ) -> bool:
        """Whether each row of `weights`, a batch at most, surely costs more than `cost`."""
        if self._credit <= 0:
            return False  # on columns of very different sizes, rounding hides most errors
        d, n_pairs = self._n_features, self._rows.shape[1]
        weights = weights.take(range(candidates.BATCH), axis=0, mode="clip")
        with np.errstate(all="ignore"):
            scales = _LENGTH / np.linalg.norm(weights[:, :d], axis=1)
            intercepts = weights[:, -1] * rule.x0 * (scales / self._unit)
        if not (1e-100 < scales.min() <= scales.max() < 1e100 and abs(intercepts).max() < 2**30):
            return False
        space = candidates.Workspace.like(rule.weights, n_pairs)
        table = space.table.view(np.int32)
        levels = np.rint(weights[:, : 2 * n_pairs] * scales[:, None]).astype(np.int16)
        table[:-1], table[-1], space.bounds[:] = levels.view(np.int32).T, intercepts, 0
        # Rounding moves a row, or a candidate, by at most sqrt(d) / 2. The rest is to spare.
        error = 1.01 * _LENGTH * math.sqrt(d) + d
        candidates.run_bound_costs(
            self._rows, rule, costs, suspects, error, cost + 1, space._replace(table=table)
        )
        is_out = bool(space.bounds.min() > cost)
        self._credit += 1 if is_out else -1
        return is_out
