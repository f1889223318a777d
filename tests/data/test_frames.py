"""Data frames as data, labels in a second file, MATLAB files and partitioned folders."""

import datetime
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from samples import saved
from scipy.io import savemat
from scipy.sparse import csc_array

import plakit
from plakit import InputError, read_dataset
from plakit.data.formats import chunks

COLUMNS = {
    "dose": [0.5, 1.5, 2.5, 3.5, 0.25, 4.0],
    "visits": [1, None, 3, 1, 2, 3],
    "site": ["A", "B", "C", "A", "B", "C"],
    "zone": ["7", "8", "7", "8", "7", None],
    "smokes": [True, False, True, True, False, False],
    "seen": [datetime.date(2024, 1, day) for day in range(1, 7)],
    "label": ["no", "no", "yes", "no", "no", "yes"],
}


@pytest.fixture(params=["pandas", "polars"])
def frame(request):
    if request.param == "polars":
        return pl.DataFrame(COLUMNS, schema_overrides={"zone": pl.Categorical})
    kinds = {"visits": "Int64", "zone": "category", "smokes": "boolean", "seen": "datetime64[s]"}
    return pd.DataFrame(COLUMNS, index=[9, 4, 7, 1, 3, 2]).astype(kinds)


def test_a_frame_is_read_as_its_file_would_be(frame, read):
    options = {"missing": "mean", "ignore": "seen"}
    text = pd.DataFrame(COLUMNS).to_csv(index=False)
    ours, theirs = read_dataset(frame, **options), read(text, categorical="zone", **options)
    assert ours.feature_names == theirs.feature_names
    assert (ours.X.tolist(), ours.y.tolist()) == (theirs.X.tolist(), COLUMNS["label"])
    assert ours.where(0) == "row 0"
    model = plakit.train(frame, "pla", **options)
    assert model.predict(frame).tolist() == COLUMNS["label"]
    assert model.evaluate(frame).errors == 0
    assert plakit.cross_validate(frame, "pla", cv=2, **options).rows == 6


def test_what_is_no_frame_is_named():
    for source, cause in [(np.eye(2), "ndarray"), (pl.DataFrame(COLUMNS).lazy(), "lazy")]:
        with pytest.raises(InputError, match=cause):
            read_dataset(source)


def test_a_check_of_text_columns_has_a_certificate(frame, write):
    X, y = frame[["site", "dose"]], frame["label"]
    verdict = plakit.check_separability(X, y)
    assert verdict.separable
    assert verdict.dataset.feature_names == ["dose", "site=A", "site=B", "site=C"]
    name = write(pd.DataFrame(COLUMNS).to_csv(index=False))
    verdict.save("proof.json")
    assert plakit.verify("proof.json", X, y)
    assert plakit.verify("proof.json", name)
    assert not plakit.verify("proof.json", X, ["no", "yes"] * 3)
    for column, cause in [("visits", "missing numbers"), ("seen", "dates")]:
        with pytest.raises(InputError, match=f"{cause}.* column '{column}'"):
            plakit.check_separability(frame[["site", column]], y)


def test_no_column_of_an_explicit_x_is_left_out():
    X = pd.DataFrame({"id": range(40), "name": [f"Person {n}" for n in range(40)]})
    assert plakit.check_separability(X, np.arange(40) % 2).dataset.n_features == 41


FEATURES = "1 9\n2 8\n8 1\n9 2\n"


@pytest.mark.parametrize(
    "labels",
    [
        "-1\n-1\n1\n1\n",
        "outcome\n-1\n-1\n1\n1\n",
        "-1 -1 1 1\n",
        ",y\n0,-1\n1,-1\n2,1\n3,1\n",
        "a bad one\na bad one\nfine\nfine\n",
        saved(np.save, np.array([-1, -1, 1, 1])),
        saved(savemat, {"y": [-1.0, -1.0, 1.0, 1.0]}),
    ],
    ids=range(7),
)
def test_labels_in_a_second_file(read, write, labels):
    dataset = read(FEATURES, labels=Path(write(labels, "y.txt")))
    assert dataset.X.tolist() == [[1, 9], [2, 8], [8, 1], [9, 2]]
    assert dataset.codes.tolist() == [0, 0, 1, 1]
    assert "labels from y.txt" in dataset.describe()[0]


