"""Many seeded runs, summarised."""

import csv
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import codes_among, encode_labels, require_classes
from plakit.core.matrix import MatrixLike, as_matrix
from plakit.data import Dataset
from plakit.learn.algorithms import ALGORITHMS, AlgorithmName
from plakit.learn.backends import LocalExamples
from plakit.learn.fit import Fit
from plakit.learn.settings import Settings
from plakit.support import progress
from plakit.support.display import Block, Displayed
from plakit.support.errors import InputError
from plakit.support.files import PathLike, replacing_text
from plakit.support.threads import map_threads
from plakit.text.phrases import counted
from plakit.text.statistics import experiment_page
from plakit.workflows.studies import Columns, FixedStudy, GeneratedStudy

if TYPE_CHECKING:
    import pandas as pd

MOST_RUNS = 10_000_000  # their measures take 800 MB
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

Statistics = dict[str, float | None]
Labelled = tuple[MatrixLike, ArrayLike] | Dataset


@dataclass(repr=False)
class Experiment(Displayed):
    """The results of many training runs, from `run_experiment`. Print it to see statistics.

    `experiment["updates"]` is an array with a value for each run, and so is every other measure. A
    value that does not apply is NaN. To repeat run k, train with
    `random_state=experiment["seed"][k]`. If that run took more than 1000 passes, raise `max_iter`
    too.

    >>> experiment = run_experiment([[1], [2]], [0, 1], runs=2, order="cyclic")
    >>> experiment["updates"].tolist()
    [13, 13]
    """

    columns: Columns
    settings: Settings
    _study: FixedStudy | GeneratedStudy

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def __repr__(self) -> str:
        return f"<Experiment of {counted(self.runs, 'run')}>"

    def _blocks(self) -> list[Block]:
        return experiment_page(self)

    @property
    def runs(self) -> int:
        """The number of runs."""
        return len(self["seed"])

    @property
    def unfinished(self) -> int:
        """The number of runs that stopped with a row still wrong."""
        return int(np.count_nonzero(self["error_rate"]))

    @property
    def cut_off(self) -> int:
        """The number of PLA runs that reached their limit before they converged."""
        settings = self.settings
        spent = self["passes"] >= (settings.max_passes or np.inf)
        spent |= self["updates"] == settings.max_updates
        return int(np.count_nonzero(self["error_rate"][spent])) * settings.must_converge

    def statistics(self) -> dict[str, Statistics]:
        """For each measure: mean, median, sd, standard_error, min and max, or None for each."""
        return {name: _statistics(self[name]) for name in MEASURES}

    def summary(self) -> dict[str, Any]:
        """Return a dict with the statistics of each measure, as `pla experiment --json` does.

        >>> summary = run_experiment([[1], [2]], [0, 1], runs=2, order="cyclic").summary()
        >>> list(summary["updates"])
        ['mean', 'median', 'sd', 'standard_error', 'min', 'max']
        """
        counts = {"runs_with_errors": self.unfinished, "runs_cut_off": self.cut_off}
        return {"runs": self.runs, **counts, **self.statistics()}

    def traced(self, count: int) -> Iterator[tuple[Fit, LocalExamples]]:
        """The first runs again, with traces, and the rows that each was trained on."""
        for seed in self["seed"][:count].tolist():
            yield self._study.run(seed, trace=True)

    def _measured(self) -> Columns:
        return {name: v for name, v in self.columns.items() if not np.isnan(v).all()}

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas data frame with a row for each run and a column for each measure.

        >>> frame = run_experiment([[1], [2]], [0, 1], runs=2, order="cyclic").to_frame()
        >>> frame["updates"].tolist()
        [13, 13]
        """
        import pandas as pd

        return pd.DataFrame(self._measured()).rename_axis("run")

    def to_csv(self, path: PathLike) -> None:
        """Write a row for each run, as `pla experiment --out` does.

        Args:
            path: the file to write.

        >>> run_experiment([[1], [2]], [0, 1], runs=2).to_csv("runs.csv")
        """
        shown = self._measured()
        with replacing_text(path) as stream:
            writer = csv.writer(stream, lineterminator="\n")
            writer.writerow(["run", *shown])
            for run, row in enumerate(zip(*(v.tolist() for v in shown.values()), strict=True), 1):
                writer.writerow([run, *("" if math.isnan(value) else value for value in row)])


def run_experiment(
    X: MatrixLike | Dataset | None = None,
    y: ArrayLike | None = None,
    *,
    runs: int = 1000,
    algorithm: AlgorithmName = "pla",
    test: Labelled | None = None,
    generate: str | None = None,
    problem: Mapping[str, float] | None = None,
    **settings: object,
) -> Experiment:
    """Train many times with different seeds, as `pla experiment` does. Return an `Experiment`.

    Args:
        X, y: the training rows and their labels. X can also be a `Dataset`, with no y.
        runs: the number of runs.
        algorithm: as in `train`.
        test: rows to count each run's errors on: a pair (X, y), or a `Dataset`.
        generate: instead of X and y, the kind of data to make up for each run, such as "line".
        problem: the parameters of `plakit.data.generators.generate`, such as `{"rows": 10}`.
        settings: the parameters of the algorithm's estimator. Here PLA's default order is "random".

    >>> experiment = run_experiment([[1], [2], [3], [4]], [0, 0, 1, 1], runs=50, order="cyclic")
    >>> experiment.summary()["updates"]["mean"], experiment.unfinished
    (25.0, 0)
    """
    if not (isinstance(runs, int | np.integer) and 1 <= runs <= MOST_RUNS):
        raise InputError(f"runs must be a whole number from 1 to {MOST_RUNS:,}, not {runs!r}.")
    if (X is None) == (generate is None) or (problem and not generate) or (generate and test):
        raise InputError("Give either data, with or without a test set, or a kind to generate.")
    is_cyclic = algorithm in ALGORITHMS and ALGORITHMS[algorithm].defaults["order"] == "cyclic"
    if is_cyclic and not settings.get("batch"):
        settings.setdefault("order", "random")  # cyclic runs would all be the same
    if isinstance(X, Dataset):
        settings.setdefault("intercept_scaling", X.x0)

    # Under scale="unit", x0 has become the last column.
    has_x0_column = isinstance(X, Dataset) and X.n_features < X.X.shape[1]
    study: FixedStudy | GeneratedStudy
    if X is None:
        chosen = Settings.of(algorithm, [-1, 1], **settings)
        study = GeneratedStudy(str(generate), problem or {}, chosen)
    else:
        data, classes = _training_rows(X, y)
        chosen = Settings.of(algorithm, classes.tolist(), **settings)
        chosen = chosen.with_x0_last() if has_x0_column else chosen
        study = FixedStudy(data, _test_rows(test, X, classes, data.X.shape[1]), chosen)
    seeds = chosen.random_state % 2**31 * 2**32 + np.arange(runs)
    size = min(study.batch, runs // 8 + 1)  # enough batches to share among the threads

    with progress.task("Running", runs) as advance:

        def measure(start: int) -> Columns:
            batch = seeds[start : start + size]
            found = study.measure(batch)
            if has_x0_column and "last_weight" in found:
                found["intercept"] = found["last_weight"]
            advance(len(batch))
            return {name: found.get(name, np.full(len(batch), np.nan)) for name in MEASURES}

        batches = map_threads(measure, range(0, runs, size), chosen.n_jobs)
    columns = {name: np.concatenate([batch[name] for batch in batches]) for name in MEASURES}
    return Experiment({"seed": seeds, **columns}, chosen, study)


def _training_rows(
    X: MatrixLike | Dataset, y: ArrayLike | None
) -> tuple[LocalExamples, np.ndarray]:
    if isinstance(X, Dataset):
        return LocalExamples(X.X, X.codes, len(X.classes)), X.encoding.label_values
    rows = as_matrix(X)
    classes, codes = encode_labels(y, rows.shape[0])
    require_classes(classes)
    return LocalExamples(rows, codes, len(classes)), classes


def _test_rows(
    test: Labelled | None, trained_on: object, classes: np.ndarray, n_features: int
) -> LocalExamples | None:
    if test is None:
        return None
    if isinstance(test, Dataset):
        X, codes = test.X[test.labelled], test.codes[test.labelled]
    else:
        X = as_matrix(_in_order_of(trained_on, test[0]))
        codes = codes_among(classes, test[1], X.shape[0])
    if X.shape[1] != n_features or X.shape[0] == 0:
        raise InputError(
            f"The test set has shape {X.shape}; it needs rows of {n_features} columns."
        )
    return LocalExamples(X, codes, len(classes))


def _in_order_of(first: Any, second: Any) -> object:
    """The columns of two data frames are matched by name."""
    if not (hasattr(first, "columns") and hasattr(second, "columns")):
        return second
    if absent := [name for name in first.columns if name not in second.columns]:
        raise InputError(f"The test set lacks the columns {absent}.")
    return second[list(first.columns)]


def _statistics(values: np.ndarray) -> Statistics:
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
