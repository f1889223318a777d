"""A separator where one exists, and elsewhere the fewest training errors that can be found."""

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from plakit.learn.backends import Backend
from plakit.learn.fit import DecidedFit, Fit
from plakit.learn.hyperplanes import Linear
from plakit.learn.margin_perceptron import MarginPerceptron, Tuning
from plakit.learn.multiclass import fit_each, together
from plakit.learn.pla import result_of
from plakit.learn.run import Run
from plakit.learn.settings import Settings
from plakit.learn.standard import sample_of
from plakit.learn.start import Start, State, first_state

if TYPE_CHECKING:
    from plakit.fewest.search import Found
    from plakit.separability.decision import Decision

# The budgets of the stages, in multiply-adds. One core does one or two billion a second.
_HEAD_START = 20_000  # of PLA, before the check is asked: enough for a textbook exercise
_LONGEST_HEAD_START = 2e9
_FIRST_CHECK = 1e9  # and 50 passes. On wide data, PLA or the search often answers sooner
_WIDENING = 2e10  # and 1000 passes; past that, a separator will do that is not the widest
_POCKET = 2_000_000_000  # its updates times the cost of a pass
_SECOND_CHECK = 2e10  # at effort 1
_KESLER_ENTRIES, _KESLER_WIDTH = 2_000_000, 1000  # past these, many classes are not checked


def fit_fewest(backend: Backend, settings: Settings, start: Start, prove: bool = True) -> Fit:
    """Without `prove`, no work is spent on a lower bound."""
    if backend.n_vectors > 1 and settings.multiclass == "joint":
        return _jointly(backend, settings, first_state(backend, settings, start))
    parts = fit_each(_separate_or_pocket, backend, settings, start)
    inseparable = {
        c: p for c, p in enumerate(parts) if isinstance(p, DecidedFit) and p.start_errors
    }
    # One class after another, since each search takes every core. Their bounds would say nothing
    # of the errors by the highest score.
    for c, pocket in inseparable.items():
        parts[c] = _search(backend.against_rest(c), settings, pocket, prove and len(parts) == 1)
        if parts[c].stop_reason == "interrupted":
            break
    if len(parts) > 1 and inseparable:
        parts = _comparable(backend, parts, list(inseparable))
    return together(parts, backend, settings)


def _comparable(backend: Backend, parts: list[Fit], searched: list[int]) -> list[Fit]:
    """The parts, with the searched planes scaled so that their scores can be compared."""
    from plakit.fewest.scales import comparable_scales

    planes = Linear.stacked([part.plane for part in parts])
    factors = comparable_scales(sample_of(backend)[0], *planes, searched)
    return [
        replace(part, classifier=Linear.of(intercept * factor, coef * factor))
        for part, intercept, coef, factor in zip(parts, *planes, factors, strict=True)
    ]


def _head_start(backend: Backend, settings: Settings, start: State) -> tuple[Run, Fit | None]:
    """PLA for a while, and its result if that has every row right."""
    n, d = backend.shape
    # The check's cost grows with the cube of the width, and PLA may spend as much before it.
    visits = (_HEAD_START + min(_LONGEST_HEAD_START, 2 * min(n, d) ** 2 * d)) / backend.visit_work
    run, passes = backend.run(settings, start), backend.affordable_passes / 2
    while not run.stop_reason and run.state.visits < visits and run.passes < passes:
        run.step()
    if run.stop_reason and (fit := result_of(run, backend)).converged:
        return run, replace(fit, states=())
    return run, None


