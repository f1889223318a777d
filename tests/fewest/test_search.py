from contextlib import nullcontext

import numpy as np
import pytest
from fewest_reference import brute_force, flipped_data, grid_data, margins_of, noisy_data
from scipy import sparse

from plakit.core.matrix import as_matrix
from plakit.fewest import fewest_errors, passes, schedules
from plakit.fewest.proof import Proof
from plakit.separability.decision import decide
from plakit.support import progress


def errors_of(X, signs, weights=None, effort=0.1, **settings):
    """Search, and check the reported count against the raw data."""
    found = fewest_errors(as_matrix(X), signs, weights, effort=effort, **settings)
    wrong = (margins_of(X, signs, found) <= 0) & (signs != 0)
    assert found.errors == pytest.approx(wrong.sum() if weights is None else weights @ wrong)
    return found.errors


@pytest.fixture(params=["proof", "walk"])
def either_method(request, monkeypatch):
    if request.param == "walk":
        monkeypatch.setattr(Proof, "run", lambda *arguments: None)


@pytest.fixture
def small_samples(monkeypatch):
    """Make a few thousand rows too many for one sample, and for one block."""
    monkeypatch.setattr(passes, "SAMPLE_ENTRIES", 2500 * 16)
    monkeypatch.setattr(passes, "BLOCK_ENTRIES", 5000)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("columns", "span"), [(1, 3), (2, 1), (2, 3), (2, 50), (3, 1), (3, 20)])
def test_tiny_sets_equal_brute_force(either_method, columns, span, fit_intercept):
    for seed in range(10):
        X, signs = grid_data(seed, 4 + seed, columns, span)
        weights = np.random.default_rng(seed).uniform(0.1, 5, len(X)) if seed % 2 else None
        expected = brute_force(X, signs, weights, fit_intercept)
        found = errors_of(X, signs, weights, effort=1, x0=float(fit_intercept))
        assert found == pytest.approx(expected), seed


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X * [1e-12, 1e9, 0.1],
        lambda X: X * [1e-200, 1e200, 1],
        lambda X: X + np.array([1.7e9, 0, -1e6]),
        lambda X: np.column_stack([X, X[:, 0], X[:, 1] - 3 * X[:, 2], 0 * X, 7 + 0 * X]),
        lambda X: X @ [[1, 1, 1], [0, 1e-5, 0], [0, 0, 1e-4]],
        lambda X: X.astype(np.float32),
        sparse.csr_array,
    ],
    ids=["units", "vast units", "timestamps", "redundant", "skewed", "float32", "sparse"],
)
def test_the_count_does_not_depend_on_how_columns_are_written(either_method, change):
    for seed in range(3):
        X, signs = grid_data(seed, 16, 3, 4)
        assert errors_of(change(X), signs, effort=1) == brute_force(X, signs)


def test_timestamps_in_every_column():
    for seed in range(150):
        X, signs = grid_data(seed, 12, 1 + seed % 3, 2)
        assert errors_of(X + 1.7e9, signs) == brute_force(X, signs), seed


def test_a_larger_set_is_as_good_in_other_units_and_with_a_wild_value():
    X, signs = noisy_data(0, 300, 6)
    X = X.round(2)
    plain = errors_of(X, signs)
    assert errors_of(X * [1e-6, 1, 1e7, 1, 3600, 1] + [0, 0, 0, 0, 1.7e9, -40], signs) == plain
    wild = np.vstack([X, [1e15, 0, 0, 0, 0, 0]])
    assert errors_of(wild, np.append(signs, np.int8(1))) == plain


@pytest.mark.parametrize(
    ("X", "signs", "fit_intercept", "expected"),
    [
        ([[0, 0]] * 5, [1, 1, -1, 1, -1], True, 2),
        ([[0, 0]] * 3, [1, 1, -1], False, 3),
        ([[3, 4]] * 4, [1, -1, 1, -1], True, 2),
        ([[1, 0], [1, 0], [0, 1], [0, 1]], [1, -1, 1, -1], False, 2),
        ([[1, 0], [1, 0], [0, 1], [0, 0]], [1, -1, 1, 1], False, 2),
        ([[1], [2], [3]], [1, 1, 1], True, 0),
        ([[1], [2]], [0, 0], True, 0),
    ],
)
def test_rows_that_cancel_or_say_nothing(X, signs, fit_intercept, expected):
    assert errors_of(np.array(X, float), np.int8(signs), x0=float(fit_intercept)) == expected


def test_weights_are_repeats_and_zero_leaves_a_row_out():
    X, signs = noisy_data(1, 120, 4)
    repeats = np.random.default_rng(0).integers(0, 4, len(X))
    repeated = errors_of(X.repeat(repeats, axis=0), signs.repeat(repeats))
    assert errors_of(X, signs, repeats.astype(float)) == repeated
    assert errors_of(X, signs, repeats * 1e-30) * 1e30 == pytest.approx(repeated)


