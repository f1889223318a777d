"""Learning and proving on a Dask cluster. Nothing else in plakit imports Dask.

The drivers of `learn` and `separability` run on the client, over stand-ins for their data. Each
question goes to every partition, and the answers are merged in the partitions' order, so neither
the number of workers nor their timing can show in a result.

connection   a client for `--cluster`
partitions   values held by workers, and questions put to them
rows         labelled rows in partitions
collections  rows from Dask arrays and data frames
files        rows from files, which the workers read
problem      the stand-in for a `Problem`
mixing       PLA and its mean, by iterative parameter mixing
pocket       Pocket on top of that
source       the stand-in for the separability check's data
table        the stand-in for the data of the search for the fewest errors
stages       the steps of `auto`
training     the door to every algorithm
predictions  lazy labels and scores
"""

from typing import Any


def is_distributed(X: Any) -> bool:
    """Whether X is a Dask array or data frame, found without importing Dask."""
    return type(X).__module__.startswith("dask.")
