"""Reading, in three steps: plan from the top of the data, parse it all once, fit the encoding.

One machine parses everything into one Table. A cluster parses each of `Plan.partitions` where it
will be used, and passes the same `Plan.fit` those tables.
"""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import chain
from typing import Any

from plakit.data.dataset import Dataset
from plakit.data.encode.encoding import Encoding
from plakit.data.encode.features import expanded_width
from plakit.data.encode.schema import Schema
from plakit.data.fitting import Fitted, LocalTables, Tables, fit_encoding
from plakit.data.formats import open_file
from plakit.data.formats.base import File, Mapper, Overrides, Request, Span, sample_size
from plakit.data.infer.columns import ColumnSpec
from plakit.data.infer.roles import choose_schema
from plakit.data.options import Options
from plakit.data.sources import Source, find_sources
from plakit.data.survey import Gaps, tally
from plakit.data.table import Table, read_table
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text.phrases import listed, quoted

_SAMPLED_FILES = 20


def read_dataset(
    path: PathLike,
    *,
    label: str | int | None = None,
    ignore: ColumnSpec = (),
    features: ColumnSpec | None = None,
    categorical: ColumnSpec = (),
    positive: Any = None,
    classes: str | Sequence[Any] | None = None,
    missing: str | None = None,
    scale: str | float | None = None,
    poly: int | None = None,
    x0: float = 1.0,
    **overrides: Any,
) -> Dataset:
    """Read a labelled file, a folder or glob of them, or "-" for standard input.

    Columns are given by name, or by position from 1.

    label: the class column.
    ignore, features: the columns to leave out, or the only ones to use.
    categorical: columns to one-hot encode whatever they hold.
    positive: a class to set against all others.
    classes: the only classes whose rows are kept.
    missing: "drop" rows with a missing value, or fill in the column's "mean".
    scale: "standard" columns, "unit" rows, or a factor.
    poly: add the products of features up to this degree.
    x0: the constant that each row gets; 0 for no intercept.
    overrides: format, delimiter, decimal, header, skip, charset and sheet, in place of inference.
    """
    options = Options(
        label, ignore, features, categorical, positive, classes, missing, scale, poly, x0
    )
    return Plan.of(os.fspath(path), find_sources(path), options, Overrides(**overrides)).read()


def plan_reading(path: PathLike, **arguments: Any) -> "Plan":
    """The first step of `read_dataset`, with the same arguments. It reads only the top."""
    names = {field.name for field in fields(Options)}
    options = Options(**{name: value for name, value in arguments.items() if name in names})
    given = Overrides(**{name: value for name, value in arguments.items() if name not in names})
    return Plan.of(os.fspath(path), find_sources(path), options, given)


@dataclass
class Partition:
    """A file or a span of one, which any process that sees the file can read."""

    file: File
    request: Request
    span: Span | None
    several: bool

    def read(self) -> Table:
        size = self.file.source.size if self.span is None else self.span.size
        return read_table(
            [(self.file, self.request, self.span)], size, several=self.several, limited=True
        )


class Reading(ABC):
    """Files that are to be parsed, here or by partitions, and then given to `fit`."""

    name: str
    sources: list[Source]
    limited = True  # whether the numbers of categories and classes are capped

    def read(self) -> Dataset:
        parts = ((file, request, None) for file, request in self._files())
        size, several = sum(source.size for source in self.sources), len(self.sources) > 1
        fitted = self.fit(
            LocalTables([read_table(parts, size, several=several, limited=self.limited)])
        )
        dataset = Dataset.of(fitted.tables.tables[0], fitted.encoding, self.name, fitted.inferred)
        dataset.options = self.arguments()
        return dataset

    def arguments(self) -> dict[str, object]:
        """What `read_dataset` needs, beside the path, to read the files in this way again."""
        return {}

    def partitions(self, size: int, map: Mapper = map) -> list[Partition]:
        """Parts of about `size` bytes, in order: files, row groups, or ranges of lines.

        The lines of each range are counted through `map`, whose arguments can be pickled.
        """
        return [
            Partition(
                replace(file, sample=[cells[:40] for cells in file.sample]),
                request,
                span,
                len(self.sources) > 1,
            )
            for file, request in self._files()
            for span in file.spans(size, map)
        ]

    @abstractmethod
    def fit(self, tables: Tables) -> Fitted: ...

    @abstractmethod
    def _files(self) -> Iterator[tuple[File, Request]]: ...


