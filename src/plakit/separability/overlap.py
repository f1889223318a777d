"""Data with no separator: can some rows still be split off, with none on the wrong side?

A row is tied if it has a positive weight in some convex combination that is 0. Every plane with no
row on its wrong side passes through the tied rows, and some such plane passes through no others. So
the classes overlap if every row is tied, and otherwise the separation is quasi-complete.
"""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from plakit.separability import exact
from plakit.separability.cuts import Cut, cuts_plane, peel
from plakit.separability.decimals import ExactPlane, as_plane, power_of_two
from plakit.separability.nearest import NOISE, CoordinateFrame, approach, batch_size
from plakit.separability.part import Part
from plakit.separability.solver import Conflict, by_pivots
from plakit.separability.source import RowSource
from plakit.separability.work import FINISHING_WORK, Budget, OutOfWork


@dataclass
class Overlap:
    source: RowSource
    rest: RowSource  # the rows that are on every one of the planes
    # Of the rows that lie on all earlier planes, each plane puts some right and none wrong.
    planes: list[ExactPlane] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)  # the columns that do so each by itself
    balance: Conflict | None = None  # a witness whose rows span `rest`, if the work sufficed

    @property
    def finished(self) -> bool:
        """Whether it is proved that no more rows can be split off."""
        return self.balance is not None

    @property
    def split_off(self) -> int:
        """How many rows the planes put strictly on their own side."""
        return self.source.count - self.rest.count

    def split_by(self, plane: ExactPlane, budget: Budget) -> None:
        self.planes.append(plane)
        self.rest = self.rest.narrowed(Part.on_plane, plane, self.rest.extent)
        budget.left = min(budget.left, FINISHING_WORK)


def find_overlap(source: RowSource, conflict: Conflict, work_limit: float) -> Overlap:
    if conflict.spanning:
        return Overlap(source, source, balance=conflict)
    found, budget = Overlap(source, source), Budget(work_limit)
    if 20 * min(source.count, len(source.used)) ** 3 > work_limit:  # overlap is out of reach
        budget.left = min(budget.left, FINISHING_WORK + 50 * source.survey.entries)
    with np.errstate(all="ignore"), suppress(OutOfWork):
        for cuts, found.rest in peel(source, budget):
            found.planes.append(cuts_plane(cuts, source.x0))
            found.cuts = found.cuts or cuts
            budget.left = min(budget.left, FINISHING_WORK)
        unseen = found.planes or len(conflict.rows) == 2  # `search` has not pivoted on these rows
        if unseen and found.rest.count > len(found.rest.used) > 0:
            # Among rows in general position, the first witness that floats find spans them all.
            general = by_pivots(found.rest, budget)
            if isinstance(general, Conflict) and general.spanning:
                found.balance = general
                return found
        if len(found.rest.used) > 30 and (plane := _past_few(found.rest, conflict.rows, budget)):
            found.split_by(plane, budget)
        _split_by_combinations(found, conflict.rows, budget)
    return found


