"""A proof written down in the form that `separability.verifier.tree` checks."""

import math
from string import ascii_lowercase

import numpy as np

from plakit.fewest.instance import Instance, Rung
from plakit.fewest.ladder import branching
from plakit.fewest.proof import Proof
from plakit.loops import boxes, witness_search
from plakit.separability.certificate import plane_json
from plakit.separability.verifier import Json

# The most work of a search that is stored, and the most numbers in its logs. Checking one of that
# size takes about ten seconds, and it fills a few megabytes.
MOST_WORK, MOST_LOGGED = 6e7, 1_000_000

_MARKS = {boxes.CLOSED: ".", boxes.STUCK: "?"} | dict(
    enumerate(mark for letter in ascii_lowercase for mark in (letter, letter.upper()))
)


def tree_json(proof: Proof) -> Json:
    """The best bound whose proof is small enough, with that proof. Every row must weigh 1."""
    coordinates = [0] * proof.intercept + (proof.columns + 1).tolist()
    tree: Json = {"bound": 0, "rows": [], "nodes": [[]]}
    for step in _best_first(proof.instance) if proof.instance else []:
        assert proof.instance
        if written := _Writer(coordinates).write(proof.instance, step):
            tree = written
            break
    return tree | {"bound": proof.unavoidable + tree["bound"]}


def _best_first(instance: Instance) -> list[Rung]:
    return sorted(instance.steps, key=lambda step: (-step.target, step.work))


class _Writer:
    """Runs searches again, on one worker, for as long as the result can be stored."""

    def __init__(self, coordinates: list[int]) -> None:
        self._coordinates, self._work, self._logged = coordinates, 0, 0

    def write(self, instance: Instance, step: Rung) -> Json | None:
        if step.work > MOST_WORK:
            return None
        search = branching(instance, step.target, step.by_boxes, 1, MOST_LOGGED)
        while not search.finished:
            self._work += search.wave(math.inf)
            if self._logged + search.logged > MOST_LOGGED or self._work > 2 * MOST_WORK:
                return None
        self._logged += search.logged
        rows = instance.given.numbers[instance.rows.kept].tolist()
        tree: Json = {"bound": search.target, "rows": rows, "nodes": _nodes(search.node_log)}
        if not step.by_boxes:
            return tree
        used = sorted({entry for entry in search.stuck_log if isinstance(entry, int)})
        groups = [instance.groups[number][1] for number in used]
        tree["groups"] = [self.write(group, _best_first(group)[0]) for group in groups]
        tree["axes"] = [self._vector(axis) for axis in instance.rows.axes().T]
        tree["boxes"] = "".join(_MARKS[event] for log in search.box_log for event in log.tolist())
        tree["stuck"] = [used.index(it) if isinstance(it, int) else it for it in search.stuck_log]
        return tree if all(tree["groups"]) else None

    def _vector(self, axis: np.ndarray) -> dict[str, str]:
        return plane_json(dict(zip(self._coordinates, axis, strict=True)))


def _nodes(logs: list[np.ndarray]) -> list[Json | list[list[int]]]:
    nodes: list[Json | list[list[int]]] = []
    found: list[list[int]] = [[]]
    for entry in (entry for log in logs for entry in log.tolist()):
        if entry >= 0:
            found[-1].append(entry)
        elif entry == witness_search.END_OF_WITNESS:
            found.append([])
        else:
            nodes.append({"branch": found[0]} if entry == witness_search.BRANCHED else found[:-1])
            found = [[]]
    return nodes
