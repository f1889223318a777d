"""Settles a file's format and layout from its top. Its name plays no part."""

import re
from itertools import islice
from typing import IO

from plakit.data.cells import any_number, label_key
from plakit.data.findings import Findings
from plakit.data.formats import chunks
from plakit.data.formats.base import SAMPLE_ROWS, File, sample_size
from plakit.data.formats.chunks import Text
from plakit.data.formats.delimited import DelimitedFile
from plakit.data.formats.dialect import (
    DELIMITERS,
    WHOLE_LINES,
    Dialect,
    is_remark,
    split_line,
    usual_width,
    with_double_quotes,
)
from plakit.data.formats.footnotes import MOST_FOOTNOTES, without_footnotes
from plakit.data.formats.joined import with_labels, with_partition_columns
from plakit.data.formats.libsvm import looks_like_libsvm, open_libsvm
from plakit.data.infer.delimiter import (
    has_single_quotes,
    infer_decimal,
    infer_delimiter,
    named_delimiter,
)
from plakit.data.infer.header import Recogniser, find_layout, with_commented_header
from plakit.data.options import Overrides
from plakit.data.sources import Source, find_sources
from plakit.support.doors import option
from plakit.support.errors import InputError

# Files that users take for tables, by their first bytes.
_NOT_READ = {
    b"ARROW1\0": ("a Feather (Arrow) file", "Save it as Parquet or CSV"),
    b"\xff\xff\xff\xff": ("an Arrow stream", "Save it as Parquet or CSV"),
    b"(\xb5/\xfd": ("compressed with zstd", "Unpack it with zstd -d, or use gzip, bzip2 or xz"),
    b"\x89HDF": ("an HDF5 file", "Save it as Parquet or CSV"),
    b"SQLite format 3\0": ("an SQLite database", "Export the table as CSV"),
    b"# Created by Octave": ("in Octave's text format", "Save it again with save -v7"),
}


def open_file(
    source: Source, given: Overrides, known: Recogniser | None = None, label: object = None
) -> File:
    """`known` recognises a header seen before. It and `label` help to choose a workbook's sheet."""
    file = with_partition_columns(_open_alone(source, given, known, label))
    return with_labels(file, _open_labels(given)) if given.labels and not file.is_empty else file


def _open_labels(given: Overrides) -> File:
    source, *others = find_sources(given.labels or "")
    if others:
        raise InputError(f"{option('labels')} takes one file, and {given.labels} has several.")
    file = _open_alone(source, Overrides(charset=given.charset))
    if file.findings.delimiter == "space" and not file.is_empty:
        is_one_row = len(file.sample[0]) == 1 and not file.names
        if not is_one_row and any_number(file.sample[0][0]) is None:  # labels of several words
            return _open_alone(source, Overrides(charset=given.charset, delimiter="tab"))
    return file


def _open_alone(
    source: Source, given: Overrides, known: Recogniser | None = None, label: object = None
) -> File:
    if source.frame is not None:
        from plakit.data.formats.frames import open_frame

        return open_frame(source, source.frame, first_row=0, notation=given.notation())
    with source.open() as stream:
        kind = given.format or _binary_format(stream.file, source.name)
    if kind == "xlsx":
        return _open_workbook(source, given, known, label)
    if kind == "parquet":
        from plakit.data.formats.parquet import open_parquet

        return open_parquet(source, given)
    if kind in ("npz", "mat"):
        from plakit.data.formats.array_files import open_matlab, open_numpy

        return open_numpy(source) if kind == "npz" else open_matlab(source)

    text = Text(source, given.charset)
    head, content, whole = _head(text, given.skip or 0)
    if kind == "arff" or (
        not kind and content and content[0].lstrip().lower().startswith("@relation")
    ):
        from plakit.data.formats.arff import open_arff

        return open_arff(text)
    if not kind and re.match(r'\s*\[?\s*\{\s*"', "".join(line[:80] for line in content[:3])):
        raise InputError(f"{source.name} is JSON, which is not read as data. Save it as CSV.")
    if kind == "libsvm" or (not kind and not given.delimiter and looks_like_libsvm(content)):
        return open_libsvm(text, head, whole)
    return _open_delimited(text, head, content, whole, given, known)


