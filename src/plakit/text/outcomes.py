"""A training run in plain words, for the terminal, the report and warnings."""

from typing import TYPE_CHECKING, Any

import numpy as np

from plakit.core.labels import signs_for
from plakit.core.matrix import entry_count, is_sparse, largest_magnitude, row_blocks
from plakit.learn.fit import Fit, Linear
from plakit.learn.settings import Settings
from plakit.loops.sweep import MOST_REPEATS
from plakit.text.equations import digits_for, score_equation
from plakit.text.phrases import counted

if TYPE_CHECKING:
    from plakit.data import Dataset, Encoding
    from plakit.model import Model

NAMES = {
    "auto": "PLA",
    "pla": "PLA",
    "pocket": "Pocket",
    "averaged": "The averaged perceptron",
    "kernel": "The kernel perceptron",
}
_MOST_CLASSES_SHOWN = 12
_ORDINARY_ENTRIES, _ORDINARY_WIDTH = 2_000_000, 300  # the bound costs a fraction of a second


def outcome(fit: Fit, settings: Settings) -> str:
    """Why the run stopped, and how many rows are wrong."""
    name, reason = NAMES[settings.algorithm], fit.stop_reason
    spent = f"{counted(fit.n_updates, 'update')} in {counted(fit.n_passes, 'pass', 'passes')}"
    wrong = "every row is right"
    if fit.n_errors:
        wrong = f"{counted(fit.n_errors, 'row is', 'rows are')} wrong"

    if settings.algorithm == "auto" and fit.parts:
        cut_short = "Interrupted. " if reason == "interrupted" else ""
        return f"{cut_short}Each class was learnt against the rest. By the highest score, {wrong}."
    if reason == "converged":
        return f"{name} converged after {spent}: {wrong}."
    if reason == "separator":
        widest = fit.verdict and fit.verdict.widest
        source = "the widest" if widest is None or widest.settled else "a wide"
        return (
            f"The data is separable, but PLA had not converged after {spent}. "
            f"These are {source} separator's weights, not PLA's: {wrong}."
        )
    if reason in ("search", "interrupted"):
        verdict = {
            False: "The data is proved not separable.",
            True: "The data is separable, but by a gap too fine for float64 weights.",
            None: "Whether the data is separable was not decided within the work limit.",
        }[fit.separable]
        aim = "fewest errors" if settings.class_weight is None else "least weight of errors"
        found = f"The {aim} found" if reason == "search" else "Interrupted. The best so far"
        return f"{verdict} {found}: {wrong} (Pocket alone: {fit.pocket_errors or fit.n_errors:,})."

    why = {
        "max_iter": "at its budget of passes",
        "max_updates": "at its budget of updates",
        "patience": "when its patience ran out",
        "stuck": f"at a row that {MOST_REPEATS:,} updates did not put right",
    }[reason]
    if settings.algorithm == "pla" and fit.n_errors:
        return f"PLA did not converge. It stopped {why}, after {spent}: {wrong}."
    return f"{name} stopped {why}, after {spent}: {wrong}."


def outcomes(model: "Model") -> list[str]:
    """`outcome`, and that of each class if it was learnt against the rest."""
    parts, classes = model.fit.parts[:_MOST_CLASSES_SHOWN], model.encoding.labels.brief
    return [outcome(model.fit, model.settings)] + [
        f"  {label}: {outcome(part, model.settings)}"
        for label, part in zip(classes, parts, strict=False)
    ]


def faithful_digits(plane: Linear, encoding: "Encoding", X: Any) -> int:
    """Enough digits that the printed equations put every row of X where the model does."""
    if not (isinstance(X, np.ndarray) or is_sparse(X)):
        return 17  # the rows are on a cluster
    closest = np.inf
    for start, stop in row_blocks(X):
        scores = np.sort(plane.scores(X[start:stop]), axis=1)
        leads = np.abs(scores[:, -1] - (scores[:, -2] if scores.shape[1] > 1 else 0))
        closest = leads.min(where=leads > 0, initial=closest)
    shown = np.abs(encoding.boundary(*plane)[0]).max()
    with np.errstate(over="ignore"):
        size = shown + np.abs(plane.coef).sum(axis=1).max() * largest_magnitude(X)
    return digits_for(float(size), float(min(closest, size)))


def boundaries(model: "Model", dataset: "Dataset") -> list[str]:
    """The classifier as equations in the user's own columns and units."""
    classes = model.encoding.labels.brief
    if not model.is_linear:
        machine = model.fit.classifier
        rows = counted(machine.support_vectors.shape[0], "support row")
        return [f"The model is the {machine.kernel.name} kernel on {rows}."]
    planes = list(zip(*model.plane, strict=True))[:_MOST_CLASSES_SHOWN]
    digits = faithful_digits(model.plane, model.encoding, getattr(dataset, "X", None))
    scores = [score_equation(dataset, *plane, digits) for plane in planes]
    if len(scores) == 1:
        above = ">=" if model.settings.ties == "positive" else ">"
        return [f"Predict {classes[1]} rather than {classes[0]} where", f"  {scores[0]} {above} 0"]
    lines = [f"  {label}: {score}" for label, score in zip(classes, scores, strict=False)]
    hidden = [f"  and {len(classes) - len(lines):,} more"] * (len(classes) > len(lines))
    return ["Predict the class with the highest score:", *lines, *hidden]


def bound_verdict(model: "Model", dataset: "Dataset") -> Any:
    """The `Decision` whose mistake bound covers this run from zero, if it is cheap to find."""
    fit, settings, X = model.fit, model.settings, dataset.X
    if not (
        settings.is_textbook
        and fit.stop_reason == "converged"
        and not fit.parts
        and len(dataset.classes) == 2
        and entry_count(X) <= _ORDINARY_ENTRIES
        and min(X.shape) <= _ORDINARY_WIDTH
    ):
        return None
    from plakit.separability import decide

    verdict = fit.verdict or decide(X, signs_for(dataset.codes, 1), settings.x0, work_limit=2e9)
    return verdict if verdict.separable and verdict.mistake_bound != float("inf") else None


def bound(verdict: Any) -> str:
    from plakit.text.verdicts import updates_allowed

    return (
        f"The bound (R / rho)^2 allows {updates_allowed(verdict.mistake_bound)}: "
        f"R = {verdict.radius:.6g}, and the margin rho = {verdict.margin:.6g}."
    )
