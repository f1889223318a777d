"""Tables as people download them: the label, ids, gaps, and what is said about each."""

import json
import os
import shlex
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import plakit
from plakit import InputError, ReadingWarning, read_dataset

RNG = np.random.default_rng(0)
ROWS = 60
REAL, MORE = RNG.normal(size=(2, ROWS)).round(3)
FLAG, OTHER, THIRD = RNG.integers(0, 2, (3, ROWS))
PORT, COUNT = RNG.choice(list("SCQ"), ROWS), [0, 0, 1, 1, 2, 3] * 9 + [4, 5, 6, 7, 0, 1]
SERIAL, SHUFFLED = range(1, ROWS + 1), RNG.choice(range(100_001, 999_999, 2), ROWS, False)


def table(columns, header=True):
    rows = [columns] * header + list(zip(*columns.values(), strict=True))
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("columns", "label", "rivals"),
    [
        ({"id": SERIAL, "Survived": FLAG, "fare": REAL, "port": PORT}, "Survived", []),
        ({"species": PORT, "mass": REAL, "sex": FLAG, "year": 2007 + OTHER}, "species", []),
        ({"age": REAL, "quit": FLAG, "years_in_role": COUNT}, "quit", []),
        ({"D": FLAG, "X1": OTHER, "X2": THIRD}, "D", ["column 'X2'"]),
        ({"default": FLAG, "age": REAL, "y": OTHER}, "y", ["column 'default'"]),
        ({"age": REAL, "smoker": FLAG, "cardio": OTHER}, "cardio", ["column 'smoker'"]),
        ({"kind": PORT, "a": REAL, "b": [0] * ROWS}, "kind", []),
    ],
)
def test_the_evidence_singles_out_a_label(read, columns, label, rivals):
    dataset = read(table(columns))
    assert (dataset.label_name, dataset.findings.rivals) == (label, rivals)


@pytest.mark.parametrize(
    ("columns", "likeliest"),
    [
        ({"survived": FLAG, "age": REAL, "class": PORT}, "survived"),
        ({"low": FLAG, "age": REAL, "ward": PORT}, "low"),
        ({"deny": FLAG, "age": REAL, "single": OTHER}, "single"),
        ({"sex": FLAG, "age": REAL, "charges": MORE}, "sex"),
        ({"label": REAL, "a": MORE, "b": FLAG}, "b"),
    ],
)
def test_an_unclear_label_stops_the_reading(read, columns, likeliest):
    with pytest.raises(InputError, match=rf"read_dataset\('data.csv', label='{likeliest}'\)$"):
        read(table(columns))


def test_a_column_named_label_is_used_however_many_its_classes(read):
    assert len(read(table({"label": np.arange(ROWS) % 25, "a": REAL, "b": FLAG})).classes) == 25


@pytest.mark.parametrize("rows", [60, 1500])
def test_a_constant_last_column_is_no_label(read, rows):
    columns = {"digit": np.arange(rows) % 3, "a": RNG.random(rows), "edge": [0] * rows}
    assert read(table(columns, header=False)).label_column == "x1"


def test_rows_are_not_dropped_for_a_doubtful_label(read):
    votes = ["?" if row % 4 == 0 else "yn"[FLAG[row]] for row in range(ROWS)]
    with pytest.raises(InputError, match="label=1"):
        read(table({"party": OTHER, "a": THIRD, "vote": votes}, header=False))


@pytest.mark.parametrize(
    ("name", "cells", "is_kept"),
    [
        ("hours", SERIAL, True),
        ("age", range(30, 30 + ROWS), True),
        ("income_annum", SHUFFLED, True),
        ("store_id", np.arange(ROWS) % 3, True),
        ("RowNumber", SERIAL, False),
        ("customer", RNG.permutation(ROWS), False),
        ("User ID", SHUFFLED, False),
        ("family", [f"N{row // 2}son" for row in range(ROWS)], False),
        ("cabin", [f"C{row}" if row % 5 == 0 else "" for row in range(ROWS)], False),
    ],
)
def test_only_columns_that_identify_rows_are_left_out(read, name, cells, is_kept):
    text = table({name: cells, "a": REAL, "label": FLAG})
    assert read(text).left_out == [name] * (not is_kept)
    assert read(text, features=[name, "a"]).left_out == []


