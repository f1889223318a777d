"""The last move: from a corner of the best cell to its middle."""

import numpy as np

from plakit.learn.fewest.table import Plane, Table


def widest(table: Table, plane: Plane, fit_intercept: bool) -> Plane:
    return plane
