"""The options that say how to train. `train` and `experiment` share them."""

from typing import Any

from click import Choice, FloatRange, IntRange, Option

from plakit.cli.data_options import option_group
from plakit.learn.settings import ALGORITHMS, CHOICES, TAKEN_BY
from plakit.support.errors import InputError

_ABOVE_ZERO = FloatRange(min=0, min_open=True)


def _gamma(text: str) -> float | str:
    return text if text in ("scale", "auto") else float(text)


def _choice(name: str, text: str) -> Option:
    return Option([f"--{name}"], type=Choice(CHOICES[name]), help=text)


# By the name of the setting.
_OPTIONS = {
    "algorithm": Option(["--algorithm"], type=Choice(ALGORITHMS), help="What to run."),
    "max_iter": Option(
        ["--max-passes"],
        type=IntRange(min=1),
        metavar="N",
        help="Budget of passes.  [default: 1000; averaged 10; kernel 20]",
    ),
    "max_updates": Option(
        ["--max-updates"],
        type=IntRange(min=0),
        metavar="N",
        help="Budget of updates.  [default: none; pocket 10000]",
    ),
    "order": _choice("order", "The order of visits."),
    "patience": Option(
        ["--patience"],
        type=_ABOVE_ZERO,
        metavar="K",
        help="With random order, stop after K * rows correct picks in a row.",
    ),
    "ties": _choice("ties", "What a score of 0 is.  [default: mistake]"),
    "eta0": Option(["--eta"], type=_ABOVE_ZERO, metavar="STEP", help="The step.  [default: 1]"),
    "repeat": Option(
        ["--repeat"], is_flag=True, default=None, help="Correct a row until it is right."
    ),
    "init": _choice("init", "The starting weights.  [default: zeros]"),
    "class_weight": Option(
        ["--class-weight"], type=Choice(["balanced"]), help="Let every class weigh the same."
    ),
    "margin": Option(
        ["--margin"], type=FloatRange(min=0), metavar="M", help="Update while y * score <= M."
    ),
    "multiclass": _choice("multiclass", "Each class against the rest, or all at once."),
    "effort": Option(
        ["--effort"], type=_ABOVE_ZERO, metavar="K", help="auto: search K times as long."
    ),
    "kernel": _choice("kernel", "kernel: which one.  [default: rbf]"),
    "degree": Option(["--degree"], type=IntRange(min=1), metavar="N", help="kernel: for poly."),
    "gamma": Option(["--gamma"], type=_gamma, metavar="scale|auto|G", help="kernel: as in SVC."),
    "coef0": Option(["--coef0"], type=float, help="kernel: the constant in poly."),
    "voting": _choice("voting", "kernel: which weights predict.  [default: average]"),
    "cache_size": Option(
        ["--cache-size"], type=_ABOVE_ZERO, metavar="MB", help="kernel: memory.  [default: 200]"
    ),
    "random_state": Option(
        ["--seed"], type=IntRange(min=0), metavar="N", help="Of every random choice.  [default: 0]"
    ),
    "n_jobs": Option(
        ["--jobs"], type=IntRange(min=1), metavar="N", help="Threads.  [default: every core]"
    ),
}

# The command gets one argument, `training`, for `given_settings`.
training_options = option_group("training", **_OPTIONS)


def given_settings(training: dict[str, Any], default: str) -> tuple[str, dict[str, Any]]:
    """The algorithm and its settings, with misuse told in terms of the options."""
    given = dict(training)
    algorithm = given.pop("algorithm", default)
    for name in given:
        if algorithm not in (takers := TAKEN_BY.get(name, ALGORITHMS)):
            raise InputError(f"{_OPTIONS[name].opts[0]} needs --algorithm {' or '.join(takers)}.")
    if "patience" in given:
        given.setdefault("order", "random")
    if "max_updates" in given and algorithm in ("auto", "pla"):
        given.setdefault("max_iter", None)  # the one budget that was named is the one that binds
    return algorithm, given
