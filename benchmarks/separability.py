"""`check_separability` beside SciPy's `linprog` (HiGHS), on the same arrays.

HiGHS is asked for any w with y * (1, x) . w >= 1, on a matrix built beforehand; it answers
within its tolerances. plakit's time includes the proof: the separator, checked on every row, or
the witness with its exact fractions. The margin and the kind, which HiGHS does not give, are not
timed. HiGHS is stopped after PEER_LIMIT seconds, and such a case has no ratio. Where it gives up
by itself, the time that it took to do so counts.
"""

import time

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, linprog, milp

from benchmarks.harness import Result, linear_data, public_file, race
from plakit import check_separability, read_dataset

PEER_LIMIT = 15

SMALL_FILES = {
    "course/hw1_15_train.dat": {},
    "course/hw1_18_train.dat": {},
    "uci/iris.data": {"positive": "Iris-virginica"},
    "uci/haberman.data": {},
    "uci/bupa.data": {},
    "uci/heart.dat": {},
    "uci/pima-indians-diabetes.data": {},
    "uci/ionosphere.data": {},
    "uci/data_banknote_authentication.txt": {},
    "uci/sonar.all-data": {},
    "uci/wdbc.data": {"label": "2", "ignore": ["1"]},
    "uci/spambase.data": {},
}
SPARSE_FILES = [
    "libsvm/a1a",
    "libsvm/w1a",
    "libsvm/heart_scale",
    "libsvm/agaricus.txt.train",
    "course/hw1_2024_rcv1.txt",
]


def prove(X, y):
    verdict = check_separability(X, y)
    return verdict.separator if verdict.separable else verdict.witness.weights


def compare(work, case, X, y, peer=True):
    separable = check_separability(X, y).separable
    answer = "separable" if separable else "not separable"
    if not peer:
        return Result(work, case, *race(lambda: prove(X, y), rounds=3), note=answer)
    signs = np.where(y == y.max(), 1.0, -1.0)
    lifted = sparse.hstack([np.ones((len(y), 1)), sparse.csr_array(X)])
    constraints = (sparse.diags_array(-signs) @ lifted).tocsc()
    statuses = []

    def highs():
        costs, limits = np.zeros(lifted.shape[1]), -np.ones(len(y))
        options = {"time_limit": PEER_LIMIT}
        found = linprog(costs, constraints, limits, bounds=(None, None), options=options)
        statuses.append(found.status)

    ours, theirs = race(lambda: prove(X, y), highs)
    if statuses[0] == 1:
        return Result(work, case, ours, note=f"{answer}; HiGHS was stopped after {theirs:.0f} s")
    if statuses[0] != (0 if separable else 2):
        answer += "; HiGHS " + ("was wrong" if statuses[0] in (0, 2) else "gave up with no answer")
    return Result(work, case, ours, {"HiGHS": theirs}, answer)


def generated(work, rows, columns, peer=True):
    for noise in (0, 0.05):
        case = f"{rows:,} x {columns}" + (", 5% flipped" if noise else "")
        yield compare(work, case, *linear_data(rows, columns, noise), peer=peer)


def documents(rows, words, seed=0):
    """Bags of 60 words with Zipf frequencies, labelled by a random hyperplane."""
    rng = np.random.default_rng(seed)
    odds = 1 / np.arange(10, words + 10)
    places = np.repeat(np.arange(rows), 60), rng.choice(words, rows * 60, p=odds / odds.sum())
    X = sparse.csr_array((np.ones(rows * 60), places), shape=(rows, words))
    scores = X @ rng.standard_normal(words)
    return X, scores > np.median(scores)


def tall():
    yield from generated("separability, tall", 100_000, 20)
    yield from generated("separability, tall", 20_000, 100)


def files():
    groups = {"small files": SMALL_FILES, "sparse files": {name: {} for name in SPARSE_FILES}}
    for group, names in groups.items():
        for name, options in names.items():
            if path := public_file(name):
                dataset = read_dataset(path, **options)
                yield compare(f"separability, {group}", path.name, dataset.X, dataset.codes)


