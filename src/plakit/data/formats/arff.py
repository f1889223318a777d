"""Weka's ARFF, dense or sparse, by liac-arff."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice

import arff

from plakit.data.findings import Findings
from plakit.data.formats import chunks
from plakit.data.formats.base import BLOCK_CELLS, Job, Request, Span, sample_size
from plakit.data.formats.chunks import Text
from plakit.data.formats.dialect import NumberedRow
from plakit.data.formats.grid import GridFile, Layout
from plakit.support.errors import InputError

# liac-arff cuts the fraction off an INTEGER, knows no DATE, and does not name a bad number.
# Declared as strings, all of them reach us as written.
_PLAIN_TYPE = re.compile(
    r"""(@attribute\s+(?:"[^"]*"|'[^']*'|\S+)\s+)(?:integer|real|numeric|date)\b.*""", re.IGNORECASE
)


class _Decoder:
    """Feeds lines to the library, and so knows the line of each row and each error."""

    def __init__(self, text: Text) -> None:
        self._text, self._line = text, 0
        self.size_read = 0
        with self._errors():
            document = arff.load(self._lines(), return_type=arff.DENSE_GEN)
        self.attributes: list[tuple[str, str | list[str]]] = document["attributes"]
        self._rows = document["data"]

    def _lines(self) -> Iterator[str]:
        for chunk in self._text.chunks(chunks.HEAD_BYTES):
            self.size_read += chunk.size
            for self._line, line in chunk.numbered_lines():
                line = line.strip()
                if line.startswith("@"):
                    line = _PLAIN_TYPE.sub(r"\1string", line.replace("\t", " "))
                yield line

    def records(self) -> Iterator[NumberedRow]:
        with self._errors():
            for row in self._rows:
                yield self._line, ["" if cell is None else str(cell) for cell in row]

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (arff.ArffException, ValueError) as error:
            problems = {
                arff.BadNominalValue: "a value is not among those that its attribute declares",
                arff.BadDataFormat: "the row does not have one value for each attribute",
            }
            raise InputError(
                f"{self._text.source.name}, line {self._line}: "
                f"{problems.get(type(error), 'this is not valid ARFF')}. Correct it."
            ) from error


@dataclass(kw_only=True)
class ArffFile(GridFile):
    text: Text

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        decoder = _Decoder(self.text)
        records, reported = decoder.records(), 0
        while batch := list(islice(records, 1 + BLOCK_CELLS // 8 // self.width)):
            yield Job(partial(self.block_of, batch, request), decoder.size_read - reported)
            reported = decoder.size_read


def open_arff(text: Text) -> ArffFile:
    decoder = _Decoder(text)
    names = [name for name, _ in decoder.attributes]
    wanted = sample_size(len(names))
    body = list(islice(decoder.records(), wanted))
    nominal = (j for j, (_, kind) in enumerate(decoder.attributes) if isinstance(kind, list))
    return ArffFile(
        source=text.source,
        text=text,
        complete=len(body) < wanted,
        declared_text=frozenset(nominal),
        findings=Findings(format="arff"),
        **Layout(names, len(names), body, []).fields(),
    )
