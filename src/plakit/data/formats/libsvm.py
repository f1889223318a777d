"""LIBSVM text: `label index:value index:value ...`. Column j of a block holds index j."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse

import numpy as np

from plakit.data import limits
from plakit.data.cells import Notation, is_missing
from plakit.data.findings import Findings
from plakit.data.formats import chunks
from plakit.data.formats.base import Block, File, Job, Mapper, Request, Span, Words
from plakit.data.formats.chunks import Chunk, Text
from plakit.data.formats.delimited import worth_pandas
from plakit.data.formats.dialect import is_remark
from plakit.data.rounding import EXACT_INTEGERS, is_changed, lines_with_long_numbers, loses_digits
from plakit.support.threads import checkpoint
from plakit.text.phrases import quoted

_TOP_CHARACTERS = 100_000  # searched for lost digits, in a few milliseconds
_PAIR = re.compile(r"(\d+|qid):[^,;:]+")
_LABEL_LIST = re.compile(r"[^,]+(,[^,]+)+")


def looks_like_libsvm(lines: list[str]) -> bool:
    if ":" not in "".join(lines[:200]):
        return False
    rows = [line.partition("#")[0].split(None, 20)[:20] for line in lines[:200]]
    words = [word for row in rows for place, word in enumerate(row) if place or ":" in word]
    return 2 * sum(bool(_PAIR.fullmatch(word)) for word in words) > len(words)


@dataclass(kw_only=True)
class LibsvmFile(File):
    """Its one column is the label, which a file of rows to predict may lack."""

    text: Text
    first_line: int
    top: str  # the pairs of the first rows

    indexed = True

    def spans(self, size: int, map: Mapper) -> Sequence[Span | None]:
        return self.text.spans(size, map)

    def top_cells(self, request: Request) -> Iterable[tuple[int, Sequence[str]]]:
        return _by_index(self.top)

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        for chunk in self.text.chunks(chunks.CHUNK_BYTES // 4, span):
            yield Job(partial(self._parse, chunk.starting_at(self.first_line), request), chunk.size)

    def _parse(self, chunk: Chunk, request: Request) -> Block:
        from scipy.sparse import csr_array

        lines, labels, bodies = [], [], []
        for number, line in chunk.numbered_lines():
            if not is_remark(line):
                label, body = _divide(line)
                lines.append(number)
                labels.append(label)
                bodies.append(body)
        pairs = _parse_clean(bodies) if worth_pandas(self.text, chunk) else None
        indices, values = pairs or self._parse_carefully(lines, bodies)
        huge = np.flatnonzero(np.abs(values) >= EXACT_INTEGERS).tolist()
        written = " ".join(bodies).split() if huge else []
        rounded = {
            int(index)
            for index, _, cell in (written[k].partition(":") for k in huge)
            if is_changed(self.notation.plain(cell))
        }
        long_lines = filterfalse(is_remark, lines_with_long_numbers(chunk.data, "."))
        long = _by_index(" ".join(_divide(line)[1] for line in long_lines))
        rounded |= {index for index, cells in long if loses_digits(cells, self.notation)}
        ends = np.cumsum([0, *(body.count(":") for body in bodies)])
        shape = (len(lines), indices.max(initial=0) + 1)
        numbers = csr_array((values, indices, ends), shape=shape)
        numbers.sort_indices()
        if not numbers.has_canonical_format:
            for number, row in zip(lines, np.split(numbers.indices, ends[1:-1]), strict=True):
                for index in row[1:][row[1:] == row[:-1]]:
                    raise self.fault(number, f"the index {index} occurs twice. Keep one.")
        words = [] if request.label is None else [Words.of(labels)]
        for label in filter(_LABEL_LIST.fullmatch, words[0].values if words else []):
            raise self.fault(
                lines[labels.index(label)],
                f"{quoted(label)} gives one row several labels, and multilabel data is not read. "
                "Write a file for each label, with 1 in the rows that have it and -1 in the rest.",
            )
        has_gaps = bool(np.isnan(values).any())
        return Block(np.array(lines, np.int64), numbers, words, has_gaps, rounded)

    def _parse_carefully(self, lines: list[int], bodies: list[str]) -> tuple[np.ndarray, ...]:
        indices, values = [], []
        number = Notation().number
        for line, body in zip(lines, bodies, strict=True):
            checkpoint()
            for pair in body.split():
                index, _, text = pair.removeprefix("+").partition(":")
                value = np.nan if text and is_missing(text) else number(text)
                if not index.isdecimal() or value is None or abs(value) == np.inf:
                    problem = f"{quoted(pair)} is not an index and a finite number, as in 3:0.5."
                    raise self.fault(line, f"{problem} Correct it.")
                if len(index) > 20 or int(index) > limits.FEATURE_INDEX:
                    raise self.fault(
                        line,
                        f"the index {quoted(index)} is past the limit of "
                        f"{limits.FEATURE_INDEX:,}. Number the features from 1.",
                    )
                indices.append(int(index))
                values.append(value)
        return np.array(indices, np.int32), np.array(values, np.float64)


def open_libsvm(text: Text, head: list[tuple[int, str]], whole: bool) -> LibsvmFile:
    rows = [_divide(line) for _, line in head if not is_remark(line)]
    return LibsvmFile(
        source=text.source,
        text=text,
        first_line=head[0][0] if head else 1,
        width=1,
        sample=[[label for label, _ in rows]],
        top="".join(f"{body} " for _, body in rows)[:_TOP_CHARACTERS].rpartition(" ")[0],
        complete=whole,
        declared_label=0,
        findings=Findings(format="libsvm"),
    )


def _by_index(pairs: str) -> Iterable[tuple[int, list[str]]]:
    cells = defaultdict(list)
    for index, cell in re.findall(r"(?<!\S)\+?(\d{1,9}):(\S+)", pairs):
        cells[int(index)].append(cell)
    return cells.items()


def _divide(line: str) -> tuple[str, str]:
    """The label and the pairs, without a comment or the query id of a ranking file."""
    if "#" in line:  # but neither the label C# nor the value #N/A
        line = re.split(r"(?<=[\s\d.])#", line, maxsplit=1)[0]
    label, *rest = line.split(None, 1)
    body = rest[0] if rest else ""
    if ":" in label:
        label, body = "", line
    if body.startswith("qid:"):
        body = "".join(body.split(None, 1)[1:])
    return label, body


def _parse_clean(bodies: list[str]) -> tuple[np.ndarray, np.ndarray] | None:
    """Indices and values, read as a table with a pair on each line; None if anything is odd."""
    from plakit.data.formats.bulk import parse_csv

    data = " ".join(bodies).encode().replace(b" ", b"\n").replace(b"\t", b"\n")
    frame = parse_csv(data, sep=":", na_filter=False, quoting=csv.QUOTE_NONE)
    if frame is None or [dtype.kind for dtype in frame.dtypes] not in (["i", "f"], ["i", "i"]):
        return None
    indices, values = frame[0].to_numpy(), np.array(frame[1], np.float64)
    if indices.min() < 0 or indices.max() > limits.FEATURE_INDEX or not np.isfinite(values).all():
        return None
    return indices.astype(np.int32), values
