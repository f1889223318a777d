"""Skipping rows, interpreting loops and using threads change nothing but the time."""

import tracemalloc

import numpy as np
import pytest
from samples import ORDERS, any_settings, storages, tie_prone, weights_of
from scipy import sparse

from plakit import AveragedPerceptron, InputError, Perceptron, PocketPerceptron
from plakit.core.matrix import scores
from plakit.learn import coarse, pocket, shortcuts
from plakit.learn.screen import Screen
from plakit.loops.backend.jit import Loop


def nearly_touching(seed):
    """Separable by a thin margin, so that PLA takes hundreds of passes."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(3000, 9000), rng.integers(2, 12)
    X = rng.standard_normal((n, d))
    X = X.round(1) if seed % 2 else X
    return X, X @ rng.standard_normal(d) > 0.3


@pytest.mark.parametrize("seed", range(12))
def test_skipping_rows_keeps_the_updates(seed, monkeypatch):
    X, y = nearly_touching(seed)
    kind = AveragedPerceptron if seed % 3 == 0 else Perceptron
    settings = {"order": "cyclic", "max_iter": 300, "trace": True}
    settings["ties"] = ["mistake", "negative", "positive"][seed % 3]
    settings["max_updates"] = 4000 if seed % 4 == 3 else None
    X = sparse.csr_array(X) if seed % 5 == 0 else X

    listed = []
    visit = Screen._visit
    monkeypatch.setattr(
        Screen, "_visit", lambda self, rows: (listed.append(len(rows)), visit(self, rows))
    )
    screened = kind(**settings).fit(X, y)
    assert any(listed) or screened.trace_.passes[-1] < 30
    monkeypatch.setattr("plakit.learn.screen._FEWEST_PASSES", 10**9)
    plain = kind(**settings).fit(X, y)

    assert weights_of(screened) == weights_of(plain)
    assert (screened.n_iter_, screened.stop_reason_) == (plain.n_iter_, plain.stop_reason_)
    assert np.array_equal(screened.trace_.rows, plain.trace_.rows)
    assert np.array_equal(screened.trace_.passes, plain.trace_.passes)


def test_interpreted_loops_give_the_compiled_bits(monkeypatch):
    def fits():
        for seed in range(25):
            rng = np.random.default_rng(seed)
            X, y = tie_prone(rng, classes=2 + seed % 2, most_rows=12)
            kind = [Perceptron, AveragedPerceptron][seed % 3 == 0]
            for form in [*storages(X)[:2], X.astype(np.float32)]:
                fitted = kind(**any_settings(np.random.default_rng(seed)), multiclass="joint")
                fitted.fit(form, y)
                yield weights_of(fitted), fitted.n_errors_, fitted.decision_function(form).tolist()

    compiled = list(fits())
    monkeypatch.setattr(Loop, "sized", lambda self, work: self.interpret)
    assert list(fits()) == compiled


@pytest.mark.parametrize("order", ORDERS)
def test_threads_and_storage_on_data_of_many_blocks(order):
    rng = np.random.default_rng(3)
    X = rng.integers(-3, 4, (60_000, 40)) / 10
    y = (X[:, :3] + rng.normal(0, 0.1, (len(X), 3))).argmax(axis=1)
    fits = [
        Perceptron(order=order, max_iter=2, n_jobs=n_jobs).fit(form, y)
        for n_jobs, form in [(1, X), (3, X), (2, sparse.csr_array(X)), (2, np.asfortranarray(X))]
    ]
    assert len({str((weights_of(fitted), fitted.n_errors_)) for fitted in fits}) == 1


def test_scores_are_summed_in_column_order():
    rng = np.random.default_rng(0)
    for n in (1, 3, 4, 9, 1030):
        X, coef = rng.integers(-9, 10, (n, 13)) / 10, rng.integers(-9, 10, (3, 13)) / 10
        expected = np.cumsum(X[:, None] * coef, axis=2)[..., -1] + [0.1, 0.2, 0.3]
        for form in [*storages(X), np.asfortranarray(X)]:
            assert np.array_equal(scores(form, coef, [0.1, 0.2, 0.3]), expected)


@pytest.mark.parametrize("ties", ["mistake", "negative", "positive"])
@pytest.mark.parametrize(("columns", "classes"), [(3, 4), (8, 5), (17, 7), (40, 9)])
def test_groups_of_classes_and_of_entries_keep_the_joint_updates(columns, classes, ties):
    rng = np.random.default_rng(columns)
    X, y = rng.integers(-2, 3, (300, columns)).astype(float), np.arange(300) % classes
    rows, w = np.column_stack([X, np.ones(300)]), np.zeros((classes, columns + 1))
    for x, label in [*zip(rows, y, strict=True)] * 3:
        ranked = sorted(range(classes), key=lambda c: (w[c] @ x, c if ties == "positive" else -c))
        rival = [c for c in ranked if c != label][-1]
        if ranked[-1] != label or (ties == "mistake" and w[rival] @ x == w[label] @ x):
            w[label], w[rival] = w[label] + x, w[rival] - x
    for form in (X, sparse.csr_array(X)):
        fitted = Perceptron(multiclass="joint", max_iter=3, ties=ties).fit(form, y)
        assert np.array_equal(np.column_stack([fitted.coef_, fitted.intercept_]), w)


@pytest.mark.parametrize("seed", range(8))
def test_coarse_rows_keep_the_pocket(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((601, 16 + seed)) * [1, 1e-3, 50][seed % 3]
    X = X.round(1) if seed == 3 else X
    y = (X @ rng.standard_normal(X.shape[1]) > 0) ^ (rng.random(601) < 0.15)
    weights = rng.integers(3, size=601) if seed % 2 else None
    settings = {"max_updates": 3000, "trace": seed > 5, "intercept_scaling": X.std()}
    plain = PocketPerceptron(**settings).fit(X, y, weights)

    answers, rule_out = [], coarse.CoarseRows.rule_out

    def recorded(*given):
        answers.append(answer := rule_out(*given))
        return answer

    monkeypatch.setattr(coarse.CoarseRows, "rule_out", recorded)
    monkeypatch.setattr(coarse, "FEWEST_ENTRIES", 0)
    monkeypatch.setattr(pocket, "_SPAN_WORK", 1 << 21)
    quick = PocketPerceptron(**settings).fit(X, y, weights)
    assert any(answers)
    assert (weights_of(quick), quick.n_errors_) == (weights_of(plain), plain.n_errors_)


def test_pocket_on_a_very_wide_sparse_matrix():
    X, y = tie_prone(np.random.default_rng(5))
    narrow = sparse.csr_array(X)
    wide = sparse.csr_array((narrow.data, narrow.indices * 1000, narrow.indptr), (len(X), 10**5))
    fitted, expected = (PocketPerceptron(max_updates=300).fit(form, y) for form in (wide, X))
    assert fitted.coef_[0, ::1000][: X.shape[1]].tolist() == expected.coef_[0].tolist()
    assert np.count_nonzero(fitted.coef_) == np.count_nonzero(expected.coef_)


@pytest.mark.parametrize("order", ["random-cycle", "random"])
def test_random_orders_are_uniform(order):
    X, y = np.eye(4), [0, 1, 0, 1]
    settings = {"order": order, "max_updates": 2, "fit_intercept": False, "trace": True}
    pairs = [
        Perceptron(**settings, random_state=s).fit(X, y).trace_.rows @ [4, 1] for s in range(1200)
    ]
    counts = np.unique(pairs, return_counts=True)[1]
    assert len(counts) == 12
    assert ((counts - 100) ** 2 / 100).sum() < 31.3  # chi-squared, 11 degrees, one in a thousand


@pytest.mark.parametrize("seed", range(6))
def test_a_table_of_products_keeps_the_updates(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X = (rng.integers(-3, 4, (40, 30)) / 10).astype([np.float64, np.float32][seed % 2])
    X[20:] = X[:20]  # twins, some with opposite labels, so that the run goes on
    y, order = rng.integers(2, size=40), ORDERS[seed % 4]
    plain = Perceptron(order=order, max_iter=3000).fit(X, y)
    used = spy(monkeypatch, "_refreshed_table")
    monkeypatch.setattr(shortcuts, "TABLE_VISITS", 1)
    tabled = Perceptron(order=order, max_iter=3000).fit(X, y)
    assert used
    assert (weights_of(tabled), tabled.n_updates_) == (weights_of(plain), plain.n_updates_)


@pytest.mark.parametrize("seed", range(24))
def test_a_sketch_keeps_the_updates(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((1500, rng.integers(56, 80)))
    X = [X, X.round(1), (X > 0) * 1e-40, X * 10.0 ** rng.integers(-3, 3, X.shape[1])][seed % 4]
    scores = X @ rng.standard_normal(X.shape[1])
    y = (scores > np.median(scores)) ^ (rng.random(len(X)) < 0.03)
    x0 = np.abs(X[1]).max()
    X[0, 0] *= 1e3 if seed % 5 == 0 else 1  # an outlier leaves the other entries few levels
    settings = {"order": ORDERS[seed // 6], "max_iter": 60, "eta0": 0.3, "trace": True}
    settings |= {"intercept_scaling": x0, "margin": seed % 3 * x0**2 / 200}
    weights = rng.random(len(X)) * 3 if seed % 2 else None
    plain = Perceptron(**settings).fit(X, y, weights)
    used = spy(monkeypatch, "_new_sketch")
    monkeypatch.setattr(shortcuts, "SKETCH_BYTES", 0)
    sketched = Perceptron(**settings).fit(X, y, weights)
    assert used or plain.n_updates_ > 0.25 * 60 * len(X)
    assert weights_of(sketched) == weights_of(plain)
    assert np.array_equal(sketched.trace_.rows, plain.trace_.rows)


def spy(monkeypatch, name):
    calls, method = [], getattr(shortcuts.Shortcuts, name)
    monkeypatch.setattr(shortcuts.Shortcuts, name, lambda self: calls.append(1) or method(self))
    return calls


def test_a_sketch_is_a_quarter_of_the_rows_and_is_not_made_without_room(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((70_000, 64))
    y = (X[:, 0] > 0) ^ (rng.random(len(X)) < 0.03)

    def extra_memory():
        tracemalloc.start()
        Perceptron(max_iter=12).fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return (peak - 24 * len(X)) / X.nbytes

    Perceptron(max_iter=12).fit(X, y)
    assert 0.2 < extra_memory() < 0.25
    monkeypatch.setattr("plakit.support.memory.fits_in_memory", lambda size: False)
    assert extra_memory() < 0.01


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("columns", [3, 21])
def test_predictions_of_many_rows_are_the_signs_of_the_exact_scores(dtype, columns):
    rng = np.random.default_rng(columns)
    X = (rng.integers(-3, 4, (2_200_000 // columns, columns)) / 10).astype(dtype)
    fitted = Perceptron(max_iter=1).fit(X[:50], rng.integers(2, size=50))
    fitted.coef_, fitted.intercept_ = rng.integers(1, 4, (1, columns)) / 10, np.zeros(1)
    exact = fitted.decision_function(X)
    assert np.array_equal(fitted.predict(X), exact > 0)
    assert np.array_equal(fitted.set_params(ties="positive").predict(X), exact >= 0)
    X[-2, 1] = np.nan
    with pytest.raises(InputError, match=f"row {len(X) - 2}"):
        fitted.predict(X)
