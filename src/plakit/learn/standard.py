"""Columns on a common scale, so that their units and offsets do not matter to a learner."""

from dataclasses import dataclass

import numpy as np

from plakit.core.matrix import Matrix, as_matrix, is_sparse
from plakit.core.problem import Problem
from plakit.learn.backends import Backend
from plakit.learn.hyperplanes import Linear

# Data with a smaller share of entries that are not 0 is kept sparse, however it is stored.
_SPARSE_SHARE = 0.1
_SAMPLE_ROWS = 20_000  # or 20 for each weight, if that is more
_SAMPLE_ENTRIES = 1 << 23  # 64 MB
_WILD = 10  # deviations from the mean. At most one value in a hundred can lie further out.
_NONE = 1e-28  # a variance that rounding alone could give, in a column that spans 2


def row_entries(backend: Backend) -> float:
    """The numbers in one standardised row."""
    stored, width = backend.visit_work / backend.n_vectors, backend.shape[1]
    return stored if stored < _SPARSE_SHARE * width else width


def sample_of(backend: Backend) -> tuple[Problem, bool]:
    """Enough of the rows that count to choose settings by, and whether those are all of them."""
    n, d = backend.shape
    wanted = max(_SAMPLE_ROWS, 20 * d * backend.n_vectors)
    count = int(np.ceil(n / min(wanted, max(1000, _SAMPLE_ENTRIES / row_entries(backend)))))
    while not (counted := (sample := backend.portion(0, count)).codes >= 0).any():
        count = (count + 1) // 2  # nearly all the rows have a weight of 0
    return sample if counted.all() else sample.take(np.flatnonzero(counted)), count == 1


@dataclass(frozen=True)
class Standardiser:
    """It maps a row x to (x[columns] - centre) / scale, with wild values cut back."""

    width: int
    columns: np.ndarray  # the others are constant, and get no weight
    centre: np.ndarray
    scale: np.ndarray
    sparse: bool

    @classmethod
    def of(cls, backend: Backend, sample: Problem, has_intercept: bool) -> "Standardiser":
        ranges = backend.against_rest(0).source(1.0).survey
        low, high = ranges.low.min(axis=0)[1:], ranges.high.max(axis=0)[1:]
        if not has_intercept:  # then no shift is allowed, and a constant column is of use
            low, high = np.minimum(low, 0), np.maximum(high, 0)
        columns = np.flatnonzero(low < high)
        low, high, half = low[columns], high[columns], high[columns] / 2 - low[columns] / 2
        X, n = _columns(sample.X, columns), sample.X.shape[0]
        sparse = np.count_nonzero(X.data if is_sparse(X) else X) < _SPARSE_SHARE * n * len(columns)
        X = _stored(X, sparse)
        # Sums are taken in units of half the range, about the low end, so that none overflows.
        values, where = (X.data, X.indices) if is_sparse(X) else (X, slice(None))

        def total(terms: np.ndarray) -> np.ndarray:
            return (
                np.bincount(X.indices, terms, len(columns)) if is_sparse(X) else terms.sum(axis=0)
            )

        filled = total(values != 0)
        absent = n - filled if sparse else 0
        zero, units = -low / half, values / half[where] - (low / half)[where]

        def moments(kept: np.ndarray) -> np.ndarray:
            count = total(kept) + absent
            mean = (total(units * kept) + absent * zero) / count
            squares = total(np.square(units - mean[where]) * kept) + absent * (zero - mean) ** 2
            return np.array([mean, squares / count])

        mean, variance = whole = moments(np.ones(values.shape, bool))
        # One 999999 among ages would shrink all the others to nothing, so they set the scale.
        tame = np.square(units - mean[where]) <= min(_WILD**2, n / 2) * variance[where]
        if not tame.all():
            rest = moments(tame)
            mean, variance = np.where((rest[1] > _NONE) & (25 * rest[1] < variance), rest, whole)
        # A rare value would be magnified until it drowned the other columns. So a column that is
        # mostly 0 is scaled as if a quarter of its rows had a value, and one of two values to +-1.
        rare = 4 * filled < n
        variance[rare] *= n / np.maximum(4 * filled[rare], 1)
        variance[total((values != low[where]) & (values != high[where])) == 0] = 1
        scale = half * np.sqrt(np.where(variance > _NONE, variance, 1))
        centred = has_intercept & (2 * filled > n if sparse else filled >= 0)
        return cls(backend.shape[1], columns, (low + half * mean) * centred, scale, sparse)

    def apply(self, problem: Problem) -> Problem:
        X = _stored(_columns(problem.X, self.columns), self.sparse)
        if not is_sparse(X):
            X = X - self.centre
            return problem.with_rows(np.divide(X, self.scale, out=X).clip(-_WILD, _WILD, out=X))
        from scipy.sparse import csr_array

        shifted = X - csr_array(np.ones((X.shape[0], 1))) @ csr_array(self.centre[None])
        shifted.data = (shifted.data / self.scale[shifted.indices]).clip(-_WILD, _WILD)
        return problem.with_rows(as_matrix(shifted))

    def restore(self, plane: Linear) -> Linear:
        """Hyperplanes of standardised rows, for the rows as they were."""
        coef = np.zeros((len(plane.coef), self.width))
        coef[:, self.columns] = weights = plane.coef / self.scale
        return Linear(plane.intercept - (weights * self.centre).sum(axis=1), coef)


def _columns(X: Matrix, columns: np.ndarray) -> Matrix:
    return X if len(columns) == X.shape[1] else as_matrix(X[:, columns])


def _stored(X: Matrix, sparse: bool) -> Matrix:
    if not sparse:
        return np.asarray(X.toarray() if is_sparse(X) else X, np.float64)
    from scipy.sparse import csr_array

    copy = csr_array(X, dtype=np.float64, copy=True)
    copy.eliminate_zeros()
    return copy
