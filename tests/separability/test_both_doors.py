"""`check_separability` and `verify` give what `pla check` and `pla verify` give."""

import json
import subprocess
import sys
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from plakit import InputError, check_separability, read_dataset, verify
from plakit.separability import verifier
from plakit.separability.hashing import fingerprint, opposite_twins
from plakit.support import doors
from plakit.workflows import checking

FILE = """a,b,site,y
0.1,0.3,p,u
0.3,0.9,q,u
0.2,0.6,p,v
0.7,2.1,p,u
1.5,0.2,q,v
2.5,0.1,p,w
3.5,0.4,q,w
0.2,0.6,p,u
"""
Y = [0, 0, 1, 1]
NANOSECONDS = [1_700_000_000_000_000_000 + k for k in (1, 2, 3, 4)]
DAYS_APART = [1_700_000_000_000_000_001 + k * 86_400 * 10**9 for k in range(4)]


def write(column, labels="aabb"):
    rows = "".join(f"{value},{label}\n" for value, label in zip(column, labels, strict=True))
    Path("data.csv").write_text("t,y\n" + rows)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--positive w", {"positive": "w"}),
        ("--classes u,v", {"classes": ["u", "v"]}),
        ("--label site --ignore y", {"label": "site", "ignore": np.array([4])}),
        ("--features a,b", {"features": range(1, 3)}),
        ("--categorical a", {"categorical": "a"}),
        ("--missing mean", {"missing": "mean"}),
        ("--scale standard", {"scale": "standard"}),
        ("--scale unit --classes u,v", {"scale": "unit", "classes": "u,v"}),
        ("--scale 10 --positive w", {"scale": 10, "positive": "w"}),
        ("--poly 2", {"poly": 2}),
        ("--x0 -3", {"x0": -3.0}),
        ("--no-intercept", {"x0": 0}),
        ("--delimiter , --header", {"delimiter": ",", "header": True}),
    ],
)
def test_the_doors_agree(pla, flags, options):
    Path("data.csv").write_text(FILE)
    command = pla("check", "data.csv", *flags.split(), "--blame", "--certificate", "command.json")
    dataset = read_dataset("data.csv", **options)
    verdict = check_separability(dataset)
    verdict.blame()
    verdict.save("python.json")
    with doors.through("command"):
        assert f"{verdict}\n" == command.stdout
    assert "--" not in str(verdict).split("\n\n", 1)[1]
    assert command.exit_code == (not verdict.separable)

    told = json.loads(pla("verify", "python.json", "data.csv", "--json").stdout)
    assert told["verified"]
    for data in ("data.csv", Path("data.csv"), dataset):
        found = verify("command.json", data)
        assert found
        assert (found.verified, found.proved, found.reason) == (True, told["proved"], None)


@pytest.mark.parametrize("labels", [[0.0, 1, 1, 0], [True, False, False, True], [*"Zbbc"]])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_certificate_of_arrays_holds_for_a_file_of_the_same_numbers(pla, labels, intercept):
    X = np.array([[1, 0], [2, 1], [3, 0], [4, 1]])  # the first column looks like row numbers
    check_separability(X, labels, intercept).save("proof.json")
    frame = pd.DataFrame(X, columns=["n", "b"]).assign(y=labels)
    frame.to_csv("data.csv", index=False)
    assert pla("verify", "proof.json", "data.csv").exit_code == 0
    assert verify("proof.json", sparse.csr_array(X), labels)
    rejected = verify("proof.json", X * 2, labels)
    assert (bool(rejected), rejected.verified, rejected.proved) == (False, False, [])
    assert "other data" in rejected.reason

    check_separability(frame[["n", "b"]], frame.y, intercept).save("proof.json")
    frame[["y", "n", "b"]].to_csv("data.csv")
    assert verify("proof.json", "data.csv")


def test_more_than_two_classes_are_a_dict_that_can_be_blamed_and_saved(pla):
    X, y = np.arange(1.0, 8)[:, None], [*"aaabccc"]
    verdicts = check_separability(X, y)
    assert isinstance(verdicts, dict)
    assert (list(verdicts), verdicts.separable, verdicts.margin) == ([*"abc"], False, None)
    blame = verdicts.blame()
    assert (blame.rows.tolist(), blame.lower_bound, blame.optimal) == ([3], 1, True)
    verdicts.save("proof.json")
    assert "Without 1 row (row 3), the rest are separable." in verify("proof.json", X, y).proved


