"""Reading files on a Dask cluster. Dask is imported only once it is known to be needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from plakit.data.obstacles import TableError
from plakit.support.doors import option
from plakit.support.errors import InputError

if TYPE_CHECKING:
    from plakit.data.reading import Reading
    from plakit.distributed.readers import DistributedDataset


@contextmanager
def read_on_cluster(
    plan: "Reading", cluster: str, partition_mb: float | None = None, n_jobs: int | None = None
) -> Iterator["DistributedDataset"]:
    """`cluster` is a scheduler's address, or "local" for `n_jobs` worker processes."""
    if partition_mb is not None and not 0 < partition_mb < 1e9:
        raise InputError(f"{option('partition_mb')} takes a positive number, below 1e9.")
    if not all(map(find_spec, ["dask", "distributed", "cryptography"])):
        raise InputError(
            "A cluster needs the dask extra: in plakit's folder, pip install '.[dask]'."
        )
    if piped := [source.name for source in plan.sources if not source.path]:
        raise InputError(f"Workers read their own partitions, so save {piped[0]} as a file first.")
    from plakit.distributed.connection import connected, local_workers
    from plakit.distributed.readers import read_on

    with local_workers(n_jobs) if cluster == "local" else connected(cluster) as client:
        size = (partition_mb and max(1, round(partition_mb * 1e6))) or None
        try:
            dataset = read_on(client, plan, size)
        except TableError as error:
            raise plan.explained(error) from None
        yield dataset
