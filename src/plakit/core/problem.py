"""Labelled rows, in the form that the loops take."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from plakit.core.labels import signs_for
from plakit.core.matrix import (
    Matrix,
    as_matrix,
    entry_count,
    largest_magnitude,
    map_blocks,
    overflow_error,
    row_blocks,
)
from plakit.loops import descent, online  # noqa: F401 (their rules must be known before compiling)
from plakit.loops.rows import as_rows, read_only
from plakit.loops.rules import LARGEST_COST, Binary, Joint, Rule, padded_width, run_count_mistakes
from plakit.loops.storage import Gram, Storage
from plakit.support.errors import InputError

NO_LAG = np.empty((0, 0))
_NO_COSTS = np.empty(0, np.int32)
_CACHED_ENTRIES = 1 << 17  # they stay in the processor's cache while many weights read them
_NO_WEIGHTS = read_only(np.empty(0))
_SIGNS = np.array([-1, 1], np.int8)
_FEW = 1000  # rows: on fewer, `take` is quicker; on many, it would copy the codes to 8 bytes each
_TIE_WINNERS = {"mistake": 0, "negative": -1, "positive": 1}


class Problem(NamedTuple):
    X: Matrix
    rows: Storage
    labels: np.ndarray  # as the rule for `n_vectors` wants them: see `loops.rules`
    n_vectors: int  # 1 for two classes, else one for each class
    row_weights: np.ndarray  # empty if all are 1
    largest_weight: float
    extent: float  # the largest |entry|
    row_work: int  # about what it costs to score one row, in multiply-adds
    own_class_weights: np.ndarray | None = None  # for `against_rest`

    @classmethod
    def of(
        cls,
        X: Matrix,
        codes: np.ndarray,
        n_classes: int,
        row_weights: np.ndarray | None = None,
        n_jobs: int | None = None,
    ) -> "Problem":
        """A row of weight 0 is left out: it is never a mistake, and never counted."""
        if 0 in X.shape:
            raise InputError(
                f"Found {X.shape[0]} sample(s) and {X.shape[1]} feature(s) (shape={X.shape}) "
                "while a minimum of 1 is required."
            )
        binary = n_classes == 2
        labels = (
            (_SIGNS.take(codes) if len(codes) < _FEW else signs_for(codes, 1))
            if binary
            else codes.astype(np.int32)
        )
        if row_weights is not None:
            labels[row_weights == 0] = 0 if binary else -1
        rows = as_rows(X)
        return cls(
            X,
            rows,
            labels,
            1 if binary else n_classes,
            _NO_WEIGHTS if row_weights is None else read_only(row_weights),
            1.0 if row_weights is None else float(row_weights.max()),
            largest_magnitude(X, n_jobs, rows),
            entry_count(X) // X.shape[0] + 8,
        )

    @property
    def visit_work(self) -> int:
        return self.row_work * self.n_vectors

    @property
    def has_kernel(self) -> bool:
        return isinstance(self.rows, Gram)

    def take(self, chosen: np.ndarray) -> "Problem":
        """A copy of some of the rows."""
        X = as_matrix(self.X[chosen])
        weights = read_only(self.row_weights[chosen]) if len(self.row_weights) else _NO_WEIGHTS
        return self._replace(X=X, rows=as_rows(X), labels=self.labels[chosen], row_weights=weights)

    def portion(self, k: int, count: int) -> "Problem":
        """One of `count` random portions of the rows, which together hold each row once.

        It is made of at least a thousand short runs of rows, so that a disk is not read row by row.
        """
        n = self.X.shape[0]
        if count == 1:
            return self
        run = max(1, n // (1000 * count))
        firsts = run * np.sort(np.random.default_rng(0).permutation(-(-n // run))[k::count])
        rows = (firsts[:, None] + np.arange(run)).ravel()
        return self.take(rows[rows < n])

    def with_rows(self, X: Matrix) -> "Problem":
        """The same labels on other columns."""
        rows, work = as_rows(X), entry_count(X) // X.shape[0] + 8
        return self._replace(X=X, rows=rows, extent=largest_magnitude(X, 1, rows), row_work=work)

    def narrowed(self) -> tuple["Problem", np.ndarray]:
        """Sparse rows without their empty columns, and the columns that are left."""
        full: Any = self.X
        (n, width), indices = full.shape, full.indices
        if n == 1 and len(indices):
            columns, renumbered = indices, np.arange(len(indices), dtype=indices.dtype)
        elif 0 < len(indices) < width // 256:  # sorting these beats a pass over the columns
            columns, renumbered = np.unique(indices, return_inverse=True)
        else:
            used = np.zeros(width, bool)
            used[indices.astype(np.intp) if len(indices) else 0] = True
            columns = np.flatnonzero(used)
            numbers = np.empty(width, np.min_scalar_type(len(columns)))
            numbers[columns] = np.arange(len(columns))
            renumbered = numbers.take(indices)
        parts = full.data, renumbered.astype(indices.dtype, copy=False), full.indptr
        X = type(full)(parts, shape=(n, len(columns)))
        return self._replace(X=X, rows=as_rows(X)), columns

    def without(self, rows: np.ndarray) -> "Problem":
        """With these rows left out. Nothing but the labels is copied."""
        labels = self.labels.copy()
        labels[rows] = 0 if self.n_vectors == 1 else -1
        return self._replace(labels=labels)

    @property
    def codes(self) -> np.ndarray:
        """Each row's class, from 0; -1 if it is left out."""
        return self.labels if self.n_vectors > 1 else np.array([-1, 1, 0]).take(self.labels)

    def against_rest(self, positive: int) -> "Problem":
        """The two-class problem of one weight vector."""
        if self.n_vectors == 1:
            return self
        signs = signs_for(self.labels, positive)
        signs[self.labels < 0] = 0
        binary = self._replace(labels=signs, n_vectors=1, own_class_weights=None)
        if self.own_class_weights is None:
            return binary
        # As in scikit-learn and LIBLINEAR, a class's weight counts only in its own run.
        weights = np.where(signs > 0, self.own_class_weights[positive], 1.0)
        weights *= self.row_weights if len(self.row_weights) else 1.0
        signs[weights == 0] = 0
        return binary._replace(row_weights=read_only(weights), largest_weight=float(weights.max()))

    def rule(
        self,
        weights: np.ndarray,
        x0: float,
        ties: str,
        eta: float = 1.0,
        margin: float = 0.0,
        lag: np.ndarray = NO_LAG,
        kinds: Sequence[type[Rule]] = (Binary, Joint),
        fixed_intercept: bool = False,
    ) -> Rule:
        """The update rule, which changes `weights` and `lag` in place."""
        kind = kinds[self.n_vectors > 1]
        return kind(
            weights,
            lag,
            self.labels,
            self.row_weights,
            float(eta),
            x0,
            0.0 if fixed_intercept else x0,
            float(margin),
            _TIE_WINNERS[ties],
            max(self.extent, abs(x0)),
            eta * self.largest_weight if kind.additive else math.inf,
        )

    def count_errors(
        self, weights: np.ndarray, x0: float, ties: str, n_jobs: int | None = None
    ) -> int:
        """The rows that the tie rule calls mistakes."""
        count = run_count_mistakes.sized(self.visit_work * self.X.shape[0])
        work = partial(count, self.rows, self.rule(weights, x0, ties), _NO_COSTS)
        errors = 0
        for found, _ in map_blocks(work, self.X, n_jobs, self.n_vectors):
            if found < 0:
                raise overflow_error()
            errors += found
        return errors

    def row_costs(self) -> np.ndarray:
        """Row weights as integers, so that sums do not depend on their order and tie exactly."""
        if not len(self.row_weights):
            return _NO_COSTS
        fractions = np.ldexp(self.row_weights, -math.frexp(self.largest_weight)[1])
        return np.maximum(1, np.rint(fractions * LARGEST_COST)).astype(np.int32)

    def standings(self, batch: Sequence[np.ndarray], x0: float, ties: str) -> np.ndarray:
        """A row of (errors, their weighted cost) for each of the weights, in one pass."""
        costs, standings = self.row_costs(), np.zeros((len(batch), 2))
        rules = [self.rule(weights, x0, ties) for weights in batch]
        for span in row_blocks(self.X, max(_CACHED_ENTRIES, 16 * batch[0].size)):
            counts = np.array([run_count_mistakes(self.rows, rule, costs, *span) for rule in rules])
            if counts.min() < 0:
                raise overflow_error()
            standings += counts
        # In a unit that all the partitions of a cluster share.
        standings[:, 1] = np.ldexp(standings[:, 1], math.frexp(self.largest_weight)[1])
        return standings


def new_weights(n_vectors: int, n_features: int) -> np.ndarray:
    """Zero weights as the loops want them: padded, w0 last, and starting on a cache line."""
    width = padded_width(n_features)
    spare = np.zeros(n_vectors * width + 7)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + n_vectors * width].reshape(n_vectors, width)


def pack(w0: np.ndarray | float, coef: np.ndarray) -> np.ndarray:
    """`new_weights` that hold w0 and `coef`, which has one vector a row."""
    weights = new_weights(*coef.shape)
    weights[:, : coef.shape[1]] += coef  # adding turns -0.0 into 0.0, as a dense update would
    weights[:, -1] = w0
    return weights


def copy_weights(weights: np.ndarray) -> np.ndarray:
    copy = new_weights(len(weights), weights.shape[1] - 8)
    copy[:] = weights
    return copy
