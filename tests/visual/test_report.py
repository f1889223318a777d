"""What a report holds. test_report_in_browser.py tries it in browsers."""

import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from visual_reference import SQUARE, blobs, report_data

from plakit import (
    InputError,
    check_separability,
    read_dataset,
    train,
    write_check_report,
    write_training_report,
)
from plakit.visual.report import listings, sections


def text_of(path):
    parts = []
    parser = HTMLParser()
    parser.handle_data = parts.append
    parser.feed(
        Path(path).read_text(encoding="utf-8").partition("<main>")[2].partition("</main>")[0]
    )
    return " ".join(parts)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_the_demo_writes_its_report_without_heavy_libraries(tmp_path, options):
    command = [sys.executable, "-X", "importtime", "-m", "plakit", "demo", *options]
    imports = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "numpy" in loaded and not loaded & {"numba", "pandas", "matplotlib", "sklearn"}
    assert "PLA converged after 4 updates" in text_of(tmp_path / "pla-demo.html")


@pytest.mark.parametrize(
    ("columns", "classes", "options", "phrase"),
    [
        (2, 2, "", "margin perceptron"),
        (2, 4, "", "margin perceptron"),
        (2, 2, "--algorithm fewest --effort 0.01", "Fewest errors found"),
        (1, 2, "--algorithm pocket --max-updates 30 --test data.csv", "test rows wrong"),
        (2, 2, "--algorithm pla --max-passes 2 --poly 2 --scale standard", "did not converge"),
        (4, 2, "--algorithm averaged --scale unit --class-weight balanced", "scaled units"),
        (4, 2, "--algorithm pla --no-intercept --max-updates 0", "through the origin"),
        (2, 3, "--algorithm kernel --voting vote --max-passes 2 --test data.csv", "weighs rows"),
        (3, 3, "--algorithm kernel --multiclass joint --max-passes 2", "projection"),
        (2, 4, "--algorithm pla --multiclass joint --max-passes 2 --eta 0.5", "highest score"),
        (3, 14, "--algorithm pocket --max-updates 5 --init least-squares", "2 more, not shown"),
    ],
)
def test_a_report_ends_on_the_model_that_was_trained(
    pla, write_rows, columns, classes, options, phrase
):
    path = write_rows(*blobs(56, columns, classes, spread=5))
    errors = json.loads(
        pla("train", path, "--json", "--report", "r.html", *options.split()).stdout
    )["errors"]
    data = report_data(Path("r.html"))
    last = (data["overview"] or data["runs"][0]["player"])["frames"][-1]
    assert int(last["wrong"], 16).bit_count() == errors
    assert phrase in text_of("r.html")


@pytest.mark.parametrize(
    ("labels", "options", "phrases"),
    [
        ([0, 0, 0, 1], [], ["Separable", "Why PLA must stop"]),
        ([0, 1, 1, 0], [], ["Not separable", "1/2", "--blame"]),
        ([0, 1, 1, 0], ["--blame"], ["The rows to blame", "Remove 1 row"]),
        ([0, 1, 1, 2], [], ["2 of 3 classes can be split", "All the classes at once"]),
        ([0, 0, 1, 1], ["--fewest-columns"], ["The fewest columns"]),
        ([0, 1, 1, 0], ["--work-limit", "1"], ["Undecided"]),
    ],
)
def test_a_check_report_gives_the_verdict(pla, write_rows, labels, options, phrases):
    pla("check", write_rows(SQUARE, labels), "--report", "r.html", *options)
    assert all(phrase in text_of("r.html") for phrase in phrases)


@pytest.mark.parametrize("size", [1e-200, 1e200])
@pytest.mark.parametrize("labels", [[0, 0, 0, 1], [0, 1, 1, 0]])
def test_extreme_numbers_keep_their_verdict_and_report(pla, write_rows, size, labels):
    result = pla("check", write_rows(SQUARE * size, labels), "--report", "r.html")
    assert result.exit_code == labels[1]
    assert len(report_data(Path("r.html"))["runs"][0]["player"]["codes"]) == 4


