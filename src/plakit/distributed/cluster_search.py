"""The search for the fewest errors works on bounded samples, and counts on all the rows.

Each partition has `SearchRows` of its own. It draws its share of a sample, and weighs each row by
the rows that it stands in for. So the shares only need joining.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING

import numpy as np

from plakit.core.problem import Problem
from plakit.distributed.cluster_source import DistributedSource
from plakit.fewest.passes import (
    Neighbourhood,
    Plane,
    SearchData,
    SearchRows,
    Tally,
    WeightedSample,
    rows_in_a_sample,
    widest_separator,
)
from plakit.learn.backends import Answer, LocalBackend
from plakit.separability.gathering import stacked

if TYPE_CHECKING:
    from plakit.distributed.cluster_backend import DistributedBackend


class DistributedSearchRows(SearchData):
    def __init__(self, backend: "DistributedBackend", n_jobs: int | None) -> None:
        self._backend, self.n_jobs, self.n_features = backend, n_jobs, backend.shape[1]
        counts = backend.problems.ask(_count)
        size, total = rows_in_a_sample(backend.shape, backend.shards.entries), max(1, sum(counts))
        self.fits_one_sample = total <= size
        self._shares = [-(-count * size // total) for count in counts]

    def tally(self, plane: Plane) -> Tally:
        return reduce(Tally.merged, self._ask(SearchRows.tally, plane))

    def lightest(self) -> float:
        return min(self._ask(SearchRows.lightest))

    def largest_score(self, plane: Plane) -> float:
        return max(self._ask(SearchRows.largest_score, plane))

    def widest(self, plane: Plane, x0: float, effort: float) -> Plane | None:
        right = partial(_ask_rows, SearchRows.right_signs)
        signs = self._backend.problems.map(right, plane, each=[self._shares])
        return widest_separator(DistributedSource(self._backend.shards, signs, x0), plane, effort)

    def sample(self, rng: np.random.Generator) -> WeightedSample:
        return _joined(self._ask(SearchRows.sample, each=[rng.spawn(len(self._shares))]))

    def survey(self, rng: np.random.Generator, plane: Plane, blur: float) -> Neighbourhood:
        surveys = self._ask(SearchRows.survey, plane, blur, each=[rng.spawn(len(self._shares))])
        tallies, samples, reaches, slopes = zip(*surveys, strict=True)
        tally, slope = reduce(Tally.merged, tallies), np.sum(slopes, axis=0)
        return Neighbourhood(tally, _joined(samples), min(reaches), slope)

    def _ask(
        self,
        question: Callable[..., Answer],
        *arguments: object,
        each: Sequence[Sequence[object]] = (),
    ) -> list[Answer]:
        ask_rows = partial(_ask_rows, question)
        return self._backend.problems.ask(ask_rows, *arguments, each=[self._shares, *each])


def _count(problem: Problem) -> int:
    return int(np.count_nonzero(problem.labels))


def _ask_rows(
    question: Callable[..., Answer], problem: Problem, share: int, *arguments: object
) -> Answer:
    with np.errstate(all="ignore"):  # as in the search itself
        return question(LocalBackend(problem, 1).search_rows(share), *arguments)


def _joined(samples: Sequence[WeightedSample]) -> WeightedSample:
    blocks, signs, weights, whole = zip(*samples, strict=True)
    return WeightedSample(
        stacked(blocks), np.concatenate(signs), np.concatenate(weights), all(whole)
    )
