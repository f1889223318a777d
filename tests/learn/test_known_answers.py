"""Small cases, each standing for a kind of fault, and public files with known counts."""

import pickle
import tracemalloc

import numpy as np
import pytest
from samples import A, storages, weights_of
from sklearn.exceptions import ConvergenceWarning

from plakit import (
    AutoPerceptron,
    AveragedPerceptron,
    FewestErrorsPerceptron,
    InputError,
    KernelPerceptron,
    Perceptron,
    PocketPerceptron,
    read_dataset,
)
from plakit.data.example import load_example

B = np.array([[2.0, 3, 4], [-2, -3, -4]]), [1, -1]
ALL = [Perceptron, PocketPerceptron, AveragedPerceptron, KernelPerceptron, AutoPerceptron]


def test_the_18_points():
    example = load_example()
    fitted = Perceptron(trace=True).fit(example.X, example.codes)
    assert (fitted.n_updates_, fitted.n_iter_) == (4, 3)
    assert fitted.trace_.rows.tolist() == [0, 7, 12, 0]
    steps = [[1, 1, 1], [0, 1, 0.1], [-1, 1, -2.9], [0, 2, -1.9]]
    np.testing.assert_allclose(fitted.trace_.weights(), steps)
    np.testing.assert_allclose(fitted.trace_.weights(2), steps[1])


@pytest.mark.parametrize("labels", [(-1, 1), (0, 1), (1, 2), ("a", "b"), (False, True), (2, 10)])
def test_a_plateau_does_not_stop_the_run_whatever_the_labels_or_storage(labels):
    y = [labels[0]] * 2 + [labels[1]] * 2
    for X in storages(A[0]):
        fitted = Perceptron().fit(X, y)
        assert (fitted.n_updates_, weights_of(fitted), fitted.n_errors_) == (25, [[-7, 3]], 0)
        assert fitted.predict(X).tolist() == y
        assert Perceptron(trace=True).fit(X, y).trace_.errors(X, y, [0, 25]).tolist() == [4, 0]


@pytest.mark.parametrize(("ties", "updates"), [("mistake", 25), ("negative", 19), ("positive", 9)])
def test_tie_rules(ties, updates):
    fitted = Perceptron(ties=ties).fit(*A)
    assert fitted.n_updates_ == updates
    assert fitted.predict(A[0]).tolist() == A[1].tolist()


def test_a_spent_budget_is_not_passed_off_as_a_result():
    X, y = [[30], [31]], [-1, 1]
    with pytest.warns(ConvergenceWarning, match="did not converge.*1 row is wrong"):
        capped = Perceptron().fit(X, y)
    assert (capped.converged_, capped.stop_reason_, capped.n_iter_) == (False, "max_iter", 1000)
    roomy = Perceptron(max_iter=10_000).fit(X, y)
    assert (roomy.n_updates_, weights_of(roomy)) == (3725, [[-61, 2]])
    assert AutoPerceptron().fit(X, y).n_errors_ == 0


def test_the_intercept_moves_once_and_updates_are_not_errors():
    fitted = Perceptron(max_iter=1).fit(*B)
    assert (fitted.n_updates_, weights_of(fitted), fitted.n_errors_) == (1, [[1, 2, 3, 4]], 0)


def test_the_pocket_is_a_copy_and_pla_goes_on_from_its_own_weights():
    X, y = np.array([[-2], [-1], [1], [2], [3]]), [-1, -1, 1, 1, -1]
    fitted = PocketPerceptron(order="cyclic", max_updates=5, trace=True).fit(X, y)
    assert fitted.trace_.errors(X, y).tolist() == [1, 3, 3, 2, 2]
    assert weights_of(fitted) == [[-1, 2]]
    assert (fitted.last_intercept_[0], fitted.last_coef_[0, 0]) == (-3, -1)


def test_averaging_keeps_its_state_between_calls():
    X, y = A
    whole = AveragedPerceptron(order="cyclic", max_iter=1).fit(X, y)
    halves = AveragedPerceptron(order="cyclic").partial_fit(X[:2], y[:2], [-1, 1])
    assert weights_of(whole) == weights_of(halves.partial_fit(X[2:], y[2:])) == [[-0.5, 0.5]]


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_nan_and_infinity_name_their_row(kind, bad):
    X = A[0].copy()
    X[2] = bad
    fitted = kind().fit(*A)
    for form in [*storages(X), X.astype(np.float32)]:
        with pytest.raises(InputError, match="row 2"):
            kind().fit(form, A[1])
        with pytest.raises(InputError, match="row 2"):
            fitted.predict(form)


