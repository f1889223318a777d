"""Many small runs in one call, since a homework run is shorter than a call from Python."""

import numpy as np

from plakit.loops import sweep as training
from plakit.loops.backend.jit import compiled_lean
from plakit.loops.candidates import COST, ERRORS, UPDATE, Workspace, challenge
from plakit.loops.rows import Rows
from plakit.loops.rules import Rule, copy_into, count_mistakes
from plakit.loops.sweep import Plan, sweep

# Columns of `tallies`, which has a row for each run.
RUN_UPDATES, RUN_PASSES, RUN_ERRORS, TALLIES = range(4)


@compiled_lean
def repeat_runs(
    rows: Rows,
    rule: Rule,
    strict: Rule,
    plan: Plan,
    start: np.ndarray,
    seeds: np.ndarray,
    scratch: tuple[np.ndarray, ...],
    space: Workspace,
    last: np.ndarray,
    kept: np.ndarray,
    tallies: np.ndarray,
    allowance: int,
) -> int:
    """Run PLA from `start` for each seed, or Pocket if there is room for a log.

    `strict` is `rule` with no margin. Stops after about `allowance` visits, and returns how many
    runs it made, or -1 after an overflow.
    """
    counters, visits, log, updated, all_rows, standing, costs, empty, no_records = scratch
    n = rows.shape[0]
    for run in range(len(seeds)):
        copy_into(rule.weights, start)
        for k in range(len(counters)):
            counters[k] = 0
        for k in range(len(visits)):
            visits[k] = k
        order, _, max_passes, max_updates, patience, repeat, lookahead = plan
        seeded = Plan(order, seeds[run], max_passes, max_updates, patience, repeat, lookahead)
        status = training.PAUSED
        while status == training.PAUSED:
            status = sweep(rows, rule, seeded, counters, visits, empty, log, empty, 1 << 20)
        updates = counters[training.UPDATES]
        copy_into(last[run], rule.weights)

        if len(log):
            copy_into(rule.weights, start)
        copy_into(kept[run], rule.weights)
        errors = cost = 0
        if len(log) or status != training.CONVERGED:
            errors, cost = count_mistakes(rows, strict, costs, 0, n)
        if status == training.OVERFLOW or errors < 0:
            return -1
        if len(log):
            standing[COST], standing[UPDATE], standing[ERRORS] = cost, 0, errors
            for t in range(updates):
                updated[t] = log[t, training.LOG_ROW]
            path = updated[:updates]
            if not challenge(
                rows, rule, path, 0, costs, all_rows, kept[run], standing, no_records, space
            ):
                return -1
            errors = standing[ERRORS]
            allowance -= updates * n // 8

        tallies[run, RUN_UPDATES], tallies[run, RUN_PASSES] = updates, counters[training.PASSES]
        tallies[run, RUN_ERRORS] = errors
        allowance -= counters[training.PASS_TIME] + 2 * n + updates
        if allowance < 0:
            return run + 1
    return len(seeds)
