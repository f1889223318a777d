"""Progress bars on standard error. One appears only when work has already taken a while."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from plakit.support import progress, threads

_DELAY = 0.5  # seconds; a bar for quicker work would only flicker


class Bars(progress.Listener):
    """Shows the outermost task; those inside it, or on other threads, would only flicker."""

    def __init__(self) -> None:
        self._busy = threading.Lock()
        self._said: set[str] = set()

    @contextmanager
    def task(self, title: str, total: float | None) -> Iterator[progress.Advance]:
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done
            done += amount

        if not self._busy.acquire(blocking=False):
            yield advance
            return
        over = threading.Event()
        painter = threading.Thread(
            target=_paint, args=(title, total, lambda: done, over), daemon=True
        )
        try:
            painter.start()
            yield advance
        finally:
            over.set()
            threads.join(painter)
            self._busy.release()

    def note(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            with suppress(OSError):  # a terminal that has gone must not stop the work
                print(message, file=sys.stderr)


def _paint(
    title: str, total: float | None, done: Callable[[], float], over: threading.Event
) -> None:
    if over.wait(_DELAY):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    text = TextColumn("{task.description}", markup=False)
    columns = text, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        shown = bar.add_task("".join(filter(str.isprintable, title)), total=total)
        while not over.is_set():
            bar.update(shown, completed=done())
            over.wait(0.1)
