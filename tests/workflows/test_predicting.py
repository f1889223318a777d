"""The columns beside a prediction."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest

from plakit import load_model, predict, train

IDS = ["007", "7", "12345678901234567891", "1.50", "", "NA"]


@pytest.fixture(autouse=True)
def _model(pla):
    Path("a.csv").write_text("width,mass,label\n1,9,no\n2,8,no\n8,1,yes\n9,2,yes\n")
    train("a.csv").save("m.json")


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_ids_stand_beside_predictions(pla):
    text = "id,width,mass\nA7,1,9\nC5,9,1\n"
    result = pla("predict", "m.json", "-", "--keep", "id", stdin=text)
    assert result.stdout == "id,prediction\nA7,no\nC5,yes\n"


@pytest.mark.parametrize("copies", [1, 400])  # the longer file is parsed by pandas
@pytest.mark.parametrize("ids", [IDS, IDS[:2]])
def test_cells_are_copied_as_written(pla, ids, copies):
    ids = ids * copies
    Path("b.csv").write_text("width,id,mass\n" + "".join(f"09.0,{cell},1\n" for cell in ids))
    pla("predict", "m.json", "b.csv", "--keep", "id,1", "--out", "p.csv")
    assert rows_of("p.csv") == [["id", "width", "prediction"], *([c, "09.0", "yes"] for c in ids)]
    predict("m.json", "b.csv", keep=["id", "width"]).to_csv("q.csv")
    assert rows_of("q.csv") == rows_of("p.csv")


def test_other_formats(pla):
    columns = {"id": [2**62 + 1, None], "width": [1, 9], "mass": [9, 1]}
    pyarrow.parquet.write_table(pyarrow.table(columns), "b.parquet")
    assert predict("m.json", "b.parquet", keep="id").kept_columns == {"id": [str(2**62 + 1), ""]}
    pd.DataFrame(columns | {"id": ["007", 12]}).to_excel("b.xlsx", index=False)
    assert predict("m.json", "b.xlsx", keep="id").kept_columns == {"id": ["007", "12"]}
    declared = "@relation r\n@attribute id string\n@attribute width real\n@attribute mass real\n"
    Path("b.arff").write_text(declared + "@data\n'007',1,9\nb,9,1\n")
    assert predict("m.json", "b.arff", keep="id").kept_columns == {"id": ["007", "b"]}
    Path("parts").mkdir()
    Path("parts/1.csv").write_text("id,width,mass\nA,1,9\n")
    Path("parts/2.csv").write_text("width,mass,id\n9,1,B\n")
    assert predict("m.json", "parts", keep="id").kept_columns == {"id": ["A", "B"]}
    Path("y.txt").write_text("label\nno\n")
    assert predict("m.json", "parts/1.csv", keep=1, labels="y.txt").kept_columns == {"id": ["A"]}
    copied = predict("m.json", "a.csv", keep="label,mass").kept_columns
    assert copied == {"label": ["no", "no", "yes", "yes"], "mass": [*"9812"]}
    Path("b.svm").write_text("no 1:1 2:9\n")
    assert "no columns for --keep" in pla("predict", "m.json", "b.svm", "--keep", 1).stderr
    assert "no column 'ID2'" in pla("predict", "m.json", "a.csv", "--keep", "ID2").stderr


def test_a_row_that_is_left_out_keeps_its_id(pla):
    train("a.csv", classes="no,yes").save("m.json")
    Path("b.csv").write_text("id,width,mass,label\nA,1,9,no\nB,5,5,other\nC,9,1,yes\n")
    words = "predict", "m.json", "b.csv", "--keep", "id", "--lines"
    assert pla(*words).stdout == "id,prediction,line\nA,no,2\nB,,\nC,yes,4\n"
    fields = json.loads(pla(*words, "--json", "--probabilities").stdout)
    assert (fields["kept"], fields["predictions"]) == ({"id": [*"ABC"]}, ["no", None, "yes"])
    assert [row is None for row in fields["probabilities"]] == [False, True, False]


def test_kept_cells_stay_text(pla):
    Path("b.csv").write_bytes(b'=id,width,mass\n=1+1,1,9\n"a\r=2",1,9\n\x1b[31m,1,9\n')
    pla("predict", "m.json", "b.csv", "--keep", 1, "--out", "p.csv")
    assert [row[0] for row in rows_of("p.csv")] == ["'=id", "'=1+1", "a\n=2", "\x1b[31m"]
    assert "\\x1b[31m,no" in pla("predict", "m.json", "b.csv", "--keep", 1).stdout


def test_probabilities(pla):
    expected = load_model("m.json").predict_proba([[1, 9], [2, 8], [8, 1], [9, 2]])
    pla("predict", "m.json", "a.csv", "--probabilities", "--scores", "--out", "p.csv")
    head, *rows = rows_of("p.csv")
    assert head == ["prediction", "score", "probability no", "probability yes"]
    assert np.array([row[2:] for row in rows], float).tolist() == expected.tolist()
    fields = json.loads(pla("predict", "m.json", "a.csv", "--probabilities", "--json").stdout)
    assert fields["probabilities"] == expected.tolist()

    train("a.csv", "pla").save("m.json")
    refused = pla("predict", "m.json", "a.csv", "--probabilities", "--out", "q.csv")
    assert refused.exit_code == 2 and "no probabilities" in refused.stderr
    assert not Path("q.csv").exists()


def test_titanic(pla, public_data):
    known, test = (public_data / f"tables/titanic_{part}.csv" for part in ("train", "test"))
    train(known, label="Survived", features="Pclass,Sex,Age,Fare", missing="mean").save("t.json")
    pla("predict", "t.json", test, "--keep", "PassengerId", "--out", "p.csv")
    ids, labels = zip(*rows_of("p.csv"), strict=True)
    assert list(ids) == [row[0] for row in rows_of(test)] and set(labels[1:]) == {"0", "1"}
