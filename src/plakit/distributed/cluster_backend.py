"""What the drivers of `learn` need of a `Problem`, for rows in partitions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from plakit.core.matrix import overflow_error, row_blocks
from plakit.core.problem import Problem
from plakit.distributed.partitions import Partitions
from plakit.distributed.shards import Shard, Shards
from plakit.learn.pocket import row_costs
from plakit.learn.settings import Settings
from plakit.learn.training import balanced_weights, weighted_problem
from plakit.loops.rules import run_count_mistakes

_CACHED_ENTRIES = 1 << 17  # rows that every candidate of a batch reads while they are in cache


@dataclass(frozen=True)
class Recipe:
    """How a worker gets from its block to its `Problem`."""

    n_classes: int
    settings: Settings
    positive: int | None = None  # the class that is set against the rest

    def problem(self, block: Shard) -> Problem:
        settings = self.settings
        key = repr((settings.class_weight, settings.multiclass))
        if (whole := block.prepared.get(key)) is None:
            whole = weighted_problem(block.X, block.codes, self.n_classes, settings, block.weights)
            block.prepared = {key: whole}
        return whole if self.positive is None else whole.against_rest(self.positive)


@dataclass(frozen=True)
class DistributedProblem:
    X: Shards
    recipe: Recipe

    @classmethod
    def of(cls, rows: Shards, n_classes: int, settings: Settings) -> "DistributedProblem":
        if settings.class_weight == "balanced":
            by_class = balanced_weights(rows.totals.sum(axis=0))
            settings = replace(settings, class_weight=by_class.tolist())
        totals = rows.totals
        if settings.class_weight is not None and (n_classes == 2 or settings.multiclass == "joint"):
            totals = totals * settings.class_weight
        # Blocks of no weight are left out. If that is all of them, one is kept to say so.
        weighty = np.flatnonzero(totals.any(axis=1)).tolist() or [0]
        return cls(rows.among(weighty), Recipe(n_classes, settings))

    @property
    def n_vectors(self) -> int:
        recipe = self.recipe
        return 1 if recipe.n_classes == 2 or recipe.positive is not None else recipe.n_classes

    @property
    def visit_work(self) -> int:
        return (self.X.entries // self.X.shape[0] + 8) * self.n_vectors

    def against_rest(self, positive: int) -> "DistributedProblem":
        if self.n_vectors == 1:
            return self
        return replace(self, recipe=replace(self.recipe, positive=positive))

    def map(
        self, change: Callable[..., Any], *arguments: Any, each: Sequence[Sequence[Any]] = ()
    ) -> Partitions:
        """`Partitions.map` of each block's `Problem`."""
        return self.X.blocks.map(partial(_ask_problem, change, self.recipe), *arguments, each=each)

    def ask(
        self, question: Callable[..., Any], *arguments: Any, each: Sequence[Sequence[Any]] = ()
    ) -> list[Any]:
        """`Partitions.ask` of each block's `Problem`."""
        return self.X.ask(partial(_ask_problem, question, self.recipe), *arguments, each=each)

    def count_errors(
        self, weights: np.ndarray, x0: float, ties: str, n_jobs: int | None = None
    ) -> int:
        return sum(self.ask(Problem.count_errors, weights, x0, ties))

    def standings(self, batch: Sequence[np.ndarray], x0: float, ties: str) -> np.ndarray:
        """A row of (errors, their weighted cost) for each of the weights, in one pass."""
        return np.sum(self.ask(_standings, batch, x0, ties), axis=0)


def _ask_problem(question: Callable[..., Any], recipe: Recipe, block: Shard, *rest: Any) -> Any:
    return question(recipe.problem(block), *rest)


def _standings(problem: Problem, batch: Sequence[np.ndarray], x0: float, ties: str) -> np.ndarray:
    costs, standings = row_costs(problem), np.zeros((len(batch), 2))
    rules = [problem.rule(weights, x0, ties) for weights in batch]
    for span in row_blocks(problem.X, max(_CACHED_ENTRIES, 16 * batch[0].size)):
        counts = np.array([run_count_mistakes(problem.rows, rule, costs, *span) for rule in rules])
        if counts.min() < 0:
            raise overflow_error()
        standings += counts
    # Each block's costs are in a unit of its own.
    standings[:, 1] = np.ldexp(standings[:, 1], math.frexp(problem.largest_weight)[1])
    return standings
