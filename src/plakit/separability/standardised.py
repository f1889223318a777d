"""What the mistake bound would be on standardised columns. It is advice, so floats will do."""

import numpy as np

from plakit.data.encode.moments import Moments
from plakit.separability.nearest import NOISE, CoordinateFrame, approach
from plakit.separability.part import Part
from plakit.separability.source import RowSource
from plakit.separability.work import Budget, OutOfWork


def standardised_bound(source: RowSource, budget: Budget) -> float | None:
    """Infinite if floats find no margin, and None if the work runs out.

    Sparse columns, and any with no intercept, are scaled but not centred.
    """
    try:
        with np.errstate(all="ignore"):
            budget.spend(10 * source.count * len(source.extent))
            columns, centred = moments(source), source.x0 != 0 and not source.survey.sparse
            centre = np.append(0, columns.mean * centred)
            scale = np.append(1, np.where(columns.deviation > 0, columns.deviation, 1))
            frame = CoordinateFrame(source.used, centre[source.used], scale[source.used])
            *_, (cone, _, lowest) = approach(source, frame, NOISE, budget)
            if not lowest > 0:
                return np.inf
            nearest = cone.residual[:-1] / cone.weights.sum()
            return float(max(source.ask(Part.longest, centre, scale)) / (nearest @ nearest))
    except OutOfWork:
        return None


def moments(source: RowSource) -> Moments:
    """Of the columns. Rows that are left out count too, and of many rows only a sample."""
    return Moments.merged(source.ask(_moments_of), len(source.extent) - 1)


def _moments_of(part: Part) -> Moments:
    return Moments.estimated(part.X)
