"""The rows to blame: the fewest found whose removal leaves separable data, and a lower bound.

The bound comes from `fewest.proof`. Where that falls short, as on very large data, witnesses that
share no row are gathered too: each must lose a row.
"""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from plakit.core.matrix import Matrix, entry_count, scores
from plakit.fewest import fewest_errors
from plakit.fewest.passes import Plane
from plakit.fewest.proof import Proof
from plakit.separability.decision import Decision, Witness, decide
from plakit.separability.hashing import opposite_twins
from plakit.separability.part import Part
from plakit.separability.solver import Conflict
from plakit.separability.source import RowSource
from plakit.separability.work import CALL_WORK, WORK_LIMIT
from plakit.support import progress
from plakit.support.errors import InputError

# What the proofs around the search may cost at effort 1, in multiply-adds: a second or two.
PUT_BACK_WORK, WITNESS_WORK = 3e8, 3e9


@dataclass(frozen=True)
class Blame:
    """The rows to remove so that the rest are separable, from `Verdict.blame`.

    Another set of the same size may work too.

    Attributes:
        rows: the rows, counted from 0.
        rest: the decision on the other rows. `rest.separable` is True unless its work limit was
            reached.

    >>> from plakit import check_separability
    >>> blame = check_separability([[1], [2], [3], [4], [5]], [1, 0, 0, 1, 1]).blame()
    >>> blame.rows.tolist(), blame.lower_bound, blame.optimal
    ([0], 1, True)
    """

    rows: np.ndarray  # counted from 0
    rest: Decision  # separable, unless its work limit ran out
    witnesses: list[Witness]  # no two share a row
    proof: Proof | None = field(default=None, repr=False)

    @property
    def lower_bound(self) -> int:
        """It is proved that at least this many rows must be removed."""
        return max(len(self.witnesses), self.proof.cost_bound if self.proof else 0)

    @property
    def optimal(self) -> bool:
        """Whether it is proved that no smaller set of rows is enough."""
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
    return blame_of(decide(X, signs, x0), effort, seed, n_jobs)


def blame_of(whole: Decision, effort: float, seed: int, n_jobs: int | None = None) -> Blame:
    """`find_blame`, for rows that have been decided on already."""
    if (part := whole.source.whole) is None:
        raise InputError("Blame needs all the rows on one machine. Compute the data first.")
    whole.source.require_unchanged()
    X, signs, x0 = part.X, part.signs, part.x0
    if whole.separable:
        return Blame(np.empty(0, np.intp), whole, [])
    first = [whole.witness] if whole.witness else []
    found = fewest_errors(
        X, signs, x0=x0, effort=effort, seed=seed, n_jobs=n_jobs, lower_bound=len(first)
    )
    if found.interrupted:
        raise KeyboardInterrupt
    margins = scores(X, found.coef, found.intercept, n_jobs)
    margins *= signs
    kept = signs * (margins > 0)
    if (proof := found.proof) and proof.beats(Plane(found.intercept, found.coef)):
        right = proof.best_rows()  # float64 could not hold that plane
        kept[signs != 0] = kept[signs != 0] if right is None else signs[signs != 0] * right

    def on_kept() -> RowSource:
        return whole.source.narrowed(partial(replace, signs=kept.copy()))

    # A row whose float score is barely positive can be wrong in exact arithmetic.
    hint = found.intercept, found.coef
    while witness := (rest := Decision(on_kept(), WORK_LIMIT, hint)).witness:
        kept[witness.rows[np.argmin(margins[witness.rows])]] = 0

    if (blame := Blame(np.flatnonzero(kept != signs), rest, first, proof)).optimal:
        return blame

    packed = _Packing(whole.source, part, effort).fill(kept, margins)
    witnesses = max(packed, first, key=len)

    # Try to put blamed rows back, as exact arithmetic may find a gap too fine for the search.
    # A row in a witness whose other rows are all kept cannot come back.
    blamed = np.flatnonzero(kept != signs)
    stuck = [w.rows for w in witnesses if np.count_nonzero(kept[w.rows] == 0) == 1]
    doubtful = np.setdiff1d(blamed, np.concatenate([blamed[:0], *stuck]))
    tries = int(effort * PUT_BACK_WORK / _proof_cost(X)) if len(blamed) > len(witnesses) else 0
    for row in doubtful[np.argsort(-margins[doubtful])][:tries]:
        kept[row] = signs[row]
        if (trial := Decision(on_kept(), effort * WITNESS_WORK)).separable:
            rest = trial
        else:
            kept[row] = 0
    return Blame(np.flatnonzero(kept != signs), rest, witnesses, proof)


def _proof_cost(X: Matrix) -> float:
    """Roughly what `decide` takes: its overhead, its passes and its pivots."""
    return CALL_WORK + 30 * entry_count(X) + 4 * min(*X.shape, 500) ** 3


class _Packing:
    """Gathers witnesses that share no row, for as long as its work lasts."""

    def __init__(self, source: RowSource, part: Part, effort: float) -> None:
        self._source, self._X, self._signs, self._x0 = source, part.X, part.signs, part.x0
        self._work = self._work_left = effort * WITNESS_WORK
        self._free, self._rng = part.signs != 0, np.random.default_rng(0)

    def fill(self, kept: np.ndarray, margins: np.ndarray) -> list[Witness]:
        """The bound can meet the count only if each witness holds just one blamed row."""
        blamed, right = np.flatnonzero(kept != self._signs), np.flatnonzero(kept)
        witnesses = []  # identical rows with opposite labels first: the smallest and cheapest
        for pair in opposite_twins(self._X, self._signs, self._source.extent[1:]):
            self._free[pair] = False
            witnesses.append(Witness(self._source, Conflict(pair, [1, 1])))
        right = right[np.argsort(margins[right], kind="stable")]
        depths = margins[right]
        # Blamed rows near the plane are in the fewest witnesses, so they go first. If the work
        # does not suffice for all, only the farthest are tried: their witnesses are easy to find.
        blamed = blamed[self._free[blamed]]
        turns = 1 + int(self._work / (2 * CALL_WORK))
        blamed = blamed[np.argsort(-margins[blamed], kind="stable")][-turns:]
        with progress.task("Proving a lower bound", self._work) as self._advance:
            for row in blamed:
                place = int(np.searchsorted(depths, -margins[row]))
                witnesses += self._around(row, right, place, 4 * self._work / len(blamed))
            while self._work_left > 0 and (found := self._among(np.flatnonzero(self._free))):
                witnesses += found
        return witnesses

    def _around(self, row: int, right: np.ndarray, place: int, work: float) -> list[Witness]:
        """A witness from `row` and rows about as far from the plane. Others need the nearer."""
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
