"""Verdicts written down in the form that `verifier` checks."""

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from plakit.core.matrix import Matrix
from plakit.separability import verifier
from plakit.separability.decimals import ExactPlane
from plakit.separability.decision import Decision, Removal, Witness
from plakit.separability.overlap import dependencies
from plakit.support import files

if TYPE_CHECKING:
    from plakit.data import Dataset

Digest = Callable[[Any, Any], int]  # of X and the codes


def claim(verdict: Decision, positive: int, blame: Removal | None = None) -> dict[str, Any]:
    """What a decided verdict proves about the class numbered `positive`, against the rest."""
    fields: dict[str, Any] = {
        "positive": positive,
        "separable": verdict.separable,
        "kind": verdict.kind,
    }
    if verdict.widest:
        bound = verdict.mistake_bound
        return fields | {
            "radius": verdict.radius if verdict.radius < math.inf else "1e+999",
            "margin": verdict.margin,
            "mistake_bound": None if bound == math.inf else bound,
            "separator": _vector(verdict.widest.weights),
        }
    assert verdict.witness and verdict.overlap
    source, overlap = verdict.source, verdict.overlap
    fields["witness"] = _combination(verdict.witness)
    if overlap.planes:
        fields["planes"] = [_vector(plane) for plane in overlap.planes]
        fields["split_off"] = overlap.split_off
    elif overlap.balance:
        same = np.array_equal(overlap.balance.rows, verdict.witness.rows)
        fields["balance"] = (
            fields["witness"] if same else _combination(Witness(source, overlap.balance))
        )
        fields["dependencies"] = [_vector(w) for w in dependencies(source, overlap.balance)]
    if blame and blame.rest.weights is not None:
        fields["blame"] = {
            "rows": blame.rows.tolist(),
            "separator": _vector(blame.rest.weights),
            "witnesses": [_combination(witness) for witness in blame.witnesses],
        }
    return fields


def certify(
    X: Matrix,
    codes: np.ndarray,
    x0: float,
    claims: list[dict[str, Any]],
    digest: Digest = verifier.digest,
    **about: Any,
) -> dict[str, Any]:
    """The sealed certificate of some claims. `about` is stored with the description of the data."""
    shape = {"rows": X.shape[0], "features": X.shape[1], "x0": abs(float(x0))}
    data = {**about, **shape, "digest": f"{digest(X, codes):064x}"}
    body = {"data": data, "claims": claims}
    return body | {"seal": verifier.seal(body)}


def write_certificate(
    path: files.PathLike,
    dataset: "Dataset",
    options: Mapping[str, Any],
    claims: list[dict[str, Any]],
    digest: Digest = verifier.digest,
) -> None:
    """`options` are those that `read_dataset` was given, so that the file can be read again."""
    about: dict[str, Any] = {"classes": list(dataset.classes), "options": dict(options)}
    features = dataset.encoding.features
    if digest is not verifier.digest and not (features.means is None and features.spread is None):
        about["transforms"] = features.to_json()  # summed by partitions, they round differently
    rows = (dataset.X, dataset.codes) if digest is verifier.digest else (dataset.shards, None)
    body = certify(*rows, dataset.x0, claims, digest, **about)
    files.write_document(path, "certificate", verifier.VERSION, body)


def _vector(weights: np.ndarray | ExactPlane) -> dict[str, str]:
    if isinstance(weights, np.ndarray):
        return {str(j): repr(weight) for j, weight in enumerate(weights.tolist()) if weight}
    return {str(j): _digits(weight) for j, weight in sorted(weights.items())}


def _combination(witness: Witness) -> dict[str, Any]:
    return {"rows": witness.rows.tolist(), "weights": list(map(_digits, witness.whole_weights))}


def _digits(number: int) -> str:
    return str(Decimal(number))  # str() refuses an int of more than 4,300 digits
