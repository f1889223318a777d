"""Columns as their file wrote them, to be copied beside predictions."""

from itertools import chain

from plakit.data.formats.base import Request
from plakit.data.infer.columns import display_names, find_columns
from plakit.data.options import ColumnSpec
from plakit.data.planning import Reading
from plakit.support.doors import option
from plakit.support.errors import InputError


def columns_as_written(plan: Reading, keep: ColumnSpec) -> dict[str, list[str]]:
    """A cell for every row. This is a reading of its own, since a column may be a feature too."""
    copies: dict[str, list[str]] = {}
    for part in plan.partitions(1 << 62):
        file = part.file
        if file.indexed:
            raise InputError(
                f"{file.source.name} is LIBSVM, which has no columns for {option('keep')}. "
                f"{option('lines', True)} tells its rows apart."
            )
        names = display_names(file.names or [""] * file.width)
        columns = [*dict.fromkeys(chain(*find_columns(keep, "keep", names, file.width)))]
        copies = copies or {names[column]: [] for column in columns}
        for job in file.jobs(Request([], columns, None, range(len(columns))), part.span):
            for cells, (codes, values) in zip(copies.values(), job.parse().words, strict=True):
                cells += map(values.__getitem__, codes.tolist())
    return copies
