"""Branch and bound on boxes of weight space. It suits few columns, however many the errors.

A row whose highest score in a box is negative is wrong throughout it, and one whose lowest score is
positive is right. A box is closed once its wrong rows cost as much as the target, and otherwise
halved. Small boxes work on a block: a copy of the rows that a larger box had left undecided.
"""

from typing import NamedTuple

import numpy as np

from plakit.loops.backend.jit import compiled_lean, helper_lean

# A box is its centre, how far it reaches from there along each axis, and the sums of the absolute
# values in the columns of its block.
CENTRE, REACH, SUMS = range(3)
# What is known of a box on the stack.
FACTS = np.dtype(
    [
        ("block", np.int64),  # where its block starts
        ("count", np.int64),  # the rows in that, or 0 if it has no block yet
        ("total", np.int64),  # their cost
        ("before", np.int64),  # the cost of the wrong rows that are not in the block
        ("ranges", np.int64),  # where its lowest and highest scores start
        ("free", np.int64),  # where unused room for scores starts
        ("wrong", np.int64),  # the cost of all its wrong rows
        ("open", np.int64),  # the cost of its undecided rows
        ("earlier", np.int64),  # that cost when it last fell by much
        ("idle", np.int64),  # the halvings since then
    ]
)
# In a log, what became of a box. If halved: twice the axis, plus 1 if the upper half is next.
CLOSED, STUCK = -1, -2

MOST_HALVINGS = 30  # of one axis. With more, the rounding of the scores could exceed ROUNDING
LEAST_REACH, ROUNDING = 0.5**MOST_HALVINGS, 1e-12
# Halving each axis of a small box should halve its undecided rows. If two such rounds leave this
# share of them, the box is stuck. One round is enough if they are few: this many for each axis.
IDLE_REACH, IDLE_SHARE, FEW_OPEN = 0.2, 0.8, 6
# A new block is slow to make. It pays once the undecided rows are this share of the old one, if at
# least this many halvings are to come.
BLOCK_SHARE, BLOCK_HALVINGS = 0.7, 5


class BoxStack(NamedTuple):
    boxes: np.ndarray  # the last is searched first
    facts: np.ndarray
    columns: np.ndarray  # the blocks, side by side. The first holds every row
    costs: np.ndarray
    lows: np.ndarray  # the lowest score of each row of a block in a box, less the slack
    highs: np.ndarray
    picked: np.ndarray  # scratch, one for each row
    stuck: np.ndarray  # receives the boxes that halving does not settle
    better: np.ndarray  # receives a box in which every plane costs less than the target


@compiled_lean
def search_boxes(
    stack: BoxStack, slack: float, size: int, target: int, work: int, log: np.ndarray
) -> tuple[int, int, int, int, int]:
    """Go on for about `work`. No score is off by more than `slack`, and none exceeds 1.

    Returns the size of the stack, the number of stuck boxes, the target (lowered if a better box
    was found), the work done and the length of the log, which is written as far as it fits.
    """
    boxes, d = stack.boxes, stack.boxes.shape[2]
    done = stuck = logged = 0
    # The share of the open cost that BLOCK_HALVINGS make wrong: half of what they decide.
    share = (1 - BLOCK_HALVINGS ** (-1 / max(1, d - 1))) / 2
    while size and done < work and stuck < len(stack.stuck):
        top, box = size - 1, stack.facts[size - 1]
        if not box["count"]:
            done += _score_all_rows(stack, top, slack)
        if box["free"] + box["count"] > len(stack.lows):
            break
        if box["wrong"] + box["open"] < target:
            target = box["wrong"] + box["open"]
            _copy(boxes, top, stack.better, 0)
        event = CLOSED
        if box["wrong"] < target:
            if box["open"] < min(BLOCK_SHARE * box["total"], (target - box["wrong"]) / share):
                done += _new_block(stack, top)
            axis = _widest_axis(boxes, top)
            if _is_stuck(box, boxes[top, REACH, axis], d):
                event = STUCK
                _copy(boxes, top, stack.stuck, stuck)
                stuck += 1
            else:
                done += box["count"] // 2 + 10 * d
                event = 2 * axis + _halve(stack, top, axis)
        size += 1 if event >= 0 else -1
        if logged < len(log):
            log[logged] = event
        logged += 1
    return size, stuck, target, done, logged


@helper_lean
def _copy(source: np.ndarray, at: int, boxes: np.ndarray, to: int) -> None:
    for part in range(3):
        for j in range(source.shape[2]):
            boxes[to, part, j] = source[at, part, j]