def test_labels_stay_with_their_rows_across_blocks(read, write, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 64)
    monkeypatch.setattr("plakit.data.pipeline._THREADED_BYTES", 0)
    values = np.random.default_rng(0).integers(0, 90, 500)
    write("".join(f"{value % 3}\n" for value in values), "y.txt")
    dataset = read("".join(f"{value}\n\n" for value in values), labels="y.txt")
    assert (dataset.X.ravel() % 3 == dataset.y).all()


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("0\n0\n1\n", {}, "data.csv has 4 rows, but y.txt has 3 labels"),
        ("0\n0\n1\n1\n1\n", {}, "4 rows, but y.txt has 5 labels"),
        ("id,y\n9,0\n8,0\n2,1\n1,1\n", {}, "only the labels"),
        ("0\n0\n1\n1\n", {"label": 1}, "not both"),
        ("", {}, "no labels"),
    ],
)
def test_labels_that_do_not_fit(read, write, labels, options, message):
    with pytest.raises(InputError, match=message):
        read(FEATURES, labels=write(labels, "y.txt"), **options)


def test_labels_in_every_command(pla, write):
    write(FEATURES, "x.txt"), write("0\n0\n1\n1\n", "y.json"), write("0\n1\n1\n1\n", "t.json")
    data, test = ["x.txt", "--labels", "y.json"], ["--test", "x.txt", "--test-labels", "t.json"]
    trained = pla("train", *data, *test, "--algorithm", "pla", "--model", "m.json", "--json")
    assert json.loads(trained.stdout)["test_errors"] == 1
    assert "--test-labels" in pla("train", *data, *test[:2]).stderr
    assert pla("predict", "m.json", "x.txt").stdout.split()[1:] == ["0", "0", "1", "1"]
    assert pla("check", *data, "--certificate", "proof.json").exit_code == 0
    assert pla("verify", "proof.json", *data).exit_code == 0
    assert pla("verify", "proof.json", "x.txt", "--labels", "t.json").exit_code == 1
    for name in ["y.json", "t.json"]:
        assert "is an input" in pla("train", *data, *test, "--model", name).stderr


def test_test_labels_for_a_model_whose_label_came_first(read, write):
    encoding = read("a 1 9\na 2 8\nb 8 1\nb 9 2\n", label=1).encoding
    dataset = encoding.read(write(FEATURES), labels=write("a\nb\nb\na\n", "y.txt"))
    assert (dataset.X[0].tolist(), dataset.y.tolist()) == ([1, 9], ["a", "b", "b", "a"])


def test_matlab_files(read):
    X, y = np.array([[0.5, 0], [0, 3], [4, 5]]), np.array([7.0, 8, 7])
    for variables in [
        {"X": X, "y": y[:, None], "Xval": X[:2], "yval": y[:2]},
        {"fea": X, "gnd": y, "note": "made up", "seed": 3},
        {"data": np.column_stack([X, y])},
        {"trial": {"X": X, "Y": y}},
        {"X": X, "y": np.array(["7", "8", "7"], object)},
        {"X": csc_array(X), "y": y},
    ]:
        dataset = read(saved(savemat, variables))
        assert (csc_array(dataset.X).toarray() == X).all()
        assert (dataset.y.tolist(), dataset.feature_names) == ([7, 8, 7], ["x1", "x2"])
    assert (dataset.classes, dataset.X.nnz) == (["7", "8"], 4)
    for content, message in [
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400), r"v7\.3.*'-v7'"),
        (saved(savemat, {"X": X.T, "y": y}), r"X \(2, 3\) and y \(3,\)"),
        (saved(savemat, {"X": X, "y": y})[:-20], "damaged"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content)


def test_partition_folders_are_columns(write):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"size": rng.random(6000), "shelf": rng.integers(2, 5, 6000)})
    table["label"] = np.where(table["size"] > 0.5, "too big", "a/b")
    table.to_parquet("parts", partition_cols=["label", "shelf"])
    for path in ["parts", "parts/*/*/*.parquet"]:
        dataset = read_dataset(path)
        assert dataset.feature_names == ["size", "shelf"]
        rows = sorted(zip(*dataset.X.T.tolist(), dataset.y.tolist(), strict=True))
        assert rows == sorted(table.itertuples(index=False, name=None))
    plan = plakit.data.reading.plan_reading("parts")
    assert sum(len(part.read()) for part in plan.partitions(1000)) == 6000
    assert read_dataset("parts/label=too%20big", label="shelf").feature_names == ["size"]


def test_files_passed_over_in_a_folder_are_told(write):
    for name in ["licensed_drivers.csv", "readme_counts.csv", "LICENSE", "extra.json", "_SUCCESS"]:
        write("a,label\n1,x\n2,y\n", f"parts/{name}")
    dataset = read_dataset("parts")
    assert dataset.n_rows == 4
    assert "parts/LICENSE and parts/extra.json" in " ".join(dataset.describe()).replace("\\", "/")
