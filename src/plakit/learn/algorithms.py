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

AlgorithmName = Literal[
    "auto",
    "fewest",
    "pla",
    "pocket",
    "averaged",
    "kernel",
    "adaline",
    "passive-aggressive",
    "winnow",
]


@dataclass(frozen=True)
class Algorithm:
    """Its driver and rules are given by name, so that `pla --help` need not load NumPy."""

    name: AlgorithmName
    title: str  # as the subject of a sentence
    parameters: type[parameters.RunParameters]
    driver_name: str  # in `plakit.learn`
    # Where the model's weights come from: the run's last, their mean, the pocket, or a search.
    result: Literal["last", "mean", "pocket", "search"]
    # In `plakit.loops`: for one weight vector, and for many jointly if it can do that.
    rule_names: tuple[str, ...] = ("rules:Binary", "rules:Joint")
    linear: bool = True
    online: bool = False  # it can learn batch by batch
    must_converge: bool = False  # it has failed if a row is still wrong
    fixed: dict[str, Any] = field(default_factory=dict)  # settings that users cannot change
    # In words: the rows that it corrects, and its update for each `variant` or for any.
    corrects: str = ""
    formulas: dict[str, tuple[str, ...]] = field(default_factory=dict)
    cure: str = ""  # for a run that diverges or fails, where PLA's would not do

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
        return _rules(self.rule_names)

    @cached_property
    def scheduled_rules(self) -> tuple[type["Rule"], ...]:
        """Those for a falling step, a penalty or batches, which the additive rules do without."""
        additive = self.rules[0].additive
        return _rules(("descent:Scheduled", "descent:JointScheduled")) if additive else self.rules


def _rules(names: tuple[str, ...]) -> tuple[type["Rule"], ...]:
    return tuple(resolve_name(f"plakit.loops.{name}") for name in names)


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
    Algorithm(
        "adaline",
        "Adaline",
        parameters.AdalineParameters,
        "pla:fit_pla",
        "last",
        ("descent:Delta",),
        online=True,
        corrects="Every row makes an update, whether it is right or wrong.",
        formulas={"": ("w ← w + η·(y − score)·x",)},
    ),
    Algorithm(
        "passive-aggressive",
        "The passive-aggressive rule",
        parameters.PassiveAggressiveParameters,
        "pla:fit_pla",
        "last",
        ("online:Aggressive",),
        online=True,
        fixed={"margin": 1.0},
        cure="Its steps overshoot on short rows, and on rows that weigh more than 1. Use the "
        "variant I, or a smaller C.",
        corrects="A row is corrected when y·score < 1.",
        formulas={
            "": ("w ← w + τ·y·x",),
            "plain": ("τ = (1 − y·score) / |x|², where |x| counts x0",),
            "I": ("τ = min({C:g}, (1 − y·score) / |x|²), where |x| leaves out x0",),
            "II": ("τ = (1 − y·score) / (|x|² + 1 / (2·{C:g})), where |x| leaves out x0",),
        },
    ),
    Algorithm(
        "winnow",
        "Winnow",
        parameters.WinnowParameters,
        "pla:fit_pla",
        "last",
        ("online:Multiplicative",),
        online=True,
        must_converge=True,
        fixed={"init": "ones", "fixed_intercept": True},
        formulas={"": ("w ← w·{promotion:g}^x if y = +1", "w ← w·{demotion:g}^x if y = −1")},
        cure="Winnow's weights are never negative, and its threshold is fixed. Give it features of "
        "0 and 1, where 1 is evidence for the second class, or use another algorithm.",
    ),
]
ALGORITHMS: dict[str, Algorithm] = {algorithm.name: algorithm for algorithm in _TABLE}
