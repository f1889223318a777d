"""Exported files, run in SQLite and in onnxruntime, against the model that they came from."""

import csv
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

from plakit import InputError, Perceptron, load_model, train
from plakit.export import sql_query
from plakit.learn.hyperplanes import Linear

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def query(frame, table="data", kind=""):
    """The column names and the rows that m.sql gives."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE {quoted(table)} ({', '.join(quoted(n) + kind for n in frame)})")
        marks = ",".join("?" * frame.shape[1])
        db.executemany(f"INSERT INTO {quoted(table)} VALUES ({marks})", frame.astype(object).values)
        cursor = db.execute(Path("m.sql").read_bytes().decode())
        return [column[0] for column in cursor.description], cursor.fetchall()


def in_sqlite(model, frame, **table):
    model.export("m.sql")
    _, rows = query(frame, **table)
    scores = np.array([row[1:] for row in rows], float)
    return [row[0] for row in rows], scores[:, 0] if scores.shape[1] == 1 else scores


def in_onnx(model, frame):
    model.export("m.onnx")
    onnx.checker.check_model("m.onnx", full_check=True)
    session = onnxruntime.InferenceSession("m.onnx")
    feed = {}
    for wanted in session.get_inputs():
        cells = frame if len(wanted.shape) == 2 else frame[wanted.name]
        is_text = wanted.type == "tensor(string)"
        feed[wanted.name] = cells.fillna("").to_numpy(object) if is_text else cells.to_numpy(float)
    labels, scores = session.run(None, feed)
    return labels.tolist(), scores


targets = pytest.mark.parametrize("run", [in_sqlite, in_onnx])


def assert_same(run, model, frame, rows=None):
    labels, scores = run(model, frame)
    rows = frame if rows is None else rows
    np.testing.assert_array_equal(scores, model.decision_function(rows))
    assert [(type(x), x) for x in labels] == [(type(x), x) for x in model.predict(rows).tolist()]
    return scores


def trained(frame, labels, algorithm="averaged", **options):
    frame.assign(label=labels).to_csv("t.csv", index=False, quoting=csv.QUOTE_ALL)
    return train("t.csv", algorithm, max_iter=3, label="label", **options)


def with_plane(model, intercept, coef):
    return replace(model, fit=replace(model.fit, classifier=Linear.of(intercept, coef)))


def numbers(X):
    return pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(X.shape[1])])


def mixed(seed, colours):
    rng = np.random.default_rng(seed)
    size = np.where(rng.random(90) < 0.1, np.nan, rng.normal(5, 3, 90).round(1))
    return pd.DataFrame(
        {"size": size, "colour": rng.choice(colours, 90), "count": rng.integers(-4, 9, 90)}
    )


@targets
@pytest.mark.parametrize("labels", [["no", "yes"], [3, 7, 11], [0.5, 1.5]])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": "standard"},
        {"scale": 0.1, "x0": 3},
        {"scale": "unit", "x0": 0.7},
        {"scale": "unit", "x0": 0},
        {"poly": 2, "x0": 0},
        {"poly": 4, "scale": "standard"},
    ],
    ids=str,
)
def test_the_encoding_is_repeated_to_the_last_bit(run, labels, options):
    y = np.random.default_rng(0).choice(labels, 90)
    model = trained(mixed(1, ["red", "Dark blue", None]), y, missing="mean", **options)
    new = mixed(2, ["red", "RED", " red", "red.", "dark blue", "green", "NA", "?", None])
    new.loc[0] = [0, "green", 0]  # of length 0, if there is no x0
    assert_same(run, model, new)


@targets
@pytest.mark.parametrize("ties", ["mistake", "negative", "positive"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_rows_on_the_boundary_fall_on_our_side(run, ties, n_classes):
    rng = np.random.default_rng(3)
    X = rng.integers(-3, 4, (3000, 12)) / 10
    model = Perceptron(ties=ties, max_iter=1).fit(X, np.arange(3000) % n_classes).to_model()
    coef = rng.integers(-2, 3, model.plane.coef.shape) / 10
    scores = assert_same(
        run, with_plane(model, coef[:, 0] * (n_classes > 2) / 10, coef), numbers(X), X
    )
    leads = abs(scores) if n_classes == 2 else np.diff(np.sort(scores))[:, -1]
    assert (leads == 0).any() and ((leads > 0) & (leads < 1e-12)).any()


@targets
def test_many_classes_and_a_model_of_zeros(run):
    X = np.random.default_rng(4).normal(size=(500, 3))
    model = Perceptron(max_iter=2).fit(X, np.arange(500) % 250).to_model()
    assert_same(run, model, numbers(X), X)
    assert_same(run, with_plane(model, np.zeros(250), np.zeros((250, 3))), numbers(X), X)


@targets
@pytest.mark.parametrize("options", [{}, {"poly": 3}, {"poly": 4}, {"scale": "standard"}], ids=str)
def test_libsvm_models(run, options):
    rng = np.random.default_rng(5)
    X = rng.normal(size=(60, 5)).round(1) * (rng.random((60, 5)) < 0.7) * [1, 1, 0, 1, 1]
    cells = [" ".join(f"{j + 1}:{row[j]}" for j in np.flatnonzero(row)) for row in X]
    Path("t.svm").write_text("".join(f"{k % 2} {row}\n" for k, row in enumerate(cells)))
    model = train("t.svm", "averaged", max_iter=3, **options)
    assert_same(run, model, numbers(X), model.read("t.svm"))


@targets
def test_a_wide_model_is_written_without_its_zeros(run):
    rng = np.random.default_rng(6)
    X, coef = rng.normal(size=(6, 1900)).round(1), np.zeros(200_000)
    coef[:1900] = rng.normal(size=1900)  # more terms than one expression can have in SQLite
    wide = np.pad(X, [(0, 0), (0, len(coef) - 1900)])
    model = with_plane(Perceptron(max_iter=1).fit(wide, [0, 1] * 3).to_model(), 0.1, coef)
    assert_same(run, model, numbers(X) if run is in_sqlite else pd.DataFrame(wide), wide)
    assert max(path.stat().st_size for path in Path().glob("m.*")) < 800_000


@targets
def test_odd_names_and_labels_stay_text(run):
    odd = ['a"b', "c'); DROP TABLE data; --", "/* d", "e\nf", "g\r\n.h", "年齢", "select", "%s{0}"]
    ours = ["prediction", "scores", "score0", "x0", "source", "constant0", "sum", "Add3", "length"]
    rng = np.random.default_rng(7)
    frame = pd.DataFrame(rng.normal(size=(120, 17)), columns=odd + ours)
    frame["kind; --"] = rng.choice(odd, 120)
    frame.assign(label=rng.choice(odd, 120)).to_parquet("t.parquet")
    model = train("t.parquet", "averaged", max_iter=3)
    assert_same(run, model, frame)
    assert sorted(model.classes) == sorted(odd)


def test_names_and_categories_that_differ_only_in_case():
    X = np.random.default_rng(8).normal(size=(40, 2))
    frame = pd.DataFrame({"a": X[:, 0], "A": X[:, 1], "kind": ["b", "B", "é", "É"] * 10})
    model = trained(frame, X[:, 0] > X[:, 1])
    assert_same(in_onnx, model, frame)
    assert_same(in_sqlite, model, frame.set_axis(["a_1", "A_2", "kind"], axis=1), frame)


def test_sql_reads_columns_of_text_and_gives_no_label_for_a_word():
    frame = pd.DataFrame({"n": [1, 2, 3, 4] * 3, "grade": [1, 2, 3] * 4})
    model = trained(frame, frame.n > 2, categorical="grade", missing="mean", scale="standard")
    cells = pd.DataFrame(
        {"n": ["3", " 1e0", "", "NA", "many"], "grade": ["1", "2.0", "3", "9", "1"]}
    )
    labels, scores = in_sqlite(model, cells, kind=" TEXT")
    assert labels == [*model.predict(cells[:4]), None]
    assert scores[:4].tolist() == model.decision_function(cells[:4]).tolist()
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        query(cells[["grade"]])


@pytest.mark.parametrize(("labels", "none"), [(["a", "b", "c"], ""), ([0, 1], -(2**63))])
def test_a_gap_that_cannot_be_filled_gets_no_label(labels, none):
    model = Perceptron().fit(np.eye(len(labels)), labels).to_model()
    rows = numbers(np.eye(len(labels)))
    rows.loc[0] = np.nan
    assert in_onnx(model, rows)[0] == [none, *labels[1:]]
    assert in_sqlite(model, rows)[0] == [None, *labels[1:]]


def test_sqlite_reads_every_float_exactly():
    values = np.random.default_rng(9).integers(0, 2**64, 3000, np.uint64).view(float)
    with closing(sqlite3.connect(":memory:")) as db:
        for value in [*values[np.isfinite(values)], 0.0, 0.1, 5e-324, sys.float_info.max]:
            assert db.execute(f"SELECT {sql_query._number(value)}").fetchone() == (value,)


@pytest.mark.parametrize("table", ['my "rows"', "Step1"])
def test_the_command_names_the_table_and_keeps_columns(pla, table):
    Path("t.csv").write_text("age,label\n1,no\n2,no\n3,yes\n4,yes\n")
    pla("train", "t.csv", "--algorithm", "pla", "--model", "m.json")
    assert pla("export", "m.json", "--out", "m.sql", "--table", table, "--keep", "id,age").stderr
    assert query(pd.DataFrame({"age": [1, 4], "id": ["007", "B"]}), table) == (
        ["id", "age", "prediction", "score"],
        [("007", 1, "no", -4.0), ("B", 4, "yes", 5.0)],
    )
    assert pla("export", "m.json", "--out", "m.onnx").exit_code == 0
    load_model("m.json").export("python.onnx")
    assert Path("m.onnx").read_bytes() == Path("python.onnx").read_bytes()


def test_a_refusal_leaves_no_file(monkeypatch):
    X, y = np.random.default_rng(10).normal(size=(30, 2100)), [0, 1] * 15
    wide, small = (Perceptron(max_iter=1).fit(rows, y).to_model() for rows in (X, X[:, :2]))
    kernel = trained(numbers(X[:, :2]), y, "kernel")
    words = trained(pd.DataFrame({"note": ["good day", "bad day"] * 15}), y, text="note")
    monkeypatch.setitem(sys.modules, "onnx", None)
    for model, path, options, message in [
        (kernel, "m.sql", {}, "kernel model cannot be exported"),
        (kernel, "m.onnx", {}, "kernel model cannot be exported"),
        (words, "m.onnx", {}, "word features cannot be exported"),
        (wide, "m.sql", {}, "columns, past the limit of 2,000"),
        (Perceptron(max_iter=1).fit(X, range(30)).to_model(), "m.sql", {}, "terms, past the limit"),
        (small, "m.sql", {"keep": "a\0b"}, "NUL"),
        (small, "m.pmml", {}, "End its name with .onnx or .sql"),
        (small, "m.onnx", {"keep": "id"}, "for .sql files only"),
        (small, "m.onnx", {}, "needs the onnx extra"),
    ]:
        with pytest.raises(InputError, match=message):
            model.export(path, **options)
    assert [path.name for path in Path().iterdir()] == ["t.csv"]
