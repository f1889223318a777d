"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from plakit.data.cells import any_number
from plakit.data.findings import Aside, Findings
from plakit.data.formats import chunks
from plakit.data.formats.base import BLOCK_CELLS, Block, Job, Request, Span, sample_size
from plakit.data.formats.chunks import Text
from plakit.data.formats.dialect import NumberedRow
from plakit.data.formats.grid import GridFile, Layout
from plakit.support.errors import InputError
from plakit.text.phrases import quoted

# A quoted value, a comment, a mark, or a bare value. No quantifier goes back, so time is linear.
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{},'"]|(?:[^\s,{}%]|%(?=[,}]|$))++"""
)
_NEEDS_TOKENS = re.compile(r"""[\s{}%'"]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def _values(tokens: list[str]) -> list[str]:
    """Commas or spaces part the values. Two commas in a row leave a gap."""
    values, previous = [], ","
    for token in tokens:
        if token[0] in "'\"":
            values.append(re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), token[1:-1]))
        elif token != "," or previous == ",":
            values.append(token.strip(","))
        previous = token
    return values


class _Parser:
    """Reads the declarations at once, and the rows when asked."""

    def __init__(self, text: Text) -> None:
        self._text, self._line, self.size_read = text, 0, 0
        self.names: list[str] = []
        self.dates: set[int] = set()
        self.nominal: dict[int, set[str]] = {}
        self.weighted: list[tuple[Aside, int]] = []  # the first row whose weight is not 1
        self._zeros: list[str] = []  # what a sparse row means by leaving a value out
        self._rest = self._lines()
        for line in self._rest:
            keyword, *tokens = self._tokens(line)
            if keyword.lower() == "@data" and self.names and not tokens:
                return
            if keyword.lower() == "@attribute" and len(tokens) > 1:
                self._declare(*tokens)
            elif keyword.lower() != "@relation":
                raise self._fault("@attribute with a name and a type, or @data, should stand here")
        raise self._fault("the file ends before @data")

    def _lines(self) -> Iterator[str]:
        for chunk in self._text.chunks(chunks.HEAD_BYTES):
            self.size_read += chunk.size
            for self._line, line in chunk.numbered_lines():
                if (line := line.strip()) and line[0] not in "%\x1a":
                    yield line

    def _fault(self, problem: str) -> InputError:
        return InputError(f"{self._text.source.name}, line {self._line}: {problem}. Correct it.")

    def _tokens(self, line: str) -> list[str]:
        tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
        if ("'" in tokens or '"' in tokens) and tokens[0].lower() != "@relation":
            raise self._fault("a quote opens here and is not closed")
        return tokens

    def _declare(self, name: str, kind: str, *rest: str) -> None:
        column, zero = len(self.names), "0"
        if kind == "{" and rest[-1:] == ("}",):
            values = _values([*rest[:-1]]) or ["?"]
            self.nominal[column], zero = {*values, "?", ""}, values[0]
        elif kind.lower() == "date":
            self.dates.add(column)
        elif kind.lower() not in ("numeric", "real", "integer", "string"):
            raise self._fault("the type must be numeric, string, date or a list such as {a, b}")
        self.names += _values([name])
        self._zeros.append(zero)

    def records(self) -> Iterator[NumberedRow]:
        for line in self._rest:
            tight = line.replace(", ", ",")
            cells = self._cells(line) if _NEEDS_TOKENS.search(tight) else tight.split(",")
            if len(cells) != len(self.names) and cells[len(self.names) :] != [""]:
                raise self._fault("the row does not have one value for each attribute")
            for column, declared in self.nominal.items():
                if cells[column] not in declared:
                    value, name = quoted(cells[column]), quoted(self.names[column])
                    raise self._fault(f"{value} is not among the values that {name} declares")
            yield self._line, cells

    def _cells(self, line: str) -> list[str]:
        tokens = self._tokens(line)
        if tokens[1:][-3::2] == ["{", "}"] and (weight := any_number(tokens[-2])) is not None:
            if not self.weighted and weight != 1:
                self.weighted = [("weight", self._line)]
            del tokens[-3:]
        if tokens[-1] == "," and tokens[0] == "{":
            tokens.pop()
        is_sparse = (tokens[0], tokens[-1]) == ("{", "}")
        tokens = tokens[1:-1] if is_sparse else tokens
        if "{" in tokens or "}" in tokens:
            raise self._fault("a brace is out of place")
        values = _values(tokens)
        if not is_sparse:
            return values
        cells, indices = self._zeros.copy(), values[::2]
        fit = all(k.isdecimal() and len(k) < 10 and int(k) < len(cells) for k in indices)
        if len(values) % 2 or not fit or len(set(indices)) < len(indices):
            raise self._fault(f"a sparse row needs indices below {len(cells)}, each with one value")
        for index, value in zip(indices, values[1::2], strict=True):
            cells[int(index)] = value
        return cells


@dataclass(kw_only=True)
class ArffFile(GridFile):
    text: Text

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        def parse(batch: list[NumberedRow], asides: list[tuple[Aside, int]]) -> Block:
            return self.block_of(batch, request)._replace(asides=asides)

        parser = _Parser(self.text)
        records, reported = parser.records(), 0
        while batch := list(islice(records, 1 + BLOCK_CELLS // 8 // self.width)):
            asides = [aside for aside in parser.weighted if aside[1] >= batch[0][0]]
            yield Job(partial(parse, batch, asides), parser.size_read - reported)
            reported = parser.size_read


def open_arff(text: Text) -> ArffFile:
    parser = _Parser(text)
    wanted = sample_size(len(parser.names))
    body = list(islice(parser.records(), wanted))
    return ArffFile(
        source=text.source,
        text=text,
        complete=len(body) < wanted,
        declared_text=frozenset(parser.nominal),
        declared_dates=frozenset(parser.dates),
        findings=Findings(format="arff"),
        **Layout(parser.names, len(parser.names), body, []).fields(),
    )
