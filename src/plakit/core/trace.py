"""The history of a run. It stores which rows were corrected, and replays the weights on demand."""

import zlib
from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import encode_labels
from plakit.core.matrix import BLOCK_ENTRIES, Matrix, MatrixLike, as_matrix, scores
from plakit.core.problem import Problem, copy_weights
from plakit.loops.rules import Rule, replay
from plakit.loops.sweep import LOG_PASS, LOG_RIVAL, LOG_ROW, LOG_STEP, LOG_TIME
from plakit.support import progress
from plakit.support.errors import InputError
from plakit.support.threads import checkpoint


class UpdateLog:
    """The logs of a run's slices, gathered in the smallest integers that hold them."""

    def __init__(self, problem: Problem) -> None:
        columns = [LOG_ROW, LOG_PASS]
        columns += [LOG_RIVAL] * (problem.n_vectors > 1) + [LOG_TIME] * problem.has_kernel
        self._parts = {column: [np.empty(0, np.uint8)] for column in columns}
        self._steps = [np.empty(0)]

    def extend(self, log: np.ndarray) -> None:
        if len(log):
            for column, parts in self._parts.items():
                parts.append(log[:, column].astype(np.min_scalar_type(log[:, column].max())))
            steps = log[:, LOG_STEP].view(np.float64)
            equal = steps.min() == steps.max()  # as in most runs, and then they need no memory
            self._steps.append(np.broadcast_to(steps[0], len(steps)) if equal else steps.copy())

    def steps(self) -> np.ndarray:
        """Just one, if they are all equal."""
        parts = self._steps[1:]
        if parts and all(part.strides == (0,) and part[0] == parts[0][0] for part in parts):
            return parts[0][:1].copy()
        return np.concatenate(self._steps)

    def column(self, column: int, dtype: type = np.int32) -> np.ndarray:
        """Empty for a column that this kind of run does not need."""
        return np.concatenate(self._parts.get(column, [[]]), dtype=dtype, casting="unsafe")


