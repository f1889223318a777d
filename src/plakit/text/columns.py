"""The fewest columns that separate, in plain words."""

from collections.abc import Sequence

from plakit.support.doors import option
from plakit.text.phrases import counted, listed

_MOST_SHOWN = 200


def explain_columns(
    names: Sequence[str], total: int, irreducible: bool, optimal: bool
) -> list[str]:
    if not names:
        return ["No column is needed: the intercept alone puts every row on the correct side."]
    verb = "is" if len(names) == 1 else "are"
    found = (
        f"{len(names):,} of the {counted(total, 'column')} {verb} enough to separate the classes: "
        f"{listed(names, _MOST_SHOWN)}."
    )
    if irreducible and len(names) == total:
        return [f"Every column is needed to separate the classes: {listed(names, _MOST_SHOWN)}."]
    if optimal:
        return [
            found,
            "That is proved to be the smallest number. Another set of this size may work too.",
        ]
    more = f"A higher {option('work_limit').rstrip('=')} searches further."
    if irreducible:
        return [found, f"None of them can be dropped. A different, smaller set may exist. {more}"]
    return [found, f"The search reached its work limit, so some of them may not be needed. {more}"]
