"""The same training under many seeds."""

import numpy as np

from plakit.core.matrix import overflow_error
from plakit.core.problem import Problem, copy_weights
from plakit.learn.backends import LocalBackend
from plakit.learn.hyperplanes import Linear
from plakit.learn.plans import first_visits, plan_for
from plakit.learn.pocket import NO_RECORDS
from plakit.learn.settings import Settings
from plakit.learn.start import first_state
from plakit.loops import candidates, runs, sweep
from plakit.loops.rows import as_rows
from plakit.support.threads import checkpoint

_LONGEST_RUN = 1 << 28  # multiply-adds: a run cannot be interrupted, so it must be short
_CALL_WORK = 1 << 24
_LONGEST_INTERPRETED = 1 << 19  # a fifth of a second


def runs_are_short(problem: Problem, settings: Settings) -> bool:
    """Whether `repeat` can do what training would, without a call from Python for each run."""
    traits = settings.traits
    if problem.n_vectors > 1 or traits.result not in ("last", "pocket"):
        return False
    if settings.init == "random" or settings.has_given_order or settings.fixed_intercept:
        return False
    is_unbounded = _works_between_passes(settings) and settings.max_updates is None
    if not settings.rules[0].additive or is_unbounded:
        return False
    return _most_work(problem, settings) < _LONGEST_RUN


def _works_between_passes(settings: Settings) -> bool:
    return settings.repeat or settings.traits.result == "pocket"


def _most_work(problem: Problem, settings: Settings) -> float:
    """Of one run. A pass with no update ends the run, or soon will."""
    limits = settings.max_passes, settings.max_updates
    passes = min(limit for limit in limits if limit is not None) + (settings.patience or 1)
    repeats = (settings.max_updates or 0) * _works_between_passes(settings)
    visits = passes * problem.X.shape[0] + repeats * (1 + problem.X.shape[0] // 8)
    return visits * problem.visit_work + 64 * problem.X.shape[1] ** 1.5


def repeat(
    problem: Problem, settings: Settings, seeds: np.ndarray
) -> tuple[Linear, Linear, np.ndarray, np.ndarray, np.ndarray]:
    """Of each run: the plane returned, PLA's last one, and its updates, passes and errors."""
    (n, d), x0 = problem.X.shape, settings.x0
    start = first_state(LocalBackend(problem, 1), settings, None).weights
    live, plan = copy_weights(start), plan_for(problem, settings)
    log_length = plan.max_updates + 1 if settings.traits.result == "pocket" else 0
    scratch = (
        np.empty(sweep.COUNTERS, np.int64),
        first_visits(plan, n),
        np.empty((log_length, sweep.LOG_COLUMNS), np.int64),
        np.empty(log_length, np.int32),
        np.arange(n, dtype=np.uint32),
        np.empty(candidates.STANDING, np.int64),
        problem.row_costs(),
        sweep.NO_CONE,
        NO_RECORDS,
    )
    last, kept = np.empty((2, len(seeds), *start.shape))
    tallies = np.empty((len(seeds), runs.TALLIES), np.int64)
    # A few tiny runs of a few passes each are over before the loop could be compiled.
    is_tiny = _most_work(problem, settings) < _LONGEST_INTERPRETED
    done, work = (
        0,
        min(6 * len(seeds) * n * problem.visit_work, _CALL_WORK) if is_tiny else _CALL_WORK,
    )
    while done < len(seeds):
        checkpoint()
        made = runs.repeat_runs.sized(work)(
            as_rows(problem.X),
            problem.rule(live, x0, settings.ties, settings.eta0, settings.margin),
            problem.rule(live, x0, settings.ties),
            plan,
            start,
            seeds[done:],
            scratch,
            candidates.Workspace.like(start, d),
            last[done:],
            kept[done:],
            tallies[done:],
            work // problem.visit_work,
        )
        if made < 0:
            raise overflow_error()
        done, work = done + made, min(4 * work, _CALL_WORK)
    returned, (updates, passes, errors) = Linear.unpack(kept[:, 0], d, x0), tallies.T
    final = Linear.unpack(last[:, 0], d, x0) if log_length else returned
    return returned, final, updates, passes, errors
