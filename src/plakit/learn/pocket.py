"""Pocket: run PLA for a budget, and keep the weights that made the fewest training errors."""

import threading

import numpy as np

from plakit.core.matrix import (
    as_matrix,
    entry_count,
    is_sparse,
    map_blocks,
    overflow_error,
    scores,
)
from plakit.core.problem import Problem, copy_weights, pack
from plakit.learn.backends import Backend
from plakit.learn.coarse import CoarseRows
from plakit.learn.fit import Fit, PocketFit
from plakit.learn.hyperplanes import Linear
from plakit.learn.multiclass import fit_each, together
from plakit.learn.run import LocalRun
from plakit.learn.settings import Settings
from plakit.learn.start import Start, State
from plakit.loops import candidates
from plakit.loops.replay import replay
from plakit.loops.rows import as_rows
from plakit.loops.rules import Rule, run_count_mistakes
from plakit.loops.sweep import LOG_ROW
from plakit.support import progress
from plakit.support.threads import checkpoint, map_threads

NO_RECORDS = np.empty(0, np.int64)
_NO_RIVALS, _NO_ENDS = np.empty(0, np.int32), np.empty(0, bool)
_SPAN_WORK = 1 << 28  # multiply-adds in one compiled call, if no candidate were dropped
_COARSE_UPDATES = 512  # fewer do not repay making the coarse rows
_MOST_SPANS = 64  # in a round: enough to keep every core busy


def fit_pocket(backend: Backend, settings: Settings, start: Start) -> Fit:
    parts = fit_each(lambda part, *given: part.pocket(*given), backend, settings, start)
    return together(parts, backend, settings)


def run_pocket(problem: Problem, settings: Settings, start: State) -> PocketFit:
    run = LocalRun(problem, settings, start)
    pocket = _Pocket(problem, settings, start.weights)
    with progress.task("Pocket", 1.0) as advance:
        pending: list[np.ndarray] = []
        offered = 0
        while not run.stop_reason:
            wanted = offered + pocket.round_length - run.updates
            pending.append(run.step(wanted)[:, LOG_ROW].astype(np.int32))
            if run.stop_reason or run.updates - offered == pocket.round_length:
                share = pocket.share_done
                pocket.offer(np.concatenate(pending), run.share_spent - share, advance)
                pending, offered = [], run.updates

    n_features, x0 = problem.X.shape[1], settings.x0
    errors = int(pocket.standing[candidates.ERRORS])
    return PocketFit(
        Linear.unpack(pocket.weights(), n_features, x0),
        run.reason_given(errors),
        run.updates,
        run.passes,
        errors,
        traces=run.traces(tuple(np.array(pocket.records).T)),
        last=Linear.unpack(run.weights, n_features, x0),
    )


