"""Check a proof that every hyperplane gets at least `bound` rows wrong, in whole numbers.

Moving a plane a little keeps its right rows right. So it is enough to consider planes on which no
row lies, other than a row of zeros. The proof splits those into cases, listed depth first:

rows   the rows that it uses. Elsewhere a row is named by its place in this list
axes   if there are boxes: weight vectors, whose combinations stand for all planes
boxes  first the faces of the cube [-1, 1]^d on those axes, +1 before -1. A letter halves the box
       along that axis (a is the first); after a capital the upper half comes first. "." says that
       it has enough wrong rows. "?" refers it to the next entry of `stuck`
stuck  a list makes the box a node, in which those rows are open. A number names a group, whose
       bound is enough together with the box's other wrong rows. null lists the box again, after
       the faces and the earlier such boxes
groups proofs like this one, each for some of the rows
nodes  either witnesses that show enough wrong rows, or {"branch": a witness}. That has a child for
       each open row, the last first, in which that row is wrong and the earlier ones are right
"""

import math
from collections import Counter, deque
from collections.abc import Iterator
from decimal import Decimal
from string import ascii_letters

import numpy as np

from plakit.separability.verifier.signed_rows import Json, SignedRows, Vector, require

Row = frozenset[tuple[int, Decimal]]
Stuck = list[int] | int | None
# How far a box reaches along each axis, the state of all rows, the rows that may still be open,
# and their lowest and highest scores in it.
Box = tuple[list[int], np.ndarray, np.ndarray, np.ndarray, np.ndarray]

RIGHT, OPEN, WRONG = 1, 0, -1
HALVINGS = 40  # a box's reach along an axis starts as 2^40, so that its halves are whole numbers


