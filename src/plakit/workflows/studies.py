"""The runs of an experiment, and what is measured of each."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plakit.core.labels import signs_for
from plakit.core.matrix import as_matrix
from plakit.core.ties import predicted_codes
from plakit.data import generators
from plakit.learn.backends import LocalExamples
from plakit.learn.fit import Classifier, Fit, PocketFit
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.support.threads import checkpoint
from plakit.text.outcomes import refuse_diverged

if TYPE_CHECKING:
    from plakit.separability.decision import Decision

FRESH_POINTS = 10_000  # on which a generated problem's truth is compared with what was learnt
# With no budget from the user, PLA gets this many passes on data that is proved separable, unless
# the mistake bound is above the second figure. It could then run for hours.
LONG_PASSES, _HOPELESS_BOUND = 1_000_000, 1e12

Columns = dict[str, np.ndarray]  # a value for each run


class Results(NamedTuple):
    """Of one run, or of many two-class linear runs, whose classifiers have a plane for each."""

    kept: Classifier
    last: Classifier
    updates: np.ndarray
    passes: np.ndarray
    errors: np.ndarray

    @classmethod
    def of(cls, fit: Fit) -> "Results":
        if fit.stop_reason == "interrupted":
            raise KeyboardInterrupt
        lasts = [run.last for run in fit.runs if isinstance(run, PocketFit)]
        counts = np.array([[fit.n_updates], [fit.n_passes], [fit.n_errors]])
        return cls(fit.classifier, Linear.stacked(lasts) if lasts else fit.classifier, *counts)


class FixedStudy:
    """Every run sees the same rows."""

    def __init__(self, data: LocalExamples, test: LocalExamples | None, settings: Settings) -> None:
        self.data, self._test, self._settings = data, test, settings

    @cached_property
    def batch(self) -> int:
        """How many runs are made in one compiled call."""
        from plakit.learn.repeated import runs_are_short

        self._problem = self.data.problem(self._settings)
        if not runs_are_short(self._problem, self._settings):
            return 1
        widest = max(self.data.X.shape[1], len(self._test.codes) if self._test else 0)
        return max(1, (1 << 18) // widest)  # 2 MB of weights or scores, which stay in cache

    @cached_property
    def decision(self) -> "Decision":
        from plakit.separability.decision import decide

        return decide(self.data.X, signs_for(self.data.codes, 1), self._settings.x0)

    def run(self, seed: int, trace: bool = False) -> tuple[Fit, LocalExamples]:
        settings = replace(self._settings, random_state=seed, trace=trace)
        fit = self.data.train(settings)
        if fit.stop_reason == "max_iter" and not fit.converged and self._deserves_more_passes():
            fit = self.data.train(replace(settings, max_iter=LONG_PASSES))
        refuse_diverged(fit, settings)
        return fit, self.data

    def _deserves_more_passes(self) -> bool:
        settings = self._settings
        by_default = settings.max_iter == "auto" and settings.max_updates is None
        if not (by_default and settings.must_converge and self.data.n_classes == 2):
            return False
        if settings.decay or settings.fixed_intercept:  # the mistake bound does not apply
            return False
        return (self.decision.mistake_bound or np.inf) < _HOPELESS_BOUND

    def measure(self, seeds: np.ndarray) -> Columns:
        from plakit.learn.repeated import repeat

        if len(seeds) == 1:
            return self.measures(Results.of(self.run(int(seeds[0]))[0]))
        results = Results(*repeat(self._problem, self._settings, seeds))
        found = self.measures(results)
        late = np.flatnonzero((results.passes == self._settings.max_passes) & (results.errors > 0))
        for k in late if len(late) and self._deserves_more_passes() else ():
            for name, values in self.measure(seeds[k : k + 1]).items():
                found[name][k] = values[0]
        return found

    def measures(self, results: Results) -> Columns:
        kept, last, updates, passes, errors = results
        runs, x0, ties = len(updates), self._settings.x0, self._settings.ties
        found = {"updates": updates, "passes": passes, "error_rate": errors / len(self.data.codes)}
        if self._test:
            rates = found["test_error_rate"] = _error_rates(kept, self._test, runs, ties)
            found["last_test_error_rate"] = (
                rates if last is kept else _error_rates(last, self._test, runs, ties)
            )
        if isinstance(kept, Linear):
            squares = (kept.intercept / (x0 or 1.0)) ** 2 + (kept.coef**2).sum(axis=1)
            found["squared_norm"] = squares.reshape(runs, -1).sum(axis=1)
            if len(squares) == runs:
                found["intercept"] = kept.intercept.copy()
                found["last_weight"] = kept.coef[:, -1].copy()
        return found


class GeneratedStudy:
    """Every run draws its own problem."""

    batch = 1

    def __init__(self, kind: str, options: Mapping[str, Any], settings: Settings) -> None:
        self._kind, self._options, self._settings = kind, options, settings

    def run(self, seed: int, trace: bool = False) -> tuple[Fit, LocalExamples]:
        sample = generators.generate(self._kind, seed=seed, **self._options)
        return FixedStudy(_examples(*sample.points), None, self._settings).run(seed, trace)

    def measure(self, seeds: np.ndarray) -> Columns:
        checkpoint()
        seed, settings = int(seeds[0]), self._settings
        sample = generators.generate(self._kind, seed=seed, **self._options)
        points = min(FRESH_POINTS, 1 + 10**7 // sample.X.shape[1])
        test = _examples(*sample.fresh(points, noisy=True))
        study = FixedStudy(_examples(*sample.points), test, settings)
        fit, _ = study.run(seed)
        found = study.measures(Results.of(fit))
        truth = _examples(*sample.fresh(points)) if sample.noise else test
        found["disagreement"] = _error_rates(fit.classifier, truth, 1, settings.ties)
        if settings.is_textbook:
            found["mistake_bound"] = np.array([study.decision.mistake_bound or np.nan])
        return found


def _examples(X: np.ndarray, signs: np.ndarray) -> LocalExamples:
    return LocalExamples(as_matrix(X), (signs > 0).astype(np.int32), 2)


def _error_rates(classifier: Classifier, test: LocalExamples, runs: int, ties: str) -> np.ndarray:
    scores = classifier.scores(test.X)
    n_rows = len(scores)
    predicted = predicted_codes(scores.reshape(n_rows * runs, -1), ties)
    wrong = predicted.reshape(n_rows, runs) != test.codes[:, None]
    return wrong.sum(axis=0, dtype=np.int32) / n_rows
