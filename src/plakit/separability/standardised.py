"""What the mistake bound would be on standardised columns. It is advice, so floats will do."""

import numpy as np

from plakit.separability.decimals import power_of_two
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
            centre, scale = _standardiser(source)
            frame = CoordinateFrame(source.used, centre[source.used], scale[source.used])
            *_, (cone, _, lowest) = approach(source, frame, NOISE, budget)
            if not lowest > 0:
                return np.inf
            nearest = cone.residual[:-1] / cone.weights.sum()
            return float(max(source.ask(Part.longest, centre, scale)) / (nearest @ nearest))
    except OutOfWork:
        return None


def _standardiser(source: RowSource) -> tuple[np.ndarray, np.ndarray]:
    # Moments about a point of the data do not cancel, however far from 0 it lies.
    origin, unit = source.survey.low.min(axis=0)[1:], power_of_two(source.extent[1:])
    mean, mean_square = np.sum(source.ask(Part.moments, origin, unit), axis=0) / source.count
    deviation = np.sqrt(np.maximum(mean_square - mean * mean, 0)) * unit
    centre = (origin + mean * unit) * (source.x0 != 0 and not source.survey.sparse)
    return np.append(0, centre), np.append(1, np.where(deviation > 0, deviation, 1))
