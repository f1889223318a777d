"""Labelled rows in partitions, numbered from 0 across all of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from dask.sizeof import sizeof
from numpy.typing import ArrayLike

from plakit.core.matrix import Matrix
from plakit.core.problem import Problem
from plakit.distributed.partitions import Each, Partitions
from plakit.learn.backends import Answer
from plakit.support.errors import RowError


@dataclass
class Shard:
    """One partition, on its worker."""

    X: Matrix
    codes: np.ndarray
    first: int  # the number of its first row
    weights: np.ndarray | None = None
    lines: np.ndarray | None = None  # in its file
    classes: np.ndarray = field(default_factory=lambda: np.empty(0))  # its own, as first loaded
    prepared: dict[str, Problem] = field(default_factory=dict, init=False)  # a cache

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"prepared": {}}

    def __sizeof__(self) -> int:
        """The scheduler goes by this when it weighs moving a task to another worker."""
        return sizeof([self.X, self.codes, self.weights, self.lines])


@dataclass(frozen=True)
class Shards:
    """All the partitions, as the client knows them."""

    partitions: Partitions  # none is empty
    firsts: np.ndarray  # of the partitions
    shape: tuple[int, int]
    entries: int  # the cost of a pass
    totals: np.ndarray  # the weight of each class (across) in each shard (down)
    view: Callable[[Shard], object] | None = None

    @classmethod
    def of(
        cls,
        partitions: Partitions,
        lengths: Sequence[int],
        width: int,
        entries: int,
        totals: ArrayLike,
    ) -> "Shards":
        shape = int(sum(lengths)), width
        rows = cls(
            partitions, np.array(first_rows(lengths)), shape, entries, np.array(totals, float)
        )
        return rows.among(np.flatnonzero(lengths).tolist())

    def among(self, places: list[int]) -> "Shards":
        """With only these partitions to ask."""
        if len(places) == len(self.partitions):
            return self
        partitions, firsts, totals = (
            self.partitions.take(places),
            self.firsts[places],
            self.totals[places],
        )
        return replace(self, partitions=partitions, firsts=firsts, totals=totals)

    def seen_as(self, view: Callable[[Shard], object]) -> "Shards":
        """The same rows, where `ask` and `map` give their function `view(shard)`."""
        return replace(self, view=view)

    def ask(self, question: Callable[..., Answer], *given: object, each: Each = ()) -> list[Answer]:
        """`Partitions.ask`, with rows in messages given their numbers in the whole."""
        return self.partitions.ask(partial(_on_shard, question, self.view), *given, each=each)

    def map(self, change: Callable[..., object], *given: object, each: Each = ()) -> Partitions:
        return self.partitions.map(partial(_on_shard, change, self.view), *given, each=each)

    def partition_of(self, rows: ArrayLike) -> np.ndarray:
        return np.searchsorted(self.firsts, rows, "right") - 1


def class_totals(shard: Shard, n_classes: int) -> np.ndarray:
    return np.bincount(shard.codes, shard.weights, n_classes)


def first_rows(lengths: Sequence[int]) -> list[int]:
    return np.cumsum([0, *lengths])[:-1].tolist()


def _on_shard(
    function: Callable[..., Answer],
    view: Callable[[Shard], object] | None,
    shard: Shard,
    *arguments: object,
) -> Answer:
    with numbered_from(shard.first):
        return function(view(shard) if view else shard, *arguments)


@contextmanager
def numbered_from(first: int) -> Iterator[None]:
    try:
        yield
    except RowError as error:
        raise error.shifted(first) from None
