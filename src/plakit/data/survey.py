"""Which rows of a table can be used, and what they hold. Surveys of partitions add up."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from plakit.core.matrix import row_blocks
from plakit.data.cells import any_number, is_missing
from plakit.data.encode.classes import class_key, is_absent
from plakit.data.infer.schema import Schema
from plakit.data.scratch import Spool, pieces
from plakit.data.table import Table, entries_where

Place = Literal["numbers", "text", "label"]


class RowRules(NamedTuple):
    """Which rows are left out."""

    only: Sequence[str] = ()  # if any, those of other classes
    match_case: bool = False
    gaps_in: Collection[Place] = ()  # those with a gap there
    values: Sequence[str] = ()  # words such as NA that are real values in the label
    text_values: Sequence[str] = ()  # the same for text columns


def usable_rows(table: Table, rules: RowRules) -> Table:
    """The others are counted in `dropped`, under "classes", "unlabelled" and "missing"."""
    unlabelled = np.array([is_absent(word, rules.values) for word in table.spellings], bool)
    wanted = {class_key(word, rules.match_case) for word in rules.only}
    chosen = [not wanted or class_key(w, rules.match_case) in wanted for w in table.spellings]
    has_unlabelled = "label" in rules.gaps_in and unlabelled.any()
    has_gaps = "text" in rules.gaps_in or ("numbers" in rules.gaps_in and table.has_gaps)
    if not (wanted or has_unlabelled or has_gaps):
        return table
    kept, dropped = (np.array(chosen, bool) | unlabelled)[table.labels], Counter[str]()

    def count(reason: str) -> None:
        dropped[reason] = len(table) - int(kept.sum()) - dropped.total()

    count("classes")
    if has_unlabelled:
        kept &= ~unlabelled[table.labels]
        count("unlabelled")
    for rows, _ in _gaps(table) if "numbers" in rules.gaps_in else []:
        kept[rows] = False
    for k, words in enumerate(table.vocabularies if "text" in rules.gaps_in else []):
        absent = np.array([is_absent(word, rules.text_values) for word in words], bool)
        kept &= ~absent[table.categories[:, k]]
    count("missing")
    if kept.all():
        return table
    has_gaps = table.has_gaps and "numbers" not in rules.gaps_in
    return replace(table.take(kept), kept=kept, dropped=+dropped, has_gaps=has_gaps)


def with_columns(table: Table, before: Schema, after: Schema) -> Table:
    """The table of a schema that has lost some columns."""
    numeric = np.flatnonzero(np.isin(before.numeric, after.numeric)).tolist()
    text = [k for k, column in enumerate(before.text) if column in after.text]

    def narrowed(array: Any, places: list[int]) -> Any:
        if len(places) == array.shape[1]:
            return array
        spool = Spool(array.dtype, (len(places),), len(array))
        for start, stop in row_blocks(array):
            spool.append(array[start:stop][:, places])
        return spool.finish()

    return replace(
        table,
        numbers=narrowed(table.numbers, numeric),
        categories=narrowed(table.categories, text),
        vocabularies=[table.vocabularies[k] for k in text],
        rounded={numeric.index(place) for place in table.rounded if place in numeric},
        _bags={},
    )


def _gaps(table: Table) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    return entries_where(table.numbers, np.isnan) if table.has_gaps else []


class Gaps(NamedTuple):
    """The missing numbers."""

    columns: Counter[int]  # how many each column of the file has
    first: str  # the file, line and column

    @classmethod
    def of(cls, table: Table, schema: Schema) -> "Gaps":
        counts, first = Counter[int](), ""
        for rows, columns in _gaps(table):
            first = first or f"{table.place(rows[0])}, {schema.title(schema.numeric[columns[0]])}"
            for place, count in zip(*np.unique(columns, return_counts=True), strict=True):
                counts[schema.numeric[place]] += int(count)
        return cls(counts, first)

    @property
    def total(self) -> int:
        return self.columns.total()

    def titles(self, schema: Schema) -> list[str]:
        return [schema.title(column) for column in sorted(self.columns)]

    def message(self, way_out: str) -> str:
        others = f", the first of {self.total:,}" if self.total > 1 else ""
        return f"{self.first}: a value is missing{others}. {way_out}"


@dataclass
class Survey:
    labels: Counter[str]  # rows by spelling, in order of first use
    odd_labels: dict[str, str]  # the first place of each that may turn out to be no class
    every_label: list[str]  # dropped rows included
    categories: list[Counter[str]]  # empty for sentences, which would be too many to gather
    gaps: Gaps
    dropped: Counter[str]
    ends: list[tuple[str, str]]  # the label and the place of the first row, and of the last

    @property
    def rows(self) -> int:
        return self.labels.total()

    @classmethod
    def of(cls, table: Table, schema: Schema) -> "Survey":
        labels = tally(table.labels, table.spellings)
        words = [word for word in labels if any_number(word) is None]
        name = "" if schema.label is None else schema.name(schema.label)
        # Finding a label's first row takes a pass, so only the first few are located.
        odd = words[:1] + [w for w in words if is_missing(w) or " #" in w or w.strip() == name][:50]
        firsts = {int(np.argmax(table.labels == table.spellings.index(word))): word for word in odd}
        return cls(
            labels=labels,
            odd_labels={firsts[row]: table.place(row) for row in sorted(firsts)},
            every_label=table.spellings,
            categories=[
                Counter() if k in schema.sentences else tally(table.categories[:, k], words)
                for k, words in enumerate(table.vocabularies)
            ],
            gaps=Gaps.of(table, schema),
            dropped=table.dropped,
            ends=[
                (table.spellings[table.labels[row]], table.place(row)) for row in (0, -1) if labels
            ],
        )

    def __add__(self, later: "Survey") -> "Survey":
        return Survey(
            self.labels + later.labels,
            self.odd_labels | later.odd_labels | self.odd_labels,  # keep the earlier place
            list(dict.fromkeys(self.every_label + later.every_label)),
            [a + b for a, b in zip(self.categories, later.categories, strict=True)],
            Gaps(self.gaps.columns + later.gaps.columns, self.gaps.first or later.gaps.first),
            self.dropped + later.dropped,
            (self.ends or later.ends)[:1] + (later.ends or self.ends)[1:],
        )


def tally(codes: np.ndarray, words: Sequence[str]) -> Counter[str]:
    counts = np.zeros(len(words), np.int64)
    for start, stop in pieces(len(codes)):
        counts += np.bincount(codes[start:stop], minlength=len(words))
    return +Counter(dict(zip(words, counts.tolist(), strict=True)))
