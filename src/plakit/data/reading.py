"""Reading a training file: plan from its top, parse it all once, and fit the encoding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Literal, Never

from plakit.data.dataset import Dataset
from plakit.data.encode.features import expanded_width
from plakit.data.encoding import Encoding
from plakit.data.findings import Findings
from plakit.data.fitting import fit_training_rows
from plakit.data.formats.base import File, Request, sample_size
from plakit.data.infer.column_samples import Column
from plakit.data.infer.header import Recogniser
from plakit.data.infer.roles import choose_schema, indexed_schema
from plakit.data.infer.schema import Schema
from plakit.data.obstacles import NotANumberError, Obstacle, TableError, with_fix
from plakit.data.options import ColumnSpec, Missing, Options, Overrides, Scale, refuse_unknown
from plakit.data.planning import Fitted, Reading, indices_in_use, open_files
from plakit.data.sources import Readable, Source, find_sources, name_of
from plakit.data.table import Table, Tables
from plakit.support import progress
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.support.file_formats import Format
from plakit.support.files import PathLike
from plakit.text.phrases import listed, quoted

_SAMPLED_FILES = 20  # each is opened twice, so a folder of thousands is not sampled whole
_REREAD_BYTES = 20 << 20  # a larger file is refused quickly, with only the obstacles at its top
_MOST_OBSTACLES = 30  # finding each one means reading the file again


def read_dataset(
    source: Readable,
    *,
    label: str | int | None = None,
    labels: PathLike | None = None,
    ignore: ColumnSpec = (),
    features: ColumnSpec | None = None,
    categorical: ColumnSpec = (),
    text: ColumnSpec = (),
    positive: str | float | None = None,
    classes: str | Sequence[str | float] | None = None,
    missing: Missing | None = None,
    not_missing: str | Sequence[str] | None = None,
    match_case: bool | None = None,
    scale: Scale | None = None,
    poly: int | None = None,
    x0: float = 1.0,
    format: Format | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
    skip: int | None = None,
    charset: str | None = None,
    sheet: str | int | None = None,
    **unknown: Never,
) -> Dataset:
    """Read a table of labelled rows, and return a `Dataset`.

    Give a column by its name, or by its position from 1. The file's format is detected, so you need
    `format` and the parameters after it only if that goes wrong. A `ReadingWarning` tells you about
    anything that was guessed, left out or filled in.

    Args:
        source: a file, a folder, a pattern such as "parts/*.csv", "-" for standard input, or a
            pandas or Polars data frame.
        label: the column to predict. By default it is detected, and is usually the last.
        labels: a second file that holds the label of each row.
        ignore: the columns to leave out.
        features: the only columns to use as features.
        categorical: columns to treat as categories (one-hot), even if they hold numbers.
        text: columns of sentences. Each word becomes a feature.
        positive: the class to make +1. All other classes become -1.
        classes: keep only the rows of these classes.
        missing: what to do with a missing value. "mean" (the default) fills it with the column's
            mean, "drop" leaves out its row, and "error" stops.
        not_missing: words such as "NA" that are real values in text columns and in the label.
        match_case: whether labels such as "Yes" and "yes" are different classes.
        scale: "standard" gives each column mean 0 and standard deviation 1. "unit" gives each row
            length 1. A number multiplies each row. The last two also scale x0.
        poly: add the products of features up to this degree.
        x0: the constant input of every row. 0 means no intercept (bias).
        format: the kind of file, such as "text", "xlsx" or "libsvm".
        delimiter: the character between the cells.
        decimal: the decimal mark, "." or ",".
        header: whether the first row names the columns.
        skip: the number of file lines above the table.
        charset: the text encoding, such as "gbk" or "cp1252".
        sheet: the sheet of a workbook: a name, or a position from 1.
        unknown: any other keyword raises an error that names the right one.

    >>> data = read_dataset("examples/seeds.csv", missing="drop")
    >>> data.X.shape, data.classes
    ((23, 5), ['no', 'yes'])
    """
    arguments = {name: value for name, value in locals().items() if name != "unknown"}
    return plan_reading(**arguments, **unknown).read()


def plan_reading(source: Readable, **arguments: Any) -> "TrainingPlan":
    """Detect a file's format and columns from its first rows, and return a plan for reading it.

    This is the first step of `read_dataset`. The plan's `read()` reads the whole file, and its
    `partitions(size)` splits the file into parts that other processes can read.

    Args:
        source, arguments: as in `read_dataset`.

    >>> plan_reading("examples/pumps.csv").read().n_rows
    10
    """
    refuse_unknown(arguments, Options, Overrides)
    return TrainingPlan.of(name_of(source), find_sources(source), *grouped(arguments))


@dataclass
class TrainingPlan(Reading):
    """The layout of the first file and the roles of its columns, which the others must share."""

    options: Options
    schema: Schema | None  # LIBSVM's is known only when every index has been seen
    findings: Findings
    every_index: bool = False  # whether LIBSVM indices that never occur always keep their columns
    sampled: File | None = None  # the rows on which the roles were chosen

    @classmethod
    def of(
        cls, name: str, sources: list[Source], options: Options, given: Overrides
    ) -> "TrainingPlan":
        try:
            return cls._of(name, sources, options, given)
        except TableError as error:
            raise _with_all_obstacles(error, name, sources, options, given) from None

    @classmethod
    def _of(
        cls, name: str, sources: list[Source], options: Options, given: Overrides
    ) -> "TrainingPlan":
        name = sources[0].name if len(sources) == 1 else name
        files = open_files(name, sources, given, None, options.label)
        first = next(files)
        sources = sources[sources.index(first.source) :]
        if first.indexed:
            if options.label not in (None, 1, "1") or options.categorical or options.text:
                raise InputError(
                    f"{name} is LIBSVM, where the label comes first and features are numbers. "
                    f"Leave out {option('label')}, {option('categorical')} and {option('text')}."
                )
            findings = replace(first.findings, label_chosen="declared")
            return cls(name, sources, given, first, options, None, findings)
        sampled = _with_wider_sample(first, files, len(sources))
        schema, findings = choose_schema(sampled, options)
        expanded_width(len(schema.numeric) + len(schema.text), options.poly or 1)
        return cls(name, sources, given, first, options, schema, findings, sampled=sampled)

    def arguments(self) -> dict[str, object]:
        arguments = _arguments(self.options, self.given)
        if self.options.missing == "error":  # it has no effect on the numbers
            del arguments["missing"]
        return arguments

    def explained(self, error: TableError) -> TableError:
        return _with_all_obstacles(error, self.name, self.sources, self.options, self.given)

    def _dataset(self) -> Dataset:
        """Choose the roles again if the rest of the file shows that its top was misleading."""
        top = self.sampled
        try:
            dataset = super()._dataset()
        except NotANumberError as error:  # in a column that began blank, or 3+ after 0, 1 and 2
            if top is None or error.column >= top.width:
                raise
            sample, cells = list(top.sample), [*top.sample[error.column], error.cell]
            if cells.count(error.cell) > 1 or Column(cells, top.notation).is_numeric:
                raise
            sample[error.column] = cells
            return self._on(replace(top, sample=sample))._dataset()
        label, is_guess = dataset.encoding.schema.label, self.findings.label_chosen == "last"
        is_constant = len(dataset.classes) == 1 and not self.options.classes
        if top and not top.complete and label is not None and is_guess and is_constant:
            try:
                return replace(self._on(top, no_label=[label]), sampled=None)._dataset()
            except TableError as error:
                if error.fix:
                    raise
        return dataset

    def _on(self, top: File, no_label: Sequence[int] = ()) -> "TrainingPlan":
        schema, findings = choose_schema(top, self.options, no_label)
        return replace(self, schema=schema, findings=findings, sampled=top)

    def fit(self, tables: Tables) -> Fitted:
        schema, options = self.schema, self.options
        if schema is None:
            firsts, lasts = zip(*tables.gather(Table.index_range), strict=True)
            in_use = None if self.every_index else partial(indices_in_use, tables)
            schema = indexed_schema(min(firsts), max(lasts), options, in_use)
            expanded_width(len(schema.numeric), options.poly or 1)
            tables = tables.map(partial(Table.with_indices, wanted=schema.numeric))
        findings = self._with_form(self.findings, tables)
        tables, schema, labels, features, rows, findings = fit_training_rows(
            tables, schema, options, self.name, findings
        )
        missing = None if options.missing == "error" else options.missing  # only for this file
        return Fitted(Encoding(schema, labels, features, missing), tables, rows, findings)

    def _request(self, file: File) -> Request:
        first, schema, name = self.first, self.schema, file.source.name
        if file.indexed != first.indexed or file.width != first.width:
            raise _unlike(file, first)
        if not schema:
            return Request([], [], 0)
        try:
            request = schema.request if file is first else schema.match(file, bool)
        except InputError:
            raise _unlike(file, first) from None
        if request.label is None:
            raise InputError(f"{name} lacks the label column of {first.source.name}.")
        return request

    @property
    def _known(self) -> Recogniser | None:
        return self.schema.recognises if self.schema else None


def _unlike(file: File, first: File) -> InputError:
    present = set(file.names or first.names or ())
    absent = [quoted(name) for name in first.names or () if name not in present]
    lacks = f": it has no {listed(absent, last='or')}" if absent else ""
    return InputError(
        f"{file.source.name} does not have the columns of {first.source.name}{lacks}. "
        "Name one file, or files of one kind with a pattern such as 'data/*.csv'."
    )


def _with_all_obstacles(
    error: TableError, name: str, sources: list[Source], options: Options, given: Overrides
) -> TableError:
    """Apply each fix and read on, so that one message can name all that stands in the way."""
    arguments, is_small = _arguments(options, given), sum(s.size for s in sources) < _REREAD_BYTES
    while (fix := error.fix) is not None and len(error.obstacles) < _MOST_OBSTACLES:
        fixed = with_fix(arguments, fix)
        try:
            with progress.shown(False):
                plan = TrainingPlan._of(name, sources, *grouped(fixed))
                if is_small:
                    plan._dataset()
                else:
                    next(plan.first.jobs(plan._request(plan.first))).parse()
        except InputError as later:
            more = later.obstacles if isinstance(later, TableError) else [Obstacle(str(later))]
            error = TableError(
                *error.obstacles,
                *(p._replace(fix=None) if p in error.obstacles else p for p in more),
            )
        else:
            source = "frame" if sources[0].frame is not None else repr(name)
            call = [source, *(f"{key}={value!r}" for key, value in fixed.items())]
            error.retry = f"read_dataset({', '.join(call)})"
            break
    error.can_be_reread = all(source.path for source in sources)
    return error


def _arguments(options: Options, given: Overrides) -> dict[str, Any]:
    return {
        field.name: value
        for group in (options, given)
        for field in fields(group)
        if repr(value := getattr(group, field.name)) not in (repr(field.default), "()")
    }


def grouped(arguments: dict[str, Any]) -> tuple[Options, Overrides]:
    names = {field.name for field in fields(Options)}
    options = Options(**{name: value for name, value in arguments.items() if name in names})
    given = Overrides(**{name: value for name, value in arguments.items() if name not in names})
    return options, given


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
