"""An algorithm with checked values for its parameters."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from plakit.learn.algorithms import ALGORITHMS, Algorithm
from plakit.learn.parameters import AUTO_PASSES, COUNTERPARTS, LEGAL, AllParameters
from plakit.support.doors import option
from plakit.support.errors import InputError, UnknownOptionError
from plakit.text.phrases import listed


@dataclass(kw_only=True)
class Settings(AllParameters):
    """Make one with `Settings.of`, and change it only through `dataclasses.replace`."""

    algorithm: str
    class_weight: list[float] | Literal["balanced"] | None = None  # in the order of the classes
    random_state: int = 0

    @classmethod
    def of(cls, algorithm: str, classes: Sequence[object] = (), /, **given: Any) -> "Settings":
        """The algorithm's defaults with `given` laid over them. Class weights need `classes`."""
        if algorithm not in ALGORITHMS:
            raise InputError(f"algorithm must be one of {listed(ALGORITHMS)}, not {algorithm!r}.")
        defaults = ALGORITHMS[algorithm].defaults
        if isinstance(given.get("class_weight"), Mapping):
            given["class_weight"] = _by_class(given["class_weight"], classes)
        if (seed := given.get("random_state", 0)) is None or hasattr(seed, "bytes"):
            drawn = os.urandom(7) if seed is None else seed.bytes(7)  # from a NumPy generator
            given["random_state"] = int.from_bytes(drawn)
        if given.get("patience") is not None:
            given.setdefault("order", "random")
        for name in given.keys() & {"order", "start"}:
            given[name] = _as_lists(given[name])
        for name, value in given.items():
            if name not in defaults:
                raise unknown_parameter(name)
            wanted, is_legal = LEGAL[name]
            if not is_legal(value):
                raise InputError(f"{_named(name)} must be {wanted}, not {value!r}.")
            if hasattr(value, "item"):
                given[name] = value.item()  # NumPy's scalars, from parameter grids
        settings = cls(algorithm=algorithm, **defaults | given | ALGORITHMS[algorithm].fixed)
        settings._refuse_conflicts()
        return settings

    def _refuse_conflicts(self) -> None:
        if self.max_passes is None and (self.max_updates is None or self.averages):
            raise InputError("max_iter needs a number here, or the run might never end.")
        if self.patience is not None and self.order != "random":
            needed = option("order", "random")
            raise InputError(f"Patience counts random picks, so it needs {needed}.")
        if self.start is not None and self.init != "zeros":
            raise InputError(f"Give {_named('start')} or {option('init', self.init)}, not both.")
        if self.has_given_order and (self.traits.result == "search" or not self.traits.linear):
            raise InputError(
                f"{self.traits.title} cannot follow a list of rows in {_named('order')}. "
                f"Use {option('algorithm', 'pla')}."
            )

    @property
    def traits(self) -> Algorithm:
        return ALGORITHMS[self.algorithm]

    @property
    def max_passes(self) -> int | None:
        """Under "auto", a budget of updates that the user named is the one that binds."""
        if isinstance(self.max_iter, str):
            return AUTO_PASSES if self.max_updates is None else None
        return self.max_iter

    @property
    def has_own_budget(self) -> bool:
        """Whether a budget was named, by the user or as the algorithm's default."""
        return self.max_iter != "auto" or self.max_updates is not None

    @property
    def has_given_order(self) -> bool:
        """Whether `order` lists the rows of a pass."""
        return not isinstance(self.order, str)

    @property
    def x0(self) -> float:
        return float(self.intercept_scaling) if self.fit_intercept else 0.0

    def with_x0(self, x0: float) -> "Settings":
        return replace(self, fit_intercept=x0 != 0, intercept_scaling=x0 or 1.0)

    def with_x0_last(self) -> "Settings":
        """For rows in which x0 has become the last column, as it does under `scale="unit"`."""
        if self.start is None:
            return self
        many = isinstance(self.start[0], list)
        vectors: Any = self.start if many else [self.start]
        return replace(self, start=[[*w[1:], w[0]] for w in vectors])

    @property
    def averages(self) -> bool:
        return self.traits.result == "mean" and self.voting != "last"

    @property
    def is_textbook(self) -> bool:
        """Whether the updates are those that the bound (R / rho)^2 counts."""
        from_zero = self.init == "zeros" and (self.start is None or not np.any(self.start))
        plain = from_zero and not (self.margin or self.class_weight or self.fixed_intercept)
        return plain and self.traits.linear and self.traits.rules[0].additive

    def parameters(self) -> dict[str, Any]:
        """The settings that this algorithm takes, as `of` wants them."""
        return {name: getattr(self, name) for name in self.traits.defaults}


def unknown_parameter(name: str) -> UnknownOptionError:
    """It says which algorithms take the parameter, or what takes its place."""
    if takers := [option("algorithm", a.name) for a in ALGORITHMS.values() if name in a.defaults]:
        return UnknownOptionError(f"{_named(name)} needs {' or '.join(takers)}.")
    return UnknownOptionError(f"There is no parameter {name}. {COUNTERPARTS.get(name, '')}".strip())


def _named(name: str) -> str:
    return option(name).rstrip("=")


def _as_lists(value: Any) -> Any:
    """Arrays, tuples and ranges as lists of Python's numbers, which a model file can hold."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(map(_as_lists, value)) if isinstance(value, list | tuple | range) else value


def _by_class(weights: Mapping[object, float], classes: Sequence[object]) -> list[float]:
    strangers = [label for label in weights if label not in classes]
    if strangers and any(label not in weights for label in classes):
        raise InputError(f"class_weight names {strangers}, but the classes are {classes}.")
    return [float(weights.get(label, 1.0)) for label in classes]
