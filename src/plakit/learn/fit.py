"""What training returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, Matrix, map_blocks, scores
from plakit.core.problem import Problem, pack
from plakit.core.trace import Trace
from plakit.learn.run import State
from plakit.loops.rows import as_rows
from plakit.loops.scores import fill_sides

_PIECE = 1 << 14


class Linear(NamedTuple):
    """Hyperplanes: one for two classes, else one for each class."""

    intercept: np.ndarray
    coef: np.ndarray

    @classmethod
    def unpack(cls, weights: np.ndarray, n_features: int, x0: float) -> "Linear":
        w0 = weights[:, -1]
        return cls(w0 if x0 == 1 else w0 * x0, weights[:, :n_features])

    def scores(self, X: Matrix, n_jobs: int | None = None) -> np.ndarray:
        return scores(X, self.coef, self.intercept, n_jobs, checked=True)

    def count_errors(self, problem: Problem, ties: str, n_jobs: int | None = None) -> int:
        return problem.count_errors(pack(self.intercept, self.coef), 1.0, ties, n_jobs)


def predicted_codes(scores: np.ndarray, ties: str) -> np.ndarray:
    """Each row's class, as its place among the classes."""
    if scores.shape[1] == 1:
        return (scores[:, 0] >= 0 if ties == "positive" else scores[:, 0] > 0).view(np.int8)
    if ties == "positive":
        return scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1)
    return scores.argmax(axis=1)


def classify(classifier: Any, X: Matrix, ties: str, n_jobs: int | None = None) -> np.ndarray:
    """`predicted_codes` of the scores. Of many rows under one plane, only the signs are found."""
    is_large = isinstance(X, np.ndarray) and X.size > BLOCK_ENTRIES and X.flags.c_contiguous
    if is_large and isinstance(classifier, Linear) and len(classifier.coef) == 1:
        w, codes = pack(0.0, classifier.coef)[0], np.empty(len(X), np.int8)
        plane = w, sum(map(abs, w.tolist())), float(classifier.intercept[0])
        fill = partial(fill_sides, as_rows(X), *plane, ties == "positive", codes)
        if all(map_blocks(fill, X, n_jobs)):
            return codes
    return predicted_codes(classifier.scores(X, n_jobs), ties)


def labels_at(classes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`classes[codes]`, in pieces, so that NumPy's widened copy of the codes stays in cache."""
    if len(codes) <= _PIECE:
        return classes.take(codes)
    labels = np.empty(len(codes), classes.dtype)
    for start in range(0, len(codes), _PIECE):
        piece = slice(start, start + _PIECE)
        classes.take(codes[piece], out=labels[piece], mode="clip")
    return labels


@dataclass(slots=True)
class Fit:
    classifier: Any  # `Linear`, or a `KernelMachine`: its `scores` has a column for each vector
    stop_reason: str
    n_updates: int
    n_passes: int
    n_errors: int
    states: Sequence[State] = ()  # one for each run, where training can go on exactly
    traces: Sequence[Trace] = ()  # one for each run, if asked for
    parts: Sequence["Fit"] = ()  # one for each class, under one-vs-rest
    last: Linear | None = None  # Pocket: PLA's own final weights
    verdict: Any = field(default=None, repr=False)  # auto: the `Decision`, if it had to ask
    pocket_errors: int | None = None  # auto: where the search started
    support: np.ndarray | None = None  # kernel: the rows that were ever corrected

    @property
    def converged(self) -> bool:
        return self.n_errors == 0

    @property
    def separable(self) -> bool | None:
        """What `auto` proved about a two-class problem."""
        return None if self.verdict is None else self.verdict.separable


def combine(parts: Sequence[Fit], classifier: Any, n_errors: int) -> Fit:
    """One result for the runs of each class against the rest."""
    reasons = [part.stop_reason for part in parts]
    unfinished = [reason for reason in reasons if reason != "converged"] or reasons
    lasts = [part.last for part in parts if part.last is not None]
    return Fit(
        classifier,
        "interrupted" if "interrupted" in reasons else unfinished[0],
        sum(part.n_updates for part in parts),
        max(part.n_passes for part in parts),
        n_errors,
        states=[state for part in parts for state in part.states],
        traces=[trace for part in parts for trace in part.traces],
        parts=parts,
        last=stack(lasts) if lasts else None,
    )


def stack(planes: Sequence[Linear]) -> Linear:
    return Linear(*(np.concatenate(halves) for halves in zip(*planes, strict=True)))
