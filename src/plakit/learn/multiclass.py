"""One two-class run for each class against the rest."""

from collections.abc import Callable, Sequence

from plakit.core.matrix import BLOCK_ENTRIES
from plakit.core.problem import Problem
from plakit.learn.fit import Fit, Linear, combine, stack
from plakit.learn.run import State
from plakit.learn.settings import Settings
from plakit.learn.start import first_state
from plakit.support.threads import map_threads

# Hyperplanes to start from, the states of earlier runs to go on from, or None for `settings.init`.
Start = Linear | Sequence[State] | None
Learner = Callable[[Problem, Settings, State], Fit]


def is_one_run(problem: Problem, settings: Settings) -> bool:
    return problem.n_vectors == 1 or settings.multiclass == "joint"


def fit_each(learner: Learner, problem: Problem, settings: Settings, start: Start) -> list[Fit]:
    """The result of each run that the problem needs, on threads."""
    one_run = is_one_run(problem, settings)

    def fit_one(c: int) -> Fit:
        part = problem if one_run else problem.against_rest(c)
        if isinstance(start, Linear):
            own = slice(c, c + part.n_vectors)
            state = first_state(part, settings, Linear(start.intercept[own], start.coef[own]))
        else:
            state = start[c] if start else first_state(part, settings)
        return learner(part, settings, state)

    if one_run:
        return [fit_one(0)]
    # Starting threads takes longer than a small batch does.
    work = problem.visit_work * problem.X.shape[0] * (settings.max_iter or 1000)
    n_jobs = settings.n_jobs if work > BLOCK_ENTRIES else 1
    return map_threads(fit_one, range(problem.n_vectors), n_jobs)


def together(parts: list[Fit], problem: Problem, settings: Settings) -> Fit:
    """One result from those of `fit_each`. Its errors are the rows whose class is not ahead."""
    if len(parts) == 1:
        return parts[0]
    planes = stack([part.classifier for part in parts])
    return combine(parts, planes, planes.count_errors(problem, settings.ties, settings.n_jobs))
