"""A trace as a table: a data frame, or a few of its rows for display."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from plakit.support.display import Block, TextTable
from plakit.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from plakit.core.trace import Trace

MOST_FRAME_CELLS = 10**8  # 800 MB
_ROWS_SHOWN, _COLUMNS_SHOWN = 20, 14


def _columns(
    trace: "Trace", updates: np.ndarray, names: Sequence[str] | None, width: int
) -> list[tuple[str, np.ndarray]]:
    """With the first `width` weights. A joint run then has a row for each class's vector."""
    k = updates - 1
    columns = [("update", updates), ("pass", trace.passes[k])]
    if not trace.is_batch:
        columns += [("row", trace.rows[k]), ("label", trace.labels[k]), ("step", trace.steps[k])]
    if len(trace.rivals) and not trace.is_batch:
        columns += [("rival", trace.rivals[k])]
    if not trace.is_additive:
        columns += [("mistakes", trace.mistakes[k])]
    if (pocket_errors := trace.pocket_errors) is not None:
        columns += [("pocket_errors", pocket_errors[updates])]
    if not width:
        return columns
    weights = trace.weights(updates)[..., :width]
    if trace.is_joint:
        count = weights.shape[1]
        columns = [(name, values.repeat(count)) for name, values in columns]
        columns += [("class", np.tile(np.arange(count), len(updates)))]
    names = [f"w{j}" for j in range(1, width)] if names is None else names
    return columns + list(zip(["intercept", *names], weights.reshape(-1, width).T, strict=True))


def trace_frame(trace: "Trace", names: Sequence[str] | None) -> "pd.DataFrame":
    import pandas as pd

    n_vectors, width = trace.weights_shape if trace.has_weights else (1, 0)
    if names is not None and width and len(names) != width - 1:
        raise InputError(
            f"The run has {width - 1:,} features, but {len(names):,} names were given."
        )
    if (cells := len(trace) * n_vectors * width) > MOST_FRAME_CELLS:
        raise InputError(
            f"The frame would have {cells:,} weights, and the limit is {MOST_FRAME_CELLS:,}. "
            "Ask for the updates that you need, with weights(updates)."
        )
    header, values = zip(*_columns(trace, np.arange(1, len(trace) + 1), names, width), strict=True)
    return pd.DataFrame(dict(enumerate(values))).set_axis(header, axis=1)  # names may repeat


def trace_blocks(trace: "Trace", with_weights: bool) -> list[Block]:
    """The first and the last updates."""
    total, half = len(trace), _ROWS_SHOWN // 2
    heading = f"A trace of {total:,} update{'s' * (total != 1)}."
    if not total:
        return [heading]
    is_cut = total > _ROWS_SHOWN
    updates = np.r_[1 : half + 1, total - half + 1 : total + 1] if is_cut else np.r_[1 : total + 1]
    width = trace.weights_shape[1] * (with_weights and not trace.is_joint)
    columns = _columns(trace, updates, None, min(width, _COLUMNS_SHOWN))[:_COLUMNS_SHOWN]
    header, values = zip(*columns, strict=True)
    rows = [
        [f"{cell + 0:.6g}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in zip(*values, strict=True)
    ]
    if is_cut:
        rows.insert(half, ["..."] * len(header))
    return [
        f"{heading} Rows count from 0. to_frame() gives the whole table.",
        TextTable(header, rows),
    ]
