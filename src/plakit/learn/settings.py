"""Every training setting: its default, its legal values, and the algorithms that take it."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from numbers import Integral, Real
from typing import Any

from plakit.support.errors import InputError
from plakit.text.phrases import listed

ALGORITHMS = ("auto", "pla", "pocket", "averaged", "kernel")
CHOICES = {
    "order": ("cyclic", "random-cycle", "shuffle", "random", "first-mistake"),
    "ties": ("mistake", "negative", "positive"),
    "init": ("zeros", "least-squares"),
    "multiclass": ("ovr", "joint"),
    "kernel": ("linear", "poly", "rbf"),
    "voting": ("average", "vote", "last"),
}

# Defaults that differ from PLA's.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "pocket": {"order": "random", "max_iter": None, "max_updates": 10_000},
    "averaged": {"order": "shuffle", "max_iter": 10},
    # One joint run keeps about 40% fewer support rows than a run for each class.
    "kernel": {"order": "shuffle", "max_iter": 20, "multiclass": "joint"},
}

# Settings that only some algorithms take.
TAKEN_BY = {
    "init": ("auto", "pla", "pocket", "averaged"),
    "margin": ("pla", "averaged"),
    "multiclass": ("pla", "averaged", "kernel"),
    "effort": ("auto",),
    **dict.fromkeys(["kernel", "degree", "gamma", "coef0", "voting", "cache_size"], ("kernel",)),
}


@dataclass(frozen=True)
class Settings:
    """Make one with `Settings.of`. The estimators' docstrings say what each field means."""

    algorithm: str = "pla"
    max_iter: int | None = 1000
    max_updates: int | None = None
    order: str = "cyclic"
    patience: float | None = None
    ties: str = "mistake"
    eta0: float = 1.0
    fit_intercept: bool = True
    intercept_scaling: float = 1.0
    repeat: bool = False
    init: str = "zeros"
    margin: float = 0.0
    multiclass: str = "ovr"
    effort: float = 1.0
    kernel: str = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    voting: str = "average"
    cache_size: float = 200
    class_weight: str | list[float] | None = None  # "balanced", or a weight for each class
    trace: bool = False
    random_state: int = 0
    n_jobs: int | None = None

    @classmethod
    def of(cls, algorithm: str = "pla", **given: Any) -> "Settings":
        """The algorithm's defaults with `given` laid over them, checked."""
        if algorithm not in ALGORITHMS:
            raise InputError(f"algorithm must be one of {listed(ALGORITHMS)}, not {algorithm!r}.")
        for name, value in given.items():
            if name not in _LEGAL or algorithm not in TAKEN_BY.get(name, ALGORITHMS):
                raise InputError(f"{name} is not a setting of the {algorithm} algorithm.")
            wanted, is_legal = _LEGAL[name]
            if not is_legal(value):
                raise InputError(f"{name} must be {wanted}, not {value!r}.")
            if hasattr(value, "item"):
                given[name] = value.item()  # NumPy's scalars, from parameter grids
        settings = cls(algorithm, **{**_DEFAULTS.get(algorithm, {}), **given})
        if settings.max_iter is None and (settings.max_updates is None or settings.averages):
            raise InputError("max_iter needs a number here, or the run might never end.")
        if settings.patience is not None and settings.order != "random":
            raise InputError("patience counts random picks, so it needs the order 'random'.")
        return settings

    @classmethod
    def from_python(cls, algorithm: str, classes: list[Any], given: dict[str, Any]) -> "Settings":
        """`of`, for class weights by label and for scikit-learn's kinds of `random_state`."""
        weights, seed = given.get("class_weight"), given.get("random_state", 0)
        if isinstance(weights, dict):
            strangers = [label for label in weights if label not in classes]
            if strangers and any(label not in weights for label in classes):
                raise InputError(f"class_weight names {strangers}, but the classes are {classes}.")
            weights = [float(weights.get(label, 1.0)) for label in classes]
        if seed is None or hasattr(seed, "bytes"):  # a NumPy generator of either kind
            seed = int.from_bytes(os.urandom(7) if seed is None else seed.bytes(7))
        return cls.of(algorithm, **given | {"class_weight": weights, "random_state": seed})

    @property
    def x0(self) -> float:
        return float(self.intercept_scaling) if self.fit_intercept else 0.0

    @property
    def averages(self) -> bool:
        return self.algorithm == "averaged" or (
            self.algorithm == "kernel" and self.voting != "last"
        )

    @property
    def is_textbook(self) -> bool:
        """Whether the updates are those that the bound (R / rho)^2 counts."""
        plain = self.init == "zeros" and not self.margin and not self.class_weight
        return plain and self.algorithm != "kernel"

    def parameters(self) -> dict[str, Any]:
        """The settings that this algorithm takes, as `of` wants them."""
        return {name: getattr(self, name) for name in parameter_names(self.algorithm)}


@cache
def parameter_names(algorithm: str) -> tuple[str, ...]:
    names = (field.name for field in fields(Settings)[1:])
    return tuple(name for name in names if algorithm in TAKEN_BY.get(name, ALGORITHMS))


_Legal = tuple[str, Callable[[Any], bool]]


def _number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _whole(least: int) -> _Legal:
    return f"a whole number from {least}", lambda v: isinstance(v, Integral) and int(v) >= least


def _or_none(legal: _Legal) -> _Legal:
    return f"{legal[0]}, or None", lambda v: v is None or legal[1](v)


def _one_of(choices: tuple[str, ...]) -> _Legal:
    return f"one of {', '.join(map(repr, choices))}", lambda v: isinstance(v, str) and v in choices


def _class_weights(value: Any) -> bool:
    if isinstance(value, list):
        return all(_number(weight) and weight >= 0 for weight in value)
    return value is None or (isinstance(value, str) and value == "balanced")


_POSITIVE: _Legal = ("a number above 0", lambda v: _number(v) and v > 0)
_FINITE: _Legal = ("a finite number", _number)
_FLAG: _Legal = ("True or False", lambda v: v in (True, False))
_LEGAL: dict[str, _Legal] = {
    **{name: _one_of(choices) for name, choices in CHOICES.items()},
    **dict.fromkeys(["fit_intercept", "repeat", "trace"], _FLAG),
    **dict.fromkeys(["eta0", "effort", "cache_size"], _POSITIVE),
    **dict.fromkeys(["intercept_scaling", "coef0"], _FINITE),
    "max_iter": _or_none(_whole(1)),
    "max_updates": _or_none(_whole(0)),
    "patience": _or_none(_POSITIVE),
    "margin": ("a number from 0", lambda v: _number(v) and v >= 0),
    "degree": _whole(1),
    "gamma": (
        "'scale', 'auto' or a number above 0",
        lambda v: v in ("scale", "auto") or _POSITIVE[1](v),
    ),
    "class_weight": ("'balanced', None, or weights from 0 by class", _class_weights),
    "random_state": _whole(0),
    "n_jobs": _or_none(
        ("a whole number other than 0", lambda v: isinstance(v, Integral) and v != 0)
    ),
}