class Trace:
    """Every update of one run. Update t corrected row `rows[t - 1]`; update 0 is the start.

    Attributes:
        rows: the row of each update, from 0.
        passes: the pass of each update, from 1.
        rivals: for a joint run, the class that each update moved down; else empty.
        fixed_intercept: whether the weight of x0 was held.
        pocket_updates: for Pocket, the updates whose weights entered the pocket; else None.
        pocket_record: the training errors of those weights.

    To replay the weights it keeps a copy of the corrected rows. A pickle leaves those out, so
    that sharing a model does not share its data; `attach` brings them back.
    """

    def __init__(
        self,
        problem: Problem,
        rule: Rule,
        log: UpdateLog,
        start: np.ndarray,
        ties: str,
        pocket: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> None:
        self.rows, self.passes = log.column(LOG_ROW), log.column(LOG_PASS, np.int64)
        self._steps, self.rivals = log.steps(), log.column(LOG_RIVAL)
        self.pocket_updates = pocket[0] if pocket else None
        self.pocket_record = pocket[1] if pocket else None
        self.x0, self.eta, self.ties = rule.x0, rule.eta, ties
        self.has_weights, self.is_joint = not problem.has_kernel, problem.n_vectors > 1
        self.is_additive, self.fixed_intercept = rule.additive, rule.x0_added != rule.x0
        # Whether the weights are eta * sum(y * x) over mistakes, as the convergence proof needs.
        plain = rule.additive and not (start.any() or rule.margin or self.fixed_intercept)
        self.is_textbook = plain and bool((self._steps == rule.eta).all())
        self._kind, self._start, self._shape = type(rule), start, problem.X.shape
        used = np.zeros(self._shape[0], bool)
        used[self.rows] = used[0] = True
        self._used = np.flatnonzero(used)
        self._labels = problem.labels[self._used]
        # A copy, so that later changes to the data do no harm.
        self._X = as_matrix(problem.X[self._used]) if self.has_weights else None
        self._checksum = 0

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Trace of {len(self):,} updates>"

    def __getstate__(self) -> dict[str, object]:
        if self._X is None:
            return vars(self)
        return vars(self) | {"_X": None, "_checksum": _checksum(self._X)}

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes, and a copy should keep its rows

    def attach(self, X: MatrixLike) -> Self:
        """Give an unpickled trace its training rows again, as the learner saw them."""
        if self._X is None and self.has_weights:
            X = as_matrix(X)
            if X.shape != self._shape or _checksum(rows := X[self._used]) != self._checksum:
                raise InputError(
                    "The run did not correct these rows. Pass those it was trained on."
                )
            self._X = as_matrix(rows)
        return self

    @property
    def steps(self) -> np.ndarray:
        """The size of each update: eta, times the weight of its row."""
        return np.broadcast_to(self._steps, len(self))

    @property
    def labels(self) -> np.ndarray:
        """Of each corrected row: +1 or -1, or in a joint run its class, from 0."""
        return self._labels[np.searchsorted(self._used, self.rows)]

    @property
    def pocket_errors(self) -> np.ndarray | None:
        """The pocket's training errors at the start and after each update."""
        if self.pocket_updates is None or self.pocket_record is None:
            return None
        return np.repeat(self.pocket_record, np.diff(self.pocket_updates, append=len(self) + 1))

    def weights(self, updates: ArrayLike | None = None) -> np.ndarray:
        """(intercept, *coefficients) after each of `updates`; by default after 1, 2, ... all.

        A joint run has a vector for each class, so its result has a middle axis.
        """
        wanted, back = np.unique(self._numbers(updates), return_inverse=True)
        blocks = [self._unpacked(block) for block in self._replay(wanted)]
        return np.concatenate(blocks)[back].reshape(*np.shape(back), *blocks[0].shape[1:])

    def errors(self, X: MatrixLike, y: ArrayLike, updates: ArrayLike | None = None) -> np.ndarray:
        """How many rows of X the live weights get wrong after each of `updates`.

        `y` holds the labels of training. For a run against the rest, pass `y == label`.
        """
        y, n_classes = np.asarray(y), max(2, len(self._start))
        classes, codes = encode_labels(y, y.size)
        if len(classes) < n_classes and y.dtype.kind in "bif" and set(classes) <= {-1, 0, 1}:
            codes = (y == 1).astype(np.int32)  # one class alone can still say which it is
        elif len(classes) != n_classes:
            raise InputError(f"y must hold this run's {n_classes} classes, not {len(classes)}.")
        problem = Problem.of(as_matrix(X), codes, n_classes)
        if problem.X.shape != (len(codes), self._shape[1]):
            raise InputError("X needs the run's columns, and y a label for each row of X.")
        wanted, back = np.unique(self._numbers(updates), return_inverse=True)
        counts = []
        with progress.task("Counting errors", len(wanted)) as advance:
            for block in self._replay(wanted):
                for weights in block:
                    checkpoint()
                    counts.append(problem.count_errors(weights, self.x0, self.ties))
                    advance(1)
        return np.array(counts, np.int64)[back]

    def table(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """All the updates, in blocks of bounded size: their numbers and their `weights`."""
        done = 0
        for block in self._replay(self._numbers(None)):
            yield np.arange(done + 1, done + len(block) + 1), self._unpacked(block)
            done += len(block)

    def _numbers(self, updates: ArrayLike | None) -> np.ndarray:
        numbers = np.arange(1, len(self) + 1) if updates is None else np.asarray(updates, np.int64)
        if numbers.size and not 0 <= numbers.min() <= numbers.max() <= len(self):
            raise InputError(f"This run has updates 0 (the start) to {len(self)}.")
        return numbers

    def _replay(self, wanted: np.ndarray) -> Iterator[np.ndarray]:
        """The packed weights after each of the rising update numbers, in one block or more."""
        if not self.has_weights:
            raise InputError("A kernel run has rows and passes, but no weight vector to replay.")
        if self._X is None:
            raise InputError(
                "A pickled trace leaves out the training rows, which its weights are made of. "
                "Call its attach(X) with those rows first."
            )
        problem = Problem.of(self._X, np.zeros(len(self._used), np.int32), max(2, len(self._start)))
        problem = problem._replace(labels=self._labels)
        weights, kinds = copy_weights(self._start), (self._kind, self._kind)
        rule = problem.rule(weights, self.x0, self.ties, self.eta, kinds=kinds)
        rule = rule._replace(x0_added=0.0) if self.fixed_intercept else rule
        step = max(1, BLOCK_ENTRIES // 8 // self._start.size)
        done = 0
        for first in range(0, max(1, len(wanted)), step):
            checkpoint()
            stops = wanted[first : first + step] - done
            span = slice(done, done + int(stops.max(initial=0)))
            updated = np.searchsorted(self._used, self.rows[span]).astype(np.int32)
            block = np.empty((len(stops), *self._start.shape))
            loop = replay.sized(len(updated) * problem.visit_work + len(stops))
            loop(
                problem.rows,
                rule,
                updated,
                self.rivals[span],
                self.steps[span].copy(),
                stops,
                block,
            )
            done = span.stop
            yield block

    def _unpacked(self, block: np.ndarray) -> np.ndarray:
        weights = np.concatenate([block[..., -1:] * self.x0, block[..., : self._shape[1]]], axis=-1)
        return weights if self.is_joint else weights[:, 0]


def _checksum(X: Matrix) -> int:
    """The same for dense and sparse rows."""
    return zlib.crc32(scores(X, np.sqrt(np.arange(2.0, X.shape[1] + 2)), 0.0).tobytes())
