"""The default model: its choice, its estimate of the error, and its probabilities."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.datasets import load_digits, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale

from plakit import (
    AutoPerceptron,
    FewestErrorsPerceptron,
    InputError,
    find_suspects,
    load_model,
    read_dataset,
    train,
)
from plakit.core.problem import Problem
from plakit.data.example import load_example
from plakit.learn import standard
from plakit.learn.backends import LocalBackend
from plakit.learn.calibration import Calibration

TESTS = Path(__file__).parents[1]


def logistic(rows, columns=5, classes=2, seed=0):
    """Rows whose labels are drawn from a softmax, and the best rule's labels."""
    truth = np.random.default_rng(9).normal(size=(columns, classes)) * 3 / columns**0.5
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    return (
        X,
        (X @ truth + rng.gumbel(size=(rows, classes))).argmax(axis=1),
        (X @ truth).argmax(axis=1),
    )


def test_the_textbook_answer_is_kept():
    auto = AutoPerceptron().fit(load_example().X, load_example().y)
    assert (auto.chosen_, auto.n_updates_, auto.n_errors_, auto.separable_) == ("pla", 4, 0, True)


@pytest.mark.parametrize("seed", range(5))
def test_the_course_file_keeps_its_45_updates(public_data, seed):
    model = train(public_data / "course/hw1_15_train.dat", random_state=seed)
    assert (model.choice.chosen, model.fit.n_updates, model.fit.n_errors) == ("pla", 45, 0)


@pytest.mark.parametrize("classes", [2, 4])
def test_it_predicts_and_calibrates_as_well_as_the_true_model_allows(classes):
    (X, y, _), (new, labels, best) = logistic(3000, 5, classes), logistic(20_000, 5, classes, 1)
    auto = AutoPerceptron().fit(X, y)
    error = 1 - auto.score(new, labels)
    assert auto.chosen_ == "margin" and error < np.mean(best != labels) + 0.01
    assert abs(auto.cv_error_ - error) < 0.025
    peer = LogisticRegression().fit(X, y).predict_proba(new)
    assert log_loss(labels, auto.predict_proba(new)) < 1.03 * log_loss(labels, peer)
    assert (auto.predict_proba(new).argmax(axis=1) == auto.predict(new)).all()


def test_the_estimate_is_not_flattered_by_the_choice():
    rng = np.random.default_rng(0)
    fits = [AutoPerceptron().fit(rng.normal(size=(40, 3)), np.arange(40) % 2) for _ in range(60)]
    assert np.mean([fit.cv_error_ for fit in fits]) > 0.475  # the truth is 0.5


def test_shifts_and_units_change_no_prediction():
    X, y = load_wine(return_X_y=True)
    moved = X * 2.0 ** np.arange(-30, 35, 5) + 2.0 ** np.arange(-10, 55, 5)
    plain, other = AutoPerceptron().fit(X, y), AutoPerceptron().fit(moved, y)
    assert plain.predict(X).tolist() == other.predict(moved).tolist()
    np.testing.assert_allclose(other.coef_ * 2.0 ** np.arange(-30, 35, 5), plain.coef_, rtol=1e-3)


@pytest.mark.parametrize("density", [0.03, 0.5])
def test_storage_and_threads_change_nothing(density):
    X = sparse.random_array((400, 60), density=density, rng=np.random.default_rng(0)).toarray()
    y = X[:, ::2].sum(axis=1) + np.random.default_rng(1).normal(0, 0.3, 400) > X[:, 1::2].sum(
        axis=1
    )
    dense = AutoPerceptron(n_jobs=1).fit(X, y)
    assert dense.coef_.tolist() == AutoPerceptron().fit(sparse.csr_array(X), y).coef_.tolist()


def test_standardised_columns_are_the_obvious_ones():
    rng = np.random.default_rng(0)
    X = np.column_stack(
        [rng.normal(1e9, 3, 50), rng.choice([4, 6], 50), np.ones(50), rng.random(50)]
    )
    backend = LocalBackend(problem := Problem.of(X, np.arange(50) % 3, 3), 1)
    found = standard.Standardiser.of(backend, problem, True).apply(problem).X
    np.testing.assert_allclose(found[:, [0, 2]], scale(X[:, [0, 3]] - [1e9, 0]), atol=1e-6)
    np.testing.assert_allclose(found[:, 1], X[:, 1] - X[:, 1].mean())


