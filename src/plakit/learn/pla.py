"""The algorithms whose result is the last weights of a run, or their mean."""

from plakit.learn.backends import Backend
from plakit.learn.fit import Fit, ResumableFit
from plakit.learn.hyperplanes import Linear
from plakit.learn.multiclass import fit_each, is_one_run, together
from plakit.learn.run import Run
from plakit.learn.settings import Settings
from plakit.learn.start import Start, State, first_state


def fit_pla(backend: Backend, settings: Settings, start: Start) -> Fit:
    if is_one_run(backend, settings):  # the short way matters to a stream of single rows
        return _one_run(backend, settings, first_state(backend, settings, start))
    return together(fit_each(_one_run, backend, settings, start), backend, settings)


def _one_run(backend: Backend, settings: Settings, start: State) -> Fit:
    run = backend.run(settings, start)
    run.finish()
    return result_of(run, backend)


def result_of(run: Run, backend: Backend) -> ResumableFit:
    """The weights that a finished run returns, with their errors."""
    settings, (state, passes) = run.settings, run.ending()
    weights, x0, errors = state.mean_weights(), settings.x0, 0
    if run.stop_reason != "converged" or run.may_leave_errors or weights is not state.weights:
        errors = backend.count_errors(weights, x0, settings.ties)
    plane, reason = Linear.unpack(weights, backend.shape[1], x0), run.reason_given(errors)
    traces = run.traces() if settings.trace else ()
    return ResumableFit(
        plane, reason, run.updates, passes, errors, traces, [state], run.cycles, run.descent
    )
