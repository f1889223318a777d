"""What training returns. Each kind of result has a class of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np

from plakit.core.trace import Trace
from plakit.learn.calibration import Calibration
from plakit.learn.hyperplanes import Linear
from plakit.learn.kernel_machine import KernelMachine
from plakit.learn.start import State

if TYPE_CHECKING:
    from plakit.separability.decision import Decision

StopReason = Literal[
    "converged",
    "max_iter",
    "max_updates",
    "patience",
    "stuck",
    "order",
    "diverged",
    "separator",
    "search",
    "margin",
    "interrupted",
]
Chosen = Literal["pla", "margin", "fewest"]
Grounds = Literal["held-out rows", "no separator", "no folds"]
Classifier = Linear | KernelMachine


class CostCurve(NamedTuple):
    """How a run of Adaline went."""

    costs: list[float]  # of each pass
    step: float  # which the run may have chosen
    safe_step: float | None  # if it diverged


@dataclass(slots=True)
class Fit:
    classifier: Classifier
    stop_reason: StopReason
    n_updates: int
    n_passes: int
    n_errors: int
    traces: Sequence[Trace] = ()  # one for each run, if they were asked for

    @property
    def converged(self) -> bool:
        return self.n_errors == 0

    @property
    def plane(self) -> Linear:
        assert isinstance(self.classifier, Linear)
        return self.classifier

    @property
    def runs(self) -> Sequence["Fit"]:
        """The result of each run that this one is made of."""
        return [self]

    @property
    def cost_curves(self) -> list[CostCurve]:
        return [run.descent for run in self.runs if isinstance(run, ResumableFit) and run.descent]

    @property
    def step(self) -> float:
        """For Adaline, the step of its first run."""
        return self.cost_curves[0].step

    @property
    def costs(self) -> np.ndarray:
        """For Adaline, half the squared errors of each pass, summed over the runs. Else empty."""
        curves = [curve.costs for curve in self.cost_curves]
        return np.array([*map(sum, zip_longest(*curves, fillvalue=0.0))], float)

    def repeats_itself(self) -> bool:
        """Whether its weights were seen to go round a cycle, so that it can never converge."""
        unfinished = [run for run in self.runs if not run.converged] or [self]
        return all(isinstance(run, ResumableFit) and run.cycles for run in unfinished)

    def without_data(self) -> "Fit":
        """With no reference to the training rows, for keeping or for sending."""
        return self


@dataclass(slots=True)
class ResumableFit(Fit):
    """Of an algorithm that learns batch by batch, and can go on exactly from `states`."""

    states: Sequence[State] = ()  # one for each run
    cycles: bool = False
    descent: CostCurve | None = None
    places: np.ndarray | None = None  # if the states are still narrow: see `learn.wide`


@dataclass(slots=True, kw_only=True)
class PocketFit(Fit):
    last: Linear  # PLA's own final weights


@dataclass(slots=True, kw_only=True)
class DecidedFit(Fit):
    """With what is known of separability: for many classes, by one weight vector each."""

    separable: bool | None  # None if that was not decided
    start_errors: int = 0  # those of the weights from which a search started
    lower_bound: float = 0  # proved: the errors of no weights weigh less
    optimal: bool = False  # whether a search has reached that bound
    is_widest: bool = True  # for a separator: whether no wider one can exist
    decision: "Decision | None" = field(default=None, repr=False)  # it refers to the rows

    @classmethod
    def of(cls, fit: Fit, **more: Any) -> Self:
        shared = (each.name for each in fields(cls) if hasattr(fit, each.name))
        return cls(**{name: getattr(fit, name) for name in shared} | more)

    def without_data(self) -> Self:
        return replace(self, decision=None)


class Choice(NamedTuple):
    """What `auto` chose and why, and what held-out rows said of it."""

    chosen: Chosen
    grounds: Grounds
    cv_error: float | None  # the share of new rows that it should get wrong
    held_out_rows: int
    calibration: Calibration


@dataclass(slots=True, kw_only=True)
class AutoFit(DecidedFit):
    """Its updates, passes and trace are those of PLA's attempt, whatever was chosen."""

    choice: Choice


@dataclass(slots=True, kw_only=True)
class OneVsRestFit(Fit):
    parts: Sequence[Fit]  # one for each class

    @classmethod
    def of(cls, parts: Sequence[Fit], classifier: Classifier, n_errors: int) -> "OneVsRestFit":
        reasons = [part.stop_reason for part in parts]
        unfinished = [reason for reason in reasons if reason != "converged"] or reasons
        return cls(
            classifier,
            next((r for r in reasons if r in ("interrupted", "diverged")), unfinished[0]),
            sum(part.n_updates for part in parts),
            max(part.n_passes for part in parts),
            n_errors,
            [trace for part in parts for trace in part.traces],
            parts=parts,
        )

    @property
    def runs(self) -> Sequence[Fit]:
        return self.parts

    def without_data(self) -> "OneVsRestFit":
        return replace(self, parts=[part.without_data() for part in self.parts])


def states_of(fit: Fit) -> list[State]:
    """Empty unless its runs can go on exactly."""
    if not isinstance(fit, ResumableFit):
        return [state for run in fit.runs if run is not fit for state in states_of(run)]
    if fit.places is None:
        return list(fit.states)
    return [state.widened(fit.places, fit.plane.coef.shape[1]) for state in fit.states]


def denies_separator(fit: Fit) -> bool:
    """Whether it says that no float64 weights get every row right, which rounded data can undo."""
    asked = (run for run in fit.runs if isinstance(run, DecidedFit))
    return any(run.separable is not None and not run.converged for run in asked)


def withdraw_verdict(fit: Fit) -> bool:
    """Forget whether the data is separable. False if the classifier rests on that answer."""
    for run in (fit, *fit.runs):
        if isinstance(run, DecidedFit):
            run.separable = run.decision = None
            run.lower_bound, run.optimal = 0, False
    return isinstance(fit, AutoFit) and fit.choice.grounds != "no folds"


def proved_minimum(fit: Fit) -> tuple[float, bool]:
    """A weight of errors that no linear weights get below, and whether the fit is down to it."""
    if fit.converged or not isinstance(fit, DecidedFit):
        return 0, fit.converged
    return int(fit.lower_bound) if fit.lower_bound % 1 == 0 else fit.lower_bound, fit.optimal


def separable(fit: Fit) -> bool | None:
    """What a fit shows: whether linear weights exist that get every row right."""
    if isinstance(fit, DecidedFit):
        return fit.separable
    return True if fit.converged and isinstance(fit.classifier, Linear) else None
