"""R, and the largest margin between two proved limits.

Any separator's margin is a lower limit. The length of any convex combination of rows is an upper
one.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from plakit.core.matrix import Matrix
from plakit.separability import decimals, exact
from plakit.separability.decimals import EPSILON, TINY, Separator, power_of_two, score_error
from plakit.separability.gathering import Gathered
from plakit.separability.levels import Levels
from plakit.separability.nearest import NOISE, CoordinateFrame, approach, batch_size
from plakit.separability.part import Part
from plakit.separability.relaxation import Relaxation, affordable_sweeps
from plakit.separability.source import RowSource
from plakit.separability.work import Budget, OutOfWork

_WIDE = 1000  # columns, from which sweeps go before pivots, whose cost grows as the cube
PRECISION = 1e-6  # relative, and what the documentation promises of the margin


class Widest(NamedTuple):
    weights: Separator  # a separator whose margin is at least `floor`
    floor: float
    ceiling: float  # no separator's margin is larger
    support: np.ndarray

    @property
    def settled(self) -> bool:
        return bool(self.ceiling <= self.floor * (1 + PRECISION / 2))


def radius(source: RowSource) -> float:
    """The largest length of (x0, x), rounded up."""
    width = len(source.extent)
    scale = float(power_of_two(source.extent.max()))
    squared = max(source.ask(Part.longest, np.zeros(width), np.full(width, scale)))
    longest = math.sqrt(squared) * (1 + (len(source.used) + 4) * EPSILON / 2) * scale
    return math.nextafter(longest, math.inf) if longest else 0.0


def widest(
    source: RowSource, known: Separator, budget: Budget, is_rounded: Callable[[], bool]
) -> Widest:
    """Improve on a known separator until the limits meet, or the work runs out."""
    best = Widest(known, 0.0, math.inf, np.empty(0, int))
    with np.errstate(all="ignore"), suppress(OutOfWork):
        if isinstance(known, np.ndarray):
            best = best._replace(floor=_floor(source, known, source.worst(known, 1)[1]))
        if levels := Levels.of(source, CoordinateFrame.raw, budget):
            for found in _by_levels(source, levels):
                best = _merged(best, found)
            if best.settled:
                return best
            budget.left /= 5000  # the other methods seldom do better here, and could take hours
        shortcut = (
            _by_sweeps(source, budget)
            if source.whole
            else _by_gathering(source, known, budget, is_rounded)
        )
        for found in shortcut:
            if (best := _merged(best, found)).settled:
                return best
        for found in _by_pivots(source, budget):
            best = _merged(best, found)
            if best.ceiling <= best.floor * (1 + PRECISION / 100):
                return best
        if not best.settled:
            # `_tempered` costs columns^3 and the exact solve support^3, so wide data skips it.
            is_wide = len(source.used) > 4 * source.count + 100
            for found in () if is_wide else _tempered(source, budget):
                best = _merged(best, found)
            if not is_rounded():  # an exact margin leaves no room for the digits that were lost
                return _exactly(source, best.support, budget)
    return best


def standardised_bound(source: RowSource, budget: Budget) -> float | None:
    """The mistake bound on standardised columns. It is advice, so floats will do.

    It is infinite if floats find no margin, and None if the work runs out. Sparse columns, and any
    with no intercept, are scaled but not centred.
    """
    with np.errstate(all="ignore"), suppress(OutOfWork):
        budget.spend(10 * source.survey.entries)
        columns, centred = source.moments, source.x0 != 0 and not source.survey.sparse
        centre = np.append(0, columns.mean * centred)
        scale = np.append(1, np.where(columns.deviation > 0, columns.deviation, 1))
        frame = CoordinateFrame(source.used, centre[source.used], scale[source.used])
        if levels := Levels.of(source, lambda _: frame, budget):
            lowest = next((low for _, low in levels.approach() if levels.gap < 1e-3), 0.0)
            squared = lowest**2 / levels.squared_length
        else:
            budget.spend(10 * source.count * len(source.extent))
            *_, (cone, _, lowest) = approach(source, frame, NOISE, budget)
            squared = cone.residual[:-1] @ cone.residual[:-1] / cone.weights.sum() ** 2
        return max(source.ask(Part.longest, centre, scale)) / squared if lowest > 0 else math.inf
    return None


def _merged(best: Widest, found: Widest) -> Widest:
    if found.floor > best.floor:
        best = best._replace(weights=found.weights, floor=found.floor)
    return best._replace(ceiling=min(best.ceiling, found.ceiling), support=found.support)


def _length(vector: np.ndarray) -> float:
    """Rounded up, and safe from overflow."""
    scale = power_of_two(np.abs(vector).max())
    return float(np.linalg.norm(vector / scale) * (1 + (len(vector) + 4) * EPSILON) * scale + TINY)


def _floor(source: RowSource, w: np.ndarray, lowest: float) -> float:
    error = score_error(w, source.extent, source.most_terms)
    floor = (lowest - error) / _length(w) * (1 - 4 * EPSILON) - TINY
    return floor if 0 < floor < math.inf else 0.0


def _ceiling(z: Matrix, weights: np.ndarray) -> float:
    """The length of a convex combination of the rows of z, dense or sparse, rounded up."""
    if not (len(weights) and weights.min() >= 0):
        return math.inf
    shares, slack = weights / weights.sum(), (len(weights) + 4) * EPSILON
    if isinstance(z, np.ndarray):
        point, error = shares @ z, slack * (shares @ np.abs(z) + TINY)
    else:  # there may be very many rows, so the sums are exact, and only the products round
        columns = z.T.tocsr()
        terms = columns.data * shares[columns.indices]
        point = np.array([math.fsum(terms[a:b]) for a, b in pairwise(columns.indptr.tolist())])
        error = 4 * EPSILON * (abs(columns) @ shares) + slack * TINY
    length = _length(np.abs(point) + error) * (1 + slack)
    return length if length > 0 else math.inf


def _by_levels(source: RowSource, levels: Levels) -> Iterator[Widest]:
    assert source.whole
    z = source.whole.signed_matrix(levels.rows)
    for w, lowest in levels.approach():
        if floor := _floor(source, w, lowest):
            close = levels.gap < PRECISION  # forming the combination takes as long as a step
            yield Widest(w, floor, _ceiling(z, levels.duals) if close else math.inf, levels.support)


def _by_sweeps(source: RowSource, budget: Budget) -> Iterator[Widest]:
    """Only where pivots would be slow: sweeps close the last digits of the gap slowly."""
    if source.whole is None or len(source.used) < _WIDE:
        return
    part = source.whole
    relaxation = Relaxation(part, np.ones(len(source.extent)), budget)
    for sweep in range(1, 4 * affordable_sweeps(source) + 1):
        relaxation.sweep()
        if sweep % 16 == 0:
            budget.spend(4 * source.survey.entries)
            w, support = relaxation.w.copy(), np.flatnonzero(relaxation.duals > 0)
            floor = _floor(source, w, source.worst(w, 1)[1])
            # But for rounding, w / sum(duals) is the combination. Form it only when that is short.
            close = _length(w) / relaxation.duals.sum() < floor * (1 + PRECISION)
            ceiling = math.inf
            if close or sweep.bit_count() == 1:
                ceiling = _ceiling(part.signed_matrix(support), relaxation.duals[support])
            yield Widest(w, floor, ceiling, support)


def _by_gathering(
    source: RowSource, w: Separator, budget: Budget, is_rounded: Callable[[], bool]
) -> Iterator[Widest]:
    """Sweeps need their rows at hand. The margin of some of the rows is a ceiling for all."""
    if len(source.used) < _WIDE:
        return
    gathered = Gathered(source, budget)
    while isinstance(w, np.ndarray) and (few := gathered.grow(w)):
        w, _, ceiling, support = widest(few, w, budget, is_rounded)
        if isinstance(w, np.ndarray):
            floor = _floor(source, w, source.worst(w, 1)[1])
            yield Widest(w, floor, ceiling, gathered.rows[support])


def _by_pivots(source: RowSource, budget: Budget) -> Iterator[Widest]:
    frame = CoordinateFrame.raw(source)
    for cone, w, lowest in approach(source, frame, 1e-18, budget):
        ceiling = _ceiling(cone.rows[:, :-1], cone.weights) * frame.scale[0] + TINY
        yield Widest(w, _floor(source, w, lowest), ceiling, np.sort(cone.names))


def _tempered(source: RowSource, budget: Budget) -> Iterator[Widest]:
    """The support rows, nearly always, when columns differ too much in scale for `_by_pivots`.

    Let v be the weights in the balanced frame, and w = G v. Minimising |G v|^2 + (t |v|)^2 is
    well conditioned, and much the same as minimising |w|^2 once t |v| is small beside |w|.
    """
    balanced = CoordinateFrame.balanced(source)
    size = len(balanced.coordinates)
    budget.make_room(2 * size, size)
    G = np.diag(1 / balanced.scale)
    if source.x0:  # constant columns, which the frame leaves out, share the intercept with x0
        constants = np.setdiff1d(source.used, balanced.coordinates[1:])
        G[0] = -balanced.centre / balanced.scale
        G[0, 0] = source.x0 / balanced.scale[0]
        G[0] /= _length(source.extent[constants])
    t = np.abs(G).max()
    while 0 < t < math.inf:
        budget.spend(4 * size**3)
        mixture = np.linalg.inv(np.linalg.qr(np.vstack([G / t, np.eye(size)]), "r"))
        *_, (cone, w, lowest) = approach(source, balanced._replace(mixture=mixture), NOISE, budget)
        if lowest == -math.inf:
            return
        yield Widest(w, _floor(source, w, lowest), math.inf, np.sort(cone.names))
        v = mixture @ cone.residual[:-1]
        enough = 1e-4 * _length(G @ v) / _length(v)  # so the penalty is 1e-8 of |w|^2
        if not t > 10 * enough:
            return
        t = enough


def _exactly(source: RowSource, rows: np.ndarray, budget: Budget) -> Widest:
    batch = batch_size(len(source.used))
    rows = rows if len(rows) else source.sample(1)
    members = list(range(len(rows)))
    while True:
        z, shared = exact.shared_rows(source, rows, budget)
        nearest, direction = exact.nearest_in_hull(z, members, budget)
        members = nearest.members
        w = np.array(direction, object) // math.gcd(*direction)
        level = z[members[0]] @ w
        plane = {int(j): entry * shared for j, entry in zip(source.used, w, strict=True)}
        budget.spend(4 * source.survey.entries)
        closer = source.off_plane(plane, (-1,), batch, level)
        if not len(closer):
            squared = Fraction(level**2, sum(entry**2 for entry in plane.values()))
            floor = decimals.root_below(squared)
            ceiling = floor * (1 + 8 * EPSILON) + TINY
            return Widest(decimals.as_plane(source.used, w), floor, ceiling, np.sort(rows[members]))
        rows = np.concatenate([rows, closer])
