"""Branch and bound on the rows of witnesses. It suits few errors, however many the columns.

A node says of each row that it is RIGHT, WRONG or still FREE. A witness needs one of its free rows
to be wrong, so witnesses that share no free row add to the cost of the wrong rows. A node is closed
once that sum reaches the target. Otherwise it gets a child for each free row of one witness, in
which that row is wrong and those before it are right.
"""

from typing import NamedTuple

import numpy as np

from plakit.loops.backend.jit import compiled_lean, helper_lean
from plakit.loops.simplex import ProofRows, Simplex, find_witness

RIGHT, FREE, WRONG = 1, 0, -1
# In a log, what follows the rows of a witness, and what ends a node.
END_OF_WITNESS, CLOSED, BRANCHED = -1, -2, -3

SETTLED_FIRST = 1e3  # a row that is not free adds no child to a witness, so it is much preferred
POOL = 64  # recent witnesses often hold in the next nodes too. Older ones have too many free rows


class NodeStack(NamedTuple):
    nodes: np.ndarray  # the last is searched first
    unspent: np.ndarray  # of each free row's cost, the part that no witness has counted
    pool: np.ndarray  # recent witnesses: the number of rows, and then the rows
    pool_sides: np.ndarray
    branch: np.ndarray  # likewise, the witness with the fewest free rows in this node


@compiled_lean
def search_witnesses(
    data: ProofRows,
    lp: Simplex,
    stack: NodeStack,
    size: int,
    target: int,
    work: int,
    node_work: int,
    log: np.ndarray,
) -> tuple[int, bool, int, int]:
    """Go on for about `work`. A node that has taken `node_work` looks for no more witnesses.

    Returns the size of the stack, whether no witness was found for the node on top of it, the work
    done and the length of the log, which is written as far as it fits.
    """
    nodes, pool, (n, d) = stack.nodes, stack.pool, data.rows.shape
    done = logged = found = 0
    while size and done < work and size + d < len(nodes):
        top, fewest, log_start, stop = size - 1, d + 2, logged, done + node_work
        bound = _open_node(data, lp, stack, top)
        done += n
        while bound < target and (done < stop or fewest > d + 1):
            place, spent = _from_pool(lp, stack, top, min(found, POOL))
            done += spent
            if place < 0:
                count, spent = find_witness(data, lp)
                done += spent
                if not count:
                    break
                place, found = found % POOL, found + 1
                _to_pool(lp, stack, place, count)
            gain, free = _spend(lp, stack, top, place, target - bound)
            bound += gain
            logged = _write(log, logged, pool[place], END_OF_WITNESS)
            if free < fewest:
                fewest = free
                for k in range(d + 2):
                    stack.branch[k] = pool[place, k]
        if bound >= target:
            stack.branch[0] = 0
            size, logged = top, _write(log, logged, stack.branch, CLOSED)
        elif fewest <= d + 1:
            size, logged = (
                branch(nodes, top, stack.branch),
                _write(log, log_start, stack.branch, BRANCHED),
            )
        else:
            return size, True, done, logged
    return size, False, done, logged


@helper_lean
def branch(nodes: np.ndarray, top: int, witness: np.ndarray) -> int:
    """Replace the node on top by its children. Returns the new size of the stack."""
    for k in range(1, witness[0] + 1):
        if nodes[top, witness[k]] == FREE:
            for i in range(nodes.shape[1]):
                nodes[top + 1, i] = nodes[top, i]
            nodes[top, witness[k]], nodes[top + 1, witness[k]] = WRONG, RIGHT
            top += 1
    return top


@helper_lean
def _open_node(data: ProofRows, lp: Simplex, stack: NodeStack, top: int) -> int:
    """Put every row in play. Returns the cost of the wrong ones."""
    wrong = 0
    for i in range(len(data.costs)):
        state = stack.nodes[top, i]
        wrong += data.costs[i] * (state == WRONG)
        stack.unspent[i] = data.costs[i]
        lp.sides[i] = -1.0 if state == WRONG else 1.0
        lp.urgency[i] = 1.0 if state == FREE else SETTLED_FIRST
    return wrong


@helper_lean
def _from_pool(lp: Simplex, stack: NodeStack, top: int, filled: int) -> tuple[int, int]:
    """The place of the witness in play that has the fewest free rows, or -1; and the work done."""
    best, fewest, done = -1, stack.pool.shape[1], 0
    for place in range(filled):
        free = 0
        for k in range(1, stack.pool[place, 0] + 1):
            row = stack.pool[place, k]
            free += stack.nodes[top, row] == FREE
            done += 3
            if lp.sides[row] != stack.pool_sides[place, k] or free >= fewest:
                break
        else:
            best, fewest = place, free
    return best, done


@helper_lean
def _to_pool(lp: Simplex, stack: NodeStack, place: int, count: int) -> None:
    """Heavy rows go first: they are the hardest to get right, as the later children must."""
    stack.pool[place, 0] = count
    for k in range(1, count + 1):
        heaviest = 0
        for j in range(count):
            if lp.shares[j] > lp.shares[heaviest]:
                heaviest = j
        row, lp.shares[heaviest] = lp.witness[heaviest], -1.0
        stack.pool[place, k], stack.pool_sides[place, k] = row, lp.sides[row]


@helper_lean
def _spend(lp: Simplex, stack: NodeStack, top: int, place: int, gain: int) -> tuple[int, int]:
    """Charge a witness to its free rows. Returns what it adds, up to `gain`, and their number."""
    witness, free = stack.pool[place], 0
    for k in range(1, witness[0] + 1):
        if stack.nodes[top, witness[k]] == FREE:
            gain, free = min(gain, stack.unspent[witness[k]]), free + 1
    for k in range(1, witness[0] + 1):
        row = witness[k]
        if stack.nodes[top, row] == FREE:
            stack.unspent[row] -= gain
            if not stack.unspent[row]:
                lp.sides[row] = lp.urgency[row] = 0.0
    return gain, free


@helper_lean
def _write(log: np.ndarray, at: int, witness: np.ndarray, end: int) -> int:
    count = witness[0]
    if at + count < len(log):
        for k in range(count):
            log[at + k] = witness[k + 1]
        log[at + count] = end
    return at + count + 1