def test_sparse_and_one_hot_files(pla):
    Path("wide.svm").write_text("1 1:1 500000:2\n-1 2:1 7:3\n1 9:1\n-1 2:2\n")
    Path("words.csv").write_text(
        "sky,wind,go\nsun,low,yes\nrain,low,no\nsun,high,yes\nfog,low,no\n"
    )
    for name, column in [("wide.svm", "500000"), ("words.csv", "sky=sun")]:
        assert pla("train", name, "--report", "r.html").exit_code == 0
        assert column in text_of("r.html") and "projection" in text_of("r.html")
        assert pla("plot", name, "--out", "out.png").exit_code == 0


def test_sonars_millions_of_updates_fit_in_a_small_report(pla, public_data):
    sonar = public_data / "uci/sonar.all-data"
    pla("train", sonar, "--algorithm", "pla", "--max-passes", 300_000, "--report", "r.html")
    assert Path("r.html").stat().st_size < 3e6
    assert "of 2,729,231 updates" in text_of("r.html")


def test_many_rows_are_thinned_and_the_page_says_so(pla):
    X, y = blobs(1_000_000, 3, spread=3)
    np.savez("big.npz", X=X, y=y)
    pla("train", "big.npz", "--algorithm", "pocket", "--max-updates", 300, "--report", "r.html")
    assert Path("r.html").stat().st_size < 3e6
    assert "of 1,000,000 rows." in text_of("r.html") and "Estimated on" in text_of("r.html")


def test_ragged_regions_cost_steps_and_not_size(pla, write_rows, monkeypatch):
    monkeypatch.setattr(sections, "PLAYER_BYTES", 200_000)
    path = write_rows(*blobs(200, 2, spread=20))
    pla("train", path, "--algorithm", "kernel", "--gamma", 0.1, "--report", "r.html")
    assert Path("r.html").stat().st_size < 280_000
    assert len(report_data(Path("r.html"))["runs"][0]["player"]["frames"]) > 2


@pytest.mark.parametrize("labels", [[0, 0, 0, 1], [0, 1, 1, 0], [0, 1, 2, 0]])
def test_python_writes_the_check_report_that_the_command_does(pla, write_rows, labels):
    path = write_rows(SQUARE, labels)
    pla("check", path, "--blame", "--report", "command.html")
    verdict = check_separability(read_dataset(path))
    if not verdict.separable:
        verdict.blame()
    write_check_report("python.html", verdict)
    assert report_data(Path("python.html")) == report_data(Path("command.html"))
    assert ("rows to blame" in text_of("python.html")) == (not verdict.separable)


def test_a_check_report_on_arrays_is_refused(tmp_path):
    with pytest.raises(InputError, match="read_dataset"):
        write_check_report(tmp_path / "r.html", check_separability(SQUARE, [0, 0, 0, 1]))


def frames_of(path="r.html", run=0):
    return report_data(Path(path))["runs"][run]["player"]["frames"]


