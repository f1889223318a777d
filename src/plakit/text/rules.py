"""The update rule that ran, in words and formulas."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plakit.learn.settings import Settings

_KERNELS = {
    "linear": "x·z",
    "poly": "(γ·x·z + {coef0:g})^{degree}",
    "rbf": "exp(−γ·|x − z|²)",
}


def update_rule(settings: "Settings", joint: bool = False) -> tuple[str, list[str]]:
    """Sentences on which rows make an update and what else happens, and the update's formulas."""
    sentences = [settings.traits.corrects or _mistakes(settings, joint), *_extras(settings)]
    return " ".join(sentences), _formulas(settings, joint)


def _mistakes(settings: "Settings", joint: bool) -> str:
    lead = "the score of its own class minus the best other score" if joint else "y·score"
    if settings.margin or settings.ties == "mistake":
        return f"A row is corrected when {lead} ≤ {settings.margin:g}."
    if joint:
        winner = "later" if settings.ties == "positive" else "earlier"
        return f"A row is corrected when another class wins. A tie goes to the {winner} class."
    sign = "+1" if settings.ties == "positive" else "−1"
    return f"A row is corrected when the sign of its score is not y. A score of 0 counts as {sign}."


def _extras(settings: "Settings") -> list[str]:
    each = "pass" if settings.batch else "visit"
    applies = {
        "The updates of a pass are added up, and made together at its end.": settings.batch,
        f"The step shrinks: at {each} t it is η / t^{settings.decay:g}.": settings.decay,
        f"At every {each} a penalty also shrinks the weights, but not that of x0.": (
            settings.is_penalised
        ),
        "The weight of x0 is fixed.": settings.fixed_intercept,
    }
    return [sentence for sentence, holds in applies.items() if holds]


def _formulas(settings: "Settings", joint: bool) -> list[str]:
    traits, step = settings.traits, "" if settings.eta0 == 1 and not settings.decay else "η·"
    demotion = 1 / settings.promotion if settings.demotion is None else settings.demotion
    if traits.formulas:
        lines = [*traits.formulas[""], *traits.formulas.get(settings.variant, ())]
    else:
        added = "(K(x, z) + x0²)" if settings.x0 else "K(x, z)"
        moved, added = ("w", "x") if traits.linear else ("score(z)", added)
        lines = [f"{moved} ← {moved} + {step}y·{added}"]
        if joint:
            sides = {"its own class": "+", "the best other class": "−"}
            lines = [f"{c}: {moved} ← {moved} {sign} {step}{added}" for c, sign in sides.items()]
        lines += [f"K(x, z) = {_KERNELS[settings.kernel]}"] * (not traits.linear)
    (l2, l1), rows = settings.penalties, "n·" * settings.batch
    lines = [f"w ← (1 − {rows}η·{l2:g})·w"] * (l2 > 0) + lines
    lines += [f"each weight moves {rows}η·{l1:g} towards 0, but not past it"] * (l1 > 0)
    return [line.format_map(vars(settings) | {"demotion": demotion}) for line in lines]
