"""Many seeded runs, summarised."""

import csv
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from plakit.core.labels import codes_among, encode_labels, signs_for
from plakit.core.matrix import Matrix, as_matrix
from plakit.data import Dataset, generators
from plakit.learn.fit import Fit, Linear, predicted_codes
from plakit.learn.settings import Settings
from plakit.learn.training import train, weighted_problem
from plakit.support import progress
from plakit.support.errors import InputError
from plakit.support.files import PathLike, replacing_text
from plakit.support.threads import checkpoint, map_threads

MOST_RUNS = 10_000_000
FRESH_POINTS = 10_000  # on which a generated problem's truth is compared with what was learnt
MEASURES = (
    "updates",
    "passes",
    "error_rate",
    "test_error_rate",
    "last_test_error_rate",
    "intercept",
    "squared_norm",
    "disagreement",
    "mistake_bound",
)

Columns = dict[str, Any]


class Labelled(NamedTuple):
    X: Matrix
    codes: np.ndarray


@dataclass
class Experiment:
    """`experiment["updates"]` holds a value for each run; one that does not apply is NaN.

    Training with `random_state=experiment["seed"][k]` repeats run k.
    """

    columns: dict[str, np.ndarray]
    settings: Settings
    _rerun: Callable[[Settings], tuple[Fit, Labelled]]

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    @property
    def runs(self) -> int:
        return len(self["seed"])

    @property
    def unfinished(self) -> int:
        """The runs that stopped with a row still wrong."""
        return int(np.count_nonzero(self["error_rate"]))

    def summary(self) -> dict[str, Any]:
        """For each measure: mean, median, sd, standard_error, min and max, or None for each."""
        counts = {"runs": self.runs, "runs_with_errors": self.unfinished}
        return counts | {name: _statistics(self[name]) for name in MEASURES}

    def traced(self, count: int) -> Iterator[tuple[Fit, Labelled]]:
        """The first runs again, with traces, and the rows that each was trained on."""
        for seed in self["seed"][:count].tolist():
            yield self._rerun(replace(self.settings, random_state=seed, trace=True))

    def to_csv(self, path: PathLike) -> None:
        """A row for each run, with the measures that apply."""
        shown = {name: v for name, v in self.columns.items() if not np.isnan(v).all()}
        with replacing_text(path) as stream:
            writer = csv.writer(stream, lineterminator="\n")
            writer.writerow(["run", *shown])
            for run, row in enumerate(zip(*(v.tolist() for v in shown.values()), strict=True), 1):
                writer.writerow([run, *("" if math.isnan(value) else value for value in row)])


