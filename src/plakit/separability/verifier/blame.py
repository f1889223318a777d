"""Check the `blame` field of a claim."""

import numpy as np

from plakit.separability.verifier.rows import Json, SignedRows, require


def check_blame(blame: Json, rows: SignedRows) -> None:
    kept = np.ones(len(rows.signs), bool)
    kept[rows.indices(blame["rows"])] = False
    sides = rows.sides(rows.vector(blame["separator"]), among=kept)
    require((sides[kept] > 0).all(), "the rows that are not blamed are not separated")
    rows.indices([row for witness in blame["witnesses"] for row in rows.cancel(witness)])
