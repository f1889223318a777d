"""`check_separability` on Dask data, against one machine's verdicts and exact arithmetic."""

from fractions import Fraction

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed_reference import planted, spread
from samples import A
from scipy import sparse

from plakit import InputError, check_separability, verify

pytestmark = pytest.mark.usefixtures("client")


def exact(value):
    return value if isinstance(value, Fraction) else Fraction(repr(float(value)))


def assert_proved(verdict, X, y):
    if verdict.separable:
        w = np.array([exact(weight) for weight in verdict.separator])
        assert all(sign * (w @ [1, *map(exact, x)]) > 0 for x, sign in zip(X, y, strict=True))
    else:
        rows, weights = verdict.witness.rows, verdict.witness.weights
        z = np.array([[int(y[i]) * v for v in [1, *map(exact, X[i])]] for i in rows])
        assert min(weights) > 0 and not (np.array(weights) @ z).any()


CASES = {
    "separable": (*planted(400, 5), [100, 0, 250, 50]),
    "overlap": (*planted(400, 5, noise=0.05), [100, 0, 250, 50]),
    "timestamps": (A[0] + 1.7e9, A[1], [2, 2]),
    "quasi-complete": (np.array([[1.0], [2], [2], [3]]), A[1], [2, 2]),
    "decimals": (np.array([[0.1, 0.3], [0.3, 0.9], [0.2, 0.6]]), np.array([1, 1, -1]), [1, 1, 1]),
}


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_is_one_machines(name):
    X, y, lengths = CASES[name]
    here, there = check_separability(X, y), check_separability(*spread(lengths, X, y))
    assert (there.separable, there.kind) == (here.separable, here.kind)
    assert there.radius == pytest.approx(here.radius, rel=1e-12)
    assert there.margin == (here.margin and pytest.approx(here.margin, rel=1e-5))
    assert_proved(there, X, y)


def test_each_of_three_classes_in_a_data_frame():
    frame = dd.from_pandas(pd.DataFrame({"x": range(9), "y": [*"aaabbbccc"]}), npartitions=3)
    verdicts = check_separability(frame[["x"]], frame.y)
    assert {label: v.separable for label, v in verdicts.items()} == dict(a=True, b=False, c=True)  # noqa: C408


def test_without_an_intercept():
    assert check_separability(*spread([2, 2], *A), fit_intercept=False).separable is False


@pytest.mark.parametrize("separable", [True, False])
def test_wide_sparse_rows_are_decided_within_the_work_of_one_machine(separable):
    rng = np.random.default_rng(0)
    X = sparse.random_array((3000, 8000), density=0.003, format="csr", rng=rng)
    y = np.where(X @ rng.standard_normal(8000) > 0, 1, -1)
    if not separable:
        X, y = sparse.vstack([X[:-1], X[:1]], "csr"), np.append(y[:-1], -y[0])
    lazy, labels = spread([1000] * 3, sparse.csr_matrix(X), y)
    assert check_separability(lazy, labels, work_limit=1e9).separable is separable


def test_numbers_that_no_proof_could_be_about():
    with pytest.raises(InputError, match="NaN in row 3"):
        check_separability(*spread([2, 2], np.array([[1], [2], [3], [np.nan]]), A[1]))
    with pytest.raises(InputError, match="more digits"):
        check_separability(*spread([2, 2], A[0].astype(int) + 2**60, A[1]))


@pytest.mark.parametrize("name", ["separable", "quasi-complete"])
def test_a_verdict_prints_and_is_saved_as_one_machines(name, tmp_path):
    X, y, lengths = CASES[name]
    there = check_separability(*spread(lengths, X, y))
    assert str(there).splitlines()[0] == str(check_separability(X, y)).splitlines()[0]
    there.save(tmp_path / "proof.json")
    assert verify(tmp_path / "proof.json", X, y)
    with pytest.raises(InputError, match="one machine"):
        there.blame()


@pytest.mark.parametrize("name", ["separable", "overlap", "quasi-complete"])
def test_coefficients_columns_and_the_widest_line_are_one_machines(name, tmp_path):
    X, y, lengths = CASES[name]
    here, there = check_separability(X, y), check_separability(*spread(lengths, X, y))
    assert there.coefficients == here.coefficients
    if here.separable:
        assert len(there.fewest_columns()) == len(here.fewest_columns())
        assert there.widest_line.distance == here.widest_line.distance
    there.save(tmp_path / "proof.json")
    assert verify(tmp_path / "proof.json", X, y)


@pytest.mark.parametrize(
    ("y", "answers"),
    [([0, 0, 1, 1, 2, 2], (True, False)), ([0, 1, 2, 0, 1, 2], (False, True))],
)
def test_many_classes_are_decided_jointly(y, answers, tmp_path):
    X, y = np.arange(6.0)[:, None], np.array(y)
    there = check_separability(*spread([2, 0, 4], X, y))
    assert (there.jointly_separable, there.finite_fit) == answers
    there.save(tmp_path / "proof.json")
    assert verify(tmp_path / "proof.json", X, y)