@dataclass
class Plan(Reading):
    """The layout of the first file and the roles of its columns, which the others must share."""

    name: str
    sources: list[Source]
    options: Options
    given: Overrides
    first: File
    schema: Schema | None  # LIBSVM's is known only when every index has been seen
    inferred: dict[str, Any]

    @classmethod
    def of(cls, name: str, sources: list[Source], options: Options, given: Overrides) -> "Plan":
        name = sources[0].name if len(sources) == 1 else name
        files = _open_files(name, sources, given, None)
        first = next(files)
        sources = sources[sources.index(first.source) :]
        if first.indexed:
            if options.label not in (None, 1, "1") or options.categorical:
                raise InputError(
                    f"{name} is LIBSVM, where the label comes first and features are numbers. "
                    "Leave out --label and --categorical."
                )
            return cls(name, sources, options, given, first, None, {"label_chosen": "declared"})
        schema, inferred = choose_schema(_with_wider_sample(first, files, len(sources)), options)
        expanded_width(len(schema.numeric) + len(schema.text), options.poly or 1)
        return cls(name, sources, options, given, first, schema, inferred)

    def arguments(self) -> dict[str, object]:
        return {
            field.name: value
            for group in (self.options, self.given)
            for field in fields(group)
            if repr(value := getattr(group, field.name)) not in (repr(field.default), "()")
        }

    def fit(self, tables: Tables) -> Fitted:
        forced = self.inferred.get("forced_text", ())
        fitted = fit_encoding(tables, self.schema, self.options, self.name, forced)
        form = self.first.form() | {"files": len(self.sources)}
        return fitted._replace(inferred=form | self.inferred | fitted.inferred)

    def _files(self) -> Iterator[tuple[File, Request]]:
        first, schema = self.first, self.schema
        yield first, schema.request if schema else Request([], [], 0)
        for source in self.sources[1:]:
            file = open_file(source, self.given, schema.recognises if schema else None)
            if file.is_empty:
                continue
            if file.indexed != first.indexed or file.width != first.width:
                raise InputError(
                    f"{source.name} does not have the columns of {first.source.name}. "
                    "Read only files of one kind together, with a glob such as 'data/*.csv'."
                )
            request = schema.match(file, bool) if schema else Request([], [], 0)
            if request.label is None:
                raise InputError(f"{source.name} lacks the label column of {first.source.name}.")
            yield file, request


def _open_files(name: str, sources: list[Source], given: Overrides, known: Any) -> Iterator[File]:
    """The files that have rows, of which there must be one."""
    found = False
    for source in sources:
        file = open_file(source, given, known)
        if not file.is_empty:
            found = True
            yield file
    if not found:
        raise InputError(f"{name} holds no rows of data. Check that it is the right file.")


def _with_wider_sample(first: File, later: Iterator[File], count: int) -> File:
    """A short first file says little, and may hold one class only: add the next ones."""
    sample, seen = [list(cells) for cells in first.sample], 1
    complete = first.complete
    while (
        complete and seen < min(count, _SAMPLED_FILES) and len(sample[0]) < sample_size(first.width)
    ):
        file = next(later, None)
        if file is None:
            seen = count
        elif (file.names, file.width, file.notation) != (first.names, first.width, first.notation):
            break
        else:
            seen, complete = seen + 1, file.complete
            for cells, more in zip(sample, file.sample, strict=True):
                cells += more
    return replace(first, sample=[*sample], complete=complete and seen == count)


def read_like(encoding: Encoding, path: PathLike, overrides: dict[str, Any]) -> Dataset:
    """`Encoding.read`."""
    return plan_like(encoding, path, overrides).read()


def plan_like(encoding: Encoding, path: PathLike, overrides: dict[str, Any]) -> "PlanLike":
    sources, given = find_sources(path), Overrides(**overrides)
    name = sources[0].name if len(sources) == 1 else os.fspath(path)
    first = next(_open_files(name, sources, given, encoding.schema.recognises))
    is_bare = not first.indexed and first.width == 1 < encoding.schema.width
    if is_bare and encoding.schema.first_index is not None:
        given = replace(given, format="libsvm")  # rows of zeros are bare labels
        first = next(_open_files(name, sources, given, None))
    return PlanLike(name, sources, given, first, encoding)


@dataclass
class PlanLike(Reading):
    """The reading of other files by an encoding that is already fitted."""

    name: str
    sources: list[Source]
    given: Overrides
    first: File
    encoding: Encoding

    limited = False

    def fit(self, tables: Tables) -> Fitted:
        encoding, schema = self.encoding, self.encoding.schema
        if self.first.indexed:
            lowest = min(first for first, _ in tables.gather(Table.index_range))
            if lowest == 0 and schema.first_index == 1:
                raise InputError(
                    f"{self.name} uses the index 0, but the training file counted from 1, so the "
                    "features may be one place apart. Write both files with the same first index."
                )
            tables = tables.map(partial(Table.with_indices, wanted=schema.indices(lowest)))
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
        inferred = self._strange_labels(counts) | {
            "files": len(self.sources),
            "dropped": dict(sum(dropped, Counter())),
            "filled": sum(filled),
            "unseen": dict(sum(unseen, Counter())),
        }
        return Fitted(encoding, tables, counts.total(), self.first.form() | inferred)

    def _strange_labels(self, counts: Counter[str]) -> dict[str, Any]:
        """Labels that training never saw: a new class, another coding, or misplaced columns."""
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
        is_common = 10 * sum(strange.values()) > counts.total()
        recoded = is_common and len(seen) < len(labels.classes)
        return {"strange_labels": strange, "recoded_labels": recoded}

    def _files(self) -> Iterator[tuple[File, Request]]:
        schema, later = self.encoding.schema, self.sources.index(self.first.source) + 1
        others = (
            open_file(source, self.given, schema.recognises) for source in self.sources[later:]
        )
        for file in chain([self.first], others):
            if not file.is_empty:
                yield file, schema.match(file, self.encoding.labels.is_class)


def _changes(encoding: Encoding, table: Table) -> tuple[Any, Counter[str], int, Counter[str]]:
    """Its labels, the rows dropped, the gaps filled, and by column the unknown words."""
    schema, unseen = encoding.schema, Counter[str]()
    for k, words in enumerate(table.vocabularies):
        counts = tally(table.categories[:, k], words)
        places = encoding.features.places(k, list(counts))
        strange = sum(n for n, place in zip(counts.values(), places, strict=True) if place < 0)
        unseen[schema.title(schema.text[k])] = strange
    return tally(table.labels, table.spellings), table.dropped, Gaps.of(table, schema).total, unseen
