"""Whole processes, beside a script that does the same job.

A first run has an empty Numba cache, as after installing. Python's own cache is always warm, as pip
fills it. The small files get the default model, and the script gets scikit-learn's `Perceptron`,
which is its quickest.
"""

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

import plakit
from benchmarks.harness import Result, linear_data, public_file, race

PUMPS = Path(__file__).parents[1] / "examples/pumps.csv"

PANDAS_TRAIN = """
import sys, pandas
from sklearn.linear_model import Perceptron
table = pandas.read_csv(sys.argv[1], header=eval(sys.argv[2]))
X, y = pandas.get_dummies(table.iloc[:, :-1]), table.iloc[:, -1]
model = Perceptron().fit(X, y)
print(model.intercept_, model.coef_, model.score(X, y))
"""
POLARS_TRAIN = """
import numpy, polars
from sklearn.linear_model import LogisticRegression
table = polars.read_csv("big.csv")
X, y = table.drop("y").to_numpy(), table["y"].to_numpy()
model = LogisticRegression().fit(X, y)
print(model.score(X, y))
numpy.save("weights.npy", numpy.append(model.intercept_, model.coef_))
"""
POLARS_PREDICT = """
import numpy, polars
table, w = polars.read_csv("big.csv"), numpy.load("weights.npy")
labels = numpy.where(table.drop("y").to_numpy() @ w[1:] + w[0] > 0, 1, -1)
polars.DataFrame({"prediction": labels}).write_csv("labels.csv")
print((labels != table["y"].to_numpy()).mean())
"""
FIT = "from {} import Perceptron; Perceptron().fit([[1], [2], [3], [4]], [0, 0, 1, 1])"


def process(folder, *arguments, first=False):
    """A call that runs Python with these arguments."""

    def call():
        with tempfile.TemporaryDirectory() as empty:
            settings = os.environ | ({"NUMBA_CACHE_DIR": empty} if first else {})
            words = [sys.executable, *map(str, arguments)]
            done = subprocess.run(words, cwd=folder, env=settings, capture_output=True, check=False)
        assert done.returncode in (0, 1) and b"Traceback" not in done.stderr, done.stderr

    return call


def pla(folder, *arguments, first=False):
    return process(folder, "-m", "plakit", *arguments, first=first)


def versus(work, case, ours, peer, theirs):
    seconds, their_seconds = race(ours, theirs)
    return Result(work, case, seconds, {peer: their_seconds})


def small():
    public = [public_file(f"uci/{name}.data") for name in ("pima-indians-diabetes", "spambase")]
    files = [(PUMPS, 0), *((path.resolve(), None) for path in public if path)]
    with tempfile.TemporaryDirectory() as folder:
        for work, first in [("First pla train", True), ("Later pla train", False)]:
            for path, header in files:
                ours = pla(folder, "train", path, first=first)
                theirs = process(folder, "-c", PANDAS_TRAIN, path, header)
                yield versus(work, path.name, ours, "pandas and scikit-learn", theirs)
        ours = process(folder, "-c", FIT.format("plakit"), first=True)
        theirs = process(folder, "-c", FIT.format("sklearn.linear_model"))
        yield versus("First Perceptron().fit", "four rows", ours, "scikit-learn", theirs)
        for words in (["--help"], ["demo"], ["play"], ["steps", PUMPS.with_name("and.csv")]):
            yield Result("First use", f"pla {words[0]}", *race(pla(folder, *words, first=True)))


def large():
    with tempfile.TemporaryDirectory() as folder:
        X, y = linear_data(1_000_000, 20, 0.02, seed=10)
        table = pd.DataFrame(X.round(6)).add_prefix("x").assign(y=y)
        table.to_csv(Path(folder, "big.csv"), index=False)
        case = "1,000,000 x 20 CSV"
        ours = pla(folder, "train", "big.csv", "--model", "model.json")
        theirs = process(folder, "-c", POLARS_TRAIN)
        yield versus("pla train", case, ours, "Polars and LogisticRegression", theirs)
        ours = pla(folder, "predict", "model.json", "big.csv", "--out", "ours.csv")
        yield versus("pla predict", case, ours, "Polars", process(folder, "-c", POLARS_PREDICT))


def run():
    compileall.compile_dir(Path(plakit.__file__).parent, quiet=1)
    yield from small()
    yield from large()
