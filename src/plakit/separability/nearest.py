"""The point nearest to the origin in the hull of the rows, in floating point. It only proposes.

With a 1 appended to each row, that is the point of their cone nearest to (0, ..., 0, 1).
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from plakit.loops.cone import ACTIVE, Factors, pivot
from plakit.separability.decimals import power_of_two
from plakit.separability.source import RowSource
from plakit.separability.work import DENSE_LIMIT, Budget, OutOfWork

# In well-scaled coordinates, a length below this is taken for rounding error: some 500 roundings.
NOISE = 1e-13

POOL_ENTRIES = 1 << 19  # 4 MB of rows, which stay in the processor's cache


class Cone:
    """The non-negative combination of the rows offered so far that is nearest to a unit target."""

    def __init__(self, target: np.ndarray, most: int, floor: float, budget: Budget) -> None:
        width = len(target)
        self._room = min(width, most + 1, DENSE_LIMIT // (2 * width))
        self._cramped = self._room < min(width, most + 1)
        self._floor, self._budget = floor, budget
        self._factors = Factors(
            basis=np.empty((self._room, width)),
            triangle=np.empty((self._room, self._room)),
            shares=np.empty(self._room),
            residual=target.copy(),
            members=np.empty(self._room, np.int64),
            weights=np.empty(self._room),
            scratch=np.empty((3, self._room)),
        )
        self.names = np.empty(0, np.int64)  # the numbers of the rows in the combination
        self.rows = np.empty((0, width))

    @property
    def residual(self) -> np.ndarray:
        return self._factors.residual

    @property
    def distance(self) -> float:
        return math.sqrt(self.residual @ self.residual)

    @property
    def arrived(self) -> bool:
        """Whether the combination seems to equal the target."""
        return not self.distance > self._floor or len(self.names) == len(self.residual)

    @property
    def weights(self) -> np.ndarray:
        return self._factors.weights[: len(self.names)]

    def offer(self, names: np.ndarray, rows: np.ndarray) -> None:
        """Solve again, with these rows and those already in the combination."""
        size, width = self.rows.shape
        names, rows = np.concatenate([self.names, names]), np.concatenate([self.rows, rows])
        states = np.zeros(len(rows), np.int8)
        states[:size], self._factors.members[:size] = ACTIVE, np.arange(size)
        steps_left = 20 * self._room + 20  # rounding can make the method cycle
        while steps_left > 0:
            cost = width * (len(rows) + 8 * min(size + 16, self._room))
            steps = min(steps_left, 1 + int(min(5e7, self._budget.left) // cost))
            solve = pivot.sized(cost * min(steps, 2 * self._room))
            size, taken = solve(rows, states, self._factors, size, self._floor, steps)
            self._budget.spend(cost * taken // 4)  # these run from cache, in vector instructions
            steps_left = steps_left - taken if taken == steps else 0
        if self._cramped and size == self._room:
            raise OutOfWork
        members = self._factors.members[:size]
        self.names, self.rows = names[members], rows[members]


class CoordinateFrame(NamedTuple):
    """The coordinates to work in: z becomes (z - sign * centre) / scale, at `coordinates`."""

    coordinates: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    mixture: np.ndarray | None = None  # a matrix that then multiplies it

    @classmethod
    def balanced(cls, source: RowSource) -> "CoordinateFrame":
        """Each column near [-1, 1]. That changes margins, but not whether there is a separator."""
        low, high = source.survey.low.min(axis=0), source.survey.high.max(axis=0)
        # Only x0 can absorb a shift. Columns that reach 0 need none.
        shifted = ((low > 0) | (high < 0)) & (source.x0 != 0)
        shifted[0] = False
        centre = np.where(shifted, low + (high * shifted - low * shifted) / 2, 0)
        spread = np.maximum(high - centre, centre - low)
        kept = np.flatnonzero(spread)
        return cls(kept, centre[kept], power_of_two(spread[kept]))

    @classmethod
    def raw(cls, source: RowSource) -> "CoordinateFrame":
        """The data's own geometry, shrunk or stretched as a whole."""
        ones = np.ones(len(source.used))
        return cls(source.used, 0 * ones, ones * power_of_two(source.extent.max()))

    @property
    def width(self) -> int:
        """Of a placed row."""
        return 1 + (len(self.coordinates) if self.mixture is None else self.mixture.shape[1])

    def place(self, z: np.ndarray) -> np.ndarray:
        """Rows in this frame, with the 1 appended."""
        if self.centre.any():
            z = z - np.sign(z[:, :1]) * self.centre
        placed = np.ones((len(z), self.width))
        placed[:, :-1] = z / self.scale if self.mixture is None else z / self.scale @ self.mixture
        return placed

    def weights(self, direction: np.ndarray, source: RowSource) -> np.ndarray:
        """The weights on (x0, x) that score as `direction` does in this frame."""
        w = np.zeros(len(source.extent))
        direction = direction if self.mixture is None else self.mixture @ direction
        w[self.coordinates] = direction / self.scale
        if self.centre.any():
            w[0] -= w[self.coordinates] @ self.centre / source.x0
        return w


def batch_size(width: int) -> int:
    """How many rows join the working set in a round. The figures affect only speed."""
    return max(16, min(4 * width + 32, 256 + width // 2, DENSE_LIMIT // (8 * width + 1)))


def approach(
    source: RowSource, frame: CoordinateFrame, floor: float, budget: Budget
) -> Iterator[tuple[Cone, np.ndarray, float]]:
    """Solve on a pool of rows, pass over the data for the worst others, and repeat while it helps.

    Each round yields the nearest point, the weights that point to it, and their lowest signed
    score. That is -inf if the point has reached the origin.
    """
    width = frame.width
    batch = batch_size(width)
    pool = max(batch, min(source.count // 32, POOL_ENTRIES // width))
    cone = Cone(np.append(np.zeros(width - 1), 1.0), source.count, floor, budget)

    def absorb(names: np.ndarray) -> None:
        """Each pivot scores every row offered, so offer a batch at a time, the worst first."""
        names = names[~np.isin(names, cone.names, kind="sort")]
        budget.make_room(len(names), width)
        rows = frame.place(source.fetch(names, frame.coordinates))
        chosen = np.arange(min(batch, len(names)))
        while len(chosen):
            before = cone.distance
            cone.offer(names[chosen], rows[chosen])
            if len(names) <= batch or cone.arrived or not cone.distance < before:
                return
            budget.spend(rows.size / 2)
            gains = rows @ cone.residual
            chosen = np.flatnonzero(gains > 1e-6 * cone.distance**2)
            chosen = chosen[np.argsort(-gains[chosen])[:batch]]

    absorb(source.sample(batch))
    if pool > 2 * batch and not cone.arrived:
        absorb(source.sample(pool))
    while not cone.arrived:
        distance = cone.distance
        w = frame.weights(-cone.residual[:-1] / distance, source)
        budget.spend(source.survey.entries)
        worst, lowest = source.worst(w, pool + len(cone.names))
        yield cone, w, lowest
        absorb(worst)
        if not (cone.arrived or cone.distance < distance):
            return
    yield cone, np.zeros(len(source.extent)), -np.inf
