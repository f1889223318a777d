"""Progress reports from long work. Silent unless a command or `verbose` installs a listener."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]


class Listener:
    """Ignores everything; subclasses show it."""

    def task(self, title: str, total: float | None) -> AbstractContextManager[Advance]:
        return nullcontext(lambda amount: None)

    def note(self, message: str) -> None:
        pass


_SILENT = Listener()
_listener = ContextVar("listener", default=_SILENT)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def task(title: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Announce long work: `with task("Reading", size) as advance: advance(amount)`."""
    return _listener.get().task(title, total)


def note(message: str) -> None:
    """Explain a wait to whoever is watching."""
    _listener.get().note(message)


def shown(verbose: object) -> AbstractContextManager[None]:
    """Show progress bars during the block, if `verbose` is true."""
    if not verbose:
        return nullcontext()
    from plakit.support.bars import Bars

    return reporting_to(Bars())