def check_tree(tree: Json, rows: SignedRows) -> None:
    # Of two opposite rows one is always wrong, and so is a row of zeros. Those are set aside.
    counts = Counter(frozenset(rows.exact(i).items()) for i in range(len(rows.signs)))
    zeros = counts.pop(frozenset(), 0)
    paired = Counter(
        {z: min(n, counts[frozenset((j, -x) for j, x in z)]) for z, n in counts.items()}
    )
    _check(tree, rows, counts - paired, zeros + paired.total() // 2)


def _check(tree: Json, rows: SignedRows, copies: Counter[Row], set_aside: int) -> None:
    require(type(tree["bound"]) is int, "the bound is not a whole number")
    used = [rows.exact(i) for i in rows.indices(tree["rows"])]
    keys = [frozenset(z.items()) for z in used]
    require(all(copies[z] for z in keys) and len(set(keys)) == len(keys), "a row is used twice")
    coordinates = sorted({j for z in used for j in z})
    costs = np.array([copies[z] for z in keys], int)
    cases, nodes = (
        _Cases(_whole(used, coordinates), costs, tree["bound"] - set_aside),
        iter(tree["nodes"]),
    )
    if "boxes" not in tree:
        cases.check_node(np.full(len(used), OPEN), nodes)
        return
    groups = []
    for group in tree["groups"]:
        require(set(group["rows"]) <= set(tree["rows"]), "a group has other rows")
        _check(group, rows, copies, 0)
        groups.append((costs * ~np.isin(tree["rows"], group["rows"]), group["bound"]))
    axes = _whole([rows.vector(axis) for axis in tree["axes"]], coordinates)
    for state, entry in cases.stuck_boxes(axes, iter(tree["boxes"]), iter(tree["stuck"])):
        if isinstance(entry, int):
            require(0 <= entry < len(groups), "no such group")
            outside, bound = groups[entry]
            require(outside @ (state == WRONG) + bound >= cases.needed, "a group is not enough")
        else:
            state[cases.places(entry)] = OPEN
            cases.check_node(state, nodes)


def _whole(vectors: list[Vector], coordinates: list[int]) -> np.ndarray:
    """Each vector times a positive number that makes its entries whole."""
    matrix = np.zeros((len(vectors), len(coordinates)), object)
    for row, vector in zip(matrix, vectors, strict=True):
        ratios = [vector.get(j, Decimal(0)).as_integer_ratio() for j in coordinates]
        shared = math.lcm(*(below for _, below in ratios))
        row[:] = [above * (shared // below) for above, below in ratios]
    return matrix


def _face(z: np.ndarray, axis: int, side: int) -> Box:
    reaches = [(j != axis) << HALVINGS for j in range(z.shape[1])]
    centre, spread = z[:, axis] * (side << HALVINGS), np.abs(z) @ np.array(reaches, object)
    return (
        reaches,
        np.full(len(z), OPEN, np.int8),
        np.arange(len(z)),
        centre - spread,
        centre + spread,
    )


class _Cases:
    def __init__(self, z: np.ndarray, costs: np.ndarray, needed: int) -> None:
        self.z, self.costs, self.needed = z, costs, needed
        self._checked: set[tuple[tuple[int, int], ...]] = set()

    def stuck_boxes(
        self, axes: np.ndarray, marks: Iterator[str], stuck: Iterator[Stuck]
    ) -> Iterator[tuple[np.ndarray, list[int] | int]]:
        """Check the closed boxes. Of each other one, yield the state of the rows and its entry."""
        from flint import fmpz_mat

        z, d = self.z @ axes.T, len(axes)
        rank = fmpz_mat(z.tolist()).rank()
        require(0 < rank == fmpz_mat(self.z.tolist()).rank(), "the axes miss some planes")
        boxes = deque(_face(z, axis, side) for axis in range(d) for side in (1, -1))
        while boxes:
            reaches, state, rows, lowest, highest = box = boxes.popleft()
            state = state.copy()
            state[rows[lowest > 0]], state[rows[highest < 0]] = RIGHT, WRONG
            if (mark := next(marks, " ")) == ".":
                require(self._cost(state) >= self.needed, "a box has too few wrong rows")
            elif mark == "?":
                if (entry := next(stuck, None)) is None:
                    boxes.append(box)
                else:
                    yield state, entry
            else:
                axis = ascii_letters.find(mark) % 26 if mark in ascii_letters else d
                require(axis < d and reaches[axis] > 1, "a box is missing")
                undecided = state[rows] == OPEN
                rows, lowest, highest = rows[undecided], lowest[undecided], highest[undecided]
                # In a half, one end of each row's range moves in by this much.
                shift = z[rows, axis] * reaches[axis]
                rise, fall = np.maximum(shift, 0), np.minimum(shift, 0)
                halved = [reach >> (j == axis) for j, reach in enumerate(reaches)]
                lower = halved, state, rows, lowest - fall, highest - rise
                upper = halved, state, rows, lowest + rise, highest + fall
                boxes.extendleft([lower, upper] if mark.isupper() else [upper, lower])

    def check_node(self, state: np.ndarray, nodes: Iterator[Json | list[list[int]]]) -> None:
        stack = [state]
        while stack:
            state, node = stack.pop(), next(nodes, [])
            if isinstance(node, dict):
                for row in self._open_rows(node["branch"], state):
                    stack.append(state.copy())
                    stack[-1][row], state[row] = WRONG, RIGHT
                continue
            # Each witness has a wrong row among its open ones, and no cost is counted twice.
            bound, unspent = self._cost(state), self.costs.copy()
            for witness in node:
                rows = self._open_rows(witness, state)
                gain = int(unspent[rows].min()) if rows else max(0, self.needed)
                bound += gain
                unspent[rows] -= gain
            require(bound >= self.needed, "a case of the search has too few wrong rows")

    def _cost(self, state: np.ndarray) -> int:
        return int(self.costs[state == WRONG].sum())

    def places(self, rows: list[int]) -> list[int]:
        require(all(type(i) is int and 0 <= i < len(self.z) for i in rows), "no such row")
        require(len(set(rows)) == len(rows), "a row is used twice")
        return rows

    def _open_rows(self, witness: list[int], state: np.ndarray) -> list[int]:
        """Check that these rows, the wrong ones negated, cancel under positive weights."""
        from flint import fmpz_mat

        signed = tuple((i, -1 if state[i] == WRONG else 1) for i in self.places(witness))
        if signed not in self._checked:
            vectors = fmpz_mat([(self.z[i] * side).tolist() for i, side in signed])
            solutions, count = vectors.transpose().nullspace()
            positive = count and all(
                solutions[k, 0] * solutions[0, 0] > 0 for k in range(len(signed))
            )
            require(positive, "the rows of a witness do not cancel")
            self._checked.add(signed)
        return [i for i in witness if state[i] == OPEN]