@pytest.mark.parametrize("header", [True, False])
def test_a_sequence_of_unknown_meaning_stops_the_reading(read, header):
    text = table({"rung": range(1, 13), "a": COUNT[:12], "label": FLAG[:12]}, header)
    with pytest.raises(InputError, match=r"leave it out with ignore=.*features='1-2'"):
        read(text)


@pytest.mark.usefixtures("any_parser")
def test_what_only_the_whole_file_shows(read):
    rows, late = 2400, [""] * 1200
    columns = {
        "a": np.arange(rows) % 7,
        "never": [""] * rows,
        "number_later": late + [2.5, 3.5] * 600,
        "text_later": late + ["p", "q"] * 600,
        "kids": [0, 1] * 600 + ["3+", 2] * 600,
        "family": late[:900] + [f"F{row}" for row in range(1500)],
        "label": np.arange(rows) % 2,
    }
    dataset = read(table(columns))
    assert dataset.left_out == ["never", "family"]
    assert dataset.feature_names[:3] == ["a", "number_later", "text_later=p"]
    assert "kids=3+" in dataset.feature_names
    assert dataset.X[[0, -1], :2].tolist() == [[0, 3], [5, 3.5]]


def test_sentences_beside_other_features_are_left_out(read):
    notes = [f"we met at the gate on day {row}" for row in range(ROWS)]
    assert "text= reads its words" in read(table({"a": REAL, "note": notes, "y": FLAG})).notes[1]
    assert read(table({"id": SERIAL, "note": notes, "y": FLAG})).left_out == ["id"]


def test_letter_case_can_tell_classes_apart(read, write):
    text = table({"a": REAL, "label": list("AaB") * 20})
    assert read(text).y.tolist()[:3] == ["A", "a", "B"]
    assert read(text, classes="a,B").n_rows == 40
    assert read(text, match_case=False).classes == ["A", "B"]
    encoding = read(text, positive="a").encoding
    assert encoding.read(write("a,label\n1,A\n2,a\n")).codes.tolist() == [0, 1]
    assert read(table({"a": REAL, "label": list("YyNn") * 15})).classes == ["N", "Y"]


def test_na_can_be_a_value(read, write):
    text = "x,region,label\n1,NA,a\n2,EU,a\n,EU,a\n7,NA,b\n8,EU,b\n9,?,b\n"
    dataset = read(text, missing="drop", not_missing="NA")
    assert (dataset.n_rows, dataset.feature_names) == (4, ["x", "region=EU", "region=NA"])
    assert dataset.encoding.read(write("x,region\n3,NA\n4,\n")).X.tolist() == [[3, 0, 1]]


MESSY = {
    "rung": SERIAL,
    "low": FLAG,
    "price": [f"${row}" for row in COUNT],
    "age": ["", *REAL[1:]],
    "ward": PORT,
}


@pytest.mark.parametrize(("command", "problems"), [("train", 3), ("check", 4)])
def test_one_message_names_every_problem_and_the_next_command(pla, command, problems):
    Path("my data.csv").write_text(table({"low": FLAG} | MESSY))
    first = pla(command, "my data.csv", "--json")
    assert (first.exit_code, first.stderr.count("\n- ")) == (2, problems)
    program, *words = shlex.split(first.stderr.splitlines()[-1])
    second = json.loads(pla(*words).stdout)
    assert (program, second["label"], second["left_out"]) == ("pla", "low", ["rung", "price"])


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked(write):
    name = write(table({"low": FLAG, "age": REAL, "ward": PORT}))
    ours, theirs = os.openpty()
    os.write(ours, b"9\n2\n")
    command = [sys.executable, "-m", "plakit", "train", name, "--algorithm", "averaged", "--json"]
    result = subprocess.run(
        command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, timeout=120
    )
    assert json.loads(result.stdout)["label"] == "ward"
    assert b"--label ward" in os.read(ours, 4000)


