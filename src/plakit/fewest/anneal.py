"""Simulated annealing by a population of walkers, in which the best replace the worst."""

from collections.abc import Iterator
from functools import partial
from math import ceil

import numpy as np

from plakit.fewest.frame import Frame
from plakit.loops.walk import FEWEST, RADIUS, Walker, scratch_for, sweep_size, walk
from plakit.support.threads import checkpoint, map_threads

WALKERS = 16  # fixed, so that the result does not depend on the number of threads
GENERATIONS = 8  # at least, if the work allows
SLICE = 2e8  # the work of one compiled call: about 20 ms
BAND_ENTRIES = 200_000  # the most in one simplex tableau, so that it stays in the cache


def anneal(
    frame: Frame,
    starts: list[np.ndarray],
    work: float,
    enough: float,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Iterator[tuple[np.ndarray, float]]:
    """After each generation, the best w so far and the share of the work that it took."""
    n, d = frame.rows.shape
    columns = np.ascontiguousarray(frame.rows.T)
    starts = [w / np.abs(w).max() for w in starts if np.isfinite(w).all() and w.any()]
    starts = sorted(starts, key=frame.errors) or [rng.standard_normal(d)]

    # Temperature is in units of one row's weight. With more columns each corner has more worse
    # neighbours, so the temperature must be lower to keep a walker near the best.
    distances = np.abs(starts[0] @ columns)
    nearest = np.argsort(distances)[: 8 * d + 40]
    units, radius = frame.weights[nearest], max(1e-6, distances[nearest[-1]])
    scale = np.median(units)
    weights, units, enough = frame.weights / scale, units / scale, enough / scale
    base_temperature = 1.3 / np.sqrt(d)

    # A cycle of cooling must be long enough to pivot on each of the corner's rows many times.
    cycles = max(1.0, work / (4 * sweep_size(n, d, len(nearest))[1]))
    count = int(np.clip(cycles // 4, 2, WALKERS))
    generations = ceil(min(cycles / count, max(GENERATIONS, np.sqrt(work / 3e8))))
    cycle_work = work / (count * generations)

    def cycle(plan: tuple[Walker, float, float]) -> None:
        walker, hot, cold = plan
        scratch = scratch_for(n, d, min(n, BAND_ENTRIES // d))
        step = partial(walk, columns, weights, frame.lifts, walker, scratch)
        done = 0.0
        while done < cycle_work and walker.state[FEWEST] > enough:
            checkpoint()
            end = min(cycle_work, done + SLICE)
            first, last = (hot * (cold / hot) ** (at / cycle_work) for at in (done, end))
            done += step(first, last, end - done, enough)

    # Most begin from the best starts, and a few from smoother fits, which may lie elsewhere.
    ranks = (0.7 * len(starts) * np.linspace(0, 1, count) ** 2).astype(int)
    walkers = [_walker(starts[rank], radius, rng) for rank in ranks]
    for _ in range(generations):
        temperatures = base_temperature * rng.choice(units, count)
        hot = temperatures * 4 ** rng.random(count)
        cold = 0.6 * np.minimum(temperatures, base_temperature * rng.choice(units, count))
        map_threads(cycle, zip(walkers, hot, cold, strict=True), n_jobs)
        walkers.sort(key=lambda walker: walker.state[FEWEST])
        yield walkers[0].best.copy(), 1 / generations
        if walkers[0].state[FEWEST] <= enough:
            return
        for k in range(max(1, count // 4)):
            walkers[-1 - k] = _walker(walkers[k].best, walkers[k].state[RADIUS], rng)


def _walker(w: np.ndarray, radius: float, rng: np.random.Generator) -> Walker:
    seed = rng.integers(2**64, size=1, dtype=np.uint64)
    return Walker(w.copy(), w.copy(), np.array([0.0, np.inf, radius]), seed)
