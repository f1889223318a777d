"""LIBSVM, ARFF, workbooks, Parquet, NumPy files, folders and pipes."""

import gzip
import io
import sys
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from samples import workbook
from sklearn.datasets import dump_svmlight_file

from plakit import InputError
from plakit.data import read_dataset


@pytest.mark.usefixtures("any_parser")
class TestLibsvm:
    def test_oddities(self, read):
        dataset = read("# about\n+1 1:0.5 3:-2 # id: 4\r\n\n-1\n-1 qid:7 4:1e-3\t2:7 \n")
        assert dataset.X.toarray().tolist() == [[0.5, 0, -2, 0], [0, 0, 0, 0], [0, 7, 0, 0.001]]
        assert dataset.X.indices.tolist() == [0, 2, 1, 3]
        assert (dataset.classes, dataset.lines.tolist()) == (["-1", "+1"], [2, 4, 5])

    @pytest.mark.parametrize("zero_based", [False, True])
    def test_what_scikit_learn_writes(self, write, zero_based):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(30, 6)).round(9) * (rng.random((30, 6)) < 0.5)
        X[:25, 0] = 0
        dump_svmlight_file(X, np.arange(30) % 3, write(""), zero_based=zero_based)
        dataset = read_dataset("data.csv")
        assert (dataset.X.toarray() == X).all()
        assert dataset.feature_names[0] == ("x0" if zero_based else "x1")

    @pytest.mark.parametrize(
        ("row", "message"),
        [
            ("1 1000000000000:1", "the index '1000000000000' is past the limit"),
            ("1 2:1 2:3", "the index 2 occurs twice"),
            ("1 2:x", "'2:x' is not an index and a finite number"),
            ("1 -2:1", "'-2:1' is not"),
            ("1 2.5:1", "'2.5:1' is not"),
            ("1 2:1:3", "'2:1:3' is not"),
            ("1 2:1 3", "'3' is not"),
            ("1 2:", "'2:' is not"),
            ("1 2:inf", "'2:inf' is not"),
            ("1 2:nan", "index 2: a value is missing"),
            ("2:1 3:1", "the label is missing"),
        ],
    )
    def test_faults(self, read, row, message):
        with pytest.raises(InputError, match="line 4") as refusal:
            read(f"1 1:1 2:1\n\n-1 1:2 3:1\n{row}\n", missing="error")
        assert message in str(refusal.value)

    def test_columns_and_gaps(self, read):
        text = "1 1:1 2:nan 4:4\n-1 2:6 3:3\n-1 1:5\n"
        dataset = read(text, ignore="1,3", missing="mean")
        assert dataset.feature_names == ["x2", "x4"]
        assert dataset.X.toarray().tolist() == [[3, 4], [6, 0], [0, 0]]
        assert read(text, features="2-3", missing="drop").X.toarray().tolist() == [[6, 3], [0, 0]]


ARFF = """% made up
@RELATION 'some trial'
@ATTRIBUTE\t'dose given'\tINTEGER
@attribute site {1, 2}
@attribute seen date "yyyy-MM-dd"
@attribute outcome {'got well', ill}
@DATA
1.5, 1, 2024-01-02, 'got well'
% a remark
2, ?, 2024-01-03, ill
"""


def test_arff(read):
    dataset = read(ARFF, ignore="seen")
    assert dataset.feature_names == ["dose given", "site=1", "site=missing"]
    assert dataset.X.tolist() == [[1.5, 1, 0], [2, 0, 1]]
    assert (dataset.y.tolist(), dataset.lines.tolist()) == (["got well", "ill"], [8, 10])


def test_sparse_arff(read):
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {no,yes}\n@data\n"
    dataset = read(head + "{1 2.5, 2 yes}\n{0 4}\n")
    assert (dataset.X.tolist(), dataset.y.tolist()) == ([[0, 2.5], [4, 0]], ["yes", "no"])


@pytest.mark.parametrize("row", ["3, 7, ?, ill", "3, 1, ill", "3x, 1, ?, ill"])
def test_arff_faults(read, row):
    with pytest.raises(InputError, match="line 11"):
        read(ARFF + row, ignore="seen")


def test_workbook(read):
    trial = [
        [],
        [None, "Trial"],
        [],
        [None, "a", "b", "label"],
        [None, 0.1, "2", 1],
        [],
        [None, 3, 4, 0],
    ]
    content = workbook(notes=[["About"]], trial=trial, spare=[[1, "x"], [2, "y"]])
    dataset = read(content)
    assert (dataset.X.tolist(), dataset.classes) == ([[0.1, 2], [3, 4]], ["0", "1"])
    assert dataset.where(1) == "row 7"
    assert "sheet 'trial'" in dataset.describe()[0]
    assert read(content, sheet="Spare").classes == read(content, sheet=3).classes == ["x", "y"]
    with pytest.raises(InputError, match=r"no sheet 'absent'. It has 'notes', "):
        read(content, sheet="absent")


