"""The protocols of `learn.backends`, for rows in partitions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from plakit.core.matrix import as_matrix
from plakit.core.problem import Problem
from plakit.data import BaseDataset
from plakit.distributed.cluster_search import DistributedSearchRows
from plakit.distributed.cluster_source import DistributedSource
from plakit.distributed.mixed_pocket import run_mixed_pocket
from plakit.distributed.mixing import MixedRun
from plakit.distributed.readers import DistributedDataset
from plakit.distributed.shards import Shard, Shards
from plakit.distributed.stratify import stratified
from plakit.learn.backends import Answer, Backend, Examples, LocalExamples, class_weights
from plakit.learn.fit import Fit, PocketFit
from plakit.learn.settings import Settings
from plakit.learn.start import Start, State
from plakit.loops.rows import read_only
from plakit.separability.gathering import stacked


@dataclass(frozen=True)
class DistributedExamples(Examples):
    shards: Shards
    n_classes: int

    @classmethod
    def of(cls, dataset: BaseDataset) -> "DistributedExamples":
        assert isinstance(dataset, DistributedDataset)
        return cls(dataset.shards, len(dataset.classes))

    def ask(self, question: Callable[[LocalExamples], Answer]) -> list[Answer]:
        return self.shards.seen_as(partial(_examples, self.n_classes)).ask(question)

    def train(self, settings: Settings, start: Start = None) -> Fit:
        shards = self.shards
        if len(shards.partitions) == 1 or self.n_classes < 2:
            # With nothing to mix, the worker does as one machine would, refusals included.
            alone = replace(self, shards=shards.among([0]))
            return alone.ask(partial(_train_alone, settings, start))[0]
        if settings.averages:
            shards = stratified(shards)
        weighted, totals = settings, shards.totals
        if (by_class := class_weights(self, settings)) is not None:
            weighted = replace(settings, class_weight=by_class.tolist())
            if self.n_classes == 2 or settings.multiclass == "joint":
                totals = totals * by_class
        # Shards of no weight are left out. If that is all of them, one is kept to say so.
        shards = shards.among(np.flatnonzero(totals.any(axis=1)).tolist() or [0])
        backend = DistributedBackend(shards, _ProblemRecipe(self.n_classes, weighted))
        return settings.traits.driver(backend, settings, start)


@dataclass(frozen=True)
class _ProblemRecipe:
    """How a worker gets from its shard to its `Problem`."""

    n_classes: int
    settings: Settings
    positive: int | None = None  # the class that is set against the rest

    def problem(self, shard: Shard) -> Problem:
        settings = self.settings
        key = repr((settings.class_weight, settings.multiclass))
        if (whole := shard.prepared.get(key)) is None:
            whole = _examples(self.n_classes, shard).problem(settings)
            shard.prepared = {key: whole}
        return whole if self.positive is None else whole.against_rest(self.positive)


@dataclass
class DistributedBackend(Backend):
    shards: Shards
    recipe: _ProblemRecipe
    affordable_passes: float = 20  # a round costs at least 10 ms, and mixing converges slowly

    @property
    def problems(self) -> Shards:
        return self.shards.seen_as(self.recipe.problem)

    @property
    def shape(self) -> tuple[int, int]:
        return self.shards.shape

    @property
    def n_vectors(self) -> int:
        recipe = self.recipe
        return 1 if recipe.n_classes == 2 or recipe.positive is not None else recipe.n_classes

    @property
    def visit_work(self) -> int:
        return (self.shards.entries // self.shape[0] + 8) * self.n_vectors

    def against_rest(self, positive: int) -> "DistributedBackend":
        if self.n_vectors == 1:
            return self
        return replace(self, recipe=replace(self.recipe, positive=positive))

    def run(self, settings: Settings, start: State) -> MixedRun:
        return MixedRun(self, settings, start)

    def pocket(self, settings: Settings, start: State) -> PocketFit:
        return run_mixed_pocket(self, settings, start)

    def count_errors(self, weights: np.ndarray, x0: float, ties: str) -> int:
        return sum(self.problems.ask(Problem.count_errors, weights, x0, ties))

    def standings(self, batch: list[np.ndarray], x0: float, ties: str) -> np.ndarray:
        return np.sum(self.problems.ask(Problem.standings, batch, x0, ties), axis=0)

    def source(self, x0: float) -> DistributedSource:
        return DistributedSource(self.shards, self.problems.map(_signs), x0)

    def search_rows(self) -> DistributedSearchRows:
        return DistributedSearchRows(self, self.recipe.settings.n_jobs)

    def portion(self, k: int = 0, count: int = 1) -> Problem:
        parts = self.problems.ask(_portion, k, count)
        joined = parts[0]._replace(
            labels=np.concatenate([part.labels for part in parts]),
            row_weights=read_only(np.concatenate([part.row_weights for part in parts])),
            largest_weight=max(part.largest_weight for part in parts),
        )
        return joined.with_rows(as_matrix(stacked([part.X for part in parts])))


def _examples(n_classes: int, shard: Shard) -> LocalExamples:
    return LocalExamples(shard.X, shard.codes, n_classes, shard.weights)


def _train_alone(settings: Settings, start: Start, examples: LocalExamples) -> Fit:
    return examples.train(settings, start).without_data()


def _signs(problem: Problem) -> np.ndarray:
    return problem.labels


def _portion(problem: Problem, k: int, count: int) -> Problem:
    """Without the loops' view of the rows, which would be sent as a second copy."""
    return problem.portion(k, count)._replace(rows=np.empty(0))
