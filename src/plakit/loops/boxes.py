"""Branch and bound on boxes of weight space. It suits few columns, however many the errors.

A row whose highest score in a box is negative is wrong throughout it, and one whose lowest score is
positive is right. A box is closed once its wrong rows cost as much as the target. Otherwise it is
halved, and its halves look only at the rows that it left undecided.
"""

from typing import NamedTuple

import numpy as np

from plakit.loops.backend.jit import compiled_lean, helper_lean

# A box is its centre, and how far it reaches from there along each axis.
CENTRE, REACH = 0, 1
# What is known of a box on the stack: where its undecided rows are listed, and their number (or
# UNLISTED); the cost of its wrong rows, and that of its undecided ones; and how many halvings in a
# row have decided nothing.
START, COUNT, WRONG, OPEN, IDLE = range(5)
UNLISTED = -1
# In a log, what became of a box that was not halved. For one that was, it has the axis.
CLOSED, STUCK = -1, -2

MOST_HALVINGS = 30  # of one axis. With more, the rounding of the scores would exceed ROUNDING
ROUNDING = 1e-12
SAMPLED = 12  # rows enough to tell which axis to halve


class BoxStack(NamedTuple):
    boxes: np.ndarray  # the last is searched first
    facts: np.ndarray
    listed: np.ndarray  # the undecided rows of each box, one box after another
    ranges: np.ndarray  # their lowest and highest scores, widened by the slack
    stuck: np.ndarray  # receives the boxes that halving does not settle
    better: np.ndarray  # receives a box in which every plane costs less than the target
    spreads: np.ndarray  # scratch, one for each axis


@compiled_lean
def search_boxes(
    rows: np.ndarray,
    costs: np.ndarray,
    slack: float,
    stack: BoxStack,
    size: int,
    target: int,
    work: int,
    log: np.ndarray,
) -> tuple[int, int, int, int, int]:
    """Go on for about `work`. No score is off by more than `slack`, and no row is longer than 1.

    Returns the size of the stack, the number of stuck boxes, the target (lowered if a better box
    was found), the work done and the length of the log, which is written as far as it fits.
    """
    boxes, facts, d = stack.boxes, stack.facts, rows.shape[1]
    done = stuck = logged = 0
    while size and done < work and stuck < len(stack.stuck):
        top = size - 1
        if facts[top, COUNT] == UNLISTED:
            _list_rows(rows, costs, slack, stack, top)
            done += rows.size
        if facts[top, START] + 2 * facts[top, COUNT] > len(stack.listed):
            break
        if facts[top, WRONG] + facts[top, OPEN] < target:
            target = facts[top, WRONG] + facts[top, OPEN]
            _copy(boxes, top, stack.better, 0)
        axis = CLOSED if facts[top, WRONG] >= target else _widest_axis(rows, stack, top)
        if axis >= 0 and (facts[top, IDLE] > d or boxes[top, REACH, axis] < 0.5**MOST_HALVINGS):
            axis = STUCK
            _copy(boxes, top, stack.stuck, stuck)
            stuck += 1
        if axis >= 0:
            done += 3 * facts[top, COUNT] + 15 * d
            _halve(rows, costs, stack, top, axis)
        size += 1 if axis >= 0 else -1
        if logged < len(log):
            log[logged] = axis
        logged += 1
    return size, stuck, target, done, logged


@helper_lean
def _copy(source: np.ndarray, at: int, boxes: np.ndarray, to: int) -> None:
    for j in range(source.shape[2]):
        boxes[to, CENTRE, j], boxes[to, REACH, j] = source[at, CENTRE, j], source[at, REACH, j]


@helper_lean
def _list_rows(
    rows: np.ndarray, costs: np.ndarray, slack: float, stack: BoxStack, top: int
) -> None:
    """For a box that came from outside. Those lie under all others, so the list is free."""
    count = wrong = undecided = 0
    for i in range(len(rows)):
        score, spread = 0.0, slack
        for j in range(rows.shape[1]):
            score += rows[i, j] * stack.boxes[top, CENTRE, j]
            spread += abs(rows[i, j]) * stack.boxes[top, REACH, j]
        if score + spread < 0:
            wrong += costs[i]
        elif score - spread <= 0:
            stack.listed[count] = i
            stack.ranges[count, 0], stack.ranges[count, 1] = score - spread, score + spread
            count += 1
            undecided += costs[i]
    _note(stack.facts, top, 0, count, wrong, undecided, 0)


@helper_lean
def _note(
    facts: np.ndarray, at: int, start: int, count: int, wrong: int, undecided: int, idle: int
) -> None:
    facts[at, START], facts[at, COUNT], facts[at, IDLE] = start, count, idle
    facts[at, WRONG], facts[at, OPEN] = wrong, undecided


@helper_lean
def _widest_axis(rows: np.ndarray, stack: BoxStack, top: int) -> int:
    """The axis along which the scores of the undecided rows vary most."""
    start, count, spreads = stack.facts[top, START], stack.facts[top, COUNT], stack.spreads
    for j in range(len(spreads)):
        spreads[j] = 1e-9
    for k in range(start, start + count, 1 + count // SAMPLED):
        for j in range(len(spreads)):
            spreads[j] += abs(rows[stack.listed[k], j])
    axis, widest = 0, 0.0
    for j in range(len(spreads)):
        if spreads[j] * stack.boxes[top, REACH, j] > widest:
            axis, widest = j, spreads[j] * stack.boxes[top, REACH, j]
    return axis


@helper_lean
def _halve(rows: np.ndarray, costs: np.ndarray, stack: BoxStack, top: int, axis: int) -> None:
    """The lower half takes the box's place, and the upper half goes on top of it."""
    boxes, facts, listed, ranges = stack.boxes, stack.facts, stack.listed, stack.ranges
    start, count, wrong = facts[top, START], facts[top, COUNT], facts[top, WRONG]
    idle, reach = facts[top, IDLE] + 1, boxes[top, REACH, axis]
    _copy(boxes, top, boxes, top + 1)
    for half in (1, 0):
        side, first = 2 * half - 1, start + half * count
        boxes[top + half, CENTRE, axis] += side * reach / 2
        boxes[top + half, REACH, axis] = reach / 2
        end, lost, undecided = np.uint64(first), 0, 0
        for k in range(np.uint64(start), np.uint64(start + count)):
            # No branches here: the processor could not predict them.
            i = listed[k]
            shift = side * reach * rows[i, np.uint64(axis)]
            low, high = ranges[k, 0] + max(shift, 0.0), ranges[k, 1] + min(shift, 0.0)
            listed[end], ranges[end, 0], ranges[end, 1] = i, low, high
            is_open = (low <= 0) & (high >= 0)
            end += np.uint64(is_open)
            lost += costs[i] * (high < 0)
            undecided += costs[i] * is_open
        left = np.int64(end) - first
        _note(facts, top + half, first, left, wrong + lost, undecided, idle * (left == count))
