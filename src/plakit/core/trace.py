"""The history of a run. It stores which rows were corrected, and replays the weights on demand."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from plakit.core.labels import encode_labels
from plakit.core.matrix import BLOCK_ENTRIES, as_matrix
from plakit.core.problem import Problem, copy_weights
from plakit.loops.rules import replay
from plakit.loops.sweep import LOG_PASS, LOG_RIVAL, LOG_ROW, LOG_TIME
from plakit.support import progress
from plakit.support.errors import InputError
from plakit.support.threads import checkpoint


class UpdateLog:
    """The logs of a run's slices, gathered in the smallest integers that hold them."""

    def __init__(self, problem: Problem) -> None:
        columns = [LOG_ROW, LOG_PASS]
        columns += [LOG_RIVAL] * (problem.n_vectors > 1) + [LOG_TIME] * problem.has_kernel
        self._parts = {column: [np.empty(0, np.uint8)] for column in columns}

    def extend(self, log: np.ndarray) -> None:
        if len(log):
            for column, parts in self._parts.items():
                parts.append(log[:, column].astype(np.min_scalar_type(log[:, column].max())))

    def column(self, column: int, dtype: Any = np.int32) -> np.ndarray:
        """Empty for a column that this kind of run does not need."""
        return np.concatenate(self._parts.get(column, [[]]), dtype=dtype, casting="unsafe")


class Trace:
    """Every update of one run. Update t corrected row `rows[t - 1]`; update 0 is the start.

    Attributes:
        rows: the row of each update, from 0.
        passes: the pass of each update, from 1.
        rivals: for a joint run, the class that each update moved down; else empty.
        pocket_updates: for Pocket, the updates whose weights entered the pocket; else None.
        pocket_record: the training errors of those weights.
    """

    def __init__(
        self,
        problem: Problem,
        log: UpdateLog,
        start: np.ndarray,
        x0: float,
        eta: float,
        ties: str,
        pocket: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> None:
        self.rows, self.passes = log.column(LOG_ROW), log.column(LOG_PASS, np.int64)
        self.pocket_updates = pocket[0] if pocket else None
        self.pocket_record = pocket[1] if pocket else None
        self.x0, self.eta, self.ties = x0, eta, ties
        self.has_weights = not problem.has_kernel
        self.is_joint = problem.n_vectors > 1
        weighted = len(problem.row_weights) > 0
        self._steps = eta * problem.row_weights[self.rows] if weighted else float(eta)
        self.rivals, self._start = log.column(LOG_RIVAL), start

        # A copy of just the corrected rows, so that later changes to the data do no harm.
        used = np.zeros(problem.X.shape[0], bool)
        used[self.rows] = used[0] = True
        self._places = np.cumsum(used, dtype=np.int32) - 1
        self._problem = problem.take(np.flatnonzero(used)) if self.has_weights else None

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Trace of {len(self):,} updates>"

    @property
    def steps(self) -> np.ndarray:
        """The size of each update: eta, times the weight of its row."""
        return np.broadcast_to(self._steps, len(self))

    @property
    def pocket_errors(self) -> np.ndarray | None:
        """The pocket's training errors at the start and after each update."""
        if self.pocket_updates is None or self.pocket_record is None:
            return None
        return np.repeat(self.pocket_record, np.diff(self.pocket_updates, append=len(self) + 1))

    def weights(self, updates: Any = None) -> np.ndarray:
        """(intercept, *coefficients) after each of `updates`; by default after 1, 2, ... all.

        A joint run has a vector for each class, so its result has a middle axis.
        """
        wanted, back = np.unique(self._numbers(updates), return_inverse=True)
        blocks = [self._unpacked(block) for block in self._replay(wanted)]
        return np.concatenate(blocks)[back].reshape(*np.shape(back), *blocks[0].shape[1:])

    def errors(self, X: Any, y: Any, updates: Any = None) -> np.ndarray:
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
        if problem.X.shape != (len(codes), self._replayable().X.shape[1]):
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

    def _numbers(self, updates: Any) -> np.ndarray:
        numbers = np.arange(1, len(self) + 1) if updates is None else np.asarray(updates, np.int64)
        if numbers.size and not 0 <= numbers.min() <= numbers.max() <= len(self):
            raise InputError(f"This run has updates 0 (the start) to {len(self)}.")
        return numbers

    def _replayable(self) -> Problem:
        if self._problem is None:
            raise InputError("A kernel run has rows and passes, but no weight vector to replay.")
        return self._problem

    def _replay(self, wanted: np.ndarray) -> Iterator[np.ndarray]:
        """The packed weights after each of the rising update numbers, in one block or more."""
        problem = self._replayable()
        rule = problem.rule(copy_weights(self._start), self.x0, self.ties, self.eta)
        step = max(1, BLOCK_ENTRIES // 8 // self._start.size)
        done = 0
        for first in range(0, max(1, len(wanted)), step):
            checkpoint()
            stops = wanted[first : first + step] - done
            span = slice(done, done + int(stops.max(initial=0)))
            updated = self._places[self.rows[span]]
            block = np.empty((len(stops), *self._start.shape))
            loop = replay.sized(len(updated) * problem.visit_work + len(stops))
            loop(problem.rows, rule, updated, self.rivals[span], stops, block)
            done = span.stop
            yield block

    def _unpacked(self, block: np.ndarray) -> np.ndarray:
        n_features = self._replayable().X.shape[1]
        weights = np.concatenate([block[..., -1:] * self.x0, block[..., :n_features]], axis=-1)
        return weights if self.is_joint else weights[:, 0]