def test_a_heavy_class_is_never_wrong():
    X, signs = noisy_data(2, 300, 6)
    found = fewest_errors(X, signs, np.where(signs > 0, 1000.0, 1.0), effort=0.1)
    assert margins_of(X, signs, found)[signs > 0].min() > 0
    assert found.errors < 0.6 * np.count_nonzero(signs < 0)


@pytest.mark.parametrize(("rows", "columns"), [(400, 8), (6000, 4), (700, 170)])
def test_the_result_is_the_same_for_any_n_jobs(small_samples, rows, columns):
    X, signs = noisy_data(3, rows, columns, noise=1)
    one, three = (fewest_errors(X, signs, effort=0.05, n_jobs=jobs) for jobs in (1, 3))
    assert (one.intercept, one.coef.tolist()) == (three.intercept, three.coef.tolist())


@pytest.mark.parametrize(("rows", "columns"), [(40, 2), (300, 7), (20_000, 4)])
def test_the_plane_has_the_widest_margin_on_its_right_rows(small_samples, rows, columns):
    X, signs = noisy_data(4, rows, columns)
    found = fewest_errors(X, signs, effort=0.1)
    margins = margins_of(X, signs, found)
    assert margins.all()
    margin = margins[margins > 0].min() / np.linalg.norm([found.intercept, *found.coef])
    assert margin == pytest.approx(decide(X, signs * (margins > 0), 1.0).margin, rel=1e-5)


def test_a_valley_far_from_the_convex_fit_is_found(monkeypatch):
    rng = np.random.default_rng(2)
    cluster = rng.integers(12, size=3000)
    X = 3 * rng.standard_normal((12, 3))[cluster]
    X += rng.standard_normal((3000, 3)) * rng.uniform(0.3, 1.5, 12)[cluster, None]
    signs = np.where(cluster % 2, 1, -1).astype(np.int8)
    restarted = errors_of(X, signs, prove=False)
    monkeypatch.setattr(schedules, "random_restarts", lambda *arguments: [])
    assert restarted < errors_of(X, signs, prove=False) - 20


def test_never_worse_than_the_start():
    X, signs = noisy_data(5, 600, 25)
    good = fewest_errors(X, signs, effort=0.2)
    assert errors_of(X, signs, effort=1e-9, start=(good.intercept, good.coef)) <= good.errors


def test_a_start_that_meets_the_lower_bound_is_not_searched(monkeypatch):
    monkeypatch.setattr(schedules, "Frame", None)
    X, signs = flipped_data(6, 300, 4, flips=1)
    assert errors_of(X, signs, start=(-0.2, np.full(4, 0.5)), lower_bound=1) == 1


@pytest.mark.parametrize("storage", ["memmap", "sparse"])
def test_data_larger_than_a_sample_beats_the_plane_that_made_it(small_samples, storage, tmp_path):
    X, signs = flipped_data(7, 40_000, 4, flips=2000)
    np.save(tmp_path / "X.npy", X + np.array([0, 1.7e9, 0, 0]))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert errors_of(X if storage == "memmap" else sparse.csr_array(X), signs) <= 2000


def test_a_few_heavy_rows_are_not_missed_by_the_samples(small_samples):
    X, signs = flipped_data(7, 40_000, 4, flips=2000)
    weights = np.where(np.arange(len(X)) < 3, 1e5, 1.0)
    assert errors_of(X, signs, weights) < 20_000


def test_wide_sparse_data_stays_sparse():
    """Dense, it would take 16 GB. Its only errors are ten rows repeated with the other label."""
    rng = np.random.default_rng(8)
    places = np.arange(2000).repeat(12), (1e6 * rng.random(24_000) ** 8).astype(int)
    X = sparse.csr_array((rng.random(24_000), places), shape=(2000, 10**6))
    signs = rng.choice(np.int8([-1, 1]), 2000)
    assert errors_of(sparse.vstack([X, X[:10]]), np.append(signs, -signs[:10])) == 10


def test_wide_dense_data_beats_the_plane_that_made_it():
    X, signs = flipped_data(9, 1500, 180, flips=60)
    assert errors_of(X, signs) < 60


def test_ctrl_c_returns_the_best_so_far():
    class Impatient(progress.Listener):
        def task(self, title, total):
            return nullcontext(self.advance)

        def advance(self, share):
            if share:
                raise KeyboardInterrupt

    X, signs = noisy_data(10, 500, 10)
    with progress.reporting_to(Impatient()):
        found = fewest_errors(X, signs, start=(0.0, np.ones(10)))
    assert found.interrupted
    assert found.errors == np.count_nonzero(margins_of(X, signs, found) <= 0)
    assert found.errors < np.count_nonzero(signs * X.sum(axis=1) <= 0)
