"""Work on threads that Ctrl-C can stop. Compiled loops release the GIL, so they run at once."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from numbers import Integral
from typing import Protocol, TypeVar

from plakit.support.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


class Flag(Protocol):
    def is_set(self) -> bool: ...


_stop: ContextVar[Flag | None] = ContextVar("stop", default=None)


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core, -2 all but one. Work already on a thread is not split again."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")
    if on_worker():
        return 1
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + (n_jobs or -1))


def on_worker() -> bool:
    """Whether this work is one of several that run at once."""
    return _stop.get() is not None


def checkpoint() -> None:
    """Call now and then in long work: on a worker it raises the main thread's Ctrl-C."""
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise KeyboardInterrupt


@contextmanager
def on_one_thread(stop: Flag) -> Iterator[None]:
    """For a task that is one of many: it starts no threads, and ends once `stop.is_set()`."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def map_threads(
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> list[Result]:
    """`[work(item) for item in items]`, on up to `n_jobs` threads."""
    queue = list(items)
    count = min(thread_count(n_jobs), len(queue))
    if count <= 1:
        return [work(item) for item in queue]
    return _on_threads(work, queue, count)


def aside(work: Callable[[Item], Result], item: Item) -> Result:
    """`work(item)` on another thread, so that this one is free to answer Ctrl-C."""
    return _on_threads(work, [item], 1)[0]


def join(thread: threading.Thread) -> None:
    """Wait in short steps, since on Windows Ctrl-C cannot interrupt a wait."""
    while thread.is_alive():
        thread.join(0.1)


def _on_threads(work: Callable[[Item], Result], queue: list[Item], count: int) -> list[Result]:
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    places = iter(range(len(queue)))
    stop = threading.Event()

    def drain() -> None:
        _stop.set(stop)
        try:
            for place in places:
                checkpoint()
                results[place] = work(queue[place])
        except BaseException as failure:
            failures.append(failure)
            stop.set()

    # Daemon threads, unlike an executor's, do not hold up the exit after Ctrl-C.
    workers = [
        threading.Thread(target=copy_context().run, args=(drain,), daemon=True)
        for _ in range(count)
    ]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            join(worker)
    finally:
        stop.set()
    if failures:
        raise failures[0]
    return [results[place] for place in range(len(queue))]
