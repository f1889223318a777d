import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from plakit import load_model

A = "age,label\n1,no\n2,no\n3,yes\n4,yes\n"
NOISY = "x,y\n-2,-1\n-1,-1\n1,1\n2,1\n3,-1\n"


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def table(name):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8").splitlines()))


def three_classes(rows=60, seed=0):
    X = np.random.default_rng(seed).standard_normal((rows, 3)).round(2)
    return [f"{a},{b},{c},{'pqr'[np.argmax([a, b, c])]}\n" for a, b, c in X]


def test_the_summary_and_the_json(pla):
    result = pla("train", write("a.csv", A))
    assert result.exit_code == 0
    assert "converged after 25 updates" in result.stdout
    assert "Predict yes rather than no where\n  -7 + 3*age > 0" in result.stdout
    fields = json.loads(pla("train", "a.csv", "--json", "--test", "a.csv").stdout)
    assert [note[:11] for note in fields.pop("notes")] == ["Read 4 rows"] * 2
    assert fields == {
        "label": "label",
        "left_out": [],
        "rows": 4,
        "features": 1,
        "classes": ["no", "yes"],
        "algorithm": "auto",
        "chosen": "pla",
        "expected_error_rate": None,
        "separable": True,
        "converged": True,
        "stop_reason": "converged",
        "updates": 25,
        "passes": 11,
        "errors": 0,
        "intercept": -7,
        "coef": [3],
        "test_rows": 4,
        "baseline_errors": 2,
        "test_baseline_errors": 2,
        "confusion": [[2, 0], [0, 2]],
        "precision": [1, 1],
        "recall": [1, 1],
        "unseen_labels": {},
        "test_errors": 0,
        "test_error_rate": 0,
    }


def test_pla_that_does_not_converge_exits_with_1_and_auto_says_what_it_did(pla):
    result = pla("train", write("close.csv", "30,-1\n31,1\n"), "--algorithm", "pla")
    assert (result.exit_code, "did not converge" in result.stdout) == (1, True)
    assert pla("train", "close.csv", "--algorithm", "pla", "--max-updates", 4000).exit_code == 0
    assert "widest separator" in pla("train", "close.csv").stdout
    result = pla("train", write("noisy.csv", NOISY))
    assert (result.exit_code, "proved not separable" in result.stdout) == (0, True)


@pytest.mark.parametrize("scale", ["standard", "unit", "10"])
def test_the_json_boundary_is_in_the_files_units(pla, scale):
    fields = json.loads(pla("train", write("a.csv", A), "--scale", scale, "--json").stdout)
    assert fields["features"] == len(fields["coef"]) == 1
    assert 2 < -fields["intercept"] / fields["coef"][0] < 3


def test_the_trace_of_a_pocket(pla):
    options = "--algorithm", "pocket", "--order", "cyclic", "--max-updates", 5
    pla("train", write("noisy.csv", NOISY), *options, "--trace", "trace.csv")
    rows = table("trace.csv")
    assert [row["errors"] for row in rows] == ["1", "3", "3", "2", "2"]
    assert {row["pocket_errors"] for row in rows} == {"1"}
    assert (rows[0]["line"], rows[0]["pass"], rows[0]["label"]) == ("2", "1", "-1")
    assert (rows[-1]["intercept"], rows[-1]["x"]) == ("-3.0", "-1.0")


@pytest.mark.parametrize("multiclass", ["ovr", "joint"])
def test_the_trace_ends_on_each_classs_weights(pla, multiclass):
    write("three.csv", "".join(three_classes()))
    options = "--algorithm", "pla", "--multiclass", multiclass, "--max-passes", 5, "--json"
    fields = json.loads(pla("train", "three.csv", *options, "--trace", "trace.csv").stdout)
    last = {row["class"]: [float(v) for v in list(row.values())[-3:]] for row in table("trace.csv")}
    assert [last[label] for label in "pqr"] == fields["coef"]


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--algorithm", "pocket"],
        ["--algorithm", "averaged", "--multiclass", "joint", "--margin", 0.5],
        ["--algorithm", "kernel"],
        ["--algorithm", "kernel", "--voting", "vote", "--multiclass", "joint"],
        ["--poly", 2, "--scale", "standard", "--class-weight", "balanced"],
    ],
)
def test_a_saved_model_predicts_as_training_said(pla, options):
    write("train.csv", "".join(three_classes()))
    write("test.csv", "".join(lines := three_classes(seed=1)))
    outputs = "--model", "m.json", "--trace", "t.csv", "--test", "test.csv", "--json"
    trained = json.loads(pla("train", "train.csv", *options, *outputs).stdout)
    predicted = json.loads(pla("predict", "m.json", "test.csv", "--json").stdout)
    assert predicted["error_rate"] == trained["test_error_rate"] < 0.25

    raw = [[float(cell) for cell in line.split(",")[:3]] for line in lines]
    assert load_model("m.json").predict(raw).tolist() == predicted["predictions"]
    write("bare.csv", "".join(line[:-3] + "\n" for line in lines))
    assert pla("predict", "m.json", "bare.csv").stdout.split() == [
        "prediction",
        *predicted["predictions"],
    ]


