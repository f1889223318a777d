"""A hand exercise: a few rows and a rule, ready to be worked in exact decimals or in floats."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import localcontext
from functools import cached_property
from typing import Any

import numpy as np

from plakit.core.exact_decimals import NO_ROUNDING, as_written
from plakit.core.matrix import Matrix, is_sparse
from plakit.core.problem import new_weights
from plakit.data import Dataset
from plakit.learn.backends import LocalBackend, LocalExamples
from plakit.learn.multiclass import is_one_run
from plakit.learn.settings import Settings
from plakit.learn.start import State, first_state
from plakit.learn.stepping import SteppedRun
from plakit.loops.rows import ExactRows
from plakit.loops.storage import Gram, Storage
from plakit.support.doors import option
from plakit.support.errors import InputError

MOST_ENTRIES = 200_000  # of the data, or of a Gram matrix: one pass over them takes about 0.3 s


@dataclass(frozen=True)
class Exercise:
    dataset: Dataset
    settings: Settings

    @cached_property
    def X(self) -> np.ndarray:
        return dense(self.dataset.X)

    @cached_property
    def exact_rows(self) -> np.ndarray:
        """X in decimals. Products and multiples are made anew, since those in X are rounded."""
        features = self.dataset.encoding.features
        X = as_written(dense(replace(features, poly=1, scale=None).matrix(self.dataset.table)))
        with localcontext(NO_ROUNDING):
            X = np.column_stack([X[:, term].prod(axis=1) for term in features.terms])
            return X * as_written(features.scale or 1)

    @property
    def inexact_input(self) -> str | None:
        """What makes the exercise's own numbers other than decimals, if anything does."""
        settings, scale = self.settings, self.dataset.encoding.features.scale
        kernel = None if settings.traits.linear else settings.kernel
        causes = {
            option("scale", scale): isinstance(scale, str),
            "filling a gap with the mean": self.dataset.findings.filled > 0,
            option("init", settings.init): settings.init == "least-squares",
            option("class_weight", "balanced"): settings.class_weight == "balanced",
            option("kernel", "rbf"): kernel == "rbf",
            option("gamma", settings.gamma): kernel == "poly" and isinstance(settings.gamma, str),
        }
        return next((cause for cause, applies in causes.items() if applies), None)

    def gram(self, exact: bool) -> np.ndarray:
        """The kernel's value for each pair of rows, by default their dot product, without x0."""
        require_size(len(self.X) ** 2, "The Gram matrix")
        given, X = self.settings, self.exact_rows if exact else self.X
        with localcontext(NO_ROUNDING), np.errstate(over="ignore"):
            if given.traits.linear or given.kernel == "linear":
                return X @ X.T
            if exact:
                return (X @ X.T * as_written(given.gamma) + as_written(given.coef0)) ** given.degree
        from plakit.learn.kernel import gamma_for
        from plakit.learn.kernel_machine import Kernel, Similarities

        kernel = Kernel(given.kernel, given.degree, gamma_for(X, given), float(given.coef0))
        return np.ascontiguousarray(Similarities(kernel, X).to(X))

    def runs(self, exact: bool, every_visit: bool = False) -> Iterator[SteppedRun]:
        """The only run, or one for each class against the rest."""
        settings, dataset, n = self.settings, self.dataset, len(self.X)
        whole = LocalExamples(self.X, dataset.codes, len(dataset.classes)).problem(settings)
        rows: Storage | None = ExactRows(self.exact_rows, self.X.shape) if exact else None
        if not settings.traits.linear:
            gram: Any = ExactRows(self.gram(True), (n, n)) if exact else self.gram(False)
            whole = whole._replace(rows=Gram(gram, np.arange(n), (n, n)), row_work=n // 8 + 8)
            rows = whole.rows if exact else None
        backend = LocalBackend(whole, 1)
        count = 1 if is_one_run(backend, settings) else backend.n_vectors
        for c in range(count):
            part = backend if count == 1 else backend.against_rest(c)
            if settings.traits.linear:
                start = first_state(part, settings, None, c, count)
            else:
                start = State(new_weights(part.n_vectors, n))
            yield SteppedRun(part.problem, settings, start, rows, every_visit)


def require_size(entries: int, what: str) -> None:
    if entries > MOST_ENTRIES:
        raise InputError(
            f"{what} has {entries:,} numbers, and a table of steps takes at most "
            f"{MOST_ENTRIES:,}. Use fewer rows or columns, or train with {option('trace', True)}."
        )


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if is_sparse(X) else np.asarray(X)
