"""The label, the features, missing values and classes."""

import numpy as np
import pytest

from plakit import InputError, ReadingWarning
from plakit.data import limits


def table(**columns):
    rows = zip(*columns.values(), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *rows])


def headless(**columns):
    return table(**columns).partition("\n")[2]


REAL = np.random.default_rng(0).normal(size=(2, 20)).round(3)
BINARY, OTHER = [0, 1] * 10, [0, 0, 1, 1] * 5


@pytest.mark.parametrize("name", ["label", "CLASS", "Target", "y"])
def test_the_named_column_is_the_label(read, name):
    dataset = read(table(a=REAL[0], **{name: BINARY}, b=OTHER))
    assert (dataset.label_name, dataset.feature_names) == (name, ["a", "b"])


def test_y_may_be_a_coordinate(read):
    assert read(table(x=REAL[0], y=REAL[1], colour=BINARY)).label_name == "colour"
    assert read(table(x=BINARY, y=OTHER, label=BINARY, z=OTHER)).label_name == "label"
    with pytest.raises(InputError, match="are:\n    column 'y': '0' and '1'\n    column 'colour'"):
        read(table(x=BINARY, y=OTHER, colour=BINARY))


def test_the_one_column_that_can_be_the_label(read):
    dataset = read(table(a=REAL[0], kind=BINARY, b=REAL[1]))
    assert dataset.label_name == "kind"
    assert "no other column fits" in dataset.describe()[0]
    assert read("yes,1,7\nno,2,9\nyes,4,3\nno,3,12\n").classes == ["no", "yes"]


def test_several_candidates_or_none(read):
    with pytest.raises(InputError, match=r"(?s)label=.*column 'a': '0' and '1'.*column 'b'"):
        read(table(a=BINARY, b=OTHER, c=REAL[0]))
    with pytest.raises(InputError, match="Nor does any other"):
        read(table(a=REAL[0], b=REAL[1]))


def test_measurements_are_not_classes(read):
    values = np.random.default_rng(0).normal(size=(2, 50))
    with pytest.raises(InputError, match="50 different labels in 50 rows"):
        read(table(a=values[0], b=values[1]), label="b")
    with pytest.raises(InputError, match="column 'target' does not look like classes"):
        read(table(target=REAL[0], a=BINARY, b=OTHER))


def test_a_sorted_file_shows_its_second_class_late(read):
    values = np.random.default_rng(0).normal(size=3000)
    dataset = read(headless(kind=["+1"] * 2500 + ["-1.0"] * 500, a=values))
    assert dataset.classes == ["-1.0", "+1"]


def test_columns_by_name_position_and_range(read):
    text = table(a=REAL[0], b=REAL[1], c=OTHER, d=BINARY, e=OTHER)
    assert read(text, label="D", ignore="1-2").feature_names == ["c", "e"]
    assert read(text, label=3, ignore=["a,5"]).feature_names == ["b", "d"]
    assert read(text, features=["b", 1]).feature_names == ["a", "b"]
    assert read(text, ignore="e").label_name == "d"
    with pytest.raises(InputError, match=r"label=: there is no column 'f'. Give one of 'a', "):
        read(text, label="f")
    with pytest.raises(InputError, match="is the label, so it cannot be in ignore="):
        read(text, label="d", ignore="d")


@pytest.mark.usefixtures("any_parser")
def test_labels_keep_their_spelling_and_sort_as_numbers(read):
    dataset = read("1,10\n2,+2\n3,2.0\n4, 10 \n5,1e1\n6,2\n")
    assert dataset.classes == ["+2", "10"]
    assert dataset.y.tolist() == [10, 2, 2, 10, 10, 2]
    big = read("1,9007199254740992\n2,9007199254740993\n")
    assert big.y.tolist() == [2**53, 2**53 + 1]


@pytest.mark.usefixtures("any_parser")
def test_case_and_spaces_do_not_make_a_class(read):
    dataset = read("1,Yes\n2,no\n3,yes \n4, NO\n5,Yes.\n")
    assert dataset.y.tolist() == ["Yes", "no", "Yes", "no", "Yes"]
    assert "Treated 'Yes', 'yes' and 'Yes.' as one class." in dataset.describe()[1]


@pytest.mark.parametrize("start", [0, 1, 101])
def test_a_leading_counter_is_left_out(read, start):
    text = table(n=range(start, start + 20), a=REAL[0], label=BINARY)
    assert read(text).feature_names == ["a"]
    assert "only counts the rows" in read(text).describe()[1]
    assert read(text, features="n,a").feature_names == ["n", "a"]


def test_what_is_not_a_counter(read):
    assert read(table(n=range(9), a=REAL[0, :9], label=BINARY[:9])).n_features == 2
    assert read(table(n=range(20), label=BINARY)).n_features == 1
    assert read(table(dose=range(0, 40, 2), a=REAL[0], label=BINARY)).n_features == 2


def test_the_index_of_a_shuffled_frame_is_left_out(read):
    index = np.random.default_rng(0).permutation(50)[:20]
    assert read(table(**{"": index}, a=REAL[0], label=BINARY)).feature_names == ["a"]


@pytest.mark.usefixtures("any_parser")
def test_text_is_one_hot_encoded_with_missing_as_a_category(read):
    dataset = read("colour,a,label\nred,1,x\n?,2,y\n blue,3,x\n,4,y\nred ,5,x\n")
    assert dataset.feature_names == ["a", "colour=blue", "colour=red", "colour=missing"]
    assert dataset.X[:, 1:].argmax(axis=1).tolist() == [1, 2, 0, 2, 1]
    assert (dataset.X[:, 1:].sum(axis=1) == 1).all()


