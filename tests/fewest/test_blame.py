from fractions import Fraction

import numpy as np
import pytest
from fewest_reference import brute_force, flipped_data, grid_data, noisy_data
from scipy import sparse

from plakit.core.matrix import as_matrix
from plakit.learn.blame import find_blame


def checked_blame(X, signs, x0=1.0, storage=np.asarray):
    """Find the blame, and check each of its claims in exact arithmetic."""
    blame = find_blame(as_matrix(storage(X)), signs, x0, effort=0.2)
    exact = np.array([[Fraction(repr(value)) for value in row] for row in X.tolist()])
    rows = np.column_stack([np.full(len(X), Fraction(x0 != 0)), exact]) * signs[:, None].tolist()
    plane = [Fraction(repr(v)) if isinstance(v, float) else v for v in blame.rest.separator]
    assert all(score > 0 for score in np.delete(rows, blame.rows, axis=0) @ plane)
    for witness in blame.witnesses:
        assert min(witness.weights) > 0
        assert not any(witness.weights @ rows[witness.rows])
        assert witness.signs.tolist() == signs[witness.rows].tolist()
    used = [row for witness in blame.witnesses for row in witness.rows]
    assert len(used) == len(set(used))
    assert blame.optimal == (len(blame.rows) == blame.lower_bound)
    return blame


@pytest.mark.parametrize("x0", [1.0, 0.0])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_tiny_sets_equal_brute_force(x0, storage):
    for seed in range(12):
        X, signs = grid_data(seed, 5 + seed, 1 + seed % 3, 2)
        blame = checked_blame(X, signs, x0, storage)
        assert blame.lower_bound == len(blame.rows) == brute_force(X, signs, fit_intercept=x0 != 0)


def test_a_few_flipped_labels_are_found_and_proved_fewest():
    blame = checked_blame(*flipped_data(0, 600, 3, flips=6))
    assert (blame.rows.tolist(), blame.optimal) == (list(range(6)), True)


def test_heavy_overlap_is_not_called_optimal():
    blame = checked_blame(*noisy_data(1, 200, 12, noise=3))
    assert 10 < blame.lower_bound < len(blame.rows)


def test_separable_data_has_no_blame():
    blame = checked_blame(*flipped_data(2, 50, 3, flips=0))
    assert (len(blame.rows), blame.lower_bound, blame.optimal) == (0, 0, True)


def test_numbers_mean_what_was_typed():
    X = np.array([[0.1, 0.3], [0.3, 0.9], [0.2, 0.6]])
    assert len(checked_blame(X, np.int8([1, 1, -1])).rows) == 1


def test_a_gap_too_fine_for_the_search_is_not_blamed():
    X = np.array([[0.0], [1.0], [1 + 1e-15], [2.0], [3.0], [4.0], [3.5]])
    blame = checked_blame(X, np.int8([-1, -1, 1, 1, 1, 1, -1]))
    assert (blame.rows.tolist(), blame.optimal) == ([6], True)


def test_many_opposite_twins_are_all_counted():
    X = np.arange(3000.0)[:, None] % 3
    blame = checked_blame(X, np.where(np.arange(3000) < 900, -1, 1).astype(np.int8))
    assert (len(blame.rows), blame.optimal) == (900, True)
