"""When a row is a mistake, and the update that follows: for two classes, and for many jointly.

A row's score is first estimated with vector instructions. Only if the estimate lies within a
rounding bound of the threshold is it redone in column order, so the updates are the textbook's.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plakit.loops.backend.jit import AnyFunction, by_type, compiled_lean, helper_lean, inlined
from plakit.loops.dense import reordering_error
from plakit.loops.storage import (
    Storage,
    add_row,
    estimate_dot,
    estimate_dots,
    exact_dot,
    group_size,
    roundings,
    slack,
)

if TYPE_CHECKING:
    from plakit.learn.settings import Settings
    from plakit.learn.start import State

# A judgement is one of these, or in a joint run the class that the row was mistaken for.
# The last is for a row that is on its own side, but that makes an update all the same.
OVERFLOWED, RIGHT, WRONG, ALREADY_RIGHT = range(-2, 2)
LARGEST_COST = 1 << 24  # of a row: Pocket adds up 64 of them in 32 bits
_NO_COSTS, _NOT_PAID = np.empty(0), np.empty((0, 0))


class _Fields(NamedTuple):
    weights: np.ndarray  # one vector a row: the coefficients, zeros up to whole lanes, then w0
    lag: np.ndarray  # the sum of time * update, which gives the mean weights; empty if unwanted
    labels: np.ndarray
    row_weights: np.ndarray  # empty if all are 1
    eta: float
    x0: float
    x0_added: float  # what an update takes for x0: 0 holds its weight
    margin: float
    tie_winner: int  # the label that a tie goes to; 0 makes every tie a mistake
    extent: float  # at least the largest |entry|, |x0| included
    largest_step: float  # infinite for a rule that is not additive
    own: Any = None  # a named tuple of whatever else a kind of rule needs


class Rule(_Fields):
    """A kind of rule is a subclass that has been given to `define`."""

    # Whether it corrects just the mistakes, each by adding eta * row weight * (x0, x). The
    # shortcuts that skip arithmetic, and Novikoff's bound, hold only for such a rule.
    additive = False
    has_cost = False  # whether every row makes an update, in order to lower a cost

    def prepared(self, settings: "Settings", start: "State") -> "Rule":
        """With `own` filled in for a new run."""
        return self

    def eager(self) -> "Rule":
        """Without any shortcut that divides, since exact decimals could not follow it."""
        return self

    def costs(self, passes: int) -> np.ndarray:
        """For a rule that lowers a cost, that of each pass."""
        return _NO_COSTS

    def ending(self) -> tuple[np.ndarray, np.ndarray]:
        """The weights, and what an L1 penalty has taken from each: `State.paid`."""
        return self.weights, _NOT_PAID


class Binary(Rule):
    """Labels are +1 or -1, or 0 for a row that does not count."""

    additive = True


class Joint(Rule):
    """Labels are classes from 0, or -1 for a row that does not count.

    A tie goes to the later class if `tie_winner` is +1, and to the earlier if it is -1.
    """

    additive = True


def padded_width(n_features: int) -> int:
    return (n_features + 7) // 8 * 8 + 8


@inlined
def rounding_bound(rows: Storage, rule: Rule, updates: int) -> float:
    """How far an estimate can be from the exact score, over the next `updates` updates.

    It is infinite if a score could overflow, so that every row is scored exactly and checked.
    """
    size = 0.0
    for c in range(rule.weights.shape[0]):
        size += _absolute_sum(rule.weights[c])
    size += updates * rule.largest_step * rule.extent * (rows.shape[1] + 1)
    reach = size * rule.extent + rule.margin
    if not (reach < 1e300 and size < 1e300):
        return np.inf
    terms = roundings(rows, updates)
    return reordering_error(terms, reach) if terms else 0.0


def _absolute_sum(values: np.ndarray) -> float:
    total = 0.0
    for j in range(len(values)):
        total += abs(values[j])
    return total


helper_lean(_absolute_sum, fastmath={"reassoc"})


@inlined
def is_mistake(lead: float, rule: Rule, tie_won: bool) -> bool:
    """`lead` is how far the row's own class is ahead."""
    return lead <= rule.margin and not (lead == 0 and rule.margin == 0 and tie_won)


def judge_binary(rule: Rule, rows: Storage, i: int, coming: int, bound: float) -> int:
    w = rule.weights[0]
    label = rule.labels[np.uint64(i)]
    intercept = w[np.uint64(len(w) - 1)] * rule.x0
    lead = label * (estimate_dot(rows, i, w, coming) + intercept)
    bound += slack(rows)
    if lead > rule.margin + bound:
        return RIGHT
    if lead < rule.margin - bound and label:
        return WRONG
    if label == 0:
        return RIGHT
    lead = label * (exact_dot(rows, i, w) + intercept)
    if not np.isfinite(lead):
        return OVERFLOWED
    return WRONG if is_mistake(lead, rule, label == rule.tie_winner) else RIGHT


# The score of a row's own class, the best two of the other classes, and the class of the best.
_Ranking = tuple[float, float, float, int]


