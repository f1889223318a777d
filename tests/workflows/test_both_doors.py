"""`pla train` and `train` give the same model, option by option, each in its own words."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import plakit
from plakit import InputError, Perceptron, cross_validate, load_model, read_dataset, train
from plakit.cli.training_options import OPTIONS
from plakit.learn.algorithms import ALGORITHMS
from plakit.support.doors import flag

pytestmark = pytest.mark.filterwarnings("ignore:.* did not converge")

CASES = [
    {},
    {"algorithm": "pla", "max_iter": 7},
    {"algorithm": "pla", "max_updates": 20_000},
    {"algorithm": "pla", "order": "shuffle", "random_state": 3, "n_jobs": 1},
    {"algorithm": "pla", "patience": 0.5},
    {"algorithm": "pla", "ties": "positive", "eta0": 0.1, "repeat": True, "max_iter": 5},
    {"algorithm": "pla", "margin": 2.0, "multiclass": "joint", "label": "kind"},
    {"algorithm": "pocket", "init": "least-squares", "class_weight": "balanced"},
    {"algorithm": "averaged", "label": "kind"},
    {"algorithm": "kernel", "kernel": "poly", "degree": 2, "gamma": 0.5, "coef0": 1.0},
    {"algorithm": "kernel", "voting": "vote", "cache_size": 1},
    {"effort": 0.5},
    {"algorithm": "pla", "penalty": "elasticnet", "alpha": 0.01, "l1_ratio": 0.5},
    {"algorithm": "adaline", "batch": True, "decay": 0.5, "label": "kind"},
    {"algorithm": "passive-aggressive", "variant": "II", "C": 0.1},
    {"algorithm": "winnow", "promotion": 1.5, "demotion": 0.5, "threshold": 3.0},
    {"algorithm": "pocket", "init": "random", "random_state": 2, "fixed_intercept": True},
    {"algorithm": "pla", "start": [-1.5, 2.0, 0.0], "features": "a,b", "scale": "unit"},
    {"algorithm": "pla", "scale": 10},
    {"algorithm": "pla", "scale": "unit"},
    {"algorithm": "averaged", "scale": "standard", "poly": 2, "x0": 3},
    {"algorithm": "pla", "x0": 0, "ignore": "b", "categorical": "a"},
    {"algorithm": "pocket", "label": "kind", "positive": "q", "features": "a,b"},
    {"algorithm": "pocket", "label": "kind", "classes": "p,r"},
]


@pytest.fixture
def table(pla):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 6, (40, 2))
    kinds, noise = rng.choice(list("pqr"), 40), rng.normal(size=40)
    rows = (f"{a},{b},{k},{int(a + e > b)}" for (a, b), k, e in zip(X, kinds, noise, strict=True))
    Path("t.csv").write_text("\n".join(["a,b,kind,label", *rows]))
    return "t.csv"


def words(options):
    options = {k: ",".join(map(str, v)) if isinstance(v, list) else v for k, v in options.items()}
    pairs = ([flag(name)] + [value] * (value is not True) for name, value in options.items())
    return [word for pair in pairs for word in pair]


def test_the_cases_cover_every_training_option():
    assert set(OPTIONS) <= {name for case in CASES for name in case}


@pytest.mark.parametrize("options", CASES, ids=str)
def test_the_model_files_are_the_same(pla, table, options):
    pla("train", table, "--model", "command.json", *words(options))
    train(table, **options).save("path.json")
    reading = {name: value for name, value in options.items() if name not in OPTIONS}
    training = {name: value for name, value in options.items() if name in OPTIONS}
    train(read_dataset(table, **reading), **training).save("dataset.json")
    command, path, dataset = (
        json.loads(Path(f"{name}.json").read_text()) for name in ("command", "path", "dataset")
    )
    assert command == path == dataset


def test_scaling_reaches_x0_and_the_saved_model(pla):
    Path("a.csv").write_text("1,0\n2,0\n3,1\n4,1\n")
    model = train(read_dataset("a.csv", scale=10), "pla")
    assert model.boundary.intercept.tolist() == [-700]
    assert model.predict([[2], [3]]).tolist() == [0, 1]


def test_test_cv_predict_and_resume(pla, table):
    options = "--algorithm", "averaged", "--json", "--model", "m.json"
    shown = json.loads(pla("train", table, "--test", table, "--cv", 4, *options).stdout)
    model, held_out = train(table, "averaged"), cross_validate(table, "averaged", cv=4)
    assert shown["test_errors"] == model.evaluate(table).errors
    assert model.evaluate(read_dataset(table, scale="standard")) == model.evaluate(table)
    assert shown["cv_fold_error_rates"] == [fold.error_rate for fold in held_out.folds]
    predicted = pla("predict", "m.json", table).stdout.split()[1:]
    assert predicted == list(map(str, model.predict(table)))
    pla("train", table, "--resume", "m.json", "--model", "m.json")
    for again in (train(table, resume=model), train(table, "averaged", max_iter=20)):
        assert again.plane.coef.tolist() == load_model("m.json").plane.coef.tolist()


def test_auto_refuses_to_resume_since_it_would_forget_the_saved_model(pla, table):
    pla("train", table, "--model", "m.json")
    saved = Path("m.json").read_bytes()
    refused = pla("train", table, "--resume", "m.json", "--model", "m.json")
    assert refused.exit_code == 2 and "--algorithm averaged" in refused.stderr
    assert Path("m.json").read_bytes() == saved
    with pytest.raises(InputError, match="cannot continue"):
        train(table, "auto", resume=train(table, "averaged"))
    kept = train(table, "pla", resume="m.json", max_updates=0)
    assert kept.plane.coef.tolist() == load_model("m.json").plane.coef.tolist()


def test_a_named_budget_of_updates_is_the_one_that_binds(pla):
    Path("a.csv").write_text("30,0\n31,1\n")
    shown = json.loads(
        pla("train", "a.csv", "--algorithm", "pla", "--max-updates", 9999, "--json").stdout
    )
    assert shown["updates"] == train("a.csv", "pla", max_updates=9999).fit.n_updates == 3725
    assert Perceptron(max_updates=9999).fit([[30], [31]], [0, 1]).n_updates_ == 3725
    assert Perceptron(max_updates=9999, max_iter=1000).fit([[30], [31]], [0, 1]).n_iter_ == 1000


def test_resuming_learns_new_indices_of_a_wide_file(pla):
    Path("a.svm").write_text("1 1:1\n-1 99999999:1\n")
    Path("b.svm").write_text("1 500:1\n-1 7:1\n")
    model = train("b.svm", resume=train("a.svm", "averaged"))
    assert list(model.encoding.feature_names) == ["x1", "x7", "x500", "x99999999"]
    assert model.evaluate("a.svm").errors == model.evaluate("b.svm").errors == 0


def test_each_door_hears_its_own_names(pla, table):
    assert "--margin needs --algorithm pla" in pla("train", table, "--margin", 1).stderr
    with pytest.raises(InputError, match="margin needs algorithm='pla'"):
        train(table, margin=1)
    with pytest.raises(InputError, match="algorithm must be one of"):
        train(table, "perceptron")


@pytest.mark.parametrize(
    ("name", "counterpart"),
    [("tol", "max_iter"), ("shuffle", "order="), ("early_stopping", "averaged")],
)
def test_scikit_learns_parameters_name_their_counterparts(table, name, counterpart):
    for call in (Perceptron, Perceptron().set_params, lambda **given: train(table, **given)):
        with pytest.raises(TypeError, match=counterpart):
            call(**{name: 1})


def test_every_algorithm_and_public_name_is_there():
    assert all(callable(each.driver) and each.rules for each in ALGORITHMS.values())
    assert all(getattr(plakit, name).__doc__ for name in plakit.__all__)


PROGRAM = """
from typing import Literal, assert_type
import numpy as np
import plakit

