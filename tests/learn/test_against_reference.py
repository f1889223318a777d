"""Every linear algorithm makes the oracle's very updates, on every kind of storage."""

import numpy as np
import pytest
import reference
from samples import (
    any_row_weights,
    any_settings,
    for_reference,
    storages,
    tie_prone,
    weights_of,
    with_intercepts,
)
from sklearn.linear_model import Perceptron as ScikitPerceptron
from sklearn.linear_model import SGDClassifier

from plakit import AveragedPerceptron, Perceptron, PocketPerceptron


def case(seed, classes=2):
    rng = np.random.default_rng(seed)
    X, codes = tie_prone(rng, classes)
    if seed % 4 == 0:
        X = X.astype(np.float32)
    labels = (2 * codes - 1 if classes == 2 else codes).tolist()
    forms = [X, X.astype(float)] if seed % 4 == 0 else storages(X)
    return rng, X, labels, forms, any_settings(rng), any_row_weights(rng, len(X))


def present(weights):
    return weights and [float(weight > 0) for weight in weights]


@pytest.mark.parametrize("classes", [2, 4])
def test_plain_perceptron(classes):
    for seed in range(300):
        rng, X, labels, forms, settings, row_weights = case(seed, classes)
        settings["margin"] = rng.choice([0, 0, 0.3, 1])
        x0, ties = settings["intercept_scaling"], settings["ties"]
        expected = reference.perceptron(
            X,
            labels,
            vectors=1 if classes == 2 else classes,
            row_weights=row_weights,
            **for_reference(settings),
        )
        errors = reference.errors(expected.weights[-1], X, labels, x0, ties, present(row_weights))
        for form in forms:
            fitted = Perceptron(**settings, multiclass="joint", trace=seed % 2 == 1)
            fitted.fit(form, labels, row_weights)
            assert weights_of(fitted) == with_intercepts(expected.weights[-1], x0), seed
            assert fitted.n_updates_ == len(expected.rows), seed
            assert (fitted.n_iter_, fitted.stop_reason_) == (expected.passes, expected.stop_reason)
            assert (fitted.n_errors_, fitted.converged_) == (errors, errors == 0), seed
            if (trace := fitted.trace_) is not None:
                assert trace.rows.tolist() == expected.rows
                assert trace.passes.tolist() == expected.pass_of_update
                steps = [with_intercepts(step, x0) for step in expected.weights[1:]]
                assert trace.weights().ravel().tolist() == np.ravel(steps).tolist()


@pytest.mark.parametrize("classes", [2, 3])
def test_averaged_perceptron(classes):
    for seed in range(120):
        _, X, labels, forms, settings, row_weights = case(seed, classes)
        history = reference.perceptron(
            X,
            labels,
            vectors=1 if classes == 2 else classes,
            row_weights=row_weights,
            **for_reference(settings),
        )
        fits = [
            AveragedPerceptron(**settings, multiclass="joint").fit(form, labels, row_weights)
            for form in forms
        ]
        clean_visits = [history.weights[-1]] * (fits[0].n_iter_ - history.passes) * len(X)
        mean = np.mean(history.after_visit + clean_visits, axis=0)
        expected = with_intercepts(mean, settings["intercept_scaling"])
        tolerance = 1e-12 * np.abs(history.weights).max() * 10
        np.testing.assert_allclose(weights_of(fits[0]), expected, rtol=0, atol=tolerance)
        assert all(weights_of(fitted) == weights_of(fits[0]) for fitted in fits)
        assert fits[0].stop_reason_ != "converged" or fits[0].n_errors_ == 0


def test_pocket():
    for seed in range(200):
        _, X, labels, forms, settings, row_weights = case(seed)
        settings["max_iter"] = 40
        x0, ties = settings["intercept_scaling"], settings["ties"]
        history = reference.perceptron(
            X, labels, row_weights=row_weights, **for_reference(settings)
        )
        best, curve = reference.pocket(
            history, X, labels, x0=x0, ties=ties, row_weights=row_weights
        )
        for form in forms:
            fitted = PocketPerceptron(**settings, trace=seed % 3 == 0).fit(
                form, labels, row_weights
            )
            assert weights_of(fitted) == with_intercepts(history.weights[best], x0), seed
            assert fitted.last_coef_.tolist() == [history.weights[-1][0][1:]]
            rule = x0, ties, present(row_weights)
            assert fitted.n_errors_ == reference.errors(history.weights[best], X, labels, *rule)
            if fitted.trace_ is not None and row_weights is None:
                assert fitted.trace_.errors(form, labels).tolist() == curve[1:]
                assert fitted.trace_.pocket_errors.tolist() == np.minimum.accumulate(curve).tolist()


@pytest.mark.parametrize("scale", [1, 1e-30, 1e25])
def test_long_pocket_runs_on_threads(scale):
    rng = np.random.default_rng(1)
    X = rng.integers(-20, 21, (1501, 5)).astype(float)
    y = np.where(X @ [3, -1, 2, 0, 1] + rng.normal(0, 20, len(X)) > 0, 1, -1)
    X *= 2.0 ** round(np.log2(scale))  # exact, so that BLAS can be the oracle
    settings = {"max_updates": 9000, "fit_intercept": False}
    path = Perceptron(order="random", trace=True, **settings).fit(X, y).trace_.weights()[:, 1:]
    best = path[((path @ X.T) * y <= 0).sum(axis=1).argmin()]
    for n_jobs, trace in [(1, False), (3, False), (3, True)]:
        fitted = PocketPerceptron(**settings, n_jobs=n_jobs, trace=trace).fit(X, y)
        assert fitted.coef_[0].tolist() == best.tolist()


def test_one_against_the_rest_is_a_binary_run_for_each_class():
    for seed in range(30):
        _, X, labels, _, settings, row_weights = case(seed, classes=3)
        for kind in (Perceptron, AveragedPerceptron, PocketPerceptron):
            whole = kind(**settings).fit(X, labels, row_weights)
            parts = [kind(**settings).fit(X, np.equal(labels, c), row_weights) for c in range(3)]
            assert weights_of(whole) == [weights_of(part)[0] for part in parts]
            assert whole.n_updates_ == sum(part.n_updates_ for part in parts)
            rule = 1.0, settings["ties"], present(row_weights)
            assert whole.n_errors_ == reference.errors(weights_of(whole), X, labels, *rule)


def test_dense_runs_equal_scikit_learn():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        X, y = tie_prone(rng, classes=2 + (seed % 3 == 0), most_rows=200)
        shared = {
            "max_iter": 15,
            "eta0": 0.1,
            "class_weight": {0: 0.7, 1: 1.3} if seed % 2 else None,
        }
        theirs = ScikitPerceptron(shuffle=False, tol=None, **shared).fit(X, y)
        assert weights_of(Perceptron(**shared).fit(X, y)) == weights_of(theirs)


def test_the_mean_is_scikit_learns():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((80, 4)), rng.integers(2, size=80)
    plain = {"learning_rate": "constant", "eta0": 1, "penalty": None, "shuffle": False, "tol": None}
    theirs = SGDClassifier(loss="perceptron", average=True, max_iter=5, **plain).fit(X, y)
    ours = AveragedPerceptron(order="cyclic", max_iter=5).fit(X, y)
    np.testing.assert_allclose(weights_of(ours), weights_of(theirs))
