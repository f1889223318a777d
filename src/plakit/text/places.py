"""Where rows are in the user's files."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from plakit.text.phrases import listed

if TYPE_CHECKING:
    from plakit.data import BaseDataset

ROWS_SHOWN = 30


def places(dataset: "BaseDataset", rows: Iterable[int], most: int = ROWS_SHOWN) -> str:
    """Where some rows are in the user's files: "lines 3, 7 and 9"."""
    rows = list(rows)
    names = [dataset.where(row) for row in rows[:most]]
    if len(rows) > 1 and dataset.files_of(rows[:1]) is None:
        return f"{dataset.unit}s {listed(dataset.lines_of(rows).tolist(), most)}"
    return listed(names + [""] * (len(rows) - len(names)), most)