def test_predictions_line_up_and_stay_text(pla):
    write("train.csv", "x,z,label\n1,0,=cmd\n2,0,=cmd\n3,1,-1\n4,1,-1\n")
    pla("train", "train.csv", "--missing", "drop", "--model", "m.json")
    write("new.csv", "z,x\n0,1\n1,?\n1,4\n")
    pla("predict", "m.json", "new.csv", "--out", "out.csv", "--scores")
    assert [row["prediction"] for row in table("out.csv")] == ["'=cmd", "", "-1"]


@pytest.mark.parametrize("algorithm", ["pla", "averaged"])
def test_resuming_on_the_rest_of_a_file_equals_one_pass(pla, algorithm):
    lines = three_classes()
    options = "--algorithm", algorithm, "--order", "cyclic", "--max-passes", 1, "--x0", 0.3
    whole = json.loads(pla("train", write("all.csv", "".join(lines)), *options, "--json").stdout)
    pla("train", write("first.csv", "".join(lines[:25])), *options, "--model", "m.json")
    write("rest.csv", "".join(lines[25:]))
    resumed = json.loads(
        pla("train", "rest.csv", "--resume", "m.json", "--model", "m.json", "--json").stdout
    )
    assert (resumed["intercept"], resumed["coef"]) == (whole["intercept"], whole["coef"])


def test_cross_validation_scores_rows_that_the_model_did_not_see(pla):
    rng = np.random.default_rng(0)
    np.savetxt(
        "wide.csv", np.column_stack([rng.random((40, 60)), np.arange(40) % 2]), delimiter=","
    )
    fields = json.loads(pla("train", "wide.csv", "--cv", 5, "--scale", "standard", "--json").stdout)
    assert fields["errors"] == 0
    assert 0.25 < fields["cv_error_rate"] == pytest.approx(np.mean(fields["cv_fold_error_rates"]))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "data.csv"),
        ("1,2,1\n3,4,1\n", [], "label"),
        ("1,2,0\n3,inf,1\n5,6,1\n", [], "line 2"),
        ("1,2,0\n3,4,1\n5,6,1\n7,8,9,1\n", [], "line 4"),
        ("1e200,0\n2e200,1\n", ["--algorithm", "pla"], "overflow"),
        (A, ["--margin", 1], "--margin needs --algorithm pla or averaged"),
        (A, ["--order", "cyclic", "--patience", 5], "random"),
        (A, ["--trace", ""], "not a file name"),
        (A, ["--cv", 9], "9 folds of the 4 rows"),
        (A, ["--trace", "data.csv"], "is an input"),
        (A, ["--trace", "nowhere/t.csv"], "folder does not exist"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_model_whole(pla, text, options, message):
    write("m.json", "precious")
    result = pla("train", write("data.csv", text), "--model", "m.json", *options)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
    assert (Path("m.json").read_text(), Path("data.csv").read_text()) == ("precious", text)
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "m.json"]


def test_the_wrong_feature_count(pla):
    pla("train", write("a.csv", "1,1,0\n2,5,1\n"), "--model", "m.json")
    result = pla("predict", "m.json", write("b.csv", "1,2,3,4,5\n"))
    assert (result.exit_code, "5" in result.stderr) == (2, True)


def test_the_demo(pla):
    shown = pla("demo").stdout
    for expected in ["(0, 1, 0.1)", "(-1, 1, -2.9)", "4 updates in 3 passes", "allows 91 updates"]:
        assert expected in shown
    assert Path("pla-demo.html").exists()


def test_the_course_file(pla, public_data):
    result = pla(
        "train", public_data / "course/hw1_15_train.dat", "--algorithm", "pla", "--trace", "t.csv"
    )
    assert "45 updates" in result.stdout
    assert "-3 + 3.0841436*x1 - 1.583081*x2 + 2.391305*x3 + 4.5287635*x4" in result.stdout
    assert table("t.csv")[-1]["line"] == "136"


def test_labels_in_another_coding_are_never_scored_as_errors(pla):
    write("train.csv", "x,label\n1,-1\n2,-1\n3,1\n4,1\n")
    write("other.csv", "x,label\n1,0\n2,0\n3,1\n4,1\n")
    refused = pla("train", "train.csv", "--test", "other.csv")
    assert (refused.exit_code, "classes are -1 and 1" in refused.stderr) == (2, True)
    pla("train", "train.csv", "--model", "m.json")
    fields = json.loads(pla("predict", "m.json", "other.csv", "--json").stdout)
    assert (fields["error_rate"], fields["predictions"]) == (None, ["-1", "-1", "1", "1"])
    assert "never saw: '0'" in pla("predict", "m.json", "other.csv").stderr


