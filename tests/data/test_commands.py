"""Reading as the commands show it."""

import csv
import json
from pathlib import Path

import pytest

TRAIN = "n;dose;site;outcome\n" + "".join(
    f"{n};{n % 5},5;{'pq'[n % 2]};{'=ill' if n % 5 < 2 else '+well'}\n" for n in range(1, 21)
)


@pytest.fixture
def model(pla):
    Path("train.csv").write_text(TRAIN)
    options = ["--scale", "standard", "--poly", 2, "--missing", "drop", "--algorithm", "pla"]
    assert pla("train", "train.csv", "--model", "model.json", *options).exit_code == 0
    return "model.json"


def test_predictions_line_up_with_raw_rows_and_stay_text(pla, model):
    Path("new.csv").write_text("site,dose\np,0.5\nq,\nq,4.5\n")
    assert pla("predict", model, "new.csv", "--out", "out.csv").exit_code == 0
    rows = list(csv.reader(Path("out.csv").read_text().splitlines()))
    assert rows[1:] == [["'=ill"], [""], ["'+well"]]


def test_standard_input_and_no_intercept(pla):
    options = ["--algorithm", "pla", "--json", "--no-intercept"]
    result = json.loads(pla("train", "-", *options, stdin="-1,a\n2,b\n").stdout)
    assert (result["rows"], result["intercept"], result["coef"]) == (2, 0, [1])


def test_names_do_nothing_to_the_terminal(pla):
    Path("odd.csv").write_text("[red]a\x1b[2J,label\n1,x\x1b]0;t\x07\n2,y\n")
    shown = pla("train", "odd.csv", "--algorithm", "pla").output
    assert "[red]a" in shown
    assert not {"\x1b", "\x07"} & set(shown)


def test_no_file_of_an_input_folder_is_written_over(pla, model):
    Path("parts").mkdir()
    Path("parts/a.csv").write_text(TRAIN)
    for source in ["parts", "parts/*.csv"]:
        assert pla("predict", model, source, "--out", "parts/a.csv").exit_code == 2
    assert Path("parts/a.csv").read_text() == TRAIN


@pytest.mark.parametrize("algorithm", ["pla", "pocket", "averaged"])
def test_training_from_scratch_files_gives_the_same_bits(pla, no_memory, algorithm):
    pla("generate", "linear", "--rows", 300, "--noise", 0.05, "--out", "data.csv")
    command = ["train", "data.csv", "--algorithm", algorithm, "--max-passes", 5, "--json"]
    in_memory = pla(*command).stdout
    no_memory()
    assert pla(*command).stdout == in_memory
    assert json.loads(in_memory)["updates"] > 0


@pytest.mark.parametrize(
    ("name", "options", "updates"),
    [
        ("saved/decimal-commas.csv", ["--max-passes", 10_000], 2568),
        ("saved/header-wider-than-rows.csv", [], 11),
        ("saved/shape-line.txt", [], 9),
        (
            "saved/two-label-columns.txt",
            ["--label", 4, "--ignore", 5, "--max-passes", 10**5],
            16626,
        ),
        ("uci/iris.data", ["--positive", "iris-setosa"], 5),
    ],
)
def test_known_update_counts(pla, public_data, name, options, updates):
    result = pla("train", public_data / name, "--algorithm", "pla", "--json", *options)
    assert json.loads(result.stdout)["updates"] == updates


@pytest.mark.parametrize(
    ("name", "options", "separable"),
    [
        ("saved/tabs.txt", [], False),
        ("saved/utf16-label-first.csv", ["--label", "D"], False),
        ("saved/西瓜数据集3.0.csv", [], True),
        ("saved/西瓜数据.csv", [], False),
        ("saved/西瓜数据.csv", ["--features", "1-3"], True),
        ("saved/linsep2nonorigin.arff", [], True),
        ("course/features.train", ["--classes", "1,5"], False),
        ("uci/agaricus-lepiota.data", ["--label", 1], True),
        ("uci/house-votes-84.data", ["--label", 1, "--missing", "drop"], True),
    ],
)
def test_known_verdicts(pla, public_data, name, options, separable):
    result = pla("check", public_data / name, "--json", *options)
    assert json.loads(result.stdout)["separable"] is separable
