"""An algorithm with checked values for its parameters."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from plakit.learn.algorithms import ALGORITHMS, Algorithm
from plakit.learn.conflicts import refuse_conflicts
from plakit.learn.parameters import AUTO_PASSES, COUNTERPARTS, LEGAL, AllParameters
from plakit.support.doors import by_door, named, option
from plakit.support.errors import InputError, UnknownOptionError
from plakit.text.phrases import listed

if TYPE_CHECKING:
    from plakit.loops.rules import Rule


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
        traits = ALGORITHMS[algorithm]
        defaults = traits.defaults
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
            if value is not defaults[name]:
                given[name] = _plain(value)
                wanted, is_legal = LEGAL[name]
                if not is_legal(given[name]):
                    raise InputError(f"{named(name)} must be {wanted}, not {value!r}.")
        settings = cls(algorithm=algorithm, **defaults | given | traits.fixed)
        refuse_conflicts(settings)
        return settings

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached properties."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def traits(self) -> Algorithm:
        return ALGORITHMS[self.algorithm]

    @property
    def title(self) -> str:
        return f"Batch {self.traits.title}" if self.batch else self.traits.title

    @cached_property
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

    @cached_property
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

    @cached_property
    def averages(self) -> bool:
        return self.traits.result == "mean" and self.voting != "last"

    @property
    def penalties(self) -> tuple[float, float]:
        """The shares of alpha for the L2 and the L1 penalty."""
        if self.penalty is None:
            return 0.0, 0.0
        ratio = {"l2": 0.0, "l1": 1.0}.get(self.penalty, self.l1_ratio)
        return float((1 - ratio) * self.alpha), float(ratio * self.alpha)

    @property
    def is_penalised(self) -> bool:
        return bool(self.penalty and self.alpha)

    @cached_property
    def rules(self) -> tuple[type["Rule"], ...]:
        """For one weight vector, and for many jointly."""
        is_scheduled = self.batch or self.decay or self.is_penalised
        return self.traits.scheduled_rules if is_scheduled else self.traits.rules

    @cached_property
    def must_converge(self) -> bool:
        """Whether a run has failed if a row is still wrong. A penalty accepts some errors."""
        return self.traits.must_converge and not self.is_penalised

    @cached_property
    def can_cycle(self) -> bool:
        """Whether, in a fixed order, the same weights lead to the same updates again."""
        return not (self.decay or self.penalty)

    @property
    def starts_at_zero(self) -> bool:
        return self.init == "zeros" and self.start is None

    @property
    def is_textbook(self) -> bool:
        """Whether the updates are those that the bound (R / rho)^2 counts."""
        from_zero = self.init == "zeros" and (self.start is None or not np.any(self.start))
        plain = from_zero and not (self.margin or self.class_weight or self.fixed_intercept)
        return plain and self.traits.linear and self.rules[0].additive

    @cached_property
    def one_pass(self) -> "Settings":
        """The settings for one batch of a stream."""
        if not self.traits.online:
            raise InputError(f"{self.title} cannot learn batch by batch.")
        if self.order == "first-mistake":
            raise InputError(
                "A first-mistake pass ends at its first update, and would drop the batch."
            )
        if self.has_given_order:
            raise InputError(
                "partial_fit cannot follow a list of rows. Put the batch in that order."
            )
        if self.class_weight == "balanced":
            raise InputError(
                "class_weight 'balanced' is not supported for partial_fit: one batch does not show "
                "how common each class is. Give the weights as a dict."
            )
        return replace(self, max_iter=1)

    def parameters(self) -> dict[str, Any]:
        """The settings that this algorithm takes, as `of` wants them."""
        return {name: getattr(self, name) for name in self.traits.defaults}


def unknown_parameter(name: str) -> UnknownOptionError:
    """It says which algorithms take the parameter, or what takes its place."""
    if takers := [each.name for each in ALGORITHMS.values() if name in each.defaults]:
        others = [by_door(command=taker, python=repr(taker)) for taker in takers[1:]]
        choices = listed([option("algorithm", takers[0]), *others], last="or")
        return UnknownOptionError(f"{named(name)} needs {choices}.")
    return UnknownOptionError(f"There is no parameter {name}. {COUNTERPARTS.get(name, '')}".strip())


def _plain(value: Any) -> Any:
    """NumPy's values, tuples and ranges as numbers and lists that a model file can hold."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(map(_plain, value)) if isinstance(value, list | tuple | range) else value


def _by_class(weights: Mapping[object, float], classes: Sequence[object]) -> list[float]:
    strangers = [label for label in weights if label not in classes]
    if strangers and any(label not in weights for label in classes):
        raise InputError(f"class_weight names {strangers}, but the classes are {classes}.")
    return [float(weights.get(label, 1.0)) for label in classes]
