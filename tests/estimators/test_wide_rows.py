"""Sparse rows with many empty columns train on a copy of the others, and in place in a stream."""

import copy
import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone

from plakit import Adaline, AveragedPerceptron, PassiveAggressive, Perceptron, Winnow
from plakit.core import matrix
from plakit.support.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

WIDTH = 1 << 16
EVERY_KIND = [
    (Perceptron(max_iter=3), 2),
    (Perceptron(max_iter=3, intercept_scaling=0.3, class_weight={0: 2.0}), 3),
    (Perceptron(max_iter=3, multiclass="joint", init="random"), 3),
    (Perceptron(max_iter=3, batch=True, decay=0.5), 2),
    (Perceptron(max_iter=3, penalty="elasticnet", alpha=0.01), 2),
    (AveragedPerceptron(), 2),
    (AveragedPerceptron(multiclass="ovr"), 3),
    (AveragedPerceptron(multiclass="joint"), 3),
    (Adaline(max_iter=3), 2),
    (PassiveAggressive(max_iter=3), 3),
    (Winnow(max_iter=3, threshold=2), 2),
]


def text(n_classes=2, rows=90):
    """Row 5 is empty."""
    rng = np.random.default_rng(0)
    places = np.repeat(np.delete(np.arange(rows), 5), 6)
    words = rng.choice([0, WIDTH - 1, *rng.integers(WIDTH, size=40)], len(places))
    X = sparse.csr_array((rng.random(len(places)), (places, words)), shape=(rows, WIDTH))
    return X, rng.integers(n_classes, size=rows)


def all_about(estimator, X):
    counts = estimator.n_updates_, estimator.n_errors_, estimator.n_iter_, estimator.stop_reason_
    scores = estimator.decision_function(X).tolist()
    return counts, scores, estimator.intercept_.tolist(), estimator.coef_.tobytes()


def streaming(kind):
    X, y = text()
    estimator = kind()
    for i in range(20):
        estimator.partial_fit(X[i : i + 1], y[i : i + 1], [0, 1])
    return estimator, X, y


@pytest.mark.parametrize(("estimator", "n_classes"), EVERY_KIND, ids=str)
def test_narrowing_changes_no_result(estimator, n_classes, monkeypatch):
    X, y = text(n_classes)

    def history():
        learner = clone(estimator).fit(X[:30], y[:30])
        seen = [all_about(learner, X)]
        for start, stop in [(0, 1), (1, 5), (5, 6), (6, 7), (7, 60), (60, 61), (61, 90)]:
            learner.partial_fit(X[start:stop], y[start:stop])
            seen.append((learner.n_errors_, learner.decision_function(X[70:73]).tolist()))
        seen.append(all_about(learner, X))
        return seen, all_about(learner.partial_fit(X, y), X)

    narrowed = history()
    monkeypatch.setattr(matrix, "_FEWEST_WIDE", WIDTH)
    assert narrowed == history()


@pytest.mark.parametrize("kind", [Perceptron, AveragedPerceptron])
@pytest.mark.parametrize("door", ["estimator", "model"])
def test_one_row_copies_no_weights(kind, door):
    learner, X, y = streaming(kind)
    learner = learner.to_model() if door == "model" else learner
    peaks = []
    for i in range(20, 25):  # a call may also load compiled code, which takes memory once
        tracemalloc.start()
        learner.partial_fit(X[i : i + 1], y[i : i + 1]).predict(X[i + 1 : i + 2])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert np.median(peaks) < WIDTH


@pytest.mark.parametrize("kind", [Perceptron, AveragedPerceptron])
@pytest.mark.parametrize(
    "snapshot",
    [
        copy.copy,
        lambda estimator: pickle.loads(pickle.dumps(estimator)),
        lambda estimator: estimator.to_model(),
    ],
)
def test_a_copy_and_its_original_learn_apart(kind, snapshot):
    estimator, X, y = streaming(kind)
    before, other = estimator.decision_function(X), snapshot(estimator)
    for _ in range(3):
        estimator.partial_fit(X, y)
    assert np.array_equal(other.decision_function(X), before)
    after = estimator.decision_function(X)
    for _ in range(3):
        other.partial_fit(X, y)
    assert np.array_equal(other.decision_function(X), after)
    assert np.array_equal(estimator.decision_function(X), after)


def test_weights_read_from_a_model_stay_as_they_were():
    estimator, X, y = streaming(Perceptron)
    model = estimator.to_model().partial_fit(X, y).partial_fit(X, y)
    other, coef = copy.copy(model), model.plane.coef
    before = coef.copy()
    model.partial_fit(X, 1 - y).partial_fit(X, 1 - y)
    assert np.array_equal(coef, before) and np.array_equal(other.plane.coef, before)
    assert not np.array_equal(model.plane.coef, before)


@pytest.mark.parametrize("kind", [Perceptron, AveragedPerceptron])
def test_edits_count_in_the_middle_of_a_stream(kind):
    estimator, X, _ = streaming(kind)
    estimator.coef_[0, X[30:31].indices] = 100
    estimator.intercept_ = np.array([-1.0])
    expected = X[30:31].sum() * 100 - 1
    assert estimator.decision_function(X[30:31]) == pytest.approx([expected])
    estimator.partial_fit(X[30:31], [1])
    assert estimator.decision_function(X[30:31]) == pytest.approx([expected])
    estimator.coef_ = np.zeros((1, 3))
    with pytest.raises(InputError, match="need shape"):
        estimator.predict(X[30:31])


@pytest.mark.parametrize("kind", [Perceptron, AveragedPerceptron])
@pytest.mark.parametrize(("value", "message"), [(1e308, "overflow"), (np.nan, "column 65535")])
def test_a_failed_batch_leaves_the_stream_whole(kind, value, message):
    (estimator, X, y), (untouched, *_) = streaming(kind), streaming(kind)
    bad = sparse.csr_array(([value] * 3, ([0, 1, 2], [WIDTH - 1] * 3)), shape=(3, WIDTH))
    with pytest.raises(InputError, match=message):
        estimator.partial_fit(sparse.vstack([X, bad]), [*y, 0, 1, 0])
    assert all_about(estimator, X) == all_about(untouched, X)
