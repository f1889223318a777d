"""A proof written down in the form that `separability.verifier.tree` checks."""

import math
from decimal import Decimal
from string import ascii_lowercase

import numpy as np

from plakit.fewest.branching import Branching
from plakit.fewest.proof import Proof, Step
from plakit.loops import boxes, witnesses
from plakit.separability.verifier import Json

# The most work of a search that is stored, and the most numbers in its logs. Checking one of that
# size takes about ten seconds, and it fills a few megabytes.
MOST_WORK, MOST_LOGGED = 6e7, 1_000_000


def tree_json(proof: Proof) -> Json:
    """The best bound whose proof is small enough, with that proof. Every row must weigh 1."""
    for step in sorted(proof.steps, key=lambda step: (-step.target, step.work)):
        if step.target and step.work <= MOST_WORK and (search := _logged(proof, step)):
            return _written(proof, search)
    return {"bound": proof.unavoidable, "rows": [], "nodes": [[]]}


def _logged(proof: Proof, step: Step) -> Branching | None:
    """The search again, on one worker. None if its logs are too long."""
    assert proof.best
    search = Branching(proof.best, step.target, step.by_boxes, 1, MOST_LOGGED)
    while not search.finished:
        search.wave(math.inf)
        if search.logged > MOST_LOGGED or search.work > 3 * MOST_WORK:
            return None
    return search


def _written(proof: Proof, search: Branching) -> Json:
    assert proof.best
    rows = proof.best.rows
    tree: Json = {
        "bound": proof.unavoidable + search.target,
        "rows": proof.chosen[rows.kept].tolist(),
        "nodes": _nodes(search.node_log),
    }
    if not search.by_boxes:
        return tree
    coordinates = [0] * proof.intercept + (proof.columns + 1).tolist()
    marks = {boxes.CLOSED: ".", boxes.STUCK: "?"}
    for axis, letter in enumerate(ascii_lowercase):
        marks |= {2 * axis: letter, 2 * axis + 1: letter.upper()}
    events = np.concatenate(search.box_log).tolist()
    return tree | {
        "axes": [
            {str(j): str(Decimal(weight)) for j, weight in zip(coordinates, axis, strict=True)}
            for axis in rows.axes().T
        ],
        "boxes": "".join(marks[event] for event in events),
        "free": [free.tolist() for free in search.stuck_log],
    }


def _nodes(logs: list[np.ndarray]) -> list[Json | list[list[int]]]:
    nodes: list[Json | list[list[int]]] = []
    found: list[list[int]] = [[]]
    for entry in (entry for log in logs for entry in log.tolist()):
        if entry >= 0:
            found[-1].append(entry)
        elif entry == witnesses.END_OF_WITNESS:
            found.append([])
        else:
            nodes.append({"branch": found[0]} if entry == witnesses.BRANCHED else found[:-1])
            found = [[]]
    return nodes
