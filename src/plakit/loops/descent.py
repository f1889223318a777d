"""Gradient descent: Adaline, and the perceptron with a falling step, a penalty or in batches.

A row's judgement leaves its `PULL`: the multiple of the row that a step of 1 would add.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plakit.loops import penalty
from plakit.loops.backend.jit import compiled_lean, helper_lean, inlined
from plakit.loops.dense import reordering_error
from plakit.loops.penalty import CUT, OWED, SCALE
from plakit.loops.rules import (
    ALREADY_RIGHT,
    OVERFLOWED,
    RIGHT,
    WRONG,
    Rule,
    add_update,
    define,
    is_mistake,
    judge_joint,
    row_weight,
)
from plakit.loops.storage import Storage, add_row, estimate_dot, prefetch_row, quick_dot, roundings

if TYPE_CHECKING:
    from plakit.learn.settings import Settings
    from plakit.learn.start import State

# More places in `figures`. REACH is at least the size of any weight.
PULL, REACH, _FIGURES = range(penalty.FIGURES, penalty.FIGURES + 3)
_PASS, _LAST_KNOT = range(2)  # places in `counts`
_MOST_COSTS = 1 << 22  # later passes share the last place
_NONE = np.empty((0, 0))


class Descent(NamedTuple):
    """The `own` part of these rules."""

    decay: float
    l2: float  # alpha's share for each penalty
    l1: float
    batch: int  # its rows; 0 if each row makes its own update
    sums: np.ndarray  # the update that a batch has gathered so far
    knots: np.ndarray  # see `penalty`; empty unless both penalties act at each visit
    costs: np.ndarray  # of each pass; empty if the rule has no cost
    figures: np.ndarray
    counts: np.ndarray
    lanes: np.ndarray  # room for `quick_dot`
    flags: np.ndarray  # and for `add_to_gross`


class Descending(Rule):
    """What the three kinds below share."""

    def prepared(self, settings: "Settings", start: "State") -> Rule:
        (l2, l1), figures, knots = settings.penalties, np.zeros(_FIGURES), _NONE
        figures[SCALE], figures[REACH] = 1, abs(self.weights).max()
        if l1 and not settings.batch:
            if len(start.paid):
                self.weights[0, :-1] += start.paid[0, :-1]
                figures[CUT] = figures[OWED] = start.paid[0, -1]
            knots = penalty.new_knots(self.weights.shape[1], figures[OWED]) if l2 else knots
        passes = min(settings.max_passes or _MOST_COSTS, _MOST_COSTS)
        own = Descent(
            float(settings.decay),
            l2,
            l1,
            len(self.labels) * bool(settings.batch),
            np.zeros_like(self.weights) if settings.batch else _NONE,
            knots,
            np.zeros(passes * self.has_cost),
            figures,
            np.zeros(2, np.int64),
            np.zeros(8),
            np.empty(self.weights.shape[1] * bool(l1 and l2), np.uint8),
        )
        return self._replace(own=own)

    def eager(self) -> Rule:
        # Knots that are always full make each visit store the weights, and set SCALE back to 1.
        if self.own.batch or not self.own.l2:
            return self
        self.own.counts[_LAST_KNOT] = 1
        knots = np.full((2, 2), self.own.figures[OWED])
        return self._replace(own=self.own._replace(knots=knots))

    def costs(self, passes: int) -> np.ndarray:
        return self.own.costs[:passes].astype(float)

    def ending(self) -> tuple[np.ndarray, np.ndarray]:
        own = self.own
        if own.batch or not (own.l1 or own.l2):
            return super().ending()
        weights, paid = np.empty((2, *self.weights.shape))
        _end.sized(weights.size)(self, weights, paid)
        return weights, paid if own.l1 else _NONE


class Scheduled(Descending):
    """The perceptron's update, for two classes."""


class JointScheduled(Descending):
    """The same for many classes jointly. It takes no penalty."""


