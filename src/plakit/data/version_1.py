"""The roles that a file's columns can have had when a version-1 certificate was made.

Such a certificate records only the options that were given. Its digest shows which is meant.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from plakit.data.infer.column_samples import Column, display_names, find_columns
from plakit.data.infer.header import LABEL_NAMES
from plakit.data.infer.schema import as_ranges
from plakit.data.planning import open_files
from plakit.data.reading import grouped
from plakit.data.sources import find_sources
from plakit.support.errors import InputError
from plakit.support.files import PathLike


def possible_roles(path: PathLike, arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Version 1 read a workbook's first sheet, and took any first row of words for a header."""
    forms: list[dict[str, Any]] = [{}, {"header": True}, {"sheet": 1}]
    for form in forms:
        with suppress(InputError):
            yield from (form | roles for roles in _roles(path, form | arguments))


def _roles(path: PathLike, arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The label had a usual name, or was last, or was the only column that could be one.

    All the others were features, but for any row numbers in front. Folders gave no columns.
    """
    options, given = grouped(arguments)
    sources = [replace(source, keys=[]) for source in find_sources(path)]
    file = next(open_files(str(path), sources, given, None))
    if file.indexed:
        return
    names = display_names(file.names) if file.names else []
    columns = [Column(c, file.notation, j in file.declared_text) for j, c in enumerate(file.sample)]
    label, ignored, features = (
        sorted(chain(*find_columns(getattr(options, role), role, names, file.width)))
        for role in ("label", "ignore", "features")
    )
    left = [
        j
        for j in range(file.width)
        if j not in ignored and not (file.complete and columns[j].is_empty)
    ]
    free = [j for j in left if j not in features]
    named = [
        j for j in free if j == file.declared_label or (names and names[j].lower() in LABEL_NAMES)
    ]
    able = [
        j
        for j in free
        if columns[j].can_be_label and not (file.complete and columns[j].is_constant)
    ]
    for at in label or dict.fromkeys(named + free[-1:] + able[:1]):
        used = [j for j in features or left if j != at]
        while used:
            yield {"label": at + 1, "features": as_ranges(used), "match_case": False}
            if features or not _may_count_rows(columns[used.pop(0)]):
                break


def _may_count_rows(column: Column) -> bool:
    return column.is_whole and len(column.classes) >= 10
