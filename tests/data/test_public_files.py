"""Other people's files, with no options but those that say which column is which."""

import pytest

from plakit.data import read_dataset

SHAPES = {
    "course/features.test": (2007, 2, 10, {}),
    "course/features.train": (1561, 2, 2, {"classes": "1,5"}),
    "course/hw1_15_train.dat": (400, 4, 2, {}),
    "course/hw1_18_test.dat": (500, 4, 2, {}),
    "course/hw1_18_train.dat": (500, 4, 2, {}),
    "course/hw1_2020.dat": (100, 10, 2, {}),
    "course/hw1_2023.dat": (256, 12, 2, {}),
    "course/hw1_2024_rcv1.txt": (200, 47205, 2, {}),
    "libsvm/a1a": (1605, 119, 2, {}),
    "libsvm/agaricus.txt.test": (1611, 126, 2, {}),
    "libsvm/agaricus.txt.train": (6513, 126, 2, {}),
    "libsvm/heart_scale": (270, 13, 2, {}),
    "libsvm/w1a": (2477, 300, 2, {}),
    "saved/decimal-commas.csv": (30, 3, 2, {}),
    "saved/header-wider-than-rows.csv": (20, 2, 2, {}),
    "saved/linsep2nonorigin.arff": (8, 2, 2, {}),
    "saved/shape-line.txt": (4, 2, 2, {}),
    "saved/tabs.txt": (100, 2, 2, {}),
    "saved/two-label-columns.txt": (2000, 3, 2, {"label": 4, "ignore": 5}),
    "saved/utf16-label-first.csv": (143, 6, 2, {"label": "D"}),
    "saved/西瓜数据.csv": (17, 2, 2, {}),
    "saved/西瓜数据集3.0.csv": (17, 19, 2, {}),
    "uci/agaricus-lepiota.data": (8124, 117, 2, {"label": 1}),
    "uci/breast-cancer-wisconsin.data": (683, 9, 2, {"ignore": 1, "missing": "drop"}),
    "uci/bupa.data": (345, 6, 2, {}),
    "uci/data_banknote_authentication.txt": (1372, 4, 2, {}),
    "uci/haberman.data": (306, 3, 2, {}),
    "uci/heart.dat": (270, 13, 2, {}),
    "uci/house-votes-84.data": (232, 32, 2, {"label": 1, "missing": "drop"}),
    "uci/ionosphere.data": (351, 34, 2, {}),
    "uci/iris.data": (150, 4, 3, {}),
    "uci/pima-indians-diabetes.data": (768, 8, 2, {}),
    "uci/sonar.all-data": (208, 60, 2, {}),
    "uci/spambase.data": (4601, 57, 2, {}),
    "uci/wdbc.data": (569, 30, 2, {"ignore": 1}),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shape(public_data, name):
    *shape, options = SHAPES[name]
    dataset = read_dataset(public_data / name, **options)
    assert [*dataset.X.shape, len(dataset.classes)] == shape
