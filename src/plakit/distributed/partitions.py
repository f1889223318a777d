"""Values that stay on the workers, and questions put to all of them at once.

Every task is a pure function, so what a dead worker held is simply computed again.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

from distributed import Client, Future, KilledWorker, as_completed, get_client, get_worker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from plakit.data.obstacles import TableError
from plakit.learn.backends import Answer
from plakit.support import doors, progress
from plakit.support.errors import InputError
from plakit.support.threads import aside, checkpoint, on_one_thread

# A worker needs all of a task's partitions in memory at once, its own or a dead worker's.
_BUNDLE_BYTES, _BUNDLE_SHARE = 1e9, 0.1

Each = Sequence[Sequence[object]]


def current_client() -> Client:
    try:
        return get_client()
    except ValueError:
        raise InputError(
            "Dask data stays on the workers, so it needs a client. Start one with "
            "dask.distributed.Client(), or pass X.compute() to work in this process."
        ) from None


@dataclass
class Partitions:
    """The functions are called as `function(partition, *own, *given)`.

    Each sequence in `each` has one item for each partition, and gives it one of `own`.
    """

    client: Client
    futures: Sequence[object]  # or small values, which travel with their tasks
    _bundles: list[list[int]] | None = field(default=None, init=False)
    _asked: list[Future] = field(default_factory=list, init=False)

    def __len__(self) -> int:
        return len(self.futures)

    def map(self, change: Callable[..., object], *given: object, each: Each = ()) -> "Partitions":
        """The results, left on the workers. It does not wait for them."""
        checkpoint()
        with _cluster_errors():
            task = _WorkerCall(change, given)
            futures = self.client.map(task, self.futures, *each, key=_name(change), pure=False)
        return Partitions(self.client, futures)

    def ask(self, question: Callable[..., Answer], *given: object, each: Each = ()) -> list[Answer]:
        """A small answer from each, in order. Of several InputErrors, the first is raised."""
        checkpoint()
        calls = list(zip(self.futures, *each, strict=True))
        with _cluster_errors():
            self._bundles = self._bundles or self._find_bundles()
            bundles = self._bundles or [[place] for place in range(len(self))]
            task = _WorkerCall(question, given).for_each
            inputs = [[list(calls[place]) for place in bundle] for bundle in bundles]
            asked = self.client.map(task, inputs, key=_name(question), pure=False) if inputs else []
            # The client pauses 10 ms after each message, so the new question goes first.
            answered, self._asked = self._asked, []
            try:
                _release(answered)
                # Dask waits 10 s at a time, and on Windows Ctrl-C cannot interrupt a wait.
                results = aside(self.client.gather, asked)
                found = dict(zip(chain(*bundles), chain(*results), strict=True))
            except BaseException:
                _release(asked)
                raise
            self._asked = asked
        answers = [found[place] for place in range(len(self))]
        for answer in answers:
            if isinstance(answer, InputError):
                raise answer
        return answers

    def take(self, places: Sequence[int]) -> "Partitions":
        return Partitions(self.client, [self.futures[place] for place in places])

    def wait(self, title: str) -> None:
        with progress.task(title, len(self)) as advance, _cluster_errors():
            for _ in as_completed(self.futures, loop=self.client.loop):
                advance(1)

    def _find_bundles(self) -> list[list[int]] | None:
        """Partitions that lie together and can share a task, once all of them have been computed.

        A task costs the scheduler as long as a pass over several megabytes takes.
        """
        keys = [f.key for f in self.futures if isinstance(f, Future) and f.done()]
        if len(keys) < max(3, len(self)):
            return None
        holders = self.client.who_has(self.futures)
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        by_worker: dict[str, list[int]] = {}
        for place, key in enumerate(keys):
            by_worker.setdefault(min(holders[key], default=""), []).append(place)
        sizes, bundles = self.client.nbytes(keys, summary=False), []
        for worker, places in by_worker.items():
            size = sum(sizes[keys[place]] for place in places)
            count = _bundle_count(size, workers[worker]) if worker in workers else len(places)
            bundles += [places[k::count] for k in range(min(count, len(places)))]
        return bundles


def _release(futures: list[Future]) -> None:
    """This cancels those that still run. Left to `__del__`, it could swallow a Ctrl-C."""
    for future in futures:
        future.release()


def _bundle_count(size: int, worker: dict[str, Any]) -> int:
    """For `size` bytes on a worker: as few as keep its threads busy and its memory safe."""
    threads = worker["nthreads"]
    room = min(threads * _BUNDLE_BYTES, (worker["memory_limit"] or math.inf) * _BUNDLE_SHARE)
    return threads * (1 + int(size // room))


def _name(function: Callable[..., object]) -> str:
    """A task's name, from the innermost function. The scheduler estimates durations by name."""
    while isinstance(function, partial):
        function = next(filter(callable, function.args), function.func)
    return "plakit_" + getattr(function, "__name__", type(function).__name__).strip("_<>")


@dataclass(frozen=True, repr=False)
class _WorkerCall:
    """Dask looks through lists and tuples for keys; it leaves what is in here alone."""

    function: Callable[..., object]
    arguments: tuple[object, ...]
    door: doors.Door = field(default_factory=doors.current_door)

    def for_each(self, calls: list[list[object]]) -> list[object]:
        return [self(*own) for own in calls]

    def __call__(self, *own: object) -> object:
        for value in own:
            if isinstance(value, InputError):
                return value
        try:
            with on_one_thread(_Abandoned()), doors.through(self.door):
                return self.function(*own, *self.arguments)
        except InputError as error:
            # Returned, not raised, or timing would decide which partition's error the user sees.
            return (
                TableError(*error.obstacles)
                if isinstance(error, TableError)
                else InputError(str(error))
            )
        except KeyboardInterrupt:  # from `checkpoint`; it would take the worker down
            raise CancelledError from None


class _Abandoned:
    """Set once no client wants the running task, as after Ctrl-C.

    Dask has no public way to ask. `test_ctrl_c_stops_an_endless_task` fails if this one changes.
    """

    def __init__(self) -> None:
        worker = get_worker()
        self._task = worker.state.tasks.get(worker.get_current_task())

    def is_set(self) -> bool:
        return self._task is not None and self._task.state == "cancelled"


@contextmanager
def _cluster_errors() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise InputError(
            "One partition has killed several workers, most likely by filling their memory. "
            "Use smaller partitions, or give the workers more memory."
        ) from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise InputError(
            "The cluster no longer has the data: the client was closed, the scheduler went away, "
            "or a worker died with data that cannot be computed again. Connect, and start again."
        ) from error
