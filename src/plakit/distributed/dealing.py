"""Spreads each class evenly over the partitions.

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


def evenly_dealt(shards: Shards) -> Shards:
    """The same rows, in as many partitions. If they were dealt anew, they lose their numbers."""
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
                hands = Partitions(client, group).map(_every, size, each=[starts])
                futures += Partitions(client, [hands.futures]).map(_joined).futures
    dealt = replace(shards, partitions=Partitions(client, futures))
    return replace(dealt, totals=np.array(dealt.ask(class_totals, shards.totals.shape[1])))


def _is_uneven(totals: np.ndarray, n_rows: int) -> bool:
    """Whether some class is spread much less evenly than chance would leave it."""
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


def _joined(hands: list[Shard]) -> Shard:
    X, codes = stacked([hand.X for hand in hands]), np.concatenate([hand.codes for hand in hands])
    if all(hand.weights is None for hand in hands):
        return Shard(as_matrix(X), codes, 0)
    weights = [np.ones(len(h.codes)) if h.weights is None else h.weights for h in hands]
    return Shard(as_matrix(X), codes, 0, np.concatenate(weights))
