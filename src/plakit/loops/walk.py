"""Simulated annealing over the corners of the cells that the rows cut weight space into.

Row i is right when its slack, row . w - lift[i], is at least 0. The lifts are tiny and unequal, so
no corner is degenerate, and a tight row (one with slack 0) is strictly right. A step releases one
tight row and moves along the line on which the others stay tight, until another becomes tight.

As in the simplex method, a tableau makes the step cheap. It covers only a band of rows near the
boundary: tableau[c, i] is how fast the slack of band row i changes along line c. One weight is held
fixed, since scale does not matter, and its line holds the slacks instead. After the band come d
more entries that follow the weights themselves.
"""

from typing import NamedTuple

import numpy as np

from plakit.loops.backend.jit import compiled_lean, helper_lean, inlined, reordering

LANES = 16  # a step considers the nearest LANES * ln(LANES) or so rows that change sides
MOST_CROSSINGS = 128
ENLARGEMENT = 1.001  # of the weights, so that rounding does not turn a tight row wrong

# Places in Walker.state.
ERRORS, FEWEST, RADIUS = range(3)


class Walker(NamedTuple):
    w: np.ndarray
    best: np.ndarray
    state: np.ndarray  # the errors of w and of best, and the half-width of the band
    seed: np.ndarray  # one uint64


class Scratch(NamedTuple):
    tableau: np.ndarray
    band_weights: np.ndarray
    line: np.ndarray
    slacks: np.ndarray
    crossing_rows: np.ndarray
    crossings: np.ndarray  # for each: where on the line, the change in errors, the errors there
    lanes: np.ndarray
    trials: np.ndarray  # where a sweep ended, and the best corner that it passed


def scratch_for(n: int, d: int, band: int) -> Scratch:
    width = (band + d + 2 * LANES) // LANES * LANES
    return Scratch(
        np.zeros((d, width)),
        np.zeros(band),
        np.zeros(width),
        np.zeros(n),
        np.zeros(width, np.uint32),
        np.zeros((3, MOST_CROSSINGS)),
        np.zeros(LANES),
        np.zeros((2, d)),
    )


