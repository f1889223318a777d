"""LIBSVM files that use few of their indices."""

import json
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from plakit import verify
from plakit.data import Encoding
from plakit.data.fitting import LocalTables
from plakit.data.planning import plan_like
from plakit.data.reading import plan_reading

WIDE = "1 1:1 {0}:2\n-1 2:1\n1 1:2 7:1\n-1 2:3 {0}:-1\n"
ROWS = [[1, 0, 0, 2], [0, 1, 0, 0], [2, 0, 1, 0], [0, 3, 0, -1]]


@pytest.mark.parametrize(
    ("options", "indices"),
    [
        ({}, [1, 2, 7, 99999999]),
        ({"ignore": "3-5000000"}, [1, 2, 99999999]),
        ({"features": "2-99999999", "ignore": 7}, [2, 99999999]),
        ({"features": "1-3"}, [1, 2, 3]),
        ({"scale": "standard", "missing": "mean"}, [1, 2, 7, 99999999]),
    ],
)
def test_only_the_indices_in_use_cost_anything(read, options, indices):
    tracemalloc.start()
    data = read(WIDE.format(99999999), **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data.feature_names == [f"x{index}" for index in indices]
    assert peak < 150e6  # a byte an index is reserved, and never touched
    stored = json.dumps(data.encoding.to_json())
    assert len(stored) < 1000
    again = Encoding.from_json(json.loads(stored)).read("data.csv")
    assert (again.X != data.X).nnz == 0


def test_an_ordinary_file_keeps_a_column_for_each_index(read):
    assert read(WIDE.format(47236)).X.shape == (4, 47236)


def test_matrices_with_every_index_are_still_taken(write):
    plan = plan_reading(write(WIDE.format(200000)))
    narrow, full = plan.read(), replace(plan, every_index=True).read()
    assert (narrow.X.toarray().tolist(), full.X.shape) == (ROWS, (4, 200000))
    for rows in (full.X, full.X.toarray(), sparse.hstack([full.X, full.X]), narrow.X):
        assert narrow.encoding.transform(rows).toarray().tolist() == ROWS


def test_partitions_agree_on_the_indices(write):
    plan = plan_reading(write(WIDE.format(200000)))
    tables = plan.fit(LocalTables([part.read() for part in plan.partitions(1)])).tables.tables
    assert sparse.vstack([table.numbers for table in tables]).toarray().tolist() == ROWS


@pytest.mark.parametrize(
    "options", [{}, {"scale": "standard", "missing": "mean"}, {"scale": "unit"}]
)
def test_new_indices_are_counted_or_added(write, options):
    plan = plan_reading(write(WIDE.format(200000)), **options)
    narrow, full = plan.read().encoding, replace(plan, every_index=True).read().encoding
    later = write("1 1:1 5:2 6:?\n-1 7:1\n" if "missing" in options else "1 5:2 6:1\n-1 7:1\n", "b")
    assert "Ignored 2 values at indices" in narrow.read(later).describe()[1]

    grown = plan_like(narrow, later, {}, grow=True).read()
    assert grown.feature_names[:6] == ["x1", "x2", "x5", "x6", "x7", "x200000"]
    columns = [0, 1, 4, 5, 6, *range(199999, full.features.width)]
    np.testing.assert_array_equal(grown.X.toarray(), full.read(later).X[:, columns].toarray())
    coef = np.arange(1.0, narrow.features.width + 1)[None]
    assert grown.encoding.carried_over(coef, narrow).tolist() == [[1, 2, 0, 0, *coef[0, 2:]]]


def test_a_certificate_of_version_1_has_a_column_for_every_index(write):
    certificate = Path(__file__).with_name("wide-certificate.json")
    assert verify(certificate, write(WIDE.format(200000))).proved
    assert not verify(certificate, write(WIDE.format(200001))).proved
