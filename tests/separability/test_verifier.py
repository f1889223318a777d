"""A false claim is rejected even when the certificate has been sealed again."""

import copy
import json

import numpy as np
import pytest
from scipy import sparse

from plakit import check_separability
from plakit.learn.blame import find_blame
from plakit.learn.blame_certificate import blame_claim
from plakit.separability.certificate import certify, claim
from plakit.separability.source import LocalSource
from plakit.separability.verifier import Rejected, digest, seal, verify

LINE = np.array([[1.0], [2], [3], [4]])
DATA = {
    "complete": (LINE, np.array([0, 0, 1, 1])),
    "quasi-complete": (np.array([[1.0], [2], [2], [3]]), np.array([0, 0, 1, 1])),
    "overlap": (np.column_stack([LINE, 2 * LINE]), np.array([0, 1, 0, 1])),
}


def true_claim(kind):
    X, codes = DATA[kind]
    blame = None if kind == "complete" else find_blame(X, (2 * codes - 1).astype(np.int8), 1.0)
    return claim(check_separability(X, codes), 1) | blame_claim(blame)


def check(X, codes, stated, x0=1.0):
    verify(certify(LocalSource.labelled(X, codes, x0), [stated], {}), X, codes, x0)


def twins(weights=("1", "1"), rows=(1, 2)):
    return {"rows": list(rows), "weights": list(weights)}


@pytest.mark.parametrize(
    ("kind", "change", "reason"),
    [
        ("complete", {"positive": 0}, "a row is wrong"),
        ("complete", {"separator": {"0": "-2", "1": "1"}, "margin": 0.0}, "a row is wrong"),
        ("complete", {"positive": -1, "separator": {"0": "-1"}}, "no such class"),
        ("complete", {"separator": {}, "margin": 0.0}, "a row is wrong"),
        ("complete", {"separator": {"0": "-5", "-1": "2"}}, "no such column"),
        ("complete", {"separator": {"0": "-5", "1": "Infinity"}}, "malformed"),
        ("complete", {"separator": {"0": "-5", "1": "1e+999999999"}}, "malformed"),
        ("complete", {"margin": 29**-0.5 * (1 + 1e-15)}, "within the margin"),
        ("complete", {"radius": 17**0.5 * (1 - 1e-15)}, "longer than the radius"),
        ("complete", {"radius": -5.0}, "longer than the radius"),
        ("complete", {"mistake_bound": 492.9999}, "bound is too low"),
        ("complete", {"separable": False, "kind": None, "witness": twins()}, "do not cancel"),
        ("quasi-complete", {"witness": twins(["0", "0"])}, "not positive"),
        ("quasi-complete", {"witness": twins([], [])}, "not positive"),
        (
            "quasi-complete",
            {"witness": twins(["1", "1.00000000000000000000000000000001"])},
            "cancel",
        ),
        ("quasi-complete", {"witness": twins(rows=[1, -2])}, "no such row"),
        ("quasi-complete", {"planes": [{"1": "1"}]}, "wrong side"),
        ("quasi-complete", {"planes": [], "split_off": 0}, "do not split off"),
        ("quasi-complete", {"split_off": 3}, "do not split off"),
        ("quasi-complete", {"kind": "overlap", "balance": twins(), "dependencies": []}, "rank"),
        (
            "quasi-complete",
            {"kind": "overlap", "balance": twins(), "dependencies": [{"0": "-2", "1": "1"}]},
            "dependency does not hold",
        ),
        ("overlap", {"dependencies": [{}]}, "rank"),
        ("overlap", {"kind": "complete"}, "unknown"),
    ],
)
def test_false_claims(kind, change, reason):
    stated = true_claim(kind)
    check(*DATA[kind], stated)
    with pytest.raises(Rejected, match=reason):
        check(*DATA[kind], stated | change)


def test_false_blame():
    stated = true_claim("overlap")
    blame = stated["blame"]
    with pytest.raises(Rejected, match="not separated"):
        check(*DATA["overlap"], stated | {"blame": blame | {"rows": []}})
    with pytest.raises(Rejected, match="used twice"):
        check(*DATA["overlap"], stated | {"blame": blame | {"witnesses": blame["witnesses"] * 2}})


def test_a_separator_that_is_right_only_in_binary():
    X, codes = np.array([[0.1, 0.2, -0.3]]), np.array([1])
    assert X.sum() > 0
    stated = claim(check_separability(X, codes, fit_intercept=False), 1)
    forged = {"separator": dict.fromkeys("123", "1"), "margin": 0.0, "mistake_bound": None}
    with pytest.raises(Rejected, match="a row is wrong"):
        check(X, codes, stated | forged, x0=0.0)


