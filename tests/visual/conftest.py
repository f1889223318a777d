import csv

import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


@pytest.fixture
def write_rows(tmp_path):
    """Write rows and labels as a CSV file, and return its path."""

    def write(X, y, names=None, name="data.csv"):
        names = names or [f"f{j + 1}" for j in range(len(X[0]))] + ["label"]
        rows = [[*map(float, x), label] for x, label in zip(X, y, strict=True)]
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([names, *rows])
        return tmp_path / name

    return write
