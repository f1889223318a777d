"""Passes over the data for the separability check. A row whose sign is 0 is left out."""

import numpy as np

from plakit.loops.backend.jit import compiled_lean, inlined, reordering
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
    """The least, greatest and number of stored entries, by class (0 is negative) and column."""
    for i in range(start, stop):
        if signs[i] != 0:
            side = 1 if signs[i] > 0 else 0
            lows, highs, counts = low[side], high[side], stored[side]
            first, last = row_span(rows, i)
            for k in range(first, last):
                j, value = column_at(rows, k), value_at(rows, i, k)
                lows[j] = value if value < lows[j] else lows[j]
                highs[j] = value if value > highs[j] else highs[j]
                counts[j] += 1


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


@inlined
def _halves_multiplied(word: np.int64) -> np.int64:
    """The mixing step of the NH hash, which vector instructions do well."""
    return (word & 0xFFFFFFFF) * ((word >> 32) & 0xFFFFFFFF)


@compiled_lean
def hash_words(words: np.ndarray, infinity: int, count: int, start: int) -> tuple[int, bool]:
    """A hash of some words and their places, and whether any has all the bits of `infinity`."""
    run, key, total, infinite = words[start : start + count], np.int64(0), np.int64(0), False
    for i in range(len(run)):
        word = np.int64(run[i])
        infinite |= word & infinity == infinity
        key += 0x61C8864680B583EB  # 2^64 over the golden ratio squared: no two places are alike
        # After only one round, swapping two rows of 0s and 1s could leave the total unchanged.
        word += key
        total += _halves_multiplied(word ^ _halves_multiplied(word)) + word
    return int(total), bool(infinite)