@inlined
def _ranked(ranking: _Ranking, c: int, score: float, label: int, wins_tie: bool) -> _Ranking:
    """With the score of class c taken in."""
    own, best, second, rival = ranking
    own, score = (score, -np.inf) if c == label else (own, score)
    ahead = (score >= best and c != label) if wins_tie else score > best
    return own, max(best, score), max(second, min(best, score)), c if ahead else rival


@inlined
def judge_joint(rule: Rule, rows: Storage, i: int, coming: int, bound: float) -> int:
    weights, label = rule.weights, rule.labels[np.uint64(i)]
    last = np.uint64(weights.shape[1] - 1)
    if label < 0:
        return RIGHT
    ranking, size = (0.0, -np.inf, -np.inf, 0), group_size(rows)
    for first in range(0, len(weights), size):
        # Odd rows take the groups backwards, and so start with the weights that are still in cache.
        c = ((len(weights) - 1) & -size) - first if i & 1 else first
        for dot in estimate_dots(rows, i, weights, c, coming):
            if c < len(weights):
                score = dot + weights[np.uint64(c), last] * rule.x0
                ranking = _ranked(ranking, c, score, label, False)
            c += 1
    own, best, second, rival = ranking
    if own - best > rule.margin + bound:
        return RIGHT
    if own - best < rule.margin - bound and best - second > bound:
        return rival

    ranking = 0.0, -np.inf, -np.inf, 0
    for c in range(len(weights)):
        score = exact_dot(rows, i, weights[c]) + weights[c, last] * rule.x0
        if not np.isfinite(score):
            return OVERFLOWED
        ranking = _ranked(ranking, c, score, label, rule.tie_winner > 0)
    own, best, _, rival = ranking
    lead, tie_won = own - best, (label - rival) * rule.tie_winner > 0
    return rival if is_mistake(lead, rule, tie_won) else RIGHT


@inlined
def row_weight(rule: Rule, i: int) -> float:
    return rule.row_weights[np.uint64(i)] if len(rule.row_weights) else 1


def fixed_step(rule: Rule, rows: Storage, i: int, time: int) -> float:
    return rule.eta * rule.row_weights[i] if len(rule.row_weights) else rule.eta


@inlined
def add_update(rule: Rule, rows: Storage, i: int, vector: int, step: float, time: int) -> None:
    w = rule.weights[vector]
    last = np.uint64(len(w) - 1)
    add_row(rows, i, step, w)
    w[last] += step * rule.x0_added
    if len(rule.lag):
        add_row(rows, i, step * time, rule.lag[vector])
        rule.lag[vector, last] += step * time * rule.x0_added


def _move_binary(rule: Rule, rows: Storage, i: int, rival: int, step: float, time: int) -> None:
    add_update(rule, rows, i, 0, step * rule.labels[np.uint64(i)], time)


def _move_joint(rule: Rule, rows: Storage, i: int, rival: int, step: float, time: int) -> None:
    for side in range(2):
        add_update(rule, rows, i, rival if side else rule.labels[i], -step if side else step, time)


_BODIES: list[dict[type, AnyFunction]] = [
    {},
    {},
    {},
    {object: lambda rule, time: None},
    {object: lambda rule, out: copy_into(out, rule.weights)},
]
judge, step_size, move, end_pass, read_weights = map(by_type, _BODIES)


def define(kind: type[Rule], *bodies: AnyFunction) -> None:
    """Give a kind of rule its bodies, in this order. It may leave out the last two.

    judge(rule, rows, i, coming, bound)     the judgement; the row `coming` is fetched meanwhile
    step_size(rule, rows, i, time)          `time` is the number of visits before this one
    move(rule, rows, i, rival, step, time)  the update, which a trace makes again from the log
    end_pass(rule, time)                    `time` is that of a visit of the pass
    read_weights(rule, out)                 for a rule that stores its weights in another form
    """
    for table, body in zip(_BODIES, bodies, strict=False):
        table[kind] = body


define(Binary, judge_binary, fixed_step, _move_binary)
define(Joint, judge_joint, fixed_step, _move_joint)


@inlined
def correct(rule: Rule, rows: Storage, i: int, rival: int, time: int) -> float:
    """Make the update for a row that was judged wrong, and return its step."""
    step = step_size(rule, rows, i, time)
    move(rule, rows, i, rival, step, time)
    return step


@helper_lean
def count_mistakes(
    rows: Storage, rule: Rule, costs: np.ndarray, start: int, stop: int
) -> tuple[int, int]:
    """The mistakes among rows start to stop, and their total cost; -1 if a score overflows."""
    bound = rounding_bound(rows, rule, 0)
    ahead = 1 + 512 // rows.shape[1] if roundings(rows, 0) else 8
    count = cost = 0
    for i in range(start, stop):
        judgement = judge(rule, rows, i, min(stop - 1, i + ahead), bound)
        if judgement == OVERFLOWED:
            return -1, -1
        if judgement != RIGHT:
            count += 1
            cost += int(costs[i]) if len(costs) else 1
    return count, cost


run_count_mistakes = compiled_lean(count_mistakes)


@inlined
def copy_into(target: np.ndarray, weights: np.ndarray) -> None:
    for c in range(weights.shape[0]):
        for j in range(weights.shape[1]):
            target[c, j] = weights[c, j]
