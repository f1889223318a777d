"""The steps that all reading shares, and the reading of later files by a fitted encoding.

One machine parses everything into one Table. A cluster parses each of `Reading.partitions` where it
will be used, and passes the same `Reading.fit` those tables.
"""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plakit.core.matrix import entry_count
from plakit.data.dataset import Dataset
from plakit.data.findings import Findings
from plakit.data.fitting import LocalTables
from plakit.data.formats.base import File, Mapper, Request
from plakit.data.infer.header import Recogniser
from plakit.data.infer.opening import open_file
from plakit.data.options import Overrides, refuse_unknown
from plakit.data.sources import Source, find_sources
from plakit.data.survey import Gaps, tally
from plakit.data.table import Origin, Table, Tables, read_table
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text.phrases import listed, quoted

if TYPE_CHECKING:
    from plakit.data.encoding import Encoding


class Fitted(NamedTuple):
    encoding: "Encoding"
    tables: Tables  # with only their usable rows, ready for `Dataset.of`
    rows: int
    inferred: Findings


@dataclass
class Partition:
    """A file or a span of one, which any process that sees the file can read."""

    origin: Origin
    several: bool

    def read(self) -> Table:
        size = (self.origin.span or self.origin.file.source).size
        return read_table([self.origin], size, several=self.several, limited=True)


@dataclass
class Reading(ABC):
    """Files that are to be parsed, here or by partitions, and then given to `fit`."""

    name: str
    sources: list[Source]
    given: Overrides
    first: File  # the first that has rows

    limited = True  # whether the numbers of categories and classes are capped

    def read(self) -> Dataset:
        parts = (Origin(file, request) for file, request in self._files())
        size, several = sum(source.size for source in self.sources), len(self.sources) > 1
        local = LocalTables([read_table(parts, size, several=several, limited=self.limited)])
        fitted = self.fit(local)
        dataset = Dataset.of(local.tables[0], fitted.encoding, self.name, fitted.inferred)
        dataset.options = self.arguments()
        return dataset

    def arguments(self) -> dict[str, object]:
        """What `read_dataset` needs, beside the path, to read the files in this way again."""
        return {}

    def partitions(self, size: int, map: Mapper = map) -> list[Partition]:
        """Parts of about `size` bytes, in order: files, row groups, or ranges of lines.

        The lines of each range are counted through `map`, whose arguments can be pickled.
        """
        parts = []
        for file, request in self._files():
            light = replace(file, sample=[cells[:40] for cells in file.sample])  # it is sent away
            parts += [Origin(light, request, span) for span in file.spans(size, map)]
        return [Partition(part, len(self.sources) > 1) for part in parts]

    @abstractmethod
    def fit(self, tables: Tables) -> Fitted: ...

    @abstractmethod
    def _files(self) -> Iterator[tuple[File, Request]]: ...


def indices_in_use(tables: Tables) -> np.ndarray:
    return np.unique(np.concatenate(tables.gather(Table.indices_in_use)))


def open_files(
    name: str, sources: list[Source], given: Overrides, known: Recogniser | None
) -> Iterator[File]:
    """The files that have rows, of which there must be one."""
    found = False
    for source in sources:
        file = open_file(source, given, known)
        if not file.is_empty:
            found = True
            yield file
    if not found:
        raise InputError(f"{name} holds no rows of data. Check that it is the right file.")


def plan_like(
    encoding: "Encoding", path: PathLike, overrides: dict[str, Any], grow: bool = False
) -> "MatchingPlan":
    """To train further, let the encoding `grow` by the LIBSVM indices that are new to it."""
    refuse_unknown(overrides, Overrides)
    sources, given = find_sources(path), Overrides(**overrides)
    name = sources[0].name if len(sources) == 1 else os.fspath(path)
    first = next(open_files(name, sources, given, encoding.schema.recognises))
    is_bare = not first.indexed and first.width == 1 < encoding.schema.width
    if is_bare and encoding.schema.first_index is not None:
        given = replace(given, format="libsvm")  # rows of zeros are bare labels
        first = next(open_files(name, sources, given, None))
    return MatchingPlan(name, sources, given, first, encoding, grow and encoding.schema.can_grow)


