"""Adaline, passive-aggressive, a falling step and penalties, beside scikit-learn and mlxtend.

Both sides make ten passes. In cyclic order on dense rows, the weights are checked to be the same.
"""

import numpy as np
from mlxtend.classifier import Adaline as Mlxtend
from sklearn.linear_model import SGDClassifier

from benchmarks.harness import Result, linear_data, race
from benchmarks.training import sparse_data
from plakit import Adaline, PassiveAggressive, Perceptron

PASSES = 10
# The smallest comes last, since small work is interpreted until the compiled loops are loaded.
SHAPES = [(500_000, 10), (100_000, 100), (10_000, 1000), (10_000, 20), (100, 4)]
SPARSE_SHAPE = 100_000, 100_000, 50
PENALTIES = [{"penalty": penalty} for penalty in ("l2", "l1", "elasticnet")]


def pairs():
    """A name, our estimator, and the parameters of the SGDClassifier that does the same."""
    falling = {"learning_rate": "invscaling", "power_t": 0.5}
    for kind, loss, step in [(Adaline, "squared_error", 1e-4), (Perceptron, "perceptron", 1.0)]:
        name, shared = kind.__name__, {"loss": loss, "eta0": step}
        if kind is Adaline:
            yield name, kind(eta0=step), shared
        yield f"{name}, falling step", kind(eta0=step, decay=0.5), shared | falling
        for penalty in PENALTIES:
            yield f"{name}, {penalty['penalty']}", kind(eta0=step, **penalty), shared | penalty
    for variant, rate in [("I", "pa1"), ("II", "pa2")]:
        theirs = {"learning_rate": rate, "eta0": 1.0}
        yield f"Passive-aggressive {variant}", PassiveAggressive(variant=variant), theirs


def stochastic(order="cyclic"):
    data = {f"{n:,} x {d:,}": linear_data(n, d, 0.02, seed=7) for n, d in SHAPES}
    data["sparse, {:,} x {:,}".format(*SPARSE_SHAPE[:2])] = sparse_data(*SPARSE_SHAPE)
    plain = {"penalty": None, "learning_rate": "constant", "tol": None}
    plain["shuffle"] = order == "shuffle"
    for name, ours, parameters in pairs():
        pair = (
            ours.set_params(max_iter=PASSES, order=order),
            SGDClassifier(max_iter=PASSES, **plain | parameters),
        )
        for case, given in data.items():
            seconds, peer = race(*(lambda e=each, g=given: e.fit(*g) for each in pair), rounds=3)
            if isinstance(given[0], np.ndarray) and order == "cyclic":
                np.testing.assert_allclose(ours.coef_, pair[1].coef_, rtol=1e-6, atol=1e-8)
            yield Result(
                f"{name}, {PASSES} passes, {order}", case, seconds, {"SGDClassifier": peer}
            )


def shuffled():
    return stochastic("shuffle")


def batch():
    for n, d in SHAPES:
        X, y = linear_data(n, d, 0.02, seed=7)
        y, step = (y > 0).astype(int), 0.2 / n
        theirs = Mlxtend(eta=step, epochs=PASSES, minibatches=1, random_seed=0)
        start = [0, *np.random.RandomState(0).normal(0, 0.01, d)]  # that of mlxtend
        pair = Adaline(eta0=step, max_iter=PASSES, batch=True, start=start), theirs
        seconds, peer = race(*(lambda e=each, X=X, y=y: e.fit(X, y) for each in pair), rounds=3)
        np.testing.assert_allclose(pair[0].coef_.T, theirs.w_, rtol=1e-6, atol=1e-8)
        yield Result(
            f"Batch Adaline, {PASSES} passes", f"{n:,} x {d:,}", seconds, {"mlxtend": peer}
        )


def run():
    yield from stochastic()
    yield from shuffled()
    yield from batch()
