"""The kernel perceptron: the same loop, with every row's score kept up to date."""

import numpy as np

from plakit.core.matrix import Matrix, as_matrix, is_sparse, row_blocks
from plakit.core.problem import Problem, new_weights
from plakit.learn.fit import Fit, combine
from plakit.learn.kernel_machine import Ballots, Kernel, KernelMachine
from plakit.learn.multiclass import is_one_run
from plakit.learn.run import Run, State
from plakit.learn.settings import Settings
from plakit.loops import sweep
from plakit.loops.storage import Gram
from plakit.support import progress
from plakit.support.errors import InputError

_BATCH = 128  # kernel rows to a matrix product: one row alone would wait on memory
_BATCH_WORK = 1 << 31  # multiply-adds


def fit_kernel(problem: Problem, settings: Settings) -> Fit:
    X, n = problem.X, problem.X.shape[0]
    kernel = Kernel(settings.kernel, settings.degree, _gamma(X, settings), float(settings.coef0))
    cache = _Cache(kernel, X, settings.cache_size)
    # A visit is a look-up, but an update moves every score.
    seen = problem._replace(rows=cache.gram, extent=1.0, row_work=n // 8 + 8)
    one_run = is_one_run(problem, settings)
    runs = []
    for c in range(1 if one_run else problem.n_vectors):
        part = seen if one_run else seen.against_rest(c)
        runs.append(Run(part, settings, State(new_weights(part.n_vectors, n))))
        _finish(runs[-1], cache)

    while True:
        support, machine = _machine(kernel, problem, settings, runs)
        errors, part_errors = _count_errors(cache.scores(machine, support), seen, runs)
        # As with the averaged perceptron, clean passes draw a mean or a vote to the last weights.
        unsettled = [run for run, wrong in zip(runs, part_errors, strict=True) if wrong]
        if not sum(run.spend_clean_passes() for run in unsettled):
            break
    parts = [
        Fit(machine, run.stop_reason, run.updates, run.passes, wrong, traces=run.traces())
        for run, wrong in zip(runs, part_errors, strict=True)
    ]
    fit = parts[0] if one_run else combine(parts, machine, errors)
    fit.support = support
    return fit


def _gamma(X: Matrix, settings: Settings) -> float:
    if not isinstance(settings.gamma, str):
        return float(settings.gamma)
    if settings.gamma == "auto":
        return 1 / X.shape[1]
    size = X.shape[0] * X.shape[1]
    with np.errstate(all="ignore"):
        if is_sparse(X):
            values = X.data.astype(float)
            variance = values @ values / size - (values.sum() / size) ** 2
        else:
            mean = X.mean(dtype=float)
            blocks = ((X[start:stop] - mean).ravel() for start, stop in row_blocks(X))
            variance = sum(block @ block for block in blocks) / size
    return float(1 / (X.shape[1] * variance)) if 1e-300 < variance < 1e300 else 1.0


class _Cache:
    """Kernel values of recently corrected rows against all rows. The oldest make way."""

    def __init__(self, kernel: Kernel, X: Matrix, megabytes: float) -> None:
        n = X.shape[0]
        room = int(min(n, megabytes * 2**20 / (8 * n)))
        if room < 1:
            raise InputError(f"A cache_size of {megabytes} MB cannot hold one row of {n:,} values.")
        self.gram = Gram(np.empty((room, n)), np.full(n, -1, np.int32), (n, n))
        self._X, self._kernel, self._points = X, kernel, kernel.points(X, X)
        self._holders = np.full(room, -1)
        self._next = 0
        self.batch = int(np.clip(_BATCH_WORK // max(1, X.size), 1, min(_BATCH, room)))

    def load(self, rows: np.ndarray) -> None:
        slots = (self._next + np.arange(len(rows))) % len(self._holders)
        self._next = slots[-1] + 1
        evicted = self._holders[slots]
        self.gram.slots[evicted[evicted >= 0]] = -1
        self.gram.cache[slots] = self._kernel.values(self._points.take(rows), self._points)
        self.gram.slots[rows], self._holders[slots] = slots, rows

    def scores(self, machine: KernelMachine, support: np.ndarray) -> np.ndarray:
        """Of the training rows: from the cache, if it still holds every support row."""
        slots = self.gram.slots[support]
        if (slots < 0).any():
            return machine.scores(self._X)
        return machine.tally(len(self.gram.slots), lambda rows: self.gram.cache[slots, rows].T)


def _finish(run: Run, cache: _Cache) -> None:
    with progress.task("Training", 1.0) as advance:
        while not run.done:
            before = run.share_spent
            run.step()
            if run.status == sweep.NEEDS_ROW:
                cache.load(_likely_mistakes(run, cache))
            advance(run.share_spent - before)


def _likely_mistakes(run: Run, cache: _Cache) -> np.ndarray:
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
    kernel: Kernel, problem: Problem, settings: Settings, runs: list[Run]
) -> tuple[np.ndarray, KernelMachine]:
    """The support rows, and the classifier that the runs' updates add up to."""
    columns = zip(*(_updates(run, c) for c, run in enumerate(runs)), strict=True)
    rows, raised, lowered, step, left, share = (np.concatenate(column) for column in columns)
    support, places = np.unique(rows, return_inverse=True)
    # One spare row takes what is lowered where there is no rival.
    dual = np.zeros((problem.n_vectors + 1, len(support)))
    amount = step if settings.voting == "last" else step * left
    np.add.at(dual, (raised, places), amount)
    np.subtract.at(dual, (lowered, places), amount)
    ballots = Ballots(places, raised, lowered, step, share) if settings.voting == "vote" else None
    vectors = as_matrix(problem.X[support].astype(np.float64))
    return support, KernelMachine(kernel, vectors, dual[:-1], settings.x0, ballots)


def _updates(run: Run, vector: int) -> tuple[np.ndarray, ...]:
    """Of each update: row, vectors, step, and the shares of visits to the end and to the next."""
    assert run.log is not None
    problem = run.problem
    rows = run.log.column(sweep.LOG_ROW)
    step = np.full(len(rows), float(run.settings.eta0))
    if len(problem.row_weights):
        step *= problem.row_weights[rows]
    if problem.n_vectors == 1:
        step *= problem.labels[rows]
        raised, lowered = np.full(len(rows), vector), np.full(len(rows), -1)
    else:
        raised, lowered = problem.labels[rows].astype(int), run.log.column(sweep.LOG_RIVAL, int)
    times, visits = run.log.column(sweep.LOG_TIME, int), max(1, run.state.visits)
    return rows, raised, lowered, step, 1 - times / visits, np.diff(times, append=visits) / visits


def _count_errors(scores: np.ndarray, problem: Problem, runs: list[Run]) -> tuple[int, list[int]]:
    """The training errors of the whole, and of each run."""

    def count(part: Problem, columns: np.ndarray) -> int:
        weights = new_weights(*columns.T.shape)
        weights[:, : len(columns)] = columns.T
        return part.count_errors(weights, 0.0, runs[0].settings.ties)

    errors = count(problem, scores)
    if len(runs) == 1:
        return errors, [errors]
    return errors, [count(run.problem, scores[:, c : c + 1]) for c, run in enumerate(runs)]
