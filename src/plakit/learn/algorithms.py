"""The table of algorithms. Other code asks it what holds of one, and never tests a name."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from plakit.learn import parameters

if TYPE_CHECKING:
    from plakit.learn.backends import Backend
    from plakit.learn.fit import Fit
    from plakit.learn.settings import Settings
    from plakit.learn.start import Start
    from plakit.loops.rules import Rule

AlgorithmName = Literal["auto", "fewest", "pla", "pocket", "averaged", "kernel"]


@dataclass(frozen=True)
class Algorithm:
    """Its driver and rules are given by name, so that `pla --help` need not load NumPy."""

    name: AlgorithmName
    title: str  # as the subject of a sentence
    parameters: type[parameters.RunParameters]
    driver_name: str  # in `plakit.learn`
    # Where the model's weights come from: the run's last, their mean, the pocket, or a search.
    result: Literal["last", "mean", "pocket", "search"]
    rule_names: tuple[str, str] = ("Binary", "Joint")  # in `plakit.loops.rules`
    linear: bool = True
    online: bool = False  # it can learn batch by batch
    must_converge: bool = False  # it has failed if a row is still wrong
    fixed: dict[str, Any] = field(default_factory=dict)  # settings that users cannot change

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Of the parameters that it takes, less those that only steer an estimator."""
        own = {each.name: each.default for each in fields(self.parameters)}
        return {name: value for name, value in own.items() if name in parameters.LEGAL}

    @cached_property
    def driver(self) -> Callable[["Backend", "Settings", "Start"], "Fit"]:
        return resolve_name(f"plakit.learn.{self.driver_name}")

    @cached_property
    def rules(self) -> tuple[type["Rule"], ...]:
        """For one weight vector, and for many jointly."""
        return tuple(resolve_name(f"plakit.loops.rules:{name}") for name in self.rule_names)


_TABLE = [
    Algorithm(
        "auto",
        "Auto",
        parameters.AutoParameters,
        "auto:fit_auto",
        "search",
        fixed={"multiclass": "joint"},
    ),
    Algorithm(
        "fewest",
        "The search for the fewest errors",
        parameters.FewestParameters,
        "fewest_errors:fit_fewest",
        "search",
    ),
    Algorithm(
        "pla",
        "PLA",
        parameters.PlaParameters,
        "pla:fit_pla",
        "last",
        online=True,
        must_converge=True,
    ),
    Algorithm("pocket", "Pocket", parameters.PocketParameters, "pocket:fit_pocket", "pocket"),
    Algorithm(
        "averaged",
        "The averaged perceptron",
        parameters.AveragedParameters,
        "pla:fit_pla",
        "mean",
        online=True,
    ),
    Algorithm(
        "kernel",
        "The kernel perceptron",
        parameters.KernelParameters,
        "kernel:fit_kernel",
        "mean",
        linear=False,
    ),
]
ALGORITHMS: dict[str, Algorithm] = {algorithm.name: algorithm for algorithm in _TABLE}
