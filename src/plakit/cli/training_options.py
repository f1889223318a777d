"""The options that say how to train, which `train`, `plot` and `experiment` share."""

from click import Choice, FloatRange, IntRange, Option

from plakit.cli.data_options import option_group
from plakit.learn.algorithms import ALGORITHMS
from plakit.learn.parameters import AUTO_PASSES, CHOICES
from plakit.support.doors import flag

_ABOVE_ZERO, _FROM_ONE, _FROM_ZERO = FloatRange(min=0, min_open=True), IntRange(1), IntRange(0)


def _gamma(text: str) -> float | str:
    return text if text in ("scale", "auto") else float(text)


def _defaults(name: str) -> str:
    """The first algorithm's default, and those that differ from it."""
    words = {None: "none", "auto": f"{AUTO_PASSES}, or none with {flag('max_updates')}"}
    each = {a.name: a.defaults[name] for a in ALGORITHMS.values() if name in a.defaults}
    shown = {key: words.get(value, str(value)) for key, value in each.items()}
    first = next(iter(shown.values()))
    others = "".join(f"; {key} {value}" for key, value in shown.items() if value != first)
    return f"  [default: {first}{others}]" if others or first != "none" else ""


def _option(name: str, text: str, kind: object = None, metavar: str = "") -> Option:
    kind = kind or Choice(CHOICES[name])
    return Option([flag(name)], type=kind, metavar=metavar or None, help=text + _defaults(name))


OPTIONS = dict(  # noqa: C408
    algorithm=Option(["--algorithm"], type=Choice(list(ALGORITHMS)), help="What to run."),
    max_iter=_option("max_iter", "The budget of passes (epochs).", _FROM_ONE, "N"),
    max_updates=_option("max_updates", "The budget of updates.", _FROM_ZERO, "N"),
    order=_option("order", "The order of visits."),
    patience=_option(
        "patience", "In random order, stop after K * rows correct picks in a row.", _ABOVE_ZERO, "K"
    ),
    ties=_option("ties", "What a score of 0 is."),
    eta0=_option("eta0", "The step (learning rate).", _ABOVE_ZERO, "STEP"),
    repeat=Option(
        ["--repeat"], is_flag=True, default=None, help="Correct a row until it is right."
    ),
    init=_option("init", "The starting weights."),
    class_weight=_option("class_weight", "Let every class weigh the same.", Choice(["balanced"])),
    margin=_option("margin", "Update while y * score <= M.", FloatRange(min=0), "M"),
    multiclass=_option("multiclass", "Each class against the rest, or all at once."),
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
