"""Why some rows cannot all be right, in plain words."""

from collections.abc import Iterator
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from plakit.text.phrases import listed
from plakit.text.places import places
from plakit.text.sides import Sides, capital

if TYPE_CHECKING:
    from plakit.separability.decision import Witness

WEIGHTS_SHOWN = 12


def explain_witness(sides: Sides, witness: "Witness") -> Iterator[str]:
    source, rows, signs = sides.verdict.source, witness.rows, witness.signs
    where = capital(places(sides.dataset, rows))
    if len(rows) == 1:
        yield f"{where} is all zeros, so its score is 0 for all weights."
    elif (
        len(rows) == 2
        and signs[0] != signs[1]
        and not source.fetch(rows, source.used).sum(axis=0).any()
    ):
        labels = listed(
            f'"{sides.dataset.encoding.labels.names[code]}"'
            for code in sides.dataset.codes_of(rows)
        )
        yield f"{where} are identical rows with opposite labels, {labels}."
    elif not source.x0:
        yield (
            f"If you multiply the {sides.names[-1]} rows by -1, the origin is a convex combination "
            f"of {_combination(sides, witness, signs != 0)}. So they cannot all be right."
        )
    else:
        positive, negative = (_combination(sides, witness, signs == sign) for sign in (1, -1))
        yield (
            f"The same point{_point(sides, witness)} is a convex combination (a weighted mean) "
            f"of these {sides.names[1]} rows: {positive}; and of these {sides.names[-1]} rows: "
            f"{negative}. That point would have to be on both sides of the boundary."
        )


def _combination(sides: Sides, witness: "Witness", chosen: np.ndarray) -> str:
    rows = witness.rows[chosen]
    if len(witness.rows) > WEIGHTS_SHOWN or len(rows) == 1:
        return places(sides.dataset, rows)
    shares = list(compress(witness.shares, chosen))
    short = max(s.denominator for s in witness.shares) < 10_000 and not sides.verdict.rounded
    words = [str(share) if short else f"{float(share):.4g}" for share in shares]
    terms = (f"{w} of {places(sides.dataset, [row])}" for w, row in zip(words, rows, strict=True))
    return ("" if short else "about ") + listed(terms, WEIGHTS_SHOWN)


def _point(sides: Sides, witness: "Witness") -> str:
    width, chosen = len(sides.verdict.source.extent), witness.signs > 0
    if width > 7 or sides.dataset.encoding.features.scale:
        return ""
    rows = sides.verdict.source.fetch(witness.rows[chosen], np.arange(1, width))
    shares = np.array(witness.shares, float)[chosen]
    point = shares @ rows
    point[np.abs(point) < 1e-12 * (shares @ np.abs(rows))] = 0
    digits = 12 if np.abs(point).max(initial=0) >= 1e6 else 6
    return f", ({', '.join(f'{value:.{digits}g}' for value in point)}),"
