"""What must not change the verdict, and the paths that only larger data takes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest
from flint import fmpz_mat
from scipy import sparse
from scipy.optimize import nnls
from separability_reference import assert_proved, assert_verifies

from plakit import check_separability
from plakit.separability.decimals import meaning, whole_columns
from plakit.separability.decision import Decision
from plakit.separability.lifting import lift
from plakit.separability.nearest import NOISE, Cone
from plakit.separability.part import Part
from plakit.separability.source import RowSource
from plakit.separability.work import Budget

pytestmark = pytest.mark.filterwarnings("error")


def whole_numbers(kind, seed, rows=150, columns=5):
    """Data of a known kind."""
    rng = np.random.default_rng(seed)
    X = rng.integers(-4, 5, (rows, columns))
    scores = X[:, 0] - X[:, 1] + X[:, 2]
    coins = rng.integers(0, 2, rows).astype(bool)
    if kind == "quasi-complete":
        X[:2], scores[:2], coins[:2] = 0, 0, (False, True)
        return X, np.where(scores == 0, coins, scores > 0)
    return X, scores > 0 if kind == "complete" else coins


def typed(X, exponents):
    """Each column times a power of ten, as a user would type it."""
    return np.array([[float(f"{v}e{e}") for v, e in zip(row, exponents, strict=True)] for row in X])


def variations(X, y, rng):
    order, repeats = rng.permutation(len(y)), rng.integers(0, len(y), 50)
    shifts, exponents = rng.integers(0, 13, X.shape[1]), rng.integers(-12, 13, X.shape[1])
    yield X, y
    yield sparse.csr_array(X), y
    yield X.astype(np.float32), ~y
    yield X[order], y[order]
    yield np.vstack([X, X[repeats]]), np.append(y, y[repeats])
    yield np.column_stack([X, X @ rng.integers(-3, 4, (X.shape[1], 3)), 0 * y, 0 * y + 7]), y
    yield X + 10**shifts, y
    yield typed(X * 10**12 + 1, [-12] * X.shape[1]), y
    yield typed(X, exponents), y
    yield typed(X + 10**shifts, exponents), y


@pytest.mark.parametrize("kind", ["complete", "quasi-complete", "overlap"])
@pytest.mark.parametrize("seed", range(4))
def test_the_verdict_survives_changes_that_keep_the_geometry(kind, seed):
    for X, y in variations(*whole_numbers(kind, seed), np.random.default_rng(seed)):
        verdict = check_separability(X, y)
        assert (verdict.separable, verdict.kind) == (kind == "complete", kind)
        assert not verdict.separable or verdict.widest.settled
        assert_proved(verdict)


@dataclass
class Partitioned(RowSource):
    parts: list
    x0: float = 1.0

    def ask(self, question, *arguments):
        return [question(part, *arguments) for part in self.parts]

    def narrowed(self, change, *arguments):
        return Partitioned(self.ask(change, *arguments))


@pytest.mark.parametrize("kind", ["complete", "quasi-complete", "overlap"])
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_partitions_give_the_same_answers(kind, store):
    X, y = whole_numbers(kind, 0, rows=4000)
    X, y = X[np.argsort(y)] + 1e9, np.sort(y)  # so some parts hold one class
    signs, ends = np.where(y, 1, -1).astype(np.int8), [0, 0, 1, 900, 900, 2500, 4000]
    parts = [Part(store(X[a:b]), signs[a:b], 1.0, a) for a, b in pairwise(ends)]
    split, whole = Decision(Partitioned(parts)), check_separability(store(X), y)
    assert split.kind == whole.kind == kind
    assert split.radius == pytest.approx(whole.radius)
    if split.separable:
        assert split.margin == pytest.approx(whole.margin, rel=1e-6)
        assert split.standardised_bound == pytest.approx(whole.standardised_bound, rel=1e-4)
    else:
        assert split.overlap.split_off == whole.overlap.split_off
    split.source.whole = whole.source.whole  # only so that the proof can be checked
    assert_proved(split)


@pytest.mark.parametrize("kind", ["complete", "quasi-complete", "overlap"])
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_long_data_is_asked_in_parts(kind, store, monkeypatch):
    X, y = whole_numbers(kind, 0, rows=4000)
    whole = check_separability(store(X), y)
    expected = whole.kind, whole.coefficients
    monkeypatch.setattr("plakit.separability.source.PART_ROWS", 700)
    split = check_separability(store(X), y)
    assert (split.kind, split.coefficients) == expected
    assert_verifies(split)


def test_memory_mapped_data(tmp_path):
    X, y = whole_numbers("complete", 0, rows=50_000, columns=100)
    np.save(tmp_path / "X.npy", X.astype(np.float32))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    verdict = check_separability(mapped, y)
    assert verdict.separable
    assert np.shares_memory(verdict.source.whole.X, mapped)


@pytest.mark.parametrize("flipped", [0, 0.05])
def test_many_rows(flipped):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((20_000, 8))
    y = (X.sum(axis=1) > 0.3) ^ (rng.random(len(X)) < flipped)
    verdict = check_separability(X, y)
    assert verdict.separable == (not flipped)
    assert_verifies(verdict)


def test_one_wrong_row_among_many():
    X = np.random.default_rng(0).standard_normal((20_000, 3))
    y = X[:, 0] > 0
    y[np.argmin(np.abs(X[:, 0] - 0.01))] = False
    assert check_separability(X, y).separable is False


def test_a_column_that_is_a_rounded_sum_of_others():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 10))
    verdict = check_separability(np.column_stack([X, X[:, 0] + X[:, 1]]), rng.integers(0, 2, 2000))
    assert verdict.kind == "overlap"
    assert_proved(verdict)


def test_identical_rows_are_the_preferred_witness():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((301, 13)), rng.integers(0, 2, 301)
    X[7, 0], X[298], y[298] = 0.0, X[7], 1 - y[7]
    X[298, 0] = -0.0
    for stored in (X, sparse.csr_array(X)):
        assert check_separability(stored, y).witness.rows.tolist() == [7, 298]


@pytest.mark.parametrize("copies", [1, 3])
def test_relabelled_copies_among_many_columns(copies):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((200, 150)) * 10.0 ** rng.integers(-5, 5, 150), rng.random(200) < 0.5
    copied = [0, *range(copies)]
    verdict = check_separability(
        np.vstack([X, X[copied]]), np.append(y, ~y[copied]), work_limit=3e9
    )
    assert (verdict.kind, verdict.overlap.split_off) == ("quasi-complete", 200 - copies)
    assert_verifies(verdict)


@pytest.fixture(scope="module")
def documents():
    rng = np.random.default_rng(0)
    X = sparse.random_array((1500, 4000), density=0.004, rng=rng, format="csr")
    X.data[:] = 1
    return X, rng.integers(0, 2, 1500)


def test_wide_sparse_separable(documents):
    verdict = check_separability(*documents, work_limit=2e8)
    assert verdict.separable
    assert verdict.widest.settled
    assert_verifies(verdict)


@pytest.mark.parametrize("sources", [1, 2, 4])
def test_wide_sparse_with_one_conflict(documents, sources):
    X, y = documents
    rows = np.flatnonzero(y)[:sources]
    mean = sparse.csr_array(X[rows].sum(axis=0)[None] / sources)
    verdict = check_separability(sparse.vstack([X, mean]), np.append(y, 0), work_limit=2e9)
    assert verdict.witness.rows.tolist() == [*rows, len(y)]
    assert verdict.kind == "quasi-complete"
    assert_verifies(verdict)


def test_the_standardised_bound_is_the_bound_of_standardised_data():
    X, y = whole_numbers("complete", 0)
    X = X * [1, 1e3, 1e-3, 5, 1] + [1e6, 0, 3, 0, 0]
    standardised = check_separability((X - X.mean(axis=0)) / X.std(axis=0), y)
    estimate = check_separability(X, y).standardised_bound
    assert estimate == pytest.approx(standardised.mistake_bound, rel=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_the_cone_solver_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    rows, target = rng.standard_normal((60, 25)) + 0.3, rng.standard_normal(25)
    target /= np.linalg.norm(target)
    cone = Cone(target, len(rows), NOISE, Budget(np.inf))
    cone.offer(np.arange(60), rows)
    weights, distance = nnls(rows.T, target)
    assert cone.distance == pytest.approx(distance, abs=1e-10)
    assert cone.weights @ cone.rows == pytest.approx(weights @ rows, abs=1e-10)


@pytest.mark.parametrize(("size", "bits"), [(1, 3), (7, 1), (30, 62), (12, 300)])
def test_lifting_agrees_with_flint(size, bits):
    rng = np.random.default_rng(size)
    entries = rng.integers(-(2**61), 2**61, (size, size + 1)).astype(object) ** 5 >> (305 - bits)
    A = fmpz_mat((entries[:, :-1] + 2**bits * np.eye(size, dtype=object)).tolist())
    b = fmpz_mat(entries[:, -1:].tolist())
    assert lift(A, b) == A.solve(b).entries()


def test_whole_columns_are_the_shortest_decimals():
    rng = np.random.default_rng(0)
    for digits, exponent in np.ndindex(18, 50):
        values = typed(rng.integers(-(10**digits), 10**digits, (4, 2)), [exponent - 30, -digits])
        integers, denominators = whole_columns(values)
        for (i, j), value in np.ndenumerate(values):
            assert meaning(value) * denominators[j] == int(integers[i, j])
