"""Training on files larger than memory, as whole `pla train --algorithm pla` processes.

The first two runs have `prlimit --data` set to a quarter of the larger file's matrix; the note
compares their times per row. In the next, the peer reads the CSV in chunks with pandas on each of
five passes and feeds them to scikit-learn's `partial_fit`, since it may not hold the file. plakit
runs under the same memory limit as before, so it too does not hold it.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Result
from benchmarks.reading import write_csv

LIMIT = 500_000_000
PASSES = 5

PEER = f"""
import sys, pandas
from sklearn.linear_model import Perceptron
model = Perceptron(shuffle=False)
for _ in range({PASSES}):
    for chunk in pandas.read_csv(sys.argv[1], chunksize=100_000):
        model.partial_fit(chunk.iloc[:, :-1].to_numpy(), chunk["label"], classes=[-1, 1])
print([*model.intercept_.tolist(), *model.coef_[0].tolist()])
"""


def timed(*command) -> tuple[float, object]:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if not done.stdout:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start, json.loads(done.stdout)


def pla(limit: int) -> list[str]:
    return ["prlimit", f"--data={limit}", sys.executable, "-m", "plakit"]


def train(path: Path) -> tuple[float, list[float]]:
    options = ["--algorithm", "pla", "--max-passes", PASSES, "--json"]
    seconds, result = timed(*pla(LIMIT), "train", path, *options)
    return seconds, [result["intercept"], *result["coef"]]


def under_a_memory_limit(path: Path):
    work, rows = "Train past a 500 MB limit", 4 * LIMIT // (8 * 100)
    train(write_csv(path, rows // 10, 100))  # compiles
    small, _ = train(path)
    yield Result(work, f"{rows // 10:,} x 100 CSV, 5 passes", small)
    large, _ = train(write_csv(path, rows, 100))
    note = f"matrix 4 x the limit; {large / small / 10:.2f} x the time per row"
    yield Result(work, f"{rows:,} x 100 CSV, 5 passes", large, note=note)


def against_partial_fit(path: Path):
    ours, weights = train(write_csv(path, 5_000_000, 20))
    theirs, their_weights = timed(sys.executable, "-c", PEER, path)
    note = "the same weights" if weights == their_weights else "OTHER WEIGHTS"
    peers = {"pandas + partial_fit": theirs}
    yield Result("Five passes from a file", "5,000,000 x 20 CSV", ours, peers, note)


def long_data(path: Path):
    write_csv(path, 12_000_000, 20)
    for command in ("check", "train"):
        seconds, _ = timed(*pla(800_000_000), command, path, "--json")
        yield Result("Under an 800 MB limit", f"pla {command}, 12,000,000 x 20 CSV", seconds)


def run():
    if not shutil.which("prlimit"):
        return
    with tempfile.TemporaryDirectory() as folder:
        yield from under_a_memory_limit(Path(folder, "data.csv"))
        yield from against_partial_fit(Path(folder, "data.csv"))
        yield from long_data(Path(folder, "data.csv"))