def test_wrong_labels_far_from_the_boundary_do_not_pull_at_it():
    (X, _, y), (new, _, labels) = logistic(2000), logistic(5000, seed=1)
    y[np.argsort(X[:, 0])[-200:]] ^= np.arange(200) % 2
    ours, peer = (m.fit(X, y).score(new, labels) for m in (AutoPerceptron(), LogisticRegression()))
    assert ours > max(0.975, peer)


def test_the_fewest_errors_win_where_no_convex_loss_can():
    rng = np.random.default_rng(0)
    centres = np.repeat([-1, 1, -30, 30], [200, 200, 90, 90])
    X, y = rng.normal(size=(580, 2)) * 0.3, np.repeat([0, 1, 1, 0], [200, 200, 90, 90])
    X[:, 0] += centres
    auto = AutoPerceptron().fit(X, y)
    assert auto.chosen_ == "fewest" and auto.n_errors_ <= 182 and abs(auto.cv_error_ - 0.31) < 0.05


def test_more_rows_than_a_sample_even_if_sorted_by_class(monkeypatch):
    monkeypatch.setattr(standard, "_SAMPLE_ROWS", 1500)
    monkeypatch.setattr("plakit.learn.margin_perceptron.BLOCK_ENTRIES", 20_000)
    (X, y, _), (new, labels, best) = (
        logistic(30_000, classes=3),
        logistic(20_000, classes=3, seed=1),
    )
    auto = AutoPerceptron().fit(X[np.argsort(y)], np.sort(y))
    assert auto.score(new, labels) > np.mean(best == labels) - 0.005
    problem = Problem.of(np.arange(9999.0)[:, None], np.arange(9999) % 2, 2)
    assert sorted(v for k in range(3) for v in problem.portion(k, 3).X[:, 0]) == [*range(9999)]


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[30], [31]], [0, 1]),
        ([[1], [2], [3]], list("abc")),
        (np.eye(30), range(30)),
        (np.ones((40, 2)), np.arange(40) % 2),
        (np.arange(40)[:, None], np.arange(40) > 37),
    ],
)
def test_without_folds_it_is_the_textbook_answer(X, y):
    auto, fewest = AutoPerceptron().fit(X, y), FewestErrorsPerceptron().fit(X, y)
    assert auto.cv_error_ is None and auto.coef_.tolist() == fewest.coef_.tolist()
    np.testing.assert_allclose(auto.predict_proba(X).sum(axis=1), 1)


def test_a_rare_class_constant_columns_and_weights():
    X, y, _ = logistic(200)
    X, y[0] = np.column_stack([X, np.full(200, 7.0)]), 2
    plain = AutoPerceptron().fit(X, y)
    assert plain.cv_error_ < 0.3 and not plain.coef_[:, -1].any()
    weights = np.append(np.full(200, 1e6), 0)
    weighted = AutoPerceptron().fit(np.vstack([X, np.full(6, 1e9)]), np.append(y, 1), weights)
    assert np.mean(weighted.predict(X) == plain.predict(X)) > 0.95


def test_balanced_weights_find_a_rare_class():
    X, _, _ = logistic(2000)
    y = X[:, 0] + np.random.default_rng(1).normal(size=2000) * 2 > 4
    assert AutoPerceptron(class_weight="balanced").fit(X, y).predict(X)[y].mean() > 0.55


@pytest.mark.parametrize("classes", [2, 5])
def test_calibration_reaches_the_minimum(classes):
    X, y, _ = logistic(300, classes, classes)
    scores = X[:, :1] + y[:, None] if classes == 2 else X + 2 * np.eye(classes)[y]
    table = np.hstack([0 * scores, scores]) if classes == 2 else scores
    targets = (300 * np.eye(classes)[y] + 2 / classes) / 302

    def loss(v):
        return v[1:] @ v[1:] / 2 - (targets * log_softmax(v[0] * table + v[1:], axis=1)).sum()

    slope, offsets = Calibration.fitted(scores, y, np.ones(300))
    assert loss(np.append(slope, offsets)) < minimize(loss, np.zeros(1 + classes)).fun * 1.0001


