"""Learning and proving on a Dask cluster. Nothing else in plakit imports Dask.

The drivers of `learn`, `fewest` and `separability` run on the client, and reach the rows through
their protocols. Each question goes to every partition, and the answers are merged in the
partitions' order, so neither the number of workers nor their timing can show in a result.

connection       a client for a scheduler's address, or for local workers
partitions       values held by workers, and questions put to them
shards           labelled rows in partitions
collections      shards from Dask arrays and data frames
readers          shards from files, which the workers read
cluster_backend  the `Examples` and the `Backend` of `learn`
stratify         each class in every partition, for the averaged perceptron
mixing           PLA and its mean, by iterative parameter mixing
mixed_pocket     Pocket on top of that
cluster_source   the `RowSource` of the separability check
cluster_search   the `SearchData` of the search for the fewest errors
predictions      lazy labels and scores
"""

from plakit.learn.settings import Settings
from plakit.support.errors import InputError


def is_distributed(X: object) -> bool:
    """Whether X is a Dask array or data frame, found without importing Dask."""
    return type(X).__module__.startswith("dask.")


def require_distributable(settings: Settings) -> None:
    """Refuse what needs one sequence of visits, or all rows at hand. Call it before loading."""
    obstacles = {
        settings.traits.title: not (settings.traits.linear and settings.traits.rules[0].additive),
        "A batch, a falling step or a penalty": not settings.rules[0].additive,
        "A trace of the updates": settings.trace,
        "Stopping by patience": settings.patience is not None,
        "The order 'first-mistake'": settings.order == "first-mistake",
        "A fixed intercept": settings.fixed_intercept,
        "A given order of visits": settings.has_given_order,
        "The 'least-squares' start": settings.init == "least-squares",
    }
    for what, asked in obstacles.items():
        if asked:
            raise InputError(
                f"{what} is not available on a cluster. Leave it out, or train on one machine."
            )
