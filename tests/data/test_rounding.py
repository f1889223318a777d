"""Numbers that float64 changes."""

import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from plakit import InputError, check_separability
from plakit.data import Dataset, read_dataset, rounding
from plakit.data.fitting import LocalTables
from plakit.data.reading import plan_reading

STAMPS = [1700000000000000001 + k for k in range(4)]
LOSSY = [
    STAMPS,
    [1, 2, 3, -(2**53) - 1],
    ["0.10000000000000000001", "0.10000000000000000002", 1, 2],
    ["0.3", "0.30000000000000001", 1, 2],
    [1, 2, 3, 1700000000000000256],  # a float, but not the shortest decimal of one
    [0.5, 2, 3, 2**60],
    ["1e-400", 0, 1, 2],
    [0, 1, "0.50000000000000000001", 2],
    [0, 1, "0.49999999999999999999", 2],
    [0, 1, "1700000000.123456789", 2],
    [0, 1, "1.700000000000000001e18", 2],
]
HARMLESS = [
    [2**53, 1700000000000000000, "1e23", "1.7e18"],
    [2**53, 1700000000000000000, 1700000000000000300, 1],
    ["0e-99999999999999999999", 1, 2, 3],
    ["0.33333333333333333333", "0.33333333333333333333", "0.66666666666666666667", 1],
    ["0.1", "0.10000000000000001", "1.000000000000000056e-01", 1],
]
TEXTS = {
    "csv": ("u,t,label\n", "0.5,{},{}\n", "column 't'"),
    "libsvm": ("", "{1} 1:0.5 7:{0}\n", "index 7"),
    "arff": (
        "@relation r\n@attribute t real\n@attribute c {a,b}\n@data\n",
        "{},{}\n",
        "column 't'",
    ),
}


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("cells", LOSSY + HARMLESS)
def test_text(read, any_parser, kind, cells):
    top, row, title = TEXTS[kind]
    data = read(top + "".join(map(row.format, cells, "aabb")))
    assert data.rounded_columns == [title] * (cells in LOSSY)


@pytest.mark.parametrize("spell", [repr, "{:.17g}".format, "{:.18e}".format, "{:.25f}".format])
def test_printed_floats_are_floats(read, spell):
    rng = np.random.default_rng(0)
    top = 15 if spell(1e16).startswith("10") else 30  # written out, huge floats are whole numbers
    values = rng.choice(rng.normal(size=500) * 10.0 ** rng.integers(-5, top, 500), 12_000).tolist()
    text = "".join(f"{spell(value)},{n % 2}\n" for n, value in enumerate(values))
    assert read(text).rounded_columns == []
    assert read("0.7,0\n0.70000000000000000001,1\n" + text).rounded_columns == ["column 1"]
    assert read(text + f"{STAMPS[0]},1\n").rounded_columns == ["column 1"]


@pytest.mark.parametrize("kind", ["csv", "libsvm"])
@pytest.mark.parametrize(
    "cells", [["0.50000000000000000001"], ["0.12345678901234567891", "0.12345678901234567892"]]
)
def test_long_decimals_far_below_the_top(read, kind, cells):
    top, row, title = TEXTS[kind]
    rows = "".join(row.format(n / 8, "ab"[n % 2]) for n in range(20_000))
    assert read(top + rows).rounded_columns == []
    late = "".join(map(row.format, cells, "ab"))
    assert read(top + rows + late + rows).rounded_columns == [title]


def test_long_decimals_among_many_printed_floats(read):
    values = np.random.default_rng(0).random(15_000).tolist()
    rows = "".join(f"{value!r},{'ab'[n % 2]}\n" for n, value in enumerate(values))
    late = "0.500000000000000001,a\n0.500000000000000002,b\n"
    assert read(rows + rows).rounded_columns == []
    assert read(rows + late + rows).rounded_columns == ["column 1"]


def test_a_row_that_only_rounding_puts_in_line_proves_nothing(read):
    data = read("a,b,y\n0,0,p\n1,1,p\n0.5,0.50000000000000000001,q\n")
    with pytest.raises(InputError, match="column 'b' have more digits"):
        check_separability(data)


def test_the_file_is_not_needed_again(write, tmp_path):
    name = write("".join(map("{},{}\n".format, STAMPS[::-1], "abab")))
    data = read_dataset(name)
    (tmp_path / name).unlink()
    assert data.rounded_columns == ["column 1"]


def test_libsvm_indices_in_any_order(read, any_parser):
    assert read(f"a 9:{STAMPS[0]} 2:1\nb 9:1 2:1e30\n").rounded_columns == ["index 9"]


def test_decimal_commas_and_columns_left_out(read):
    text = "t;u;label\n0,10000000000000000001;1,5;a\n0,1;2,5;b\n"
    assert read(text).rounded_columns == ["column 't'"]
    assert read(text, ignore="t").rounded_columns == []


def test_typed_files(read):
    frame = pd.DataFrame({"t": STAMPS, "f": np.array(STAMPS, float), "label": [0, 0, 1, 1]})
    saved = io.BytesIO()
    np.savez(saved, **frame)
    assert read(saved.getvalue()).rounded_columns == ["column 't'"]
    frame["d"] = [Decimal(cell) for cell in LOSSY[2]]
    frame["g"] = pd.array([None, *STAMPS[1:]], "Int64")
    data = read(frame.to_parquet(), missing="mean")
    assert data.rounded_columns == ["column 't'", "column 'd'", "column 'g'"]


def test_a_collision_across_partitions(write):
    plan = plan_reading(write("".join(map("{},{}\n".format, LOSSY[2], "abab"))))
    fitted = plan.fit(LocalTables([part.read() for part in plan.partitions(1)]))
    assert len(fitted.tables.tables) == 4
    part = Dataset.of(fitted.tables.tables[0], fitted.encoding, "", {})
    assert part.rounded_columns == ["column 1"]


def test_runs_of_eight_are_found_wherever_bytes_find_finds_them():
    rng = np.random.default_rng(0)
    for _ in range(300):
        data = bytes(rng.choice(list(b"0000000091"), rng.integers(8, 60)).tolist())
        find = rounding._finder_of_eight(data, "0")
        assert all(find(at) == data.find(b"0" * 8, at) for at in range(len(data) + 1))
