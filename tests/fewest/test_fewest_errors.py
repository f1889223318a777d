import json

import numpy as np
import pytest
from fewest_reference import brute_force, flipped_data, grid_data, noisy_data
from scipy import sparse
from sklearn.datasets import load_iris

from plakit import FewestErrorsPerceptron, Perceptron, read_dataset
from plakit.fewest import passes as table
from plakit.fewest import schedules
from plakit.learn import fewest_errors


@pytest.mark.parametrize(
    ("name", "options", "best_known"),
    [
        ("uci/bupa.data", {}, 82),
        ("uci/heart.dat", {}, 24),
        ("uci/pima-indians-diabetes.data", {}, 147),
        ("uci/haberman.data", {}, 66),
        ("uci/ionosphere.data", {}, 6),
        ("uci/breast-cancer-wisconsin.data", {"ignore": ["1"], "missing": "drop"}, 11),
        ("uci/data_banknote_authentication.txt", {}, 7),
        ("course/hw1_18_train.dat", {}, 46),
    ],
)
def test_the_best_known_counts(public_data, name, options, best_known):
    data = read_dataset(public_data / name, **options)
    model = FewestErrorsPerceptron().fit(data.X, data.codes)
    assert model.n_errors_ == np.count_nonzero(model.predict(data.X) != data.codes) <= best_known
    assert model.decision_function(data.X).all()


@pytest.mark.parametrize("ties", ["mistake", "negative", "positive"])
def test_tiny_sets_equal_brute_force(ties):
    for seed in range(20):
        X, y = grid_data(seed, 14, 2 + seed % 2, 2)
        model = FewestErrorsPerceptron(ties=ties).fit(X, y)
        assert model.n_errors_ == np.count_nonzero(model.predict(X) != y) == brute_force(X, y)


@pytest.mark.parametrize("scale", [1e-3, 1e3])
def test_the_lightest_row_is_the_lower_bound(scale):
    for seed in range(10):
        X, y = grid_data(seed, 12, 2, 3)
        weights = scale * np.random.default_rng(seed).uniform(0.1, 1, len(X))
        wrong = FewestErrorsPerceptron().fit(X, y, sample_weight=weights).predict(X) != y
        assert weights @ wrong == pytest.approx(brute_force(X, y, weights))


def test_class_weights_are_honoured():
    X, y = noisy_data(0, 200, 3)
    model = FewestErrorsPerceptron(class_weight={-1: 1, 1: 500}).fit(sparse.csr_array(X), y)
    assert (model.predict(X[y > 0]) == 1).all()


@pytest.mark.parametrize(("flips", "separable"), [(0, True), (20, False)])
def test_a_question_left_open_is_asked_again(monkeypatch, flips, separable):
    monkeypatch.setattr(fewest_errors, "_FIRST_CHECK", -np.inf)
    X, y = flipped_data(1, 400, 4, flips)
    model = FewestErrorsPerceptron(max_iter=1, max_updates=2, effort=0.1).fit(X, y)
    assert model.separable_ is separable
    assert model.stop_reason_ == ("separator" if separable else "search")
    assert model.n_errors_ <= flips


@pytest.mark.parametrize(("owner", "name"), [(schedules, "anneal"), (table.SearchRows, "tally")])
def test_ctrl_c_reports_the_best_so_far(pla, monkeypatch, owner, name):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(owner, name, interrupt)
    X, y = noisy_data(2, 300, 6)
    np.savetxt("noisy.txt", np.column_stack([X, y]))
    result = pla("train", "noisy.txt", "--algorithm", "fewest", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["stop_reason"]) == (130, "interrupted")
    assert report["errors"] == np.count_nonzero(y * (X @ report["coef"] + report["intercept"]) <= 0)


def test_searched_planes_compete_fairly_among_many_classes():
    """Only setosa is separable from the rest, yet on the right scales the planes get nearly all."""
    X, y = load_iris(return_X_y=True)
    model = FewestErrorsPerceptron(effort=0.1, multiclass="ovr").fit(X, y)
    assert model.n_errors_ == np.count_nonzero(model.predict(X) != y) <= 2
    assert model.coef_[0].tolist() == Perceptron().fit(X, y == 0).coef_[0].tolist()
