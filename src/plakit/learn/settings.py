"""An algorithm with checked values for its parameters."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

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
        for name, value in given.items():
            if name not in defaults:
                raise unknown_parameter(name)
            wanted, is_legal = LEGAL[name]
            if not is_legal(value):
                raise InputError(f"{option(name).rstrip('=')} must be {wanted}, not {value!r}.")
            if hasattr(value, "item"):
                given[name] = value.item()  # NumPy's scalars, from parameter grids
        settings = cls(algorithm=algorithm, **defaults | given | ALGORITHMS[algorithm].fixed)
        if settings.max_passes is None and (settings.max_updates is None or settings.averages):
            raise InputError("max_iter needs a number here, or the run might never end.")
        if settings.patience is not None and settings.order != "random":
            needed = option("order", "random")
            raise InputError(f"Patience counts random picks, so it needs {needed}.")
        return settings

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
    def x0(self) -> float:
        return float(self.intercept_scaling) if self.fit_intercept else 0.0

    def with_x0(self, x0: float) -> "Settings":
        return replace(self, fit_intercept=x0 != 0, intercept_scaling=x0 or 1.0)

    @property
    def averages(self) -> bool:
        return self.traits.result == "mean" and self.voting != "last"

    @property
    def is_textbook(self) -> bool:
        """Whether the updates are those that the bound (R / rho)^2 counts."""
        plain = self.init == "zeros" and not self.margin and not self.class_weight
        return plain and self.traits.linear and self.traits.rules[0].additive

    def parameters(self) -> dict[str, Any]:
        """The settings that this algorithm takes, as `of` wants them."""
        return {name: getattr(self, name) for name in self.traits.defaults}


def unknown_parameter(name: str) -> UnknownOptionError:
    """It says which algorithms take the parameter, or what takes its place."""
    if takers := [option("algorithm", a.name) for a in ALGORITHMS.values() if name in a.defaults]:
        return UnknownOptionError(f"{option(name).rstrip('=')} needs {' or '.join(takers)}.")
    return UnknownOptionError(f"There is no parameter {name}. {COUNTERPARTS.get(name, '')}".strip())


def _by_class(weights: Mapping[object, float], classes: Sequence[object]) -> list[float]:
    strangers = [label for label in weights if label not in classes]
    if strangers and any(label not in weights for label in classes):
        raise InputError(f"class_weight names {strangers}, but the classes are {classes}.")
    return [float(weights.get(label, 1.0)) for label in classes]
