"""Columns as their file wrote them, to be copied beside predictions."""

from itertools import chain

from plakit.data.formats.base import Request
from plakit.data.infer.column_samples import display_names, find_columns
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
        # The label is asked for and then ignored, since a file joined to its labels requires that.
        request = Request([], columns, part.request.label, range(len(columns)))
        for job in file.jobs(request, part.span):
            for cells, (codes, values) in zip(copies.values(), job.parse().words, strict=False):
                cells += map(values.__getitem__, codes.tolist())
    return copies