@dataclass
class MatchingPlan(Reading):
    """The reading of other files by an encoding that is already fitted."""

    encoding: "Encoding"
    grows: bool

    limited = False

    def fit(self, tables: Tables) -> Fitted:
        encoding, schema, unused = self.encoding, self.encoding.schema, 0
        if self.first.indexed:
            lowest = min(first for first, _ in tables.gather(Table.index_range))
            if lowest == 0 and schema.first_index == 1:
                raise InputError(
                    f"{self.name} uses the index 0, but the training file counted from 1, so the "
                    "features may be one place apart. Write both files with the same first index."
                )
            if self.grows:
                encoding = encoding.with_indices(indices_in_use(tables))
                schema = encoding.schema
            before = sum(tables.gather(_entries))
            tables = tables.map(partial(Table.with_indices, wanted=schema.indices(lowest)))
            unused = before - sum(tables.gather(_entries))
        tables = tables.map(encoding.usable)
        labels, dropped, filled, unseen = zip(
            *tables.gather(partial(_changes, encoding)), strict=True
        )
        counts = sum(labels, Counter[str]())
        if not counts:
            raise InputError(
                f"No row of {self.name} is left: each has a missing value, or a class other than "
                f"the model's {listed(map(quoted, encoding.classes))}."
            )
        strange, recoded = self._strange_labels(counts)
        findings = replace(
            self.first.findings,
            files=len(self.sources),
            charset=self.first.charset,
            dropped=dict(sum(dropped, Counter())),
            filled=sum(filled),
            unseen=dict(sum(unseen, Counter())),
            unused_entries=unused,
            strange_labels=strange,
            recoded_labels=recoded,
        )
        return Fitted(encoding, tables, counts.total(), findings)

    def _strange_labels(self, counts: Counter[str]) -> tuple[dict[str, int], bool]:
        """The labels that training never saw, and whether they are another coding of its own."""
        labels, first = self.encoding.labels, self.first
        codes = {word: labels.code(word) for word in counts if not labels.is_absent(word)}
        strange = {word.strip(): counts[word] for word, code in codes.items() if code < 0}
        seen = set(codes.values()) - {-1}
        by_position = not (first.indexed or (self.encoding.has_names and first.names))
        if by_position and not seen and len(strange) > 1:
            raise InputError(
                f"{self.name}: the label's column holds {listed(map(quoted, strange), 3)}, but the "
                f"classes are {listed(map(quoted, labels.classes))}. Give it the columns of the "
                "training data, in their order, with the same labels or with none."
            )
        # A few such rows are a new class. Over a tenth, with a class absent, replace that class.
        is_common = 10 * sum(strange.values()) > counts.total()
        return strange, is_common and len(seen) < len(labels.classes)

    def _files(self) -> Iterator[tuple[File, Request]]:
        schema, later = self.encoding.schema, self.sources.index(self.first.source) + 1
        others = (
            open_file(source, self.given, schema.recognises) for source in self.sources[later:]
        )
        for file in chain([self.first], others):
            if not file.is_empty:
                yield file, schema.match(file, self.encoding.labels.is_class)


def _entries(table: Table) -> int:
    return entry_count(table.numbers)


def _changes(
    encoding: "Encoding", table: Table
) -> tuple[Counter[str], Counter[str], int, Counter[str]]:
    """Its labels, the rows dropped, the gaps filled, and by column the unknown words."""
    schema, unseen = encoding.schema, Counter[str]()
    for k, words in enumerate(table.vocabularies):
        counts = tally(table.categories[:, k], words)
        places = encoding.features.places(k, list(counts))
        strange = sum(n for n, place in zip(counts.values(), places, strict=True) if place < 0)
        unseen[schema.title(schema.text[k])] = strange
    return tally(table.labels, table.spellings), table.dropped, Gaps.of(table, schema).total, unseen
