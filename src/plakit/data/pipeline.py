"""Prepares blocks on several threads and stores them in the order of the file."""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

from plakit.support.errors import InputError
from plakit.support.memory import fits_in_memory
from plakit.support.threads import checkpoint, map_threads, thread_count

Finish = Callable[[], None]

_THREADED_BYTES = 1 << 20
_MOST_THREADS = 8  # they take turns to read and to store, so more would only wait
_THREAD_BYTES = 20 << 20  # about a quarter of what one needs for its blocks


def threads_for(size: int) -> int:
    """How many threads should share work on `size` bytes."""
    threads = min(thread_count(None), _MOST_THREADS) if size > _THREADED_BYTES else 1
    while threads > 1 and not fits_in_memory(threads * _THREAD_BYTES, briefly=True):
        threads -= 1
    return threads


def run_in_order(start: Callable[..., Finish], items: Iterator[Any], threads: int) -> None:
    """`start(*item)()` for each item: the first calls at once, the second ones in order.

    Errors keep that order too, so the one reported is the first in the file.
    """
    taking, finishing = threading.Lock(), threading.Lock()
    room = threading.Semaphore(threads + 2)  # bounds what waits in memory behind a slow item
    ready: dict[int, Finish] = {}
    taken = finished = 0

    def start_next() -> bool:
        nonlocal taken
        while not room.acquire(timeout=0.05):
            checkpoint()
        try:
            with taking:
                ticket, taken = taken, taken + 1
                item = next(items, None)
            ready[ticket] = start(*item) if item else lambda: None
        except InputError as error:
            ready[ticket], item = partial(_raise, error), None
        return bool(item)

    def finish_ready() -> None:
        """One thread finishes whatever is due, and the others go on without waiting for it."""
        nonlocal finished
        while finished in ready and finishing.acquire(blocking=False):
            while finish := ready.pop(finished, None):
                finish()
                finished += 1
                room.release()
            finishing.release()

    def work(_: int) -> None:
        more = True
        while more:
            checkpoint()
            more = start_next()
            finish_ready()

    map_threads(work, range(threads), threads)


def _raise(error: Exception) -> NoReturn:
    raise error
