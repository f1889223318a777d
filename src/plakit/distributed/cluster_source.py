"""The separability check on rows in partitions. Only the rows that it asks for leave them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from plakit.core.labels import signs_for
from plakit.distributed.partitions import Partitions
from plakit.distributed.shards import Shard, Shards
from plakit.separability.part import Part
from plakit.separability.source import Answer, RowSource


class DistributedSource(RowSource):
    def __init__(self, rows: Shards, signs: Partitions, x0: float) -> None:
        self._rows, self._signs, self.x0 = rows, signs, abs(float(x0))

    def ask(self, question: Callable[..., Answer], *arguments: object) -> list[Answer]:
        ask_part = partial(_ask_part, question, self.x0)
        return self._rows.ask(ask_part, *arguments, each=[self._signs.futures])

    def from_each_part(self, count: int) -> int:
        """Twice its share, so that a round's bytes hardly grow with the number of partitions."""
        return min(count, 256 + 2 * count // len(self._signs))

    def narrowed(self, change: Callable[..., Part], *arguments: object) -> "DistributedSource":
        narrow = partial(_signs_after, change, self.x0)
        signs = self._rows.partitions.map(narrow, *arguments, each=[self._signs.futures])
        return DistributedSource(self._rows, signs, self.x0)


def labelled_source(rows: Shards, x0: float) -> RowSource:
    """With class 1 as +1."""
    return DistributedSource(rows, rows.partitions.map(_second_class), x0)


def _second_class(block: Shard) -> np.ndarray:
    return signs_for(block.codes, 1)


def _ask_part(
    question: Callable[..., Answer], x0: float, block: Shard, signs: np.ndarray, *arguments: object
) -> Answer:
    return question(Part(block.X, signs, x0, block.first, block.codes), *arguments)


def _signs_after(
    change: Callable[..., Part], x0: float, block: Shard, signs: np.ndarray, *arguments: object
) -> np.ndarray:
    return _ask_part(change, x0, block, signs, *arguments).signs