@pytest.mark.parametrize("label", [0, 5])
def test_a_lone_class_prints(label):
    assert str(check_separability([[1], [2]], [label] * 2)).startswith("Separable")
    assert str(check_separability([[1], [-2]], [label] * 2, False)).startswith("Not separable")


def test_a_verdict_on_two_classes_is_one_item_to_numpy_and_pandas():
    verdict = check_separability([[1], [2]], ["a", "b"])
    assert verdict["b"] is verdict
    assert np.array([verdict, verdict]).shape == (2,)
    assert not pd.api.types.is_list_like(verdict)


def test_requests_that_cannot_be_met(pla):
    write([1, 2, 3, 4])
    X, dataset = [[1], [2], [3], [4]], read_dataset("data.csv")
    for call, message in [
        (lambda: check_separability(dataset, Y), "pass it alone"),
        (lambda: check_separability(dataset, fit_intercept=False), "x0=0"),
        (lambda: check_separability(X), "labels as y"),
        (lambda: check_separability(X, Y).blame(effort=np.nan), "effort"),
        (lambda: check_separability(X, Y).blame(random_state=-1), "random_state"),
        (lambda: check_separability(X, Y, work_limit=1).save("p.json"), "Nothing was proved"),
        (lambda: check_separability(X, [0] * 4).save("p.json"), "Label these rows 1"),
        (lambda: verify("p.json", X), "X and y"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_a_regression_is_said_to_have_the_intercept_that_the_check_had(pla):
    write([1, 2, 3, 4])
    assert "or an intercept has a finite" in pla("check", "data.csv", "--no-intercept").stdout


@pytest.mark.parametrize("flags", ["", "--json", "--scale standard", "--poly 2"])
def test_nothing_is_proved_of_digits_that_were_lost(pla, flags):
    write(NANOSECONDS)
    result = pla("check", "data.csv", *flags.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert "column 't'" in result.stderr


def test_a_certificate_about_rounded_numbers_is_rejected(pla):
    check_separability(np.array(NANOSECONDS, float)[:, None], [*"aabb"]).save("proof.json")
    write(NANOSECONDS)
    result = pla("verify", "proof.json", "data.csv")
    assert result.exit_code == 1
    assert "column 't'" in result.stdout


def test_a_gap_wider_than_the_rounding_is_still_proved(pla):
    write(DAYS_APART)
    assert pla("check", "data.csv", "--certificate", "proof.json").exit_code == 0
    assert verify("proof.json", "data.csv")
    claim = json.loads(Path("proof.json").read_text())["claims"][0]
    w0, w1 = (Fraction(claim["separator"][j]) for j in "01")
    least = min((2 * y - 1) * (w0 + w1 * t) for t, y in zip(DAYS_APART, Y, strict=True))
    assert least > 0
    assert least**2 >= Fraction(claim["margin"]) ** 2 * (w0**2 + w1**2)
    assert check_separability([[t] for t in DAYS_APART], Y).separable


def test_a_witness_wider_than_the_rounding_is_proved_but_not_certified(pla):
    write(DAYS_APART, "abab")
    result = pla("check", "data.csv")
    assert result.exit_code == 1
    assert "about 0.5 of file line" in result.stdout
    for extra in (["--blame"], ["--certificate", "proof.json"]):
        result = pla("check", "data.csv", *extra)
        assert result.exit_code == 2
        assert "column 't'" in result.stderr
    assert not Path("proof.json").exists()


def test_an_answer_on_long_integers_is_that_of_their_own_digits():
    rng, answers = np.random.default_rng(0), []
    for _ in range(300):
        X, y = rng.integers(0, 2 ** rng.integers(6, 22, 2), (7, 2)), rng.permutation(7) % 2
        with suppress(InputError):  # a refusal is never wrong
            answers.append(check_separability(X + 2**60, y).separable)
            assert answers[-1] == check_separability(X, y).separable
    assert set(answers) == {True, False}


def test_masked_entries_are_refused():
    with pytest.raises(InputError, match="masked"):
        check_separability(np.ma.masked_less([[-9.0], [1], [2], [3]], 0), Y)


def test_products_of_rounded_numbers_are_refused(pla):
    write(DAYS_APART)
    result = pla("check", "data.csv", "--poly", "2")
    assert result.exit_code == 2
    assert "column 't'" in result.stderr


def test_a_witness_that_leaves_out_a_rounded_column_is_refused():
    X = [[x, t] for x, t in zip([0, 2, 1, 3], NANOSECONDS, strict=True)]  # t separates them
    with pytest.raises(InputError, match=r"X\[:, 1\] have more digits"):
        check_separability(X, Y)


def test_a_separator_within_the_rounding_is_rejected(pla):
    X, codes = np.array([[2.0**60], [2.0**60 + 256]]), np.array([0, 1])
    check_separability(X, codes).save("proof.json")
    certificate = json.loads(Path("proof.json").read_text())
    verifier.verify(certificate, X, codes, 1.0)
    with pytest.raises(verifier.Rejected):
        verifier.verify(certificate, X, codes, 1.0, rounded=True)


CLOSE = [f"0.1000000000000000000{k}" for k in (1, 2, 3, 4)]


@pytest.mark.parametrize("kind", [Decimal, Fraction, str, str.encode])
def test_long_numbers_of_any_type(kind):
    with pytest.raises(InputError, match=r"X\[:, 1\] have more digits"):
        check_separability([[kind("1"), kind(text)] for text in CLOSE], Y)
    with pytest.raises(InputError, match="column 't'"):
        check_separability(pd.DataFrame({"x": 1.0, "t": list(map(kind, CLOSE))}), Y)
    assert check_separability([[kind(t)] for t in ("0.1", "0.2", "0.2", "3")], Y).separable is False


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="longdouble is float64 here")
def test_long_doubles():
    with pytest.raises(InputError, match="more digits"):
        check_separability(1 + np.longdouble(2) ** -60 * np.arange(4)[:, None], Y)
    assert check_separability(np.longdouble([[0.1], [0.2], [0.2], [3]]), Y).separable is False


@pytest.mark.parametrize("as_dataset", [False, True])
@pytest.mark.parametrize("labels", ["aabb", "abab"])
def test_a_large_matrix_that_was_changed_gives_no_wrong_field(pla, monkeypatch, as_dataset, labels):
    monkeypatch.setattr(checking, "COPIED_ENTRIES", 0)
    write([1, 2, 3, 5], labels)
    dataset = read_dataset("data.csv")
    dataset.X = X = np.array(dataset.X)
    verdict = check_separability(dataset) if as_dataset else check_separability(X, dataset.y)
    X[2, 0] = np.nextafter(3, 4)
    fields = (
        ["margin", "support", "standardised_bound"] if verdict.separable else ["witness", "kind"]
    )
    reads = [lambda name=name: getattr(verdict, name) for name in [*fields, "radius"]]
    for read in [*reads, verdict.blame, verdict.__str__, lambda: verdict.save("proof.json")]:
        with pytest.raises(InputError, match="has been changed"):
            read()
    X[2, 0] = 3
    assert verdict.radius == pytest.approx(26**0.5)


@pytest.mark.parametrize("store", [np.float64, np.float32, sparse.csr_array])
def test_the_fingerprint_tells_apart_matrices_that_sums_would_not(store):
    X = np.tile(np.eye(4), (6, 1))
    variants = [X, -X, 2 * X]
    for i, k in zip(*np.triu_indices(len(X), 1), strict=True):
        if (i - k) % 4:
            variants.append(X.copy())
            variants[-1][[i, k]] = X[[k, i]]
    assert len({fingerprint(store(each)) for each in variants}) == len(variants)
    assert fingerprint(store(X)) == fingerprint(store(X.copy()))
    X[5, 1] = np.nan
    with pytest.raises(InputError, match="NaN in row 5"):
        fingerprint(store(X))


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_all_opposite_twins_are_paired(store):
    rng = np.random.default_rng(0)
    X, signs = rng.integers(-1, 2, (200, 3)) * 1.0, rng.integers(-1, 2, 200).astype(np.int8)
    pairs = np.array(list(opposite_twins(store(X), signs, np.ones(3))))
    groups = [signs[(row == X).all(axis=1)] for row in np.unique(X, axis=0)]
    assert len(pairs) == sum(min((g > 0).sum(), (g < 0).sum()) for g in groups)
    assert len(set(pairs.ravel())) == pairs.size
    assert (X[pairs[:, 0]] == X[pairs[:, 1]]).all()
    assert (signs[pairs].prod(axis=1) == -1).all()


@pytest.mark.slow
def test_a_users_program_has_precise_types(tmp_path):
    pytest.importorskip("mypy")
    program = """
from typing_extensions import assert_type
from plakit.workflows.checking import check_separability
from plakit.workflows.verifying import verify
verdict = check_separability([[1], [2]], [0, 1])
assert_type(verdict.margin, float | None)
assert_type(verdict["a"].blame().lower_bound, int)
assert_type([each.separable for _, each in verdict.items()], list[bool | None])
assert_type(verify("proof.json", "data.csv").proved, list[str])
"""
    (tmp_path / "user.py").write_text(program)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "user.py"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
