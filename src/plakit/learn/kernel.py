"""The kernel perceptron: the same loop, with every row's score kept up to date."""

from collections.abc import Iterator

import numpy as np

from plakit.core.matrix import Matrix, as_matrix, is_sparse
from plakit.core.problem import Problem, new_weights, pack
from plakit.core.trace import Trace
from plakit.learn.backends import Backend
from plakit.learn.fit import Fit, OneVsRestFit
from plakit.learn.kernel_machine import Ballots, Kernel, KernelMachine, Similarities
from plakit.learn.multiclass import is_one_run
from plakit.learn.run import LocalRun
from plakit.learn.settings import Settings
from plakit.learn.start import Start, State
from plakit.loops import sweep
from plakit.loops.storage import Gram
from plakit.support import progress
from plakit.support.errors import InputError

_BATCH = 128  # kernel rows that are computed together: one row alone would wait on memory
_BATCH_WORK = 1 << 31  # multiply-adds, so that Ctrl-C is answered


def fit_kernel(backend: Backend, settings: Settings, start: Start) -> Fit:
    problem = backend.portion()
    X, n = problem.X, problem.X.shape[0]
    kernel = Kernel(settings.kernel, settings.degree, gamma_for(X, settings), float(settings.coef0))
    cache = _Cache(kernel, X, settings.cache_size)
    # A visit is a look-up, but an update moves every score.
    whole = problem._replace(rows=cache.gram, extent=1.0, row_work=n // 8 + 8)
    one_run = is_one_run(backend, settings)
    parts = [whole] if one_run else [whole.against_rest(c) for c in range(problem.n_vectors)]
    runs = [LocalRun(part, settings, State(new_weights(part.n_vectors, n))) for part in parts]
    while not all(run.stop_reason for run in runs):
        for run in runs:
            _finish(run, cache)
        machine = _machine(kernel, problem, settings, runs)
        # Under a kernel the loop's weights are the rows' scores, so it can count their errors.
        scores = pack(0.0, machine.scores(X).T)
        own = np.split(scores, len(runs))
        errors = [p.count_errors(w, 0.0, settings.ties) for p, w in zip(parts, own, strict=True)]
        for run, true_scores, wrong in zip(runs, own, errors, strict=True):
            if wrong and run.stop_reason == "converged" and not settings.averages:
                run.weights[:] = true_scores  # the running sums had rounded a tie away
                run.reopen()
    fits = [
        Fit(
            machine if one_run else machine.only(c),
            run.reason_given(errors[c]),
            run.updates,
            run.ending()[1],
            errors[c],
            run.traces(),
        )
        for c, run in enumerate(runs)
    ]
    if one_run:
        return fits[0]
    return OneVsRestFit.of(fits, machine, whole.count_errors(scores, 0.0, settings.ties))


def gamma_for(X: Matrix, settings: Settings) -> float:
    if not isinstance(settings.gamma, str):
        return float(settings.gamma)
    if settings.gamma == "auto":
        return 1 / X.shape[1]

    def values() -> Iterator[np.ndarray]:
        """Those that are not 0, in blocks that do not depend on the storage, nor then the sums."""
        for start in range(0, X.shape[0], 1024):
            block = X[start : start + 1024]
            entries = block.data if is_sparse(block) else block
            yield entries[entries != 0].astype(float)

    size = X.shape[0] * X.shape[1]
    with np.errstate(all="ignore"):
        total, count = np.sum([(block.sum(), len(block)) for block in values()], axis=0)
        mean = total / size
        squares = sum(np.square(block - mean).sum() for block in values())
        variance = (squares + (size - count) * mean**2) / size
    return float(1 / (X.shape[1] * variance)) if 1e-300 < variance < 1e300 else 1.0


class _Cache:
    """Kernel values of recently corrected rows against all rows. The oldest make way."""

    def __init__(self, kernel: Kernel, X: Matrix, megabytes: float) -> None:
        n = X.shape[0]
        room = int(min(n, megabytes * 2**20 / (8 * n)))
        if room < 1:
            raise InputError(f"A cache_size of {megabytes} MB cannot hold one row of {n:,} values.")
        self.gram = Gram(np.empty((room, n)), np.full(n, -1, np.int32), (n, n))
        self._X, self._similarities = X, Similarities(kernel, X)
        self._holders = np.full(room, -1)
        self._next = 0
        self.batch = int(np.clip(_BATCH_WORK // max(1, X.size), 1, min(_BATCH, room)))

    def load(self, rows: np.ndarray) -> None:
        slots = (self._next + np.arange(len(rows))) % len(self._holders)
        self._next = slots[-1] + 1
        evicted = self._holders[slots]
        self.gram.slots[evicted[evicted >= 0]] = -1
        self.gram.cache[slots] = self._similarities.to(self._X[rows])
        self.gram.slots[rows], self._holders[slots] = slots, rows


def _finish(run: LocalRun, cache: _Cache) -> None:
    with progress.task("Training", 1.0) as advance:
        while not run.stop_reason:
            before = run.share_spent
            run.step()
            if run.status == sweep.NEEDS_ROW:
                cache.load(_likely_mistakes(run, cache))
            advance(run.share_spent - before)


def _likely_mistakes(run: LocalRun, cache: _Cache) -> np.ndarray:
    """The row that the run waits for, and the next ones that are wrong as things stand."""
    position, n = run.counters[sweep.POSITION], len(run.problem.labels)
    stop = min(run.counters[sweep.DRAWN], position + 4096)
    in_order = len(run.visits) == 0 or run.counters[sweep.CHECKING]
    coming = np.arange(position, stop) if in_order else run.visits[position:stop]
    scores = run.weights[:, :n][:, coming] + run.weights[:, -1:] * run.settings.x0
    labels = run.problem.labels[coming]
    if len(scores) == 1:
        leads = labels * scores[0]
    else:
        places = np.arange(len(coming))
        own, scores[labels, places] = scores[labels, places], -np.inf
        leads = own - scores.max(axis=0)
    leads[0] = -np.inf
    missing = cache.gram.slots[coming] < 0
    coming, leads = coming[missing], leads[missing]
    wanted = coming[leads <= 0][: cache.batch]
    if len(wanted) < (fewest := min(cache.batch // 3, len(coming) - 1)):
        # A few rows cost little more than one, so add those that are nearly wrong.
        wanted = coming[np.argpartition(leads, fewest)[:fewest]]
    return np.unique(wanted)


def _machine(
    kernel: Kernel, problem: Problem, settings: Settings, runs: list[LocalRun]
) -> KernelMachine:
    """The classifier that the runs' updates add up to."""
    each, lasting = [], []
    for c, run in enumerate(runs):
        assert run.log
        rows, rivals = run.log.column(sweep.LOG_ROW), run.log.column(sweep.LOG_RIVAL)
        times, visits = run.log.column(sweep.LOG_TIME, int), max(1, run.ending()[0].visits)
        moves = _moves(
            run.problem.labels[rows], rivals, np.broadcast_to(run.log.steps(), len(rows)), c
        )
        each.append((rows, *moves, np.diff(times, append=visits) / visits))
        lasting.append(1 - times / visits)  # the share of the visits whose weights include it
    rows, raised, lowered, step, share = map(np.concatenate, zip(*each, strict=True))
    support, places = np.unique(rows, return_inverse=True)
    amounts = step * np.concatenate(lasting) if settings.averages else step
    dual = _dual((problem.n_vectors, len(support)), places, raised, lowered, amounts)
    ballots = Ballots(places, raised, lowered, step, share) if settings.voting == "vote" else None
    vectors = as_matrix(problem.X[support].astype(np.float64))
    return KernelMachine(kernel, vectors, dual, settings.x0, ballots, support)


def live_machines(
    machine: KernelMachine, trace: Trace, X: Matrix, updates: np.ndarray
) -> KernelMachine:
    """A traced run's classifier after each of the rising `updates`, side by side as one."""
    done, count = slice(updates[-1]), len(machine.dual_coef)
    support, places = np.unique(trace.rows[done], return_inverse=True)
    raised, lowered, step = _moves(trace.labels[done], trace.rivals[done], trace.steps[done], 0)
    # Each update counts from the first chosen one that is not before it.
    first = count * np.searchsorted(updates, np.arange(1, len(places) + 1))
    lowered = np.where(lowered < 0, -1, first + lowered)
    dual = _dual((len(updates) * count, len(support)), places, first + raised, lowered, step)
    totals = dual.reshape(len(updates), count, len(support)).cumsum(axis=0).reshape(dual.shape)
    vectors = as_matrix(X[support].astype(np.float64))
    return KernelMachine(machine.kernel, vectors, totals, machine.x0, None, support)


def _moves(
    labels: np.ndarray, rivals: np.ndarray, steps: np.ndarray, vector: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of each update: the vector that it raised, the one that it lowered or -1, and by how much."""
    if len(rivals):
        return labels.astype(int), rivals.astype(int), steps
    return np.full(len(labels), vector), np.full(len(labels), -1), steps * labels


def _dual(
    shape: tuple[int, int],
    places: np.ndarray,
    raised: np.ndarray,
    lowered: np.ndarray,
    amounts: np.ndarray,
) -> np.ndarray:
    dual = np.zeros((shape[0] + 1, shape[1]))  # a spare last row takes what -1 would lose
    np.add.at(dual, (raised, places), amounts)
    np.subtract.at(dual, (lowered, places), amounts)
    return dual[:-1]
