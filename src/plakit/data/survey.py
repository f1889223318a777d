"""Which rows of a table can be used, and what they hold. Surveys of partitions add up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from plakit.data.cells import any_number, is_missing, label_key
from plakit.data.encode.classes import is_absent
from plakit.data.infer.schema import Schema
from plakit.data.scratch import pieces
from plakit.data.table import Table, entries_where


def usable_rows(
    table: Table, only: Sequence[str], drop_gaps: bool, named: Sequence[str], need_labels: bool
) -> Table:
    """Without the rows of classes other than `only`, if any, and those with gaps, if asked.

    Labels such as NA are missing unless they are `named` as classes.
    """
    if not only and not drop_gaps:
        return table
    wanted = set(map(label_key, only))
    unlabelled = np.array([is_absent(spelling, named) for spelling in table.spellings], bool)
    chosen = np.array([not only or label_key(word) in wanted for word in table.spellings], bool)
    kept = (chosen | unlabelled)[table.labels]
    dropped = Counter(classes=len(table) - int(kept.sum()))
    if drop_gaps:
        for rows, _ in _gaps(table):
            kept[rows] = False
        for k, words in enumerate(table.vocabularies):
            kept &= ~np.array(list(map(is_missing, words)), bool)[table.categories[:, k]]
        if need_labels:
            kept &= ~unlabelled[table.labels]
        dropped["missing"] = len(table) - int(kept.sum()) - dropped["classes"]
    if kept.all():
        return table
    return replace(
        table.take(kept), kept=kept, dropped=+dropped, has_gaps=table.has_gaps and not drop_gaps
    )


def _gaps(table: Table) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    return entries_where(table.numbers, np.isnan) if table.has_gaps else []


class Gaps(NamedTuple):
    total: int = 0
    first: str = ""  # the file, line and column

    @classmethod
    def of(cls, table: Table, schema: Schema) -> "Gaps":
        total, first = 0, ""
        for rows, columns in _gaps(table):
            first = first or f"{table.place(rows[0])}, {schema.title(schema.numeric[columns[0]])}"
            total += len(rows)
        return cls(total, first)

    def message(self, way_out: str) -> str:
        others = f", the first of {self.total:,}" if self.total > 1 else ", the only one"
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
            self.odd_labels | later.odd_labels | self.odd_labels,  # the earlier place stands
            list(dict.fromkeys(self.every_label + later.every_label)),
            [a + b for a, b in zip(self.categories, later.categories, strict=True)],
            Gaps(self.gaps.total + later.gaps.total, self.gaps.first or later.gaps.first),
            self.dropped + later.dropped,
            (self.ends or later.ends)[:1] + (later.ends or self.ends)[1:],
        )


def tally(codes: np.ndarray, words: Sequence[str]) -> Counter[str]:
    counts = np.zeros(len(words), np.int64)
    for start, stop in pieces(len(codes)):
        counts += np.bincount(codes[start:stop], minlength=len(words))
    return +Counter(dict(zip(words, counts.tolist(), strict=True)))
