"""The search for a separator or a witness, by the cheapest method that ends in a proof."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from plakit.separability import exact
from plakit.separability.cuts import peel
from plakit.separability.decimals import EPSILON, TINY, Separator, as_plane, score_error
from plakit.separability.gathering import Gathered
from plakit.separability.levels import Levels
from plakit.separability.nearest import NOISE, Cone, CoordinateFrame, approach, batch_size
from plakit.separability.part import Part
from plakit.separability.relaxation import Relaxation, affordable_sweeps
from plakit.separability.source import RowSource, source_of
from plakit.separability.work import DENSE_LIMIT, Budget, OutOfWork


class Conflict(NamedTuple):
    """Rows with a convex combination that is 0, and has a positive weight on each."""

    rows: np.ndarray
    weights: list[int] | None  # None if they were proved to exist without being found
    spanning: bool = False  # whether every row of the data is known to lie in their span
    coordinates: np.ndarray | None = None  # with no weights: the equations that determine them


def search(source: RowSource, budget: Budget, hint: np.ndarray | None) -> Separator | Conflict:
    """`hint` is weights on (x0, x) to try first."""
    budget.spend(source.survey.entries)
    if source.count == 0:
        return np.zeros(len(source.extent))
    if len(source.used) == 0:
        return Conflict(source.sample(1)[:1], [1], spanning=True)
    with np.errstate(all="ignore"):  # a proposal that overflows fails its proof
        if hint is not None and _clears(source, hint, source.worst(hint, 1)[1]):
            return hint
        for method in (_by_twins, _by_levels, _by_sweeps) if source.whole else (_by_gathering,):
            if (found := method(source, budget)) is not None:
                return found
        # If an answer of the usual size is out of reach, look only briefly for a small one.
        width = len(source.used)
        size = min(source.count, width)
        if 2 * size * width > DENSE_LIMIT or size * size * width > budget.left:
            budget.left /= 50
        return by_pivots(source, budget)


def _by_twins(source: RowSource, budget: Budget) -> Conflict | None:
    """With many columns, a pass to find equal rows of opposite classes is cheap beside the rest."""
    if not affordable_sweeps(source):
        return None
    budget.spend(source.survey.entries)
    return None if source.twins is None else Conflict(source.twins, [1, 1])


def _by_levels(source: RowSource, budget: Budget) -> Separator | Conflict | None:
    if (levels := Levels.of(source, CoordinateFrame.balanced, budget)) is None:
        return None
    for w, lowest in levels.approach():
        if _clears(source, w, lowest):
            return w
        if levels.squared_length < NOISE**2:
            break
    assert source.whole
    for count in (64, 256, 1024):
        if conflict := _conflict_among(source.whole, levels.suspects(count), 1e9, budget):
            return conflict
    return None


def _by_sweeps(source: RowSource, budget: Budget) -> Separator | Conflict | None:
    """With many columns, passes over the data are cheap beside pivots, and often enough."""
    sweeps = affordable_sweeps(source)
    if source.whole is None or not sweeps:
        return None
    relaxation = Relaxation(source.whole, np.where(source.extent > 0, source.extent, 1), budget)
    earlier = relaxation.duals.copy()
    for sweep in range(1, sweeps + 1):
        relaxation.sweep()
        if sweep <= 8 or sweep % 4 == 0:  # a test costs half a sweep, so later ones are spaced out
            budget.spend(source.survey.entries)
            if _clears(source, relaxation.w, source.worst(relaxation.w, 1)[1]):
                return relaxation.w
        if sweep >= 8 and sweep.bit_count() == 1 and source.survey.sparse:
            # Dual weights grow without end on the rows of a witness, and settle on the others.
            growing = np.argsort(earlier - relaxation.duals, kind="stable")[: 8 * sweep]
            earlier = relaxation.duals.copy()
            work = 1e8 + sweep * source.survey.entries
            if conflict := _conflict_among(source.whole, np.sort(growing), work, budget):
                return conflict
    return None


def _by_gathering(source: RowSource, budget: Budget) -> Separator | Conflict | None:
    """Sweeps need their rows at hand, so search a growing set of the worst rows."""
    gathered, w = Gathered(source, budget), None
    while affordable_sweeps(source) and (few := gathered.grow(w)):
        found = search(few, budget, None)
        if isinstance(found, Conflict):
            return found._replace(rows=gathered.rows[found.rows], spanning=False)
        if not isinstance(found, np.ndarray):
            break
        w = found
        if _clears(source, w, source.worst(w, 1)[1]):
            return found
    return None


def _conflict_among(whole: Part, rows: np.ndarray, work: float, budget: Budget) -> Conflict | None:
    """An attempt that gives up after `work`. The budget pays for what it used."""
    few, found = source_of(whole.X[rows], whole.signs[rows], whole.x0), None
    share = Budget(lent := min(work, budget.left))
    with suppress(OutOfWork):
        for _, rest in peel(few, share):
            few = rest
        found = by_pivots(few, share) if len(few.used) else None
    budget.spend(lent - share.left)
    if not isinstance(found, Conflict):
        return None
    return found._replace(rows=rows[found.rows], spanning=False)


def by_pivots(source: RowSource, budget: Budget) -> Separator | Conflict:
    frame = CoordinateFrame.balanced(source)
    for cone, w, lowest in approach(source, frame, NOISE, budget):  # noqa: B007
        if _clears(source, w, lowest):
            return w
    if _surrounds_origin(cone, frame, budget):
        return Conflict(np.sort(cone.names), None, True, frame.coordinates)
    rows = cone.names[cone.weights > NOISE]
    return _exactly(source, rows if len(rows) else source.sample(1), budget)


def _clears(source: RowSource, w: np.ndarray, lowest: float) -> bool:
    """Whether the lowest float score is too high for any exact score to be 0 or less."""
    return bool(np.inf > lowest > score_error(w, source.extent, source.most_terms))


def _surrounds_origin(cone: Cone, frame: CoordinateFrame, budget: Budget) -> bool:
    """Prove, without finding them, that the rows' exact weights exist and are positive.

    They solve M u = (0, ..., 0, 1). If C is any matrix and |I - C M| <= a < 1/2 in the maximum
    norm, M is regular and u is within 2 a |c| of c, the last column of C.
    """
    M = cone.rows.T
    size = len(M)
    if M.shape != (size, size):
        return False
    budget.spend(size**3 / 4)
    try:
        C = np.linalg.inv(M)
    except np.linalg.LinAlgError:
        return False
    # How far a row of M can be from its meaning, and what the product with C can round away.
    shifts = np.append((EPSILON * np.abs(frame.centre) + TINY) / frame.scale, 0)
    doubt = (size + 4) * EPSILON * np.abs(M).sum(axis=1) + size * (shifts + TINY)
    a = 2 * (np.abs(np.eye(size) - C @ M).sum(axis=1) + np.abs(C) @ doubt + EPSILON).max()
    return bool(a < 0.5 and C[:, -1].min() > 2 * a * C[:, -1].max())


def _exactly(source: RowSource, rows: np.ndarray, budget: Budget) -> Separator | Conflict:
    """The same search in whole numbers. Each round adds a row that was wrong, so it ends."""
    batch = batch_size(len(source.used))
    while True:
        budget.make_room(len(rows), len(source.used))
        coordinates = source.used[source.fetch(rows, source.used).any(axis=0)]
        z, denominators = exact.whole_rows(source, rows, coordinates, budget)
        w = exact.separate(z, budget)
        if isinstance(w, exact.Combination):
            order = np.argsort(rows[w.members])
            spanning = len(order) > len(CoordinateFrame.balanced(source).coordinates)
            return Conflict(rows[w.members][order], [w.weights[i] for i in order], spanning)
        plane = as_plane(coordinates, w * denominators)
        budget.spend(4 * source.survey.entries)
        wrong = source.off_plane(plane, (-1, 0), batch)
        if not len(wrong):
            return plane
        rows = np.concatenate([rows, wrong])
