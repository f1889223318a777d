"""Check a certificate against data. This folder is all that has to be trusted.

It imports nothing else of plakit.
"""

import decimal
import hashlib
import json
from typing import Any

import numpy as np

from plakit.separability.verifier.blame import check_blame
from plakit.separability.verifier.rows import (
    EXACT,
    Json,
    Rejected,
    SignedRows,
    blocks,
    number,
    rank,
    require,
)

__all__ = ["VERSION", "Json", "Rejected", "check_seal", "digest", "require", "seal", "verify"]

VERSION = 2  # of the certificate format


def seal(certificate: Json) -> str:
    """Shows up any edit. It is no signature: the proofs are checked whatever it says."""
    body = {k: v for k, v in certificate.items() if k not in ("format", "format_version", "seal")}
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def check_seal(certificate: Json) -> None:
    require(certificate["seal"] == seal(certificate), "it has been changed since it was written")


def digest(X: Any, codes: np.ndarray, first: int = 0) -> int:
    """The sum of the SHA-256 of each row's number, class and non-zero entries, modulo 2^256.

    It is the same for dense and sparse rows, and the digests of runs of rows add up.
    """
    total = 0
    for start, block in blocks(X):
        rows, columns = block.nonzero()
        values = block[rows, columns] if isinstance(X, np.ndarray) else block.data[block.data != 0]
        entries = np.column_stack([columns, values]).astype("<f8", copy=False).tobytes()
        ends = (16 * np.searchsorted(rows, np.arange(block.shape[0] + 1))).tolist()
        for i, code in enumerate(codes[start : start + block.shape[0]].tolist()):
            row = b"%d %d " % (first + start + i, code) + entries[ends[i] : ends[i + 1]]
            total += int.from_bytes(hashlib.sha256(row).digest(), "big")
    return total % 2**256


def verify(certificate: Json, X: Any, codes: np.ndarray, x0: float, rounded: bool = False) -> None:
    """Return only if every claim is proved. X is dense or CSR, and `codes` numbers the classes.

    If X was `rounded` from longer numbers, the claims must hold for all that round to it.
    """
    about, x0 = certificate["data"], abs(float(x0))
    check_seal(certificate)
    same = [about["rows"], about["features"], about["x0"]] == [*X.shape, x0]
    require(same and about["digest"] == f"{digest(X, codes):064x}", "it is about other data")
    require(certificate["claims"], "it claims nothing")
    with decimal.localcontext(EXACT), np.errstate(all="ignore"):
        for claim in certificate["claims"]:
            positive = codes == claim["positive"]
            require(type(claim["positive"]) is int and positive.any(), "no such class")
            require(claim["separable"] or not rounded, "its witness is made of rounded numbers")
            _check(claim, SignedRows(X, np.where(positive, 1, -1).astype(np.int8), x0, rounded))


def _check(claim: Json, rows: SignedRows) -> None:
    everything = np.ones(len(rows.signs), bool)
    if claim["separable"]:
        w, margin, radius = rows.vector(claim["separator"]), claim["margin"], claim["radius"]
        require(claim["kind"] == "complete", "separable data is completely separated")
        require((rows.sides(w, number(margin)) > 0).all(), "a row is wrong, or within the margin")
        require(rows.within(number(radius)), "a row is longer than the radius")
        if (bound := claim["mistake_bound"]) is not None:
            enough = number(bound) * number(margin) ** 2 >= number(radius) ** 2
            require(enough and number(margin) > 0, "the bound is too low")
        return

    rows.cancel(claim["witness"])
    if claim["kind"] == "quasi-complete":
        tied = everything.copy()
        for plane in claim["planes"]:
            sides = rows.sides(rows.vector(plane), among=tied)
            require((sides >= 0).all(), "a row is on the wrong side of a plane")
            tied &= sides == 0
        require(0 < claim["split_off"] == (~tied).sum(), "the planes do not split off those rows")
    elif claim["kind"] == "overlap":
        # A plane with no row on its wrong side contains the balanced rows. The only planes that
        # do are combinations of the dependencies, and those contain every row.
        balanced = [rows.exact(row) for row in rows.cancel(claim["balance"])]
        planes = [rows.vector(plane) for plane in claim["dependencies"]]
        require(not any(rows.sides(w).any() for w in planes), "a dependency does not hold")
        used = rows.used()
        require(rank(balanced, used) + rank(planes, used) == len(used), "the rank is too low")
    else:
        require(claim["kind"] is None, "the kind is unknown")

    if "blame" in claim:
        check_blame(claim["blame"], rows)
