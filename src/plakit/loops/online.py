"""Two rules with no step to tune: passive-aggressive and Winnow."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plakit.loops.descent import estimate_error
from plakit.loops.rows import column_at, row_span, value_at
from plakit.loops.rules import (
    ALREADY_RIGHT,
    OVERFLOWED,
    RIGHT,
    WRONG,
    Rule,
    add_update,
    define,
    fixed_step,
    judge_binary,
    row_weight,
)
from plakit.loops.storage import Storage, estimate_dot, prefetch_row
from plakit.support.errors import InputError

if TYPE_CHECKING:
    from plakit.learn.settings import Settings
    from plakit.learn.start import State

_STEP, _REACH = range(2)  # places in `figures`. The second is at least the size of any weight
_LARGEST_SCORE = 1e15  # beside a larger one the margin is lost in rounding: the run has diverged


def _heaviest(rule: Rule) -> float:
    """The largest row weight. A rule that would diverge on one above 1 divides them by it."""
    return float(rule.row_weights.max(initial=1))


class Aggression(NamedTuple):
    """A step is min(cap, loss / (|x|^2 + padding)) * row weight / unit."""

    cap: float
    padding: float
    unit: float
    figures: np.ndarray


class Aggressive(Rule):
    """The shortest move that gives a row the margin (Crammer and others, JMLR 2006)."""

    def prepared(self, settings: "Settings", start: "State") -> Rule:
        # Variants I and II leave x0 out of |x|, as scikit-learn does. Nothing limits the plain
        # rule's step, so it would diverge if it did the same.
        shape = {
            "plain": (math.inf, self.x0**2, _heaviest(self)),
            "I": (float(settings.C), 0.0, 1.0),
            "II": (math.inf, 0.5 / settings.C, 1.0),
        }[settings.variant]
        return self._replace(own=Aggression(*shape, np.array([0, abs(self.weights).max()])))


def _judge_aggressive(rule: Rule, rows: Storage, i: int, coming: int, bound: float) -> int:
    w, label, own = rule.weights[0], rule.labels[np.uint64(i)], rule.own
    intercept = w[np.uint64(len(w) - 1)] * rule.x0
    bound = estimate_error(rule, rows, own.figures[_REACH])
    if bound > 0:
        if label * (estimate_dot(rows, i, w, coming) + intercept) > rule.margin + bound:
            return RIGHT
    elif coming != i:
        prefetch_row(rows, coming)
    dot = square = 0 * intercept  # one loop makes both sums in the time of one
    start, stop = row_span(rows, i)
    for k in range(start, stop):
        value = value_at(rows, i, k)
        dot += w[column_at(rows, k)] * value
        square += value * value
    lead = label * (dot + intercept)
    if label and not (abs(lead) < _LARGEST_SCORE and square < np.inf):
        return OVERFLOWED
    if lead >= rule.margin or not label:
        return RIGHT
    square += own.padding
    own.figures[_STEP] = min(own.cap, (rule.margin - lead) / square) if square else square
    return ALREADY_RIGHT if lead > 0 or (lead == 0 and label == rule.tie_winner) else WRONG


def _aggressive_step(rule: Rule, rows: Storage, i: int, time: int) -> float:
    return rule.own.figures[_STEP] * (row_weight(rule, i) / rule.own.unit)


def _move_aggressive(rule: Rule, rows: Storage, i: int, rival: int, step: float, time: int) -> None:
    add_update(rule, rows, i, 0, step * rule.labels[np.uint64(i)], time)
    rule.own.figures[_REACH] += step * rule.extent


define(Aggressive, _judge_aggressive, _aggressive_step, _move_aggressive)


class WinnowFactors(NamedTuple):
    promotion: float
    demotion: float  # negative to divide by `promotion`, which is exact where 1 / promotion is not


class Multiplicative(Rule):
    """Littlestone's Winnow. The weight of x0 is held, as the threshold."""

    def prepared(self, settings: "Settings", start: "State") -> Rule:
        if self.weights[:, :-1].min() < 0:
            raise InputError("Winnow multiplies its weights, so none can start below 0.")
        demotion = -1.0 if settings.demotion is None else float(settings.demotion)
        own = WinnowFactors(float(settings.promotion), demotion)
        return self._replace(own=own, eta=1 / _heaviest(self))


def _multiply(rule: Rule, rows: Storage, i: int, rival: int, step: float, time: int) -> None:
    w, (factor, demotion), demotes = rule.weights[0], rule.own, rule.labels[np.uint64(i)] < 0
    divides = demotes and demotion < 0
    factor = demotion if demotes and not divides else factor
    start, stop = row_span(rows, i)
    for k in range(start, stop):
        j, power = column_at(rows, k), step * value_at(rows, i, k)
        change = factor if power else 1
        if power * (power - 1):  # rows of 0 and 1 need no powers
            change = factor**power
        w[j] = w[j] / change if divides else w[j] * change


define(Multiplicative, judge_binary, fixed_step, _multiply)