class _Pocket:
    """The best weights so far. The result does not depend on the order of the challenges."""

    def __init__(self, problem: Problem, settings: Settings, start: np.ndarray) -> None:
        self._start, self._settings = start, settings
        self._columns = None
        # A table of all the columns would dwarf such a matrix.
        if is_sparse(problem.X) and problem.X.nnz < 4 * problem.X.shape[1]:
            problem, self._columns = problem.narrowed()
            start = pack(start[:, -1], start[:, self._columns])
        self._problem, self._costs = problem, problem.row_costs()
        self._live, self._best = copy_weights(start), start
        self._coarse: CoarseRows | None = None
        self._lock = threading.Lock()
        self._offered, self.share_done = 0, 0.0

        n = problem.X.shape[0]
        count = run_count_mistakes.sized(n * problem.visit_work)
        errors, cost = count(problem.rows, self._rule(self._live), self._costs, 0, n)
        if errors < 0:
            raise overflow_error()
        self.standing = np.array([cost, 0, errors])
        self.records = [(0, errors)]
        self._suspects, self._sorted_for = np.arange(n, dtype=np.uint32), 0

        batch_work = candidates.BATCH * (entry_count(problem.X) + 8 * n + problem.X.shape[1])
        self._span = candidates.BATCH * min(64, max(1, _SPAN_WORK // batch_work))
        spans = min(_MOST_SPANS, max(2, (1 << 22) // start.size))
        self.round_length = min(self._span * spans, 1 << 16)

    def weights(self) -> np.ndarray:
        if self._columns is None:
            return self._best
        weights = self._start.copy()
        weights[:, self._columns] = self._best[:, : len(self._columns)]
        weights[:, -1] = self._best[:, -1]
        return weights

    def offer(self, updated: np.ndarray, share: float, advance: progress.Advance) -> None:
        """Try the weights after each of the run's next updates, which are `share` of its work."""
        total, trace = len(updated), self._settings.trace
        if total == 0:
            return
        last_batch = (total - 1) // candidates.BATCH * candidates.BATCH
        edges = np.array(sorted({*range(0, total, self._span), last_batch, total}))
        starts = self._replayed(self._live, updated, edges)

        def challenge(k: int) -> None:
            checkpoint()
            span = updated[edges[k] : edges[k + 1]]
            try_span = self._challenge_coarsely if self._coarse else self._challenge
            try_span(span, self._offered + int(edges[k]), starts[k])
            advance(share * len(span) / total)

        # Later weights tend to be better, and a good pocket rules the others out sooner.
        # A trace, though, must show each one that entered the pocket in its turn.
        first, *rest = range(len(edges) - 1)[:: 1 if trace else -1]
        challenge(first)
        if rest:
            self._sort_suspects()
            if not self._coarse and total >= _COARSE_UPDATES and CoarseRows.suit(self._problem):
                self._coarse = CoarseRows(self._problem, self._settings.n_jobs)
            map_threads(challenge, rest, 1 if trace else self._settings.n_jobs)
        self._offered += total
        self.share_done += share

    def _replayed(self, live: np.ndarray, updated: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Make the updates in `live`. Returns the weights after each number of them in `stops`."""
        problem, seen = self._problem, np.empty((len(stops), *live.shape))
        weights = (
            problem.row_weights[updated] if len(problem.row_weights) else np.ones(len(updated))
        )
        log = updated, _NO_RIVALS, self._settings.eta0 * weights, NO_RECORDS, _NO_ENDS
        replay.sized(len(updated) * problem.visit_work)(
            problem.rows, self._rule(live), *log, stops, seen
        )
        return seen

    def _challenge_coarsely(self, updated: np.ndarray, done: int, weights: np.ndarray) -> None:
        """`_challenge`, for just the batches that the coarse rows cannot rule out."""
        assert self._coarse
        seen = self._replayed(copy_weights(weights), updated, np.arange(len(updated) + 1))
        given = self._rule(weights), self._costs, self._suspects
        for start in range(0, len(updated), candidates.BATCH):
            batch, cost = (
                slice(start, start + candidates.BATCH),
                self.standing.item(candidates.COST),
            )
            if not self._coarse.rule_out(seen[1:, 0][batch], *given, cost):
                self._challenge(updated[batch], done + start, seen[start])

    def _challenge(self, updated: np.ndarray, done: int, weights: np.ndarray) -> None:
        problem, standing = self._problem, self.standing.copy()
        before = tuple(standing)
        best = np.empty_like(weights)
        records = np.full(len(updated), -1) if self._settings.trace else NO_RECORDS
        # Interpreted, a batch scores a row in the time of 8 scores, or of 3 if NumPy can do it.
        scorings = len(problem.labels) // (8 if is_sparse(problem.X) else 20)
        work = len(updated) * problem.visit_work * (4 + scorings)
        if not candidates.run_challenge.sized(work)(
            as_rows(problem.X),
            self._rule(copy_weights(weights)),
            updated,
            done,
            self._costs,
            self._suspects,
            best,
            standing,
            records,
            candidates.Workspace.like(weights, problem.X.shape[1]),
        ):
            raise overflow_error()
        with self._lock:
            if before != tuple(standing) < tuple(self.standing):
                self.standing, self._best = standing, best
            entered = np.flatnonzero(records >= 0).tolist()
            self.records += [(done + t + 1, records[t]) for t in entered]

    def _sort_suspects(self) -> None:
        """Rows that the pocket gets wrong, or nearly, are the likeliest errors of its rivals."""
        if self._sorted_for == self.standing[candidates.UPDATE]:
            return
        self._sorted_for = self.standing[candidates.UPDATE]
        X, labels = self._problem.X, self._problem.labels
        plane = Linear.unpack(self._best, X.shape[1], self._settings.x0)

        def leads(rows: slice) -> np.ndarray:
            return scores(as_matrix(X[rows]), plane.coef[0], plane.intercept) * labels[rows]

        # A coarse order is enough: it sorts in linear time and keeps reads close to sequential.
        sample = np.sort(leads(slice(0, None, len(labels) // 1000 + 1)))
        edges = 0, *sample[(len(sample) * np.array([0.1, 0.15, 0.2, 0.3, 0.5])).astype(int)]

        def graded(start: int, stop: int) -> list[np.ndarray]:
            block, grades = leads(slice(start, stop)), np.zeros(stop - start, np.uint8)
            for edge in edges:
                grades += block > edge
            rows = np.argsort(grades, kind="stable").astype(np.uint32) + np.uint32(start)
            return np.split(rows, np.bincount(grades, minlength=len(edges) + 1).cumsum()[:-1])

        by_grade = zip(*map_blocks(graded, X, self._settings.n_jobs), strict=True)
        self._suspects = np.concatenate([rows for grade in by_grade for rows in grade])

    def _rule(self, weights: np.ndarray) -> Rule:
        settings = self._settings
        given = settings.x0, settings.ties, settings.eta0
        return self._problem.rule(weights, *given, fixed_intercept=settings.fixed_intercept)
