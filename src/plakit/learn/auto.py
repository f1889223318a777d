"""The default: PLA where a separator exists, and the fewest errors that can be found elsewhere."""

from dataclasses import replace

import numpy as np

from plakit.learn.fit import Fit, Linear
from plakit.learn.multiclass import Start, fit_each, together
from plakit.learn.pla import result_of
from plakit.learn.run import Run, State
from plakit.learn.settings import Settings
from plakit.problem import Problem, pack

_FIRST_TRY_WORK = 100_000  # multiply-adds of PLA before asking whether it can converge at all
_POCKET_WORK = 2_000_000_000  # updates * multiply-adds in a pass


def fit_auto(problem: Problem, settings: Settings, start: Start) -> Fit:
    parts = fit_each(_separate_or_pocket, problem, settings, start)
    # One class after another, since each search takes every core.
    for c, part in enumerate(parts):
        if part.n_errors:
            parts[c] = _search(problem.against_rest(c), settings, part)
            if parts[c].stop_reason == "interrupted":
                break
    return together(parts, problem, settings)


def _separate_or_pocket(problem: Problem, settings: Settings, start: State) -> Fit:
    pass_work = problem.visit_work * problem.X.shape[0]
    run = Run(problem, settings, start)
    while not run.done and run.state.visits * problem.visit_work < _FIRST_TRY_WORK:
        run.step()
    if run.done and (fit := result_of(run)).converged:
        return replace(fit, states=())

    from plakit.separability import decide
    from plakit.separability.work import WORK_LIMIT

    # A short ask first: on wide data PLA often converges sooner than the question is settled.
    given = problem.X, problem.labels, settings.x0
    verdict = decide(*given, work_limit=2e9 + 50 * pass_work)
    if verdict.separable is not False:
        run.finish()
        fit = replace(result_of(run), states=(), verdict=verdict)
        if fit.converged:
            return fit
        verdict.work_limit = WORK_LIMIT
        if verdict.separable is None:
            fit.verdict = verdict = decide(*given)
        if verdict.separable and (widest := verdict.float_separator()) is not None:
            plane = _plane(*widest)
            errors = plane.count_errors(problem, settings.ties, settings.n_jobs)
            return replace(fit, classifier=plane, n_errors=errors, stop_reason="separator")

    from plakit.learn.pocket import fit_pocket

    updates = settings.max_updates
    if updates is None:
        updates = int(np.clip(_POCKET_WORK // pass_work, 64, 2000))
    pocket = replace(settings, order="random", patience=None, max_iter=None, max_updates=updates)
    return replace(fit_pocket(problem, pocket, start), verdict=verdict, last=None)


def _search(problem: Problem, settings: Settings, pocket: Fit) -> Fit:
    from plakit.learn.fewest import fewest_errors

    found = fewest_errors(
        problem.X,
        problem.labels,
        problem.row_weights if len(problem.row_weights) else None,
        fit_intercept=settings.x0 != 0,
        start=(pocket.classifier.intercept[0], pocket.classifier.coef[0]),
        effort=settings.effort,
        seed=settings.random_state,
        n_jobs=settings.n_jobs,
        lower_bound=int(pocket.verdict.separable is False),
    )
    reason = "interrupted" if found.interrupted else "search"
    fit = replace(pocket, stop_reason=reason, pocket_errors=pocket.n_errors)
    # The search calls every tie an error. Under another tie rule the pocket may still be ahead.
    plane = _plane(found.intercept, found.coef)
    errors, cost = _standing(problem, settings, plane)
    if settings.ties != "mistake" and _standing(problem, settings, pocket.classifier)[1] < cost:
        return fit
    return replace(fit, classifier=plane, n_errors=errors)


def _standing(problem: Problem, settings: Settings, plane: Linear) -> tuple[int, int]:
    """The errors of a hyperplane, and their weighted cost."""
    from plakit.learn.pocket import row_costs
    from plakit.loops.rules import run_count_mistakes

    rule = problem.rule(pack(plane.intercept, plane.coef), 1.0, settings.ties)
    return run_count_mistakes(problem.rows, rule, row_costs(problem), 0, problem.X.shape[0])


def _plane(intercept: float, coef: np.ndarray) -> Linear:
    return Linear(np.array([intercept], float), np.array([coef], float))
