"""Prose and tables as files to hand in: CSV, Markdown and LaTeX. Users' text stays text."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from plakit.support.display import Block, TextTable, as_text, one_line
from plakit.support.errors import InputError
from plakit.support.files import OutputFormat, PathLike, replacing_text, spreadsheet_text

_LATEX = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a row's \\ these would be its arguments
    **{sign: f"{sign}{{}}" for sign in "-<>"},  # two of these would join into another sign
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
}
_NUMBERS = re.compile(r"\(?[-+]?\d[-+\d.,e ]*\)?")  # one, or a vector


def table_format(path: PathLike) -> OutputFormat:
    if (form := Path(path).suffix.lower()[1:]) not in ("csv", "md", "tex"):
        raise InputError(f"Cannot write a table to {path}. End its name with .csv, .md or .tex.")
    return cast(OutputFormat, form)


def write_table(path: PathLike, page: Sequence[Block], flat: TextTable) -> None:
    """Markdown and LaTeX get the whole page. CSV gets `flat`, which has one number a cell."""
    form = table_format(path)
    with replacing_text(path, form) as stream:
        if form == "csv":
            rows = (map(spreadsheet_text, row) for row in [flat.header, *flat.rows])
            csv.writer(stream, lineterminator="\n").writerows(rows)
        else:
            stream.write((_markdown if form == "md" else _latex)([*filter(None, page)]))


def _markdown(page: Sequence[Block]) -> str:
    def text(words: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=\S)", r"\\\g<0>", one_line(words))

    def line(words: str) -> str:
        """Its start must not open a list."""
        return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", text(words).lstrip())

    def table(block: TextTable) -> str:
        rule = ["--:" if numeric else "---" for numeric in block.numeric_columns()]
        rows = [block.header, rule, *block.rows]
        return "\n".join(f"| {' | '.join(map(text, row))} |" for row in rows)

    return "\n\n".join(line(b) if isinstance(b, str) else table(b) for b in page) + "\n"


def _latex(page: Sequence[Block]) -> str:
    def text(words: str) -> str:
        return "".join(_LATEX.get(sign, sign) for sign in one_line(words))

    def row(cells: Sequence[str]) -> str:
        return " & ".join(f"${c}$" if _NUMBERS.fullmatch(c) else text(c) for c in cells) + r" \\"

    def table(block: TextTable) -> str:
        sides = "".join("r" if numeric else "l" for numeric in block.numeric_columns())
        head = [rf"\begin{{longtable}}[l]{{{sides}}}", row(block.header), r"\hline", r"\endhead"]
        return "\n".join([*head, *map(row, block.rows), r"\end{longtable}"])

    body = "\n\n".join(text(b) if isinstance(b, str) else table(b) for b in page)
    # A character and its share of the gaps take about 2 mm. TeX's largest length is 575 cm.
    tables = as_text(block for block in page if isinstance(block, TextTable))
    width = min(max(21, 4 + max(map(len, tables.splitlines())) // 5), 570)
    head = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        rf"\usepackage[paperwidth={width}cm, paperheight=29.7cm, margin=2cm]{{geometry}}",
        r"\usepackage{longtable}",
        r"\setlength{\parindent}{0pt}",
        *_stand_ins(body),
    ]
    return "\n".join([*head, r"\begin{document}", "", body, "", r"\end{document}", ""])


def _stand_ins(body: str) -> list[str]:
    lines = [
        rf"\ifcsname u8:\detokenize{{{sign}}}\endcsname\else"
        rf"\DeclareUnicodeCharacter{{{ord(sign):04X}}}{{[U+{ord(sign):04X}]}}\fi"
        for sign in sorted(set(body))
        if not sign.isascii()
    ]
    why = "% pdfLaTeX prints a code for a letter that it lacks. XeLaTeX can load a font for it."
    return [why, r"\ifdefined\DeclareUnicodeCharacter", *lines, r"\fi"] if lines else []
