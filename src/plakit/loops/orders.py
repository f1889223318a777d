"""The orders in which rows are visited, and the random numbers behind them.

The number drawn for a visit depends only on the seed and the visit's time, so a run gives the same
answer on every machine, however it is sliced.
"""

import numpy as np

from plakit.loops.backend.jit import compiled_lean, helper_lean, inlined

# Up to FIRST_MISTAKE nothing is drawn, and up to RANDOM_CYCLE every pass is the same.
CYCLIC, GIVEN, FIRST_MISTAKE, RANDOM_CYCLE, SHUFFLE, RANDOM = range(6)
ORDERS = {
    "cyclic": CYCLIC,
    "random-cycle": RANDOM_CYCLE,
    "shuffle": SHUFFLE,
    "random": RANDOM,
    "first-mistake": FIRST_MISTAKE,
}


@inlined
def _splitmix(state: np.uint64, step: int) -> np.uint64:
    """Output number `step` of the SplitMix64 generator (Steele, Lea and Flood)."""
    z = state + np.uint64(step + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def _below(stream: np.uint64, time: int, limit: int) -> np.uint64:
    return ((_splitmix(stream, time) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)


@helper_lean
def draw(visits: np.ndarray, order: int, seed: int, time: int, start: int, stop: int) -> None:
    """Choose visits[start:stop] for the pass that began at `time`."""
    stream = _splitmix(np.uint64(seed), 0)
    n = len(visits)
    if order == RANDOM:
        for place in range(start, stop):
            visits[np.uint64(place)] = _below(stream, time + place, n)
    else:  # Fisher and Yates's shuffle, from the front
        for place in range(start, stop):
            here = np.uint64(place)
            there = here + _below(stream, time + place, n - place)
            visits[here], visits[there] = visits[there], visits[here]


run_draw = compiled_lean(draw)
