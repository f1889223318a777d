"""Scores of rows by models that did not see them."""

import math
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from plakit.core.labels import stratified_folds
from plakit.core.matrix import as_matrix
from plakit.core.problem import Problem
from plakit.core.ties import predicted_codes
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.support.threads import map_threads

FOLDS = 4
_ENOUGH_ROWS = 5000  # so many held-out rows fix an error rate to about half a point


def can_fold(codes: np.ndarray) -> bool:
    """Whether each fold can have four rows, and a row of two of the classes."""
    return len(codes) >= 4 * FOLDS and int((np.bincount(codes) >= FOLDS).sum()) >= 2


class Folds:
    """Of a problem's rows. `rows` are those that are held out, fold after fold."""

    def __init__(self, problem: Problem, settings: Settings, every_row: bool = False) -> None:
        codes, self._settings = problem.codes, settings
        counted = np.flatnonzero(codes >= 0)
        fold_of = stratified_folds(codes[counted], FOLDS, settings.random_state)
        used = FOLDS if every_row else min(FOLDS, math.ceil(_ENOUGH_ROWS * FOLDS / len(counted)))
        self.parts = [counted[fold_of == k] for k in range(used)]
        self.rows = np.concatenate(self.parts)
        self.codes = codes[self.rows]
        self.weights = (
            problem.row_weights[self.rows] if len(problem.row_weights) else np.ones(len(self.rows))
        )

    def scores(
        self, problem: Problem, learners: Sequence[Callable[[Problem], Linear]]
    ) -> np.ndarray:
        """[learner, held-out row, weight vector], each fold's in units of its typical score."""

        def held_out(job: tuple[Callable[[Problem], Linear], np.ndarray]) -> np.ndarray:
            learner, rows = job
            scores = learner(problem.without(rows)).scores(as_matrix(problem.X[rows]))
            return (scores / typical(scores)).astype(np.float32)

        found = map_threads(held_out, product(learners, self.parts), self._settings.n_jobs)
        return np.concatenate(found).reshape(len(learners), len(self.rows), -1)

    def wrong(self, scores: np.ndarray) -> np.ndarray:
        return predicted_codes(scores, self._settings.ties) != self.codes

    def best(self, wrong: np.ndarray, choose: Callable[[np.ndarray], int]) -> tuple[int, float]:
        """The learner that `choose` picks by their errors, and the error rate to expect of it.

        Its own errors would flatter it, since they are why it was picked. So each quarter of the
        rows is counted under the learner that the other three would have picked.
        """
        places, costs = np.arange(len(self.rows)), wrong * self.weights
        quarters, total = places * FOLDS // len(places), costs.sum(axis=1)
        picks = [choose(total - costs[:, quarters == k].sum(axis=1)) for k in range(FOLDS)]
        return choose(total), float(wrong[np.take(picks, quarters), places].mean())


def typical(scores: np.ndarray) -> float:
    """The size of a model's scores, by which those of different runs can be compared."""
    spread = scores if scores.shape[1] == 1 else scores - scores.mean(axis=1, keepdims=True)
    sizes = np.sort(np.abs(spread).mean(axis=1))
    return float(sizes[: len(sizes) - len(sizes) // 20].mean()) or 1.0  # less any wild rows
