"""What every section shares. A section is a module whose `run()` yields `Result`s."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from plakit.loops.backend.jit import Loop

# Timings in this process are warm ones. With an empty cache, the first few calls are interpreted.
Loop.before_loading = Loop.before_compiling = 0


@dataclass
class Result:
    work: str  # results with the same work share a geometric mean
    case: str
    seconds: float
    peers: dict[str, float] = field(default_factory=dict)  # seconds for the same work
    note: str = ""


def race(*contenders: Callable[[], object], rounds: int = 5, patience: float = 3.0) -> list[float]:
    """Median warm seconds of each, plakit first. They take turns, so drift falls on all alike.

    A contender stops repeating once it has been timed for `patience` seconds.
    """

    def timed(contender):
        start = time.perf_counter()
        contender()
        return time.perf_counter() - start

    ours, *peers = contenders
    ours()
    # Peers compile nothing, so a long first call is already a warm one.
    times = [[]] + [[first] if (first := timed(peer)) > patience else [] for peer in peers]
    for _ in range(rounds):
        for contender, taken in zip(contenders, times, strict=True):
            if sum(taken) < patience:
                taken.append(timed(contender))
    return [statistics.median(taken) for taken in times]


def linear_data(rows: int, columns: int, noise: float = 0.0, seed: int = 0, gap: float = 0.0):
    """Gaussian rows labelled by a random hyperplane, with a share of the labels flipped.

    Rows within `gap` of the hyperplane are dropped.
    """
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    w = rng.standard_normal(columns)
    distances = X @ (w / np.linalg.norm(w)) + 0.1
    y = np.where((distances > 0) ^ (rng.random(rows) < noise), 1, -1)
    kept = np.abs(distances) >= gap
    return (X[kept], y[kept]) if gap else (X, y)


def public_file(name: str) -> Path | None:
    """A file in the folder that PLAKIT_DATA names, if it is set."""
    folder = os.environ.get("PLAKIT_DATA")
    return Path(folder, name) if folder else None