def test_levels_among_numbers_are_categories(read):
    assert read(table(doors=[2, 3, 4, "more"] * 5, label=BINARY)).n_features == 4
    assert read(table(zone=[10, 9, "9.0", 10] * 5, label=BINARY), categorical=1).feature_names == [
        "zone=9",
        "zone=10",
    ]


def test_measurements_stay_numbers_however_often_a_word_stands_in(read):
    with pytest.raises(InputError, match="line 7, column 'a': 'None' is not a number"):
        read(table(a=[*REAL[0, :5], *["None"] * 15], label=BINARY))


def test_many_categories_make_a_sparse_matrix(read):
    places = np.arange(1200) % 300
    dataset = read(table(a=places % 7, town=[f"t{n:03}" for n in places], label=places % 2))
    assert dataset.X.format == "csr"
    assert (dataset.X.toarray() == np.column_stack([places % 7, np.eye(300)[places]])).all()


@pytest.mark.parametrize(
    "cells",
    [
        [f"Person {n}" for n in range(20)],
        [f"2024-03-{n % 2 + 10}" for n in range(20)],
        ["1/2/2024", "3/4/2024"] * 10,
        ["01.02.2024", "03.04.2024"] * 10,
        ["3 May 2024 10:15"] * 20,
    ],
)
def test_names_and_dates_are_left_out(read, cells):
    text = table(a=REAL[0], note=cells, label=BINARY)
    with pytest.warns(ReadingWarning, match="Left out column 'note'"):
        assert read(text).feature_names == ["a"]
    assert read(text, categorical="note").n_features == 1 + len(set(cells))


GAPS = "a,b,label\n1,2,x\n\n3,,y\n?,4,x\nNA,nan,y\n5,9,y\n"


@pytest.mark.usefixtures("any_parser")
def test_missing_values(read):
    with pytest.raises(InputError, match=r"line 4, column 'b'.*first of 4.*missing='mean'"):
        read(GAPS, missing="error")
    dropped = read(GAPS, missing="drop")
    assert (dropped.X.tolist(), dropped.lines.tolist()) == ([[1, 2], [5, 9]], [2, 7])
    assert "Left out 3 rows with missing values." in dropped.describe()[1]
    assert read(GAPS).X.tolist() == [[1, 2], [3, 5], [3, 4], [3, 5], [5, 9]]


@pytest.mark.usefixtures("any_parser")
def test_missing_labels(read):
    text = "a,label\n1,EU\n2,NA\n3,EU\n4,NA\n5,AS\n"
    with pytest.raises(InputError, match="line 3, column 'label': the label is missing"):
        read(text, missing="error")
    with pytest.warns(ReadingWarning, match="2 rows with no label. If 'NA' is a real value"):
        assert read(text).classes == ["AS", "EU"]
    assert read(text, not_missing="NA").classes == ["AS", "EU", "NA"]
    assert read(text, missing="drop").classes == ["AS", "EU"]
    assert read(text, classes="EU,NA").y.tolist() == ["EU", "NA", "EU", "NA"]
    assert read("a,label\n1,0\n2,\n3,1\n", missing="drop").lines.tolist() == [2, 4]


def test_an_empty_column_is_left_out(read):
    dataset = read("a,b,out,notes\n1,,x,\n2,,y,\n")
    assert (dataset.feature_names, dataset.label_name) == (["a"], "out")


THREE = "1,b\n2,a\n3,c\n4,a\n5,b\n6,c\n"


def test_positive_and_classes(read):
    dataset = read(THREE, positive="A")
    assert (dataset.classes, dataset.codes.tolist()) == (["not a", "a"], [0, 1, 0, 1, 0, 0])
    assert dataset.y.tolist() == [-1, 1, -1, 1, -1, -1]
    dataset = read(THREE, classes="c,a")
    assert (dataset.classes, dataset.lines.tolist()) == (["a", "c"], [2, 3, 4, 6])
    assert read(THREE, classes=["a", "c"], positive="a").classes == ["c", "a"]
    assert read("1,1.0e0\n2,5.0e0\n3,7.0e0\n", classes=[1, 5]).y.tolist() == [1, 5]
    for options in [{"positive": "d"}, {"classes": "a,d"}, {"classes": "d,e"}]:
        with pytest.raises(InputError, match=r"label 'd'. The labels are 'a', 'b' and 'c'"):
            read(THREE, **options)


def test_limits_on_categories_and_classes(read, monkeypatch):
    monkeypatch.setattr(limits, "CATEGORIES", 3)
    monkeypatch.setattr(limits, "CLASSES", 3)
    with pytest.raises(InputError, match="column 'a': more than 3 different values"):
        read(table(a=list("pqrst") * 4, label=BINARY), categorical="a")
    assert read(table(a=list("pqrst") * 4, b=REAL[0], label=BINARY)).left_out == ["a"]
    with pytest.raises(InputError, match="line 5, column 'label': more than 3 different values"):
        read(table(a=REAL[0], label=list("pqrs") * 5))


def test_repeated_and_blank_names(read):
    assert read("a,a,,b,label\n1,2,3,4,x\n5,6,7,8,y\n").feature_names == ["a", "a.2", "x3", "b"]


@pytest.mark.parametrize("minus", ["-", "−"])
def test_plus_is_the_positive_class(read, minus):
    data = read(f"1,+\n2,{minus}\n")
    assert (data.classes, data.codes.tolist()) == ([minus, "+"], [1, 0])


@pytest.mark.parametrize("names", ["ABC", "123"])
def test_the_names_of_a_few_points_are_no_feature(read, names):
    rows = "".join(map("{},{}\n".format, names, ["3,3,1", "4,3,1", "1,1,-1"]))
    assert read("point,x1,x2,d\n" + rows).feature_names == ["x1", "x2"]
