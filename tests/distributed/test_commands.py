"""`pla train --cluster` and `pla check --cluster`."""

import atexit
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed_reference import planted

from plakit import load_model, read_dataset
from plakit.data import limits
from plakit.distributed import connection
from plakit.separability import verifier


@pytest.fixture
def on_cluster(client):
    return "--cluster", client.scheduler.address, "--partition-mb", 0.004


def table(rows=300, **shape):
    X, y = planted(rows, 3, **shape)
    return pd.DataFrame(X.round(4), columns=[*"abc"]).assign(label=np.where(y > 0, "yes", "no"))


def write(frame, form):
    if form == "folder":
        Path("data").mkdir()
        for k in range(4):
            frame.iloc[100 * k : 100 * k + 100].to_csv(f"data/part-{k}.csv", index=False)
    elif form == "parquet":
        frame.to_parquet("data", row_group_size=100)
    elif form == "libsvm":
        rows = frame.itertuples(index=False)
        lines = [f"{int(y == 'yes')} 1:{a} 2:{b} 3:{c}\n" for a, b, c, y in rows]
        Path("data").write_text("".join(lines) + lines[0].replace("\n", " 7:0.001\n"))
    else:
        frame.to_csv("data", index=False)
    return "data"


@pytest.mark.parametrize("form", ["csv", "folder", "parquet", "libsvm"])
def test_train_reads_what_one_machine_reads(pla, on_cluster, form):
    data = write(table(gap=0.3), form)
    here = json.loads(pla("train", data, "--json", "--model", "here.json").stdout)
    result = pla("train", data, "--json", "--model", "there.json", "--test", data, *on_cluster)
    there = json.loads(result.stdout)
    assert (result.exit_code, there["errors"], there["test_error_rate"]) == (0, 0, 0)
    assert all(there[key] == here[key] for key in ("rows", "features", "classes", "algorithm"))
    assert there["partitions"] > 1
    models = [load_model(name).encoding.to_json() for name in ("here.json", "there.json")]
    means = [model["features"].pop("means") for model in models]  # summed in another order
    assert means[0] == (means[1] and pytest.approx(means[1], rel=1e-12))
    assert models[0] == models[1]


def test_the_encoding_is_learnt_from_all_partitions(pla, on_cluster):
    frame = table(noise=0.1).assign(shade=np.repeat(["red", "green", "blue"], 100))
    frame.loc[::7, "b"] = np.nan
    options = write(frame, "csv"), "--label", "label", "--missing", "mean", "--scale", "standard"
    options += "--algorithm", "averaged"
    here = pla("train", *options, "--model", "here.json")
    there = pla("train", *options, "--model", "there.json", *on_cluster)
    assert there.stdout.splitlines()[:2] == here.stdout.splitlines()[:2]
    rows = [load_model(name).encoding.transform(frame) for name in ("here.json", "there.json")]
    assert rows[1] == pytest.approx(rows[0])


def test_partitions_that_lose_all_their_rows(pla, on_cluster):
    frame = table(600, gap=0.3)
    frame.loc[:350, "label"] = "maybe"
    options = write(frame, "csv"), "--classes", "no,yes", "--json"
    here, there = (json.loads(pla("check", *options, *more).stdout) for more in [(), on_cluster])
    assert (there["rows"], there["support_lines"]) == (249, here["support_lines"])


def test_resuming_equals_one_longer_run(pla, on_cluster):
    options = write(table(noise=0.1), "csv"), "--algorithm", "pla", "--json", *on_cluster
    assert pla("train", *options, "--max-passes", 2, "--model", "m.json").exit_code == 1
    resumed = json.loads(pla("train", *options, "--resume", "m.json").stdout)
    assert resumed["coef"] == json.loads(pla("train", *options, "--max-passes", 4).stdout)["coef"]


@pytest.mark.parametrize(
    ("form", "noise", "more"),
    [("csv", 0, ["--scale", "standard"]), ("folder", 0.1, []), ("libsvm", 0.1, [])],
)
def test_a_certificate_from_a_cluster_verifies_on_one_machine(pla, on_cluster, form, noise, more):
    data = write(table(gap=0.01, noise=noise), form)
    here = pla("check", data, *more)
    there = pla("check", data, *more, "--certificate", "proof.json", *on_cluster)
    assert there.exit_code == here.exit_code == (1 if noise else 0)
    assert there.stdout.splitlines()[:3] == here.stdout.splitlines()[:3]
    assert pla("verify", "proof.json", data).exit_code == 0


def test_means_from_a_cluster_are_checked_too(pla, on_cluster):
    frame = table(noise=0.1)
    frame.loc[::7, "b"] = np.nan
    data = write(frame, "csv")
    pla("check", data, "--missing", "mean", "--certificate", "proof.json", *on_cluster)
    assert pla("verify", "proof.json", data).exit_code == 0

    proof = json.loads(Path("proof.json").read_text())
    proof["data"]["transforms"]["means"][1] += 1e-9
    Path("proof.json").write_text(json.dumps(proof | {"seal": verifier.seal(proof)}))
    assert "means or scales" in pla("verify", "proof.json", data).stdout


def test_witness_lines_are_lines_of_the_files(pla, on_cluster):
    frame = table(gap=0.3)
    frame.loc[250] = [*frame.iloc[20, :3], "no" if frame.label[20] == "yes" else "yes"]
    fields = json.loads(pla("check", write(frame, "folder"), "--json", *on_cluster).stdout)
    places = list(zip(fields["witness_files"], fields["witness_lines"], strict=True))
    assert places == [("data/part-0.csv", 22), ("data/part-2.csv", 52)]