def _open_delimited(
    text: Text,
    head: list[tuple[int, str]],
    plain: list[str],
    whole: bool,
    given: Overrides,
    known: Recogniser | None,
) -> File:
    name = text.source.name
    content = plain or [line for _, line in head if line.strip()] or [","]
    delimiter = named_delimiter(given.delimiter) if given.delimiter else infer_delimiter(content)
    if single_quotes := has_single_quotes(content, delimiter):
        head = [(number, with_double_quotes(line, delimiter)) for number, line in head]
        plain = [line for _, line in head if not is_remark(line)]
    dialect = _dialect(head, plain, delimiter)
    wanted = sample_size(dialect.width)
    most = wanted + 1 + MOST_FOOTNOTES
    records = list(islice(dialect.records(head, name, at_top=True), most))
    records = without_footnotes(records) if whole and len(records) < most else records
    records = records[: wanted + 1]
    complete = whole and len(records) <= wanted
    layout = find_layout(records, complete, name, given, known)
    if not (whole or layout.body):
        raise InputError(f"{name} has no row near its top. Pass {option('skip')} to get to them.")
    if given.header is not False:
        layout = with_commented_header(layout, head, delimiter)
    decimal = given.decimal or infer_decimal(layout.body, delimiter, name)
    return DelimitedFile(
        source=text.source,
        text=text,
        dialect=dialect,
        single_quotes=single_quotes,
        complete=complete,
        notation=given.notation(decimal),
        row_bytes=1 + len(content[-1]),
        has_long_cells=any(line.count('"') % 2 for line in content),
        findings=Findings(
            format="text",
            delimiter=None if delimiter == WHOLE_LINES else DELIMITERS.get(delimiter, delimiter),
            decimal=decimal,
            skipped_lines=layout.skipped,
            doubtful_header=layout.doubtful_header,
        ),
        **layout.fields(),
    )


def _dialect(head: list[tuple[int, str]], plain: list[str], delimiter: str) -> Dialect:
    lines = plain or [line for _, line in head if line.strip()]
    width = usual_width(split_line(line, delimiter) for line in lines[-2 * MOST_FOOTNOTES :])
    if len(plain) == 1 and all(any_number(c) is None for c in split_line(plain[0], delimiter)):
        lines = [line for _, line in head]  # a header, over rows that all start as comments do
    return Dialect(delimiter, width, lines[-sample_size(width) // 4 :])


def _open_workbook(
    source: Source, given: Overrides, known: Recogniser | None, label: object
) -> File:
    from plakit.data.formats.workbook import WorkbookFile, as_records, read_sheet

    def is_wanted(cells: list[str]) -> bool:
        return known(cells) if known else label_key(str(label)) in map(label_key, cells)

    by_name = known or (isinstance(label, str) and not label.isdecimal())
    sheet, rows, others = read_sheet(source, given.sheet, is_wanted if by_name else None)
    rows = [row for row in rows if row[0] > (given.skip or 0)]
    notation, last = given.notation(), as_records(rows[-2 * MOST_FOOTNOTES :], ".")
    notes = [row for row, _ in last[len(without_footnotes(last)) :]]
    rows = rows[: len(rows) - len(notes)]
    wanted = sample_size(len(rows[0][1]) if rows else 0)
    complete = len(rows) <= wanted
    head = as_records(rows[:wanted], notation.decimal)
    layout = find_layout(head, complete, source.name, given, known)
    found = Findings(
        format="xlsx",
        sheet=sheet,
        other_sheets=others,
        skipped_lines=layout.skipped,
        doubtful_header=layout.doubtful_header,
    )
    return WorkbookFile(
        source=source,
        rows=rows,
        footnotes=notes,
        complete=complete,
        notation=notation,
        findings=found,
        **layout.fields(),
    )


def _binary_format(file: IO[bytes], name: str) -> str | None:
    magic = file.read(128)
    for start, (kind, way_out) in _NOT_READ.items():
        if magic.startswith(start):
            raise InputError(f"{name} is {kind}, which is not read. {way_out}.")
    if magic.startswith(b"MATLAB") and magic.endswith((b"IM", b"MI")):
        return "mat"
    if magic.startswith(b"PAR1") and not magic[4:8].decode("latin-1").isprintable():
        return "parquet"
    if magic.startswith(b"\x93NUMPY"):
        return "npz"
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        return "xlsx"  # the older .xls, which the same library reads
    if not magic.startswith(b"PK\x03\x04"):
        return None
    import zipfile

    try:
        members = zipfile.ZipFile(file).namelist()
    except zipfile.BadZipFile:
        raise InputError(f"Cannot read {name}: it is damaged or cut short.") from None
    if all(member.endswith(".npy") for member in members):
        return "npz"
    if {"[Content_Types].xml", "content.xml"} & set(members):
        return "xlsx"
    raise InputError(f"{name} is a zip archive. Unpack it, and name the file or folder inside.")


def _head(text: Text, skip: int) -> tuple[list[tuple[int, str]], list[str], bool]:
    """Numbered lines to judge the file by, those that are no remarks, and whether that is all."""
    head: list[tuple[int, str]] = []
    plain, size = list[str](), 0
    for chunk in text.chunks(chunks.HEAD_BYTES):
        # Of a very wide table, `sample_size` takes only 40 rows.
        is_enough = len(plain) > SAMPLE_ROWS or (len(plain) > 40 and size > 4 * chunks.HEAD_BYTES)
        # Rows may start as comments do, so a long run of such lines is enough too.
        if is_enough or (len(head) > SAMPLE_ROWS and size > 16 * chunks.HEAD_BYTES):
            return head, plain, False
        lines = list(chunk.starting_at(skip + 1).numbered_lines())
        head += lines
        plain += [line for _, line in lines if not is_remark(line)]
        size += len(chunk.data) if lines else 0
    return head, plain, True