@pytest.mark.parametrize("kind", [Perceptron, PocketPerceptron, AveragedPerceptron])
@pytest.mark.parametrize(("scale", "eta"), [(1e200, 1), (1e300, 1e10), (1, 1e308)])
def test_overflow_is_an_error_and_never_convergence(kind, scale, eta):
    for X in storages(B[0] * scale):
        with pytest.raises(InputError, match="overflow"):
            kind(eta0=eta).fit(X, B[1])


@pytest.mark.parametrize("rows", [1, 2, 5, 9])
def test_slow_by_nature(rows):
    signed = np.eye(rows) - np.tri(rows, k=-1)
    X, y = np.vstack([signed, -signed[:1]]), [1] * rows + [-1]  # a second class, always right
    fitted = Perceptron(fit_intercept=False, max_iter=10**6).fit(X, y)
    assert fitted.n_updates_ == (4**rows - 1) // 3
    assert fitted.coef_[0].tolist() == [2**k for k in range(rows)]


def test_a_row_that_can_never_be_right_does_not_hang_repeat():
    fitted = Perceptron(repeat=True, fit_intercept=False).fit([[1], [0]], [0, 1])
    assert (fitted.stop_reason_, fitted.n_errors_) == ("stuck", 1)


def test_least_squares_start():
    rng = np.random.default_rng(0)
    X, y, weights = rng.standard_normal((50, 3)), rng.choice([-1, 1], 50), rng.random(50)
    roots = np.sqrt(weights)
    expected = np.linalg.lstsq(np.column_stack([np.ones(50), X]) * roots[:, None], y * roots)[0]
    for form in storages(X):
        fitted = Perceptron(init="least-squares", max_updates=0).fit(form, y, weights)
        np.testing.assert_allclose(weights_of(fitted)[0], expected, atol=1e-10)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("order", "columns"), [("cyclic", 2), ("shuffle", 2), ("cyclic", 30)])
def test_training_does_not_copy_the_rows(dtype, order, columns):
    X = np.random.default_rng(0).standard_normal((200_000, columns)).astype(dtype)
    y = np.where(X[:, 0] > X[:, 1] + 0.1, 1, -1)
    estimator = Perceptron(order=order, max_iter=40).fit(X, y)
    tracemalloc.start()
    estimator.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 10 + 24 * len(X)


@pytest.mark.parametrize(
    ("name", "settings", "updates"),
    [
        ("course/hw1_15_train.dat", {}, 45),
        ("course/hw1_15_train.dat", {"ties": "positive"}, 41),
        ("course/hw1_2024_rcv1.txt", {}, 106),
        ("libsvm/agaricus.txt.train", {}, 139),
        ("libsvm/agaricus.txt.test", {}, 101),
    ],
)
def test_cyclic_counts_of_public_files(public_data, name, settings, updates):
    dataset = read_dataset(public_data / name)
    fitted = Perceptron(**settings).fit(dataset.X, dataset.codes)
    assert (fitted.n_updates_, fitted.converged_) == (updates, True)


def test_sonar_converges_and_its_trace_is_small(public_data):
    sonar = read_dataset(public_data / "uci/sonar.all-data")
    fitted = Perceptron(max_iter=10**6, trace=True).fit(sonar.X, sonar.codes)
    assert (fitted.n_updates_, fitted.n_iter_) == (2_729_231, 275_227)
    assert fitted.trace_.weights(2_729_231).tolist() == weights_of(fitted)[0]
    assert len(pickle.dumps(fitted)) < 40e6


@pytest.mark.parametrize(
    ("name", "options"), [("sonar.all-data", {}), ("wdbc.data", {"label": 2, "ignore": [1]})]
)
def test_auto_separates_what_pla_cannot(public_data, name, options):
    dataset = read_dataset(public_data / "uci" / name, **options)
    fitted = FewestErrorsPerceptron().fit(dataset.X, dataset.y)
    assert (fitted.stop_reason_, fitted.separable_) == ("separator", True)
    assert fitted.score(dataset.X, dataset.y) == 1
