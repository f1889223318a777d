"""The rows to blame in plain words: what was found, and what a certificate proves of it."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from plakit.support.doors import by_door, option
from plakit.text.phrases import counted
from plakit.text.places import places

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.learn.blame import Blame
    from plakit.learn.fit import DecidedFit
    from plakit.learn.settings import Settings
    from plakit.separability.verifier import Json

BLAMED_SHOWN = 1000


def explain_blame(blame: "Blame", dataset: "BaseDataset") -> list[str]:
    """The rows to remove, and what is proved about their number."""
    count, least = len(blame.rows), blame.lower_bound
    where = places(dataset, blame.rows, BLAMED_SHOWN)
    if count > BLAMED_SHOWN:
        where += f" ({by_door(command=option('json'), python='blame.rows')} lists all)"
    lines = [f"Remove {counted(count, 'row')} (the fewest that the search found): {where}."]
    if blame.rest.separable:
        lines += [
            f"The other {counted(blame.rest.source.count, 'row is', 'rows are')} proved separable."
        ]
    else:
        lines += ["That the other rows are separable was not proved within the work limit."]
    reason = "the data is not separable with all its rows"
    if least > len(blame.witnesses):
        reason = f"an exact search shows that no set of {counted(least - 1, 'row')} is enough"
    elif least > 1:
        reason = f"{least:,} separate groups of rows are not separable, and each must lose a row"
    if blame.optimal:
        lines += [f"That is optimal: {reason}."]
    else:
        unproved = f"The true minimum may be below {count:,}. {_more_effort()}"
        lines += [f"At least {least:,} must be removed: {reason}.", unproved]
    return [*lines, "Removing a different set of rows may work just as well."]


def proved_minimum(fit: "DecidedFit", settings: "Settings") -> str:
    """What to add to the errors that a search has found."""
    if fit.optimal:
        return " That is optimal: it is proved that no hyperplane does better."
    if fit.lower_bound <= 1:
        return ""
    least = f"at least {fit.lower_bound:,.0f} rows wrong"
    if settings.class_weight is not None or fit.lower_bound % 1:
        least = f"rows wrong that weigh at least {math.floor(100 * fit.lower_bound) / 100:,}"
    return f" It is proved that every hyperplane gets {least}. {_more_effort()}"


def _more_effort() -> str:
    return f"A higher {option('effort').rstrip('=')} may prove more."


def proved_blame(blame: "Json", dataset: "BaseDataset") -> Iterator[str]:
    """What the verifier has checked, given the `blame` field of a claim."""
    blamed, least = blame["rows"], _checked_bound(blame)
    removed = f"{counted(len(blamed), 'row')} ({places(dataset, blamed)})"
    yield f"Without {removed}, the rest are separable."
    optimal = ", so that number is optimal" if least == len(blamed) else ""
    yield f"At least {counted(least, 'row')} must be removed{optimal}."


def unchecked_blame(blame: "Json") -> Iterator[str]:
    """What the `blame` field of a claim says, but has no proof of."""
    claimed, checked = blame.get("lower_bound", 0), _checked_bound(blame)
    if claimed > checked:
        optimal = ", which would be optimal" if claimed == len(blame["rows"]) else ""
        yield (
            f"Not checked: that at least {claimed:,} rows must be removed{optimal}. The proof of "
            f"that was too large to store. The certificate proves only that at least {checked:,} "
            "must be removed."
        )


def _checked_bound(blame: "Json") -> int:
    return max(len(blame["witnesses"]), blame["tree"]["bound"] if "tree" in blame else 0)
