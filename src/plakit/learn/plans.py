"""A run's order and budgets, in the form that the loop takes."""

import math
from collections.abc import Sequence

import numpy as np

from plakit.core.problem import Problem
from plakit.learn.settings import Settings
from plakit.loops import orders, sweep
from plakit.support.doors import current_door
from plakit.support.errors import InputError

_NEVER = sweep.UNLIMITED


def plan_for(problem: Problem, settings: Settings) -> sweep.Plan:
    n, patience, updates = len(problem.labels), settings.patience, settings.max_updates
    passes = min(settings.max_passes or _NEVER, _NEVER)
    updates = _NEVER if updates is None else min(updates, _NEVER)
    if settings.batch and updates:  # the loop counts rows, and a whole pass is one update
        passes, updates = min(passes, updates), _NEVER
    fits_in_cache = n * problem.row_work < 1 << 17
    return sweep.Plan(
        orders.ORDERS[settings.order] if isinstance(settings.order, str) else orders.GIVEN,
        settings.random_state % 2**63,
        passes,
        updates,
        math.ceil(min(round(patience * n, 6) or 1, _NEVER)) if patience else _NEVER,
        bool(settings.repeat),
        # Rows are fetched about 1,500 multiply-adds ahead, which hides the wait for memory.
        0 if fits_in_cache else min(64, 1 + 1500 // problem.row_work),
    )


def first_visits(plan: sweep.Plan, n_rows: int) -> np.ndarray:
    in_order = plan.order in (orders.CYCLIC, orders.FIRST_MISTAKE)
    return sweep.ALL_ROWS if in_order else np.arange(n_rows, dtype=np.uint32)


def given_visits(order: Sequence[int], n_rows: int) -> np.ndarray:
    if (last := max(order)) >= n_rows:
        first = int(current_door() == "command")
        raise InputError(
            f"The order of visits names row {last + first:,}, but the rows are numbered from "
            f"{first} to {n_rows - 1 + first:,}."
        )
    return np.array(order, np.uint32)
