"""The public door to the separability check, for data here or on a cluster."""

from typing import Any

from plakit.distributed import is_distributed
from plakit.separability import deciding as check
from plakit.separability.work import WORK_LIMIT


def check_separability(
    X: Any, y: Any, fit_intercept: bool = True, *, work_limit: float = WORK_LIMIT
) -> Any:
    if not is_distributed(X):
        return check.check_separability(X, y, fit_intercept, work_limit=work_limit)

    from plakit.distributed import cluster_source as source

    return source.check_separability(X, y, fit_intercept, work_limit)


check_separability.__doc__ = f"""{check.check_separability.__doc__}
    A Dask array or data frame is checked where it lies, on the current client. The verdict keeps
    it on the workers, and needs the client open while its fields are first read.
    """
