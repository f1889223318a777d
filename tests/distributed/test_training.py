"""The estimators on Dask arrays."""

import pickle

import dask.array as da
import numpy as np
import pytest
from distributed_reference import cut, mixing, planted, spread
from samples import tie_prone, weights_of
from scipy import sparse

from plakit import (
    AutoPerceptron,
    AveragedPerceptron,
    FewestErrorsPerceptron,
    InputError,
    KernelPerceptron,
    Perceptron,
    PocketPerceptron,
)

pytestmark = pytest.mark.usefixtures("client")

LINEAR = [Perceptron, AveragedPerceptron, PocketPerceptron, FewestErrorsPerceptron]


def errors_of(estimator, X, y):
    return int((y * estimator.decision_function(X) <= 0).sum())


def three_blobs(rows=300, apart=6.0):
    rng = np.random.default_rng(0)
    codes = np.sort(rng.integers(3, size=rows))
    return rng.standard_normal((rows, 3)) + apart * np.eye(3)[codes], codes


def test_mixing_converges_where_averaging_once_does_not():
    X, y = np.array([[1, 1, 0], [0, 0, 1], [0, 1, 1], [1, 0, 0]]), np.array([1, -1, 1, -1])
    apart = [Perceptron(fit_intercept=False).fit(*part).coef_[0] for part in cut([2, 2], X, y)]
    assert (y * (X @ np.mean(apart, axis=0)) <= 0).any()

    fit = Perceptron(fit_intercept=False).fit(*spread([2, 2], X, y))
    assert (fit.stop_reason_, fit.n_errors_, errors_of(fit, X, y)) == ("converged", 0, 0)


@pytest.mark.parametrize("seed", range(6))
def test_rounds_are_the_references_to_the_bit(seed):
    rng = np.random.default_rng(seed)
    X, codes = tie_prone(rng)
    y, x0 = 2 * codes - 1, [1.0, 0.0, 0.5][seed % 3]
    lengths = np.diff([0, 1, *np.sort(rng.integers(1, len(X), 2)), len(X)]).tolist()
    path, updates, mean = mixing(cut(lengths, X, y), 4, x0)
    settings = {"max_iter": 4, "intercept_scaling": x0, "order": "cyclic"}

    fit = Perceptron(**settings).fit(*spread(lengths, X, y))
    assert weights_of(fit) == [[path[-1][0] * x0, *path[-1][1:]]]
    assert (fit.n_updates_, fit.n_iter_) == (updates, len(path))
    assert fit.n_errors_ == errors_of(fit, X, y)

    averaged = AveragedPerceptron(**settings | {"max_iter": len(path)}).fit(*spread(lengths, X, y))
    assert weights_of(averaged)[0] == pytest.approx([mean[0] * x0, *mean[1:]], abs=1e-9)
    assert averaged.n_errors_ == errors_of(averaged, X, y)


def test_random_picks_that_miss_a_wrong_row_are_not_convergence():
    X, y = np.array([[1.0], [1], [1], [-1], [-1], [1]]), np.array([1, 1, 1, -1, -1, -1])
    fits = [
        Perceptron(order="random", max_iter=1, random_state=seed).fit(
            *spread([3, 3], X, y), coef_init=[[1]]
        )
        for seed in range(10)
    ]
    assert any(fit.n_updates_ == 0 for fit in fits)
    assert all(fit.stop_reason_ == "max_iter" and fit.n_errors_ > 0 for fit in fits)


@pytest.mark.parametrize("kind", LINEAR)
def test_one_partition_is_one_machine(kind):
    X, y = planted(120, 3, noise=0.1)
    estimator = kind(max_iter=20, **{"effort": 0.01} if kind is FewestErrorsPerceptron else {})
    here = pickle.loads(pickle.dumps(estimator)).fit(X, y)
    there = estimator.fit(*spread([0, 120, 0], X, y))
    assert weights_of(there) == weights_of(here)
    assert (there.n_updates_, there.n_errors_) == (here.n_updates_, here.n_errors_)
    assert getattr(there, "separable_", None) == getattr(here, "separable_", None)


@pytest.mark.parametrize("kind", LINEAR)
def test_empty_and_one_class_partitions(kind):
    X, y = planted(200, 3, gap=0.5)
    X, y = X[np.argsort(y)], np.sort(y)
    lengths = [0, int((y < 0).sum()), 0, int((y > 0).sum()), 0]
    fit = kind(max_iter=1000).fit(*spread(lengths, X, y))
    assert (fit.n_errors_, errors_of(fit, X, y)) == (0, 0)
    assert weights_of(pickle.loads(pickle.dumps(fit))) == weights_of(fit)


