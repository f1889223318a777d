"""Every update of Adaline, passive-aggressive, Winnow, batches, falling steps and penalties."""

import numpy as np
import pytest
import reference
from scipy import sparse

from plakit import Adaline, PassiveAggressive, Perceptron, Winnow

SCHEDULES = [
    {"batch": True},
    {"decay": 0.5, "order": "shuffle"},
    {"decay": 1, "batch": True, "fixed_intercept": True},
    {"penalty": "l2", "alpha": 0.3, "order": "random"},
    {"penalty": "l2", "alpha": 90.0},  # the stored weights are rescaled
    {"penalty": "l2", "alpha": 200.0},  # each visit wipes out the weights
    {"penalty": "l1", "alpha": 0.05, "fixed_intercept": True},
    {"penalty": "l1", "alpha": 0.2, "decay": 0.3},
    {"penalty": "elasticnet", "alpha": 0.2},
    {"penalty": "elasticnet", "alpha": 0.5, "l1_ratio": 0.3, "decay": 0.2, "order": "shuffle"},
    {"penalty": "elasticnet", "alpha": 90.0, "l1_ratio": 0.001},
    {"penalty": "elasticnet", "alpha": 0.1, "l1_ratio": 0.5, "batch": True},
]


def noisy(seed, classes=2):
    """Half of the entries are 0, and so is a whole row. Odd seeds have row weights."""
    rng = np.random.default_rng(seed)
    n, d = 40, [3, 11, 20][seed % 3]
    X = rng.normal(size=(n, d)) * (rng.random((n, d)) < 0.5)
    X[5] = 0
    y = (X @ rng.normal(size=(d, classes)) + rng.normal(size=(n, classes))).argmax(axis=1)
    weights = rng.choice([0, 0.5, 1, 1.5], n) if seed % 2 else None
    return X, y if classes > 2 else 2 * y - 1, weights


def check(estimator, X, y, weights, path):
    """Dense and sparse, traced or not, the bits are the same, and the path is the reference's."""
    found = []
    for rows, trace in [(sparse.csr_array(X), False), (X, False), (X, True)]:
        estimator.set_params(trace=trace).fit(rows, y, weights)
        found.append(np.column_stack([estimator.intercept_, estimator.coef_]).tolist())
    trace = estimator.trace_
    if isinstance(estimator, Adaline):  # it sums a dense row in another order
        np.testing.assert_allclose(found[0], found[1], rtol=1e-11, atol=1e-15)
    else:
        assert found[0] == found[1]
    assert found[1] == found[2] == np.atleast_2d(trace.weights(len(trace))).tolist()
    assert estimator.n_updates_ == len(trace) == len(path)
    np.testing.assert_allclose(trace.weights().ravel(), np.ravel(path), rtol=1e-9, atol=1e-12)
    assert not trace.is_textbook
    return trace


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("options", [{}, *SCHEDULES], ids=str)
def test_adaline(seed, options):
    X, y, weights = noisy(seed)
    options = {"eta0": 0.01, "max_iter": 6, **options}
    path, mistakes, costs = reference.descent(
        X.tolist(), y.tolist(), adaline=True, row_weights=weights, **options
    )
    trace = check(fitted := Adaline(**options), X, y, weights, path)
    assert trace.mistakes.tolist() == mistakes
    np.testing.assert_allclose([fitted.cost_, trace.costs], [costs, costs])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("options", SCHEDULES, ids=str)
def test_the_perceptron(seed, options):
    X, y, weights = noisy(seed)
    options = {"eta0": 0.01, "max_iter": 6, "margin": 0.0123, **options}
    path, mistakes, _ = reference.descent(X.tolist(), y.tolist(), row_weights=weights, **options)
    assert check(Perceptron(**options), X, y, weights, path).mistakes.tolist() == mistakes


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", SCHEDULES[:3], ids=str)
def test_many_classes_jointly(seed, options):
    X, y, weights = noisy(seed, classes=3)
    options = {"max_iter": 5, **options}
    path, _, _ = reference.descent(
        X.tolist(), y.tolist(), vectors=3, row_weights=weights, **options
    )
    check(Perceptron(multiclass="joint", **options), X, y, weights, path)


@pytest.mark.parametrize("ties", ["mistake", "negative", "positive"])
def test_ties_in_a_batch(ties):
    X, y, _ = noisy(1)
    X, options = X.round(), {"batch": True, "max_iter": 20, "ties": ties}
    check(
        Perceptron(**options), X, y, None, reference.descent(X.tolist(), y.tolist(), **options)[0]
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("variant", ["plain", "I", "II"])
def test_passive_aggressive(seed, variant):
    X, y, weights = noisy(seed)
    options = {
        "variant": variant,
        "C": 0.3,
        "max_iter": 5,
        "order": ["cyclic", "shuffle"][seed // 2],
    }
    path = reference.passive_aggressive(X.tolist(), y.tolist(), row_weights=weights, **options)
    check(PassiveAggressive(**options), X, y, weights, path)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "options",
    [{}, {"promotion": 1.7, "threshold": 2.1}, {"demotion": 0}, {"demotion": 0.8}],
    ids=str,
)
def test_winnow(seed, options):
    X, y, weights = noisy(seed)
    X = abs(X) if seed < 2 else 1.0 * (X != 0)
    path = reference.winnow(X.tolist(), y.tolist(), max_iter=5, row_weights=weights, **options)
    check(Winnow(max_iter=5, **options), X, y, weights, path)