GAPS = "width,mass,label\n1,9,no\n2,8,no\n3,,no\n8,1,yes\n9,2,yes\n2,7,yes\n5,5,\n"


def test_python_warns_once_and_only_of_what_was_not_asked(write):
    name = write(GAPS)
    with pytest.warns(ReadingWarning, match="1 row with no label.*Filled 1 missing") as caught:
        plakit.train(name, "averaged")
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        read_dataset(name, missing="mean", classes="no,yes")
        read_dataset(name, ignore="mass", missing="drop")


def test_nothing_is_proved_about_invented_numbers(pla):
    Path("gaps.csv").write_text(GAPS + "2,8,yes\n")
    with warnings.catch_warnings(action="error", category=ReadingWarning):
        shown = pla("train", "gaps.csv", "--algorithm", "fewest", "--report", "run.html").output
    assert shown.count("Filled 1 missing value") == 1
    assert "proved" not in shown
    assert json.loads(pla("train", "gaps.csv", "--json").stdout)["separable"] is None
    assert pla("check", "gaps.csv").exit_code == 2
    with pytest.raises(InputError, match="invented"):
        plakit.check_separability(read_dataset("gaps.csv"))
    assert plakit.check_separability(read_dataset("gaps.csv", missing="mean")).separable is False


def test_one_gap_does_not_refuse_a_prediction(pla):
    Path("clean.csv").write_text("width,mass,label\n1,9,no\n2,8,no\n8,1,yes\n9,2,yes\n")
    Path("new.csv").write_text("width,mass\n1,9\n8,\n9,1\n")
    pla("train", "clean.csv", "--algorithm", "pla", "--missing", "error", "--model", "new.json")
    estimator = plakit.Perceptron.load("new.json")
    estimator.fit([[1, 9], [9, 1]], ["no", "yes"]).save("bare.json")
    for model, options, middle in [
        ("new.json", [], "yes"),
        ("new.json", ["--missing", "drop"], None),
        ("bare.json", [], None),
    ]:
        result = json.loads(pla("predict", model, "new.csv", "--json", *options).stdout)
        assert result["predictions"] == ["no", middle, "yes"]
        assert "missing value" in result["notes"][1]
    assert pla("predict", "new.json", "new.csv", "--missing", "error").exit_code == 2
    for model, first in [("new.json", "yes"), ("bare.json", None)]:
        with pytest.warns(ReadingWarning, match="missing value"):
            predicted = plakit.load_model(model).predict([[8, np.nan], [1, 9]])
        assert predicted.tolist() == [first, "no"]
    assert plakit.load_model("new.json").encoding.features.means.tolist() == [5, 5]


@pytest.mark.parametrize("header", [True, False])
def test_a_certificate_does_not_depend_on_the_rules(pla, monkeypatch, header):
    columns = {"id": SERIAL, "a": REAL, "port": PORT, "label": list("AaB") * 20}
    Path("data.csv").write_text(table(columns, header))
    pla("check", "data.csv", "--certificate", "proof.json")
    for rule in ["choose_label", "_is_counter"]:
        monkeypatch.setattr(f"plakit.data.infer.roles.{rule}", None)
    monkeypatch.setattr("plakit.data.fitting.case_matters", None)
    result = json.loads(pla("verify", "proof.json", "data.csv", "--json").stdout)
    assert (result["verified"], result["left_out"]) == (True, ["id" if header else "x1"])


@pytest.mark.parametrize("levels", [5000, 10_000])
def test_thousands_of_levels_are_kept_and_thousands_of_surnames_are_not(read, levels):
    rng = np.random.default_rng(0)
    shops, families = rng.integers(levels, size=25_000), rng.zipf(1.3, 25_000)
    rows = (
        f"{n % 7},s{shop},f{family},{n % 2}\n"
        for n, shop, family in zip(range(25_000), shops, families, strict=True)
    )
    assert read("x,shop,family,label\n" + "".join(rows)).left_out == ["family"]
