"""The estimators behave as scikit-learn users expect."""

import pickle

import numpy as np
import pandas as pd
import pytest
from samples import A, tie_prone, weights_of
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from plakit import (
    Adaline,
    AutoPerceptron,
    AveragedPerceptron,
    FewestErrorsPerceptron,
    InputError,
    KernelPerceptron,
    PassiveAggressive,
    Perceptron,
    PocketPerceptron,
    Winnow,
    load_model,
)
from plakit.learn.settings import Settings

ALL = [
    Perceptron,
    PocketPerceptron,
    AveragedPerceptron,
    KernelPerceptron,
    AutoPerceptron,
    FewestErrorsPerceptron,
    Adaline,
    PassiveAggressive,
]
ORDER_MATTERS = "a weight of 2 is one double step, which is not two visits"


@parametrize_with_checks(
    [
        Perceptron(),
        Perceptron(margin=0.5),
        # In cyclic order the last weights miss the class-weight check's 87% on its noise, at 84%.
        Perceptron(multiclass="joint", order="shuffle"),
        PocketPerceptron(max_updates=500),
        AveragedPerceptron(),
        AveragedPerceptron(multiclass="joint"),
        KernelPerceptron(),
        KernelPerceptron(multiclass="ovr", voting="vote"),
        AutoPerceptron(),
        FewestErrorsPerceptron(effort=0.02),
        Perceptron(penalty="elasticnet", decay=0.5),
        Adaline(),
        Adaline(batch=True),
        PassiveAggressive(),
        Winnow(),
    ],
    expected_failed_checks=lambda estimator: (
        {}
        if getattr(estimator, "batch", False)
        else {
            "check_sample_weight_equivalence_on_dense_data": ORDER_MATTERS,
            "check_sample_weight_equivalence_on_sparse_data": ORDER_MATTERS,
        }
    ),
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [*ALL, Winnow])
def test_signatures_repeat_the_settings_defaults(kind):
    parameters = kind().get_params()
    parameters.pop("warm_start", None), parameters.pop("verbose")
    assert parameters == Settings.of(kind.algorithm).parameters()


@pytest.mark.parametrize("kind", ALL)
def test_grid_search_over_a_pipeline_and_pickle(kind):
    X = np.random.default_rng(0).standard_normal((90, 2))
    frame, y = pd.DataFrame(X * 1000, columns=["a", "b"]), np.where(X[:, 0] > 0, "yes", "no")
    grid = {f"{kind.__name__.lower()}__intercept_scaling": np.array([0.5, 1.0])}
    search = GridSearchCV(make_pipeline(StandardScaler(), kind()), grid, cv=3).fit(frame, y)
    assert search.best_score_ > 0.9
    assert np.array_equal(pickle.loads(pickle.dumps(search)).predict(frame), search.predict(frame))


def test_nothing_that_the_caller_holds_is_changed():
    coef, intercept = np.array([[0.5]]), np.array([1.0])
    fitted = Perceptron().fit(*A, coef_init=coef, intercept_init=intercept)
    assert (coef.tolist(), intercept.tolist()) == ([[0.5]], [1.0])
    read_earlier, value = fitted.coef_, fitted.coef_.tolist()
    fitted.partial_fit([[9.0]], [-1])
    assert read_earlier.tolist() == value != fitted.coef_.tolist()


def test_a_trace_survives_changes_to_the_data():
    X = A[0].copy()
    fitted = Perceptron(trace=True).fit(X, A[1])
    X[:] = 0
    assert fitted.trace_.weights()[-1].tolist() == [-7, 3]


def test_a_pickle_does_not_carry_the_training_rows():
    X = np.random.default_rng(0).standard_normal((3000, 3))
    fitted = AutoPerceptron(effort=0.01).fit(X, X[:, 0] ** 2 > 1)
    assert fitted.separable_ is False
    assert len(pickle.dumps(fitted)) < 5000


def test_a_failed_fit_leaves_the_earlier_one_whole():
    fitted = Perceptron().fit(*A)
    with pytest.raises(InputError):
        fitted.fit([[1, np.nan], [2, 3]], [0, 1])
    assert fitted.predict(A[0]).tolist() == A[1].tolist()


def test_edited_coefficients_are_used():
    fitted = Perceptron().fit(*A)
    fitted.coef_[0, 0], fitted.intercept_ = -1, 2.5
    assert fitted.predict(A[0]).tolist() == [1, 1, -1, -1]
    assert weights_of(fitted.partial_fit([[1.0]], [1])) == [[2.5, -1]]


@pytest.mark.parametrize("kind", [Perceptron, AveragedPerceptron])
def test_warm_start_goes_on_exactly(kind):
    rng = np.random.default_rng(2)
    X, y = rng.standard_normal((50, 3)), rng.integers(3, size=50)
    settings = {"order": "cyclic", "intercept_scaling": 0.3}
    twice = kind(**settings, max_iter=3, warm_start=True).fit(X, y).fit(X, y)
    assert weights_of(twice) == weights_of(kind(**settings, max_iter=6).fit(X, y))


@pytest.mark.parametrize("kind", [Perceptron, AveragedPerceptron])
@pytest.mark.parametrize(("classes", "multiclass"), [(2, "ovr"), (3, "ovr"), (3, "joint")])
def test_any_split_of_a_stream_equals_one_pass(kind, classes, multiclass, tmp_path):
    path = tmp_path / "model.json"
    for seed in range(15):
        rng = np.random.default_rng(seed)
        X, y = tie_prone(rng, classes, most_rows=80)
        settings = {"order": "cyclic", "multiclass": multiclass, "intercept_scaling": 0.3}
        whole = kind(**settings, max_iter=1).fit(X, y)
        first, *batches = np.split(np.arange(len(X)), np.unique(rng.integers(1, len(X), 5)))
        stream = kind(**settings).partial_fit(X[first], y[first], range(classes))
        for k, rows in enumerate(batches):
            stream.save(path)
            if k % 2:
                load_model(path).partial_fit(X[rows], y[rows]).save(path)
                stream = kind.load(path)
            else:
                stream.partial_fit(X[rows], y[rows])
        assert (weights_of(stream), stream.n_updates_) == (weights_of(whole), whole.n_updates_)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": "sideways"}, "order must be one of"),
        ({"max_iter": 0}, "max_iter must be"),
        ({"max_iter": None}, "never end"),
        ({"eta0": 0}, "eta0 must be"),
        ({"eta0": np.nan}, "eta0 must be"),
        ({"margin": -1}, "margin must be"),
        ({"patience": 5}, "needs order='random'"),
        ({"class_weight": {"1": 2}}, "class_weight names"),
        ({"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        Perceptron(**settings).fit(*A)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 1, 1, 1], "one class"),
        ([0, 1, np.nan, 1], "row 2"),
        (["a", None, "b", "a"], "row 1"),
        (["a", "b", np.nan, "a"], "row 2"),
        ([0, 1], "one label for each"),
    ],
)
def test_bad_labels(y, message):
    with pytest.raises(InputError, match=message):
        Perceptron().fit(A[0], y)


def test_verbose_says_how_the_run_ended(capsys):
    Perceptron(verbose=True).fit(*A)
    assert "converged after 25 updates" in capsys.readouterr().err