@helper_lean
def _score_all_rows(stack: BoxStack, top: int, slack: float) -> int:
    """For a box that came from outside. Those lie under all others, so all the room is free."""
    box, n, lows, highs = stack.facts[top], len(stack.picked), stack.lows, stack.highs
    for i in range(n):
        lows[i], highs[i] = -slack, slack
    for j in range(len(stack.columns)):
        centre, reach = stack.boxes[top, CENTRE, j], stack.boxes[top, REACH, j]
        stack.boxes[top, SUMS, j] = 1.0
        for i in range(n):
            entry = stack.columns[j, i]
            lows[i] += entry * centre - abs(entry) * reach
            highs[i] += entry * centre + abs(entry) * reach
    total = wrong = right = 0
    for i in range(n):
        total += stack.costs[i]
        wrong += stack.costs[i] * (highs[i] < 0)
        right += stack.costs[i] * (lows[i] > 0)
    box["count"], box["free"], box["total"] = n, n, total
    box["wrong"], box["open"] = wrong, total - wrong - right
    box["earlier"] = box["open"]
    return n * len(stack.columns) // 2


@helper_lean
def _new_block(stack: BoxStack, top: int) -> int:
    """Copy the undecided rows to just after the present block. Returns the work done."""
    box, picked = stack.facts[top], stack.picked
    old, new = box["block"], box["block"] + box["count"]
    if new + box["count"] > len(stack.costs):
        return 0
    lows, highs, count = stack.lows[box["ranges"] :], stack.highs[box["ranges"] :], np.uint64(0)
    for k in range(box["count"]):  # with no branch, as the processor could not predict it
        low, high = lows[k], highs[k]
        picked[count], lows[count], highs[count] = k, low, high
        count += np.uint64((low <= 0) & (high >= 0))
    costs, kept_costs = stack.costs[old:], stack.costs[new:]
    for k in range(count):
        kept_costs[k] = costs[picked[k]]
    for j in range(len(stack.columns)):
        column, kept, total = stack.columns[j, old:], stack.columns[j, new:], 1e-9
        for k in range(count):
            kept[k] = column[picked[k]]
            total += abs(kept[k])
        stack.boxes[top, SUMS, j] = total
    done = 2 * box["count"] + np.int64(count) * len(stack.columns)
    box["block"], box["count"], box["total"], box["before"] = new, count, box["open"], box["wrong"]
    return done


@helper_lean
def _widest_axis(boxes: np.ndarray, top: int) -> int:
    """The axis along which the scores of the block vary most."""
    axis, widest = 0, 0.0
    for j in range(boxes.shape[2]):
        if boxes[top, SUMS, j] * boxes[top, REACH, j] > widest:
            axis, widest = j, boxes[top, SUMS, j] * boxes[top, REACH, j]
    return axis


@helper_lean
def _is_stuck(box: np.ndarray, reach: float, d: int) -> bool:
    if box["idle"] > d and box["open"] / box["total"] * box["count"] <= FEW_OPEN * d:
        return True
    return reach < (IDLE_REACH if box["idle"] > 2 * d else LEAST_REACH)


@helper_lean
def _halve(stack: BoxStack, top: int, axis: int) -> bool:
    """Replace the box by its halves, the more promising on top. Returns if that is the upper."""
    boxes, box = stack.boxes, stack.facts[top]
    start, first, second = box["block"], box["ranges"], box["free"]
    column, costs, reach = stack.columns[axis, start:], stack.costs[start:], boxes[top, REACH, axis]
    lows, highs = stack.lows[first:], stack.highs[first:]
    upper_lows, upper_highs = stack.lows[second:], stack.highs[second:]
    lower_wrong = lower_right = upper_wrong = upper_right = 0
    for k in range(box["count"]):
        # In a half, one end of each row's range moves in.
        shift, low, high, cost = reach * column[k], lows[k], highs[k], costs[k]
        rise, fall = (shift, 0.0) if shift > 0 else (0.0, shift)
        lows[k], highs[k] = low - fall, high - rise
        upper_lows[k], upper_highs[k] = low + rise, high + fall
        lower_wrong += cost if high - rise < 0 else 0
        lower_right += cost if low - fall > 0 else 0
        upper_wrong += cost if high + fall < 0 else 0
        upper_right += cost if low + rise > 0 else 0
    upper_next = upper_right - upper_wrong >= lower_right - lower_wrong
    box["free"] += box["count"]
    boxes[top, REACH, axis] = reach / 2
    _copy(boxes, top, boxes, top + 1)
    stack.facts[top + 1] = box
    lower, upper = top + 1 - upper_next, top + upper_next
    boxes[lower, CENTRE, axis] -= reach / 2
    boxes[upper, CENTRE, axis] += reach / 2
    _note(stack.facts[lower], first, lower_wrong, lower_right)
    _note(stack.facts[upper], second, upper_wrong, upper_right)
    return upper_next


@helper_lean
def _note(box: np.ndarray, ranges: int, wrong: int, right: int) -> None:
    undecided = box["total"] - wrong - right
    box["idle"] += 1
    if undecided < IDLE_SHARE * box["earlier"]:
        box["earlier"], box["idle"] = undecided, 0
    box["ranges"], box["wrong"], box["open"] = ranges, box["before"] + wrong, undecided
