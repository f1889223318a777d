"""Close boxes that halving does not help, by the minimum of their undecided rows alone.

Rows stay undecided together if one plane holds them all, as with the rows that are 0 in a column.
Such a group is a problem with fewer columns, and its minimum holds in every box.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from plakit.fewest.exact_rows import Unsuited, independent
from plakit.fewest.instance import Instance
from plakit.loops.boxes import FEW_OPEN
from plakit.loops.witness_search import FREE, WRONG

# Raises what is proved of an instance within some work, and returns the work done.
Prover = Callable[[Instance, float], int]

NO_GROUP = -1
MOST_GROUPS = 64  # each is kept, and is tried on every such box
TRIES = 4  # at a time. The other boxes come back if more halving does not help
FLAT = 1e-6  # rows that spread less than this in some direction are taken to lie on a plane


def close_by_groups(
    instance: Instance, states: np.ndarray, target: int, prove: Prover, allowed: float
) -> tuple[np.ndarray, int]:
    """For each state, the number of a group that closes it, or NO_GROUP; and the work done."""
    closing, wrong, done = np.full(len(states), NO_GROUP), states == WRONG, 0

    def apply_groups(first: int) -> int:
        for number, (members, group) in enumerate(instance.groups[first:], first):
            if group.proved:
                closing[wrong @ (instance.costs * ~members) + group.proved >= target] = number
        return states.size * (len(instance.groups) - first)

    done += apply_groups(0)
    counts = np.count_nonzero(states == FREE, axis=1)
    large = np.flatnonzero((closing == NO_GROUP) & (counts > FEW_OPEN * instance.rows.width))
    for k in large[np.argsort(counts[large], kind="stable")[:TRIES]]:
        if closing[k] == NO_GROUP and done < allowed and len(instance.groups) < MOST_GROUPS:
            known = len(instance.groups)
            done += _add_group(instance, states[k], target, prove, allowed / 10)
            done += apply_groups(known)
    return closing, done


def _add_group(
    instance: Instance, state: np.ndarray, target: int, prove: Prover, work: float
) -> int:
    """Make a group of the free rows, unless it could not close their box. Returns the work done."""
    assert instance.rows.data
    costs, free = instance.costs, state == FREE
    if independent(instance.rows.data.rows[free], FLAT):
        return 30_000 + 10 * len(free)  # what it took to find that out
    most = int(costs @ free) // 2  # of two opposite planes, one gets at most half wrong
    for members, group in instance.groups:
        most = min(most, group.cost + int(costs @ (free & ~members)))
        if group.proved < group.cost and not (members & ~free).any():
            return 0  # even a part of these rows was too hard
    if costs @ (state == WRONG) + most < target:
        return 0
    places = np.flatnonzero(free)
    done = 1_000_000 + 500 * len(places) * instance.given.X.shape[1]  # to find its axes
    with suppress(Unsuited):
        group = Instance(instance.given.take(instance.rows.kept[places]), most)
        done += prove(group, work)
        members = np.zeros(len(free), bool)
        members[places] = True
        instance.groups.append((members, group))
    return done