def _separate_or_pocket(backend: Backend, settings: Settings, start: State) -> Fit:
    run, converged = _head_start(backend, settings, start)
    if converged:
        return converged
    pass_work, affordable = backend.visit_work * backend.shape[0], backend.affordable_passes
    decision = decide_rows(backend, settings, _FIRST_CHECK + 50 * pass_work)
    if decision.separable is not False:
        run.finish(affordable if decision.separable and not settings.has_own_budget else math.inf)
        fit = _with_decision(result_of(run, backend), decision, start_errors=0)
        decision.work_limit = _WIDENING + 1000 * pass_work
        if fit.converged:
            return fit
        if separated := _separated(backend, settings, fit):
            return separated

    updates = max(64, min(_POCKET // pass_work, 20 * backend.shape[0], 2000))
    if settings.max_updates is not None:
        updates = min(updates, settings.max_updates)
    passes = None if affordable == math.inf else int(affordable)
    budget = replace(settings, order="random", patience=None, max_iter=passes, max_updates=updates)
    pocket = backend.pocket(budget, start)
    return _with_decision(pocket, decision, pocket.n_errors)


def decide_rows(
    backend: Backend, settings: Settings, work_limit: float, hint: Linear | None = None
) -> "Decision":
    from plakit.separability.decision import Decision

    plane = None if hint is None else (float(hint.intercept[0]), hint.coef[0])
    return Decision(backend.source(settings.x0), work_limit, plane)


def _with_decision(fit: Fit, decision: "Decision", start_errors: int) -> DecidedFit:
    known = {"separable": decision.separable, "decision": decision}
    return DecidedFit.of(fit, start_errors=start_errors, **known)


def _separated(backend: Backend, settings: Settings, fit: DecidedFit) -> DecidedFit | None:
    """The fit with the widest separator, if there is one that float64 can hold."""
    if not (fit.decision and fit.separable and (found := fit.decision.float_separator())):
        return None
    plane, widest = Linear.of(*found), fit.decision.widest
    errors = backend.count_errors(plane.pack(1.0), 1.0, settings.ties)
    settled = widest is None or widest.settled
    return replace(
        fit, classifier=plane, n_errors=errors, stop_reason="separator", is_widest=settled
    )


def search_from(
    start: Linear, backend: Backend, settings: Settings, none_is_perfect: bool, prove: bool = False
) -> "Found":
    from plakit.fewest.passes import Plane
    from plakit.fewest.record import Record
    from plakit.fewest.search import search

    rows, plane = backend.search_rows(), Plane(float(start.intercept[0]), start.coef[0].copy())
    record = Record(rows, plane, settings.x0, settings.effort, settings.random_state)
    return search(record, rows.lightest() if none_is_perfect else 0, prove)


def _search(backend: Backend, settings: Settings, pocket: DecidedFit, prove: bool) -> DecidedFit:
    found = search_from(pocket.plane, backend, settings, pocket.separable is False, prove)
    fit = replace(pocket, stop_reason="interrupted" if found.interrupted else "search")
    if found.errors == np.inf:
        return fit
    plane, errors = Linear.of(found.intercept, found.coef), found.wrong_rows
    if settings.ties == "mistake" or settings.x0 or _ties_gain_nothing(backend, settings):
        # With an intercept, a plane can be moved a little so that the winners of ties are right.
        fit = replace(fit, lower_bound=found.lower_bound, optimal=found.optimal)
    if settings.ties != "mistake" and not fit.optimal:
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


def _ties_gain_nothing(backend: Backend, settings: Settings) -> bool:
    """For planes through the origin: whether one has all the rows that win ties on their own side.

    A little of it can then be added to any plane, which puts right the winners that lay on that.
    """
    from plakit.separability.decision import decide

    if not (rows := backend.search_rows()).fits_one_sample:
        return False
    X, signs, *_ = rows.sample(np.random.default_rng(0))
    winners = signs * (signs == (1 if settings.ties == "positive" else -1))
    return bool(decide(X, winners, 0.0, work_limit=_FIRST_CHECK).separable)


def _check_again(backend: Backend, settings: Settings, fit: DecidedFit) -> DecidedFit:
    """Settle what the first check left open, if a separator is likely or a witness within reach."""
    limit, (n, d) = settings.effort * _SECOND_CHECK, backend.shape
    if fit.n_errors > n / 200 and 4 * min(n, d) ** 3 > limit:
        return fit
    fit = _with_decision(fit, decide_rows(backend, settings, limit, fit.plane), fit.start_errors)
    if fit.converged and fit.separable:  # the search has widened it, but proves nothing of that
        return replace(fit, stop_reason="separator", is_widest=False)
    return _separated(backend, settings, fit) or fit


def _jointly(backend: Backend, settings: Settings, start: State) -> Fit:
    run, converged = _head_start(backend, settings, start)
    if converged:
        return converged
    separable, separator = _decide_jointly(backend, settings)
    if separable or settings.has_own_budget:
        run.finish(math.inf if settings.has_own_budget else backend.affordable_passes)
    run.stop_reason = run.stop_reason or "max_iter"
    fit = DecidedFit.of(result_of(run, backend), separable=separable)
    if fit.converged:
        return replace(fit, separable=True)
    if separator and not backend.count_errors(separator.pack(1.0), 1.0, settings.ties):
        return replace(
            fit, classifier=separator, n_errors=0, stop_reason="separator", is_widest=False
        )

    from plakit.fewest.many_classes import lower_errors

    learner, x0 = MarginPerceptron(backend, settings), float(settings.x0 != 0)
    first = learner.trial(learner.sample, Tuning(2.0))
    size = float(np.median(np.ptp(first.scores(learner.sample.X[:1000]), axis=1))) or 1.0
    offers = [np.column_stack([first.coef, first.intercept]) * (5 / size)]  # scores of a few units
    fit.stop_reason = "search"
    try:
        lower_errors(learner.sample, offers[0], x0, settings.effort, partial(offers.__setitem__, 0))
    except KeyboardInterrupt:
        fit.stop_reason = "interrupted"
    found = learner.standardiser.restore(Linear(offers[0][:, -1] * x0, offers[0][:, :-1]))
    planes = [fit.plane, found]
    if not learner.sample_is_whole and fit.stop_reason == "search":
        planes.append(learner.final(Tuning(2.0)))  # the search saw only a sample
    standings = np.array([_standing(backend, settings, plane) for plane in planes])
    best = int(standings[:, 1].argmin())
    errors = int(standings[best, 0])
    if separable is False and settings.ties == "mistake" and not len(backend.portion().row_weights):
        fit = replace(fit, lower_bound=min(1, errors), optimal=errors <= 1)
    return replace(
        fit, classifier=planes[best], n_errors=errors, separable=separable if errors else True
    )


def _standing(backend: Backend, settings: Settings, plane: Linear) -> np.ndarray:
    return backend.standings([plane.pack(1.0)], 1.0, settings.ties)[0]


def _decide_jointly(backend: Backend, settings: Settings) -> tuple[bool | None, Linear | None]:
    """Whether one weight vector for each class can get every row right, and such vectors."""
    from plakit.separability.decision import decide
    from plakit.separability.kesler import kesler_rows

    (n, d), others = backend.shape, backend.n_vectors - 1
    if 2 * n * others * (d + 1) > _KESLER_ENTRIES or others * (d + 1) > _KESLER_WIDTH:
        return None, None
    problem = backend.portion()
    problem = problem.take(np.flatnonzero(problem.labels >= 0))
    rows = kesler_rows(problem.X, problem.labels, problem.n_vectors, settings.x0)
    limit = _FIRST_CHECK * settings.effort
    decision = decide(rows, np.ones(rows.shape[0], np.int8), 0.0, work_limit=limit)
    if not (found := decision.float_separator()):
        return decision.separable, None
    weights = np.append(np.zeros(d + 1), found[1]).reshape(-1, d + 1)
    return True, Linear(weights[:, -1] * settings.x0, weights[:, :-1].copy())
