"""The rows to blame: the fewest found whose removal leaves separable data, and a proved floor.

Each witness must lose a row, so witnesses that share no row are a lower bound on the removals.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from plakit.core.matrix import Matrix, entry_count, row_blocks, scores
from plakit.fewest import fewest_errors
from plakit.separability import Decision, Witness, decide
from plakit.separability.solver import Conflict
from plakit.support import progress

# What the proofs around the search may cost at effort 1, in multiply-adds: a second or two.
PUT_BACK_WORK, WITNESS_WORK = 3e8, 3e9
_PROOF_TOLL = 1.5e6


@dataclass(frozen=True)
class Blame:
    """Removing `rows` leaves `rest`. Other sets as small may do the same."""

    rows: np.ndarray
    rest: Decision  # separable, unless its work limit ran out
    witnesses: list[Witness]  # no two share a row

    @property
    def lower_bound(self) -> int:
        """No smaller set of rows leaves separable data."""
        return len(self.witnesses)

    @property
    def optimal(self) -> bool:
        return bool(self.rest.separable) and len(self.rows) == self.lower_bound


def find_blame(
    X: Matrix,
    signs: np.ndarray,
    x0: float,
    *,
    effort: float = 1.0,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Blame:
    """Search for the rows, then prove what can be proved of them. Rows of sign 0 are left out.

    >>> blame = find_blame(np.arange(6.0)[:, None], np.int8([-1, 1, -1, -1, 1, 1]), 1.0)
    >>> blame.rows.tolist(), blame.lower_bound, blame.optimal
    ([1], 1, True)
    """
    whole = decide(X, signs, x0)
    if whole.separable:
        return Blame(np.empty(0, np.intp), whole, [])
    first = [whole.witness] if whole.witness else []
    found = fewest_errors(
        X,
        signs,
        x0=x0,
        effort=effort,
        seed=seed,
        n_jobs=n_jobs,
        lower_bound=len(first),
    )
    if found.interrupted:
        raise KeyboardInterrupt
    margins = scores(X, found.coef, found.intercept, n_jobs)
    margins *= signs
    kept = signs * (margins > 0)

    # A row that is right by less than rounding can be wrong as typed.
    hint = found.intercept, found.coef
    while witness := (rest := decide(X, kept, x0, hint=hint)).witness:
        kept[witness.rows[np.argmin(margins[witness.rows])]] = 0

    packed = _Packing(whole, X, signs, x0, effort).fill(kept, margins)
    witnesses = max(packed, first, key=len)

    # And a gap too fine for the search may be there in exact arithmetic. A row in a witness whose
    # other rows are kept cannot come back.
    blamed = np.flatnonzero(kept != signs)
    stuck = [w.rows for w in witnesses if np.count_nonzero(kept[w.rows] == 0) == 1]
    doubtful = np.setdiff1d(blamed, np.concatenate([blamed[:0], *stuck]))
    tries = int(effort * PUT_BACK_WORK / _proof_cost(X)) if len(blamed) > len(witnesses) else 0
    for row in doubtful[np.argsort(-margins[doubtful])][:tries]:
        kept[row] = signs[row]
        if (verdict := decide(X, kept, x0, work_limit=effort * WITNESS_WORK)).separable:
            rest = verdict
        else:
            kept[row] = 0
    return Blame(np.flatnonzero(kept != signs), rest, witnesses)


def _proof_cost(X: Matrix) -> float:
    """Roughly what `decide` takes: a fixed toll, its passes and its pivots."""
    return _PROOF_TOLL + 30 * entry_count(X) + 4 * min(*X.shape, 500) ** 3


class _Packing:
    """Gathers witnesses that share no row, for as long as its work lasts."""

    def __init__(
        self, whole: Decision, X: Matrix, signs: np.ndarray, x0: float, effort: float
    ) -> None:
        self._source, self._X, self._signs, self._x0 = whole.source, X, signs, x0
        self._work = self._work_left = effort * WITNESS_WORK
        self._free, self._rng = signs != 0, np.random.default_rng(0)

    def fill(self, kept: np.ndarray, margins: np.ndarray) -> list[Witness]:
        """The bound can meet the count only if each witness holds just one blamed row."""
        blamed, right = np.flatnonzero(kept != self._signs), np.flatnonzero(kept)
        witnesses = list(self._twins(blamed, right))
        right = right[np.argsort(margins[right], kind="stable")]
        depths = margins[right]
        # Those nearest the plane have the least choice, so they go first. If not all can have a
        # turn, it goes to the deepest, whose witnesses are the easiest to find.
        blamed = blamed[self._free[blamed]]
        turns = 1 + int(self._work / (2 * _PROOF_TOLL))
        blamed = blamed[np.argsort(-margins[blamed], kind="stable")][-turns:]
        with progress.task("Proving a lower bound", self._work) as self._advance:
            for row in blamed:
                place = int(np.searchsorted(depths, -margins[row]))
                witnesses += self._around(row, right, place, 4 * self._work / len(blamed))
            while self._work_left > 0 and (found := self._among(np.flatnonzero(self._free))):
                witnesses += found
        return witnesses

    def _twins(self, blamed: np.ndarray, right: np.ndarray) -> Iterator[Witness]:
        """Pairs of identical rows with opposite labels: the smallest and cheapest witnesses."""
        X, extent = self._X, self._source.extent[1:]
        mixture = np.random.default_rng(0).uniform(0.5, 1, len(extent))
        keys = scores(X, mixture / np.where(extent > 1e-300, extent, 1), 0.0)
        blamed, right = (rows[np.argsort(keys[rows], kind="stable")] for rows in (blamed, right))
        # The k-th blamed row with some key pairs with the k-th right row with that key.
        wanted = keys[blamed]
        places = np.searchsorted(keys[right], wanted)
        places += np.arange(len(blamed)) - np.searchsorted(wanted, wanted)
        pairs = np.column_stack([blamed[places < len(right)], right[places[places < len(right)]]])
        pairs = pairs[keys[pairs[:, 0]] == keys[pairs[:, 1]]]
        for start, stop in row_blocks(X):
            a, b = pairs[start:stop].T
            differ = np.asarray((X[a] != X[b]).sum(axis=1)).ravel()
            for pair in np.sort(
                pairs[start:stop][(differ == 0) & (self._signs[a] != self._signs[b])]
            ):
                self._free[pair] = False
                yield Witness(self._source, Conflict(pair, [1, 1]))

    def _around(self, row: int, right: np.ndarray, place: int, work: float) -> list[Witness]:
        """A witness from rows nearly as deep as `row` is, which spares the shallow for others."""
        size, first, stop = 16 * (self._X.shape[1] + 2), place * 3 // 4, self._work_left - work
        while self._work_left > max(0, stop):
            span = right[max(0, min(first, place - size // 2)) : place + size // 2]
            near = span[self._rng.choice(len(span), size, False)] if len(span) > size else span
            found = self._among(np.sort(np.append(near[self._free[near]], row)))
            if found or len(near) == len(right):
                return found
            size, first = 4 * size, first // 4
        return []

    def _among(self, rows: np.ndarray) -> list[Witness]:
        """One witness from these rows, or none."""
        whole = len(rows) > 50_000  # too many to copy
        X, signs = self._X, np.zeros_like(self._signs) if whole else self._signs[rows]
        if whole:
            signs[rows] = self._signs[rows]
        else:
            X = X[rows]
        cost = _proof_cost(X)
        self._work_left -= cost
        self._advance(cost)
        verdict = decide(X, signs, self._x0, work_limit=max(cost, self._work))
        if verdict.separable is None:
            self._work_left = 0
        if (witness := verdict.witness) is None:
            return []
        if not whole:
            witness.signs, witness.rows = signs[witness.rows], rows[witness.rows]
        self._free[witness.rows] = False
        return [witness]
