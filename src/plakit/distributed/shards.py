"""Labelled rows in partitions, numbered from 0 across all of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from dask.sizeof import sizeof

from plakit.core.matrix import Matrix
from plakit.distributed.partitions import Partitions
from plakit.support.errors import RowError


@dataclass
class Shard:
    """One partition, on its worker."""

    X: Matrix
    codes: np.ndarray
    first: int  # the number of its first row
    weights: np.ndarray | None = None
    lines: np.ndarray | None = None  # in its file
    classes: Any = None  # those that `codes` stand for, in a block from a Dask collection
    prepared: dict[Any, Any] = field(default_factory=dict, init=False)  # a cache

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"prepared": {}}

    def __sizeof__(self) -> int:
        """The scheduler goes by this when it weighs moving a task to another worker."""
        return sizeof([self.X, self.codes, self.weights, self.lines])


@dataclass(frozen=True)
class Shards:
    """It stands in for a matrix as far as `shape` goes."""

    blocks: Partitions  # none is empty
    firsts: np.ndarray  # of the blocks
    shape: tuple[int, int]
    entries: int  # the cost of a pass
    totals: np.ndarray  # the weight of each class (across) in each block (down)

    @classmethod
    def of(
        cls, blocks: Partitions, lengths: Sequence[int], width: int, entries: int, totals: Any
    ) -> "Shards":
        shape = int(sum(lengths)), width
        rows = cls(blocks, np.array(first_rows(lengths)), shape, entries, np.array(totals, float))
        return rows.among(np.flatnonzero(lengths).tolist())

    def among(self, places: list[int]) -> "Shards":
        """With only these blocks to ask."""
        if len(places) == len(self.blocks):
            return self
        blocks, firsts, totals = self.blocks.take(places), self.firsts[places], self.totals[places]
        return replace(self, blocks=blocks, firsts=firsts, totals=totals)

    def ask(
        self, question: Callable[..., Any], *arguments: Any, each: Sequence[Sequence[Any]] = ()
    ) -> list[Any]:
        """`Partitions.ask`, with rows in messages given their numbers in the whole."""
        return self.blocks.ask(partial(_ask_block, question), *arguments, each=each)

    def block_of(self, rows: Any) -> Any:
        return np.searchsorted(self.firsts, rows, "right") - 1


def first_rows(lengths: Sequence[int]) -> list[int]:
    return np.cumsum([0, *lengths])[:-1].tolist()


def _ask_block(question: Callable[..., Any], block: Shard, *arguments: Any) -> Any:
    with numbered_from(block.first):
        return question(block, *arguments)


@contextmanager
def numbered_from(first: int) -> Iterator[None]:
    try:
        yield
    except RowError as error:
        raise error.shifted(first) from None