class Delta(Descending):
    """Widrow and Hoff's rule: each row moves its score towards its label."""

    has_cost = True


@inlined
def estimate_error(rule: Rule, rows: Storage, reach: float) -> float:
    """How far an estimated score can be from the exact one, if no weight is above `reach`."""
    terms = roundings(rows, 0)
    size = (terms + 1) * reach * rule.extent + rule.margin
    return reordering_error(terms, 2 * size) if terms else 0


@inlined
def _cut_dot(rule: Rule, rows: Storage, i: int, coming: int, exactly: bool) -> float:
    if coming != i:
        prefetch_row(rows, coming)
    if exactly:
        return penalty.cut_dot(rows, i, rule.weights[0], rule.own.figures[CUT])
    return penalty.estimate_cut_dot(rows, i, rule.weights[0], rule.own.figures[CUT])


@inlined
def _terms(rule: Rule, dot: float) -> tuple[float, float]:
    """The two parts of a score, from a row's dot product with the stored weights."""
    w = rule.weights[0]
    return dot * rule.own.figures[SCALE] if rule.own.l2 else dot, w[np.uint64(len(w) - 1)] * rule.x0


@inlined
def _judgement(rule: Rule, label: int, lead: float, pull: float) -> int:
    own = rule.own
    if label and not abs(lead) < np.inf:
        return OVERFLOWED
    if not (label and pull):
        own.figures[PULL] = 0
        return ALREADY_RIGHT if own.l1 or own.l2 else RIGHT
    own.figures[PULL] = pull
    return WRONG if is_mistake(lead, rule, label == rule.tie_winner) else ALREADY_RIGHT


def _judge_scheduled(rule: Rule, rows: Storage, i: int, coming: int, bound: float) -> int:
    w, own, label = rule.weights[0], rule.own, rule.labels[np.uint64(i)]
    bound = estimate_error(rule, rows, own.figures[REACH])
    if own.l1:
        dot, intercept = _terms(rule, _cut_dot(rule, rows, i, coming, bound == 0))
    else:
        dot, intercept = _terms(rule, estimate_dot(rows, i, w, coming))
    lead = label * (dot + intercept)
    if bound > 0 and not abs(lead - rule.margin) > bound:
        dot, _ = _terms(rule, _cut_dot(rule, rows, i, i, True))
        lead = label * (dot + intercept)
    wrong = is_mistake(lead, rule, label == rule.tie_winner)
    return _judgement(rule, label, lead, label * wrong)


def _judge_jointly(rule: Rule, rows: Storage, i: int, coming: int, bound: float) -> int:
    reach = rule.own.figures[REACH]
    # Only an exact score is checked for overflow, so near that limit every score is exact.
    bound = estimate_error(rule, rows, reach) if reach * rule.extent < 1e290 else np.inf
    return judge_joint(rule, rows, i, coming, bound)


def _judge_delta(rule: Rule, rows: Storage, i: int, coming: int, bound: float) -> int:
    own, label = rule.own, rule.labels[np.uint64(i)]
    if own.l1:
        dot, intercept = _terms(rule, _cut_dot(rule, rows, i, coming, True))
    else:
        dot, intercept = _terms(rule, quick_dot(rows, i, rule.weights[0], coming, own.lanes))
    return _judgement(rule, label, label * (dot + intercept), (label - intercept) - dot)


