"""2,000 course runs beside the NumPy that students write. Both draw their own random orders."""

import numpy as np

from benchmarks.harness import Result, public_file, race
from benchmarks.pocket import numpy_pocket
from plakit import read_dataset, run_experiment

RUNS = 2000


def row_by_row(X, y):
    rows, rng, counts = np.column_stack([np.ones(len(X)), X]), np.random.default_rng(0), []
    for _ in range(RUNS):
        order, w, updates, before = rng.permutation(len(X)), np.zeros(rows.shape[1]), 0, -1
        while updates > before:
            before = updates
            for i in order:
                if y[i] * (rows[i] @ w) <= 0:
                    w += y[i] * rows[i]
                    updates += 1
        counts.append(updates)
    return np.mean(counts)


def pockets(X, y, test):
    rng = np.random.default_rng(0)
    found = (numpy_pocket(X, y, 50, rng)[0] for _ in range(RUNS))
    return np.mean([np.mean((test.X @ w[:-1] + w[-1] > 0) != test.codes) for w in found])


def compare(case, measure, ours, theirs):
    means = {}
    seconds, peer = race(
        lambda: means.update(ours=ours()[measure].mean()), lambda: means.update(theirs=theirs())
    )
    note = f"mean {measure.replace('_', ' ')} {means['ours']:.3g} and {means['theirs']:.3g}"
    return Result(f"{RUNS:,} runs: {case}", "course file", seconds, {"NumPy": peer}, note)


def run():
    if not public_file("course"):
        return
    names = "hw1_15_train", "hw1_18_train", "hw1_18_test"
    clean, noisy, test = (read_dataset(public_file(f"course/{name}.dat")) for name in names)
    yield compare(
        "PLA in random cycles",
        "updates",
        lambda: run_experiment(clean, runs=RUNS, order="random-cycle"),
        lambda: row_by_row(clean.X, clean.y),
    )
    yield compare(
        "Pocket, 50 updates",
        "test_error_rate",
        lambda: run_experiment(noisy, runs=RUNS, algorithm="pocket", max_updates=50, test=test),
        lambda: pockets(noisy.X, noisy.y, test),
    )