@pytest.mark.parametrize("budget", [0, 1, 7, 150])
@pytest.mark.parametrize("kind", [Perceptron, PocketPerceptron])
def test_the_budget_of_updates_is_for_all_partitions_together(kind, budget):
    X, y = planted(300, 4, noise=0.1)
    fit = kind(max_updates=budget).fit(*spread([100, 50, 150], X, y))
    assert (fit.n_updates_, fit.stop_reason_) == (budget, "max_updates")
    assert fit.n_errors_ == errors_of(fit, X, y)


def test_the_pocket_beats_the_weights_of_every_round():
    X, y = planted(600, 4, noise=0.1)
    path, _, _ = mixing(cut([200] * 3, X, y), 40)
    fewest = min(int((y * (X @ w[1:] + w[0]) <= 0).sum()) for w in path)
    fit = PocketPerceptron(order="cyclic", max_iter=40).fit(*spread([200] * 3, X, y))
    assert errors_of(fit, X, y) == fit.n_errors_ <= fewest
    assert fit.last_coef_.tolist() == [path[-1][1:]]


def test_the_pocket_goes_by_weight():
    X, y = planted(400, 2, noise=0.25)
    plain, tilted = (
        PocketPerceptron(max_iter=6, class_weight=weights).fit(*spread([100, 300], X, y))
        for weights in (None, {1: 1, -1: 50})
    )
    assert (plain.predict(X) > 0).mean() > 0.4
    assert (tilted.predict(X) > 0).mean() < 0.1


def test_fewest_returns_a_separator_where_mixing_is_hopeless():
    X, y = planted(2000, 5)
    X[:, 0] += 1e6
    fit = FewestErrorsPerceptron().fit(*spread([500] * 4, X, y))
    assert (fit.stop_reason_, fit.separable_, errors_of(fit, X, y)) == ("separator", True, 0)
    assert fit.n_iter_ == 20


def test_fewest_spends_a_budget_that_was_named():
    fit = FewestErrorsPerceptron(max_iter=25).fit(
        *spread([1, 1], np.array([[1e6], [1e6 + 1]]), np.arange(2))
    )
    assert (fit.stop_reason_, fit.n_iter_) == ("separator", 25)
    named = FewestErrorsPerceptron(max_iter=1000).fit(
        *spread([1, 1], np.array([[5.0], [6]]), np.arange(2))
    )
    assert named.stop_reason_ == "converged" and named.n_iter_ > 20