def run_experiment(
    X: Any = None,
    y: Any = None,
    *,
    runs: int = 1000,
    algorithm: str = "pla",
    test: Any = None,
    generate: str | None = None,
    problem: dict[str, Any] | None = None,
    **settings: Any,
) -> Experiment:
    """Train `runs` times, each under its own seed. The results do not depend on `n_jobs`.

    Args:
        X, y: the training rows and labels, or a `Dataset` alone.
        test: rows to score each run on: a pair (X, y), or a `Dataset`.
        generate: in place of data, the kind of problem to draw afresh for each run.
        problem: the options of `plakit.data.generators.generate`, such as {"rows": 10}.
        settings: as the estimators take them. PLA's order is "random" unless given.

    >>> experiment = run_experiment([[1], [2], [3], [4]], [0, 0, 1, 1], runs=50, order="cyclic")
    >>> experiment.summary()["updates"]["mean"], experiment.unfinished
    (25.0, 0)
    """
    if not (isinstance(runs, int | np.integer) and 1 <= runs <= MOST_RUNS):
        raise InputError(f"runs must be a whole number from 1 to {MOST_RUNS:,}, not {runs!r}.")
    if (X is None) == (generate is None) or (problem and not generate) or (generate and test):
        raise InputError("Give either data, with or without a test set, or a kind to generate.")
    if algorithm in ("pla", "auto"):
        settings.setdefault("order", "random")  # cyclic runs would all be the same
    if isinstance(X, Dataset):
        settings.setdefault("intercept_scaling", X.x0)
    classes = np.array([-1, 1]) if generate else _classes(X, y)
    chosen = Settings.from_python(algorithm, classes.tolist(), settings)
    seeds = chosen.random_state % 2**31 * 2**32 + np.arange(runs)

    study = _Generated(generate, problem or {}) if generate else _Fixed(X, y, classes, test, chosen)
    size = min(study.batch, runs // 8 + 1)
    with progress.task("Running", runs) as advance:

        def measure(start: int) -> Columns:
            batch = seeds[start : start + size]
            found = study.measure(chosen, batch)
            advance(len(batch))
            return {name: found.get(name, np.full(len(batch), np.nan)) for name in MEASURES}

        batches = map_threads(measure, range(0, runs, size), chosen.n_jobs)
    columns = {name: np.concatenate([batch[name] for batch in batches]) for name in MEASURES}
    return Experiment({"seed": seeds, **columns}, chosen, study.run)


class _Fixed:
    """Every run sees the same rows."""

    def __init__(self, X: Any, y: Any, classes: np.ndarray, test: Any, settings: Settings) -> None:
        from plakit.learn.repeated import runs_are_short

        self._x0_column = isinstance(X, Dataset) and X.n_features < X.X.shape[1]
        if isinstance(X, Dataset):
            self._data = Labelled(X.X, X.codes)
        else:
            if hasattr(X, "columns") and isinstance(test, tuple | list):
                test = _in_order_of(X.columns, test[0]), test[1]
            self._data = Labelled(as_matrix(X), codes_among(classes, y, len(y)))
            if self._data.X.shape[0] != len(y):
                raise InputError("X and y must have the same number of rows.")
        self._n_classes, self._test = len(classes), _test_rows(test, classes, self._data.X.shape[1])
        self._problem = weighted_problem(*self._data, len(classes), settings)
        self._in_bulk = runs_are_short(self._problem, settings)
        widest = max(self._data.X.shape[1], len(self._test.codes) if self._test else 0)
        self.batch = max(1, (1 << 18) // widest) if self._in_bulk else 1

    def run(self, settings: Settings) -> tuple[Fit, Labelled]:
        return train(*self._data, self._n_classes, settings), self._data

    def measure(self, settings: Settings, seeds: np.ndarray) -> Columns:
        from plakit.learn.repeated import repeat

        if self._in_bulk:
            kept, last, *tallies = repeat(self._problem, settings, seeds)
            if settings.algorithm == "pla":
                last = kept
        else:
            fit, _ = self.run(replace(settings, random_state=int(seeds[0])))
            kept, last, tallies = fit.classifier, fit.last or fit.classifier, _tallies(fit)
        found = _measures(kept, last, tallies, len(self._data.codes), self._test, settings)
        if self._x0_column and self._n_classes == 2 and isinstance(kept, Linear):
            found["intercept"] = kept.coef[:, -1]
        return found


class _Generated:
    """Every run draws its own problem."""

    batch = 1

    def __init__(self, kind: str, options: dict[str, Any]) -> None:
        self._kind, self._options = kind, options

    def run(self, settings: Settings) -> tuple[Fit, Labelled]:
        data = _labelled(*self._draw(settings.random_state).points)
        return train(*data, 2, settings), data

    def measure(self, settings: Settings, seeds: np.ndarray) -> Columns:
        from plakit.separability import decide

        checkpoint()
        sample = self._draw(int(seeds[0]))
        data = _labelled(*sample.points)
        fit = train(*data, 2, replace(settings, random_state=int(seeds[0])))
        kept, points = fit.classifier, min(FRESH_POINTS, 1 + 10**7 // data.X.shape[1])
        test = _labelled(*sample.fresh(points, noisy=True))
        found = _measures(kept, fit.last or kept, _tallies(fit), len(data.codes), test, settings)
        truth = _labelled(*sample.fresh(points)) if sample.noise else test
        found["disagreement"] = _error_rates(kept, truth, 1, settings)
        if settings.is_textbook:
            verdict = decide(data.X, signs_for(data.codes, 1), settings.x0)
            found["mistake_bound"] = [verdict.mistake_bound or np.nan]
        return found

    def _draw(self, seed: int) -> generators.Sample:
        return generators.generate(self._kind, seed=seed, **self._options)


def _classes(X: Any, y: Any) -> np.ndarray:
    return X.encoding.label_values if isinstance(X, Dataset) else encode_labels(y, np.size(y))[0]


def _in_order_of(columns: Any, rows: Any) -> Any:
    """Data frames are matched by name."""
    if not hasattr(rows, "columns"):
        return rows
    if absent := [name for name in columns if name not in rows.columns]:
        raise InputError(f"The test set lacks the columns {absent}.")
    return rows[list(columns)]


def _labelled(X: np.ndarray, signs: np.ndarray) -> Labelled:
    return Labelled(as_matrix(X), (signs > 0).astype(np.int32))


def _test_rows(test: Any, classes: np.ndarray, n_features: int) -> Labelled | None:
    if test is None:
        return None
    X = test.X if isinstance(test, Dataset) else as_matrix(test[0])
    if X.shape[1] != n_features or X.shape[0] == 0:
        raise InputError(
            f"The test set has shape {X.shape}; it needs rows of {n_features} columns."
        )
    if isinstance(test, Dataset):
        return Labelled(X[test.labelled], test.codes[test.labelled])
    return Labelled(X, codes_among(classes, test[1], X.shape[0]))


def _tallies(fit: Fit) -> list[np.ndarray]:
    if fit.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return [np.array([count]) for count in (fit.n_updates, fit.n_passes, fit.n_errors)]


def _measures(
    kept: Any,
    last: Any,
    tallies: list[np.ndarray],
    n_rows: int,
    test: Labelled | None,
    settings: Settings,
) -> Columns:
    """`kept` and `last` are classifiers: of one run, or with a hyperplane for each of many."""
    updates, passes, errors = tallies
    found = {"updates": updates, "passes": passes, "error_rate": errors / n_rows}
    if test is not None:
        rates = found["test_error_rate"] = _error_rates(kept, test, len(updates), settings)
        found["last_test_error_rate"] = (
            rates if last is kept else _error_rates(last, test, len(updates), settings)
        )
    if isinstance(kept, Linear):
        w0 = kept.intercept / (settings.x0 or 1.0)
        squares = w0**2 + (kept.coef**2).sum(axis=1)
        found["squared_norm"] = squares.reshape(len(updates), -1).sum(axis=1)
        if len(w0) == len(updates):
            found["intercept"] = kept.intercept
    return found


def _error_rates(classifier: Any, test: Labelled, runs: int, settings: Settings) -> np.ndarray:
    scores = classifier.scores(test.X)
    n_rows = len(scores)
    predicted = predicted_codes(scores.reshape(n_rows * runs, -1), settings.ties)
    wrong = predicted.reshape(n_rows, runs) != test.codes[:, None]
    return wrong.sum(axis=0, dtype=np.int32) / n_rows


def _statistics(values: np.ndarray) -> dict[str, float | None]:
    values = values[np.isfinite(values)]
    if len(values) == 0:
        return dict.fromkeys(["mean", "median", "sd", "standard_error", "min", "max"])
    sd = float(values.std(ddof=1)) if len(values) > 1 else 0.0
    return {
        "mean": float(values.mean()),
        "median": float(np.median(values)),
        "sd": sd,
        "standard_error": sd / math.sqrt(len(values)),
        "min": float(values.min()),
        "max": float(values.max()),
    }
