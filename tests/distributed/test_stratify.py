"""The averaged perceptron on noisy rows that are sorted by class."""

import json

import dask
import numpy as np
import pandas as pd
import pytest
from distributed_reference import spread
from samples import weights_of
from scipy import sparse

from plakit import AveragedPerceptron, InputError, load_model, train
from plakit.distributed import stratify
from plakit.distributed.collections import distributed_rows

pytestmark = pytest.mark.usefixtures("client")


def sorted_blobs(n_classes, rows, seed):
    rng = np.random.default_rng(seed)
    y = np.sort(rng.integers(n_classes, size=rows))
    return rng.standard_normal((rows, 5)) + np.eye(5)[y], y


@pytest.mark.parametrize("n_classes", [2, 5])
def test_arrays_come_within_half_a_point_of_one_machine(n_classes):
    rows, new = sorted_blobs(n_classes, 12_000, 0), sorted_blobs(n_classes, 20_000, 1)
    here = AveragedPerceptron().fit(*rows)
    there = AveragedPerceptron().fit(*spread([2000] * 6, *rows))
    assert there.score(*new) > here.score(*new) - 0.005


@pytest.mark.parametrize("n_classes", [2, 5])
def test_so_does_a_sorted_file(client, pla, n_classes):
    (X, y), (new, labels) = sorted_blobs(n_classes, 12_000, 0), sorted_blobs(n_classes, 20_000, 1)
    pd.DataFrame(X.round(3), columns=[*"abcde"]).assign(label=y).to_csv("a.csv", index=False)
    cluster = "--cluster", client.scheduler.address, "--partition-mb", 0.07
    result = pla(
        "train", "a.csv", "--algorithm", "averaged", *cluster, "--model", "m.json", "--json"
    )
    fields = json.loads(result.stdout)
    assert fields["partitions"] > 4 and fields["baseline_errors"] == len(y) - np.bincount(y).max()
    here, there = (
        m.predict(new) == labels for m in (train("a.csv", "averaged"), load_model("m.json"))
    )
    assert there.mean() > here.mean() - 0.005


def test_the_result_does_not_depend_on_the_workers(client):
    rows = spread([500] * 4, *sorted_blobs(2, 2000, 0))
    with dask.annotate(workers=[min(client.nthreads())]):
        on_one = AveragedPerceptron(max_iter=3).fit(*rows)
    assert weights_of(on_one) == weights_of(AveragedPerceptron(max_iter=3).fit(*rows))


@pytest.mark.parametrize("matrix", [np.asarray, sparse.csr_array])
def test_every_row_is_moved_once_and_meets_every_group(monkeypatch, matrix):
    monkeypatch.setattr(stratify, "_GROUP", 3)
    lengths, numbers = [1, *[90] * 7], np.arange(631.0)
    y = (numbers // 211).astype(int)
    X, y_parts = spread(lengths, numbers[:, None], y)
    shards, _ = distributed_rows(
        X.map_blocks(matrix), y_parts, numbers + 1000, to_weights=lambda w, n: w.reshape(n)
    )
    shared_out = stratify.stratified(shards)
    parts = shared_out.ask(
        lambda shard: np.column_stack([shard.X @ np.ones(1), shard.codes, shard.weights])
    )
    assert (
        sorted(np.vstack(parts).tolist()) == np.column_stack([numbers, y, numbers + 1000]).tolist()
    )
    assert shared_out.totals.shape == (8, 3) and shared_out.totals.all()
    assert stratify.stratified(shared_out) is shared_out


def test_a_bad_row_keeps_its_number():
    X, y = sorted_blobs(2, 2000, 0)
    X[1234, 0] = np.nan
    with pytest.raises(InputError, match="row 1234"):
        AveragedPerceptron().fit(*spread([500] * 4, X, y))
