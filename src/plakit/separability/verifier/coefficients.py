"""Check which signs each coefficient takes in the directions w with z . w >= 0 on every row."""

from decimal import Decimal

from plakit.separability.verifier.signed_rows import Json, SignedRows, Vector, rank, require


def check_coefficients(claim: Json, rows: SignedRows) -> None:
    held, used = set(claim["held"]), set(rows.used())
    # Every direction contains the balanced rows. So where those are not 0, it is a combination
    # of the normals.
    balanced = (
        [rows.exact(row) for row in rows.cancel(claim["balance"])] if claim["balance"] else []
    )
    tied = {j for row in balanced for j in row} - held
    normals = [rows.vector(normal) for normal in claim["normals"]]
    require(all(normal.keys() <= tied for normal in normals), "a normal has other coordinates")
    require(not any(_dot(n, row) for n in normals for row in balanced), "a normal is not normal")
    ranks = rank(balanced, sorted(tied)) + rank(normals, sorted(tied))
    require(ranks == len(tied), "the rank is too low")
    fixed = held | tied.difference(*normals)

    barred = {(j, sign) for j in fixed for sign in (1, -1)}
    for barrier in claim["barriers"]:
        # If a positive combination of rows scores as -sign * w[j] does, sign * w[j] <= 0.
        j, sign, (*weights, last) = barrier["coordinate"], barrier["sign"], barrier["weights"]
        total = rows.combined({"rows": barrier["rows"], "weights": weights})
        (amount,) = rows.vector({j: last}).values()
        require(amount > 0 and sign in (1, -1), "a weight is not positive")
        total[j] = total.get(j, 0) + sign * amount
        cancels = all(k in tied or k in held or not entry for k, entry in total.items())
        require(cancels and not any(_dot(n, total) for n in normals), "a barrier does not hold")
        barred.add((j, sign))

    reached = set()
    for direction in map(rows.vector, claim["directions"]):
        require(held.isdisjoint(direction), "a direction moves a reference level")
        require((rows.sides(direction) >= 0).all(), "a row is on the wrong side of a direction")
        reached |= {(j, 1 if weight > 0 else -1) for j, weight in direction.items() if weight}

    signs = {"finite": (), "+inf": (1,), "-inf": (-1,), "undetermined": (1, -1)}
    for limit, coordinates in claim["limits"].items():
        for j in rows.vector(dict.fromkeys(coordinates, "1")):
            if j in used or j in held:
                proved = all((j, s) in (reached if s in signs[limit] else barred) for s in (1, -1))
            else:
                proved = limit == "undetermined"  # a column of zeros
            require(proved, f"a coefficient is not proved to be {limit}")


def _dot(a: Vector, b: Vector) -> Decimal:
    return sum((entry * b[j] for j, entry in a.items() if j in b), Decimal(0))
