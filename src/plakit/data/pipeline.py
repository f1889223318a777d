"""Prepares blocks on several threads, and hands them over in the order of the file."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from plakit.support.errors import InputError
from plakit.support.memory import fits_in_memory
from plakit.support.threads import checkpoint, thread_count

Result = TypeVar("Result")

_THREADED_BYTES = 1 << 20  # less is a single block
_MOST_THREADS = 8  # one thread reads and stores for all of them, so more would only wait
_THREAD_BYTES = 20 << 20  # about a quarter of what one needs for its blocks


def in_order(jobs: Iterable[Callable[[], Result]], size: int) -> Iterator[Result]:
    """The results of short jobs, on `size` bytes in all. The error raised is the earliest."""
    threads = min(thread_count(None), _MOST_THREADS) if size > _THREADED_BYTES else 1
    while threads > 1 and not fits_in_memory(threads * _THREAD_BYTES, briefly=True):
        threads -= 1
    if threads == 1:
        for job in jobs:
            checkpoint()
            yield job()
        return
    pool, waiting = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        for future in _submitted(pool, jobs):
            waiting.append(future)
            if len(waiting) > threads + 1:  # enough to keep all busy, and no more in memory
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _submitted(
    pool: ThreadPoolExecutor, jobs: Iterable[Callable[[], Result]]
) -> Iterator[Future[Result]]:
    try:
        yield from (pool.submit(copy_context().run, job) for job in jobs)
    except InputError as error:  # in fetching a job; one that is running may find an earlier fault
        failed = Future[Result]()
        failed.set_exception(error)
        yield failed
