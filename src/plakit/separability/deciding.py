"""The two ways in: `check_separability` for users' data, `decide` for a matrix and signs."""

from collections.abc import Callable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from plakit.core import matrix
from plakit.core.labels import encode_labels, require_classes, signs_for
from plakit.core.matrix import Matrix
from plakit.separability.decision import Decision
from plakit.separability.part import Part
from plakit.separability.source import LocalSource, RowSource
from plakit.separability.work import WORK_LIMIT
from plakit.support.errors import InputError

COPIED_ENTRIES = 1 << 22


class Verdicts(dict[Any, Decision]):
    """For each class, the verdict on it against the rest."""

    @property
    def separable(self) -> bool | None:
        """Whether every class can be split from the rest."""
        answers = {verdict.separable for verdict in self.values()}
        return False if False in answers else None if None in answers else True


def decide(
    X: Matrix,
    signs: np.ndarray,
    x0: float,
    *,
    work_limit: float = WORK_LIMIT,
    hint: tuple[float, np.ndarray] | None = None,
) -> Decision:
    """The verdict on finite X, whose rows have int8 signs of +1, -1, or 0 to be left out.

    x0 is 0 for no intercept. `work_limit` counts multiply-adds, as `work` explains. `hint` is an
    (intercept, coef) that may separate, and costs one pass to try. The verdict reads X again
    when asked for more, so X must not change while it is in use.
    """
    return decide_source(source_of(X, signs, x0), work_limit, hint)


def source_of(X: Matrix, signs: np.ndarray, x0: float) -> RowSource:
    return LocalSource(Part(X, np.array(signs, np.int8), abs(float(x0))))


def decide_source(
    source: RowSource, work_limit: float, hint: tuple[float, np.ndarray] | None = None
) -> Decision:
    """`decide`, wherever the rows are."""
    guess = hint and np.append(hint[0] / source.x0 if source.x0 else 0.0, hint[1])
    return Decision(source, work_limit, guess)


def check_separability(
    X: Any, y: Any, fit_intercept: bool = True, *, work_limit: float = WORK_LIMIT
) -> Any:
    """Prove that a hyperplane splits the classes of y, or that none does.

    X is an array, data frame or sparse matrix. Returns a `Decision`, in which the larger label is
    +1; with more than two classes, `Verdicts`, a dict of each class against the rest. An X of more
    than four million entries is not copied, so leave it unchanged while you read the verdict.

    >>> verdict = check_separability([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> verdict.separable, [str(weight) for weight in verdict.witness.weights]
    (False, ['1/4', '1/4', '1/4', '1/4'])
    """
    require_work_limit(work_limit)
    rows = provable_matrix(X)
    if matrix.entry_count(rows) <= COPIED_ENTRIES:
        rows = rows.copy()  # margin and kind are worked out later, when X may have been changed
    classes, codes = encode_labels(y, rows.shape[0])

    def against_rest(code: int) -> Decision:
        signs = signs_for(codes, code)
        return decide(rows, signs, 1.0 if fit_intercept else 0.0, work_limit=work_limit)

    return verdicts_by_class(classes, against_rest)


def require_work_limit(work_limit: Any) -> None:
    if not (isinstance(work_limit, Real) and float(work_limit) > 0):
        raise InputError(f"work_limit must be a positive number, not {work_limit!r}.")


def provable_matrix(X: Any) -> Matrix:
    """A user's X as a finite matrix of the very same numbers."""
    try:
        rows = matrix.as_matrix(X)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"X must be a table of numbers, with none missing: {error}.") from error
    if not rows.shape[0]:
        raise InputError("X has no rows.")
    if matrix.largest_magnitude(rows) >= 2**53:
        _refuse_rounded_integers(X)
    return rows


def verdicts_by_class(classes: np.ndarray, against_rest: Callable[[int], Decision]) -> Any:
    """What `check_separability` returns, given the verdict for a class's code."""
    labels = classes.tolist()
    require_classes(classes)
    if len(labels) > 2:
        return Verdicts({label: against_rest(code) for code, label in enumerate(labels)})
    alone_and_positive = len(labels) == 1 and labels[0] not in (0, -1)
    return against_rest(0 if alone_and_positive else 1)


def _refuse_rounded_integers(X: Any) -> None:
    """A proof about whole numbers that float64 has changed would be a proof about other data."""
    if hasattr(X, "iloc"):
        columns = [X.iloc[:, j].to_numpy() for j in range(X.shape[1])]
    elif matrix.is_sparse(X):
        columns = [X.tocsr().data]
    else:
        columns = [np.asarray(X) if hasattr(X, "dtype") else np.array(X, object)]
    for values in columns:
        if values.dtype.kind in "iuO":
            for value in values[np.abs(values.astype(np.float64)) >= 2**53]:
                if isinstance(value, Integral) and Decimal(repr(float(value))) != int(value):
                    raise InputError(
                        f"X holds {value}, which has more digits than float64 keeps. Subtract a "
                        "constant from its column: with an intercept, the verdict is the same."
                    )