@inlined
def _rate(rule: Rule, time: int) -> float:
    """eta / t ** decay, where t counts the visits, or the batches, from 1."""
    own = rule.own
    if not own.decay:
        return rule.eta
    t = 1 + (time // own.batch if own.batch else time)
    # The usual power has an instruction of its own, which is several times as quick.
    return rule.eta / (math.sqrt(t) if own.decay == 0.5 else t**own.decay)


def _step(rule: Rule, rows: Storage, i: int, time: int) -> float:
    own, weight, label = rule.own, row_weight(rule, i), rule.labels[np.uint64(i)]
    pull = own.figures[PULL]
    if len(own.costs):
        own.costs[np.uint64(min(own.counts[_PASS], len(own.costs) - 1))] += weight * pull * pull / 2
    # The pull comes last, since the next score waits for it.
    return _rate(rule, time) * weight * label * pull if pull else pull


def _joint_step(rule: Rule, rows: Storage, i: int, time: int) -> float:
    return _rate(rule, time) * row_weight(rule, i)


@inlined
def _add(rule: Rule, rows: Storage, i: int, vector: int, step: float, time: int) -> None:
    if rule.own.batch:
        sums = rule.own.sums[vector]
        add_row(rows, i, step, sums)
        sums[np.uint64(len(sums) - 1)] += step * rule.x0_added
    else:
        add_update(rule, rows, i, vector, step, time)
    rule.own.figures[REACH] += abs(step) * rule.extent


def _move(rule: Rule, rows: Storage, i: int, rival: int, step: float, time: int) -> None:
    own, w, step = rule.own, rule.weights[0], step * rule.labels[np.uint64(i)]
    if own.batch or not (own.l1 or own.l2):
        _add(rule, rows, i, 0, step, time)
        return
    rate, figures, last = _rate(rule, time), own.figures, own.counts[_LAST_KNOT]
    if own.l2:
        last = penalty.shrink(w, 1 - min(1, own.l2 * rate), figures, own.knots, last)
    if step:
        if own.l1 and own.l2:
            penalty.add_to_gross(rows, i, step, w, figures[SCALE], own.knots, last, own.flags)
        else:
            add_row(rows, i, step / figures[SCALE], w)
        w[np.uint64(len(w) - 1)] += step * rule.x0_added
        figures[REACH] += abs(step) * rule.extent
    if own.l1:
        own.counts[_LAST_KNOT] = penalty.charge(own.l1 * rate, figures, own.knots, last)


def _move_jointly(rule: Rule, rows: Storage, i: int, rival: int, step: float, time: int) -> None:
    for side in range(2):
        _add(rule, rows, i, rival if side else rule.labels[i], -step if side else step, time)


def _end_pass(rule: Rule, time: int) -> None:
    rule.own.counts[_PASS] += 1
    if rule.own.batch:
        _apply_batch(rule.weights, rule.own, _rate(rule, time) * rule.own.batch)


@helper_lean
def _apply_batch(weights: np.ndarray, own: Descent, rate: float) -> None:
    """A batch bears the penalty of all its rows' visits at once."""
    factor, last = 1 - min(1, own.l2 * rate), weights.shape[1] - 1
    for c in range(len(weights)):
        w, sums = weights[c], own.sums[c]
        for j in range(last):
            w[j], sums[j] = penalty.towards_zero(factor * w[j] + sums[j], own.l1 * rate), 0
        w[last], sums[last] = w[last] + sums[last], 0


@inlined
def _read(rule: Rule, out: np.ndarray) -> None:
    figures, last = rule.own.figures, out.shape[1] - 1
    for c in range(len(out)):
        for j in range(last):
            out[c, j] = figures[SCALE] * penalty.towards_zero(rule.weights[c, j], figures[CUT])
        out[c, last] = rule.weights[c, last]


@compiled_lean
def _end(rule: Rule, weights: np.ndarray, paid: np.ndarray) -> None:
    own, last = rule.own, weights.shape[1] - 1
    _read(rule, weights)
    for j in range(last):
        gross = penalty.gross(
            rule.weights[0, j], own.figures[SCALE], own.knots, own.counts[_LAST_KNOT]
        )
        paid[0, j] = gross - weights[0, j]
    paid[0, last] = own.figures[OWED]


define(Scheduled, _judge_scheduled, _step, _move, _end_pass, _read)
define(JointScheduled, _judge_jointly, _joint_step, _move_jointly, _end_pass)
define(Delta, _judge_delta, _step, _move, _end_pass, _read)
