"""The separability verdicts that pictures need, at a cost that suits a picture."""

from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from plakit.core.matrix import Matrix, entry_count
from plakit.learn.fit import DecidedFit
from plakit.support.errors import InputError
from plakit.text.proofs import filling_refusal, rounding_refusal
from plakit.visual.subject import Subject

if TYPE_CHECKING:
    from plakit.separability.decision import Decision

MOST_MARKED = 60  # a witness of more rows than this would hide the other marks


def verdict_on(subject: Subject, rows: np.ndarray | slice = slice(None)) -> "Decision":
    """On two classes. `separable` is None if finding out would take long."""
    from plakit.separability.decision import decide

    if columns := subject.rounded_columns():
        raise InputError(rounding_refusal(columns))
    if columns := subject.invented_columns():
        raise InputError(filling_refusal(columns))
    X = subject.X if isinstance(rows, slice) else subject.X[rows]
    signs = np.array([-1, 1, 0], np.int8)[subject.codes[rows]]
    return decide(X, signs, subject.settings.x0, work_limit=_work_limit(X))


def training_verdict(subject: Subject) -> "Decision":
    """The one that training reached, if it did. The subject's rows must be the training rows."""
    known = subject.fit.decision if isinstance(subject.fit, DecidedFit) else None
    return verdict_on(subject) if known is None else bounded(known, subject.X)


def bounded(verdict: "Decision", X: Matrix) -> "Decision":
    """The same verdict on X, which will not spend long on the details that it lacks."""
    verdict = copy(verdict)
    verdict.work_limit = _work_limit(X)
    return verdict


def witness_rows(subject: Subject, drawn: np.ndarray) -> np.ndarray:
    """Rows that no hyperplane gets all right. A witness among the rows drawn is one for all."""
    if (
        subject.is_linear
        and subject.n_vectors == 1
        and np.any(subject.wrong)
        and not (subject.rounded_columns() or subject.invented_columns())
    ):
        verdict = verdict_on(subject, drawn)
        if verdict.witness is not None:
            return markable(drawn[verdict.witness.rows])
        if len(drawn) < subject.n_rows and (witness := verdict_on(subject).witness) is not None:
            return markable(witness.rows)
    return drawn[:0]


def markable(rows: np.ndarray) -> np.ndarray:
    return rows if len(rows) <= MOST_MARKED else rows[:0]


def _work_limit(X: Matrix) -> float:
    """Multiply-adds: a second or so, and 50 passes so that large data gets an answer too."""
    return 2e9 + 50 * entry_count(X)
