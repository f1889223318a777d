"""Finding the best of a run's weights without counting the errors of each.

PLA's path does not depend on the pocket, so 64 consecutive weight vectors are scored side by side
in float32. That gives each a lower bound on its errors, and the scan of the rows stops once none
can win.
Only those that still could are counted exactly.
"""

from typing import NamedTuple

import numpy as np

from plakit.loops import lanes
from plakit.loops.backend.jit import by_type, compiled_lean, helper_lean, inlined, or_numpy
from plakit.loops.lanes import Lanes
from plakit.loops.rows import Csr, Rows, column_at, row_span, value_at
from plakit.loops.rules import Rule, copy_into, correct, count_mistakes
from plakit.loops.storage import Pairs, prefetch_row

BATCH = 64
_ROWS_BETWEEN_CHECKS = 64  # rows scored between two checks of whether any candidate can still win
_OUT = 1 << 62  # the bound of a candidate that cannot win

# Places in a pocket's `standing`. Less cost wins, and then the earlier update.
COST, UPDATE, ERRORS, STANDING = range(4)


class Workspace(NamedTuple):
    table: np.ndarray  # float32; row j holds weight j of each candidate, and the last row w0 * x0
    bounds: np.ndarray  # int64, one a candidate
    counts: np.ndarray  # int32, one a candidate
    first: np.ndarray  # the weights before the batch

    @classmethod
    def like(cls, weights: np.ndarray, n_features: int) -> "Workspace":
        spare = np.empty((n_features + 2) * BATCH, np.float32)
        skip = -spare.ctypes.data % 64 // 4  # start the table on a 64-byte cache line
        table = spare[skip : skip + (n_features + 1) * BATCH].reshape(-1, BATCH)
        return cls(table, np.empty(BATCH, np.int64), np.empty(BATCH, np.int32), weights.copy())


@inlined
def _set_from(table: np.ndarray, j: int, lane: int, value: float) -> float:
    """Set weight j of the candidates from `lane` on. Returns the growth of its size."""
    growth = abs(value) - abs(np.float64(table[j, lane]))
    lanes.store_from(table, np.int64(j) * BATCH, lanes.filled(np.float32(value), 64), lane)
    return growth


@inlined
def _fill_table(rows: Rows, rule: Rule, updated: np.ndarray, table: np.ndarray) -> float:
    """Make the batch's updates. Returns how far a float32 score can be from the exact one."""
    w, d = rule.weights[0], rows.shape[1]
    size = 0.0
    for j in range(d + 1):
        value = w[j] if j < d else w[-1] * rule.x0
        size += abs(value)
        lanes.store(table, j * BATCH, lanes.filled(np.float32(value), 64))
    largest = size
    for lane in range(len(updated)):
        i = np.int64(updated[lane])
        correct(rule, rows, i, 0, 0)
        start, stop = row_span(rows, i)
        for k in range(start, stop):
            size += _set_from(table, column_at(rows, k), lane, w[column_at(rows, k)])
        size += _set_from(table, np.uint64(d), lane, w[-1] * rule.x0)
        largest = max(largest, size) if np.isfinite(size) else np.inf
    extent = max(rule.extent, 1.0) if rule.x0 else rule.extent
    if not (1e-15 < largest < 1e15 and 1e-15 < extent < 1e15 and d < 1 << 22):
        return np.inf  # outside float32's safe range: no row counts as surely wrong
    return (d + 8) * 1.2e-7 * largest * extent  # 1.2e-7 is float32's epsilon, rounded up


@inlined
def _weigh(rows: Rows, i: int, k: int, weights: Lanes, sums: Lanes) -> Lanes:
    return lanes.multiply_add(lanes.filled(np.float32(value_at(rows, i, k)), 64), weights, sums)


@inlined
def _score_one(rows: Rows, i: int, table: np.ndarray) -> Lanes:
    sums = lanes.load(table, rows.shape[1] * BATCH, 64)
    start, stop = row_span(rows, i)
    for k in range(start, stop):
        sums = _weigh(rows, i, k, lanes.load(table, np.int64(column_at(rows, k)) * BATCH, 64), sums)
    return sums


@or_numpy(lambda rows, a, b, table: rows[[a, b]].astype(np.float32) @ table[:-1] + table[-1])
def _score_two_dense(rows: np.ndarray, a: int, b: int, table: np.ndarray) -> tuple[Lanes, Lanes]:
    """Two rows share each load of the table."""
    first = second = lanes.load(table, rows.shape[1] * BATCH, 64)
    for k in range(rows.shape[1]):
        weights = lanes.load(table, k * BATCH, 64)
        first = _weigh(rows, a, np.uint64(k), weights, first)
        second = _weigh(rows, b, np.uint64(k), weights, second)
    return first, second


