"""`--cluster`, which `train` and `check` share."""

from importlib.util import find_spec
from typing import Any

import click

from plakit.cli.data_options import option_group
from plakit.support.errors import InputError

_EXTRA = ("dask", "distributed", "cryptography")

# The command gets one argument, `cluster`: a dict that is empty without these options.
cluster_options = option_group(
    "cluster",
    address=click.Option(
        ["--cluster"],
        metavar="ADDRESS|local",
        help="Work on a Dask cluster, or on worker processes started here.",
    ),
    megabytes=click.Option(
        ["--partition-mb"],
        type=click.FloatRange(min=0, min_open=True),
        metavar="MB",
        help="With --cluster: the size of a partition.  [default: 1/16 of the data, 8 to 256]",
    ),
)


def check_cluster(cluster: dict[str, Any], local_only: dict[str, Any]) -> None:
    """Before any work. `local_only` has the values of options that need all rows at hand."""
    if not cluster:
        return
    if not cluster.get("address"):
        raise InputError("Name the cluster: --cluster ADDRESS, or --cluster local.")
    if not 0 < cluster.get("megabytes", 1) < 1e9:
        raise InputError("--partition-mb takes a positive number, below 1e9.")
    for option, value in local_only.items():
        if value:
            raise InputError(f"{option} needs all the rows on one machine. Leave out --cluster.")
    if not all(map(find_spec, _EXTRA)):
        raise InputError(
            "--cluster needs the dask extra: in plakit's folder, pip install '.[dask]'."
        )


def read_on_cluster(plan: Any, cluster: dict[str, Any], n_jobs: int | None = None) -> Any:
    """The dataset of a plan of reading. The cluster is let go when the command ends."""
    if piped := [source.name for source in plan.sources if not source.path]:
        raise InputError(f"Workers read their own partitions, so save {piped[0]} as a file first.")

    from plakit.distributed.connection import connected, local_workers
    from plakit.distributed.readers import read_on

    address, megabytes = cluster["address"], cluster.get("megabytes")
    connection = local_workers(n_jobs) if address == "local" else connected(address)
    client = click.get_current_context().with_resource(connection)
    return read_on(client, plan, megabytes and max(1, round(megabytes * 1e6)))
