"""Proving the fewest errors, beside HiGHS (`scipy.optimize.milp`) on the big-M program.

Our time is that of the proof alone, from the plane that the search has found; HiGHS is told the
same count, as a cutoff. Its columns are standardised, and its weights lie in [-1, 1] with a margin
of 1e-4, so its result is no proof: it has a tolerance, and it misses any plane with a thinner gap.

`run` has the parts `finished` (sets that HiGHS finishes), `public` and `overlapping`, and takes
about four minutes. `hard` gives both sides two minutes on each of the harder public files.
"""

import time

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from benchmarks.fewest_errors import public_sets
from benchmarks.harness import Result, linear_data, race
from plakit.fewest import fewest_errors
from plakit.fewest.blas import one_blas_thread
from plakit.fewest.passes import Plane, WeightedSample
from plakit.fewest.proof import Proof

MARGIN = (
    1e-4  # with less, HiGHS's tolerance of 1e-6 on whole numbers lets wrong rows count as right
)


def highs(X, y, count, seconds):
    """Its time, its lower bound, and whether it finished."""
    X = X[:, X.std(axis=0) > 0]
    rows = np.column_stack([np.ones(len(X)), (X - X.mean(axis=0)) / X.std(axis=0)]) * y[:, None]
    rows /= np.abs(rows).sum(axis=1, keepdims=True)
    n, d = rows.shape
    wrong = np.append(np.zeros(d), np.ones(n))
    right = LinearConstraint(sparse.hstack([rows, sparse.eye(n) * (1 + MARGIN)]), MARGIN, np.inf)
    start = time.perf_counter()
    found = milp(
        wrong,
        integrality=wrong,
        bounds=Bounds(wrong - 1, 1),
        constraints=right,
        options={"time_limit": seconds, "mip_rel_gap": 0, "objective_bound": count + 0.5},
    )
    taken = time.perf_counter() - start
    if found.status == 2:  # no plane with its margin reaches the count
        return taken, count, True
    return taken, int(np.ceil((found.mip_dual_bound or 0) - 1e-6)), found.status == 0


def prove(X, y, start, effort):
    with one_blas_thread():
        proof = Proof(WeightedSample(X, y, np.ones(len(y)), True), True)
        proof.run(start, effort, None)
    return proof


def compare(work, name, X, y, seconds, effort=1.0):
    """HiGHS gets `seconds`, or with None as long as the proof took."""
    X, y = np.ascontiguousarray(X), y.astype(np.int8)
    found = fewest_errors(X, y, prove=False)
    start, proofs = Plane(found.intercept, found.coef), []
    if effort == 1:
        (ours,) = race(lambda: proofs.append(prove(X, y, start, effort)), patience=1)
    else:
        prove(X, y, start, 0.1)  # its loops are compiled now
        began = time.perf_counter()
        proofs.append(prove(X, y, start, effort))
        ours = time.perf_counter() - began
    proof = proofs[-1]
    count = proof.unavoidable + proof.instance.cost if proof.instance else int(found.errors)
    note = (
        f"{count} proved"
        if proof.cost_bound == count
        else f"at least {proof.cost_bound} of {count}"
    )
    theirs, bound, ended = highs(X, y, count, seconds or ours)
    note += f"; HiGHS {'ends at' if ended else 'has at least'} {bound} in {theirs:.3g} s"
    case = f"{name}, {len(X):,} x {X.shape[1]}" + f", effort {effort:g}" * (effort != 1)
    return Result(work, case, ours, {"HiGHS": theirs} if ended else {}, note)


def overlapping_data(rows, columns, noise, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    return X, np.sign(X.sum(axis=1) / np.sqrt(columns) + noise * rng.standard_normal(rows))


def finished():
    work = "Proving the minimum, where HiGHS finishes"
    for name, X, y, _ in public_sets():
        if name == "banknote":
            yield compare(work, name, X, y, 30)
    for rows, columns, noise in [(50, 2, 1), (100, 2, 0.7), (100, 4, 0.5), (80, 8, 0.7)]:
        yield compare(work, "overlapping", *overlapping_data(rows, columns, noise), 20)
    for rows, columns, noise in [(500, 5, 0.02), (300, 15, 0.02)]:
        yield compare(work, "2% flipped", *linear_data(rows, columns, noise), 20)


def public():
    efforts = {"ionosphere": 10, "heart": 10, "pima": 10}
    for name, X, y, _ in public_sets():
        if name != "banknote":
            yield compare("Proving the minimum, public files", name, X, y, 10, efforts.get(name, 1))


def overlapping():
    for columns, noise in [(1, 1), (2, 1), (3, 0.3), (3, 1), (3, 1000)]:
        case = "random labels" if noise > 1 else f"noise {noise}"
        yield compare(
            "Proving the minimum, 5,000 rows", case, *overlapping_data(5000, columns, noise), 2
        )


def hard():
    for name, X, y, _ in public_sets():
        if name in ("heart", "pima"):
            yield compare("Proving the minimum, in the same time", name, X, y, None, 300)
        elif name in ("breast cancer", "ionosphere"):
            yield compare("Proving the minimum, in the same time", name, X, y, 120, 10)


def run():
    for part in (finished, public, overlapping):
        yield from part()
