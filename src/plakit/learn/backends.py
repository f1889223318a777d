"""How the drivers reach their rows. `distributed` has the other implementation of each protocol.

`Examples` is the one way into training. It makes a `Backend` and hands it to the algorithm's
driver, which therefore runs unchanged on one machine and on a cluster.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, Matrix, is_wide
from plakit.core.problem import Problem
from plakit.learn.fit import Fit, PocketFit
from plakit.learn.run import LocalRun, Run
from plakit.learn.settings import Settings
from plakit.learn.start import Start, State
from plakit.support.errors import InputError

if TYPE_CHECKING:
    from plakit.fewest.passes import SearchData, SearchRows
    from plakit.separability.source import RowSource

Answer = TypeVar("Answer")


class Examples(Protocol):
    """Labelled rows, wherever they are."""

    def train(self, settings: Settings, start: Start = None) -> Fit: ...

    def ask(self, question: Callable[["LocalExamples"], Answer]) -> list[Answer]:
        """A small answer about each part of the rows. The question can be pickled."""


class Backend(Protocol):
    """One learning problem, and each step of a driver that reads its rows."""

    # The most passes that PLA gets, by default, where the answer can be had in another way.
    affordable_passes: float

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def n_vectors(self) -> int:
        """1 for two classes, else one weight vector for each class."""

    @property
    def visit_work(self) -> int:
        """About what it costs to score one row, in multiply-adds."""

    def against_rest(self, positive: int) -> "Backend": ...

    def run(self, settings: Settings, start: State) -> Run: ...

    def pocket(self, settings: Settings, start: State) -> PocketFit: ...

    def count_errors(self, weights: np.ndarray, x0: float, ties: str) -> int: ...

    def standings(self, batch: list[np.ndarray], x0: float, ties: str) -> np.ndarray:
        """A row of (errors, their weighted cost) for each of the weights, in one pass."""

    def source(self, x0: float) -> "RowSource":
        """The rows as the separability check reads them."""

    def search_rows(self) -> "SearchData":
        """The rows as the search for the fewest errors reads them."""

    def portion(self, k: int = 0, count: int = 1) -> Problem:
        """`Problem.portion`, in this process. From a cluster, ask only for what fits."""


class LocalExamples(NamedTuple):
    X: Matrix
    codes: np.ndarray  # each row's place among the classes
    n_classes: int
    sample_weight: np.ndarray | None = None

    def train(self, settings: Settings, start: Start = None) -> Fit:
        problem = self.problem(settings)
        if start is None and self.can_narrow(settings) and settings.starts_at_zero:
            from plakit.learn.wide import fit_from_zero

            return fit_from_zero(problem, settings)
        return settings.traits.driver(LocalBackend(problem, settings.n_jobs), settings, start)

    def can_narrow(self, settings: Settings) -> bool:
        """Whether to train on just the columns in use. A penalty or a trace needs them all."""
        return (
            is_wide(self.X) and settings.traits.online and not (settings.penalty or settings.trace)
        )

    def ask(self, question: Callable[["LocalExamples"], Answer]) -> list[Answer]:
        return [question(self)]

    def class_counts(self) -> np.ndarray:
        # In pieces, because NumPy first copies the codes to 8 bytes each.
        pieces = np.split(self.codes, range(BLOCK_ENTRIES, len(self.codes), BLOCK_ENTRIES))
        return np.sum([np.bincount(piece, minlength=self.n_classes) for piece in pieces], axis=0)

    def problem(self, settings: Settings) -> Problem:
        """With the sample and class weights."""
        X, codes, n_classes, weights = self
        if n_classes < 2 and X.shape[0]:
            raise InputError("The labels hold only one class. Training needs rows of at least two.")
        by_class = class_weights(self, settings)
        if by_class is not None and (n_classes == 2 or settings.multiclass == "joint"):
            weights, by_class = by_class[codes] * (1.0 if weights is None else weights), None
        if weights is not None and len(weights) and not weights.any():
            raise InputError("The sample and class weights are all zero. Give some row a weight.")
        problem = Problem.of(X, codes, n_classes, weights, settings.n_jobs)
        return problem if by_class is None else problem._replace(own_class_weights=by_class)


def class_weights(examples: Examples, settings: Settings) -> np.ndarray | None:
    """As in scikit-learn's perceptron, "balanced" counts rows, whatever their sample weights."""
    if settings.class_weight != "balanced":
        return None if settings.class_weight is None else np.array(settings.class_weight, float)
    counts = np.sum(examples.ask(LocalExamples.class_counts), axis=0)
    return counts.sum() / (len(counts) * np.maximum(counts, 1))


@dataclass(slots=True)
class LocalBackend:
    """Its methods import what they need when called, since most runs need only `run`."""

    problem: Problem
    n_jobs: int | None
    affordable_passes: float = math.inf

    @property
    def shape(self) -> tuple[int, int]:
        return self.problem.X.shape

    @property
    def n_vectors(self) -> int:
        return self.problem.n_vectors

    @property
    def visit_work(self) -> int:
        return self.problem.visit_work

    def against_rest(self, positive: int) -> "LocalBackend":
        return LocalBackend(self.problem.against_rest(positive), self.n_jobs)

    def run(self, settings: Settings, start: State) -> LocalRun:
        return LocalRun(self.problem, settings, start)

    def pocket(self, settings: Settings, start: State) -> PocketFit:
        from plakit.learn.pocket import run_pocket

        return run_pocket(self.problem, settings, start)

    def count_errors(self, weights: np.ndarray, x0: float, ties: str) -> int:
        return self.problem.count_errors(weights, x0, ties, self.n_jobs)

    def standings(self, batch: list[np.ndarray], x0: float, ties: str) -> np.ndarray:
        return self.problem.standings(batch, x0, ties)

    def source(self, x0: float) -> "RowSource":
        from plakit.separability.source import source_of

        return source_of(self.problem.X, self.problem.labels, x0)

    def search_rows(self, sample_size: int | None = None) -> "SearchRows":
        from plakit.fewest.passes import SearchRows

        X, labels, weights = self.problem.X, self.problem.labels, self.problem.row_weights
        return SearchRows(X, labels, weights if len(weights) else None, self.n_jobs, sample_size)

    def portion(self, k: int = 0, count: int = 1) -> Problem:
        return self.problem.portion(k, count)
