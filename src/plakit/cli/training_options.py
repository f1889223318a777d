"""The options that say how to train, which `train`, `plot` and `experiment` share."""

import re

from click import BadParameter, Choice, FloatRange, IntRange, Option

from plakit.cli.data_options import option_group
from plakit.cli.help_sections import Section, under
from plakit.learn.algorithms import ALGORITHMS
from plakit.learn.parameters import AUTO_PASSES, CHOICES
from plakit.support.doors import flag
from plakit.text.phrases import listed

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
    auto = f"{AUTO_PASSES}, or no limit with {flag('max_updates')}"
    words = {None: "none", "auto": auto if name == "max_iter" else "at most 0.01"}
    users: dict[str, list[str]] = {}
    for algorithm in (each for each in ALGORITHMS.values() if name in each.defaults):
        value = algorithm.defaults[name]
        users.setdefault(words.get(value, str(value).removesuffix(".0")), []).append(algorithm.name)
    first, *rest = users
    others = "".join(f"; {value} for {listed(users[value])}" for value in rest)
    return f"  [default: {first}{others}]" if others or first != "none" else ""


def _option(name: str, text: str, kind: object = None, metavar: str = "") -> Option:
    kind = kind or Choice(CHOICES[name])
    flags = [flag(name), *_OTHER_SPELLINGS.get(name, [])]
    return Option(flags, type=kind, metavar=metavar or None, help=text + _defaults(name))


def _switch(name: str, text: str) -> Option:
    return Option([flag(name)], is_flag=True, default=None, help=text)


_COMMON = under(
    Section.TRAINING,
    algorithm=Option(
        ["--algorithm"],
        type=Choice(list(ALGORITHMS)),
        metavar="NAME",
        help="auto chooses the model that should predict new rows best. pla is the textbook "
        "perceptron. fewest searches for the fewest training errors. The others are pocket, "
        "averaged, kernel, adaline, passive-aggressive and winnow.  [default: auto, but pla "
        "in the commands steps and experiment]",
    ),
    max_iter=_option("max_iter", "Stop after N passes (epochs) over the rows.", _FROM_ONE, "N"),
    max_updates=_option("max_updates", "Stop after N updates.", _FROM_ZERO, "N"),
    eta0=_option("eta0", "The step (learning rate).", _ABOVE_ZERO, "STEP"),
    order=_option(
        "order",
        "The order in which rows are visited: cyclic (top to bottom), random-cycle (one random "
        "order for all passes), shuffle (a new order in each pass), random (each row is drawn at "
        "random) or first-mistake (back to the top after each update). Or list the rows of one "
        "pass, as in 3,1,2.",
        _order,
        "NAME|ROWS",
    ),
    class_weight=_option(
        "class_weight", "Make a rare class count as much as a common one.", Choice(["balanced"])
    ),
    multiclass=_option(
        "multiclass",
        "With more than two classes: learn each class against the rest (ovr), or all together.",
    ),
    random_state=_option("random_state", "The seed of all random choices.", _FROM_ZERO, "N"),
    n_jobs=_option("n_jobs", "The number of threads.  [default: all cores]", _FROM_ONE, "N"),
)
_TEXTBOOK = under(
    Section.TEXTBOOK,
    start=Option(
        ["--start"],
        multiple=True,
        callback=_start,
        metavar="W0,W1,...",
        help="Start from these weights. The first is the weight of x0. With more than two "
        "classes, give this option once for each class.",
    ),
    init=_option("init", "How to choose the starting weights, if --start is not given."),
    ties=_option("ties", "What a score of exactly 0 counts as: a mistake, class -1 or class +1."),
    fixed_intercept=_switch(
        "fixed_intercept", "Never change the weight of x0 (a fixed threshold)."
    ),
    repeat=_switch("repeat", "Update on the same row until it is right."),
    patience=_option(
        "patience",
        "Use random order, and stop after K * n right rows in succession, for n rows of data.",
        _ABOVE_ZERO,
        "K",
    ),
)
_RULE = under(
    Section.RULE,
    margin=_option("margin", "Update whenever y * score <= M.", _NUMBER_FROM_ZERO, "M"),
    batch=_switch("batch", "For pla and adaline: add up the updates of a pass, and make one."),
    decay=_option(
        "decay", "Make the step shrink: at visit t it is STEP / t^P.", _NUMBER_FROM_ZERO, "P"
    ),
    penalty=_option("penalty", "For pla and adaline: keep the weights small (regularisation)."),
    alpha=_option("alpha", "The strength of the penalty.", _NUMBER_FROM_ZERO, "A"),
    l1_ratio=_option("l1_ratio", "The share of l1 in elasticnet.", FloatRange(0, 1), "R"),
)
_ONE_ALGORITHM = under(
    Section.ONE_ALGORITHM,
    effort=_option("effort", "For fewest and auto: search K times as long.", _ABOVE_ZERO, "K"),
    kernel=_option("kernel", "For kernel: the kernel function."),
    degree=_option("degree", "For kernel: the degree of the poly kernel.", _FROM_ONE, "N"),
    gamma=_option(
        "gamma",
        "For kernel: the factor in the rbf and poly kernels. A larger one bends the boundary more.",
        _gamma,
        "scale|auto|G",
    ),
    coef0=_option("coef0", "For kernel: the constant in the poly kernel.", float, "NUMBER"),
    voting=_option(
        "voting", "For kernel: predict with the average of all weights, their vote, or the last."
    ),
    cache_size=_option("cache_size", "For kernel: memory for kernel values.", _ABOVE_ZERO, "MB"),
    variant=_option("variant", "For passive-aggressive: the basic rule, PA-I or PA-II."),
    C=_option("C", "For passive-aggressive I and II: a small C limits the step.", _ABOVE_ZERO, "C"),
    promotion=_option("promotion", "For winnow: the factor that raises a weight.", float, "F"),
    demotion=_option(
        "demotion", "For winnow: the factor that lowers a weight.  [default: 1/F]", float, "G"
    ),
    threshold=_option(
        "threshold",
        "For winnow: the weighted sum at which a row is +1.  [default: the number of features]",
        _ABOVE_ZERO,
        "T",
    ),
)
OPTIONS = _COMMON | _TEXTBOOK | _RULE | _ONE_ALGORITHM

# The command gets one argument, `training`: the options that were given, by their Python names.
training_options = option_group("training", **OPTIONS)