def test_any_edit_breaks_the_seal():
    X, codes = DATA["complete"]
    certificate = certify(LocalSource.labelled(X, codes, 1.0), [true_claim("complete")], {})
    edited = copy.deepcopy(certificate)
    edited["claims"][0]["margin"] /= 2  # still true
    with pytest.raises(Rejected, match="changed"):
        verify(edited, X, codes, 1.0)


def test_the_digest_names_the_data_and_not_its_storage():
    X, codes = np.array([[0.5, 0], [0, 0], [-0.0, 3], [1, 2]]), np.array([0, 1, 0, 1])
    whole = digest(X, codes)
    assert whole == digest(sparse.csr_array(X), codes) == digest(X.astype(np.float32), codes)
    assert whole == (digest(X[:1], codes[:1]) + digest(X[1:], codes[1:], first=1)) % 2**256
    others = [(X[::-1], codes[::-1]), (X[:, ::-1], codes), (X, 1 - codes), (X + 1e-300, codes)]
    assert whole not in [digest(*other) for other in others]


INTERACTION = np.array([[0.0, 0], [0, 0], [1, 1], [1, -1]]), np.array([0, 1, 1, 1])
THREE_COLUMNS = np.array([[0.0, 0, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]]), np.array([0, 0, 0, 1])
IN_A_ROW = np.arange(3.0)[:, None], np.arange(3)
TWO_GROUPS = np.c_[[1.0, 2, 3, 4, 11, 12, 13, 14]], np.array([0, 1, 0, 1, 2, 3, 2, 3])
BARRIER = {"rows": [2], "weights": ["1", "1"], "coordinate": 2, "sign": -1}
ONE_CLASS = {"classes": [0], "kind": "complete", "separator": {"0": "1", "1": "-2"}}
ALL_THREE = {"classes": [1], "kind": None, "witness": twins(["1", "2", "1"], [0, 1, 2])}


@pytest.mark.parametrize(
    ("data", "field", "change", "reason"),
    [
        (INTERACTION, "coefficients", {"limits": {"finite": [2]}}, "not proved to be finite"),
        (INTERACTION, "coefficients", {"limits": {"+inf": [2]}}, "not proved to be"),
        (INTERACTION, "coefficients", {"limits": {"undetermined": [1]}}, "not proved to be"),
        (INTERACTION, "coefficients", {"limits": {"undetermined": [3]}}, "no such column"),
        (INTERACTION, "coefficients", {"barriers": []}, "not proved to be"),
        (INTERACTION, "coefficients", {"barriers": [BARRIER]}, "barrier does not hold"),
        (INTERACTION, "coefficients", {"directions": [{"2": "1"}]}, "wrong side"),
        (INTERACTION, "coefficients", {"balance": None}, "barrier|not proved"),
        (INTERACTION, "coefficients", {"normals": [{"0": "1"}]}, "not normal"),
        (INTERACTION, "coefficients", {"held": [2]}, "reference level"),
        (DATA["quasi-complete"], "coefficients", {"normals": []}, "rank"),
        (THREE_COLUMNS, "columns", {"coordinates": [1]}, "other columns"),
        (THREE_COLUMNS, "columns", {"separator": {"1": "1"}}, "do not separate"),
        (THREE_COLUMNS, "columns", {"witnesses": []}, "may not be needed"),
        (THREE_COLUMNS, "columns", {"witnesses": [twins(["1"], [3])]}, "do not cancel"),
        (THREE_COLUMNS, "columns", {"coordinates": [1, 2, 3], "irreducible": False}, "fewer"),
        (IN_A_ROW, "joint", {"finite": True}, "no proof"),
        (IN_A_ROW, "joint", {"steps": [ONE_CLASS]}, "no proof"),
        (IN_A_ROW, "joint", {"separable": False, "finite": None, "steps": [ALL_THREE]}, "no proof"),
        (IN_A_ROW, "joint", {"steps": [ONE_CLASS | {"classes": []}]}, "a row is wrong"),
        (IN_A_ROW, "joint", {"steps": [ONE_CLASS | {"classes": [0, 1, 2]}]}, "no such class"),
        (TWO_GROUPS, "joint", {"finite": True}, "no proof"),
        (TWO_GROUPS, "joint", {"separable": True}, "no proof"),
    ],
)
def test_false_claims_beyond_the_verdict(data, field, change, reason, tmp_path):
    verdict = check_separability(*data)
    verdict.fewest_columns()
    verdict.save(tmp_path / "proof.json")
    certificate = json.loads((tmp_path / "proof.json").read_text())
    verify(certificate, *data, 1.0)
    (certificate if field == "joint" else certificate["claims"][0])[field].update(change)
    with pytest.raises(Rejected, match=reason):
        verify(certificate | {"seal": seal(certificate)}, *data, 1.0)
