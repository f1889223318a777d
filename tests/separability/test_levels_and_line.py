"""Categories with very many levels, and the widest line."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from separability_reference import assert_verifies, signed_rows, squared_margin

from plakit import check_separability
from plakit.separability import levels

pytestmark = pytest.mark.filterwarnings("error")


def with_offsets(count, numbers=1, seed=0):
    rng, n = np.random.default_rng(seed), 5 * count
    level, x = rng.integers(0, count, n), rng.standard_normal((n, numbers)).round(5)
    hot = sparse.csr_array((np.ones(n), (np.arange(n), level)), (n, count))
    return sparse.hstack([x, hot], "csr"), x.sum(axis=1) + rng.standard_normal(count)[level] > 0


@pytest.mark.parametrize("numbers", [1, 3])
def test_ten_thousand_levels_take_little_work(numbers):
    verdict = check_separability(*with_offsets(10_000, numbers), work_limit=2e9)
    assert verdict.separable
    assert verdict.widest.settled
    assert_verifies(verdict)


def test_one_wrong_label_among_many_levels():
    X, y = with_offsets(5000)
    X = sparse.vstack([X, X[:1], X[:1], X[:1]], "lil")
    X[-3:, 0] = [[7], [8], [9]]
    verdict = check_separability(X, np.append(y, [True, False, True]), work_limit=2e9)
    assert verdict.separable is False
    assert_verifies(verdict)


@pytest.mark.parametrize("seed", range(6))
def test_the_answers_are_those_of_the_general_search(seed, monkeypatch):
    X, y = with_offsets(300, 1 + seed % 2, seed)
    y[:40] ^= seed > 3
    X, intercept = X.toarray() if seed % 3 else X, seed != 2
    fast = check_separability(X, y, intercept)
    found = fast.separable, fast.margin or 0, fast.standardised_bound or 0
    monkeypatch.setattr(levels, "_FEWEST_LEVELS", np.inf)
    slow = check_separability(X, y, intercept)
    assert found[:2] == pytest.approx((slow.separable, slow.margin or 0), rel=2e-6)
    assert found[2] == pytest.approx(slow.standardised_bound or 0, rel=1e-2)


def test_the_widest_line_in_the_plane(pla):
    Path("data.csv").write_text("x1,x2,y\n1,2,1\n2,3,1\n3,3,1\n2,1,-1\n3,2,-1\n")
    fields = json.loads(pla("check", "data.csv", "--json").stdout)
    assert fields["widest_line"] == {
        "intercept": -2,
        "coef": [-1, 2],
        "distance": pytest.approx(0.2**0.5),
    }
    assert fields["margin"] == pytest.approx(0.3922, abs=1e-4)
    text = pla("check", "data.csv").stdout
    assert "count the constant x0" in text
    assert "The widest line is -2 - 1*x1 + 2*x2 = 0, at a distance of 0.4472136" in text


def test_the_widest_line_is_half_as_far_as_the_hulls_are_apart():
    rng = np.random.default_rng(0)
    for _ in range(100):
        X = rng.integers(-3, 4, (rng.integers(2, 7), rng.integers(1, 4))) / 10 + rng.choice(
            [0, 1e6]
        )
        y = (X - X.mean(axis=0)) @ rng.standard_normal(X.shape[1]) > 0
        if len(set(y)) == 2:
            line, z = check_separability(X, y).widest_line, np.array(signed_rows(X, 2 * y - 1))
            apart = squared_margin([list((p + n)[1:]) for p in z[y] for n in z[~y]])
            assert line.distance == pytest.approx(float(apart) ** 0.5 / 2, rel=1e-12)
            scores = (X @ line.coef + line.intercept) * (2 * y - 1)
            assert [scores[y].min(), scores[~y].min()] == pytest.approx([1, 1], rel=1e-6)
