"""Files that the workers read: the client sees their tops, and what the workers found in them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from dask.sizeof import sizeof
from distributed import Client

from plakit.data import Dataset, Encoding
from plakit.data.reading import Partition, Reading
from plakit.data.table import Table
from plakit.distributed.partitions import Partitions
from plakit.distributed.rows import Block, Rows, first_rows
from plakit.errors import InputError
from plakit.matrix import entry_count

# The default cut depends on the data alone, so that a result does not depend on the cluster.
_USUAL_COUNT, _SMALLEST, _LARGEST = 16, 8_000_000, 256_000_000


@sizeof.register(Table)
def _table_size(table: Table) -> int:
    return sizeof([table.numbers, table.categories, table.labels, table.lines])


def read_on(client: Client, plan: Reading, partition_bytes: int | None = None) -> "SpreadDataset":
    total = sum(source.size for source in plan.sources)
    size = partition_bytes or min(max(total // _USUAL_COUNT + 1, _SMALLEST), _LARGEST)
    parts = plan.partitions(size, lambda measure, spans: Partitions(client, spans).ask(measure))
    tables = _Tables(Partitions(client, parts).map(_read))
    tables.held.wait("Reading")
    encoding, _, _, inferred = plan.fit(tables)
    return SpreadDataset.over(tables.held, encoding, plan.name, inferred)


@dataclass(eq=False, repr=False)
class SpreadDataset(Dataset):
    """Its X is `Rows`. Its `codes` and `lines` are fetched when they are indexed."""

    tables: Any = None  # the Partitions before encoding, while there is scaling to undo

    @classmethod
    def over(
        cls, tables: Partitions, encoding: Encoding, source: str, inferred: dict[str, Any]
    ) -> "SpreadDataset":
        lengths, outlines = zip(*tables.ask(_outline), strict=True)
        if not any(lengths):
            raise InputError(f"No row of {source} is left to learn from.")
        blocks = tables.map(_encoded, encoding, each=[first_rows(lengths)])
        entries, totals = zip(*blocks.ask(_contents, len(encoding.classes)), strict=True)
        rows = Rows.of(blocks, lengths, encoding.features.width, sum(entries), totals)

        files = [outline.files[0] for outline in compress(outlines, lengths)]
        file_of = _FileOf(rows) if inferred["files"] > 1 else None
        table = replace(outlines[0], lines=_Column(rows, "lines"), files=files, file_of=file_of)
        kept = tables if encoding.features.scale else None
        return cls(rows, _Column(rows, "codes"), encoding, table, source, inferred, kept)

    def encoded_by(self, encoding: Encoding) -> "SpreadDataset":
        return self.over(self.tables, encoding, self.source, self.inferred)


@dataclass
class _Tables:
    held: Partitions

    def map(self, change: Callable[[Table], Table]) -> "_Tables":
        self.held = self.held.map(change)  # in place, which frees the old ones
        return self

    def gather(self, measure: Callable[[Table], Any]) -> list[Any]:
        return self.held.ask(measure)


@dataclass
class _Column:
    """A whole number for each row, fetched when asked for by a row or an array of rows."""

    rows: Rows
    name: str

    def __len__(self) -> int:
        return self.rows.shape[0]

    def __getitem__(self, wanted: Any) -> Any:
        wanted = np.asarray(wanted, int)
        holders = self.rows.among(np.unique(self.rows.block_of(wanted)).tolist())
        return sum(holders.ask(_look_up, self.name, wanted), np.zeros_like(wanted))


@dataclass
class _FileOf:
    rows: Rows

    def __getitem__(self, row: int) -> int:
        return self.rows.block_of(row)


def _read(partition: Partition) -> Table:
    return partition.read()


def _outline(table: Table) -> tuple[int, Table]:
    """Its length, and where it came from."""
    none = np.empty(0, int)
    return len(table), Table(none, none, [], none, [], none, table.files, unit=table.unit)


def _encoded(table: Table, first: int, encoding: Encoding) -> Block:
    dataset = Dataset.of(table, encoding, "", {})
    codes = np.full(len(table), -1) if dataset.codes is None else dataset.codes
    if (unknown := codes < 0).any():
        place = table.place(int(unknown.argmax()))
        raise InputError(f"{place}: the model has no class for this label, or it is blank.")
    return Block(dataset.X, codes, first, lines=dataset.lines)


def _contents(block: Block, n_classes: int) -> tuple[int, np.ndarray]:
    return entry_count(block.X), np.bincount(block.codes, minlength=n_classes)


def _look_up(block: Block, name: str, rows: np.ndarray) -> np.ndarray:
    """0 for rows that are elsewhere."""
    values, places = getattr(block, name), rows - block.first
    return values.take(places, mode="clip") * ((places >= 0) & (places < len(values)))
