"""The separability check on rows in partitions. Only the rows that it asks for leave them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from plakit.core.labels import signs_for
from plakit.distributed.partitions import Partitions
from plakit.distributed.shards import Shard, Shards
from plakit.separability import verifier
from plakit.separability.deciding import provable_matrix, require_work_limit, verdicts_by_class
from plakit.separability.decision import Decision
from plakit.separability.part import Part
from plakit.separability.source import Answer, RowSource


class DistributedSource(RowSource):
    def __init__(self, rows: Shards, signs: Partitions, x0: float) -> None:
        self._rows, self._signs, self.x0 = rows, signs, abs(float(x0))

    def ask(self, question: Callable[..., Answer], *arguments: Any) -> list[Answer]:
        ask_part = partial(_ask_part, question, self.x0)
        return self._rows.ask(ask_part, *arguments, each=[self._signs.futures])

    def from_each_part(self, count: int) -> int:
        """Twice its share, so that a round's bytes hardly grow with the number of partitions."""
        return min(count, 256 + 2 * count // len(self._signs))

    def narrowed(self, change: Callable[..., Part], *arguments: Any) -> "DistributedSource":
        narrow = partial(_signs_after, change, self.x0)
        signs = self._rows.blocks.map(narrow, *arguments, each=[self._signs.futures])
        return DistributedSource(self._rows, signs, self.x0)


def check_separability(X: Any, y: Any, fit_intercept: bool, work_limit: float) -> Any:
    """For a Dask array or data frame."""
    from plakit.distributed.collections import distributed_rows

    require_work_limit(work_limit)
    rows, classes = distributed_rows(X, y, to_matrix=provable_matrix)
    x0 = 1.0 if fit_intercept else 0.0
    return verdicts_by_class(classes, lambda code: _decide(rows, code, x0, work_limit))


def decide_class(dataset: Any, code: int, work_limit: float) -> Decision:
    """For `check_dataset`, on a `DistributedDataset`."""
    return _decide(dataset.shards, code, dataset.x0, work_limit)


def digest(rows: Shards, codes: Any) -> int:
    """`verifier.digest`. The blocks have their own codes."""
    return sum(rows.ask(_digest)) % 2**256


def _decide(rows: Shards, code: int, x0: float, work_limit: float) -> Decision:
    return Decision(DistributedSource(rows, rows.blocks.map(_against_rest, code), x0), work_limit)


def _against_rest(block: Shard, positive: int) -> np.ndarray:
    return signs_for(block.codes, positive)


def _ask_part(
    question: Callable[..., Answer], x0: float, block: Shard, signs: np.ndarray, *arguments: Any
) -> Answer:
    return question(Part(block.X, signs, x0, block.first), *arguments)


def _signs_after(change: Callable[..., Part], *arguments: Any) -> np.ndarray:
    return _ask_part(change, *arguments).signs


def _digest(block: Shard) -> int:
    return verifier.digest(block.X, block.codes, block.first)
