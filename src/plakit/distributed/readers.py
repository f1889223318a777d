"""Files that the workers read: the client sees their tops, and what the workers found in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from dask.sizeof import sizeof
from distributed import Client

from plakit.core.matrix import entry_count
from plakit.data import BaseDataset, Dataset, Encoding
from plakit.data.dataset import RowNumbers
from plakit.data.encode.moments import Moments
from plakit.data.findings import Findings
from plakit.data.planning import Reading
from plakit.data.table import Partition, Table
from plakit.distributed.partitions import Partitions
from plakit.distributed.shards import Shard, Shards, class_totals, first_rows
from plakit.support.errors import InputError

# The default cut depends on the data alone, so that a result does not depend on the cluster.
_USUAL_COUNT, _SMALLEST, _LARGEST = 16, 8_000_000, 256_000_000


@sizeof.register(Table)
def _table_size(table: Table) -> int:
    return sizeof([table.numbers, table.categories, table.vocabularies, table.labels, table.lines])


def read_on(
    client: Client, plan: Reading, partition_bytes: int | None = None
) -> "DistributedDataset":
    total = sum(source.size for source in plan.sources)
    size = partition_bytes or min(max(total // _USUAL_COUNT + 1, _SMALLEST), _LARGEST)
    parts = plan.partitions(size, lambda measure, spans: Partitions(client, spans).ask(measure))
    tables = _WorkerTables(Partitions(client, parts).map(Partition.read))
    tables.held.wait("Reading")
    encoding, _, _, inferred = plan.fit(tables)
    return plan.handed_over(DistributedDataset.over(tables.held, encoding, plan.name, inferred))


@dataclass(eq=False, repr=False)
class DistributedDataset(BaseDataset):
    """Its rows stay on the workers, which are asked for the few that a message names."""

    shards: Shards
    encoding: Encoding
    source: str
    findings: Findings
    outlines: Sequence["_Outline"]  # of the shards
    tables: Partitions | None  # the rows before encoding, kept only so that scaling can be undone

    @classmethod
    def over(
        cls, tables: Partitions, encoding: Encoding, source: str, inferred: Findings
    ) -> "DistributedDataset":
        outlines: list[_Outline] = tables.ask(_outline)
        lengths = [outline.length for outline in outlines]
        if not any(lengths):
            raise InputError(f"No row of {source} is left to learn from.")
        blocks = tables.map(_encoded, encoding, each=[first_rows(lengths)])
        entries, totals = zip(*blocks.ask(_contents, len(encoding.classes)), strict=True)
        shards = Shards.of(blocks, lengths, encoding.features.width, sum(entries), totals)
        kept = tables if encoding.features.scale else None
        return cls(shards, encoding, source, inferred, [*compress(outlines, lengths)], kept)

    def encoded_by(self, encoding: Encoding) -> "DistributedDataset":
        assert self.tables is not None, "only scaled rows are encoded again"
        return self.over(self.tables, encoding, self.source, self.findings)

    @property
    def partitions(self) -> int:
        return len(self.outlines)

    @property
    def n_rows(self) -> int:
        return self.shards.shape[0]

    @property
    def unit(self) -> str:
        return self.outlines[0].unit

    @cached_property
    def moments(self) -> Moments:
        return Moments.merged(self.shards.ask(_moments), self.shards.shape[1])

    @property
    def rounded_columns(self) -> list[str]:
        return self.encoding.schema.numeric_titles(
            {j for each in self.outlines for j in each.rounded}
        )

    def codes_of(self, rows: RowNumbers) -> np.ndarray:
        return self._look_up("codes", np.asarray(rows, int))

    def lines_of(self, rows: RowNumbers) -> np.ndarray:
        return self._look_up("lines", np.asarray(rows, int))

    def files_of(self, rows: RowNumbers) -> list[str] | None:
        if self.findings.files == 1:
            return None
        return [self.outlines[k].file for k in self.shards.partition_of(rows)]

    def _look_up(self, name: str, rows: np.ndarray) -> np.ndarray:
        holders = self.shards.among(np.unique(self.shards.partition_of(rows)).tolist())
        return sum(holders.ask(_look_up, name, rows), np.zeros_like(rows))


class _Outline(NamedTuple):
    length: int
    file: str
    unit: str
    rounded: set[int]


@dataclass
class _WorkerTables:
    held: Partitions

    def map(self, change: Callable[[Table], Table]) -> "_WorkerTables":
        self.held = self.held.map(change)  # in place, which frees the old ones
        return self

    def gather(self, measure: Callable[[Table], Any]) -> list[Any]:
        return self.held.ask(measure)


def _outline(table: Table) -> _Outline:
    return _Outline(len(table), table.files[0], table.unit, table.rounded)


def _encoded(table: Table, first: int, encoding: Encoding) -> Shard:
    dataset = Dataset.of(table, encoding, "", {})
    if dataset.codes is None:
        dataset.codes = np.full(len(table), -1)
    dataset.require_known_labels()
    return Shard(dataset.X, dataset.codes, first, lines=dataset.lines)


def _contents(block: Shard, n_classes: int) -> tuple[int, np.ndarray]:
    return entry_count(block.X), class_totals(block, n_classes)


def _moments(shard: Shard) -> Moments:
    return Moments.estimated(shard.X)


def _look_up(block: Shard, name: str, rows: np.ndarray) -> np.ndarray:
    """0 for rows that are elsewhere."""
    values, places = getattr(block, name), rows - block.first
    return values.take(places, mode="clip") * ((places >= 0) & (places < len(values)))
