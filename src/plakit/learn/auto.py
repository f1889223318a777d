"""The default: whichever of three classifiers should predict new rows best.

They are PLA's own separator, the margin perceptron, and the plane with the fewest errors.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from plakit.core.problem import Problem
from plakit.learn.backends import Backend, LocalBackend
from plakit.learn.calibration import Calibration
from plakit.learn.fewest_errors import decide_rows, fit_fewest, search_from
from plakit.learn.fit import AutoFit, Choice, Chosen, DecidedFit, Fit, Grounds, StopReason
from plakit.learn.held_out import FOLDS, Folds, can_fold, typical
from plakit.learn.hyperplanes import Linear
from plakit.learn.margin_perceptron import MARGINS, MarginPerceptron, Tuning
from plakit.learn.parameters import AUTO_PASSES
from plakit.learn.pla import fit_pla
from plakit.learn.settings import Settings
from plakit.learn.start import Start, first_state
from plakit.support.errors import InputError

_PLA_VISITS = 50_000  # with no budget from the user: about what one trial of a margin takes
_CHECK_WORK = 2e8  # and ten passes: what the separability check may cost, in multiply-adds
# On data with more rows than this for each weight, PLA's separator is kept unless the margin
# perceptron wins by so many standard errors. With fewer rows, any labelling might be separable.
_TALL, _CLEAR_WIN = 4, 1.5
_GOOD_ENOUGH = 0.02  # a held-out error rate of PLA's on such data, at which nothing else is tried
_SEARCH_EFFORT = 0.015  # a longer search found fewer training errors, but predicted no better
_FEW_MARGINS = (2, 32)  # more found wrong labels no better


class _Candidate(NamedTuple):
    chosen: Chosen
    grounds: Grounds
    plane: Linear
    held_out: np.ndarray  # the scores of `Folds.rows`
    error_rate: float


def fit_auto(backend: Backend, settings: Settings, start: Start) -> AutoFit:
    learner = MarginPerceptron(backend, settings)
    sample = learner.raw_sample
    if not can_fold(sample.codes) or not len(learner.standardiser.columns):
        return _without_folds(backend, settings, start, sample)
    folds, pla = Folds(sample, settings), _brief_pla(backend, settings, start)
    if pla.converged:
        best = _pla_or_margin(pla.plane, learner, folds, settings)
    else:
        best = _best_margin(learner, folds)
        if backend.n_vectors == 1:
            best = _fewest_if_far_ahead(backend, settings, learner, folds, best) or best

    slope, offsets = Calibration.fitted(best.held_out, folds.codes, folds.weights)
    plane, slope = best.plane, slope / typical(best.plane.scores(sample.X[folds.rows]))
    if best.chosen == "margin":  # its length is arbitrary, so let the scores be near the log odds
        plane, slope = Linear(plane.intercept * slope, plane.coef * slope), 1.0
    errors = 0 if best.chosen == "pla" else backend.count_errors(plane.pack(1), 1, settings.ties)
    reasons: dict[Chosen, StopReason] = {"pla": "converged", "margin": "margin", "fewest": "search"}
    calibration = Calibration(slope, offsets)
    fit = AutoFit(
        plane,
        reasons[best.chosen],
        pla.n_updates,
        pla.n_passes,
        errors,
        pla.traces,
        separable=True if pla.converged or not errors else None,
        choice=Choice(best.chosen, best.grounds, best.error_rate, len(folds.rows), calibration),
    )
    limit = _CHECK_WORK + 10 * backend.visit_work * backend.shape[0]
    if fit.separable is None and backend.n_vectors == 1 and 4 * min(backend.shape) ** 3 < limit:
        fit.decision = decide_rows(backend, settings, limit)
        fit.separable = fit.decision.separable
    return fit


def _brief_pla(backend: Backend, settings: Settings, start: Start) -> Fit:
    if not settings.has_own_budget:
        n, d = backend.shape
        # Wide data is often separable, and PLA then needs a few dozen passes.
        passes = max(math.ceil(_PLA_VISITS / n), 30 if n < _TALL * d else 2)
        settings = replace(
            settings, max_iter=int(min(passes, AUTO_PASSES, backend.affordable_passes))
        )
    return fit_pla(backend, settings, start)


def _pla_or_margin(
    plane: Linear, learner: MarginPerceptron, folds: Folds, settings: Settings
) -> _Candidate:
    def pla(rows: Problem) -> Linear:
        return _brief_pla(LocalBackend(rows, 1), replace(settings, trace=False), None).plane

    (scores,) = folds.scores(learner.raw_sample, [pla])
    wrong, (n, d) = folds.wrong(scores), learner.sample.X.shape
    textbook = _Candidate("pla", "held-out rows", plane, scores, float(wrong.mean()))
    needed = _CLEAR_WIN * (n > _TALL * (d + 1) * len(plane.coef))
    if wrong.sum() <= needed**2 or (needed and textbook.error_rate <= _GOOD_ENOUGH):
        return textbook
    rival = _best_margin(learner, folds)
    gains = folds.weights * (wrong.astype(int) - folds.wrong(rival.held_out))
    if gains.sum() > needed * np.linalg.norm(gains):
        return rival._replace(grounds="held-out rows")
    return textbook


def _best_margin(learner: MarginPerceptron, folds: Folds) -> _Candidate:
    tuning, scores, error_rate = _tuned(learner, folds)
    return _Candidate("margin", "no separator", learner.final(tuning), scores, error_rate)


def _tuned(
    learner: MarginPerceptron, folds: Folds, margins: Sequence[float] = MARGINS
) -> tuple[Tuning, np.ndarray, float]:
    """The best tuning, its held-out scores, and the error rate to expect of it."""

    def tried(tunings: list[Tuning]) -> list[np.ndarray]:
        return [*folds.scores(learner.sample, [partial(learner.trial, tuning=t) for t in tunings])]

    def choose(errors: np.ndarray) -> int:
        """Neighbouring margins share their errors, which evens out luck. Of equals, the widest."""
        plain = errors[: len(margins)]
        smooth = np.convolve([plain[0], *plain, plain[-1]], [1, 2, 1], "valid")
        best = len(plain) - 1 - int(smooth[::-1].argmin())
        return len(plain) if len(errors) > len(plain) and errors[-1] < errors[best] else best

    tunings = [Tuning(margin) for margin in margins]
    scores = tried(tunings)
    wrong = [folds.wrong(each) for each in scores]
    tunings.append(tunings[choose(np.array(wrong) @ folds.weights)]._replace(trims=True))
    scores += tried(tunings[-1:])
    best, error_rate = folds.best(np.array([*wrong, folds.wrong(scores[-1])]), choose)
    return tunings[best], scores[best], error_rate


def _fewest_if_far_ahead(
    backend: Backend,
    settings: Settings,
    learner: MarginPerceptron,
    folds: Folds,
    margin: _Candidate,
) -> _Candidate | None:
    """Where the classes are far from Gaussian, counting errors beats any convex loss.

    A search also saves errors by fitting noise: about p^(2/3) e^(1/3) of e errors, with p weights.
    So it must save clearly more than that, and then do better on held-out rows too.
    """
    sample, raw = learner.sample, learner.raw_sample
    errors = raw.count_errors(margin.plane.pack(1), 1, settings.ties)
    needed = 1.5 * (sample.X.shape[1] + 1) ** (2 / 3) * errors ** (1 / 3)
    if errors <= 2 * needed:
        return None  # a search seldom saves half of them
    brief = Settings.of("pocket", max_updates=1000, random_state=settings.random_state)
    brief = replace(brief, effort=settings.effort * _SEARCH_EFFORT, n_jobs=settings.n_jobs)
    brief = brief.with_x0(float(settings.x0 != 0))

    def pocket(rows: Problem) -> Fit:
        here = LocalBackend(rows, brief.n_jobs)
        return here.pocket(brief, first_state(here, brief, None))

    def fewest(rows: Problem) -> Linear:
        return _searched(LocalBackend(rows, brief.n_jobs), brief, pocket(rows).plane)

    # Pocket takes a tenth of the search's time, and shows whether there is much to gain.
    if errors - pocket(sample).n_errors < needed / 2:
        return None
    plane = learner.standardiser.restore(fewest(sample))
    if errors - raw.count_errors(plane.pack(1), 1, settings.ties) < needed:
        return None
    (scores,) = folds.scores(sample, [fewest])
    wrong = folds.wrong(scores)
    if folds.weights @ wrong >= folds.weights @ folds.wrong(margin.held_out):
        return None
    if not learner.sample_is_whole:
        plane = _searched(backend, brief, plane)
    return _Candidate("fewest", "held-out rows", plane, scores, float(wrong.mean()))


def _searched(backend: Backend, settings: Settings, start: Linear) -> Linear:
    found = search_from(start, backend, settings, none_is_perfect=False)
    if found.interrupted:
        raise KeyboardInterrupt
    return Linear.of(found.intercept, found.coef)


def _without_folds(backend: Backend, settings: Settings, start: Start, sample: Problem) -> AutoFit:
    """The textbook answer, with probabilities from the training rows' own scores."""
    fit = fit_fewest(backend, settings, start, prove=False)
    rows = np.flatnonzero(sample.codes >= 0)
    scores = fit.plane.scores(sample.X[rows])
    unit = typical(scores)
    slope, offsets = Calibration.fitted(scores / unit, sample.codes[rows], np.ones(len(rows)))
    chosen: Chosen = "pla" if fit.stop_reason == "converged" else "fewest"
    choice = Choice(chosen, "no folds", None, 0, Calibration(slope / unit, offsets))
    decided = fit if isinstance(fit, DecidedFit) else DecidedFit.of(fit, separable=True)
    return AutoFit.of(decided, choice=choice)


def held_out_probabilities(
    backend: LocalBackend, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """Every row, and its probability of each class under a model that did not see it."""
    learner = MarginPerceptron(backend, settings)
    if not can_fold(learner.sample.codes) or not len(learner.standardiser.columns):
        raise InputError(
            f"To find suspect labels, the data needs at least {4 * FOLDS} rows, two classes of "
            f"{FOLDS} rows, and a feature that varies."
        )
    folds = Folds(learner.raw_sample, settings, every_row=learner.sample_is_whole)
    tuning, scores, _ = _tuned(learner, folds, _FEW_MARGINS)
    if not learner.sample_is_whole:

        def final(rows: Problem) -> Linear:
            return MarginPerceptron(LocalBackend(rows, 1), settings).final(tuning)

        folds = Folds(backend.problem, settings, every_row=True)
        (scores,) = folds.scores(backend.problem, [final])
    few = slice(0, None, 1 + len(scores) // 20_000)
    calibration = Calibration.fitted(scores[few], folds.codes[few], folds.weights[few])
    return folds.rows, calibration.probabilities(scores, settings.ties)
