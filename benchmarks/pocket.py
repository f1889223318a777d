"""Pocket beside a NumPy pocket that scores all rows in one product after each update.

In cyclic order both must end with the same pocket. Both may use both cores.
"""

import numpy as np

from benchmarks.harness import Result, linear_data, race
from plakit import PocketPerceptron


def numpy_pocket(X, y, updates, rng=None):
    """Takes the next wrong row in order, or a random one if given `rng`."""
    signed = np.column_stack([X, np.ones(len(X))]) * y[:, None]
    w = np.zeros(signed.shape[1])
    wrong = np.ones(len(X), bool)
    best, fewest, row = w, len(X), -1
    for _ in range(updates):
        if rng is not None:
            row = rng.choice(np.flatnonzero(wrong))
        elif wrong[row + 1 :].any():
            row += 1 + wrong[row + 1 :].argmax()
        else:
            row = wrong.argmax()
        w = w + signed[row]
        wrong = signed @ w <= 0
        if (errors := np.count_nonzero(wrong)) < fewest:
            best, fewest = w, errors
    return best, fewest


def compare(work, rows, columns, seed, noise=0.02):
    X, y = linear_data(rows, columns, noise, seed)
    ours, theirs = PocketPerceptron(order="cyclic", max_updates=5000), []
    seconds, peer = race(lambda: ours.fit(X, y), lambda: theirs.append(numpy_pocket(X, y, 5000)))
    weights, errors = theirs[0]
    assert np.array_equal(weights[:-1], ours.coef_[0]) and errors == ours.n_errors_
    case = f"{rows:,} x {columns}, {noise:.0%} noise"
    return Result(work, case, seconds, {"NumPy": peer}, f"{errors:,} errors")


def noisy():
    """More noise makes the candidates more alike, so each needs more rows to rule it out."""
    for noise in (0.05, 0.3):
        yield compare("Pocket, 5,000 updates, more noise", 60_000, 64, 1, noise)
    yield compare("Pocket, 5,000 updates, more noise, untuned shape", 35_000, 91, 79, 0.2)


def run():
    for rows, columns in [(20_000, 20), (100_000, 50), (20_000, 300)]:
        yield compare("Pocket, 5,000 updates", rows, columns, seed=1)
    for rows, columns in [(3_000, 9), (250_000, 13), (40_000, 123)]:
        yield compare("Pocket, 5,000 updates, untuned shapes", rows, columns, seed=78)
    yield from noisy()
