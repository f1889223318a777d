"""The inputs that users pass, `predict`, and tiny fits."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import Perceptron as Scikit

from benchmarks.harness import Result, linear_data, race
from benchmarks.training import sparse_data
from plakit import Perceptron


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


def run():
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
