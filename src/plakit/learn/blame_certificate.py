"""The rows to blame, written down in the form that `separability.verifier.blame` checks."""

from typing import TYPE_CHECKING

from plakit.separability.certificate import plane_json, witness_json
from plakit.separability.verifier import Json

if TYPE_CHECKING:
    from plakit.learn.blame import Blame


def blame_claim(blame: "Blame | None") -> Json:
    """The fields to add to a claim: none, unless some rows are blamed and the rest separated."""
    if blame is None or blame.rest.weights is None or not len(blame.rows):
        return {}
    fields: Json = {
        "rows": blame.rows.tolist(),
        "separator": plane_json(blame.rest.weights),
        "witnesses": [witness_json(witness) for witness in blame.witnesses],
    }
    if blame.proof and blame.lower_bound > len(blame.witnesses):
        from plakit.fewest.tree_writer import tree_json

        fields["lower_bound"] = blame.lower_bound
        if (tree := tree_json(blame.proof))["bound"] > len(blame.witnesses):
            fields["tree"] = tree
    return {"blame": fields}
