"""A Dask cluster of two worker processes on this machine, against one worker and against dask-ml.

The data is 5,000,000 x 20 with 5% of the labels flipped, in 16 partitions, and each side makes
five passes. Workers have one thread each; they are running, and have loaded their libraries,
before the clock starts. dask-ml's `Incremental` hands scikit-learn's `Perceptron` from partition
to partition on the same two workers.

"Arrays" are already in the workers' memory, and plakit's time includes its checks of the input and
its count of the errors. "CSV" includes reading the file, which dask-ml's side does with
`dask.dataframe.read_csv`: once if the frame is persisted, and otherwise for every pass.

A round's figures are medians over a fit of 60, with 30% of the labels flipped. Its bytes are all
that crossed the loopback interface, Dask's own messages and TCP's included.
"""

import logging
import tempfile
import time
import warnings
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import psutil
import pyarrow as pa
from dask_ml.wrappers import Incremental
from distributed import Client, LocalCluster, wait
from pyarrow import csv
from sklearn import linear_model

from benchmarks.harness import Result, linear_data, race
from plakit import Perceptron, check_separability
from plakit.data.reading import plan_reading
from plakit.distributed.readers import read_on
from plakit.learn.settings import Settings
from plakit.support import progress
from plakit.workflows.training import TrainingJob

ROWS, COLUMNS, PARTITIONS, PASSES = 5_000_000, 20, 16, 5
ROUNDS = [(1000, 20, 2), (8000, 20, 16), (100_000, 20, 200), (16_000, 1000, 16), (ROWS, 20, 16)]


@contextmanager
def workers(count):
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(
            n_workers=count, threads_per_worker=1, silence_logs=logging.ERROR, **options
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def arrays(client, rows, columns, partitions, noise=0.05):
    rng = da.random.default_rng(0)
    X = rng.standard_normal((rows, columns), chunks=(rows // partitions, -1))
    flipped = rng.random(rows, chunks=X.chunks[0]) < noise
    y = ((X * np.random.default_rng(0).standard_normal(columns)).sum(axis=1) > 0.3) ^ flipped
    with client.as_current():
        held = client.persist([X, y.astype(int)])
        wait(held)
    return held


def mixing(client, X, y, passes=PASSES):
    with client.as_current():
        return Perceptron(max_iter=passes).fit(X, y)


def incremental(client, X, y):
    with client.as_current():
        peer = Incremental(linear_model.Perceptron(shuffle=False), shuffle_blocks=False)
        for _ in range(PASSES):
            peer.partial_fit(X, y, classes=[0, 1])
    return peer


def mixing_from_file(client, path):
    return (
        TrainingJob(read_on(client, plan_reading(path)), Settings.of("pla", max_iter=PASSES))
        .train()
        .fit
    )


def incremental_from_file(client, path, keep=True):
    with client.as_current():
        frame = dd.read_csv(path, blocksize=path.stat().st_size // PARTITIONS + 1)
        table = (client.persist(frame) if keep else frame).to_dask_array(lengths=True)
        data = [table[:, :-1], table[:, -1].astype(int)]
        return incremental(client, *(client.persist(data) if keep else data))


def check(client, X, y):
    with client.as_current():
        return check_separability(X, y).separable


def from_arrays(one, two):
    held = {client: arrays(client, ROWS, COLUMNS, PARTITIONS) for client in (one, two)}
    ours, alone, peer = race(
        partial(mixing, two, *held[two]),
        partial(mixing, one, *held[one]),
        partial(incremental, two, *held[two]),
        patience=5,
    )
    peers = {"one worker": alone, "dask-ml": peer}
    return Result("Five passes on two workers", "arrays, 5,000,000 x 20", ours, peers)


def from_file(one, two):
    X, y = linear_data(ROWS, COLUMNS, noise=0.05)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        columns = {f"x{j}": X[:, j].round(4) for j in range(COLUMNS)} | {"label": (y > 0) * 1}
        csv.write_csv(pa.table(columns), path)
        del X, columns
        ours, alone, peer, rereading = race(
            partial(mixing_from_file, two, path),
            partial(mixing_from_file, one, path),
            partial(incremental_from_file, two, path),
            partial(incremental_from_file, two, path, keep=False),
            rounds=1,
        )
    peers = {"one worker": alone, "dask-ml": peer, "dask-ml, not persisted": rereading}
    return Result("Five passes on two workers", "CSV, 5,000,000 x 20", ours, peers)


def loopback_bytes():
    counters = psutil.net_io_counters(pernic=True)
    return next(counter.bytes_sent for name, counter in counters.items() if name.startswith("lo"))


def a_round(client, rows, columns, partitions):
    X, y = arrays(client, rows, columns, partitions, noise=0.3)

    readings = []

    class Meter(progress.Listener):
        def task(self, title, total):
            return nullcontext(lambda _: readings.append((time.perf_counter(), loopback_bytes())))

    with progress.reporting_to(Meter()):
        mixing(client, X, y, 60)
    seconds, sent = np.median(np.diff(readings, axis=0), axis=0)
    case = f"{rows:,} x {columns:,} in {partitions} partitions"
    return Result("A round on two workers", case, seconds, note=f"{sent / 1e3:,.0f} kB")


def a_verdict(client, name, noise):
    X, y = arrays(client, ROWS, COLUMNS, PARTITIONS, noise)
    (seconds,) = race(partial(check, client, X, y), rounds=3)
    before = loopback_bytes()
    check(client, X, y)
    note = f"{(loopback_bytes() - before) / 1e6:.1f} MB"
    return Result("A verdict on two workers", f"5,000,000 x 20, {name}", seconds, note=note)


def run():
    warnings.simplefilter("ignore")
    with workers(2) as two:
        with workers(1) as one:
            for client in (one, two):
                small = arrays(client, 1000, COLUMNS, PARTITIONS)
                mixing(client, *small), incremental(client, *small)
            yield from_arrays(one, two)
            yield from_file(one, two)
        for shape in ROUNDS:
            yield a_round(two, *shape)
        yield a_verdict(two, "separable", 0.0)
        yield a_verdict(two, "not separable", 0.05)