def _past_few(rest: RowSource, held: np.ndarray, budget: Budget) -> ExactPlane | None:
    """A plane through a few rows that splits off all the others, if floats can find one.

    That is the usual case with many columns and some relabelled copies, and exact arithmetic on a
    whole working set would be slow there.
    """
    width, scale = len(rest.used), power_of_two(rest.extent[rest.used])
    while len(held) < min(width // 2, rest.count):
        others = rest.narrowed(Part.without, held)
        budget.spend(3 * rest.survey.entries)
        if others.twins is not None:
            held = np.union1d(held, others.twins)
            continue
        budget.make_room(width, width, cost=500)
        z, denominators = exact.whole_rows(rest, held, rest.used, budget)
        normals = exact.null_space(z, budget) * denominators
        # Make each normal about 1 long in the frame, by powers of two, which lose nothing.
        exponents = np.frexp(scale)[1].astype(object)
        placed = normals << (exponents - exponents.min())
        bits = np.array(exact.bit_lengths(placed.T), object)
        mixture = (placed.T / (1 << bits)).astype(np.float64)
        frame = CoordinateFrame(rest.used, np.zeros(width), scale, mixture)
        *_, (cone, _, lowest) = approach(others, frame, NOISE, budget)
        if lowest > 0:
            amounts = exact.whole(cone.residual[:-1] / -cone.distance, 52) << (bits.max() - bits)
            plane = as_plane(rest.used, amounts @ normals)
            right, wrong = (len(rest.off_plane(plane, (side,), 1)) for side in (1, -1))
            return plane if right and not wrong else None
        if not cone.arrived:
            return None
        held = np.union1d(held, cone.names[cone.weights > NOISE])
    return None


def _split_by_combinations(found: Overlap, tied_rows: np.ndarray, budget: Budget) -> None:
    """Settle a working set exactly, and add the rows that its answer does not cover."""
    batch = batch_size(len(found.rest.used))
    rows = np.union1d(tied_rows, found.rest.sample(2 * batch))
    trust_floats = True
    while True:
        rest = found.rest
        if not len(rest.used):  # only rows of zeros are left
            found.balance = Conflict(rows[:1], [1], spanning=True)
            return
        z, denominators = exact.whole_rows(rest, rows, rest.used, budget)
        tied, weights = _tied(z, trust_floats, budget)
        normals = exact.null_space(z[tied], budget)
        if len(tied) == len(rows):
            budget.spend(len(normals) * (rest.survey.entries + 300 * rest.count))
            planes = [as_plane(rest.used, normal * denominators) for normal in normals]
            share = 2 + batch // max(1, len(planes))
            uncovered = [row for plane in planes for row in rest.off_plane(plane, (-1, 1), share)]
            if not uncovered:
                found.balance = Conflict(rows, weights, spanning=True)
                return
            rows = np.union1d(rows, uncovered)
            continue
        w = _splitting(np.delete(z, tied, axis=0), normals, budget)
        if w is None:
            assert trust_floats
            trust_floats = False
            continue
        plane = as_plane(rest.used, w * denominators)
        budget.spend(4 * rest.survey.entries)
        if len(wrong := rest.off_plane(plane, (-1,), batch)):
            rows = np.union1d(rows, wrong)
        else:
            found.split_by(plane, budget)
            rows = rows[tied]


def _tied(z: np.ndarray, trust_floats: bool, budget: Budget) -> tuple[np.ndarray, list[int]]:
    """Tied rows, with weights under which they sum to 0. None is missed unless floats erred.

    Rows are all tied if minus their sum is in their cone. If it is not, the residual is normal to
    a plane that splits some off.
    """
    white, live = exact.whitened(z, budget)[0], np.arange(len(z))
    while len(live):
        guess = exact.suggest(white[live], -white[live].sum(axis=0), budget)
        if trust_floats and guess.gains.min() < -1e-8:
            live = live[guess.gains >= -1e-8]
            continue
        nearest = exact.nearest_combination(z[live], -z[live].sum(axis=0), guess.members, budget)
        if not any(nearest.residual):
            weights = [nearest.divisor] * len(live)
            for member, weight in zip(nearest.members, nearest.weights, strict=True):
                weights[member] += weight
            return live, weights
        live = live[z[live] @ np.array(nearest.residual, object) == 0]
    return live, []


def _splitting(z: np.ndarray, normals: np.ndarray, budget: Budget) -> np.ndarray | None:
    """A combination of `normals` that is positive on every row of z, if there is one."""
    projected = exact.product(z, normals.T, budget)
    # Redundant normals would only bring in columns that play no part. Should the prime that
    # finds them hide a needed one, the second attempt has them all.
    for needed in (exact.independent_rows(projected.T, budget), list(range(len(normals)))):
        if needed and isinstance(w := exact.separate(projected[:, needed], budget), np.ndarray):
            return w @ normals[needed]
    return None


def dependencies(
    source: RowSource, balance: Conflict, coordinates: np.ndarray, budget: Budget
) -> list[ExactPlane]:
    """A basis of the planes through the rows of `balance`, on coordinates that those rows use."""
    proved = balance.coordinates  # by a regular square matrix, so the rows span these
    if not len(coordinates) or (proved is not None and np.isin(coordinates, proved).all()):
        return []
    z, denominators = exact.whole_rows(source, balance.rows, coordinates, budget)
    return [as_plane(coordinates, normal * denominators) for normal in exact.null_space(z, budget)]
