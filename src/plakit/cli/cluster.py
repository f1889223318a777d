"""`--cluster`, which `train` and `check` share."""

from typing import Any

import click

from plakit.cli.data_options import option_group
from plakit.support.errors import InputError

# The command gets one argument, `cluster`: a dict that is empty without these options.
cluster_options = option_group(
    "cluster",
    cluster=click.Option(
        ["--cluster"],
        metavar="ADDRESS|local",
        help="Work on a Dask cluster, or on worker processes started here.",
    ),
    partition_mb=click.Option(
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
    if not cluster.get("cluster"):
        raise InputError("Name the cluster: --cluster ADDRESS, or --cluster local.")
    for option, value in local_only.items():
        if value:
            raise InputError(f"{option} needs all the rows on one machine. Leave out --cluster.")