def test_the_first_bad_cell_is_named_as_on_one_machine(pla, on_cluster):
    frame = table(3000).astype(object)
    frame.loc[[1500, 2900], "b"] = "oops"
    here, there = (pla("train", write(frame, "csv"), *more) for more in [(), on_cluster])
    assert (there.exit_code, there.stderr.splitlines()[:2]) == (2, here.stderr.splitlines()[:2])
    assert "line 1502" in there.stderr


@pytest.mark.parametrize(
    "words",
    [
        "train data --cv 3",
        "train data --trace t.csv",
        "train data --report r.html",
        "train data --algorithm kernel",
        "train data --init least-squares",
        "check data --blame",
        "check data --report r.html",
    ],
)
def test_what_needs_one_machine_is_refused_before_any_worker_starts(pla, monkeypatch, words):
    monkeypatch.delattr(connection, "local_workers")
    write(table(), "csv")
    result = pla(*words.split(), "--cluster", "local")
    assert result.exit_code == 2 and "one machine" in result.stderr


def test_misuse(pla):
    data = write(table(), "csv")
    assert "--cluster ADDRESS" in pla("train", data, "--partition-mb", 1).stderr
    assert "unknown address scheme" in pla("train", data, "--cluster", "pigeon://127.0.0.1").stderr
    piped = pla("check", "-", "--cluster", "local", stdin=Path(data).read_text())
    assert piped.exit_code == 2 and "as a file" in piped.stderr


def test_a_missing_extra(pla, monkeypatch):
    monkeypatch.setattr("plakit.workflows.clusters.find_spec", lambda name: None)
    result = pla("train", write(table(), "csv"), "--cluster", "local")
    assert result.exit_code == 2 and "pip install '.[dask]'" in result.stderr


def test_an_unreachable_scheduler(pla, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = pla("check", write(table(), "csv"), "--cluster", address)
    assert result.exit_code == 2
    assert result.stderr.startswith(f"Error: Cannot reach a Dask scheduler at {address}")


def test_workers_with_another_version(pla, on_cluster, monkeypatch):
    monkeypatch.setattr(connection, "__version__", "0.0")
    result = pla("check", write(table(), "csv"), *on_cluster)
    assert result.exit_code == 2 and "plakit 0.0 is not installed on" in result.stderr


class LocalRun:
    """The command with `--cluster local`, in a process group of its own, as in a terminal."""

    def __init__(self, *words):
        Path("scratch").mkdir()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "plakit", *words, "--cluster=local", "--partition-mb=0.004"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            env=os.environ | {"TMPDIR": os.path.abspath("scratch")},
        )
        self.family = []
        atexit.register(self.process.kill)  # a failed test must not leave it training

    def await_workers(self):
        """Returns the addresses that the command and its children listen on."""
        while self.process.poll() is None:
            parent = psutil.Process(self.process.pid)
            self.family = [parent, *parent.children(recursive=True)]
            ports = [
                [c.laddr.ip for c in connections(member) if c.status == psutil.CONN_LISTEN]
                for member in self.family
            ]
            if any(ports[1:]):
                return {address for addresses in ports for address in addresses}
            time.sleep(0.05)
        raise AssertionError(self.process.communicate())

    def finish(self):
        stdout, stderr = self.process.communicate(timeout=60)  # children hold these pipes too
        while any(map(is_alive, self.family)):
            time.sleep(0.05)
        assert os.listdir("scratch") == []
        return self.process.returncode, stdout, stderr


def connections(process):
    try:
        return process.net_connections() if psutil.version_info >= (6,) else process.connections()
    except psutil.NoSuchProcess:
        return []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_one_local_worker_gives_the_answer_of_two(pla, on_cluster):
    words = "train", write(table(noise=0.1), "csv"), "--algorithm=pocket", "--max-passes=5"
    run = LocalRun(*words, "--jobs=1")
    assert run.await_workers() == {"127.0.0.1"}
    assert run.finish() == (0, pla(*words, *on_cluster).stdout, "")


def test_local_workers_stop_on_an_error(pla):
    run = LocalRun("train", write(table().assign(label="no"), "csv"), "--label=label", "--jobs=1")
    run.await_workers()
    status, _, stderr = run.finish()
    assert (status, len(stderr.splitlines())) == (2, 1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_local_workers_stop_on_ctrl_c_and_on_a_kill(pla, name):
    data = write(table(noise=0.1), "csv")
    run = LocalRun("train", data, "--algorithm=pla", "--max-passes=1000000", "--jobs=1")
    run.await_workers()
    assert run.process.stdout.readline().startswith("Read 300 rows")
    if name == "SIGINT":
        os.killpg(run.process.pid, signal.SIGINT)
        assert run.finish()[::2] == (130, "Interrupted.\n")
    else:
        run.process.kill()
        assert run.finish()[0] == -signal.SIGKILL


def test_partitions_agree_on_one_vocabulary(pla, client):
    rows = limits.CATEGORIES + 2000
    lines = (
        f"{('see you at', 'win a prize')[i % 2]} {i // 100} {i % 100},{i % 2}\n"
        for i in range(rows)
    )
    Path("data.csv").write_text("text,label\n" + "".join(lines))
    cluster = "--cluster", client.scheduler.address, "--partition-mb", 0.21
    result = pla("train", "data.csv", *cluster, "--algorithm", "pla", "--model", "m.json")
    assert "  1: 'a', 'prize', 'win'" in result.stdout
    model = load_model("m.json")
    assert model.encoding.feature_names == read_dataset("data.csv").feature_names
    assert model.evaluate("data.csv").errors == 0