@pytest.mark.parametrize(
    ("training", "new", "message"),
    [
        ("1,5,no\n2,1,yes\n", "1,2.5,7.5\n2,3.5,8.5\n3,1.5,0.5\n", "the label's column holds"),
        ("1 1:1 2:3\n-1 1:2 2:1\n", "1 0:1 1:3\n-1 0:2 1:1\n", "index 0"),
    ],
)
def test_shifted_columns_are_refused(pla, training, new, message):
    pla("train", write("train.txt", training), "--model", "m.json")
    result = pla("predict", "m.json", write("new.txt", new))
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_lines_that_hold_no_row_are_pointed_out(pla):
    pla("train", write("a.csv", A), "--missing", "drop", "--model", "m.json")
    assert (
        "1 file line with no" in pla("predict", "m.json", write("gap.csv", "age\n1\n\n4\n")).stderr
    )
    assert pla("predict", "m.json", "gap.csv", "--lines").stdout == "prediction,line\nno,2\nyes,4\n"
    write("nan.csv", 'age\n1\n""\n4\n')  # as pandas writes a missing value
    assert pla("predict", "m.json", "nan.csv").stdout == 'prediction\nno\n""\nyes\n'


@pytest.mark.parametrize("command", [["train"], ["train", "--scale", "standard"], ["check"]])
def test_the_printed_equation_separates_timestamps(pla, command):
    times = [1_700_000_001 + k for k in range(4)]
    write("t.csv", "t,label\n" + "".join(f"{t},{k // 2}\n" for k, t in enumerate(times)))
    shown = re.search(r"\S+ [+-] \S+\*t", pla(*command, "t.csv").stdout)[0]
    assert [eval(shown, {"t": t}) > 0 for t in times] == [False, False, True, True]


def test_a_row_of_totals_is_not_a_class(pla):
    rows = "".join(f"{k * 7 % 31},{k % 2}\n" for k in range(30))
    result = pla("train", write("sums.csv", f"x,label\n{rows}450,15\n"))
    assert (result.exit_code, "line 32" in result.stderr) == (2, True)
    assert pla("train", "sums.csv", "--classes", "0,1", "--algorithm", "pocket").exit_code == 0


def test_doubtful_features_are_pointed_out_beside_json_too(pla):
    rows = "".join(f"{840000 + k * k},{k / 7},{k % 3 > 0:d},{k % 2}\n" for k in range(30))
    notes = pla("train", write("ids.csv", rows), "--algorithm", "pocket", "--json").stderr
    assert "Left out column 1, whose values identify rows" in notes
    assert "Column 3 has the same values as the label" in notes


@pytest.mark.parametrize("header", ["", "id,x,label\n", ",index,x,label\n"])
def test_a_row_number_with_a_gap_does_not_separate_a_sorted_file(pla, header):
    numbers = [k for k in range(1, 21) if k != 5]
    first = [f"{place}," * header.startswith(",") for place in range(len(numbers))]
    rows = (f"{a}{k},{k * 7 % 5 / 2},{k // 11}\n" for a, k in zip(first, numbers, strict=True))
    result = pla("check", write("gap.csv", header + "".join(rows)), "--json")
    if not header:  # nothing shows what the column is, so the second command leaves it out
        result = pla(*result.stderr.splitlines()[-1].split()[1:])
    fields = json.loads(result.stdout)
    assert (fields["features"], fields["separable"]) == (1, False)


def test_measurements_that_start_late_are_not_classes(pla):
    rows = (f"{k % 97 / 7},{(k > 1500) * (k % 50) / 8}\n" for k in range(2000))
    result = pla("train", write("late.csv", "".join(rows)))
    assert (result.exit_code, "not classes" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b;label\n413;1.556;no\n1.422;608;yes\n", "decimals or thousands"),
        ('a,b,label\n1,u,0\n2,"u,1\n3,v,0\n4,v",1\n5,u,0\n6,v,1\n7,u,1\n', "line 3: a quote opens"),
    ],
)
def test_ambiguous_text_is_not_guessed_at(pla, text, message):
    result = pla("train", write("data.csv", text))
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_file_of_which_no_row_is_left_is_an_error(pla):
    pla("train", write("a.csv", A), "--classes", "no,yes", "--model", "m.json")
    result = pla("predict", "m.json", write("b.csv", "age,label\n1,0\n4,1\n"))
    assert (result.exit_code, "No row" in result.stderr) == (2, True)


def test_libsvm_rows_of_zeros_can_be_predicted(pla):
    pla("train", write("a.svm", "1 1:1 2:1\n-1\n"), "--model", "m.json")
    assert pla("predict", "m.json", write("b.svm", "1\n-1\n")).stdout.split()[1:] == ["-1", "-1"]
