"""The confusion matrix and the advice, in every place that shows them."""

import json
import re
import warnings
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_score, recall_score

from plakit import Perceptron, cross_validate, load_model, train

FAULTS = Path(__file__).parent.parent / "faults"
STEP = "x,label\n1,no\n2,no\n3,yes\n4,yes\n"


def write(name, X, y):
    rows = (",".join(map(str, [*row, label])) for row, label in zip(X.tolist(), y, strict=True))
    Path(name).write_text("\n".join(["a,b,label", *rows, ""]), encoding="utf-8")
    return name


def blobs(n_classes, rows=300, seed=0):
    y = np.arange(rows) % n_classes
    noise = np.random.default_rng(seed).normal(size=(rows, 2))
    return noise + 2 * np.column_stack([np.cos(2 * y), np.sin(2 * y)]), y


@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_door_gives_scikit_learns_figures(pla, n_classes):
    write("a.csv", *blobs(n_classes))
    X, y = blobs(n_classes, 101, seed=1)
    options = ["--test", write("b.csv", X, y), "--cv", 3, "--model", "m.json", "--report", "r.html"]
    trained = json.loads(pla("train", "a.csv", *options, "--json").stdout)
    predicted = json.loads(pla("predict", "m.json", "b.csv", "--json").stdout)
    model = load_model("m.json")
    result, guesses = model.evaluate("b.csv"), model.predict(X)
    for name, expected in {
        "confusion": confusion_matrix(y, guesses),
        "precision": precision_score(y, guesses, average=None),
        "recall": recall_score(y, guesses, average=None),
    }.items():
        assert (
            trained[name] == predicted[name] == getattr(result, name).tolist() == expected.tolist()
        )
    baseline = 101 - np.bincount(y).max()
    assert trained["test_baseline_errors"] == predicted["baseline_errors"] == baseline
    assert trained["baseline_errors"] == 300 - 300 // n_classes
    assert 0 < result.errors == (y != guesses).sum()

    folds = cross_validate("a.csv", cv=3)
    alone = json.loads(pla("train", "a.csv", "--cv", 3, "--json").stdout)
    summed = sum(fold.confusion for fold in folds.folds).tolist()
    assert alone["confusion"] == trained["cv_confusion"] == folds.confusion.tolist() == summed

    text, page = pla("train", "a.csv", *options).stdout, Path("r.html").read_text(encoding="utf-8")
    assert str(result).partition("\n")[2] in pla("predict", "m.json", "b.csv").stderr
    for each in (result, folds):
        assert str(each).partition("\n")[2] in text
        assert all("".join(f"<td>{n}</td>" for n in row) in page for row in each.confusion)


def test_unseen_labels_are_errors_and_blank_ones_are_left_out(pla):
    Path("a.csv").write_text(STEP)
    Path("b.csv").write_text("x,label\n1,no\n1,NO\n4,no\n4,yes\n4,maybe\n4,\n")
    assert str(train("a.csv", "pla").evaluate("b.csv")).splitlines() == [
        "2 of 5 rows (40%) wrong.",
        "Always predicting the most common class, no, would get 2 (40%) wrong.",
        "The errors include 1 row with a label that training never saw: 'maybe'.",
        "  true \\ predicted  no  yes  recall  precision",
        "  no                 2    1  66.67%       100%",
        "  yes                0    1    100%     33.33%",
    ]
    fields = json.loads(pla("train", "a.csv", "--test", "b.csv", "--json").stdout)
    assert (fields["confusion"], fields["unseen_labels"]) == ([[2, 1], [0, 1]], {"maybe": 1})


def test_long_labels_are_numbered(pla):
    X, y = blobs(3)
    write("a.csv", X, [f"{'a long name ' * 3}{k}" for k in y])
    lines = str(train("a.csv").evaluate("a.csv")).splitlines()
    assert max(map(len, lines[2:])) <= 100 and re.search(r"\(1\) +\(2\) +\(3\)", lines[2])


def test_ten_thousand_classes_stay_short(pla):
    X, y = blobs(10_000, 10_000)
    Perceptron(max_updates=20, multiclass="joint").fit(X, y).save("m.json")
    text = pla("predict", "m.json", write("a.csv", X[:2000], y[:2000]), "--out", "p.csv").stdout
    assert "Of the 10,000 classes" in text and len(text) < 2000
    fields = json.loads(pla("predict", "m.json", "a.csv", "--json").stdout)
    assert fields["confusion"] is None
    assert sum(n for a, b, n in fields["confusion_counts"] if a != b) == fields["errors"]


def ring():
    X = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    return write("ring.csv", X, np.where((X**2).sum(axis=1) < 0.45, "in", "out"))


@pytest.mark.parametrize(
    ("name", "options", "fault", "cures"),
    [
        (
            "averaged-unscaled.csv",
            ["--algorithm", "averaged"],
            "never predicts yes",
            ["--scale standard", "--algorithm auto"],
        ),
        ("imbalanced.csv", [], "never predicts ill", ["--class-weight balanced"]),
        ("imbalanced.csv", ["--algorithm", "pocket"], "ill", ["--class-weight balanced"]),
        (None, ["--algorithm", "averaged"], "no better", ["--poly 2", "--algorithm kernel"]),
    ],
)
def test_a_useless_model_says_so_and_each_cure_works(pla, name, options, fault, cures):
    path = FAULTS / name if name else ring()
    advice = pla("train", path, *options, "--report", "r.html").stdout.splitlines()[-1]
    assert advice.startswith("On the training rows, the model does no better") and fault in advice
    assert advice in pla("train", path, *options, "--json").stderr
    assert advice in Path("r.html").read_text(encoding="utf-8")
    with pytest.warns(UserWarning, match=fault):
        train(path, *options[1:])
    for cure in cures:
        cured = pla("train", path, *options, *cure.split())
        assert cure in advice and cured.exit_code == 0 and "the model does" not in cured.stdout
        assert "never predicts" not in cured.stdout


def test_a_model_that_fails_only_on_the_test_rows(pla):
    Path("a.csv").write_text(STEP)
    Path("b.csv").write_text("x,label\n1,no\n1,yes\n")
    with warnings.catch_warnings(action="error"):
        train("a.csv").save("m.json")
    assert "On the test rows, the model does" in pla("train", "a.csv", "--test", "b.csv").stdout
    assert "never predicts yes" in pla("predict", "m.json", "b.csv", "--json").stderr
