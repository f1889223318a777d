"""The fewest columns that separate, against trying every set."""

import json
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from separability_reference import assert_saves_and_verifies, is_separable, signed_rows

from plakit import check_separability

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("count", [60, pytest.param(1500, marks=pytest.mark.slow)])
def test_tiny_degenerate_tables(count, tmp_path):
    rng, sizes = np.random.default_rng(count), set()
    for _ in range(count):
        n, d, intercept = rng.integers(3, 11), rng.integers(1, 7), rng.random() < 0.8
        X = rng.integers(rng.integers(-2, 1), rng.choice([2, 3, 100]), (n, d))
        X = np.column_stack([X, X[:, 0] - X[:, -1], 0 * X[:, 0] + rng.integers(2)]) / 10
        y = X @ rng.standard_normal(d + 2) + 0.2 * rng.standard_normal(n) > 0
        y[0] = True
        verdict = check_separability(sparse.csr_array(X) if rng.random() < 0.3 else X, y, intercept)
        enough = (
            chosen
            for size in range(d + 3 if verdict.separable else 0)
            for chosen in combinations(range(d + 2), size)
            if is_separable(signed_rows(X[:, chosen], 2 * y - 1, float(intercept)))
        )
        if (smallest := next(enough, None)) is None:
            assert verdict.fewest_columns() is None
            continue
        found = verdict.fewest_columns()
        assert (len(found), found.irreducible, found.optimal) == (len(smallest), True, True)
        assert is_separable(signed_rows(X[:, found.indices], 2 * y - 1, float(intercept)))
        assert_saves_and_verifies(verdict, X, y, tmp_path)
        sizes.add(len(found))
    assert sizes >= {1, 2, 3}


def test_the_columns_that_decide_are_found_among_many(tmp_path):
    X = np.random.default_rng(0).standard_normal((3000, 40))
    y = X[:, [3, 17, 30]].sum(axis=1) > 0
    verdict = check_separability(X, y, work_limit=3e10)
    found = verdict.fewest_columns()
    assert (list(found), found.irreducible, found.optimal) == (["x4", "x18", "x31"], True, False)
    assert "smaller set may exist" in str(verdict)
    assert_saves_and_verifies(verdict, X, y, tmp_path)

    short = check_separability(X, y, work_limit=2e8)
    assert not short.fewest_columns().irreducible
    assert_saves_and_verifies(short, X, y, tmp_path)


def test_each_class_has_its_own():
    found = check_separability([[1, 0], [2, 1], [3, 0]], [*"abc"]).fewest_columns()
    assert {label: list(each) for label, each in found.items()} == {
        "a": ["x1"],
        "b": ["x2"],
        "c": ["x1"],
    }


def test_mushrooms(pla, public_data):
    path = public_data / "uci/agaricus-lepiota.data"
    options = "--label 1 --fewest-columns --json --certificate proof.json"
    found = json.loads(pla("check", path, *options.split()).stdout)["fewest_columns"]
    assert (len(found["columns"]), found["optimal"]) == (7, True)
    assert "proved to be the smallest" in pla("verify", "proof.json", path).stdout