def growth():
    """HiGHS is left out: at a million rows it needs many gigabytes."""
    for rows in (10_000, 100_000, 1_000_000):
        yield from generated("separability, growth with rows", rows, 50, peer=False)


def hard():
    work, rng = "separability, hard shapes", np.random.default_rng(0)
    X, y = rng.standard_normal((400, 200)), rng.integers(0, 2, 400)
    yield compare(work, "400 x 200, random labels", X, y)
    X, y = documents(20_000, 50_000)
    yield compare(work, "20,000 x 50,000 sparse", X, y)
    X, y = sparse.vstack([X, X[:3]], "csr"), np.append(y, ~y[:3])
    yield compare(work, "20,000 x 50,000 sparse, 3 rows relabelled", X, y)


def levels():
    """One number and one category, whose levels each move the number's threshold."""
    rng = np.random.default_rng(0)
    for count in (1_250, 2_500, 5_000, 10_000):
        level, x = rng.integers(0, count, 5 * count), rng.standard_normal((5 * count, 1))
        hot = sparse.csr_array((np.ones(len(x)), (np.arange(len(x)), level)))
        X, y = sparse.hstack([x, hot], "csr"), x[:, 0] > rng.standard_normal(count)[level]
        yield compare("separability, many levels", f"{len(y):,} rows, {count:,} levels", X, y)


def coefficients():
    """HiGHS finds each coefficient's least and greatest value in a box, within its tolerances."""
    for name in ("uci/sonar.all-data", "uci/wdbc.data", "uci/ionosphere.data"):
        if path := public_file(name):
            data = read_dataset(path, **SMALL_FILES[name])
            z = (2.0 * data.codes - 1)[:, None] * np.column_stack([np.ones(data.n_rows), data.X])

            def highs(z=z):
                for cost in np.vstack([np.eye(z.shape[1]), -np.eye(z.shape[1])]):
                    linprog(cost, -z, np.zeros(len(z)), bounds=(-1, 1))

            ours, theirs = race(lambda data=data: check_separability(data).coefficients, highs)
            yield Result("infinite coefficients", path.name, ours, {"HiGHS": theirs})


def fewest_columns():
    """HiGHS gets the big-M program, with weights of at most 100."""
    if not (path := public_file("uci/agaricus-lepiota.data")):
        return
    data = read_dataset(path, label=1)
    (n, d), signs, answers = data.X.shape, 2.0 * data.codes - 1, {}
    z, one = signs[:, None] * np.column_stack([np.ones(n), data.X]), sparse.eye_array(d)
    weights = sparse.eye_array(d, d + 1, k=1)
    rows = sparse.block_array([[z, None], [weights, 100 * one], [-weights, 100 * one]])
    chosen, least = np.repeat([0, 1], [d + 1, d]), np.repeat([1, 0], [n, 2 * d])

    def highs():
        bounds = Bounds(np.where(chosen, 0, -np.inf), np.where(chosen, 1, np.inf))
        given = {"constraints": (rows, least, np.inf), "options": {"time_limit": PEER_LIMIT}}
        answers["HiGHS"] = milp(chosen, integrality=chosen, bounds=bounds, **given)

    ours, theirs = race(lambda: check_separability(data).fewest_columns(), highs, rounds=1)
    found, peer = check_separability(data).fewest_columns(), answers["HiGHS"]
    note = f"{len(found)} columns, {'' if found.optimal else 'not '}proved smallest; HiGHS "
    note += f"{'finds' if peer.success else 'was stopped at'} {peer.fun and round(peer.fun)}"
    yield Result("fewest columns", path.name, ours, {"HiGHS": theirs} if peer.success else {}, note)


def embeddings():
    for result in generated("separability, hard shapes", 5_000, 768):
        if result.note.startswith("not"):
            X, y = linear_data(5_000, 768, 0.05)
            start = time.perf_counter()
            check_separability(X, y)
            result.note += f"; the verdict alone takes {time.perf_counter() - start:.2g} s"
        yield result


def run():
    for group in (tall, files, growth, hard, levels, coefficients, fewest_columns, embeddings):
        yield from group()