X, y = [[1.0], [2.0]], ["a", "b"]
fitted = plakit.Perceptron(order="shuffle", max_iter=5).fit(X, y)
assert_type(fitted, plakit.Perceptron)
assert_type(fitted.n_updates_, int)
assert_type(fitted.predict(np.ones((1, 1))), np.ndarray)
verdict = plakit.check_separability(X, y)
assert_type(verdict.margin, float | None)
assert_type(verdict.blame().optimal, bool)
model = plakit.train(plakit.read_dataset("a.csv", missing="drop"), "pla")
assert_type(model.evaluate("b.csv").errors, int)
assert_type(model.fit.converged, bool)
plakit.Perceptron(order="backwards")  # type: ignore[arg-type]
plakit.PocketPerceptron(margin=1)  # type: ignore[call-arg]
plakit.train("a.csv", "svm")  # type: ignore[arg-type]
verdict.marginal  # type: ignore[attr-defined]
plakit.Perceptrom  # type: ignore[attr-defined]
fitted.stop_reason_ == "done"  # type: ignore[comparison-overlap]
"""


def test_a_users_type_checker_sees_the_library(tmp_path, monkeypatch):
    pytest.importorskip("mypy")
    every_name = "".join(f"plakit.{name}\n" for name in plakit.__all__)
    (tmp_path / "program.py").write_text(PROGRAM + every_name)
    monkeypatch.setenv("MYPYPATH", str(Path(plakit.__file__).parents[1]))
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "program.py"]
    checked = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
