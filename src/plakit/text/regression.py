"""What separation does to a logistic regression, in plain words."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from plakit.support.display import Block, TextTable
from plakit.support.doors import by_door, option
from plakit.text.phrases import listed

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.workflows.named_coefficients import Coefficients

_ROWS_SHOWN = 200
_OPENINGS = {
    "+inf": "Coefficients that go to +inf",
    "-inf": "Coefficients that go to -inf",
    "undetermined": "Undetermined coefficients, which can go either way",
    "finite": "Finite coefficients",
    "undecided": "Coefficients left undecided by the work limit",
}


def regression(dataset: "BaseDataset", of: str = "") -> str:
    intercept = "" if dataset.encoding.features.x0 else " or an intercept"
    return f"logistic regression{of} without a penalty{intercept}"


def limit_lines(limits: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A line for each kind of limit, given names and their limits."""
    groups: dict[str, list[str]] = {limit: [] for limit in _OPENINGS}
    for name, limit in limits:
        groups[limit].append(name)
    return (f"{_OPENINGS[limit]}: {listed(names)}." for limit, names in groups.items() if names)


def coefficient_summary(found: "Coefficients") -> list[str]:
    limits = _estimated(found)
    ask = by_door(command=option("coefficients"), python="verdict.coefficients")
    if not found.proof.started:
        return ["Which coefficients are infinite was not decided within the work limit."]
    longer = "searches for longer, and " * ("undecided" in found.values())
    more = [f"{ask} {longer}lists every coefficient."] * (len(limits) > 8 or bool(longer))
    return [*limit_lines(limits), *_notes(found), *more]


def coefficient_table(found: "Coefficients") -> list[Block]:
    limits = _estimated(found)
    blocks: list[Block] = []
    if len(limits) > _ROWS_SHOWN:
        limits = sorted(limits, key=lambda pair: list(_OPENINGS).index(pair[1]))
        whole = by_door(command=option("json"), python="dict(verdict.coefficients)")
        blocks += [f"Those are {_ROWS_SHOWN} of {len(limits):,} coefficients. {whole} has all."]
    kinds = set(found.values())
    if "undetermined" in kinds:
        blocks += ["An undetermined coefficient can go to +inf, go to -inf or stay finite."]
    if "undecided" in kinds:
        blocks += [f"For those that are undecided, raise {option('work_limit').rstrip('=')}."]
    return [TextTable(["coefficient", "estimate"], limits[:_ROWS_SHOWN]), *blocks, *_notes(found)]


def _estimated(found: "Coefficients") -> list[tuple[str, str]]:
    left_out = {*found.held, *["intercept"] * (found.constant not in (None, "intercept"))}
    return [(name, limit) for name, limit in found.items() if name not in left_out]


def _notes(found: "Coefficients") -> Iterator[str]:
    if found.constant:
        yield f"The column {found.constant} is all ones, so it is taken as the intercept."
    if found.reference_levels:
        yield (
            "Each category is coded against its first level, whose coefficient is fixed at 0: "
            f"{listed(found.reference_levels)}."
        )
    if found.dependent:
        yield (
            "These are undetermined for any labels, because their columns are all zeros or "
            f"depend on each other: {listed(found.dependent)}. Leave out the redundant columns."
        )
