"""Reading files with `read_dataset`, against the library call that each format has.

The files are made afresh and read from the page cache. Bare `pandas.read_csv` parses a path on
every core and stops at a data frame; plakit also checks every cell, numbers the lines, encodes
the labels and lays the rows out for training. Peak memory is how far the resident set of a fresh
process grows during the read, over the size of X.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd
import polars as pl
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import Result, linear_data, race
from plakit import read_dataset

PEAK = """
import sys, pandas, psutil, plakit.data
before = psutil.Process().memory_info().rss
X = plakit.read_dataset(sys.argv[1]).X
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print((int(peak.split()[1]) * 1024 - before) / X.nbytes)
"""


def repeat_lines(path: Path, header: str, lines: list[str], rows: int) -> Path:
    """A long file from a few thousand different lines, which costs a parser just as much."""
    block = "".join(line + "\n" for line in lines).encode()
    with path.open("wb") as file:
        file.write(header.encode())
        for _ in range(rows // len(lines)):
            file.write(block)
    return path


def write_csv(path: Path, rows: int, columns: int, spell="{:.6f}".format) -> Path:
    X, y = linear_data(min(rows, 200_000 // columns), columns, noise=0.02)
    header = ",".join(f"x{j + 1}" for j in range(columns)) + ",label\n"
    lines = [
        f"{','.join(map(spell, row))},{label}" for row, label in zip(X.tolist(), y, strict=True)
    ]
    return repeat_lines(path, header, lines, rows)


def peak_note(path: Path) -> str:
    if sys.platform != "linux":
        return ""
    ratio = float(subprocess.check_output([sys.executable, "-c", PEAK, path]))
    return f"peak memory {ratio:.2f} x the array"


def against_pandas(case: str, path: Path, note: str = "", rounds: int = 7, **options) -> Result:
    ours, theirs = race(
        lambda: read_dataset(path, **options), lambda: pd.read_csv(path), rounds=rounds
    )
    return Result("Read CSV", case, ours, {"pandas.read_csv": theirs}, note)


def csv_files(path: Path):
    write_csv(path, 1_000_000, 20)
    yield against_pandas("1,000,000 x 20, 6 decimals", path, peak_note(path))
    write_csv(path, 1_000_000, 20, repr)
    yield against_pandas("1,000,000 x 20, 17 digits", path, peak_note(path))
    write_csv(path, 10_000_000, 20)
    yield against_pandas("10,000,000 x 20, 6 decimals", path, peak_note(path), rounds=1)
    yield against_pandas("20,000 x 1,000", write_csv(path, 20_000, 1000), rounds=3)


def mixed_file(path: Path):
    rng, rows, texts = np.random.default_rng(0), 10_000, list("abcde")
    X, y = linear_data(rows, 8)
    frame = pd.DataFrame(X.round(6)).add_prefix("x")
    for name in texts:
        frame[name] = rng.choice(["north", "south", "east", "west"], rows)
    header, *lines = frame.assign(label=y).to_csv(index=False).split()
    repeat_lines(path, header + "\n", lines, 1_000_000)
    ours, *theirs = race(
        lambda: read_dataset(path),
        lambda: pl.read_csv(path).to_dummies(texts),
        lambda: pl.read_csv(path).drop("label").to_dummies(texts).to_numpy(order="c"),
    )
    peers = dict(zip(["Polars", "Polars, into rows"], theirs, strict=True))
    yield Result("Read and encode", "1,000,000 rows of 8 numbers and 5 texts", ours, peers)


def other_files(path: Path):
    rng = np.random.default_rng(0)
    X, y = linear_data(10_000, 20)
    frame = pd.DataFrame(X[:, :10].round(4)).add_prefix("x").mask(rng.random((10_000, 10)) < 0.01)
    for name in "abc":
        frame[name] = rng.choice(["north", "south", "east", "west"], 10_000)
    header, *lines = frame.assign(label=np.where(y > 0, "yes", "no")).to_csv(index=False).split()
    repeat_lines(path, header + "\n", lines, 1_000_000)

    def with_pandas():
        table = pd.read_csv(path).drop(columns="label")
        filled = table.fillna(table.mean(numeric_only=True))
        return np.ascontiguousarray(pd.get_dummies(filled).to_numpy(float))

    ours, theirs = race(lambda: read_dataset(path, missing="mean"), with_pandas, rounds=3)
    yield Result("Read, fill and encode", "1,000,000 x 13, gaps and text", ours, {"pandas": theirs})

    indices = np.cumsum(rng.integers(1, 2000, X.shape), axis=1)
    pairs = (" ".join(map("{}:{:.6f}".format, *row)) for row in zip(indices, X, strict=True))
    repeat_lines(path, "", list(map("{} {}".format, y, pairs)), 300_000)
    ours, theirs = race(lambda: read_dataset(path), lambda: load_svmlight_file(path), rounds=3)
    yield Result("Read LIBSVM", "300,000 rows of 20 entries", ours, {"scikit-learn": theirs})

    X, y = linear_data(1_000_000, 20)
    pd.DataFrame(X).add_prefix("x").assign(label=y).to_parquet(path)
    ours, theirs = race(
        lambda: read_dataset(path),
        lambda: np.ascontiguousarray(pd.read_parquet(path).iloc[:, :-1]),
        rounds=3,
    )
    yield Result("Read Parquet", "1,000,000 x 20, into rows", ours, {"pandas": theirs})


def write_texts(path: Path, rows: int) -> list[str]:
    """Texts of 4 to 25 made-up words, whose frequencies follow Zipf's law as real words' do."""
    rng = np.random.default_rng(0)
    words = np.array(
        ["".join(rng.choice([*ascii_lowercase], rng.integers(2, 9))) for _ in range(50_000)]
    )
    sizes, shares = rng.integers(4, 26, rows), 1 / np.arange(1, len(words) + 1)
    drawn = rng.choice(words, sizes.sum(), p=shares / shares.sum())
    texts = [" ".join(text).capitalize() + "." for text in np.split(drawn, sizes.cumsum()[:-1])]
    pd.DataFrame({"text": texts, "label": rng.integers(0, 2, rows)}).to_csv(path, index=False)
    return texts


def text_files(path: Path):
    texts = write_texts(path, 200_000)
    ours, theirs = race(lambda: read_dataset(path), lambda: TfidfVectorizer().fit(texts), rounds=3)
    note = "its texts are already in memory"
    yield Result("Read words", "200,000 short texts", ours, {"TfidfVectorizer.fit": theirs}, note)


def run():
    with tempfile.TemporaryDirectory() as folder:
        yield from csv_files(Path(folder, "data"))
        yield from mixed_file(Path(folder, "data"))
        yield from other_files(Path(folder, "data"))
        yield from text_files(Path(folder, "data"))
