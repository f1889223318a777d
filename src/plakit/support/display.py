"""How results show themselves: as plain text when printed, and as HTML in a notebook.

A result lists its blocks once. Every cell and line is text, and is never read as markup.
"""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple, Protocol

# Control and direction characters in users' text would act on the terminal.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"([-+]?[\d.,/]+(e[-+]?\d+)?%?)?")


class TextTable(NamedTuple):
    """Cells of text. A column of numbers is aligned on the right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def numeric_columns(self) -> list[bool]:
        columns = range(len(self.header))
        return [all(_NUMBER.fullmatch(row[j]) for row in self.rows) for j in columns]


Block = str | TextTable  # a string is one line of prose


class _Printer(Protocol):
    def text(self, text: str) -> None: ...


class Displayed:
    """A subclass defines `_blocks`, and keeps a `__repr__` of one line."""

    def __init_subclass__(cls) -> None:
        # IPython would prefer a class's own `__repr__` to a `_repr_pretty_` that it inherits.
        cls._repr_pretty_ = Displayed._repr_pretty_  # type: ignore[method-assign]

    def _blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def __str__(self) -> str:
        return as_text(self._blocks())

    def _repr_pretty_(self, printer: _Printer, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return as_html(self._blocks())


def inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return inert(text).replace("\n", r"\n")


def as_text(blocks: Iterable[Block]) -> str:
    """
    >>> print(as_text(["Two rows:", TextTable(["name", "n"], [["a", "5"], ["b", "-12"]])]))
    Two rows:
    name    n
    a       5
    b     -12
    """
    return "\n".join(inert(b) if isinstance(b, str) else _text_table(b) for b in blocks)


def _text_table(table: TextTable) -> str:
    columns = []
    for cells, on_right in zip(
        zip(table.header, *table.rows, strict=True), table.numeric_columns(), strict=True
    ):
        sized = [(text, _width(text)) for text in map(one_line, cells)]
        widest = max(width for _, width in sized)
        padded = ((text, " " * (widest - width)) for text, width in sized)
        columns.append([gap + text if on_right else text + gap for text, gap in padded])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _width(text: str) -> int:
    """In a terminal, where a Chinese character takes two places."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def as_html(blocks: Iterable[Block]) -> str:
    parts = []
    for _, group in groupby(blocks, lambda block: isinstance(block, str)):
        run = list(group)
        if prose := "\n".join(line for line in run if isinstance(line, str)).strip("\n"):
            parts.append(f'<p style="white-space: pre-wrap">{html.escape(inert(prose))}</p>')
        parts += [_html_table(table) for table in run if isinstance(table, TextTable)]
    # These two classes stop a notebook from typesetting the text between two dollar signs.
    return f'<div class="plakit tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _html_table(table: TextTable) -> str:
    sides = ["right" if numeric else "left" for numeric in table.numeric_columns()]

    def row(tag: str, cells: Sequence[str]) -> str:
        inner = (
            f'<{tag} style="text-align: {side}">{html.escape(one_line(cell))}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(inner)}</tr>"

    body = "\n".join(row("td", cells) for cells in table.rows)
    parts = f"<thead>{row('th', table.header)}</thead><tbody>{body}</tbody>"
    return f'<table style="white-space: nowrap">{parts}</table>'
