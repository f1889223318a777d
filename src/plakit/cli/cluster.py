"""`--cluster`, which `train` and `check` share."""

from typing import Any

import click

from plakit.cli.data_options import option_group
from plakit.cli.help_sections import Section, under
from plakit.support.errors import InputError

_OPTIONS = under(
    Section.CLUSTER,
    cluster=click.Option(
        ["--cluster"],
        metavar="ADDRESS|local",
        help="Work on the Dask cluster at this address. local starts one on this computer.",
    ),
    partition_mb=click.Option(
        ["--partition-mb"],
        type=click.FloatRange(min=0, min_open=True),
        metavar="MB",
        help="The size of each part of the data.  [default: 1/16 of the data, from 8 to 256]",
    ),
)
# The command gets one argument, `cluster`: a dict that is empty without these options.
cluster_options = option_group("cluster", **_OPTIONS)


def check_cluster(cluster: dict[str, Any], local_only: dict[str, Any]) -> None:
    """Refuse the options in `local_only`, which need all the rows on one machine."""
    if not cluster:
        return
    if not cluster.get("cluster"):
        raise InputError("Name the cluster: --cluster ADDRESS, or --cluster local.")
    for option, value in local_only.items():
        if value:
            raise InputError(f"{option} needs all the rows on one machine. Leave out --cluster.")
