"""Check the `blame` field of a claim."""

import numpy as np

from plakit.separability.verifier.signed_rows import Json, SignedRows, require
from plakit.separability.verifier.tree import check_tree


def check_blame(blame: Json, rows: SignedRows) -> None:
    kept = np.ones(len(rows.signs), bool)
    kept[rows.indices(blame["rows"])] = False
    sides = rows.sides(rows.vector(blame["separator"]), among=kept)
    require((sides[kept] > 0).all(), "the rows that are not blamed are not separated")
    rows.indices([row for witness in blame["witnesses"] for row in rows.cancel(witness)])
    if "tree" in blame:
        check_tree(blame["tree"], rows)
    # A `lower_bound` above what those prove is not checked, and is reported as such.
    claimed = blame.get("lower_bound", 0)
    require(type(claimed) is int and claimed <= len(blame["rows"]), "the lower bound is too high")
