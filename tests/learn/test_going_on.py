"""A run counts all its passes, whether it is made at once, in pieces, or through a file."""

import copy
import pickle

import numpy as np
import pytest
from samples import weights_of
from sklearn.linear_model import Perceptron as ScikitPerceptron

from plakit import AveragedPerceptron, InputError, KernelPerceptron, Perceptron, plot_errors
from plakit.data.example import load_example


def noisy(seed, classes=2):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(30, 3)), rng.permutation(np.arange(30) % classes)


def test_the_mean_is_over_every_pass():
    X, y = load_example().X, load_example().y
    mean = AveragedPerceptron(order="cyclic", max_iter=100).fit(X, y)
    np.testing.assert_allclose(weights_of(mean), [[0.00056, 1.99, -1.8865]], atol=5e-5)
    assert (mean.n_iter_, mean.stop_reason_) == (100, "converged")
    stream = AveragedPerceptron(order="cyclic")
    for _ in range(100):
        stream.partial_fit(X, y, [-1, 1])
    assert weights_of(stream) == weights_of(mean)
    kernel = KernelPerceptron(kernel="linear", order="cyclic", max_iter=100).fit(X, y)
    np.testing.assert_allclose(kernel.decision_function(X), mean.decision_function(X))


@pytest.mark.parametrize("order", ["cyclic", "shuffle", "random-cycle", "random", "first-mistake"])
@pytest.mark.parametrize("kind", [Perceptron, AveragedPerceptron])
def test_warm_starts_equal_one_long_fit(kind, order, tmp_path):
    for seed, (X, y) in enumerate([noisy(0), noisy(1, 3), (load_example().X, load_example().y)]):
        whole = kind(order=order, max_iter=12, random_state=seed).fit(X, y)
        pieces = kind(order=order, max_iter=3, random_state=seed, warm_start=True)
        pieces.fit(X, y).fit(X, y).save(tmp_path / "m.json")
        pieces = kind.load(tmp_path / "m.json").set_params(warm_start=True).fit(X, y)
        pieces = pickle.loads(pickle.dumps(pieces)).fit(X, y)
        assert weights_of(pieces) == weights_of(whole)


@pytest.mark.parametrize("classes", [2, 3])
def test_balanced_classes_with_sample_weights_are_scikit_learns(classes):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(50, 3)), rng.integers(classes, size=50), rng.random(50) + 0.1
    shared = {"class_weight": "balanced", "max_iter": 5, "eta0": 0.3}
    theirs = ScikitPerceptron(shuffle=False, tol=None, **shared).fit(X, y, sample_weight=weights)
    assert weights_of(Perceptron(**shared).fit(X, y, weights)) == weights_of(theirs)


def test_a_pickle_holds_no_training_row():
    X, y = noisy(0)
    fitted = Perceptron(trace=True, max_iter=5).fit(X, y)
    stored, weights = pickle.dumps(fitted), fitted.trace_.weights().tolist()
    assert not any(value.tobytes() in stored for value in X.ravel())
    assert copy.deepcopy(fitted).trace_.weights().tolist() == weights
    trace = pickle.loads(stored).trace_
    assert trace.rows.tolist() == fitted.trace_.rows.tolist()
    with pytest.raises(InputError, match="attach"):
        trace.weights()
    with pytest.raises(InputError, match="did not correct these rows"):
        trace.attach(X + 1)
    assert trace.attach(X).weights().tolist() == weights
    assert plot_errors(pickle.loads(stored), X, y).lines