@inlined
def sweep_size(n: int, d: int, band: int) -> tuple[int, int]:
    """A sweep's steps and work. It is long enough to outweigh the full counts that follow it."""
    step_work = (band + d) * (d + 10) + 2500
    steps = max(10 * d, 60, 6 * n * d // step_work)
    return steps, steps * step_work + 3 * n * (d + 4)


@inlined
def _uniform(seed: np.ndarray) -> float:
    """The next number in [0, 1) from Knuth's 64-bit linear congruential generator."""
    seed[0] = seed[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(seed[0] >> np.uint64(11)) * 2.0**-53


@reordering
def _add_multiple(target: np.ndarray, factor: float, source: np.ndarray, size: int) -> None:
    for i in range(size):
        target[i] += factor * source[i]


@reordering
def _sum_below(values: np.ndarray, keys: np.ndarray, limit: float, size: int) -> float:
    total = 0.0
    for i in range(size):
        value = values[i]
        total += value if keys[i] < limit else 0.0
    return total


@inlined
def _copy(target: np.ndarray, source: np.ndarray, first: int) -> None:
    for i in range(len(target)):
        target[i] = source[first + i]


@inlined
def _largest(values: np.ndarray, first: int, size: int) -> int:
    """Where the largest magnitude is, of `size` values from `first` on."""
    place = first
    for i in range(first, first + size):
        if abs(values[i]) > abs(values[place]):
            place = i
    return place


@helper_lean
def _count(
    columns: np.ndarray, weights: np.ndarray, lifts: np.ndarray, w: np.ndarray, slacks: np.ndarray
) -> float:
    """The errors of w among all the rows, whose slacks it writes to `slacks`."""
    n = len(slacks)
    for i in range(n):
        slacks[i] = -lifts[i]
    for c in range(len(w)):
        _add_multiple(slacks, ENLARGEMENT * w[c], columns[c], n)
    return _sum_below(weights, slacks, 0.0, n)


@helper_lean
def _fill_band(
    columns: np.ndarray, weights: np.ndarray, walker: Walker, scratch: Scratch, fixed: int
) -> int:
    """Start a tableau on the rows within the walker's radius, and return how many there are."""
    d, n = columns.shape
    slacks, chosen, room = scratch.slacks, scratch.crossing_rows, len(scratch.band_weights)
    size = 0
    for _ in range(100):
        size, radius = 0, walker.state[RADIUS]
        for i in range(n):
            chosen[np.uint64(min(size, room))] = i
            size += abs(slacks[i]) < radius
        if size > room:
            walker.state[RADIUS] *= 0.8
        elif size < min(n, 3 * d + 40):
            walker.state[RADIUS] *= 1.5
        else:
            break
    size = min(size, room)
    for c in range(d):
        source, target = slacks if c == fixed else columns[c], scratch.tableau[c]
        for i in range(size):
            target[i] = source[chosen[i]]
        for i in range(d):
            target[size + i] = ENLARGEMENT * walker.w[i] if c == fixed else 1.0 * (i == c)
    for i in range(size):
        scratch.band_weights[i] = weights[chosen[i]]
    return size


@inlined
def _nearest_crossings(scratch: Scratch, slopes: np.ndarray, slacks: np.ndarray, size: int) -> int:
    """List the band rows that change sides soonest along a line, either way, without a sort.

    Row i joins group i % LANES. Each group has a nearest row; the farthest of those is the limit.
    """
    nearness, lanes, found = scratch.line, scratch.lanes, scratch.crossing_rows
    length = abs(slopes[_largest(slopes, size, len(scratch.tableau))])
    parallel = 1e-9 * length
    for i in range(size):
        slope = abs(slopes[i])
        nearness[i] = (slope if slope > parallel else 0.0) / (abs(slacks[i]) + 1e-100)
    for lane in range(LANES):
        nearness[size + lane] = 0.0
        lanes[lane] = 0.25 * length  # no step may carry a weight farther than 4
    for block in range((size + LANES - 1) // LANES):
        for lane in range(LANES):
            near, most = nearness[np.uint64(block * LANES + lane)], lanes[lane]
            lanes[lane] = near if near > most else most
    reach = lanes[0]
    for lane in range(LANES):
        reach = min(reach, lanes[lane])
    while True:
        count = np.uint64(0)
        for i in range(size):
            found[count] = i
            count += np.uint64(nearness[i] >= reach)
        if count <= MOST_CROSSINGS:
            return int(np.int64(count))
        reach *= 2.0


@inlined
def _draw_crossing(
    scratch: Scratch,
    slopes: np.ndarray,
    slacks: np.ndarray,
    count: int,
    temperature: float,
    draw: float,
) -> tuple[int, float]:
    """A row to make tight (or -1), with odds exp(-errors / temperature); the change in errors."""
    places, changes, levels = scratch.crossings[0], scratch.crossings[1], scratch.crossings[2]
    here = 0.0
    for k in range(count):
        i = scratch.crossing_rows[k]
        places[k] = -slacks[i] / slopes[i]
        changes[k] = -np.copysign(scratch.band_weights[i], slopes[i])
        here += changes[k] * ((slacks[i] >= 0) == (slopes[i] > 0))
    lowest = np.inf
    for k in range(count):
        level = _sum_below(changes, places, places[k], count) + min(changes[k], 0.0)
        levels[k] = level if places[k] != 0 else np.inf  # the row just released is no move
        lowest = min(lowest, levels[k])
    if lowest == np.inf:
        return -1, 0.0
    odds, total = places, 0.0
    for k in range(count):
        # (1 + x / 16) ** -16 is near enough to exp(-x), and it vectorises.
        odds[k] = (1.0 / (1.0 + (levels[k] - lowest) / (16 * temperature))) ** 16
    for k in range(count):
        total += odds[k]
        odds[k] = total
    pick = 0
    for k in range(count - 1):
        pick += odds[k] <= draw * total
    return int(np.int64(scratch.crossing_rows[pick])), levels[pick] - here


@inlined
def _pivot(scratch: Scratch, along: int, row: int, size: int) -> None:
    """Slide along a line until `row` is tight, and turn the other lines to keep it so."""
    tableau, line = scratch.tableau, scratch.line
    inverse = 1.0 / tableau[along, row]
    for i in range(size):
        line[i] = tableau[along, i] * inverse
    line[row] = 1.0
    for c in range(len(tableau)):
        if c == along:
            for i in range(size):
                tableau[c, i] = line[i]
        elif tableau[c, row] != 0:
            _add_multiple(tableau[c], -tableau[c, row], line, size)


@helper_lean
def _sweep(
    walker: Walker, scratch: Scratch, size: int, fixed: int, steps: int, temperature: float
) -> tuple[float, float]:
    """Walk within the band. Returns the change in errors at the end, and at the best corner."""
    d = len(walker.w)
    slacks = scratch.tableau[fixed]
    change, least = 0.0, np.inf
    for step in range(steps):
        # The first steps take each line in turn, which reaches a corner.
        along = step if step < d - 1 else int(_uniform(walker.seed) * (d - 1))
        along += along >= fixed
        slopes = scratch.tableau[along]
        count = _nearest_crossings(scratch, slopes, slacks, size)
        row, gain = _draw_crossing(
            scratch, slopes, slacks, count, temperature, _uniform(walker.seed)
        )
        if row < 0:
            continue
        _pivot(scratch, along, row, size + d)
        change += gain
        if change < least:
            least = change
            _copy(scratch.trials[1], slacks, size)
        if abs(slacks[_largest(slacks, size, d)]) > 3:  # time to hold another weight fixed
            break
    _copy(scratch.trials[0], slacks, size)
    return change, least


@compiled_lean
def walk(
    columns: np.ndarray,
    weights: np.ndarray,
    lifts: np.ndarray,
    walker: Walker,
    scratch: Scratch,
    temperature: float,
    final_temperature: float,
    work: float,
    enough: float,
) -> float:
    """Sweep, cooling steadily, until the work is done or the errors are `enough`.

    Every sweep is checked against all the rows. One that added errors outside its band is
    likely to be undone, which widens the next band. Returns the work done.
    """
    d, n = columns.shape
    w, state, trials = walker.w, walker.state, scratch.trials
    done, counted = 0.0, False
    while done < work and state[FEWEST] > enough:
        fixed = _largest(w, 0, d)
        scale = abs(w[fixed])
        if not 0.5 < scale < 2:
            counted = False
            for c in range(d):
                w[c] /= scale
        if not counted:
            state[ERRORS] = _count(columns, weights, lifts, w, scratch.slacks)
        size = _fill_band(columns, weights, walker, scratch, fixed)
        steps, cost = sweep_size(n, d, size)
        now = temperature * (final_temperature / temperature) ** (done / work)
        change, least = _sweep(walker, scratch, size, fixed, steps, now)
        done += cost

        if state[ERRORS] + least < state[FEWEST] - 1e-9:
            errors = _count(columns, weights, lifts, trials[1], scratch.slacks)
            if errors < state[FEWEST]:
                state[FEWEST] = errors
                _copy(walker.best, trials[1], 0)
        errors = _count(columns, weights, lifts, trials[0], scratch.slacks)
        harm = errors - (state[ERRORS] + change)
        counted = harm < 1e-9 - 2 * now * np.log(_uniform(walker.seed))
        if counted:
            state[ERRORS] = errors
            _copy(w, trials[0], 0)
        state[RADIUS] = min(state[RADIUS] * (0.97 if counted else 1.25), 100.0)
    return done