@pytest.mark.parametrize(
    ("classes", "options", "phrase", "move"),
    [
        (2, "pla --margin 1", "y·score ≤ 1", "+ y·x"),
        (2, "pla --ties positive --eta 0.5", "0 counts as +1", "+ 0.5·y·x"),
        (2, "pla --x0 10", "x0 is 10, so the intercept is", "+ y·x"),
        (2, "pla --start 1,2,3 --fixed-intercept", "The weight of x0 is fixed", "+ y·x"),
        (2, "pla --class-weight balanced", "weight of its row's class", "y·x"),
        (2, "pla --decay 1", "The step shrinks", "y·x"),
        (2, "pla --batch", "made together", "+ change"),
        (2, "pla --penalty l2 --alpha 0.1", "w ← (1 − η·0.1)·w", "+ change"),
        (3, "pla --penalty l1 --alpha 0.1", "towards 0", "+ change"),
        (3, "pla --multiclass joint --batch", "the best other class", "+ change"),
        (2, "adaline", "The cost in each pass", "y·x"),
        (3, "adaline --batch", "(y − score)·x", "+ change"),
        (2, "adaline --batch --eta 1e6", "diverged", "+ change"),
        (2, "passive-aggressive", "τ", "y·x"),
        (2, "winnow", "w ← w·2^x", "+ change"),
        (2, "kernel --kernel linear", "y·(K(x, z) + x0²)", None),
        (3, "kernel", "the best other class: score(z) ← score(z) − (K(x, z) + x0²)", None),
    ],
)
def test_it_states_the_rule_that_ran_and_true_arithmetic(
    pla, write_rows, classes, options, phrase, move
):
    path = write_rows(*blobs(21, 2, classes, spread=3))
    pla("train", path, "--max-passes", 3, "--report", "r.html", "--algorithm", *options.split())
    assert phrase in text_of("r.html")
    items = [item for frame in frames_of() for item in frame["working"]]
    tables = [item for item in items if "rows" in item]
    assert any(move in table["head"][1] for table in tables) if move else not tables
    for _, old, change, new in (row for table in tables for row in table["rows"]):
        assert old + change == pytest.approx(new, rel=1e-9, abs=1e-9 * abs(old))
    for score in (item["score"] for item in items if "score" in item):
        assert sum(w * x for w, x in score["terms"]) == pytest.approx(score["total"])


def test_pocket_on_the_course_file(pla, public_data):
    path = public_data / "course/hw1_18_train.dat"
    pla("train", path, "--algorithm", "pocket", "--report", "r.html")
    changes = [frame["update"] for frame in frames_of() if "new in the pocket" in frame["errors"]]
    assert {2146, 5718, 9838} <= set(changes)
    text = text_of("r.html")
    assert "0.2134 of file line 81" in text and "line 81 1 0.2134" in text and "Show all 46" in text


def test_classes_are_named_as_people_write_them(pla, write_rows):
    X, y = blobs(30, 2, classes=3, spread=3)
    path = write_rows(X, [f"{label:.7e}" for label in y])
    for command in [["train"], ["train", "--algorithm", "pocket"], ["check", "--blame"]]:
        pla(*command, path, "--report", "r.html")
        assert "0e+00" not in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore:On the training rows")
def test_the_rows_that_the_whole_model_gets_wrong_are_named(pla, write_rows):
    path = write_rows([[0, 0], [1, 0], [2, 0], [3, 0], [0, 9]], list("aabac"))
    model = train(read_dataset(path), "pocket", trace=True, max_updates=50)
    write_training_report("r.html", model, read_dataset(path))
    assert model.fit.n_errors and "line 4 b" in text_of("r.html").partition("One class against")[0]


def test_the_bound_agrees_with_the_updates_that_it_allows(pla, write_rows):
    for seed in range(12):
        X = np.random.default_rng(seed).integers(1, 60, (3, 1)).cumsum(axis=0) / 10
        pla("check", write_rows(X, [0, 0, 1]), "--report", "r.html")
        text = text_of("r.html").replace(",", "")
        allowed = re.search(r"That allows (\d+)", text)[1]
        assert set(re.findall(r"\(R ?/ ?(?:ρ\)²|rho\)\^2) (?:= )?(\d+)", text)) == {allowed}


def test_every_one_of_many_classes_can_be_seen(pla, write_rows):
    X, y = blobs(150, 2, classes=15, spread=3)
    path = write_rows(X, [f"kind{k}" for k in y])
    pla("train", path, "--algorithm", "pla", "--multiclass", "joint", "--report", "r.html")
    weights, _, by_class = text_of("r.html").partition("The training rows, by class")
    assert "Show all 15 classes" in weights and "Show all 15" in by_class
    assert all(f"kind{k}" in by_class for k in range(15))


def test_a_list_too_long_for_the_page_names_the_way_to_all(pla, write_rows, monkeypatch):
    monkeypatch.setattr(listings, "_MOST_CELLS", 200)
    path = write_rows(*blobs(900, 30, spread=40))
    pla("train", path, "--algorithm", "pocket", "--max-updates", 5, "--report", "r.html")
    text = text_of("r.html")
    assert "For all, use pla predict" in text and "of the 30. For all, use --model" in text
