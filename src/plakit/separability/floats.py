"""From a separator that is right in exact arithmetic to one that is right in float64 scores."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from plakit.separability import exact
from plakit.separability.decimals import Separator, as_plane, plane_floats
from plakit.separability.nearest import batch_size
from plakit.separability.part import Part
from plakit.separability.source import RowSource
from plakit.separability.work import Budget, OutOfWork


def float_separator(
    source: RowSource, known: list[Separator], budget: Budget
) -> tuple[float, np.ndarray] | None:
    """The first of the `known` separators that survives rounding, or failing that, another."""
    with np.errstate(all="ignore"), suppress(OutOfWork):
        for w in _candidates(source, known, budget):
            gaps = np.array(source.ask(Part.score_gap, w[1:]))
            highest, lowest = float(gaps[:, 0].max()), float(gaps[:, 1].min())
            midway = -(highest / 2 + lowest / 2) if source.x0 else 0.0
            for intercept in (float(w[0] * source.x0), midway):
                finite = np.isfinite(np.abs(w) @ source.extent + intercept)
                if finite and highest + intercept < 0 < lowest + intercept:
                    return intercept + 0.0, w[1:] + 0.0
    return None


def _candidates(source: RowSource, known: list[Separator], budget: Budget) -> Iterator[np.ndarray]:
    vectors = [w if isinstance(w, np.ndarray) else plane_floats(w, source.extent)[0] for w in known]
    for w in vectors:
        lowest = source.worst(w, 1)[1]
        if 0 < lowest < math.inf:
            yield w / lowest  # the nearest rows score 1, as is usual
        yield w
    # Where the classes are a few roundings apart, weights of another length may round right.
    for stretch in np.linspace(1, 2, 32, endpoint=False)[1:]:
        budget.spend(2 * source.survey.entries)
        yield from (w * stretch for w in vectors)
    yield from _sturdy(source, vectors[0], budget)


def _sturdy(source: RowSource, w: np.ndarray, budget: Budget) -> Iterator[np.ndarray]:
    """Seek weights, signed like w, that separate even if every product rounds the wrong way."""
    signs = np.where(w[source.used] < 0, -1, 1).astype(object)
    precision = 2**52 // (len(signs) + 4)
    rows = np.empty(0, int)
    while len(fresh := np.setdiff1d(source.worst(w, batch_size(len(signs)))[0], rows)):
        budget.spend(2 * source.survey.entries)
        rows = np.append(rows, fresh)
        z, denominators = exact.whole_rows(source, rows, source.used, budget)
        found = exact.separate(np.vstack([z * precision - abs(z) * signs, np.diag(signs)]), budget)
        if isinstance(found, exact.Combination):
            return
        plane = as_plane(source.used, found * denominators)
        yield (w := plane_floats(plane, source.extent)[0])
