"""Every training parameter: its type, its default and its legal values.

The estimators inherit these classes, and the command line reads its defaults from them.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, get_args

if TYPE_CHECKING:
    from numpy.random import Generator, RandomState

Order = Literal["cyclic", "random-cycle", "shuffle", "random", "first-mistake"]
Ties = Literal["mistake", "negative", "positive"]
Init = Literal["zeros", "random", "least-squares"]
Multiclass = Literal["ovr", "joint"]
KernelName = Literal["linear", "poly", "rbf"]
Voting = Literal["average", "vote", "last"]
Penalty = Literal["l2", "l1", "elasticnet"]
Variant = Literal["plain", "I", "II"]
Passes = int | Literal["auto"] | None
Weights = Sequence[float] | Sequence[Sequence[float]]
ClassWeight = Mapping[Any, float] | Sequence[float] | Literal["balanced"] | None

AUTO_PASSES = 1000  # what max_iter="auto" allows, unless max_updates is the budget


@dataclass(kw_only=True, eq=False, repr=False)
class RunParameters:
    """Those of every algorithm. `Perceptron` explains each."""

    max_iter: Passes = "auto"
    max_updates: int | None = None
    order: Order | Sequence[int] = "cyclic"
    ties: Ties = "mistake"
    fit_intercept: bool = True
    intercept_scaling: float = 1.0
    class_weight: ClassWeight = None
    trace: bool = False
    random_state: "int | Generator | RandomState | None" = 0
    n_jobs: int | None = None
    verbose: bool | int = False


@dataclass(kw_only=True, eq=False, repr=False)
class UpdateParameters(RunParameters):
    """Those of the algorithms that make PLA's update."""

    eta0: float = 1.0
    patience: float | None = None
    repeat: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class StartParameters(RunParameters):
    start: Weights | None = None
    warm_start: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class LinearParameters(StartParameters):
    init: Init = "zeros"


@dataclass(kw_only=True, eq=False, repr=False)
class DescentParameters(LinearParameters):
    fixed_intercept: bool = False
    batch: bool = False
    decay: float = 0.0
    penalty: Penalty | None = None
    alpha: float = 0.0001
    l1_ratio: float = 0.15


@dataclass(kw_only=True, eq=False, repr=False)
class PlaParameters(DescentParameters, UpdateParameters):
    margin: float = 0.0
    multiclass: Multiclass = "ovr"


@dataclass(kw_only=True, eq=False, repr=False)
class AveragedParameters(LinearParameters, UpdateParameters):
    max_iter: Passes = 10
    order: Order | Sequence[int] = "shuffle"
    fixed_intercept: bool = False
    decay: float = 0.0
    margin: float = 0.0
    multiclass: Multiclass = "ovr"


@dataclass(kw_only=True, eq=False, repr=False)
class PocketParameters(LinearParameters, UpdateParameters):
    max_iter: Passes = None
    max_updates: int | None = 10_000
    order: Order | Sequence[int] = "random"
    fixed_intercept: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class AutoParameters(LinearParameters, UpdateParameters):
    effort: float = 1.0


@dataclass(kw_only=True, eq=False, repr=False)
class FewestParameters(AutoParameters):
    multiclass: Multiclass = "joint"


@dataclass(kw_only=True, eq=False, repr=False)
class KernelParameters(UpdateParameters):
    max_iter: Passes = 20
    order: Order | Sequence[int] = "shuffle"
    multiclass: Multiclass = "joint"  # it keeps about 40% fewer support rows than "ovr"
    kernel: KernelName = "rbf"
    degree: int = 3
    gamma: float | Literal["scale", "auto"] = "scale"
    coef0: float = 0.0
    voting: Voting = "average"
    cache_size: float = 200


@dataclass(kw_only=True, eq=False, repr=False)
class AdalineParameters(DescentParameters):
    max_iter: Passes = 50
    eta0: float | Literal["auto"] = "auto"


@dataclass(kw_only=True, eq=False, repr=False)
class PassiveAggressiveParameters(LinearParameters):
    max_iter: Passes = 50
    variant: Variant = "I"
    C: float = 1.0


@dataclass(kw_only=True, eq=False, repr=False)
class WinnowParameters(StartParameters):
    max_iter: Passes = 100
    ties: Ties = "positive"
    promotion: float = 2.0
    demotion: float | None = None
    threshold: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class AllParameters(
    PlaParameters, AutoParameters, KernelParameters, PassiveAggressiveParameters, WinnowParameters
):
    """One that an algorithm does not take keeps the default of the first class that has it."""


