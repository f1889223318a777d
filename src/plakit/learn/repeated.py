"""The same training under many seeds."""

from typing import NamedTuple

import numpy as np

from plakit.core.matrix import overflow_error
from plakit.core.problem import Problem, copy_weights
from plakit.learn.fit import Linear
from plakit.learn.pocket import NO_RECORDS, row_costs
from plakit.learn.run import first_visits, plan_for
from plakit.learn.settings import Settings
from plakit.learn.start import first_state
from plakit.loops import candidates as pocket
from plakit.loops import runs, sweep
from plakit.support.threads import checkpoint

_LONGEST_RUN = 1 << 28  # multiply-adds: a run cannot be interrupted, so it must be short
_CALL_WORK = 1 << 24


class Outcomes(NamedTuple):
    """Of two-class linear runs; each array has an entry, and each `Linear` a plane, for a run."""

    kept: Linear
    last: Linear
    updates: np.ndarray
    passes: np.ndarray
    errors: np.ndarray


def runs_are_short(problem: Problem, settings: Settings) -> bool:
    """Whether `repeat` can do what `train` would, without a call from Python for each run."""
    if problem.n_vectors > 1 or settings.algorithm not in ("pla", "pocket"):
        return False
    if settings.max_updates is None and (settings.algorithm == "pocket" or settings.repeat):
        return False
    # A pass with no update ends the run, or soon will.
    limits = settings.max_iter, settings.max_updates
    passes = min(limit for limit in limits if limit is not None) + (settings.patience or 1)
    repeats = (settings.max_updates or 0) * (settings.repeat or settings.algorithm == "pocket")
    visits = passes * problem.X.shape[0] + repeats * (1 + problem.X.shape[0] // 8)
    return visits * problem.visit_work + 64 * problem.X.shape[1] ** 1.5 < _LONGEST_RUN


def repeat(problem: Problem, settings: Settings, seeds: np.ndarray) -> Outcomes:
    (n, d), x0 = problem.X.shape, settings.x0
    start = first_state(problem, settings).weights
    live, plan = copy_weights(start), plan_for(problem, settings)
    log_length = plan.max_updates + 1 if settings.algorithm == "pocket" else 0
    scratch = (
        np.empty(sweep.COUNTERS, np.int64),
        first_visits(plan, n),
        np.empty((log_length, sweep.LOG_COLUMNS), np.int64),
        np.empty(log_length, np.int32),
        np.arange(n, dtype=np.uint32),
        np.empty(pocket.STANDING, np.int64),
        row_costs(problem),
        sweep.NO_CONE,
        NO_RECORDS,
    )
    last, kept = np.empty((2, len(seeds), *start.shape))
    tallies = np.empty((len(seeds), runs.TALLIES), np.int64)
    done = 0
    while done < len(seeds):
        checkpoint()
        made = runs.repeat_runs(
            problem.rows,
            problem.rule(live, x0, settings.ties, settings.eta0, settings.margin),
            problem.rule(live, x0, settings.ties),
            plan,
            start,
            seeds[done:],
            scratch,
            pocket.Workspace.like(start, d),
            last[done:],
            kept[done:],
            tallies[done:],
            _CALL_WORK // problem.visit_work,
        )
        if made < 0:
            raise overflow_error()
        done += made
    planes = (Linear.unpack(weights[:, 0], d, x0) for weights in (kept, last))
    return Outcomes(*planes, *tallies.T)  # type: ignore[arg-type]
