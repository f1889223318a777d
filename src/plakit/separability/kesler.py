"""Kesler's construction, which turns a question about many classes into one about two."""

import numpy as np

from plakit.core.matrix import Matrix, as_matrix
from plakit.separability.decimals import plane_floats, score_error
from plakit.separability.decision import Decision
from plakit.separability.gathering import copied
from plakit.separability.part import Part
from plakit.separability.source import RowSource, source_of
from plakit.separability.work import Budget


def kesler_rows(X: Matrix, codes: np.ndarray, n_classes: int, x0: float) -> Matrix:
    """Rows that all score above 0 just when every row's own class has the highest score.

    There is one for each row and wrong class. The weights are (*coef, w0) for each class but the
    first, whose weights are held at 0.
    """
    from scipy import sparse

    lifted = sparse.hstack([sparse.csr_array(X), np.full((len(codes), 1), x0)], "csr", np.float64)
    rows = np.repeat(np.arange(len(codes)), n_classes - 1)
    own = codes[rows]
    rival = (own + np.tile(np.arange(1, n_classes), len(codes))) % n_classes
    z, width = lifted[rows], lifted.shape[1]

    def placed(classes: np.ndarray) -> "sparse.csr_array":
        columns = z.indices + width * np.repeat(classes.astype(np.int64), np.diff(z.indptr))
        return sparse.csr_array((z.data, columns, z.indptr), (len(rows), n_classes * width))

    return as_matrix((placed(own) - placed(rival))[:, width:])


def decide_on(source: RowSource, rows: np.ndarray, n_classes: int, budget: Budget) -> Decision:
    """The decision on Kesler's rows for some rows of the data."""
    # SciPy holds about three copies while it builds them.
    budget.make_room(6 * len(rows) * n_classes, source.most_terms, cost=10)
    budget.spend(300 * len(rows) * n_classes)
    X = kesler_rows(copied(source, rows).X, source.look_up("codes", rows), n_classes, source.x0)
    return Decision.within(budget, source_of(X, np.ones(X.shape[0]), 0))


def decide_all(source: RowSource, n_classes: int, budget: Budget) -> tuple[np.ndarray, Decision]:
    """Rows, and a decision on them whose separator or witness holds for all the data."""
    count = 8 * n_classes * min(len(source.used), 200) + 1000  # several for each weight
    rows = source.sample(count)
    while (decision := decide_on(source, rows, n_classes, budget)).weights is not None:
        w = decision.weights
        w = w if isinstance(w, np.ndarray) else plane_floats(w, decision.source.extent)[0]
        vectors = np.append(np.zeros(len(source.extent)), w[1:]).reshape(n_classes, -1)
        vectors = np.roll(vectors, 1, axis=1)
        error = 2 * max(score_error(v, source.extent, source.most_terms) for v in vectors)
        budget.spend(source.survey.entries * n_classes / 2)
        doubtful = np.concatenate(source.ask(Part.not_ahead, vectors, error, rows, count))
        if not len(doubtful):
            break
        rows = np.union1d(rows, doubtful)
    return rows, decision
