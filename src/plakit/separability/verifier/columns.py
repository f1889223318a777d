"""Check that some columns separate the classes, and that fewer do not."""

from plakit.separability.verifier.signed_rows import Json, SignedRows, require


def check_columns(claim: Json, rows: SignedRows) -> None:
    chosen, separator = set(claim["coordinates"]), rows.vector(claim["separator"])
    rows.vector(dict.fromkeys(chosen, "1"))
    require(len(chosen - {0}) == len(claim["coordinates"]), "a column is used twice")
    require(separator.keys() <= chosen | {0}, "the separator uses other columns")
    require((rows.sides(separator) > 0).all(), "those columns do not separate the classes")
    # A separator scores a positive combination of rows above 0, so it uses a column where that
    # is not 0.
    totals = [rows.combined(witness) for witness in claim["witnesses"]]
    require(not any(total.get(0) for total in totals), "the weighted rows do not cancel")
    needs = [{j for j, entry in total.items() if entry} for total in totals]
    if claim["irreducible"]:
        alone = {j for need in needs if len(need & chosen) == 1 for j in need & chosen}
        require(alone == chosen, "a column may not be needed")
    if claim["optimal"] and chosen:
        require(not _can_be_met(needs, len(chosen) - 1), "fewer columns may be enough")


def _can_be_met(needs: list[set[int]], most: int) -> bool:
    """Whether some `most` columns include one of each set."""
    waiting = [(needs, most)]
    while waiting:
        needs, most = waiting.pop()
        if not needs:
            return True
        if most and (smallest := min(needs, key=len)):
            j = min(smallest)
            waiting.append(([need - {j} if j in need else need for need in needs], most))
            waiting.append(([need for need in needs if j not in need], most - 1))
    return False
