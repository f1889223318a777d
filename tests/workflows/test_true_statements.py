"""What training says of its result is so."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from plakit import AutoPerceptron, InputError, Perceptron, plot_boundary, run_experiment, train

FAULTS = Path(__file__).parents[1] / "faults"
XOR = "0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
STAMPS = [1700000000000000001 + k for k in range(4)]


def terms(text):
    return re.findall(r"\*\[?(\w+)", text)


def test_the_column_that_decides_comes_first(pla):
    path = FAULTS / "hidden-term.csv"
    trained = pla("train", path, "--report", "r.html").stdout
    assert terms(trained)[0] == terms(pla("check", path).stdout)[0] == "income"
    listed = re.findall(r'<th scope="row">(\w+)</th>', Path("r.html").read_text())
    assert listed[:2] == ["intercept", "income"]


def test_terms_are_ranked_by_weight_times_spread(pla, public_data):
    given = "train", public_data / "uci/wdbc.data", "--label", 2, "--ignore", 1
    coef = json.loads(pla(*given, "--json").stdout)["coef"]
    influence = np.abs(coef) * np.loadtxt(given[1], delimiter=",", usecols=range(2, 32)).std(axis=0)
    assert terms(pla(*given).stdout) == [f"x{j + 3}" for j in np.argsort(-influence)[:12]]


def test_rows_on_the_boundary_and_a_cycle_are_named(pla):
    Path("xor.csv").write_text(XOR)
    result = pla(
        "train", "xor.csv", "--algorithm", "pla", "--test", "xor.csv", "--report", "r.html"
    )
    assert "4 rows are wrong" in result.stdout and "2 of 4" in result.stdout
    assert "4 rows lie exactly on the boundary" in result.stdout
    assert "4 rows lie exactly on the boundary" in Path("r.html").read_text()
    assert "more passes cannot help" in result.stderr and "Raise" not in result.stderr


@pytest.mark.parametrize("order", ["cyclic", "random-cycle", "first-mistake", "shuffle"])
def test_a_cycle_is_reported_only_if_there_is_one(order):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X, y = rng.integers(-2, 3, (6, 2)), rng.permutation([0, 0, 0, 1, 1, 1])
        fitted = Perceptron(order=order, max_iter=512, trace=True).fit(X, y)
        trace = fitted.trace_
        ends = trace.weights(np.searchsorted(trace.passes, np.arange(1, 513), "right"))
        repeats = not fitted.converged_ and len(np.unique(ends, axis=0)) < 256
        assert fitted.to_model().fit.repeats_itself() == (repeats and order != "shuffle"), seed


def test_a_slow_run_is_told_to_go_on():
    with pytest.warns(Warning, match="Raise max_iter"):
        Perceptron().fit([[30], [31]], [0, 1])


def test_no_proof_is_claimed_about_rounded_numbers(pla):
    Path("t.csv").write_text("t,label\n" + "".join(map("{},{}\n".format, STAMPS, "aabb")))
    for extra in ([], ["--json"], ["--cv", 2]):
        result = pla("train", "t.csv", *extra)
        assert result.exit_code == 2 and "column 't'" in result.stderr
    pla("train", "t.csv", "--algorithm", "pocket", "--report", "r.html")
    assert "Not separable" not in Path("r.html").read_text()
    X, y = np.array(STAMPS)[:, None], list("aabb")
    with pytest.raises(InputError, match="more digits"):
        AutoPerceptron().fit(X, y)
    axes = plot_boundary(train("t.csv", "pocket"), X, y)
    assert "witness" not in [line.get_gid() for line in axes.lines]


def test_an_experiment_lets_separable_runs_converge():
    problem = {"rows": 1000, "features": 10}
    experiment = run_experiment(generate="linear", problem=problem, runs=8)
    assert experiment["passes"].max() > 1000 and experiment.unfinished == experiment.cut_off == 0
    fixed = run_experiment([[30], [31]], [0, 1], runs=20, order="cyclic")
    assert fixed["updates"].tolist() == [3725] * 20


def test_an_experiment_says_when_runs_were_cut_off(pla):
    Path("a.csv").write_text("30,0\n31,1\n")
    given = "experiment", "a.csv", "--runs", 5, "--max-passes", 10
    assert "5 runs were cut off before converging" in pla(*given).stdout
    assert json.loads(pla(*given, "--json").stdout)["runs_cut_off"] == 5


def test_long_numbers_cost_the_default_model_only_its_verdict(pla):
    rng = np.random.default_rng(0)
    stamps, sizes = 2**60 + 2 * rng.integers(0, 2**50, 80) + 1, rng.integers(0, 100, 80)
    labels = (sizes > 50) ^ (np.arange(80) % 10 == 0)
    rows = np.column_stack([stamps, sizes, labels])
    np.savetxt("log.csv", rows, "%d", ",", header="stamp,size,y", comments="")
    result = pla("train", "log.csv", "--features", "stamp,size")
    assert (result.exit_code, "proved" in result.stdout) == (0, False)
    assert AutoPerceptron().fit(rows[:, :2], labels).separable_ is None
    assert AutoPerceptron().fit(rows[:, 1:2], labels).separable_ is False


def test_train_on_x_and_y_names_the_estimator():
    with pytest.raises(InputError, match=r"AutoPerceptron\(\).fit"):
        train(np.eye(2), np.array([0, 1]))
