"""Gives every partition its share of each class.

A pass over rows of one class learns only to predict that class, and a mean of such passes is poor.
"""

import math
from dataclasses import replace

import numpy as np

from plakit.core.matrix import as_matrix, largest_magnitude
from plakit.distributed.partitions import Partitions
from plakit.distributed.shards import Shard, Shards, class_totals
from plakit.separability.gathering import stacked

_GROUP = 16  # partitions that exchange rows; the number of tasks grows with its square
_UNEVEN = 0.1  # the share of a class's rows that may be out of place at no cost in accuracy


def stratified(shards: Shards) -> Shards:
    """The same rows, in as many partitions. If they had to be moved, they lose their numbers."""
    if not _is_uneven(shards.totals, shards.shape[0]):
        return shards
    shards.ask(_check)
    client, futures = shards.partitions.client, list(shards.partitions.futures)
    stride = math.ceil(len(futures) / _GROUP)
    # Each stage takes its groups across those of the last, until every partition has met all.
    for _ in range(math.ceil(math.log(len(futures), _GROUP))):
        groups, futures = [futures[first::stride] for first in range(stride)], []
        for group in groups:
            size = len(group)
            for k in range(size):
                # Partition k takes the first row of its own, so that none is left empty.
                starts = [(k - place) % size for place in range(size)]
                shares = Partitions(client, group).map(_every, size, each=[starts])
                futures += Partitions(client, [shares.futures]).map(_joined).futures
    moved = replace(shards, partitions=Partitions(client, futures))
    return replace(moved, totals=np.array(moved.ask(class_totals, shards.totals.shape[1])))


def _is_uneven(totals: np.ndarray, n_rows: int) -> bool:
    """Whether some class is divided much less evenly than chance would leave it."""
    totals = totals[:, totals.any(axis=0)]
    by_class, by_partition = totals.sum(axis=0), totals.sum(axis=1, keepdims=True)
    misplaced = np.abs(totals / by_class - by_partition / totals.sum()).sum(axis=0) / 2
    by_chance = np.sqrt(len(totals) / (n_rows * by_class / totals.sum())) / 2
    return bool((misplaced > _UNEVEN + by_chance).any())


def _check(shard: Shard) -> None:
    """Refuse NaN and infinity now, while a message can still name the row."""
    largest_magnitude(shard.X)


def _every(shard: Shard, start: int, step: int) -> Shard:
    weights = None if shard.weights is None else shard.weights[start::step]
    return Shard(shard.X[start::step], shard.codes[start::step], 0, weights)


def _joined(shares: list[Shard]) -> Shard:
    X, codes = (
        stacked([share.X for share in shares]),
        np.concatenate([share.codes for share in shares]),
    )
    if all(share.weights is None for share in shares):
        return Shard(as_matrix(X), codes, 0)
    weights = [np.ones(len(s.codes)) if s.weights is None else s.weights for s in shares]
    return Shard(as_matrix(X), codes, 0, np.concatenate(weights))
