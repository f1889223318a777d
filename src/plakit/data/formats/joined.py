"""Columns that are kept outside a file: in its folders' names, or in a file of labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np

from plakit.data.formats.base import Block, File, Job, Mapper, Request, Span, Words
from plakit.data.pipeline import in_order
from plakit.data.rounding import rounded_places
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import counted


@dataclass(kw_only=True)
class _Joined(File):
    """A file with more columns after its own."""

    inner: File

    def __post_init__(self) -> None:
        self.unit = self.inner.unit

    @property
    def charset(self) -> str | None:
        return self.inner.charset


def _fields_with(file: File, names: list[str], sample: list[list[str]]) -> dict[str, Any]:
    return {each.name: getattr(file, each.name) for each in fields(File)} | {
        "inner": file,
        "width": file.width + len(names),
        "names": file.names and file.names + names,
        "sample": file.sample + sample,
    }


@dataclass(kw_only=True)
class PartitionFile(_Joined):
    """A file under folders such as year=2024, each of which gives all its rows one value."""

    values: dict[int, str] = field(default_factory=dict)  # by column

    def spans(self, size: int, map: Mapper) -> Sequence[Span | None]:
        return self.inner.spans(size, map)

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        numeric, text = (
            [j for j in columns if j not in self.values]
            for columns in (request.numeric, request.as_text)
        )
        free = [
            text.index(j)
            for k, j in enumerate(request.text)
            if k in request.sentences and j in text
        ]
        own = Request(numeric, text if numeric or text else [0], None, free)  # [0] counts the rows
        for job in self.inner.jobs(own, span):
            yield Job(partial(self._widened, job, own, request), job.size)

    def _widened(self, job: Job, own: Request, request: Request) -> Block:
        block = job.parse()
        rows, numbers, rounded = len(block.lines), np.asarray(block.numbers), block.rounded
        if rows and len(own.numeric) < len(request.numeric):
            places = [place for place, j in enumerate(request.numeric) if j not in self.values]
            numbers = np.empty((rows, len(request.numeric)))
            numbers[:, places], rounded = (
                np.asarray(block.numbers),
                {places[k] for k in block.rounded},
            )
            for place, j in enumerate(request.numeric):
                if j in self.values:
                    cells = [self.values[j]]
                    numbers[:, place] = self.numbers_of(cells, block.lines[:1].tolist(), j)
                    if rounded_places(numbers[:1, [place]], [cells].__getitem__, self.notation):
                        rounded.add(place)
        words = dict(zip(own.text, block.words, strict=True))
        words |= {j: Words(np.zeros(rows, np.int32), [value]) for j, value in self.values.items()}
        numbers = numbers.reshape(rows, len(request.numeric))
        whole = self.block(
            block.lines, numbers, [words[j] for j in request.as_text], request, rounded
        )
        return whole._replace(asides=block.asides)


def with_partition_columns(file: File) -> File:
    keys = [key for key in file.source.keys if file.names and key.name not in file.names]
    if file.is_empty or not keys:
        return file
    # The columns' roles are judged on the sample, so it shows the other folders' values too.
    sample = [list(islice(cycle(key.values), len(file.sample[0]))) for key in keys]
    values = {j: key.values[0] for j, key in enumerate(keys, file.width)}
    return PartitionFile(values=values, **_fields_with(file, [key.name for key in keys], sample))


@dataclass(kw_only=True)
class LabelledFile(_Joined):
    """A file whose last column, the label, comes from a second file, row for row."""

    labels: Words

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        if request.label != self.inner.width:
            raise InputError(f"Give either {option('label')} or {option('labels')}, not both.")

        def parsed(job: Job) -> tuple[Block, float]:
            return job.parse(), job.size

        # A block's labels depend on how many rows came before it, so it is parsed here.
        jobs = (partial(parsed, job) for job in self.inner.jobs(request._replace(label=None)))
        rows, (codes, values) = 0, self.labels
        for block, size in in_order(jobs, self.source.size):
            start, rows = rows, rows + len(block.lines)
            if rows <= len(codes):
                words = [*block.words, Words(codes[start:rows], values)]
                yield Job(partial(block._replace, words=words), size)
        if rows != len(codes):
            raise InputError(
                f"{self.source.name} has {counted(rows, 'row')}, but {self.findings.labels_file} "
                f"has {counted(len(codes), 'label')}. Give each row one label, in the same order."
            )


def with_labels(file: File, labels: File) -> File:
    """`labels` holds one column or one row, or a column after the index that pandas writes."""
    name, last = labels.source.name, labels.width - 1
    if file.indexed:
        raise InputError(f"{file.source.name} holds its own labels. Leave out {option('labels')}.")
    if labels.is_empty:
        raise InputError(f"{name} holds no labels. Check that it is the right file.")
    if labels.complete and len(labels.sample[0]) == 1 < len(file.sample[0]):
        cells = [column[0] for column in labels.sample]
    elif labels.indexed or not (last == 0 or (last == 1 and _is_index(labels.sample[0], file))):
        raise InputError(
            f"{name} must hold only the labels, one for each row of {file.source.name} and in the "
            "same order. Remove its other columns."
        )
    else:
        columns = (job.parse().words[0] for job in labels.jobs(Request([], [], last)))
        cells = [column.values[code] for column in columns for code in column.codes.tolist()]
    title = labels.names[last] if labels.names and labels.names[last] else "label"
    sample = list(islice(cycle(cells), len(file.sample[0])))  # a short file is refused when read
    joined = LabelledFile(labels=Words.of(cells), **_fields_with(file, [title], [sample]))
    joined.declared_label, joined.findings = file.width, replace(file.findings, labels_file=name)
    return joined


def _is_index(cells: Sequence[str], file: File) -> bool:
    """Whether this column shows that the rows of the two files are in one order."""
    pairs = zip(cells, file.sample[0], strict=False)
    counts = all(cell == str(row) for row, cell in enumerate(cells))
    return all(ours == theirs for ours, theirs in pairs) or counts
