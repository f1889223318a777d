"""A model by itself, without its data: how it was trained, and its weights."""

from typing import TYPE_CHECKING

from plakit.support.display import Block, TextTable
from plakit.text.outcomes import origin
from plakit.text.phrases import counted, listed

if TYPE_CHECKING:
    from plakit.model import Model

_MOST_FEATURES, _MOST_CLASSES = 20, 8  # a table that fits on a screen


def model_page(model: "Model") -> list[Block]:
    fit, classes, names = model.fit, model.encoding.labels.brief, model.encoding.feature_names
    spent = f"{counted(fit.n_updates, 'update')} in {counted(fit.n_passes, 'pass', 'passes')}"
    spent = "" if fit.stop_reason in ("margin", "search", "separator") else f", after {spent}"
    lines: list[Block] = [
        f"{origin(fit, model.settings)}{spent}: {counted(fit.n_errors, 'training error')}."
    ]
    if model.choice and model.choice.cv_error:
        lines += [f"Expect about {100 * model.choice.cv_error:.3g}% of new rows to be wrong."]
    if not model.is_linear:
        return [*lines, f"The classes are {listed(classes)}."]

    intercept, coef = model.boundary
    if len(classes) == 2:
        above = "at least" if model.settings.ties == "positive" else "above"
        lines += [f"It predicts {classes[1]} where the score is {above} 0, and else {classes[0]}."]
    else:
        lines += ["It predicts the class with the highest score."]
    header = ["weight"] if len(classes) == 2 else classes[:_MOST_CLASSES]
    terms = [("intercept", intercept), *zip(names[:_MOST_FEATURES], coef.T, strict=False)]
    rows = [[name, *(f"{w + 0.0:.6g}" for w in each[: len(header)])] for name, each in terms]
    lines += [TextTable(["term", *header], rows)]
    if (shown := len(header) * (len(rows) - 1)) < coef.size:
        lines += [f"These are the first {shown:,} of {coef.size:,} weights. See model.boundary."]
    return lines
