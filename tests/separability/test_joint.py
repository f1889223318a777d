"""One weight vector for each class, against linear programs in exact fractions."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from separability_reference import (
    assert_saves_and_verifies,
    has_finite_fit,
    is_separable,
    signed_rows,
)

from plakit import check_separability

pytestmark = pytest.mark.filterwarnings("error")


def differences(X, y, x0):
    """For each row and other class: what its own class's score leads that class's by."""
    classes = sorted(set(y))
    return [
        [value * (int(c == own) - int(c == other)) for c in classes for value in row]
        for row, own in zip(signed_rows(X, [1] * len(y), x0), y, strict=True)
        for other in classes
        if other != own
    ]


@pytest.mark.parametrize("count", [100, pytest.param(2000, marks=pytest.mark.slow)])
def test_tiny_degenerate_tables(count, tmp_path):
    rng, seen = np.random.default_rng(count), set()
    for _ in range(count):
        n, k, intercept = rng.integers(4, 14), rng.integers(3, 5), rng.random() < 0.8
        X = rng.integers(-2, 3, (n, rng.integers(1, 3)))
        scores = X @ rng.integers(-2, 3, (X.shape[1], k)) + rng.integers(-1, 2, k)
        y = np.argmax(scores + rng.choice([0.1, 2, 50]) * rng.random((n, k)), axis=1)
        X = np.column_stack([X, X.sum(axis=1)] if rng.random() < 0.2 else [X]) / 10
        if len(set(y)) < 3:
            continue
        verdict = check_separability(sparse.csr_array(X) if rng.random() < 0.3 else X, y, intercept)
        z = differences(X, y, float(intercept))
        assert (verdict.jointly_separable, verdict.finite_fit) == (
            is_separable(z),
            has_finite_fit(z),
        )
        assert_saves_and_verifies(verdict, X, y, tmp_path)
        assert "ointly separable" in str(verdict)
        seen.add((verdict.jointly_separable, verdict.finite_fit))
    assert len(seen) == 3


def test_classes_in_a_row_are_jointly_separable(pla):
    path = Path(__file__).parents[1] / "faults/multiclass.csv"
    fields = json.loads(pla("check", path, "--json", "--certificate", "proof.json").stdout)
    assert (fields["separable"], fields["jointly_separable"]) == (False, True)
    assert "Jointly separable" in pla("verify", "proof.json", path).stdout


def test_two_groups_of_classes_leave_no_finite_fit():
    text = str(check_separability(np.c_[[1, 2, 3, 4, 11, 12, 13, 14]], [*"ababcdcd"]))
    assert 'no finite solution, because "a" and "b" are separated from "c" and "d"' in text
    assert text.count("logistic") == 1


def test_classes_that_are_separable_in_pairs_only(tmp_path):
    """Three blades of a pinwheel: no pair overlaps, yet no three vectors get them all right."""
    X = [[1, 0], [30, 0], [9, 1], [-20, 30], [0, 9], [0, -20]]
    y = [*"aabbcc"]
    verdict, z = check_separability(X, y), differences(X, y, 1.0)
    assert (verdict.jointly_separable, verdict.finite_fit) == (False, True)
    assert (is_separable(z), has_finite_fit(z)) == (False, True)
    assert verdict.joint.separable.steps[0].classes == verdict.joint.finite.steps[0].classes == []
    assert_saves_and_verifies(verdict, X, y, tmp_path)


def test_many_rows_are_decided_on_a_few(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((20_000, 3))
    y = np.argmax(X @ rng.standard_normal((3, 4)), axis=1)
    verdict = check_separability(X, y)
    assert verdict.jointly_separable
    assert len(verdict.joint.separable.steps[0].rows) < 5000
    assert_saves_and_verifies(verdict, X, y, tmp_path)
    short = check_separability(X, y, work_limit=1e8)
    assert short.jointly_separable is None
    assert "undecided" in str(short)
    assert_saves_and_verifies(short, X, y, tmp_path)
