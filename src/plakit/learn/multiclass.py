"""One run for two classes or for many jointly, and otherwise a run for each against the rest."""

from collections.abc import Callable

from plakit.core.matrix import BLOCK_ENTRIES
from plakit.learn.backends import Backend
from plakit.learn.fit import Fit, OneVsRestFit
from plakit.learn.hyperplanes import Linear
from plakit.learn.parameters import AUTO_PASSES
from plakit.learn.settings import Settings
from plakit.learn.start import Start, State, first_state
from plakit.support.threads import map_threads

Learner = Callable[[Backend, Settings, State], Fit]


def is_one_run(backend: Backend, settings: Settings) -> bool:
    return backend.n_vectors == 1 or settings.multiclass == "joint"


def fit_each(learner: Learner, backend: Backend, settings: Settings, start: Start) -> list[Fit]:
    """The result of each run that the problem needs, on threads."""
    if is_one_run(backend, settings):
        return [learner(backend, settings, first_state(backend, settings, start))]

    def fit_one(c: int) -> Fit:
        part = backend.against_rest(c)
        return learner(part, settings, first_state(part, settings, start, c, backend.n_vectors))

    # Starting threads takes longer than a small batch does.
    work = backend.visit_work * backend.shape[0] * (settings.max_passes or AUTO_PASSES)
    n_jobs = settings.n_jobs if work > BLOCK_ENTRIES else 1
    return map_threads(fit_one, range(backend.n_vectors), n_jobs)


def together(parts: list[Fit], backend: Backend, settings: Settings) -> Fit:
    """One result from those of `fit_each`. Its errors are the rows whose class is not ahead."""
    if len(parts) == 1:
        return parts[0]
    planes = Linear.stacked([part.plane for part in parts])
    errors = backend.count_errors(planes.pack(1.0), 1.0, settings.ties)
    return OneVsRestFit.of(parts, planes, errors)
