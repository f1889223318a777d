"""A small set of columns that still separates the classes.

A set that fails has a witness, whose rows cancel on its columns. Every set that separates needs one
of the columns on which they do not cancel, so each failure rules out many other sets.

A set of columns is an integer, with bit j for the j-th column that is in use.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from itertools import combinations, islice
from operator import and_

import numpy as np

from plakit.core.matrix import is_sparse
from plakit.separability.decimals import exact_plane, plane_floats, whole_columns
from plakit.separability.decision import Decision, Witness
from plakit.separability.hashing import opposite_twins
from plakit.separability.solver import Conflict, search
from plakit.separability.source import RowSource, source_of
from plakit.separability.work import CALL_WORK, Budget, OutOfWork
from plakit.separability.working import WorkingRows

_FEW = 16  # columns or rows, with which dense arrays and exact weights cost next to nothing


class ColumnSearch:
    """Drops columns until none can go, and then exchanges several for fewer.

    The first step may take `work_limit`, and the second a tenth of it.
    """

    irreducible = False  # whether it is proved that no column can be dropped
    optimal = False  # whether it is proved that no smaller set separates

    def __init__(self, decision: Decision, work_limit: float) -> None:
        assert decision.weights is not None
        self._source = source = decision.source
        self._coordinates, self._budget = source.used[source.used > 0], Budget(work_limit)
        self._working = WorkingRows(source, len(source.used), self._budget)
        self._failures: dict[int, Conflict] = {}  # by the columns of which one is needed
        self._best = self._set_of(range(len(self._coordinates)))
        plane = exact_plane(decision.weights, np.arange(len(source.extent)))
        self.plane = {j: w for j, w in plane.items() if source.extent[j]}  # uses only `columns`
        with np.errstate(all="ignore"), suppress(OutOfWork):
            for cut in decision.cuts[:1]:
                self._separates(1 << int(np.searchsorted(self._coordinates, cut.column + 1)))
            self._drop()
            dropped, self._budget.left, size = self._best, work_limit / 10, 2
            with suppress(OutOfWork):
                while size <= self._best.bit_count():
                    size = 1 if self._exchange(size) else size + 1
                self.optimal = True
            if self._best != dropped and not self.optimal:
                self._budget.left = work_limit
                self._drop()
            self.irreducible = True

    @property
    def columns(self) -> list[int]:
        return (self._coordinates[self._members(self._best)] - 1).tolist()

    def witnesses(self) -> list[Witness]:
        """Those that prove `optimal`, or else one against dropping each column."""
        needs = list(self._failures)
        if not self.optimal:
            alone = {n & self._best: n for n in needs if (n & self._best).bit_count() == 1}
            needs = list(alone.values())
        return [Witness(self._source, self._failures[need]) for need in needs]

    def _drop(self) -> None:
        """Those with least influence go first, many at a time while that succeeds."""
        needed, count = 0, len(self._coordinates)
        while len(spare := self._members(self._best & ~needed)):
            w = plane_floats(self.plane, self._source.extent)[0]
            influence = (np.abs(w[1:]) * self._source.moments.deviation)[self._coordinates - 1]
            count = max(1, min(count, len(spare) // 4))
            dropped = self._set_of(spare[np.argsort(influence[spare], kind="stable")[:count]])
            if not self._separates(self._best & ~dropped):
                needed |= dropped if count == 1 else 0
                count //= 2

    def _exchange(self, size: int) -> bool:
        """Whether some `size` columns could be replaced by fewer."""
        choices = map(self._set_of, combinations(self._members(self._best), size))
        return any(self._extend(self._best & ~c, c, size - 1, [*self._failures]) for c in choices)

    def _extend(self, chosen: int, barred: int, room: int, needs: list[int]) -> bool:
        """Whether `chosen` separates once up to `room` columns are added, none of them `barred`."""
        self._budget.spend((100 + len(needs)) * (100 + len(self._coordinates) / 20))
        needs = [need & ~barred for need in needs if not need & chosen]
        if not needs:
            if self._separates(chosen):
                return True
            needs = [next(reversed(self._failures)) & ~barred]
        if not room:
            return False
        options = reduce(and_, needs) if room == 1 else min(needs, key=int.bit_count)
        for j in self._members(options).tolist():
            known = len(self._failures)
            if self._extend(chosen | 1 << j, barred, room - 1, needs):
                return True
            barred |= 1 << j
            needs += islice(reversed(self._failures), len(self._failures) - known)
        return False

    def _separates(self, chosen: int) -> bool:
        """If so, the set becomes the best. If not, its witness is kept."""
        coordinates = np.append(0, self._coordinates[self._members(chosen)])
        while True:
            part = self._working.part
            X = part.X[:, coordinates[1:] - 1]
            self._budget.spend(CALL_WORK + 10 * part.X.size)
            if not is_sparse(X) or X.shape[1] <= _FEW:
                X = np.ascontiguousarray(X.toarray() if is_sparse(X) else X)
            few = source_of(X, part.signs, part.x0)
            found = self._closest_twins(few) or search(few, self._budget, None)
            if isinstance(found, Conflict):
                self._remember(found, few, coordinates)
                return False
            if self._working.confirm(plane := exact_plane(found, coordinates)):
                self.plane = {j: w for j, w in plane.items() if self._source.extent[j]}
                self._best = chosen
                return True

    def _closest_twins(self, few: RowSource) -> Conflict | None:
        """Rows that differ in few of the other columns rule out the most sets."""
        assert few.whole
        pairs = np.array([*opposite_twins(few.whole.X, few.whole.signs, few.extent[1:])])
        if not len(pairs):
            return None
        X = self._working.part.X
        differences = (X[pairs[:, 0]] != X[pairs[:, 1]]) @ np.ones(X.shape[1])
        return Conflict(pairs[differences.argmin()], [1, 1])

    def _remember(self, found: Conflict, few: RowSource, coordinates: np.ndarray) -> None:
        self._budget.make_room(len(found.rows), len(self._coordinates))
        z = self._working.part.fetch(found.rows, self._coordinates)[1]
        needed = np.flatnonzero(z.any(axis=0) & ~np.isin(self._coordinates, coordinates))
        if len(found.rows) <= _FEW:  # larger witnesses seldom cancel on any other column
            weights = np.array(Witness(few, found).whole_weights, object)
            self._budget.spend(1000 * len(weights) * len(needed))
            needed = needed[weights @ whole_columns(z[:, needed])[0] != 0]
        used = None if found.coordinates is None else coordinates[found.coordinates]
        conflict = Conflict(self._working.rows[found.rows], found.weights, False, used)
        self._failures[self._set_of(needed)] = conflict

    def _members(self, chosen: int) -> np.ndarray:
        packed = chosen.to_bytes(1 + len(self._coordinates) // 8, "little")
        return np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little"))

    def _set_of(self, members: Iterable[int]) -> int:
        bits = np.zeros(len(self._coordinates), bool)
        bits[list(members)] = True
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
