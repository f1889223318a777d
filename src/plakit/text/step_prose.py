"""What stands above and below a table of steps: the conventions in use, and the result."""

from typing import TYPE_CHECKING

from plakit.support.display import Block, TextTable
from plakit.support.doors import by_door, option
from plakit.text.equations import equation
from plakit.text.outcomes import cost_note, outcome, remedy
from plakit.text.phrases import counted, listed
from plakit.text.rules import update_rule
from plakit.text.step_columns import briefly, for_reading, in_full

if TYPE_CHECKING:
    from plakit.learn.stepping import SteppedRun
    from plakit.workflows.step_tables import StepTable

_MOST_NAMES = 8
# Any terminal, and LaTeX, can print these.
_PLAIN_SIGNS = str.maketrans(
    {"·": " * ", "←": "<-", "≤": "<=", "−": "-", "²": "^2", "η": "eta", "τ": "step", "γ": "gamma"}
)


def page(table: "StepTable") -> list[Block]:
    return [*conventions(table), "", *_gram(table), for_reading(table), "", *conclusion(table)]


def conventions(table: "StepTable") -> list[str]:
    settings = table.exercise.settings
    order = "the given" if settings.has_given_order else settings.order
    seed = f" (seed {settings.random_state})" * ("random" in order or order == "shuffle")
    if table.is_exact:
        numbers = "The numbers are exact decimals."
    elif table.why_float:
        numbers = f"The numbers are floating point, shown rounded, because {table.why_float}."
    else:
        numbers = "The numbers are floating point, as a computer calculates them."
    step = f", with the step (learning rate) eta = {in_full(float(table.runs[0].eta))}"
    step *= "eta0" in settings.traits.defaults
    return [
        f"{settings.title} in {order} order{seed}{step}.",
        numbers,
        f"{_coordinates(table)} {_classes(table)}",
        *_column_of_ones(table),
        *_rule(table),
    ]


def _column_of_ones(table: "StepTable") -> list[str]:
    """Students often type x0 into the file, and would then have it twice."""
    first = table.exercise.X[:, 0]
    if table.exercise.settings.x0 and len(first) > 2 and set(first) in ({1}, {-1}):
        cure = by_door(command="--no-intercept", python="fit_intercept=False")
        return [f"The first column is constant. If it is your own x0, add {cure}."]
    return []


def _coordinates(table: "StepTable") -> str:
    dataset, x0 = table.exercise.dataset, table.exercise.settings.x0
    names = list(dataset.feature_names[: min(_MOST_NAMES, dataset.n_features)])
    names += ["..."] * (dataset.n_features > _MOST_NAMES)
    if len(table.point(0)) == dataset.n_features:
        return f"x = ({', '.join(names)}), with no intercept (bias)."
    value = f", with x0 = {in_full(x0)}" * bool(x0)
    return f"x = ({', '.join(['x0', *names])}){value}."


def _classes(table: "StepTable") -> str:
    dataset = table.exercise.dataset
    classes = dataset.encoding.labels.brief
    empty = [name for c, name in enumerate(classes) if c not in dataset.codes]
    unseen = f" No point has the label {listed(empty, last='or')}." * bool(empty)
    if len(classes) == 2:
        if dataset.encoding.label_values.tolist() == [-1, 1]:
            return "The label y is +1 or -1."
        return f"y is +1 for the label {classes[1]}, and -1 for {classes[0]}.{unseen}"
    return f"The classes, in order, are {listed(classes, 12)}.{unseen}"


def _rule(table: "StepTable") -> list[str]:
    settings = table.exercise.settings
    sentences, formulas = update_rule(settings, joint=table.runs[0].problem.n_vectors > 1)
    if table.is_dual:
        formulas = ["its alpha ← alpha + η", *formulas[1:]]
    sentences += " Its step is multiplied by the weight of its class." * bool(settings.class_weight)
    lines = [sentences, f"The update: {'; '.join(formulas)}."]
    if len(table.runs) > 1:
        lines += ["Each class has its own run, in which y is +1 for it and -1 for the rest."]
        if "multiclass" in settings.traits.defaults:
            lines += [
                f"For one run that moves all the vectors, use {option('multiclass', 'joint')}."
            ]
    return [line.translate(_PLAIN_SIGNS) for line in lines]


def _gram(table: "StepTable") -> list[Block]:
    if (gram := table.gram) is None:
        return []
    settings, numbers = table.exercise.settings, [str(i + 1) for i in range(len(gram))]
    what = "dot product" if settings.traits.linear else f"{settings.kernel} kernel"
    cells = ([briefly(value, table.shows_rounding) for value in row] for row in gram)
    matrix = TextTable(
        ["point", *numbers], [[i, *row] for i, row in zip(numbers, cells, strict=True)]
    )
    return [f"The Gram matrix holds the {what} of each pair of points, without x0:", matrix, ""]


def conclusion(table: "StepTable") -> list[str]:
    settings, classes = table.exercise.settings, table.exercise.dataset.encoding.labels.brief
    names = [f"{name}: " for name in classes] if len(classes) > 2 else [""]
    owners = names if len(table.runs) > 1 else [""]
    lines = [
        name + line for name, run in zip(owners, table.runs, strict=True) for line in _end(run)
    ]

    def vectors(words: str, values: list) -> list[str]:
        shown = [briefly(v, table.shows_rounding) for v in (values if names[0] else [values])]
        return [f"{name}{words} = {v}." for name, v in zip(names, shown, strict=True)]

    if table.is_dual:
        lines += vectors("In the end, alpha", table.alpha)
    if not settings.traits.linear:
        return lines
    words = {"pocket": "The pocket holds w", "mean": "The mean of w after each visit is w"}
    usual = "That gives w" if table.is_dual else "In the end, w"
    lines += vectors(words.get(settings.traits.result, usual), table.weights)
    return lines + (_line(table) if len(classes) == 2 else [])


def _end(run: "SteppedRun") -> list[str]:
    fit = run.result.fit
    if fit.stop_reason == "diverged":
        return [outcome(fit, run.settings), remedy(fit, run.settings)]
    if run.cycle is None:
        return [outcome(fit, run.settings), *cost_note(fit)]
    first, last = run.cycle
    numbers = [s.update for s in run.steps if s.update and first < s.pass_number <= last]
    before = f"after pass {first}" if first else "at the start"
    repeated = f"updates {numbers[0]} to {numbers[-1]} repeat"
    repeated = repeated if len(numbers) > 1 else f"update {numbers[0]} repeats"
    cycle = (
        f"After pass {last} the weights are the same as {before}. This is a cycle: "
        f"{repeated} forever, so the run never converges."
    )
    if run.stop_reason:
        return [outcome(fit, run.settings), cycle]
    return [cycle, f"The table stops there, after {counted(run.updates, 'update')}."]


def _line(table: "StepTable") -> list[str]:
    dataset, x0, weights = table.exercise.dataset, table.exercise.settings.x0, table.weights
    coef = weights[-dataset.n_features :]
    if dataset.encoding.features.scale or dataset.n_features > _MOST_NAMES or not any(coef):
        return []
    terms = [(float(w), name) for w, name in zip(coef, dataset.feature_names, strict=True) if w]
    digits = 6 if "..." in briefly(weights) or not table.is_exact else 15
    return [f"The line is {equation(float(weights[0]) * x0, terms, digits)} = 0."]
