"""Check a certificate against data. This folder is all that has to be trusted.

It imports nothing else of plakit.
"""

import decimal
import hashlib
import json
from typing import Any

import numpy as np

from plakit.separability.verifier.blame import check_blame
from plakit.separability.verifier.coefficients import check_coefficients
from plakit.separability.verifier.columns import check_columns
from plakit.separability.verifier.joint import check_joint
from plakit.separability.verifier.signed_rows import (
    EXACT,
    Json,
    Rejected,
    SignedRows,
    blocks,
    number,
    require,
)
from plakit.separability.verifier.witnesses import check_witness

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


def verify(
    certificate: Json,
    X: Any,
    codes: np.ndarray,
    x0: float,
    rounded: bool = False,
    unscaled: tuple[Any, float] | None = None,
) -> None:
    """Return only if every claim is proved. X is dense or CSR, and `codes` numbers the classes.

    If X was `rounded` from longer numbers, the claims must hold for all that round to it. If X was
    scaled, `unscaled` is X and x0 before that, which the claims beyond the verdicts are about.
    """
    about, x0 = certificate["data"], abs(float(x0))
    check_seal(certificate)
    same = [about["rows"], about["features"], about["x0"]] == [*X.shape, x0]
    require(same and about["digest"] == f"{digest(X, codes):064x}", "it is about other data")
    require(certificate["claims"], "it claims nothing")
    plain, plain_x0 = unscaled or (X, x0)
    with decimal.localcontext(EXACT), np.errstate(all="ignore"):
        for claim in certificate["claims"]:
            positive = codes == claim["positive"]
            require(type(claim["positive"]) is int and positive.any(), "no such class")
            require(claim["separable"] or not rounded, "its witness is made of rounded numbers")
            signs = np.where(positive, 1, -1).astype(np.int8)
            _check(claim, SignedRows(X, signs, x0, rounded))
            for name, check in ("coefficients", check_coefficients), ("columns", check_columns):
                if name in claim:
                    require(not rounded, "its witnesses are made of rounded numbers")
                    check(claim[name], SignedRows(plain, signs, abs(plain_x0), rounded))
        if "joint" in certificate:
            check_joint(certificate["joint"], plain, codes, abs(plain_x0), rounded)


def _check(claim: Json, rows: SignedRows) -> None:
    if claim["separable"]:
        w, margin, radius = rows.vector(claim["separator"]), claim["margin"], claim["radius"]
        require(claim["kind"] == "complete", "separable data is completely separated")
        require((rows.sides(w, number(margin)) > 0).all(), "a row is wrong, or within the margin")
        require(rows.within(number(radius)), "a row is longer than the radius")
        if (bound := claim["mistake_bound"]) is not None:
            enough = number(bound) * number(margin) ** 2 >= number(radius) ** 2
            require(enough and number(margin) > 0, "the bound is too low")
        return

    check_witness(claim, rows)
    if "blame" in claim:
        check_blame(claim["blame"], rows)
