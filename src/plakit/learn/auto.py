"""The default: PLA where a separator exists, and the fewest errors that can be found elsewhere."""

from dataclasses import replace
from functools import partial

import numpy as np

from plakit.core.problem import Problem
from plakit.learn.fit import Fit, Linear, stack
from plakit.learn.multiclass import Start, fit_each, together
from plakit.learn.pla import result_of
from plakit.learn.run import State
from plakit.learn.settings import Settings
from plakit.learn.stages import Stages

# The stages' budgets, in multiply-adds.
_FIRST_TRY_WORK = 100_000  # PLA, before asking whether it can converge at all
_LONGEST_TRY_WORK = 2e9
_FIRST_ASK_WORK = 1e9  # and 50 passes. On wide data PLA or the search often settles it sooner
_WIDENING_WORK = 2e10  # and 1000 passes; past that, a separator will do that is not the widest
_POCKET_WORK = 2_000_000_000  # updates * multiply-adds in a pass
_SECOND_ASK_WORK = 2e10  # at effort 1

_HERE = Stages()


def fit_auto(problem: Problem, settings: Settings, start: Start, stages: Stages = _HERE) -> Fit:
    parts = fit_each(partial(_separate_or_pocket, stages), problem, settings, start)
    # One class after another, since each search takes every core.
    for c, part in enumerate(parts):
        if part.pocket_errors is None:
            continue
        parts[c] = _search(stages, problem.against_rest(c), settings, part)
        if parts[c].stop_reason == "interrupted":
            break
    return together(_comparable(stages, problem, parts), problem, settings)


def _comparable(stages: Stages, problem: Problem, parts: list[Fit]) -> list[Fit]:
    """The parts, with the searched planes stretched to compete fairly. PLA's stay as they are."""
    searched = [c for c, part in enumerate(parts) if part.pocket_errors is not None]
    if len(parts) == 1 or not searched:
        return parts

    from plakit.fewest.scales import comparable_scales

    planes = stack([part.classifier for part in parts])
    factors = comparable_scales(stages.at_hand(problem), *planes, searched)
    return [
        replace(part, classifier=_plane(intercept * factor, coef * factor))
        for part, intercept, coef, factor in zip(parts, *planes, factors, strict=True)
    ]


def _separate_or_pocket(stages: Stages, problem: Problem, settings: Settings, start: State) -> Fit:
    n, d = problem.X.shape
    pass_work = problem.visit_work * n
    # Asking grows with the cube of the width, and PLA may spend as much before it does.
    head_start = _FIRST_TRY_WORK + min(_LONGEST_TRY_WORK, 2 * min(n, d) ** 2 * d)
    run = stages.begin(problem, settings, start, head_start / problem.visit_work)
    if run.done and (fit := result_of(run)).converged:
        return replace(fit, states=())

    limit = _FIRST_ASK_WORK + 50 * pass_work
    verdict = stages.decide(problem, settings.x0, limit)
    if verdict.separable is not False:
        stages.finish(run, verdict.separable)
        fit = replace(result_of(run), states=(), verdict=verdict)
        verdict.work_limit = _WIDENING_WORK + 1000 * pass_work
        if fit.converged:
            return fit
        if separated := _separated(problem, settings, fit):
            return separated

    updates = int(np.clip(_POCKET_WORK // pass_work, 64, 2000))
    if settings.max_updates is not None:
        updates = min(updates, settings.max_updates)
    budget = replace(settings, order="random", patience=None, max_iter=None, max_updates=updates)
    pocket = stages.pocket(problem, budget, start)
    return replace(pocket, verdict=verdict, last=None, pocket_errors=pocket.n_errors or None)


def _separated(problem: Problem, settings: Settings, fit: Fit) -> Fit | None:
    """The fit with its verdict's widest separator, if there is one that float64 can hold."""
    if not fit.separable or (widest := fit.verdict.float_separator()) is None:
        return None
    plane = _plane(*widest)
    errors = plane.count_errors(problem, settings.ties, settings.n_jobs)
    return replace(fit, classifier=plane, n_errors=errors, stop_reason="separator")


def _search(stages: Stages, problem: Problem, settings: Settings, pocket: Fit) -> Fit:
    from plakit.fewest.passes import Plane
    from plakit.fewest.record import Record
    from plakit.fewest.search import search

    table = stages.table(problem, settings.n_jobs)
    start = Plane(float(pocket.classifier.intercept[0]), pocket.classifier.coef[0].copy())
    record = Record(table, start, settings.x0, settings.effort, settings.random_state)
    found = search(record, table.lightest() if pocket.separable is False else 0)
    fit = replace(pocket, stop_reason="interrupted" if found.interrupted else "search")
    if found.errors == np.inf:
        return fit
    plane, errors = _plane(found.intercept, found.coef), found.wrong_rows
    if settings.ties != "mistake":
        # The search calls every tie an error. Under another rule the pocket may still be ahead.
        errors, cost = stages.standing(problem, plane, settings.ties)
        if stages.standing(problem, pocket.classifier, settings.ties)[1] < cost:
            return fit
    fit = replace(fit, classifier=plane, n_errors=errors)
    if fit.separable is not None or found.interrupted:
        return fit
    try:
        return _ask_again(stages, problem, settings, fit)
    except KeyboardInterrupt:
        return replace(fit, stop_reason="interrupted")


def _ask_again(stages: Stages, problem: Problem, settings: Settings, fit: Fit) -> Fit:
    """Settle what the first ask left open, if a separator is likely or a witness within reach."""
    limit, (n, d) = settings.effort * _SECOND_ASK_WORK, problem.X.shape
    if fit.n_errors > n / 200 and 4 * min(n, d) ** 3 > limit:
        return fit
    hint = fit.classifier.intercept[0], fit.classifier.coef[0]
    verdict = stages.decide(problem, settings.x0, limit, hint)
    fit = replace(fit, verdict=verdict)
    if fit.converged and verdict.separable:  # the search has widened it already
        return replace(fit, stop_reason="separator")
    return _separated(problem, settings, fit) or fit


def _plane(intercept: float, coef: np.ndarray) -> Linear:
    return Linear(np.array([intercept], float), np.array([coef], float))
