import csv
import json

import numpy as np
import pandas as pd
import pytest
from samples import any_settings, tie_prone

from plakit import AveragedPerceptron, InputError, Perceptron, PocketPerceptron, run_experiment
from plakit.core.labels import stratified_folds


@pytest.mark.parametrize("kind", [Perceptron, PocketPerceptron, AveragedPerceptron])
def test_each_run_is_the_estimator_under_its_seed(kind):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        X, y = tie_prone(rng, classes=3 if seed % 8 == 7 else 2)
        test = X[::-1] * 0.9, y[::-1]
        settings = any_settings(rng) | {"class_weight": "balanced" if seed % 3 == 0 else None}
        experiment = run_experiment(X, y, runs=12, algorithm=kind.algorithm, test=test, **settings)
        for k, run_seed in enumerate(experiment["seed"]):
            fitted = kind(**settings | {"random_state": run_seed}).fit(X, y)
            assert experiment["updates"][k] == fitted.n_updates_
            assert experiment["passes"][k] == fitted.n_iter_
            assert experiment["error_rate"][k] == fitted.n_errors_ / len(X)
            assert experiment["test_error_rate"][k] == np.mean(fitted.predict(test[0]) != test[1])
            w0 = fitted.intercept_ / (settings["intercept_scaling"] or 1)
            assert experiment["squared_norm"][k] == pytest.approx(w0 @ w0 + np.sum(fitted.coef_**2))


@pytest.mark.parametrize(
    "given",
    [{"generate": "line"}, dict(zip("Xy", tie_prone(np.random.default_rng(1)), strict=True))],
)
def test_threads_change_nothing(given):
    one, three = (run_experiment(**given, runs=40, max_iter=20, n_jobs=n) for n in (1, 3))
    np.testing.assert_equal(one.columns, three.columns)
    assert len(set(one["updates"])) > 1


def test_generated_runs_keep_within_their_bound():
    experiment = run_experiment(generate="linear", problem={"rows": 30, "margin": 0.05}, runs=50)
    assert experiment.unfinished == 0
    assert (experiment["updates"] <= experiment["mistake_bound"]).all()
    assert 0 < experiment["disagreement"].mean() < 0.1


def test_bad_requests():
    for request in [{}, {"generate": "line", "runs": 0}, {"generate": "line", "voting": "vote"}]:
        with pytest.raises(InputError):
            run_experiment(**request)


def test_the_csv_has_a_row_for_each_run(pla):
    shown = json.loads(
        pla("experiment", "--generate", "line", "--runs", 9, "--out", "r.csv", "--json").stdout
    )
    with open("r.csv") as stream:
        updates = [int(row["updates"]) for row in csv.DictReader(stream)]
    assert (shown["runs"], len(updates)) == (9, 9)
    assert (shown["updates"]["mean"], shown["updates"]["median"]) == (
        np.mean(updates),
        np.median(updates),
    )


def test_folds_are_stratified():
    codes = np.repeat([0, 1, 2], [50, 23, 7])
    counts = np.zeros((3, 5))
    np.add.at(counts, (codes, stratified_folds(codes, 5, seed=0)), 1)
    assert np.ptp(counts, axis=1).max() <= 1


COURSE = "--order random --patience 5 --ties negative --runs 1000"
POCKET = "hw1_18_train.dat --test hw1_18_test.dat --algorithm pocket --runs 2000"


@pytest.mark.parametrize(
    ("command", "measure", "expected", "slack"),
    [
        ("hw1_15_train.dat --order random-cycle --runs 2000", "updates.mean", 40.0, 0.8),
        ("hw1_15_train.dat --order random-cycle --runs 2000 --eta 0.5", "updates.sd", 11.7, 0.6),
        (f"{POCKET} --max-updates 50", "test_error_rate.mean", 0.132, 0.002),
        (f"{POCKET} --max-updates 50", "last_test_error_rate.mean", 0.36, 0.012),
        (f"{POCKET} --max-updates 100", "test_error_rate.mean", 0.116, 0.002),
        (f"hw1_2020.dat {COURSE}", "updates.median", 11, 1),
        (f"hw1_2020.dat {COURSE} --x0 10", "updates.median", 15, 1),
        (f"hw1_2020.dat {COURSE} --x0 0", "updates.median", 17, 1),
        (f"hw1_2020.dat {COURSE}", "squared_norm.mean", 388, 12),
        (f"hw1_2020.dat {COURSE} --scale unit", "squared_norm.mean", 7.0, 0.25),
        (f"hw1_2023.dat {COURSE}", "updates.median", 1067, 21),
        (f"hw1_2023.dat {COURSE} --scale 11.26", "updates.median", 1067, 21),
        (f"hw1_2023.dat {COURSE} --x0 11.26", "updates.median", 1026, 21),
        (f"hw1_2023.dat {COURSE} --repeat", "updates.median", 1066, 21),
        (f"hw1_2023.dat {COURSE}", "runs_with_errors", 125, 35),
        (f"hw1_2024_rcv1.txt {COURSE}", "updates.median", 102, 2),
        ("--generate line --rows 10", "updates.mean", 9.5, 1.5),
        ("--generate line --rows 10", "disagreement.mean", 0.11, 0.01),
        ("--generate line --rows 100", "updates.mean", 110, 25),
        ("--generate line --rows 100", "disagreement.mean", 0.013, 0.0015),
    ],
)
def test_course_figures(pla, public_data, monkeypatch, command, measure, expected, slack):
    monkeypatch.chdir(public_data / "course")
    found = json.loads(pla("experiment", *command.split(), "--json").stdout)
    for key in measure.split("."):
        found = found[key]
    assert found == pytest.approx(expected, abs=slack)


def test_python_conventions_hold_as_for_the_estimators():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((40, 2)), columns=["a", "b"])
    y = np.where(frame.a > 0, "yes", "no")
    given = {"test": (frame[["b", "a"]], y), "class_weight": {"yes": 2}, "random_state": None}
    assert run_experiment(frame, y, runs=3, max_iter=10**5, **given)["test_error_rate"].max() == 0
