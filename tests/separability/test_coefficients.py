"""Which coefficients are infinite, against linear programs in exact fractions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from separability_reference import assert_saves_and_verifies, limits, signed_rows

from plakit import check_separability, read_dataset, verify

pytestmark = pytest.mark.filterwarnings("error")

MANY = [100, pytest.param(2000, marks=pytest.mark.slow)]


def labels(scores, rng):
    """Of both classes, and often right but for ties, so that every kind of separation occurs."""
    coins = rng.integers(0, 2, len(scores))
    y = np.where(
        (scores == 0) | (rng.random(len(scores)) < rng.choice([0, 0.3])), coins, scores > 0
    )
    y[0] = 1 - y[1] if len(set(y)) == 1 else y[0]
    return y


def tiny_table(rng):
    X = rng.integers(rng.integers(-2, 1), 3, (rng.integers(2, 13), rng.integers(1, 4)))
    extras = [X[:, 0] * X[:, -1], X[:, 0] - 2 * X[:, -1], 0 * X[:, 0], 3 + 0 * X[:, 0], X[:, 0] > 0]
    X = np.column_stack([X, *(extra for extra in extras if rng.random() < 0.3)])
    y = labels(X @ rng.integers(-1, 2, X.shape[1]) + rng.integers(-1, 2), rng)
    return [
        X * 1.0,
        X / 10,
        X * 0.1 + 0.7,
        X + 1.7e9,
        X * 10.0 ** rng.integers(-99, 99, X.shape[1]),
    ][rng.integers(5)], y


@pytest.mark.parametrize("count", MANY)
def test_tiny_degenerate_tables(count, tmp_path):
    rng, seen = np.random.default_rng(count), set()
    for _ in range(count):
        (X, y), intercept = tiny_table(rng), rng.random() < 0.8
        if (X == 1).all(axis=0).any():
            continue
        verdict = check_separability(sparse.csr_array(X) if rng.random() < 0.3 else X, y, intercept)
        expected = limits(signed_rows(X, 2 * y - 1, float(intercept)))[0 if intercept else 1 :]
        assert list(verdict.coefficients.values()) == expected
        assert_saves_and_verifies(verdict, X, y, tmp_path)
        seen |= {(verdict.kind, limit) for limit in expected}
    assert len(seen) == 9


@pytest.mark.parametrize("count", MANY)
def test_categories_are_coded_against_their_first_level(count, tmp_path):
    rng = np.random.default_rng(count)
    for _ in range(count // 2):
        n, intercept = rng.integers(4, 16), rng.random() < 0.7
        frame = pd.DataFrame(
            {"x": rng.integers(2, 5, n), "g": rng.choice([*"abc"], n), "h": rng.choice([*"uv"], n)}
        )
        y = labels(rng.integers(2) * (frame.x - 3) + (frame.g == "a") * rng.integers(-2, 3), rng)
        design = pd.get_dummies(frame, prefix_sep="=")
        held = [f"{name}={frame[name].min()}" for name in "gh"[0 if intercept else 1 :]]
        z = signed_rows(design.drop(columns=held).astype(float), 2 * y - 1, float(intercept))
        expected = dict(zip(["intercept", *design.columns.drop(held)], limits(z), strict=True))
        if not intercept:
            del expected["intercept"]
        verdict = check_separability(frame, y, intercept)
        assert verdict.coefficients == expected | dict.fromkeys(held, "finite")
        assert verdict.coefficients.reference_levels == held
        assert_saves_and_verifies(verdict, frame, y, tmp_path)


def test_an_interaction_has_no_finite_estimate_either(pla):
    Path("data.csv").write_text("a,ax,y\n0,0,0\n0,0,1\n1,1,1\n1,-1,1\n")
    fields = json.loads(pla("check", "data.csv", "--json").stdout)
    assert fields["coefficients"] == {"intercept": "finite", "a": "+inf", "ax": "undetermined"}
    assert (fields["columns"], fields["finite_fit"]) == (["a", "ax"], False)
    assert "ax           undetermined" in pla("check", "data.csv", "--coefficients").stdout


@pytest.fixture
def sites():
    rng = np.random.default_rng(0)
    site = np.repeat([*"ABC"], [100, 118, 82])
    y = np.where(site == "C", 0, rng.integers(0, 2, 300))
    return pd.DataFrame({"age": rng.integers(20, 80, 300), "site": site, "y": y})


def test_quasi_complete_separation_leads_with_the_answer(pla, sites):
    sites.to_csv("data.csv", index=False)
    text = pla("check", "data.csv", "--certificate", "proof.json").stdout
    answer = "The separation is quasi-complete: all 82 rows with site C have the label 0."
    assert text.split("\n\n")[1].startswith(answer)
    for words in (
        "go to -inf: site=C.",
        "fixed at 0: site=A.",
        "merge a level",
        "penalty",
        "Firth",
    ):
        assert words in text
    assert text.count("logistic") == 1
    assert "--poly" not in text
    assert "Coefficients that go to -inf: site=C." in verify("proof.json", "data.csv").proved


def test_products_of_levels_are_coded_as_interactions(sites):
    found = check_separability(read_dataset(sites, poly=2)).coefficients
    moving = {name: limit for name, limit in found.items() if limit != "finite"}
    assert moving == {"site=C": "undetermined", "age*site=C": "undetermined"}


@pytest.mark.parametrize("scale", ["standard", "unit", 10])
def test_coefficients_are_in_the_units_of_the_file(pla, scale):
    Path("data.csv").write_text("x,y\n1,0\n2,0\n3,1\n4,1\n")
    verdict = check_separability(read_dataset("data.csv", scale=scale))
    assert verdict.coefficients == {"intercept": "-inf", "x": "+inf"}
    assert verdict.fewest_columns().columns == ["x"]
    verdict.save("proof.json")
    assert "Coefficients that go to -inf: intercept." in verify("proof.json", "data.csv").proved


@pytest.mark.parametrize("intercept", [True, False])
def test_a_design_matrix_with_its_own_constant(sites, intercept, tmp_path):
    X = pd.get_dummies(sites[["age", "site"]], drop_first=True).assign(const=1.0)
    verdict = check_separability(X, sites[["y"]], intercept)
    assert verdict.coefficients == dict.fromkeys(["intercept", *X], "finite") | {"site_C": "-inf"}
    assert "const is all ones" in str(verdict)
    assert_saves_and_verifies(verdict, X, sites[["y"]].to_numpy(), tmp_path)


@pytest.mark.parametrize("maker", ["pandas", "numpy", "sparse", "patsy"])
def test_design_matrices_from_formulas(sites, maker):
    if maker == "patsy":
        y, X = pytest.importorskip("patsy").dmatrices("y ~ age + site", sites)
    else:
        y, X = pytest.importorskip("formulaic").model_matrix("y ~ age + site", sites, output=maker)
    finite = dict.fromkeys(["intercept", "Intercept", "age", "site[T.B]"], "finite")
    assert check_separability(X, y).coefficients == finite | {"site[T.C]": "-inf"}


def test_a_feature_named_intercept_keeps_its_own_entry():
    found = check_separability(pd.DataFrame({"intercept": [1, 2, 3, 4]}), [0, 0, 1, 1]).coefficients
    assert found == {"intercept": "-inf", "intercept (column 1)": "+inf"}


def test_dependent_columns_are_named():
    found = check_separability(
        [[1, 2, 5], [2, 4, 1], [3, 6, 2]] * 2, [0, 0, 0, 1, 1, 1]
    ).coefficients
    assert (found.dependent, found["x3"]) == (["x1", "x2"], "finite")
    assert "depend on each other: x1 and x2" in str(found)


def test_many_rows_and_little_work(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((5000, 5))
    y = X @ [2, -1, 0, 0, 0] > 0.5
    full, short = check_separability(X, y), check_separability(X, y, work_limit=3e8)
    assert [*full.coefficients.values()] == ["-inf", "+inf", "-inf", *["undetermined"] * 3]
    assert "undecided" in short.coefficients.values()
    assert all(v in ("undecided", full.coefficients[k]) for k, v in short.coefficients.items())
    for verdict in (full, short):
        assert_saves_and_verifies(verdict, X, y, tmp_path)


def test_a_verdict_shows_its_kind_and_keeps_names_as_text():
    verdict = check_separability(pd.DataFrame({"<b>": [1, 2, 2, 3]}), [0, 0, 1, 1])
    assert repr(verdict) == "Verdict(separable=False, kind='quasi-complete')"
    for shown in (verdict._repr_html_(), verdict.coefficients._repr_html_()):
        assert "&lt;b&gt;" in shown
        assert "<b>" not in shown
