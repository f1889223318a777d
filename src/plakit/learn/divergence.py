"""Adaline's step: one that is safe, and how to tell that another was too large.

An update on a row changes that row's score by eta * weight * |x|^2 times its error. Up to 2, that
gain cannot make the error larger. A batch is safe if the sum of its rows' gains is at most 2.
"""

import math
from collections.abc import Sequence

import numpy as np

from plakit.core.matrix import is_sparse, overflow_error, row_blocks
from plakit.core.problem import Problem
from plakit.learn.settings import Settings
from plakit.support.errors import InputError
from plakit.text.outcomes import step_advice

USUAL_STEP = 0.01  # that of the textbooks, and of mlxtend
_FAR_WORSE = 10  # times the cost of zero weights: more than the noise of a stable run


def _gain(problem: Problem, settings: Settings) -> float:
    """At a step of 1: the largest of a row, or the sum over a batch."""
    X, weights, gains = problem.X, problem.row_weights, []
    with np.errstate(over="ignore", invalid="ignore"):
        for start, stop in row_blocks(X):
            block = X[start:stop].astype(float, copy=False)
            if is_sparse(block):
                squares = np.ravel(block.power(2).sum(axis=1))
            else:
                squares = np.einsum("ij,ij->i", block, block)
            each = (squares + settings.x0**2) * (weights[start:stop] if len(weights) else 1)
            gains.append(float(each.sum() if settings.batch else each.max()))
    if not math.isfinite(sum(gains)):
        raise overflow_error()
    return sum(gains) if settings.batch else max(gains)


def safe_step(problem: Problem, settings: Settings) -> float:
    """The usual step, or less if the rows need it. It has one digit, for a person to copy."""
    # Row by row, a step near the limit leaves the weights jumping about, so take half of it.
    limit = (1 if settings.batch else 0.5) / (_gain(problem, settings) or 1)
    digits, _, power = f"{min(limit, USUAL_STEP):e}".partition("e")
    return float(f"{digits[0]}e{power}")


def has_diverged(problem: Problem, settings: Settings, eta: float, costs: Sequence[float]) -> bool:
    if not costs:
        return False
    zero_cost = (problem.row_weights.sum() if len(problem.row_weights) else len(problem.labels)) / 2
    # With a safe step and no penalty, the cost of a batch never rises, but for rounding.
    rises = settings.batch and not settings.is_penalised and len(costs) > 1
    rises = rises and costs[-1] > 1.000001 * costs[-2] + 1e-12 * zero_cost
    is_far_worse = costs[-1] >= max(costs[0], _FAR_WORSE * zero_cost)
    return (rises or is_far_worse) and eta * _gain(problem, settings) > 2


def divergence_error(problem: Problem, settings: Settings) -> InputError:
    """For a run whose weights or scores have overflowed."""
    traits = settings.traits
    if traits.rules[0].has_cost:
        cure = step_advice(safe_step(problem, settings))
    elif traits.cure:
        cure = traits.cure
    else:
        return overflow_error()
    return InputError(f"{traits.title} diverged: its scores grew too large to work with. {cure}")
