import tracemalloc

import numpy as np
import pytest
import reference
from samples import any_row_weights, any_settings, for_reference
from scipy import sparse
from scipy.sparse import csr_array
from sklearn.datasets import make_circles
from sklearn.metrics.pairwise import pairwise_kernels

from plakit import InputError, KernelPerceptron, Perceptron
from plakit.learn.kernel_machine import Kernel, Similarities


@pytest.mark.parametrize("voting", ["last", "average", "vote"])
@pytest.mark.parametrize("classes", [2, 3])
def test_against_the_reference(voting, classes):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X, new = rng.standard_normal((25, 3)), rng.standard_normal((6, 3))
        codes = np.arange(25) % classes
        labels = (2 * codes - 1 if classes == 2 else codes).tolist()
        settings, row_weights = any_settings(rng), any_row_weights(rng, 25)
        kernel = {"gamma": 0.4, "degree": int(rng.integers(1, 6)), "coef0": 0.5}
        name, x0 = ["linear", "poly", "rbf"][seed % 3], settings["intercept_scaling"]
        seen, unseen = (
            pairwise_kernels(a, X, name, filter_params=True, **kernel) for a in (X, new)
        )
        history = reference.perceptron(
            X,
            labels,
            vectors=1 if classes == 2 else classes,
            row_weights=row_weights,
            similarities=seen.tolist(),
            **for_reference(settings),
        )
        fitted = KernelPerceptron(
            **settings,
            **kernel,
            kernel=name,
            voting=voting,
            multiclass="joint",
            trace=True,
            cache_size=[200, 3 * 25 * 8 / 2**20][seed % 2],
        ).fit(sparse.csr_array(X) if seed % 5 == 0 else X, labels, row_weights)
        assert fitted.trace_.rows.tolist() == history.rows
        assert fitted.support_.tolist() == sorted(set(history.rows))

        visits = history.after_visit + history.weights[-1:] * 25 * (fitted.n_iter_ - history.passes)
        scores = np.array(visits) @ np.vstack([np.full(6, x0), unseen.T])
        if voting == "last":
            expected = scores[-1]
        elif voting == "average":
            expected = scores.mean(axis=0)
        elif classes == 2:
            expected = np.sign(scores).mean(axis=0)
        else:
            cast = np.any(visits, axis=(1, 2))[:, None, None]
            expected = (cast & (scores.argmax(axis=1)[:, None] == np.arange(3)[:, None])).mean(
                axis=0
            )
        found = fitted.decision_function(new)
        np.testing.assert_allclose(found, expected.T.reshape(found.shape), rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("voting", ["last", "average", "vote"])
def test_xor_and_circles_end_with_no_error(voting):
    xor = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
    circles = [make_circles(300, noise=0.05, factor=0.5, random_state=seed) for seed in range(5)]
    for X, y in [xor, *circles]:
        fitted = KernelPerceptron(voting=voting).fit(X, y)
        assert fitted.converged_
        assert np.array_equal(fitted.predict(X), y)


def test_a_linear_kernel_is_the_plain_perceptron():
    rng = np.random.default_rng(0)
    X, y = rng.integers(-5, 6, (60, 4)), rng.integers(3, size=60)
    settings = {"order": "shuffle", "max_iter": 7, "multiclass": "ovr"}
    kernel = KernelPerceptron(kernel="linear", voting="last", **settings).fit(X, y)
    plain = Perceptron(**settings).fit(X, y)
    assert np.array_equal(kernel.decision_function(X), plain.decision_function(X))
    assert kernel.n_errors_ == plain.n_errors_


def test_rbf_ignores_a_large_offset():
    X, y = make_circles(100, noise=0.05, factor=0.5, random_state=0)
    assert KernelPerceptron(gamma=2).fit(X + 1.7e9, y).score(X + 1.7e9, y) == 1


def test_memory_stays_near_the_cache_size():
    X, y = make_circles(6000, noise=0.2, random_state=0)
    KernelPerceptron(max_iter=1).fit(X[:50], y[:50])
    tracemalloc.start()
    KernelPerceptron(max_iter=1, cache_size=4).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 * 8 / 8


def test_overflow_is_an_error():
    with pytest.raises(InputError, match="overflow"):
        KernelPerceptron(kernel="poly", gamma=1, degree=9).fit([[1e60], [2e60]], [0, 1])


@pytest.mark.parametrize("voting", ["last", "vote", "average"])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_neither_storage_nor_batch_size_changes_a_bit(kernel, voting):
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X = rng.integers(-4, 5, (rng.integers(4, 24), rng.integers(1, 6))) / 10
        y = rng.permutation(np.arange(len(X)) % (2 + seed % 2))
        fitted, from_sparse = (
            KernelPerceptron(kernel=kernel, voting=voting, ties="negative").fit(rows, y)
            for rows in (X, csr_array(X))
        )
        scores = fitted.decision_function(X).tolist()
        for model in (fitted, from_sparse):
            assert model.decision_function(csr_array(X)).tolist() == scores
            assert [model.decision_function([x])[0].tolist() for x in X] == scores
        assert fitted.n_errors_ == np.count_nonzero(fitted.predict(X) != y)
        assert fitted.stop_reason_ != "converged" or not fitted.n_errors_


def test_products_are_summed_in_column_order():
    rng = np.random.default_rng(0)
    for n, size, d in [(1, 1, 1), (7, 17, 5), (10, 40, 33)]:
        rows, batch = (rng.normal(size=(k, d)) * (rng.random((k, d)) < 0.7) for k in (n, size))
        expected = [[reference.score([0, *a], b, 0) for b in rows] for a in batch]
        for stored in (rows, csr_array(rows)):
            assert Similarities(Kernel("linear", 1, 1, 0), stored).to(batch).tolist() == expected