@pytest.mark.parametrize("staged", [False, True])
def test_parquet(write, no_memory, monkeypatch, staged):
    if staged:
        no_memory()
        monkeypatch.setattr("plakit.data.formats.parquet._FEW_COLUMNS", 3)
    frame = pd.DataFrame(
        {
            "a": np.float32([0.1, 2, 3, 4]),
            "n": pd.array([1, None, 3, 5], "Int64"),
            "zone": pd.Categorical(["7", "8", "7", None]),
            "label": [True, False, True, False],
        },
        index=[9, 4, 7, 1],
    )
    frame.to_parquet(write("", "data.parquet"), row_group_size=3)
    with pytest.raises(InputError, match="row 2, column 'n': a value is missing"):
        read_dataset("data.parquet", missing="error")
    dataset = read_dataset("data.parquet", missing="mean")
    assert dataset.feature_names == ["a", "n", "zone=7", "zone=8", "zone=missing"]
    assert dataset.X[:, :2].tolist() == [[float(np.float32(0.1)), 1], [2, 3], [3, 3], [4, 5]]
    assert (dataset.classes, dataset.lines.tolist()) == (["False", "True"], [1, 2, 3, 4])


def test_parquet_without_its_extra(write, monkeypatch):
    pd.DataFrame({"a": [1, 2], "y": [0, 1]}).to_parquet(write(""))
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"needs pyarrow"):
        read_dataset("data.csv")


def npz(**arrays):
    np.savez(saved := io.BytesIO(), **arrays)
    return saved.getvalue()


def test_numpy_files(read):
    X, y = np.array([[0.5, 1], [2, 3], [4, 5]]), np.array([7, 8, 7])
    for arrays in [
        {"y": y, "X": X, "other": np.ones(9)},
        {"targets": y[:, None], "data": X},
        {"table": np.column_stack([X, y])},
        {"label": y, "a": X[:, 0], "b": X[:, 1]},
    ]:
        dataset = read(npz(**arrays))
        assert (dataset.X.tolist(), dataset.y.tolist()) == (X.tolist(), y.tolist())
    with pytest.raises(InputError, match="pickled objects"):
        read(npz(X=X, y=y.astype(object)))
    with pytest.raises(InputError, match=r"holds X \(3, 2\) and y \(2,\)"):
        read(npz(X=X, y=y[:2]))


def test_damaged_and_foreign_files(read):
    pd.DataFrame({"a": [1, 2], "y": [0, 1]}).to_parquet(parquet := io.BytesIO())
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("data.csv", "1,2")
    for content in [
        parquet.getvalue()[:-9],
        npz(X=np.eye(2), y=np.arange(2))[:-30],
        workbook(a=[[1, 2]])[:-30],
        archive.getvalue(),
        b"\xd0\xcf\x11\xe0" + bytes(600),
        np.random.default_rng(0).bytes(5000),
    ]:
        with pytest.raises(InputError, match=r"data\.csv"):
            read(content)


def test_a_folder_and_a_glob(write):
    write("a,b,label\n1,2,x\n", "parts/part-2.csv")
    write(gzip.compress(b"label;b;a\n\ny;4,5;3\n"), "parts/part-10.csv")
    write("a,b,label\n", "parts/part-11.csv")
    for name in ["_SUCCESS", ".hidden", "README.txt", "model.json"]:
        write("junk", f"parts/{name}")
    for path in ["parts", "parts/*.csv"]:
        dataset = read_dataset(path)
        assert (dataset.X.tolist(), dataset.classes) == ([[1, 2], [3, 4.5]], ["x", "y"])
        assert dataset.where(1).replace("\\", "/") == "line 3 of parts/part-10.csv"
    for other in ["a,label\n1,x\n", "a,c,label\n1,2,x\n", "a,b,c\n1,2,x\n"]:
        write(other, "parts/part-12.csv")
        with pytest.raises(InputError, match=r"part-12\.csv"):
            read_dataset("parts")


def test_a_name_with_brackets_is_no_glob(write):
    assert read_dataset(write("1,x\n2,y\n", "data [2].csv")).X.shape == (2, 1)


@pytest.mark.parametrize("spills", [False, True])
def test_standard_input(monkeypatch, no_memory, spills):
    if spills:
        no_memory()
    for content in [b"1,x\n2,y\n", gzip.compress(b"1,x\n2,y\n"), workbook(a=[[1, "x"], [2, "y"]])]:
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(content)))
        dataset = read_dataset("-")
        assert (dataset.X.tolist(), dataset.source) == ([[1], [2]], "standard input")


@pytest.mark.parametrize(("charset", "word"), [("utf-8", "é"), ("gbk", "坏瓜"), ("cp1252", "tôt")])
def test_the_first_byte_beyond_ascii_comes_late(read, charset, word):
    text = "0.123456789,early\n" * 300_000 + f"1,{word}\n" * 3
    dataset = read(text.encode(charset))
    assert set(dataset.classes) == {"early", word}


def test_a_folder_of_unrelated_tables_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("x1,x2,y\n0,0,no\n1,1,yes\n")
    (tmp_path / "b.csv").write_text("x1,heat,y\n0,0,no\n1,1,yes\n")
    with pytest.raises(ValueError, match=r"columns of .*a.csv: it has no 'x2'. Name one file"):
        read_dataset(tmp_path)
