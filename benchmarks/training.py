"""PLA beside scikit-learn and mantissa: whole `fit` calls, warm.

Rows are Gaussian, labelled by a random hyperplane. scikit-learn and plakit get the same float64
array, and in cyclic order must end on the same bits. mantissa works only in float32, so it gets a
float32 copy made outside the timing: it reads half the bytes, and its updates differ. It must make
the same number of passes, or its time is scaled to that. "memory" is the time to read the data once
a pass, at the bandwidth that one core reaches here; the ratio to it is at most about 1 unless rows
are skipped, sketched or in a cache.
"""

from functools import cache

import numpy as np
from mantissa_perceptron import Perceptron as Mantissa
from scipy import sparse
from sklearn.linear_model import Perceptron as Scikit

from benchmarks.harness import Result, linear_data, public_file, race
from plakit import Perceptron, read_dataset
from plakit.core.matrix import largest_magnitude

SHAPES = [(1_000_000, 4), (1_000_000, 20), (200_000, 100), (20_000, 1_000)]
UNTUNED_SHAPES = [(600_000, 11), (90_000, 57), (30_000, 333)]


@cache
def bandwidth():
    """Bytes a second that one core reads, in a vectorised pass over 800 MB."""
    block = np.ones((10**6, 100))
    return block.nbytes / race(lambda: largest_magnitude(block, n_jobs=1))[0]


def against_peers(work, case, X, y, passes, shuffled=False):
    ours = Perceptron(max_iter=passes, order="shuffle" if shuffled else "cyclic").fit(X, y)
    passes = ours.n_iter_  # scikit-learn cannot tell when it has converged
    scikit = Scikit(max_iter=passes, tol=None, shuffle=shuffled)
    contenders = [lambda: ours.fit(X, y), lambda: scikit.fit(X, y)]
    if not sparse.issparse(X):
        narrow, mantissa = X.astype(np.float32), Mantissa(lr=1, epochs=passes, shuffle=shuffled)
        contenders.append(lambda: mantissa.fit(narrow, y))
    seconds, *others = race(*contenders, rounds=3)

    peers = {"scikit-learn": others[0]}
    if not sparse.issparse(X):
        peers["mantissa"] = others[1] * passes / mantissa.n_epochs_
        peers["memory"] = passes * X.nbytes / bandwidth()
        if not shuffled and X.dtype == np.float64:
            assert np.array_equal(ours.coef_, scikit.coef_), case
    assert scikit.n_iter_ == passes
    return Result(work, case, seconds, peers, f"{ours.n_updates_:,} updates, {passes:,} passes")


def noisy():
    for label, shapes, seed in [("", SHAPES, 1), (", untuned shapes", UNTUNED_SHAPES, 77)]:
        for shuffled in (False, True):
            work = f"2% noise, 20 {'shuffled' if shuffled else 'cyclic'} passes{label}"
            for rows, columns in shapes:
                X, y = linear_data(rows, columns, 0.02, seed)
                yield against_peers(work, f"{rows:,} x {columns:,}", X, y, 20, shuffled)
    for rows, columns in SHAPES:
        X, y = linear_data(rows, columns, 0.02, 2)
        work = "2% noise, 20 cyclic passes, float32 for all"
        yield against_peers(work, f"{rows:,} x {columns:,}", X.astype(np.float32), y, 20)


def separable():
    """Rows within the gap of the hyperplane are dropped, so PLA takes about 1,000 passes."""
    for rows, columns, gap in [
        (1_000_000, 4, 1e-4),
        (100_000, 10, 2e-3),
        (500_000, 20, 4e-3),
        (300_000, 50, 8e-3),
        (100_000, 100, 1e-2),
    ]:
        X, y = linear_data(rows, columns, seed=5, gap=gap)
        yield against_peers("Separable, to convergence", f"{rows:,} x {columns}", X, y, 10**6)
    if path := public_file("uci/sonar.all-data"):
        sonar = read_dataset(path)
        yield against_peers(
            "sonar.all-data, to convergence", "208 x 60", sonar.X, sonar.codes, 10**6
        )


def sparse_data(rows, columns, per_row, seed=3):
    """Like text: a few columns are common and most are rare. 2% of the labels are flipped."""
    rng = np.random.default_rng(seed)
    places = np.repeat(np.arange(rows, dtype=np.int32), per_row)
    words = (columns ** rng.random(len(places)) - 1).astype(np.int32)
    X = sparse.csr_array((rng.random(len(places)), (places, words)), shape=(rows, columns))
    scores = X @ rng.standard_normal(columns)
    return X, (scores > np.median(scores)) ^ (rng.random(rows) < 0.02)


SPARSE_SHAPES = [(500_000, 1_000, 10), (200_000, 50_000, 50), (50_000, 1_000_000, 200)]


def sparse_rows():
    for shuffled in (False, True):
        work = f"Sparse, 20 {'shuffled' if shuffled else 'cyclic'} passes"
        for rows, columns, per_row in SPARSE_SHAPES:
            X, y = sparse_data(rows, columns, per_row)
            case = f"{rows:,} x {columns:,}, {X.nnz // rows} a row"
            yield against_peers(work, case, X, y, 20, shuffled)


def untuned_sparse_rows():
    for rows, columns, per_row in [(150_000, 7_000, 17), (40_000, 300_000, 90)]:
        X, y = sparse_data(rows, columns, per_row, seed=81)
        case = f"{rows:,} x {columns:,}, {X.nnz // rows} a row"
        yield against_peers("Sparse, 20 cyclic passes, untuned shapes", case, X, y, 20)


def run():
    yield from noisy()
    yield from separable()
    yield from sparse_rows()
    yield from untuned_sparse_rows()
