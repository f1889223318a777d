"""Check what is claimed of one weight vector for each class, where the highest score predicts."""

from typing import Any

import numpy as np

from plakit.separability.verifier.signed_rows import Json, SignedRows, blocks, require
from plakit.separability.verifier.witnesses import check_witness


def check_joint(claim: Json, X: Any, codes: np.ndarray, x0: float, rounded: bool) -> None:
    count = int(codes.max()) + 1
    groups = np.arange(count)  # the vectors of a group can only grow together
    alone, proved = set(), set()
    for step in claim["steps"]:
        require("separator" in step or not rounded, "its witness is made of rounded numbers")
        if not step["classes"]:
            proved |= _check_kesler(step, X, codes, x0, rounded)
            continue
        inside = np.isin(codes, step["classes"])
        require(inside.any() and not inside.all(), "no such class")
        rows = SignedRows(X, np.where(inside, 1, -1).astype(np.int8), x0, rounded)
        if "separator" in step:
            require((rows.sides(rows.vector(step["separator"])) > 0).all(), "a row is wrong")
            require(step["kind"] == "complete", "separable data is completely separated")
            alone |= set(step["classes"] if len(step["classes"]) == 1 else ())
        else:
            check_witness(step, rows)
            if all(len(side) <= 1 for side in _classes(step["witness"], codes, inside)):
                proved.add(("separable", False))
        if step["kind"] == "overlap":
            sides = _classes(step["balance"], codes, inside)
            require(all(len(side) == 1 for side in sides), "a balance is not of two classes")
            groups[groups == groups[sides[0]]] = groups[sides[1]]
        elif step["kind"]:
            proved.add(("finite", False))
    proved |= {("separable", True)} if alone >= set(range(count)) else set()
    proved |= {("finite", True)} if len(set(groups)) == 1 else set()
    for name in ("separable", "finite"):
        require(claim[name] is None or (name, claim[name]) in proved, "a joint claim has no proof")


def _classes(combination: Json, codes: np.ndarray, inside: np.ndarray) -> list[np.ndarray]:
    """The classes among its positive rows, and among its negative rows."""
    rows = np.array(combination["rows"])
    return [np.unique(codes[rows[inside[rows] == side]]) for side in (True, False)]


def _check_kesler(
    step: Json, X: Any, codes: np.ndarray, x0: float, rounded: bool
) -> set[tuple[str, bool]]:
    count = int(codes.max()) + 1
    if "separator" in step:
        for start, block in blocks(X, 2**18 // count):
            rows = _kesler(block, codes[start : start + block.shape[0]], count, x0, rounded)
            require((rows.sides(rows.vector(step["separator"])) > 0).all(), "a row is wrong")
        return {("separable", True), ("finite", False)}
    if step["rows"] is not None:
        require(step["kind"] is None, "the kind needs all the rows")
        chosen = SignedRows(X, codes, x0, rounded).indices(step["rows"])
        X, codes = X[chosen], codes[chosen]
    check_witness(step, _kesler(X, codes, count, x0, rounded))
    finite = {("finite", step["kind"] == "overlap")} if step["kind"] else set()
    return {("separable", False)} | finite


def _kesler(X: Any, codes: np.ndarray, count: int, x0: float, rounded: bool) -> SignedRows:
    """For each row and other class: (x, x0) at the place of its class, less that at the other's.

    The other classes follow a row's own in a circle. Class 0 has no place.
    """
    from scipy import sparse

    lifted = sparse.hstack([sparse.csr_array(X), np.full((len(codes), 1), x0)], "csr", np.float64)
    z, own = (
        lifted[np.repeat(np.arange(len(codes)), count - 1)].tocoo(),
        np.repeat(codes, count - 1),
    )
    other = (own + 1 + np.arange(len(own)) % (count - 1)) % count
    places = np.concatenate([own[z.row], other[z.row]]).astype(np.int64) * z.shape[1]
    entries = np.append(z.data, -z.data), (np.tile(z.row, 2), places + np.tile(z.col, 2))
    rows = sparse.csr_array(entries, (len(own), count * z.shape[1]))[:, z.shape[1] :]
    return SignedRows(rows, np.ones(len(own), np.int8), 0.0, rounded)
