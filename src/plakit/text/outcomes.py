"""A training run in plain words, for the terminal, the report and warnings."""

from typing import TYPE_CHECKING, cast

from plakit.loops.sweep import MOST_REPEATS
from plakit.support.doors import by_door, named, option
from plakit.support.errors import InputError
from plakit.text.blame import proved_minimum
from plakit.text.equations import score_equation, telling_words
from plakit.text.phrases import counted

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.learn.fit import DecidedFit, Fit
    from plakit.learn.kernel_machine import KernelMachine
    from plakit.learn.settings import Settings
    from plakit.model import Model
    from plakit.separability.decision import Decision

_MOST_CLASSES_SHOWN = 12


def outcome(fit: "Fit", settings: "Settings") -> str:
    """Why the run stopped, and how many rows are wrong."""
    searches, reason = settings.traits.result == "search", fit.stop_reason
    name = "PLA" if searches else settings.title
    passes = counted(fit.n_passes, "pass", "passes")
    spent = f"{counted(fit.n_updates, 'update')} in {passes}"
    wrong = "every row is right"
    if fit.n_errors:
        wrong = f"{counted(fit.n_errors, 'row is', 'rows are')} wrong"
    if searches and len(fit.runs) > 1:
        cut_short = "Interrupted. " if reason == "interrupted" else ""
        return f"{cut_short}Each class was learnt against the rest. By the highest score, {wrong}."
    if reason == "converged":
        return f"{name} converged after {spent}: {wrong}."
    if reason == "separator":
        source = "the widest" if cast("DecidedFit", fit).is_widest else "a wide"
        verdict = "The data is separable, but " * bool(cast("DecidedFit", fit).separable)
        return (
            f"{verdict}PLA had not converged after {spent}. "
            f"So the model is {source} separator instead: {wrong}."
        )
    if reason == "margin":
        verdict = _separability(cast("DecidedFit", fit), "")
        return (
            f"{verdict}The model is the margin perceptron, which keeps the boundary away from the "
            f"rows where it can. On the training data, {wrong}."
        )
    if reason in ("search", "interrupted"):
        decided = cast("DecidedFit", fit)
        verdict = _separability(decided, "Whether the data is separable was not decided. ")
        aim = "fewest errors" if settings.class_weight is None else "lowest weighted error"
        found = f"This model has the {aim} found"
        if reason == "interrupted":
            found = "Interrupted. This is the best model so far"
        pocket = f" (the Pocket algorithm got {decided.start_errors:,})"
        pocket *= decided.start_errors > fit.n_errors
        return f"{verdict}{found}: {wrong}{pocket}.{proved_minimum(decided, settings)}"
    if reason == "diverged":
        return f"{name} diverged: its cost grew to {fit.costs[-1]:.3g} in {passes}, and {wrong}."
    why = {
        "max_iter": "at the limit on passes (epochs)",
        "max_updates": "at the limit on updates",
        "patience": "when its patience ran out",
        "order": "when every row in the given order was right",
        "stuck": f"at a row that {MOST_REPEATS:,} updates could not correct",
    }[reason]
    if has_failed(fit, settings):
        return f"{name} did not converge. It stopped {why}, after {spent}: {wrong}."
    return f"{name} stopped {why}, after {spent}: {wrong}."


def _separability(fit: "DecidedFit", undecided: str) -> str:
    how = " by one weight vector for each class" * (len(fit.plane.coef) > 1)
    answers = {False: f"The data is proved not separable{how}. ", None: undecided}
    return answers.get(fit.separable, f"The data is separable{how}. ")


def choice_note(model: "Model") -> list[str]:
    """Why `auto` chose as it did, and what to expect on new rows."""
    choice, fit = model.choice, cast("DecidedFit", model.fit)
    if choice is None:
        return []
    if choice.cv_error is None:
        return [
            "There is too little data to set rows aside for testing, so the error on new rows is "
            "not known."
        ]
    beaten = "the margin perceptron" if choice.chosen == "fewest" else "PLA's separator"
    why = f"It was chosen because, in cross-validation, it predicted better than {beaten} did."
    if choice.chosen == "pla":
        why = "PLA's separator was kept, because cross-validation found no clearly better model."
    elif choice.grounds == "no separator":
        why = (
            f"It was chosen because PLA still had rows wrong after "
            f"{counted(fit.n_passes, 'pass', 'passes')}. Cross-validation set its margin."
        )
    lines = [why]
    if fit.separable and fit.n_errors:
        lines += [
            f"For weights that get every training row right, use {option('algorithm', 'fewest')}."
        ]
    rows = counted(choice.held_out_rows, "held-out row")
    if not choice.cv_error:
        return [*lines, f"Expect few errors on new rows: all {rows} were predicted right."]
    rate = f"{100 * choice.cv_error:.2g}%" if choice.cv_error < 0.995 else "all"
    return [
        *lines,
        f"Expect about {rate} of new rows to be wrong. This estimate comes from {rows}.",
    ]


def has_failed(fit: "Fit", settings: "Settings") -> bool:
    return fit.stop_reason == "diverged" or (settings.must_converge and not fit.converged)


def refuse_diverged(fit: "Fit", settings: "Settings") -> None:
    """For one of many runs, whose figures would only mislead."""
    if fit.stop_reason == "diverged":
        raise InputError(f"{outcome(fit, settings)} {remedy(fit, settings)}")


def step_advice(safe_step: float) -> str:
    standardise = by_door(command="with --scale standard", python="first")
    return (
        f"The step (learning rate) is too large for these rows. Use a smaller one, such as "
        f"{option('eta0', safe_step)}, or standardise the columns {standardise}."
    )


