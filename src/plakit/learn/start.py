"""Where a run starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plakit.core.matrix import is_sparse, row_blocks
from plakit.core.problem import NO_LAG, Problem, pack
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.loops.rules import padded_width
from plakit.support.doors import by_door, named
from plakit.support.errors import InputError
from plakit.text.phrases import counted

if TYPE_CHECKING:
    from plakit.learn.backends import Backend


@dataclass
class Shuffles:
    """Each shuffle starts from the one before, so a run that goes on needs the latest."""

    n_rows: int
    since: int  # the visits made before the first
    latest: np.ndarray | None = None  # not stored in files, since it can be drawn again

    def __reduce__(self) -> tuple[type, tuple[int, int]]:
        return Shuffles, (self.n_rows, self.since)


class State(NamedTuple):
    """All that training needs in order to go on. Runs copy it and never change it."""

    weights: np.ndarray
    lag: np.ndarray = NO_LAG
    visits: int = 0
    shuffles: Shuffles | None = None
    # Under an L1 penalty: what it has taken from each weight, and in w0's place what each owed.
    paid: np.ndarray = NO_LAG

    def narrowed(self, places: np.ndarray) -> "State":
        """With the weights at these places alone."""
        lag = self.lag.take(places, 1) if len(self.lag) else self.lag
        return State(self.weights.take(places, 1), lag, self.visits, self.shuffles)

    def widened(self, places: np.ndarray, n_features: int) -> "State":
        """The reverse, with zeros in all other places."""
        shape = len(self.weights), padded_width(n_features)
        zeros = State(np.zeros(shape), np.zeros(shape) if len(self.lag) else NO_LAG)
        return self.written_into(zeros, places)

    def written_into(self, full: "State", places: np.ndarray) -> "State":
        """This changes the arrays of `full`."""
        full.weights[:, places] = self.weights
        if len(self.lag):
            full.lag[:, places] = self.lag
        return State(full.weights, full.lag, self.visits, self.shuffles)

    def mean_weights(self) -> np.ndarray:
        """The mean of the weights after each visit, or the weights themselves if none is kept.

        An update made after t visits is missing from t of the terms, and `lag` sums t * update.
        """
        if not (len(self.lag) and self.visits):
            return self.weights
        return self.weights - self.lag / self.visits  # counting errors finds any overflow


# Hyperplanes to start from, the states of earlier runs to go on from, or None to ask the settings.
Start = Linear | Sequence[State] | None


def first_state(
    backend: "Backend", settings: Settings, start: Start, run: int = 0, runs: int = 1
) -> State:
    """For the only run, or for that of one class against the rest."""
    x0 = settings.x0
    if settings.fixed_intercept and not x0:
        raise InputError(
            "A fixed intercept, or threshold, needs an x0 that is not 0, in a column of its own."
        )
    if isinstance(start, Linear):
        if not x0 and start.intercept.any():
            raise InputError("A starting intercept needs an x0 that is not 0.")
        own = slice(run, run + backend.n_vectors)
        weights = Linear(start.intercept[own], start.coef[own]).pack(x0)
    elif start:
        return start[run]
    elif settings.start is not None:
        given = given_start(settings, runs * backend.n_vectors, backend.shape[1])
        own_rows = given[run : run + backend.n_vectors]
        weights = pack(own_rows[:, 0], own_rows[:, 1:])
    elif settings.init == "random":
        drawn = random_start(settings.random_state, run, backend.n_vectors, backend.shape[1])
        weights = pack(drawn[:, 0] if x0 else 0.0, drawn[:, 1:])
    elif str(settings.init) == "ones":
        weights = pack(
            -(settings.threshold or backend.shape[1]) / x0, np.ones((1, backend.shape[1]))
        )
    elif settings.init == "least-squares":
        solution = least_squares(backend.portion(), x0)
        weights = pack(solution[:, -1] if x0 else 0.0, solution[:, :-1])
    else:
        weights = np.zeros((backend.n_vectors, padded_width(backend.shape[1])))
    return State(weights, np.zeros_like(weights) if settings.averages else NO_LAG)


def given_start(settings: Settings, n_vectors: int, n_features: int) -> np.ndarray:
    """`settings.start` with a row for each vector, w0 first. With no x0, w0 may be left out."""
    given: Any = settings.start
    vectors, name = given if isinstance(given[0], list) else [given], named("start")
    if len(vectors) != n_vectors:
        wanted = f"one vector for each of the {n_vectors} classes"
        wanted += by_door(command=f", with {name} given once for each", python="")
        wanted = "one vector for two classes" if n_vectors == 1 else wanted
        raise InputError(f"{name} needs {wanted}, but it has {len(vectors)}.")
    has_x0 = settings.x0 != 0
    for w in vectors:
        if len(w) != n_features + has_x0 and (has_x0 or len(w) != n_features + 1 or w[0]):
            first = "the weight of x0, then " if has_x0 else "there is no x0, so just "
            raise InputError(
                f"{name} needs {counted(n_features + has_x0, 'number')}: {first}one for each "
                f"feature. It has {len(w)}."
            )
    return np.array([[0.0] * (n_features + 1 - len(w)) + w for w in vectors], float)


def random_start(seed: int, first: int, n_vectors: int, n_features: int) -> np.ndarray:
    """Hundredths from -0.5 to 0.5, which a person can copy. A row for each vector, w0 first."""
    # A bit generator's raw numbers are the same in every version of NumPy.
    streams = (np.random.PCG64([seed, first + c]) for c in range(n_vectors))
    raw = np.array([stream.random_raw(n_features + 1) for stream in streams])
    return ((raw % 101).astype(int) - 50) / 100


def least_squares(problem: Problem, x0: float) -> np.ndarray:
    """For each weight vector, the shortest (coefficients, w0) that best fits its labels of +-1."""
    X = problem.X
    n, d = X.shape
    roots = np.sqrt(problem.row_weights) if len(problem.row_weights) else np.ones(n)
    targets = np.column_stack([problem.against_rest(c).labels for c in range(problem.n_vectors)])
    if is_sparse(X):
        from scipy.sparse.linalg import LinearOperator, lsmr

        weighted = LinearOperator(
            (n, d + 1),
            matvec=lambda w: roots * (X @ w[:-1] + w[-1] * x0),
            rmatvec=lambda r: np.append(X.T @ (roots * r), x0 * (roots @ r)),
            dtype=float,
        )
        limits = {"atol": 1e-13, "btol": 1e-13, "conlim": 1e14, "maxiter": 2000}
        return np.array([lsmr(weighted, roots * target, **limits)[0] for target in targets.T])

    # A running QR factor stands in for all the rows read so far.
    factor: Any = np.empty((0, d + 1 + problem.n_vectors))
    for start, stop in row_blocks(X, max(1 << 20, d * d)):
        block = np.column_stack([X[start:stop], np.full(stop - start, x0), targets[start:stop]])
        factor = np.linalg.qr(np.vstack([factor, block * roots[start:stop, None]]), mode="r")
    return np.linalg.lstsq(factor[:, : d + 1], factor[:, d + 1 :])[0].T
