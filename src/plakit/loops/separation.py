"""Passes over the data for the separability check. A row whose sign is 0 is left out."""

import numpy as np

from plakit.loops.backend.jit import compiled_lean, reordering
from plakit.loops.rows import Rows, column_at, row_span, value_at


@compiled_lean
def widen_ranges(
    rows: Rows,
    signs: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    stored: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """The least and greatest stored entry, by class (0 is negative) and column.

    Of the rows that do not store every column, `stored` counts the entries, and last the rows.
    """
    for i in range(start, stop):
        if signs[i] != 0:
            side = 1 if signs[i] > 0 else 0
            lows, highs, counts = low[side], high[side], stored[side]
            first, last = row_span(rows, i)
            for k in range(first, last):
                j, value = column_at(rows, k), value_at(rows, i, k)
                lows[j] = value if value < lows[j] else lows[j]
                highs[j] = value if value > highs[j] else highs[j]
            if last - first < len(lows):
                counts[-1] += 1
                for k in range(first, last):
                    counts[column_at(rows, k)] += 1


@compiled_lean
def keep_matching(
    rows: Rows, signs: np.ndarray, wanted: np.ndarray, nonzeros: int, start: int, stop: int
) -> None:
    """Leave out each row that differs from `wanted` in a column where that is not NaN."""
    for i in range(start, stop):
        if signs[i] != 0:
            matched = 0
            first, last = row_span(rows, i)
            for k in range(first, last):
                target, value = wanted[column_at(rows, k)], value_at(rows, i, k)
                if value != 0 and target == target:
                    matched += 1 if value == target else nonzeros + 1
            if matched != nonzeros:
                signs[i] = 0


@reordering
def _score_and_length(rows: Rows, i: int, w: np.ndarray, metric: np.ndarray) -> tuple[float, float]:
    score = length = 0.0
    first, last = row_span(rows, i)
    for k in range(first, last):
        j, value = column_at(rows, k), value_at(rows, i, k)
        score += w[j] * value
        length += metric[j] * value * value
    return score, length


@compiled_lean
def relax_rows(
    rows: Rows,
    signs: np.ndarray,
    x0: float,
    metric: np.ndarray,
    order: np.ndarray,
    duals: np.ndarray,
    w: np.ndarray,
) -> None:
    """Hildreth's method: move each row's dual weight until its signed score is 1, or it is 0.

    w = metric * sum(dual * sign * (x0, row)) before and after.
    """
    coef, column_metric = w[1:], metric[1:]
    for i in order:
        score, length = _score_and_length(rows, i, coef, column_metric)
        score, length = signs[i] * (score + w[0] * x0), length + metric[0] * x0 * x0
        step = max((1 - score) / length, -duals[i]) if length > 0 else 0.0
        if step != 0:
            duals[i] += step
            step *= signs[i]
            w[0] += step * metric[0] * x0
            first, last = row_span(rows, i)
            for k in range(first, last):
                j = column_at(rows, k)
                coef[j] += step * column_metric[j] * value_at(rows, i, k)


@compiled_lean
def hash_words(keys: np.ndarray, infinity: int, words: np.ndarray) -> tuple[int, bool]:
    """The NH hash of the words under random keys, and whether any has all the bits of `infinity`.

    NH adds a key to each word and multiplies its halves, which vector instructions do well.
    """
    total, fewest_missing = np.int64(0), np.int64(infinity)
    for start in range(0, len(words), len(keys)):
        run = words[start : start + len(keys)]
        total *= keys[0] | 1  # so that the order of the runs matters
        for i in range(len(run)):
            word = np.int64(run[i])
            fewest_missing = min(fewest_missing, infinity & ~word)
            word += keys[i]
            total += (word & 0xFFFFFFFF) * ((word >> 32) & 0xFFFFFFFF)
    return int(total), bool(fewest_missing == 0)