def cost_note(fit: "Fit") -> list[str]:
    costs = fit.costs
    if len(costs) < 2 or fit.stop_reason == "diverged":
        return []
    return [
        f"With a step (learning rate) of {fit.step:g}, the cost (half the sum of squared errors) "
        f"went from {costs[0]:.4g} in the first pass to {costs[-1]:.4g} in the last."
    ]


def remedy(fit: "Fit", settings: "Settings") -> str:
    """What to try after a run has failed."""
    if fit.stop_reason == "diverged":
        return step_advice(min(curve.safe_step for curve in fit.cost_curves if curve.safe_step))
    if settings.traits.cure:
        return settings.traits.cure
    auto = "use " + by_door(command="--algorithm fewest", python="FewestErrorsPerceptron")
    if fit.repeats_itself():
        return (
            "The weights repeat in a cycle, so more passes cannot help. "
            f"To see the fewest errors that can be found, {auto}."
        )
    if fit.stop_reason == "order":
        return f"To correct the other rows too, name every row in {named('order')}."
    first = {
        "stuck": f"Leave out {option('repeat', True)}",
        # Each class's own run converged, but the scores of two classes tie on some row.
        "converged": f"Try {option('multiclass', 'joint')}",
    }.get(fit.stop_reason, f"Raise {named(fit.stop_reason)}")
    return f"{first}. To find out whether the data is separable at all, {auto}."


def warning_about(fit: "Fit", settings: "Settings") -> str | None:
    """For Python, where no exit status tells of a run that failed or was cut short."""
    if not has_failed(fit, settings):
        return outcome(fit, settings) if fit.stop_reason == "interrupted" else None
    ties = " A row on the boundary counts as wrong." * (
        settings.ties == "mistake" and settings.must_converge
    )
    return f"{outcome(fit, settings)}{ties} {remedy(fit, settings)}"


def outcomes(model: "Model", on_boundary: int = 0) -> list[str]:
    """`outcome`, and that of each class if it was learnt against the rest."""
    fit, settings, classes = model.fit, model.settings, model.encoding.labels.brief
    lines = [outcome(fit, settings), *boundary_note(model, on_boundary), *choice_note(model)]
    lines += cost_note(fit)
    parts = fit.runs[:_MOST_CLASSES_SHOWN] if len(fit.runs) > 1 else []
    return lines + [f"  {c}: {outcome(p, settings)}" for c, p in zip(classes, parts, strict=False)]


def boundary_note(model: "Model", count: int) -> list[str]:
    if not count or model.settings.ties != "mistake":
        return []
    classes = model.encoding.labels.brief
    winner = f"the label {classes[0]}" if len(classes) == 2 else "the first of the classes that tie"
    return [
        f"{counted(count, 'row lies', 'rows lie')} exactly on the boundary. Training counts such a "
        f"row as wrong, but a prediction gives it {winner}, so a test can count fewer errors."
    ]


def origin(fit: "Fit", settings: "Settings") -> str:
    """A title for where the model's weights come from, which is not always the end of its run."""
    traits = settings.traits
    name = settings.title.removeprefix("The ")
    name = name[0].upper() + name[1:]
    if not traits.linear:
        vote = {"average": ", averaged", "vote": ", voted", "last": ""}[settings.voting]
        return f"{name} ({settings.kernel}{vote})"
    if fit.stop_reason == "margin":
        return "Margin perceptron"
    if traits.result == "search" and len(fit.runs) > 1:
        return "Each class against the rest"
    if fit.stop_reason in ("search", "interrupted"):
        return "Fewest errors found"
    if fit.stop_reason == "separator":
        return "Widest separator"
    return "PLA" if traits.result == "search" else name


def boundaries(model: "Model", dataset: "BaseDataset", digits: int) -> list[str]:
    """The classifier as equations in the user's own columns and units."""
    classes = model.encoding.labels.brief
    if not model.is_linear:
        machine = cast("KernelMachine", model.fit.classifier)
        rows = counted(machine.support_vectors.shape[0], "support row")
        return [f"The model uses the {machine.kernel.name} kernel, and keeps {rows}."]
    if model.encoding.features.sentences:
        return telling_words(dataset, model.plane.coef)
    planes = list(zip(*model.plane, strict=True))[:_MOST_CLASSES_SHOWN]
    scores = [score_equation(dataset, *plane, digits) for plane in planes]
    if len(scores) == 1:
        above = ">=" if model.settings.ties == "positive" else ">"
        return [f"Predict {classes[1]} rather than {classes[0]} where", f"  {scores[0]} {above} 0"]
    lines = [f"  {label}: {score}" for label, score in zip(classes, scores, strict=False)]
    hidden = [f"  and {len(classes) - len(lines):,} more"] * (len(classes) > len(lines))
    return ["Predict the class with the highest score:", *lines, *hidden]


def bound(decision: "Decision | None") -> list[str]:
    from plakit.text.verdicts import updates_allowed

    if decision is None or decision.mistake_bound is None:
        return []
    return [
        "The convergence theorem's bound (R / rho)^2 allows "
        f"{updates_allowed(decision.mistake_bound)}. The longest row has length "
        f"R = {decision.radius:.6g}, and the largest margin is rho = {decision.margin:.6g}."
    ]


def mixing(partitions: int) -> list[str]:
    how = f"A pass was one round of mixing over {partitions:,} partitions"
    return [f"{how}: each trained alone, and then their weights were averaged."] * (partitions > 1)
