"""The one training loop. Every algorithm is this loop with its own storage, rule and plan."""

from typing import NamedTuple

import numpy as np

from plakit.loops.angles import inside_cone
from plakit.loops.backend.jit import compiled_lean, helper_lean
from plakit.loops.dense import prefetch
from plakit.loops.orders import CYCLIC, FIRST_MISTAKE, RANDOM, RANDOM_CYCLE, draw
from plakit.loops.rules import (
    OVERFLOWED,
    RIGHT,
    Rule,
    copy_into,
    correct,
    end_pass,
    judge,
    rounding_bound,
)
from plakit.loops.storage import Storage, can_add, prefetch_span, settle

# Why `sweep` returned. The driver deals with the first three and calls again.
PAUSED, NEEDS_ROW, LEFT_CONE, CONVERGED, MAX_ITER, MAX_UPDATES, PATIENCE, STUCK, OVERFLOW = range(9)

# Places in `counters`, which is all that a run needs in order to go on.
(
    PASSES,  # begun
    UPDATES,
    PASS_TIME,  # visits made before this pass
    POSITION,  # the next visit of this pass
    PASS_END,
    DRAWN,  # visits of this pass chosen so far
    PASS_UPDATES,  # updates made before this pass
    CHECKING,  # 1 while random order looks through every row to see whether it is done
    QUIET_SINCE,  # the time just after the last update
    REPEATS,  # updates made in that same visit
    LOGGED,
    CYCLES,  # 1 once the weights have been the same at the end of two passes
    COUNTERS,
) = range(13)

# Columns of the log, which has a row for each update. A step is stored as the bits of its float.
LOG_ROW, LOG_PASS, LOG_TIME, LOG_RIVAL, LOG_STEP, LOG_COLUMNS = range(6)

ALL_ROWS = np.empty(0, np.uint32)
NO_CONE = NOT_KEPT = np.empty((0, 0))
NO_LOG = np.empty((0, LOG_COLUMNS), np.int64)

UNLIMITED = 1 << 62
MOST_REPEATS = 1_000_000  # some rows, such as zeros with no intercept, can never be put right
_DRAW_BLOCK = 4096


class Plan(NamedTuple):
    order: int
    seed: int
    max_passes: int
    max_updates: int
    patience: int  # correct visits in a row that end the run
    repeat: bool
    lookahead: int  # how many visits ahead to prefetch; 0 for none


@helper_lean
def _look_for_cycle(
    rows: Storage, weights: np.ndarray, earlier: np.ndarray, counters: np.ndarray
) -> None:
    """Brent's method: compare with the weights after pass 1, 2, 4, 8 and so on."""
    settle(rows, weights[0])
    same = 0
    while same < weights.size and weights.flat[same] == earlier.flat[same]:
        same += 1
    counters[CYCLES] |= same == weights.size
    if counters[PASSES] & (counters[PASSES] - 1) == 0:
        copy_into(earlier, weights)


