"""The other doors: the inputs that users pass, `predict`, tiny fits, and whole commands.

Commands are timed as whole processes, with Python's and Numba's caches warm, beside a script that
does the same with pandas and scikit-learn. The first demo has an empty Numba cache.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import Perceptron as Scikit

from benchmarks.harness import Result, linear_data, public_file, race
from benchmarks.training import sparse_data
from plakit import Perceptron

SCRIPT = """
import pickle, sys, pandas, sklearn.linear_model as linear
table = pandas.read_csv(sys.argv[1], sep=sys.argv[2], header=None)
X, y = table.iloc[:, :-1], table.iloc[:, -1]
"""
TRAIN = """
model = linear.Perceptron(shuffle=False, tol=None, max_iter=int(sys.argv[3])).fit(X, y)
print(model.intercept_, model.coef_, model.score(X, y))
pickle.dump(model, open("model.pickle", "wb"))
"""
PREDICT = """
labels = pickle.load(open("model.pickle", "rb")).predict(X)
pandas.Series(labels).to_csv("labels.csv", index=False)
print((labels != y).mean())
"""


def both(work, case, method, X, *rest, passes=20):
    pair = Perceptron(max_iter=passes), Scikit(max_iter=passes, tol=None, shuffle=False)
    for estimator in pair:
        estimator.fit(X, rest[0])
    given = (X, *rest) if method == "fit" else (X,)
    rounds = 3 if X.shape[0] > 1000 and method == "fit" else 25
    seconds, peer = race(*(partial(getattr(each, method), *given) for each in pair), rounds=rounds)
    if isinstance(X, np.ndarray | pd.DataFrame):
        assert np.array_equal(pair[0].coef_, pair[1].coef_), case
    return Result(work, case, seconds, {"scikit-learn": peer})


def in_python():
    X, y = linear_data(400_000, 30, 0.02, seed=9)
    wide, labels = sparse_data(200_000, 20_000, 40, seed=9)
    for case, data in {
        "data frame": (pd.DataFrame(X).add_prefix("c"), pd.Series(y)),
        "Fortran order": (np.asfortranarray(X), y),
        "integers": ((X * 100).astype(int), y),
        "text labels": (X, pd.Series(np.where(y > 0, "spam", "ham"))),
        "CSC, 200,000 x 20,000": (wide.tocsc(), labels),
    }.items():
        yield both("Other inputs, 400,000 x 30, 20 cyclic passes", case, "fit", *data)
    for case, columns, form in [
        ("4 columns", 4, np.asarray),
        ("20 columns", 20, np.asarray),
        ("100 columns", 100, np.asarray),
        ("20 columns, data frame", 20, pd.DataFrame),
    ]:
        X, y = linear_data(1_000_000, columns, 0.02, seed=9)
        yield both("predict, 1,000,000 rows", case, "predict", form(X), y, passes=1)
    for columns in (2, 20):
        X, y = linear_data(100, columns, 0.1, seed=9)
        yield both("fit, 100 rows, 10 passes", f"{columns} columns", "fit", X, y, passes=10)


def commands(folder):
    def python(*arguments, **variables):
        def call():
            words, settings = [sys.executable, *map(str, arguments)], os.environ | variables
            done = subprocess.run(words, cwd=folder, env=settings, capture_output=True, check=False)
            assert done.returncode in (0, 1) and b"Traceback" not in done.stderr, done.stderr

        return call

    def versus(work, case, ours, *script):
        seconds, peer = race(python("-m", "plakit", *ours), python("-c", *script))
        return Result(work, case, seconds, {"script": peer})

    if path := public_file("course/hw1_15_train.dat"):
        ours = "train", path.resolve(), "--algorithm", "pla"
        yield versus("pla train, small", path.name, ours, SCRIPT + TRAIN, path.resolve(), r"\s+", 3)

    X, y = linear_data(1_000_000, 20, 0.02, seed=10)
    pd.DataFrame(X.round(6)).assign(y=y).to_csv(folder / "big.csv", header=False, index=False)
    ours = "train", "big.csv", "--algorithm", "pla", "--max-passes", 20, "--model", "model.json"
    case = "1,000,000 x 20 CSV"
    yield versus("pla train, 20 passes", case, ours, SCRIPT + TRAIN, "big.csv", ",", 20)
    ours = "predict", "model.json", "big.csv", "--out", "ours.csv"
    yield versus("pla predict", case, ours, SCRIPT + PREDICT, "big.csv", ",")

    def first_demo():
        with tempfile.TemporaryDirectory() as cache:
            python("-m", "plakit", "demo", NUMBA_CACHE_DIR=cache)()

    first, later = race(first_demo, python("-m", "plakit", "demo"))
    yield Result("pla demo", "first run", first, {"a later run": later})
    seconds, bare = race(python("-m", "plakit", "--help"), python("-c", "pass"))
    yield Result("pla --help", "", seconds, {"Python alone": bare})


def run():
    yield from in_python()
    with tempfile.TemporaryDirectory() as folder:
        yield from commands(Path(folder))
