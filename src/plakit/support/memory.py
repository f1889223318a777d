"""How much memory is free, counting the limits of the process and of its container."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

ALWAYS_FITS = 8 << 20  # bytes not worth asking the system about
_LIBRARIES = 450 << 20  # what Numba, pandas and two BLAS reserve, as a resource limit counts it


def fits_in_memory(size: int, *, briefly: bool = False) -> bool:
    """One array may take a quarter of what is free; the rest is for parsers and learners.

    Unless it is needed only `briefly`, it must also leave room for libraries yet to be loaded.
    """
    return size <= ALWAYS_FITS or size <= _free_memory(0 if briefly else _LIBRARIES) // 4


def _free_memory(least_used: int) -> int:
    import psutil

    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, size in [(psutil.RLIMIT_DATA, used.data), (psutil.RLIMIT_AS, used.vms)]:
            limit = process.rlimit(kind)[0]
            if limit != psutil.RLIM_INFINITY:
                free.append(limit - max(size, least_used))
        free += [limit - used.rss for limit in _container_limits()]
    return min(free)


def _container_limits() -> Iterator[int]:
    """The memory limits of this process's control group and those above it, version 2 or 1."""
    membership = Path("/proc/self/cgroup")
    for entry in membership.read_text().splitlines() if membership.exists() else []:
        group = Path(entry.split(":", 2)[2].lstrip("/"))
        for folder in [group, *group.parents]:
            for file in (
                Path("/sys/fs/cgroup", folder, "memory.max"),
                Path("/sys/fs/cgroup/memory", folder, "memory.limit_in_bytes"),
            ):
                if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
                    yield int(limit)
