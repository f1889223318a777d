"""File formats. A file is known by its content, not its name, and loads only its own library."""

import re
from typing import IO

from plakit.data.formats import chunks
from plakit.data.formats.base import SAMPLE_ROWS, File, Overrides
from plakit.data.formats.chunks import Text
from plakit.data.formats.delimited import open_delimited
from plakit.data.formats.dialect import is_remark
from plakit.data.formats.grid import Recogniser
from plakit.data.formats.libsvm import looks_like_libsvm, open_libsvm
from plakit.data.sources import Source
from plakit.support.errors import InputError
from plakit.text.phrases import listed

FORMATS = ["text", "libsvm", "arff", "xlsx", "parquet", "npz"]


def open_file(source: Source, given: Overrides, known: Recogniser | None = None) -> File:
    """Settle a file's layout from its top. `known` recognises a header seen before."""
    if given.format not in (None, *FORMATS):
        raise InputError(f"There is no format {given.format!r}. The formats are {listed(FORMATS)}.")
    with source.open() as stream:
        kind = given.format or _binary_format(stream.file, source.name)
    if kind == "xlsx":
        from plakit.data.formats.workbook import open_workbook

        return open_workbook(source, given, known)
    if kind == "parquet":
        from plakit.data.formats.parquet import open_parquet

        return open_parquet(source, given)
    if kind == "npz":
        from plakit.data.formats.frames import open_numpy

        return open_numpy(source)

    text = Text(source, given.charset)
    head, whole = _head(text, given.skip or 0)
    content = [line for _, line in head if not is_remark(line)]
    if kind == "arff" or (
        not kind and content and content[0].lstrip().lower().startswith("@relation")
    ):
        from plakit.data.formats.arff import open_arff

        return open_arff(text)
    if not kind and re.match(r'\s*\[?\s*\{\s*"', "".join(line[:80] for line in content[:3])):
        raise InputError(f"{source.name} is JSON, which is not read as data. Save it as CSV.")
    if kind == "libsvm" or (not kind and not given.delimiter and looks_like_libsvm(content)):
        return open_libsvm(text, head, whole)
    return open_delimited(text, head, whole, given, known)


def _binary_format(file: IO[bytes], name: str) -> str | None:
    magic = file.read(8)
    if magic.startswith(b"PAR1") and not magic[4:].decode("latin-1").isprintable():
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


def _head(text: Text, skip: int) -> tuple[list[tuple[int, str]], bool]:
    """Enough numbered lines to judge the file by, and whether they are all that it has."""
    head: list[tuple[int, str]] = []
    rows = size = 0
    for chunk in text.chunks(chunks.HEAD_BYTES):
        if rows > SAMPLE_ROWS or (rows > 40 and size > 4 * chunks.HEAD_BYTES):
            return head, False
        lines = list(chunk.starting_at(skip + 1).numbered_lines())
        found = sum(not is_remark(line) for _, line in lines)
        head = head + lines if rows or found else lines
        rows, size = rows + found, size + len(chunk.data)
    return head, True
