"""The options that say how to train, which `train`, `plot` and `experiment` share."""

import re

from click import BadParameter, Choice, FloatRange, IntRange, Option

from plakit.cli.data_options import option_group
from plakit.learn.algorithms import ALGORITHMS
from plakit.learn.parameters import AUTO_PASSES, CHOICES
from plakit.support.doors import flag

_ABOVE_ZERO, _FROM_ONE, _FROM_ZERO = FloatRange(min=0, min_open=True), IntRange(1), IntRange(0)
_NUMBER_FROM_ZERO = FloatRange(min=0)
_OTHER_SPELLINGS = {"max_iter": ["--epochs"], "eta0": ["--learning-rate"]}


def _gamma(text: str) -> float | str:
    return text if text in ("scale", "auto") else float(text)


def _order(text: str) -> str | list[int]:
    """A name, or rows counted from 1, which Python counts from 0."""
    if text in CHOICES["order"]:
        return text
    if not re.fullmatch(r"[1-9]\d*([ ,]+[1-9]\d*)*", text.strip()):
        names = ", ".join(CHOICES["order"])
        raise BadParameter(f"{text!r} is not one of {names}, or rows counted from 1, as in 3,1,2.")
    return [int(row) - 1 for row in text.replace(",", " ").split()]


def number_list(text: str) -> list[float]:
    try:
        return [float(word) for word in text.strip("()[] ").split(",")]
    except ValueError:
        raise BadParameter("Give numbers with commas between them, as in -0.2,0.3,1.") from None


def _start(_context: object, _option: object, texts: tuple[str, ...]) -> object:
    """One vector, or one for each class."""
    vectors = [*map(number_list, texts)]
    return vectors[0] if len(vectors) == 1 else vectors or None


def _defaults(name: str) -> str:
    """The first algorithm's default, and those that differ from it."""
    auto = f"{AUTO_PASSES}, or none with {flag('max_updates')}"
    words = {None: "none", "auto": auto if name == "max_iter" else "0.01, or less if it needs that"}
    each = {a.name: a.defaults[name] for a in ALGORITHMS.values() if name in a.defaults}
    shown = {key: words.get(value, str(value)) for key, value in each.items()}
    first = next(iter(shown.values()))
    others = "".join(f"; {key} {value}" for key, value in shown.items() if value != first)
    return f"  [default: {first}{others}]" if others or first != "none" else ""


def _option(name: str, text: str, kind: object = None, metavar: str = "") -> Option:
    kind = kind or Choice(CHOICES[name])
    flags = [flag(name), *_OTHER_SPELLINGS.get(name, [])]
    return Option(flags, type=kind, metavar=metavar or None, help=text + _defaults(name))


def _switch(name: str, text: str) -> Option:
    return Option([flag(name)], is_flag=True, default=None, help=text)


OPTIONS = dict(  # noqa: C408
    algorithm=Option(["--algorithm"], type=Choice(list(ALGORITHMS)), help="What to run."),
    max_iter=_option("max_iter", "The budget of passes (epochs).", _FROM_ONE, "N"),
    max_updates=_option("max_updates", "The budget of updates.", _FROM_ZERO, "N"),
    order=_option(
        "order",
        f"The order of visits: {', '.join(CHOICES['order'])}, or the rows of one pass, counted "
        "from 1, as in 3,1,2.",
        _order,
        "NAME|ROWS",
    ),
    patience=_option(
        "patience", "In random order, stop after K * rows correct picks in a row.", _ABOVE_ZERO, "K"
    ),
    ties=_option("ties", "What a score of 0 is."),
    eta0=_option("eta0", "The step (learning rate).", _ABOVE_ZERO, "STEP"),
    repeat=_switch("repeat", "Correct a row until it is right."),
    init=_option("init", "The starting weights."),
    start=Option(
        ["--start"],
        multiple=True,
        callback=_start,
        metavar="W0,W1,...",
        help="Start from these weights, that of x0 first. For many classes, give it once for each.",
    ),
    fixed_intercept=_switch("fixed_intercept", "Hold the weight of x0: a fixed threshold."),
    class_weight=_option("class_weight", "Let every class weigh the same.", Choice(["balanced"])),
    margin=_option("margin", "Update while y * score <= M.", _NUMBER_FROM_ZERO, "M"),
    multiclass=_option("multiclass", "Each class against the rest, or all at once."),
    batch=_switch("batch", "pla, adaline: add up the updates of a pass, and make them at once."),
    decay=_option(
        "decay", "Let the step fall: at visit t it is STEP / t^P.", _NUMBER_FROM_ZERO, "P"
    ),
    penalty=_option("penalty", "pla, adaline: shrink the weights at every visit."),
    alpha=_option("alpha", "The strength of the penalty.", _NUMBER_FROM_ZERO, "A"),
    l1_ratio=_option("l1_ratio", "The share of l1 in elasticnet.", FloatRange(0, 1), "R"),
    variant=_option("variant", "passive-aggressive: which one."),
    C=_option("C", "passive-aggressive I and II: how large a step may be.", _ABOVE_ZERO, "C"),
    promotion=_option("promotion", "winnow: the factor that raises a weight.", float, "F"),
    demotion=_option("demotion", "winnow: the factor that lowers one.  [default: 1/F]", float, "G"),
    threshold=_option(
        "threshold", "winnow: its threshold.  [default: the number of features]", _ABOVE_ZERO, "T"
    ),
    effort=_option("effort", "fewest, auto: search K times as long.", _ABOVE_ZERO, "K"),
    kernel=_option("kernel", "kernel: which one."),
    degree=_option("degree", "kernel: the degree of poly.", _FROM_ONE, "N"),
    gamma=_option("gamma", "kernel: as in SVC.", _gamma, "scale|auto|G"),
    coef0=_option("coef0", "kernel: the constant in poly.", float),
    voting=_option("voting", "kernel: which weights predict."),
    cache_size=_option("cache_size", "kernel: memory for its values.", _ABOVE_ZERO, "MB"),
    random_state=_option("random_state", "The seed of every random choice.", _FROM_ZERO, "N"),
    n_jobs=_option("n_jobs", "Threads.  [default: every core]", _FROM_ONE, "N"),
)

# The command gets one argument, `training`: the options that were given, by their Python names.
training_options = option_group("training", **OPTIONS)