def _score_two_coarsely(rows: Pairs, a: int, b: int, table: np.ndarray) -> tuple[Lanes, Lanes]:
    first = second = lanes.load(table, rows.shape[1] * BATCH, 64)
    for k in range(np.uint64(rows.shape[1])):
        weights = lanes.load(table, np.int64(k) * BATCH, 64)
        first = lanes.multiply_add_pairs(lanes.filled(rows.levels[a, k], 64), weights, first)
        second = lanes.multiply_add_pairs(lanes.filled(rows.levels[b, k], 64), weights, second)
    return lanes.rounded(first), lanes.rounded(second)


_score_two = by_type(
    {
        np.ndarray: lambda rows, a, b, table: _score_two_dense(rows, a, b, table),
        Pairs: _score_two_coarsely,
        Csr: lambda rows, a, b, table: (_score_one(rows, a, table), _score_one(rows, b, table)),
    }
)


@inlined
def _count_wrong(rule: Rule, i: int, cost: int, sums: Lanes, limits: Lanes, counts: Lanes) -> Lanes:
    leads = lanes.multiply(sums, lanes.filled(np.float32(rule.labels[np.uint64(i)]), 64))
    return lanes.add_where_below(counts, np.int32(cost), leads, limits)


@inlined
def _bound_costs(
    rows: Rows | Pairs,
    rule: Rule,
    costs: np.ndarray,
    suspects: np.ndarray,
    error: float,
    enough: int,
    space: Workspace,
) -> None:
    """Add the cost of the surely wrong rows to `bounds`, until all have reached `enough`."""
    limits = lanes.filled(np.float32(-error), 64)
    n = len(suspects)
    for start in range(0, n, _ROWS_BETWEEN_CHECKS):
        counts = lanes.filled(np.int32(0), 64)
        for place in range(start, min(n, start + _ROWS_BETWEEN_CHECKS), 2):
            a, b = np.int64(suspects[place]), np.int64(suspects[min(n - 1, place + 1)])
            if place + 9 < n and n > 1024:  # fewer rows stay in the processor's cache
                prefetch_row(rows, np.int64(suspects[place + 8]))
                prefetch_row(rows, np.int64(suspects[place + 9]))
            first, second = _score_two(rows, a, b, space.table)
            counts = _count_wrong(rule, a, costs[a] if len(costs) else 1, first, limits, counts)
            cost = (costs[b] if len(costs) else 1) * (a != b)
            counts = _count_wrong(rule, b, cost, second, limits, counts)
        lanes.store(space.counts, 0, counts)
        least = _OUT
        for lane in range(BATCH):
            space.bounds[lane] += space.counts[lane]
            least = min(least, space.bounds[lane])
        if least >= enough:
            break


@helper_lean
def challenge(
    rows: Rows,
    rule: Rule,
    updated: np.ndarray,
    done: int,
    costs: np.ndarray,
    suspects: np.ndarray,
    pocket: np.ndarray,
    standing: np.ndarray,
    records: np.ndarray,
    space: Workspace,
) -> bool:
    """Compare the pocket with the weights after each of the updates that follow update `done`.

    `rule` holds the weights at `done`. `suspects` lists all rows, the likely errors first. Unless
    `records` is empty, each update that enters the pocket in its turn has its errors put there.
    Returns False if a score overflows.
    """
    for start in range(0, len(updated), BATCH):
        batch = updated[start : start + BATCH]
        number = done + start + 1  # of the first candidate
        copy_into(space.first, rule.weights)
        error = _fill_table(rows, rule, batch, space.table)
        for lane in range(BATCH):
            space.bounds[lane] = 0 if lane < len(batch) else _OUT
        enough = standing[COST] + (number < standing[UPDATE])
        _bound_costs(rows, rule, costs, suspects, error, enough, space)

        made = len(batch)
        while True:
            # The most promising first, since it may make counting the others needless.
            chosen = -1
            for lane in range(len(batch)):
                can_win = space.bounds[lane] < standing[COST] + (number + lane < standing[UPDATE])
                better = len(records) == 0 and space.bounds[lane] < space.bounds[chosen]
                if can_win and (chosen < 0 or better):
                    chosen = lane
            wanted = chosen + 1 if chosen >= 0 else len(batch)
            if wanted < made:
                copy_into(rule.weights, space.first)
                made = 0
            for lane in range(made, wanted):
                correct(rule, rows, np.int64(batch[lane]), 0, 0)
            made = wanted
            if chosen < 0:
                break
            space.bounds[chosen] = _OUT
            errors, cost = count_mistakes(rows, rule, costs, 0, rows.shape[0])
            if errors < 0:
                return False
            if cost < standing[COST] + (number + chosen < standing[UPDATE]):
                standing[COST], standing[UPDATE], standing[ERRORS] = cost, number + chosen, errors
                copy_into(pocket, rule.weights)
                if len(records):
                    records[start + chosen] = errors
    return True


run_bound_costs = compiled_lean(_bound_costs)
run_challenge = compiled_lean(challenge)
