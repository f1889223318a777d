"""The steps that all reading shares, and the reading of later files by a fitted encoding.

One machine parses everything into one Table. A cluster parses each of `Reading.partitions` where it
will be used, and passes the same `Reading.fit` those tables.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from plakit.data.dataset import BaseDataset, Dataset
from plakit.data.findings import Aside, Findings
from plakit.data.fitting import LocalTables, survey_of
from plakit.data.formats.base import File, Mapper, Request
from plakit.data.formats.dialect import WHOLE_LINES
from plakit.data.infer.delimiter import is_table
from plakit.data.infer.header import Recogniser
from plakit.data.infer.opening import open_file
from plakit.data.obstacles import TableError
from plakit.data.options import Missing, Options, Overrides, refuse_unknown
from plakit.data.rounding import loses_digits
from plakit.data.sources import Readable, Source, find_sources, name_of
from plakit.data.survey import Survey
from plakit.data.table import Partition, Table, Tables, read_table
from plakit.support.doors import option
from plakit.support.errors import InputError, warn_of_reading
from plakit.text.notes import guesses
from plakit.text.phrases import listed, quoted

if TYPE_CHECKING:
    from plakit.data.encoding import Encoding

AnyDataset = TypeVar("AnyDataset", bound=BaseDataset)


class Fitted(NamedTuple):
    encoding: "Encoding"
    tables: Tables  # with only their usable rows, ready for `Dataset.of`
    rows: int
    inferred: Findings


@dataclass
class Reading(ABC):
    """Files that are to be parsed, here or by partitions, and then given to `fit`."""

    name: str
    sources: list[Source]
    given: Overrides
    first: File  # the first that has rows

    limited = True  # whether the numbers of categories and classes are capped

    def read(self) -> Dataset:
        try:
            return self.handed_over(self._dataset())
        except TableError as error:
            raise self.explained(error) from None

    def explained(self, error: TableError) -> TableError:
        """With any further obstacles, and the call that gets past them."""
        return error

    def handed_over(self, dataset: AnyDataset) -> AnyDataset:
        """The last step, here or on a cluster. A command prints the notes, and Python warns."""
        dataset.options = self.arguments()
        if notes := guesses(dataset.encoding, dataset.findings):
            warn_of_reading(f"{dataset.source}: {' '.join(notes)}")
        return dataset

    def _dataset(self) -> Dataset:
        size = sum(source.size for source in self.sources)
        local = LocalTables([read_table(self._files(), size, limited=self.limited)])
        fitted = self.fit(local)
        return Dataset.of(local.tables[0], fitted.encoding, self.name, fitted.inferred)

    def arguments(self) -> dict[str, object]:
        """What `read_dataset` needs, beside the path, to read the files in this way again."""
        return {}

    def partitions(self, size: int, map: Mapper = map) -> list[Partition]:
        """Parts of about `size` bytes, in order: files, row groups, or ranges of lines.

        The lines of each range are counted through `map`, whose arguments can be pickled.
        """
        parts = []
        for whole in self._files():
            file = whole.file
            light = replace(file, sample=[cells[:40] for cells in file.sample])  # sent to workers
            parts += [whole._replace(file=light, span=span) for span in file.spans(size, map)]
        return parts

    def _files(self) -> Iterator[Partition]:
        first, several, request = self.first, len(self.sources) > 1, self._request(self.first)
        rounded = (j for j, top in first.top_cells(request) if loses_digits(top, first.notation))
        yield Partition(first, request, several, frozenset(rounded))
        for source in self.sources[self.sources.index(first.source) + 1 :]:
            file = open_file(source, self.given, self._known)
            if not file.is_empty:
                yield Partition(file, self._request(file), several)

    def _with_form(self, findings: Findings, tables: Tables) -> Findings:
        """With what is known of the files once they have been read."""
        header, charset = self.first.names is not None, self.first.charset
        asides: dict[Aside, list[str]] = {}
        for kind, place in chain(*tables.gather(attrgetter("asides"))):
            asides.setdefault(kind, []).append(place)
        findings = replace(findings, asides=asides, passed_over=[*self.first.source.passed_over])
        findings = replace(findings, asked=list(self._asked()))
        return replace(findings, files=len(self.sources), header=header, charset=charset)

    def _asked(self) -> Iterable[str]:
        return self.arguments()

    @abstractmethod
    def fit(self, tables: Tables) -> Fitted: ...

    @abstractmethod
    def _request(self, file: File) -> Request: ...

    @property
    @abstractmethod
    def _known(self) -> Recogniser | None: ...


def indices_in_use(tables: Tables) -> np.ndarray:
    return np.unique(np.concatenate(tables.gather(Table.indices_in_use)))


def open_files(
    name: str,
    sources: list[Source],
    given: Overrides,
    known: Recogniser | None,
    label: object = None,
) -> Iterator[File]:
    """The files that have rows, of which there must be one."""
    if given.labels and len(sources) > 1:
        raise InputError(f"{option('labels')} goes with one file, and {name} has several.")
    found = False
    for source in sources:
        file = open_file(source, given, known, label)
        if not file.is_empty:
            found = True
            yield file
    if not found:
        raise InputError(f"{name} holds no rows of data. Check that it is the right file.")


def plan_like(
    encoding: "Encoding", path: Readable, overrides: dict[str, Any], grow: bool = False
) -> "MatchingPlan":
    """To train further, let the encoding `grow` by the LIBSVM indices that are new to it."""
    overrides = dict(overrides)
    missing = Options(missing=overrides.pop("missing", None)).missing or encoding.missing
    refuse_unknown(overrides, Overrides)
    sources, given = find_sources(path), Overrides(**overrides)
    name = sources[0].name if len(sources) == 1 else name_of(path)
    if encoding.schema.is_one_text and not given.delimiter:
        given = _as_bare_sentences(name, sources, given, encoding) or given
    first = next(open_files(name, sources, given, encoding.schema.recognises))
    is_bare = not first.indexed and first.width == 1 < encoding.schema.width
    if is_bare and encoding.schema.first_index is not None:
        given = replace(given, format="libsvm")  # a row of zeros is only its label
        first = next(open_files(name, sources, given, None))
    return MatchingPlan(
        name, sources, given, first, encoding, grow and encoding.schema.can_grow, missing
    )


def _as_bare_sentences(
    name: str, sources: list[Source], given: Overrides, encoding: "Encoding"
) -> Overrides | None:
    """The form of a file that has a sentence on each line; None if it is a table."""
    schema = encoding.schema
    form = replace(given, delimiter=WHOLE_LINES, header=False, skip=given.skip or 0)
    try:
        file = next(open_files(name, sources, form, None))
    except InputError:  # as quoted cells cause; reading it as a table reports any true fault
        return None

    def is_known(cell: str) -> bool:
        return cell.strip() in (schema.names or ()) or encoding.labels.is_class(cell)

    if file.findings.format != "text" or is_table(file.sample[0], schema.width, is_known):
        return None
    is_named = schema.recognises([file.sample[0][0]])
    return replace(form, header=is_named if given.header is None else given.header)


@dataclass
class MatchingPlan(Reading):
    """The reading of other files by an encoding that is already fitted."""

    encoding: "Encoding"
    grows: bool
    missing: Missing | None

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
            before = sum(tables.gather(Table.entries))
            tables = tables.map(partial(Table.with_indices, wanted=schema.indices(lowest)))
            unused = before - sum(tables.gather(Table.entries))
        tables = tables.map(partial(encoding.usable, missing=self.missing))
        survey = survey_of(tables, schema)
        counts = survey.labels
        if not counts:
            raise InputError(
                f"No row of {self.name} is left: each has a missing value that is not filled, or a "
                f"class other than the model's {listed(map(quoted, encoding.classes))}."
            )
        strange, recoded = self._strange_labels(counts)
        findings = replace(
            self._with_form(self.first.findings, tables),
            dropped=dict(survey.dropped),
            filled=survey.gaps.total,
            filled_columns=survey.gaps.titles(schema),
            unseen=self._unseen(survey),
            unused_entries=unused,
            strange_labels=strange,
            recoded_labels=recoded,
        )
        return Fitted(encoding, tables, counts.total(), findings)

    def _asked(self) -> Iterable[str]:
        """Including what training was asked, where the model can do as it says."""
        can_comply = self.missing == "drop" or self.encoding.features.means is not None
        given = vars(self.given) | {"missing": self.missing if can_comply else None}
        return [name for name, value in given.items() if value is not None]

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
        # A few unknown labels are a new class. If over a tenth are unknown and a known class is
        # absent, the file probably spells that class differently.
        is_common = 10 * sum(strange.values()) > counts.total()
        return strange, is_common and len(seen) < len(labels.classes)

    def _unseen(self, survey: Survey) -> dict[str, int]:
        """For each text column that has any, how many values training never saw."""
        schema, unseen = self.encoding.schema, Counter[str]()
        for k, counts in enumerate(survey.categories):
            is_new = self.encoding.features.places(k, list(counts)) < 0
            unseen[schema.title(schema.text[k])] = sum(compress(counts.values(), is_new))
        return dict(+unseen)

    def _request(self, file: File) -> Request:
        return self.encoding.schema.match(file, self.encoding.labels.is_class)

    @property
    def _known(self) -> Recogniser:
        return self.encoding.schema.recognises
