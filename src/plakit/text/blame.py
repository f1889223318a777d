"""The rows to blame in plain words: what was found, and what a certificate proves of it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from plakit.support.doors import by_door, option
from plakit.text.phrases import counted
from plakit.text.places import places

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.learn.blame import Blame
    from plakit.separability.verifier import Json

BLAMED_SHOWN = 1000


def explain_blame(blame: "Blame", dataset: "BaseDataset") -> list[str]:
    """The rows to remove, and what is proved about their number."""
    count, least = len(blame.rows), len(blame.witnesses)
    where = places(dataset, blame.rows, BLAMED_SHOWN)
    if count > BLAMED_SHOWN:
        where += f" ({by_door(command=option('json'), python='blame.rows')} lists all)"
    lines = [f"Remove {counted(count, 'row')}, the fewest found: {where}."]
    if blame.rest.separable:
        lines += [
            f"The other {counted(blame.rest.source.count, 'row is', 'rows are')} proved separable."
        ]
    else:
        lines += ["That the other rows are separable was not proved within the work limit."]
    reason = f"{least:,} witnesses share no row, and each must lose one"
    reason = reason if least > 1 else "the data as it stands is not separable"
    if least == count and blame.rest.separable:
        lines += [f"That is optimal: {reason}."]
    else:
        lines += [f"At least {least:,} must go: {reason}. The true minimum may be below {count:,}."]
    return [*lines, "The set need not be unique: other rows might do as well as these."]


def proved_blame(blame: "Json", dataset: "BaseDataset") -> Iterator[str]:
    """What the verifier has checked, given the `blame` field of a claim."""
    blamed, least = blame["rows"], len(blame["witnesses"])
    removed = f"{counted(len(blamed), 'row')} ({places(dataset, blamed)})"
    yield f"Without {removed}, the rest are separable."
    optimal = ", so that number is optimal" if least == len(blamed) else ""
    yield f"At least {counted(least, 'row')} must go{optimal}."
