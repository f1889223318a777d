"""The default: PLA where a separator exists, and the fewest errors that can be found elsewhere."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from plakit.learn.backends import Backend
from plakit.learn.fit import AutoFit, Fit
from plakit.learn.hyperplanes import Linear
from plakit.learn.multiclass import fit_each, together
from plakit.learn.pla import result_of
from plakit.learn.settings import Settings
from plakit.learn.start import Start, State

if TYPE_CHECKING:
    from plakit.separability.decision import Decision

# The budgets of the stages, in multiply-adds. One core does one or two billion a second.
_HEAD_START = 100_000  # of PLA, before the check is asked: enough for a textbook exercise
_LONGEST_HEAD_START = 2e9
_FIRST_CHECK = 1e9  # and 50 passes. On wide data, PLA or the search often answers sooner
_WIDENING = 2e10  # and 1000 passes; past that, a separator will do that is not the widest
_POCKET = 2_000_000_000  # its updates times the cost of a pass
_SECOND_CHECK = 2e10  # at effort 1


def fit_auto(backend: Backend, settings: Settings, start: Start) -> Fit:
    parts = fit_each(_separate_or_pocket, backend, settings, start)
    inseparable = {c: p for c, p in enumerate(parts) if isinstance(p, AutoFit) and p.pocket_errors}
    # One class after another, since each search takes every core.
    for c, pocket in inseparable.items():
        parts[c] = _search(backend.against_rest(c), settings, pocket)
        if parts[c].stop_reason == "interrupted":
            break
    if len(parts) > 1 and inseparable:
        parts = _comparable(backend, parts, list(inseparable))
    return together(parts, backend, settings)


def _comparable(backend: Backend, parts: list[Fit], searched: list[int]) -> list[Fit]:
    """The parts, with the searched planes scaled so that their scores can be compared."""
    from plakit.fewest.scales import comparable_scales

    planes = Linear.stacked([part.plane for part in parts])
    factors = comparable_scales(backend.at_hand(), *planes, searched)
    return [
        replace(part, classifier=Linear.of(intercept * factor, coef * factor))
        for part, intercept, coef, factor in zip(parts, *planes, factors, strict=True)
    ]


def _separate_or_pocket(backend: Backend, settings: Settings, start: State) -> Fit:
    (n, d), affordable = backend.shape, backend.affordable_passes
    pass_work = backend.visit_work * n
    # The check's cost grows with the cube of the width, and PLA may spend as much before it.
    visits = (_HEAD_START + min(_LONGEST_HEAD_START, 2 * min(n, d) ** 2 * d)) / backend.visit_work
    run = backend.run(settings, start)
    while not run.stop_reason and run.state.visits < visits and run.passes < affordable / 2:
        run.step()
    if run.stop_reason and (quick := result_of(run, backend)).converged:
        return replace(quick, states=())

    decision = _decide(backend, settings, _FIRST_CHECK + 50 * pass_work)
    if decision.separable is not False:
        is_default = settings.max_iter == "auto" and settings.max_updates is None
        run.finish(affordable if decision.separable and is_default else math.inf)
        fit = _with_decision(result_of(run, backend), decision, pocket_errors=0)
        decision.work_limit = _WIDENING + 1000 * pass_work
        if fit.converged:
            return fit
        if separated := _separated(backend, settings, fit):
            return separated

    updates = int(np.clip(_POCKET // pass_work, 64, 2000))
    if settings.max_updates is not None:
        updates = min(updates, settings.max_updates)
    passes = None if affordable == math.inf else int(affordable)
    budget = replace(settings, order="random", patience=None, max_iter=passes, max_updates=updates)
    pocket = backend.pocket(budget, start)
    return _with_decision(pocket, decision, pocket.n_errors)


def _decide(
    backend: Backend, settings: Settings, work_limit: float, hint: Linear | None = None
) -> "Decision":
    from plakit.separability.decision import Decision

    plane = None if hint is None else (float(hint.intercept[0]), hint.coef[0])
    return Decision(backend.source(settings.x0), work_limit, plane)


def _with_decision(fit: Fit, decision: "Decision", pocket_errors: int) -> AutoFit:
    return AutoFit(
        fit.classifier,
        fit.stop_reason,
        fit.n_updates,
        fit.n_passes,
        fit.n_errors,
        fit.traces,
        separable=decision.separable,
        pocket_errors=pocket_errors,
        decision=decision,
    )


def _separated(backend: Backend, settings: Settings, fit: AutoFit) -> AutoFit | None:
    """The fit with the widest separator, if there is one that float64 can hold."""
    if not (fit.decision and fit.separable and (found := fit.decision.float_separator())):
        return None
    plane, widest = Linear.of(*found), fit.decision.widest
    errors = backend.count_errors(plane.pack(1.0), 1.0, settings.ties)
    settled = widest is None or widest.settled
    return replace(
        fit, classifier=plane, n_errors=errors, stop_reason="separator", is_widest=settled
    )


def _search(backend: Backend, settings: Settings, pocket: AutoFit) -> AutoFit:
    from plakit.fewest.passes import Plane
    from plakit.fewest.record import Record
    from plakit.fewest.search import search

    rows = backend.search_rows()
    start = Plane(float(pocket.plane.intercept[0]), pocket.plane.coef[0].copy())
    record = Record(rows, start, settings.x0, settings.effort, settings.random_state)
    found = search(record, rows.lightest() if pocket.separable is False else 0)
    fit = replace(pocket, stop_reason="interrupted" if found.interrupted else "search")
    if found.errors == np.inf:
        return fit
    plane, errors = Linear.of(found.intercept, found.coef), found.wrong_rows
    if settings.ties != "mistake":
        # The search calls every tie an error. Under another rule the pocket may still be ahead.
        both = backend.standings([plane.pack(1.0), pocket.plane.pack(1.0)], 1.0, settings.ties)
        if both[1, 1] < both[0, 1]:
            return fit
        errors = int(both[0, 0])
    fit = replace(fit, classifier=plane, n_errors=errors)
    if fit.separable is not None or found.interrupted:
        return fit
    try:
        return _check_again(backend, settings, fit)
    except KeyboardInterrupt:
        return replace(fit, stop_reason="interrupted")


def _check_again(backend: Backend, settings: Settings, fit: AutoFit) -> AutoFit:
    """Settle what the first check left open, if a separator is likely or a witness within reach."""
    limit, (n, d) = settings.effort * _SECOND_CHECK, backend.shape
    if fit.n_errors > n / 200 and 4 * min(n, d) ** 3 > limit:
        return fit
    fit = _with_decision(fit, _decide(backend, settings, limit, fit.plane), fit.pocket_errors)
    if fit.converged and fit.separable:  # the search has widened it, but proves nothing of that
        return replace(fit, stop_reason="separator", is_widest=False)
    return _separated(backend, settings, fit) or fit