@helper_lean
def sweep(
    rows: Storage,
    rule: Rule,
    plan: Plan,
    counters: np.ndarray,
    visits: np.ndarray,
    cone: np.ndarray,
    log: np.ndarray,
    earlier: np.ndarray,
    allowance: int,
) -> int:
    """Train for about `allowance` visits, or until the log is full or the run is over.

    `visits` lists the rows of a pass; empty means all, in order. Under cyclic order it may list
    just those that can be wrong while the weights stay inside `cone`. `log` may be empty, and
    so may `earlier`, which holds the weights of an earlier pass in order to notice a cycle.
    """
    n = rows.shape[0]
    settle(rows, rule.weights[0])
    bound = rounding_bound(rows, rule, allowance)
    updates, position, end = counters[UPDATES], counters[POSITION], counters[PASS_END]
    quiet_since, logged = counters[QUIET_SINCE], counters[LOGGED]
    # Whatever needs a look after each update, kept off the path of a plain run.
    watchful = (
        plan.repeat
        or plan.order == FIRST_MISTAKE
        or plan.patience != UNLIMITED
        or len(cone) > 0
        or len(log) > 0
    )
    status = MAX_UPDATES if updates >= plan.max_updates else PAUSED

    while status == PAUSED and allowance > 0:
        if counters[PASS_TIME] + position - quiet_since >= plan.patience:
            status = PATIENCE
            break

        if position >= end:
            if counters[PASSES] and not counters[CHECKING]:
                end_pass(rule, counters[PASS_TIME])
            clean = counters[PASSES] > 0 and updates == counters[PASS_UPDATES]
            if clean and (plan.order != RANDOM or counters[CHECKING]):
                status = CONVERGED
                break
            if len(earlier) and counters[PASSES]:
                _look_for_cycle(rows, rule.weights, earlier, counters)
            if clean and plan.patience == UNLIMITED:
                counters[CHECKING] = 1  # a clean pass of random picks may have missed a row
            elif counters[PASSES] >= plan.max_passes:
                status = MAX_ITER
                break
            else:
                if counters[PASSES]:
                    counters[PASS_TIME] += n if plan.order == CYCLIC else end
                kept = plan.order == RANDOM_CYCLE and counters[DRAWN] == n
                counters[DRAWN] = max(n, len(visits)) if plan.order <= FIRST_MISTAKE or kept else 0
                counters[PASSES] += 1
                counters[PASS_UPDATES] = updates
            position, end = 0, len(visits) if len(visits) else n

        pass_time, checking = counters[PASS_TIME], counters[CHECKING]
        if position >= counters[DRAWN]:
            counters[DRAWN] = min(n, position + _DRAW_BLOCK)
            draw(visits, plan.order, plan.seed, pass_time, position, counters[DRAWN])
        stop = min(end, counters[DRAWN], position + allowance)
        stop = min(stop, quiet_since + plan.patience - pass_time)
        listed = len(visits) > 0 and not checking
        last = end - 1
        allowance -= stop - position

        while position < stop:
            i, coming = position, min(last, position + plan.lookahead)
            if listed:
                i, coming = np.int64(visits[np.uint64(i)]), np.int64(visits[np.uint64(coming)])
                prefetch(rule.labels, coming, 1)
                later = visits[np.uint64(min(last, position + 2 * plan.lookahead))]
                prefetch_span(rows, np.int64(later))
            rival = judge(rule, rows, i, coming, bound)
            if rival == RIGHT:
                position += 1
                continue

            if rival == OVERFLOWED or not can_add(rows, i):
                status = OVERFLOW if rival == OVERFLOWED else NEEDS_ROW
                break
            if checking:
                counters[CHECKING] = 0
                counters[PASS_UPDATES] = -1  # so that the pass just made does not count as clean
                position = end
                break
            time = pass_time + (i if plan.order == CYCLIC else position)
            step = correct(rule, rows, i, rival, time)
            updates += 1
            position += 1
            if updates >= plan.max_updates:
                status = MAX_UPDATES
            elif not watchful:
                continue

            counters[REPEATS] = counters[REPEATS] + 1 if quiet_since == time + 1 else 1
            quiet_since = time + 1
            if len(cone) and not inside_cone(cone, rule.weights) and status == PAUSED:
                status = LEFT_CONE
            if len(log):
                log[logged, LOG_ROW], log[logged, LOG_PASS] = i, counters[PASSES]
                log[logged, LOG_TIME], log[logged, LOG_RIVAL] = time, rival
                log[logged, LOG_STEP] = np.float64(step).view(np.int64)
                logged += 1
            if status == PAUSED and counters[REPEATS] >= MOST_REPEATS:
                status = STUCK
            if plan.order == FIRST_MISTAKE:
                end = position
            if plan.repeat and status <= LEFT_CONE:
                position -= 1
            full = len(log) > 0 and logged == len(log)
            if status != PAUSED or full or plan.repeat or plan.order == FIRST_MISTAKE:
                allowance = 0 if full else allowance + stop - position - 1
                break

    settle(rows, rule.weights[0])
    counters[UPDATES], counters[POSITION], counters[PASS_END] = updates, position, end
    counters[QUIET_SINCE], counters[LOGGED] = quiet_since, logged
    if bound == np.inf:
        for c in range(rule.weights.shape[0]):
            for j in range(rule.weights.shape[1]):
                status = status if np.isfinite(rule.weights[c, j]) else OVERFLOW
    return status


run_sweep = compiled_lean(sweep)