def test_the_command_says_what_it_chose_and_the_file_keeps_it(pla):
    X, y, _ = logistic(300)
    np.savetxt("a.csv", np.column_stack([X, y]), delimiter=",")
    text = pla("train", "a.csv", "--model", "m.json", "--report", "r.html").stdout
    for words in ("proved not separable", "margin perceptron", "of new rows to be wrong"):
        assert words in text and words in Path("r.html").read_text()
    shown = json.loads(pla("train", "a.csv", "--json").stdout)
    assert (shown["chosen"], shown["separable"]) == ("margin", False)
    auto, loaded = AutoPerceptron().fit(X, y), AutoPerceptron.load("m.json")
    assert loaded.cv_error_ == auto.cv_error_ == shown["expected_error_rate"]
    assert load_model("m.json").predict_proba(X).tolist() == auto.predict_proba(X).tolist()
    with pytest.raises(InputError, match="no probabilities"):
        train("a.csv", "pocket").predict_proba(X)


def test_a_sparse_model_has_a_small_file(tmp_path):
    rng = np.random.default_rng(0)
    columns = rng.choice(2**20, 300)[rng.integers(300, size=2000)]
    X = sparse.csr_array((np.ones(2000), (np.arange(2000) // 10, columns)), shape=(200, 2**20))
    auto = AutoPerceptron().fit(X, rng.integers(2, size=200))
    auto.save(tmp_path / "m.json")
    assert (tmp_path / "m.json").stat().st_size < 20_000
    assert (AutoPerceptron.load(tmp_path / "m.json").coef_ == auto.coef_).all()


def test_a_stored_auto_of_version_1_is_fewest():
    model = load_model(TESTS / "formats/version-1/model-auto.json")
    assert model.settings.algorithm == "fewest" and model.choice is None


def test_many_classes_are_searched_jointly():
    data = read_dataset(TESTS / "faults/multiclass.csv")
    for X in (data.X, data.X + 1e6):
        fewest = FewestErrorsPerceptron().fit(X, data.y)
        assert (fewest.n_errors_, fewest.optimal_) == (0, True)
    X, y, _ = logistic(400, 3, 4)
    fewest = FewestErrorsPerceptron().fit(X, y)
    assert fewest.separable_ is False and fewest.n_errors_ == np.sum(fewest.predict(X) != y)
    assert fewest.score(X, y) > LogisticRegression().fit(X, y).score(X, y) + 0.01


def test_suspects_are_the_changed_labels(pla):
    X, y = load_digits(return_X_y=True)
    X, y = X[np.isin(y, [3, 8])], y[np.isin(y, [3, 8])]
    changed = np.random.default_rng(0).choice(len(y), 11, replace=False)
    y[changed] = 11 - y[changed]
    np.savetxt("d.csv", np.column_stack([X, y]), "%d", ",")
    pla("train", "d.csv", "--suspects", "s.csv")
    listed = list(csv.DictReader(Path("s.csv").read_text().splitlines()))
    rows = [int(row["line"]) - 1 for row in listed]
    assert len(set(rows) & set(changed)) >= 10 and len(rows) <= 14
    assert [int(row["suggested"]) for row in listed] == (11 - y[rows]).tolist()
    assert find_suspects("d.csv").rows.tolist() == find_suspects(X, y).rows.tolist() == rows
    assert find_suspects(X, y).suggested.tolist() == (11 - y[rows]).tolist()
    assert "--suspects" in pla("check", "d.csv", "--blame", "--effort", 0.01).stdout


@pytest.mark.parametrize(("rows", "wild"), [(60, 1), (1000, 5), (50_000, 1)])
def test_a_few_wild_values_do_not_hide_their_column(rows, wild):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows + 2000, 3))
    y = X[:, 0] + 0.3 * rng.standard_normal(len(X)) > 0
    clean = AutoPerceptron().fit(X[:rows], y[:rows]).score(X[rows:], y[rows:])
    X[:wild, 0] = 999_999
    model = AutoPerceptron().fit(X[:rows], y[:rows])
    assert model.score(X[rows:], y[rows:]) > clean - 0.03
    assert model.predict_proba([[2, 0, 0]])[0, 1] > 0.9
