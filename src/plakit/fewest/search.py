"""The way in: count the start, search, prove, and end at the widest margin."""

from dataclasses import dataclass

import numpy as np

from plakit.core.matrix import Matrix
from plakit.fewest.blas import one_blas_thread
from plakit.fewest.passes import Plane, SearchRows
from plakit.fewest.proof import FEW_ENTRIES, Proof
from plakit.fewest.record import Record
from plakit.fewest.schedules import on_all_rows, on_samples
from plakit.fewest.widening import centre, step_off_rows
from plakit.support import progress

# Up to these sizes a proof is usually over before the other steps would be, so it is tried first.
FEW_ROWS, FEW_COLUMNS = 40, 4
FIRST_TRY = 0.1  # the share of the effort that it then gets


@dataclass(frozen=True)
class Found:
    intercept: float
    coef: np.ndarray
    errors: float  # the weight of the wrong rows; infinite if Ctrl-C came before any count
    wrong_rows: int  # their number
    interrupted: bool
    lower_bound: float  # proved: the errors of no plane weigh less
    optimal: bool  # whether the errors are down to that bound
    proof: Proof | None


def fewest_errors(
    X: Matrix,
    signs: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    x0: float = 1.0,
    start: tuple[float, np.ndarray] | None = None,
    effort: float = 1.0,
    seed: int = 0,
    n_jobs: int | None = None,
    lower_bound: float = 0,
    prove: bool = True,
) -> Found:
    """The hyperplane with the least weight of errors that the search finds; never above `start`'s.

    Rows of sign 0 are left out, and a row on the hyperplane is an error. The search ends early
    once its errors are down to `lower_bound`, and on Ctrl-C. The margin is that of (x0, x),
    and x0 = 0 means no intercept. With `prove`, it also proves as high a lower bound as it can.

    >>> found = fewest_errors(np.arange(6.0)[:, None], np.int8([-1, -1, -1, 1, 1, -1]))
    >>> found.errors, round(float(-found.intercept / found.coef[0]), 6)
    (1.0, 2.5)
    >>> found.lower_bound, found.optimal
    (1.0, True)
    """
    intercept, coef = start or (0.0, np.zeros(X.shape[1]))
    plane = Plane(float(intercept), np.array(coef, np.float64))
    record = Record(SearchRows(X, signs, weights, n_jobs), plane, x0, effort, seed)
    return search(record, lower_bound, prove)


def search(record: Record, lower_bound: float, prove: bool) -> Found:
    """Improve on a record's start. The full data is reached only through `record.rows`."""
    record.prove(lower_bound)
    interrupted, proof = False, None
    try:
        # A proposal that overflows is rejected when its errors are counted.
        with np.errstate(all="ignore"), one_blas_thread():
            record.offer(record.best.plane)
            if not record.settled and (proof := _proof_for(record, prove)) and _is_small(proof):
                _run_proof(proof, record, FIRST_TRY if prove else 1.0)
            if not record.settled:
                _follow_plan(record)
            if proof and prove and record.best.tally.errors > lower_bound:
                _run_proof(proof, record, 1.0)
            centre(record)
    except KeyboardInterrupt:
        interrupted = True
    plane, tally = record.best
    optimal = bool(tally.errors <= lower_bound or (proof and proof.is_met_by(plane)))
    bound = tally.errors if optimal else max(lower_bound, proof.lower_bound if proof else 0.0)
    return Found(*plane, tally.errors, tally.wrong_rows, interrupted, bound, optimal, proof)


def _proof_for(record: Record, prove: bool) -> Proof | None:
    """Even if no bound is wanted, a proof is the quickest way to the best plane of few columns."""
    if record.rows.fits_one_sample and (prove or record.rows.n_features <= FEW_COLUMNS):
        return Proof(record.rows.sample(record.rng), record.x0 != 0)
    return None


def _is_small(proof: Proof) -> bool:
    n, d = proof.shape
    return n <= FEW_ROWS or (d <= FEW_COLUMNS and n * (d + 1) <= FEW_ENTRIES)


def _run_proof(proof: Proof, record: Record, share: float) -> None:
    try:
        proof.run(record.best.plane, share * record.effort, record.rows.n_jobs)
    finally:  # also after Ctrl-C
        if proof.beats(record.best.plane) and (better := proof.best_plane()):
            # It may pass through rows that cancel, and would count as worse until it is moved off.
            trial = Record(record.rows, better, record.x0, record.effort, 0)
            trial.offer(better)
            step_off_rows(trial)
            record.offer(*trial.best)
    record.prove(proof.lower_bound)


def _follow_plan(record: Record) -> None:
    plan = on_all_rows if record.rows.fits_one_sample else on_samples
    with progress.task("Searching for fewer errors", 1.0) as advance:
        for share in plan(record):
            advance(share)
            if record.settled:
                break