CHOICES: dict[str, tuple[str, ...]] = {
    "order": get_args(Order),
    "ties": get_args(Ties),
    "init": get_args(Init),
    "multiclass": get_args(Multiclass),
    "kernel": get_args(KernelName),
    "voting": get_args(Voting),
    "penalty": get_args(Penalty),
    "variant": get_args(Variant),
}

# What a value must be, in words and as a test.
_Legal = tuple[str, Callable[[Any], bool]]


def _number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _whole(least: int) -> _Legal:
    return f"a whole number from {least}", lambda v: isinstance(v, Integral) and int(v) >= least


def _one_of(*choices: str | None) -> _Legal:
    return ", ".join(map(repr, choices)), lambda v: isinstance(v, str | None) and v in choices


def _either(first: _Legal, *choices: str | None) -> _Legal:
    words, is_choice = _one_of(*choices)
    return f"{first[0]}, or {words}", lambda v: is_choice(v) or first[1](v)


def _list_of(is_legal: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda v: isinstance(v, list) and len(v) > 0 and all(map(is_legal, v))


_POSITIVE: _Legal = ("a number above 0", lambda v: _number(v) and v > 0)
_FROM_ZERO: _Legal = ("a number from 0", lambda v: _number(v) and v >= 0)
_BY_CLASS: _Legal = ("weights from 0 by class", _list_of(_FROM_ZERO[1]))
_WEIGHTS: _Legal = (
    "a list of finite numbers, or such a list for each class",
    lambda v: _list_of(_number)(v) or _list_of(_list_of(_number))(v),
)
_ORDER: _Legal = (
    f"one of {_one_of(*CHOICES['order'])[0]}, or a list of rows counted from 0",
    lambda v: v in CHOICES["order"] or _list_of(_whole(0)[1])(v),
)
_THREADS: _Legal = ("a whole number other than 0", lambda v: isinstance(v, Integral) and v != 0)
_FLAG: _Legal = ("True or False", lambda v: v in (True, False))
LEGAL: dict[str, _Legal] = {
    **{name: ("one of " + _one_of(*each)[0], _one_of(*each)[1]) for name, each in CHOICES.items()},
    **dict.fromkeys(["fit_intercept", "fixed_intercept", "batch", "repeat", "trace"], _FLAG),
    **dict.fromkeys(["C", "effort", "cache_size"], _POSITIVE),
    **dict.fromkeys(["margin", "decay", "alpha"], _FROM_ZERO),
    **dict.fromkeys(["intercept_scaling", "coef0"], ("a finite number", _number)),
    "order": _ORDER,
    "start": _either(_WEIGHTS, None),
    "max_iter": _either(_whole(1), "auto", None),
    "max_updates": _either(_whole(0), None),
    "patience": _either(_POSITIVE, None),
    "eta0": (_POSITIVE[0], _either(_POSITIVE, "auto")[1]),
    "penalty": _one_of(*CHOICES["penalty"], None),
    "l1_ratio": ("a number from 0 to 1", lambda v: _number(v) and 0 <= v <= 1),
    "promotion": ("a number above 1", lambda v: _number(v) and v > 1),
    "demotion": _either(
        ("a number from 0, and below 1", lambda v: _number(v) and 0 <= v < 1), None
    ),
    "threshold": _either(_POSITIVE, None),
    "degree": _whole(1),
    "gamma": _either(_POSITIVE, "scale", "auto"),
    "class_weight": _either(_BY_CLASS, "balanced", None),
    "random_state": _whole(0),
    "n_jobs": _either(_THREADS, None),
}

# What to use in place of other libraries' parameters, and of the command line's spellings.
COUNTERPARTS = {
    **dict.fromkeys(
        ["tol", "n_iter_no_change"],
        "A run stops when every row is right, or at max_iter or max_updates.",
    ),
    **dict.fromkeys(
        ["early_stopping", "validation_fraction"],
        "Use the averaged perceptron, or choose max_iter by cross-validation.",
    ),
    **dict.fromkeys(["max_passes", "epochs", "n_iter"], "Use max_iter."),
    **dict.fromkeys(["eta", "learning_rate"], "Use eta0."),
    "shuffle": "Use order='shuffle' or order='cyclic'.",
    "average": "Use the averaged perceptron.",
    "power_t": "Use decay.",
    "minibatches": "Use batch=True for one batch a pass, or partial_fit for smaller ones.",
    "loss": "PassiveAggressive has variant='I' for the hinge, and variant='II' for its square.",
    "seed": "Use random_state.",
    "jobs": "Use n_jobs.",
}
