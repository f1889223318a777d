"""Where rows are in the user's files."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from plakit.text.phrases import listed

if TYPE_CHECKING:
    from plakit.data import BaseDataset

ROWS_SHOWN = 30


def places(dataset: "BaseDataset", rows: Iterable[int], most: int = ROWS_SHOWN) -> str:
    """Where some rows are in the user's files: "file lines 3, 7 and 9".

    It does not say just "lines", because to users a line is the boundary.
    """
    rows = list(rows)
    if rows and dataset.files_of(rows[:1]) is None:
        unit = "file line" if dataset.unit == "line" else dataset.unit
        return f"{unit}{'s' * (len(rows) > 1)} {listed(dataset.lines_of(rows).tolist(), most)}"
    names = [dataset.where(row) for row in rows[:most]]
    return listed(names + [""] * (len(rows) - len(names)), most)
