"""Check that rows are not separable, and whether some can still be split off."""

import numpy as np

from plakit.separability.verifier.signed_rows import Json, SignedRows, rank, require


def check_witness(claim: Json, rows: SignedRows) -> None:
    rows.cancel(claim["witness"])
    if claim["kind"] == "quasi-complete":
        tied = np.ones(len(rows.signs), bool)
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
