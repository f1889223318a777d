"""BLAS threads spin while they wait, which on products this small costs more than they save."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so of searches side by side the last to end lifts it.
_lock = threading.Lock()
_limits = ExitStack()
_limited: list[object] = []
_holders = 0


@cache
def _libraries(with_scipy: bool) -> "ThreadpoolController":
    """Finding them takes milliseconds, so it is done again only once SciPy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _holders
    with _lock:
        if (libraries := _libraries("scipy.linalg" in sys.modules)) not in _limited:
            _limits.enter_context(libraries.limit(limits=1, user_api="blas"))
            _limited.append(libraries)
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limited.clear()
                _limits.close()