@pytest.mark.parametrize("rows", [500, 150_000])
def test_fewest_comes_near_one_machine_on_noisy_data_sorted_by_class(rows):
    X, y = planted(rows, 4, noise=0.1)
    X, y = X[np.argsort(y)] * [1, 10, 100, 1] + 3, np.sort(y)
    here = FewestErrorsPerceptron(effort=0.1).fit(X, y)
    there = FewestErrorsPerceptron(effort=0.1).fit(*spread([rows // 4] * 4, X, y))
    assert (there.stop_reason_, there.separable_) == ("search", False)
    assert errors_of(there, X, y) == there.n_errors_ <= here.n_errors_ * 1.005 + 1


@pytest.mark.parametrize(
    "estimator",
    [
        Perceptron(),
        Perceptron(multiclass="joint", order="shuffle"),
        AveragedPerceptron(multiclass="joint", max_iter=100),
        PocketPerceptron(class_weight="balanced"),
        FewestErrorsPerceptron(),
    ],
    ids=repr,
)
def test_three_classes_that_no_partition_has_all_of(estimator):
    X, codes = three_blobs(apart=9.0)
    y = np.array(["ant", "bee", "cicada"])[codes]
    fit = estimator.fit(*spread([80, 120, 100], X, y))
    assert fit.classes_.tolist() == ["ant", "bee", "cicada"]
    assert fit.n_errors_ == 0
    assert (fit.predict(X) == y).all()


def test_fewest_on_three_classes_that_overlap():
    X, y = three_blobs(apart=2.0)
    here = FewestErrorsPerceptron(effort=0.02, multiclass="ovr").fit(X, y)
    there = FewestErrorsPerceptron(effort=0.02, multiclass="ovr").fit(*spread([150, 150], X, y))
    assert there.separable_ == [False] * 3
    assert (there.predict(X) != y).sum() == there.n_errors_ <= here.n_errors_ + 6


def test_balanced_weights_come_from_all_partitions():
    X, y = planted(100, 3, noise=0.2)
    X, y = X[np.argsort(y)], np.sort(y)
    by_class = {label: len(y) / (2 * (y == label).sum()) for label in (-1, 1)}
    fits = [
        Perceptron(max_iter=3, class_weight=weights).fit(*spread([20, 80], X, y))
        for weights in ("balanced", by_class)
    ]
    assert weights_of(fits[0]) == weights_of(fits[1])


def test_a_partition_of_no_weight_is_left_out():
    X, y = planted(90, 3, noise=0.2)
    weights = np.repeat([1.0, 0.0, 1.0], 30)
    kept = weights > 0
    with_it = Perceptron(max_iter=3).fit(*spread([30] * 3, X, y, weights))
    without = Perceptron(max_iter=3).fit(*spread([30] * 2, X[kept], y[kept]))
    assert (weights_of(with_it), with_it.n_errors_) == (weights_of(without), without.n_errors_)
    with pytest.raises(InputError, match="all zero"):
        Perceptron().fit(*spread([30] * 3, X, y), sample_weight=0)


@pytest.mark.parametrize("kind", [Perceptron, AveragedPerceptron])
def test_a_warm_start_goes_on_exactly(kind):
    data = spread([50, 70], *planted(120, 3, noise=0.2))
    twice = kind(max_iter=2, order="shuffle", warm_start=True).fit(*data).fit(*data)
    assert weights_of(twice) == weights_of(kind(max_iter=4, order="shuffle").fit(*data))


def test_starting_weights():
    X, y = planted(100, 3, gap=0.2)
    right = Perceptron().fit(X, y)
    start = {"coef_init": right.coef_, "intercept_init": right.intercept_}
    fit = Perceptron().fit(*spread([50, 50], X, y), **start)
    assert (fit.n_updates_, weights_of(fit)) == (0, weights_of(right))


def test_storage_does_not_show():
    X, y = planted(120, 6, noise=0.1)
    X = (X * (np.abs(X) > 0.7)).astype(np.float32)
    lazy, labels = spread([40] * 3, X, y)
    forms = [lazy, lazy.astype(float), lazy.rechunk({1: 2}), lazy.map_blocks(sparse.csr_matrix)]
    fits = [weights_of(Perceptron(max_iter=3).fit(form, labels)) for form in forms]
    assert fits == fits[:1] * 4


@pytest.mark.parametrize(
    "estimator",
    [
        KernelPerceptron(),
        Perceptron(trace=True),
        Perceptron(order="first-mistake"),
        PocketPerceptron(patience=5),
        FewestErrorsPerceptron(init="least-squares"),
    ],
    ids=repr,
)
def test_what_cannot_work_is_refused(estimator):
    with pytest.raises(InputError, match="not available on a cluster"):
        estimator.fit(da.ones((4, 2)), da.arange(4) % 2)


def test_partial_fit_does_not_gather():
    with pytest.raises(InputError, match="warm_start"):
        Perceptron().partial_fit(da.ones((4, 2)), da.arange(4) % 2, classes=[0, 1])


def test_overflow_is_an_error():
    X, y = planted(40, 2, noise=0.3)
    with pytest.raises(InputError, match="overflow"):
        Perceptron().fit(*spread([20, 20], X * 1e200, y))


@pytest.mark.parametrize("rows", [2000, 60_000])
def test_auto_is_as_accurate_as_one_machine_on_noisy_data_sorted_by_class(rows):
    X, y = planted(rows + 20_000, 4, noise=0.1)
    (X, new), (y, labels) = np.split(X * [1, 10, 100, 1] + 3, [rows]), np.split(y, [rows])
    here = AutoPerceptron().fit(X, y)
    there = AutoPerceptron().fit(*spread([rows // 4] * 4, X[np.argsort(y)], np.sort(y)))
    assert there.score(new, labels) > here.score(new, labels) - 0.005
    assert there.separable_ is False and there.n_errors_ == errors_of(there, X, y)
    assert (
        there.predict_proba(da.from_array(new)).compute().tolist()
        == there.predict_proba(new).tolist()
    )
