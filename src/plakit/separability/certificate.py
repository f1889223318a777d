"""Decisions written down in the form that `verifier` checks."""

import json
import math
from collections import defaultdict
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from plakit.separability.decimals import ExactPlane
from plakit.separability.decision import Decision, Witness
from plakit.separability.overlap import dependencies
from plakit.separability.part import Part
from plakit.separability.source import RowSource
from plakit.separability.verifier import Json, seal
from plakit.separability.work import Budget

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.separability.coefficients import Divergence
    from plakit.separability.columns import ColumnSearch
    from plakit.separability.joint import JointDecision


def claim(decision: Decision, positive: int) -> Json:
    """What a decision proves about the class numbered `positive`, against the rest."""
    fields: Json = {"positive": positive, "separable": decision.separable, "kind": decision.kind}
    if decision.widest:
        bound = decision.mistake_bound
        return fields | {
            "radius": decision.radius if decision.radius < math.inf else "1e+999",
            "margin": decision.margin,
            "mistake_bound": None if bound == math.inf else bound,
            "separator": plane_json(decision.widest.weights),
        }
    return fields | _inseparable(decision, decision.source)


def _inseparable(decision: Decision, whole: RowSource) -> Json:
    """The proof of the kind. An overlap is proved for `whole`, whose rows the decision's span."""
    source, witness, overlap = decision.source, decision.witness, decision.overlap
    assert witness and overlap
    fields: Json = {"kind": decision.kind, "witness": witness_json(witness)}
    if overlap.planes:
        fields["planes"] = [plane_json(plane) for plane in overlap.planes]
        fields["split_off"] = overlap.split_off
    elif balance := overlap.balance:
        same = np.array_equal(balance.rows, witness.rows)
        fields["balance"] = witness_json(witness if same else Witness(source, balance))
        planes = dependencies(whole, balance, whole.used, Budget(math.inf))
        fields["dependencies"] = [plane_json(plane) for plane in planes]
    return fields


def coefficients_claim(found: "Divergence") -> Json:
    if not found.started:
        return {}
    source, overlap = found.decision.source, found.decision.overlap
    limits = defaultdict(list)
    for j, limit in enumerate(found.limits()):
        if limit != "undecided" and j not in found.held and (j or source.x0):
            limits[limit].append(j)
    barriers = [
        witness_json(witness) | {"rows": rows.tolist(), "coordinate": j, "sign": sign}
        for j, sign, rows, witness in found.barriers
    ]
    fields = {
        "limits": limits,
        "held": sorted(found.held),
        "balance": overlap and overlap.balance and witness_json(Witness(source, overlap.balance)),
        "normals": [plane_json(normal) for normal in found.normals],
        "directions": [plane_json(direction) for direction in found.directions],
        "barriers": barriers,
    }
    return {"coefficients": fields}


def columns_claim(found: "ColumnSearch") -> Json:
    fields = {
        "coordinates": [column + 1 for column in found.columns],
        "separator": plane_json(found.plane),
        "irreducible": found.irreducible,
        "optimal": found.optimal,
        "witnesses": [witness_json(witness) for witness in found.witnesses()],
    }
    return {"columns": fields}


def joint_claim(joint: "JointDecision") -> Json:
    separable, finite = joint.separable, joint.finite
    steps = []
    for answer in (separable,) if separable.holds else (separable, finite):
        for decision, classes, rows in answer.steps:
            step: Json = {"classes": classes, "rows": None if rows is None else rows.tolist()}
            if decision.weights is not None:
                step |= {
                    "rows": None,
                    "kind": "complete",
                    "separator": plane_json(decision.weights),
                }
            elif answer is finite:
                step |= _inseparable(decision, joint.source if classes else decision.source)
            elif decision.witness:
                step |= {"kind": None, "witness": witness_json(decision.witness)}
            steps.append(step)
    return {"joint": {"separable": separable.holds, "finite": finite.holds, "steps": steps}}


def certify(source: RowSource, claims: list[Json], about: Json, **more: Json) -> Json:
    """The sealed certificate of some claims. `about` is stored with the description of the data."""
    shape = {"rows": source.count, "features": len(source.extent) - 1, "x0": source.x0}
    digest = sum(source.ask(Part.digest)) % 2**256
    body = {"data": about | shape | {"digest": f"{digest:064x}"}, "claims": claims} | more
    return body | {"seal": seal(body)}


def how_it_was_read(dataset: "BaseDataset", source: RowSource) -> Json:
    """What `verify` needs to get the same numbers from the file again."""
    features = dataset.encoding.features
    options = json.loads(json.dumps({**dataset.options}, default=lambda v: np.array(v).tolist()))
    if not features.scale:  # it was asked for, but the unscaled numbers decided
        options.pop("scale", None)
    about = {"classes": list(dataset.classes), "options": options}
    if roles := dataset.roles:
        about["roles"] = roles
    if source.whole is None and (dataset.findings.filled or features.spread is not None):
        about["transforms"] = features.to_json()  # summed by partitions, they round differently
    return about


def plane_json(weights: np.ndarray | ExactPlane) -> dict[str, str]:
    if isinstance(weights, np.ndarray):
        return {str(j): repr(weight) for j, weight in enumerate(weights.tolist()) if weight}
    return {str(j): _digits(weight) for j, weight in sorted(weights.items())}


def witness_json(witness: Witness) -> Json:
    return {"rows": witness.rows.tolist(), "weights": list(map(_digits, witness.whole_weights))}


def _digits(number: int) -> str:
    return str(Decimal(number))  # str() refuses an int of more than 4,300 digits
