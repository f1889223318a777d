"""The history of a run. It stores which rows were corrected, and replays the weights on demand."""

import zlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import encode_labels
from plakit.core.matrix import BLOCK_ENTRIES, Matrix, MatrixLike, as_matrix, scores
from plakit.core.problem import NO_LAG, Problem, copy_weights
from plakit.core.trace_tables import trace_blocks, trace_frame
from plakit.core.update_log import UpdateLog
from plakit.loops.replay import replay
from plakit.loops.rules import WRONG, Rule
from plakit.loops.sweep import LOG_PASS, LOG_RIVAL, LOG_ROW
from plakit.support import progress
from plakit.support.display import Block, Displayed
from plakit.support.errors import InputError
from plakit.support.threads import checkpoint

if TYPE_CHECKING:
    import pandas as pd

    from plakit.learn.settings import Settings
    from plakit.learn.start import State

_ALL = slice(None)


class Trace(Displayed):
    """The record of every update in one run. Train with `trace=True` to get one.

    Updates count from 1, and update 0 is the start. So update t corrected the row `rows[t - 1]`.

    Attributes:
        rows: the row of each update, from 0. For a batch it is the first of `rows_of(t)`.
        passes: the pass (epoch) of each update, from 1.
        rivals: if classes are learnt jointly, the class whose score each update lowered.
        is_batch: whether each update is the sum over a whole pass.
        costs: for Adaline, half the sum of the squared errors in each pass.
        fixed_intercept: whether the weight of x0 was fixed.
        pocket_updates: for Pocket, the updates whose weights went into the pocket.
        pocket_record: the training errors of those weights.

    >>> from plakit import Perceptron
    >>> Perceptron(trace=True).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).trace_.to_frame().tail(2)
       update  pass  row  label  step  intercept   w1   w2
    5       6     4    2     -1   1.0       -2.0  2.0  2.0
    6       7     5    2     -1   1.0       -3.0  1.0  1.0
    """

    def __init__(
        self,
        problem: Problem,
        rule: Rule,
        log: UpdateLog,
        start: "State",
        settings: "Settings",
        pocket: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> None:
        # The log has an entry for each row that took part in an update.
        self._rows, self._passes = log.column(LOG_ROW), log.column(LOG_PASS, np.int64)
        self._steps, self._judgements = log.steps(), log.column(LOG_RIVAL)
        self.is_batch = bool(settings.batch)
        self._firsts = np.flatnonzero(np.diff(self._passes, prepend=0)) if self.is_batch else _ALL
        self.has_weights, self.is_joint = not problem.has_kernel, problem.n_vectors > 1
        self.costs = rule.costs(int(self._passes.max(initial=0)))
        self.pocket_updates = pocket[0] if pocket else None
        self.pocket_record = pocket[1] if pocket else None
        self.x0, self.eta, self.ties = rule.x0, rule.eta, settings.ties
        self.is_additive, self.fixed_intercept = rule.additive, bool(settings.fixed_intercept)
        # Whether the weights are eta * sum(y * x) over mistakes, as the convergence proof needs.
        plain = rule.additive and not (start.weights.any() or rule.margin or self.fixed_intercept)
        self.is_textbook = plain and bool((self._steps == rule.eta).all())
        self._settings, self._start, self._shape = settings, start, problem.X.shape
        used = np.zeros(self._shape[0], bool)
        used[self._rows] = used[0] = True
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
        """Give a trace its training rows again after unpickling, and return the trace.

        A trace needs the rows to calculate its weights. A pickle leaves them out, so that sharing a
        model does not share your data.

        Args:
            X: the rows that the model was trained on.

        >>> import pickle
        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> trace = Perceptron(trace=True).fit(X, y).trace_
        >>> pickle.loads(pickle.dumps(trace)).attach(X).weights([7]).tolist()
        [[-3.0, 1.0, 1.0]]
        """
        if self._X is None and self.has_weights:
            X = as_matrix(X)
            if X.shape != self._shape or _checksum(rows := X[self._used]) != self._checksum:
                raise InputError(
                    "The run did not correct these rows. Pass those it was trained on."
                )
            self._X = as_matrix(rows)
        return self

    @property
    def rows(self) -> np.ndarray:
        return self._rows[self._firsts]

    @property
    def passes(self) -> np.ndarray:
        return self._passes[self._firsts]

    @property
    def rivals(self) -> np.ndarray:
        return self._judgements[self._firsts if self.is_joint else slice(0)]

    @property
    def steps(self) -> np.ndarray:
        """The multiple of y * x that each update added: for PLA, eta times the row's weight."""
        return self._entry_steps[self._firsts]

    @property
    def _entry_steps(self) -> np.ndarray:
        return np.broadcast_to(self._steps, len(self._rows))

    @property
    def mistakes(self) -> np.ndarray:
        """How many of each update's rows were wrong. Some rules update on right rows too."""
        wrong = np.ones(len(self._rows), np.int64)
        if len(self._judgements) and not self.is_joint:
            wrong *= self._judgements == WRONG
        return np.add.reduceat(wrong, np.r_[self._firsts]) if self.is_batch else wrong

    @property
    def weights_shape(self) -> tuple[int, int]:
        """The number of weight vectors, and the length of each with its intercept."""
        return len(self._start.weights), self._shape[1] + 1

    def rows_of(self, update: int) -> np.ndarray:
        """Return the rows that changed the weights in one update. Only a batch has several.

        Args:
            update: the number of the update, from 1.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> trace = Perceptron(trace=True).fit(X, y).trace_
        >>> trace.rows_of(2).tolist()
        [2]
        """
        self._numbers(update)
        span = slice(max(0, update - 1), update)
        if self.is_batch and update:
            span = slice(*np.searchsorted(self._passes, self.passes[update - 1] + np.arange(2)))
        return self._rows[span][self._entry_steps[span] != 0]

    def to_frame(self, feature_names: Sequence[str] | None = None) -> "pd.DataFrame":
        """Return a pandas data frame with a row for each update, and the weights after it.

        If classes are learnt jointly, each update has a row for each class.

        Args:
            feature_names: the names of the weights' columns. By default they are w1, w2 and so on.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> trace = Perceptron(trace=True).fit(X, y).trace_
        >>> trace.to_frame(["height", "width"])["width"].tolist()
        [3.0, 2.0, 1.0, 0.0, 3.0, 2.0, 1.0]
        """
        return trace_frame(self, feature_names)

    def _blocks(self) -> list[Block]:
        return trace_blocks(self, with_weights=self._X is not None)

    @property
    def labels(self) -> np.ndarray:
        """The label of each update's row: +1 or -1, or its class from 0 in a joint run."""
        return self._labels[np.searchsorted(self._used, self.rows)]

    @property
    def pocket_errors(self) -> np.ndarray | None:
        """The pocket's training errors at the start and after each update."""
        if self.pocket_updates is None or self.pocket_record is None:
            return None
        return np.repeat(self.pocket_record, np.diff(self.pocket_updates, append=len(self) + 1))

    def weights(self, updates: ArrayLike | None = None) -> np.ndarray:
        """Return the weights (intercept, w1, w2, ...) after each update.

        If classes are learnt jointly, the result has a middle axis for the classes.

        Args:
            updates: the updates that you want. By default it is all of them, from 1.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> trace = Perceptron(trace=True).fit(X, y).trace_
        >>> trace.weights([0, 1]).tolist()
        [[0.0, 0.0, 0.0], [1.0, 3.0, 3.0]]
        """
        wanted, back = np.unique(self._numbers(updates), return_inverse=True)
        blocks = [self._unpacked(block) for block in self._replay(wanted)]
        return np.concatenate(blocks)[back].reshape(*np.shape(back), *blocks[0].shape[1:])

    def errors(self, X: MatrixLike, y: ArrayLike, updates: ArrayLike | None = None) -> np.ndarray:
        """Return the number of wrong rows after each update.

        Args:
            X, y: any rows and their labels. For one class against the rest, give `y == label`.
            updates: the updates that you want. By default it is all of them, from 1.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> trace = Perceptron(trace=True).fit(X, y).trace_
        >>> trace.errors(X, y).tolist()
        [1, 1, 1, 2, 1, 1, 0]
        """
        y, n_classes = np.asarray(y), max(2, len(self._start.weights))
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
        """Yield (update numbers, weights) in blocks, for a run that is too long to fit in memory.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> trace = Perceptron(trace=True).fit(X, y).trace_
        >>> [weights.shape for updates, weights in trace.table()]
        [(7, 3)]
        """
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
        start, settings, n_rows = self._start, self._settings, self._shape[0]
        codes = np.zeros(len(self._used), np.int32)
        problem = Problem.of(self._X, codes, max(2, len(start.weights)))
        # Padded, since a batch's rule counts the labels to learn the size of a batch.
        problem = problem._replace(labels=np.resize(self._labels, n_rows))
        given = self.x0, self.ties, self.eta, 0.0, NO_LAG, settings.rules, self.fixed_intercept
        rule = problem.rule(copy_weights(start.weights), *given).prepared(settings, start)
        entries = np.r_[self._firsts, len(self._rows)][wanted] if self.is_batch else wanted
        step, done = max(1, BLOCK_ENTRIES // 8 // start.weights.size), 0
        for first in range(0, max(1, len(wanted)), step):
            checkpoint()
            stops = entries[first : first + step] - done
            span = slice(done, done + int(stops.max(initial=0)))
            block = np.empty((len(stops), *start.weights.shape))
            loop = replay.sized((span.stop - done) * problem.visit_work + len(stops))
            loop(problem.rows, rule, *self._entries(span), stops, block)
            done = span.stop
            yield block

    def _entries(
        self, span: slice
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Part of the log, as `replay` wants it."""
        passes, times, ends_pass = self._passes[span], np.empty(0, np.int64), np.empty(0, bool)
        if self.is_batch:
            times = self._start.visits + (passes - 1) * self._shape[0]
            ends_pass = np.diff(passes, append=0) != 0
        elif self._settings.is_penalised:  # and so every visit is an entry
            times = self._start.visits + np.arange(span.start, span.stop)
        updated = np.searchsorted(self._used, self._rows[span]).astype(np.int32)
        return updated, self._judgements[span], self._entry_steps[span].copy(), times, ends_pass

    def _unpacked(self, block: np.ndarray) -> np.ndarray:
        weights = np.concatenate([block[..., -1:] * self.x0, block[..., : self._shape[1]]], axis=-1)
        return weights if self.is_joint else weights[:, 0]


def _checksum(X: Matrix) -> int:
    """The same for dense and sparse rows."""
    return zlib.crc32(scores(X, np.sqrt(np.arange(2.0, X.shape[1] + 2)), 0.0).tobytes())
