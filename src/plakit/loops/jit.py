"""Loops are plain Python that is compiled when the work is worth it.

`@compiled` marks a loop that drivers call, and `@helper` a function that loops call. Neither
imports Numba, which takes longer to load than a homework file takes to train on.
"""

import threading
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, TypeVar

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# A process interprets this many multiply-adds (about a tenth of a second) before it compiles.
INTERPRETED_WORK = 300_000

# What the compiler has yet to be told: a function, the choice of its body, and Numba's options.
unregistered: list[tuple[Callable[..., Any], dict[type, Callable[..., Any]], dict[str, Any]]] = []
_lock = threading.Lock()


def helper(function: Function, **options: Any) -> Function:
    """Let loops call `function`."""
    unregistered.append((function, {}, options))
    return function


def inlined(function: Function) -> Function:
    """A helper for innermost loops: always inlined, and it may not allocate arrays."""
    return helper(function, forceinline=True, _nrt=False)


def reordering(function: Function) -> Function:
    """A helper whose sums may run in any order, so that they vectorise. Not for exact scores."""
    return helper(function, forceinline=True, _nrt=False, fastmath={"reassoc", "contract", "nsz"})


def by_type(bodies: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    """An inlined helper whose body depends on its first argument: an array or a named tuple."""

    def choose(*arguments: Any) -> Any:
        return bodies[type(arguments[0])](*arguments)

    unregistered.append((choose, bodies, {"forceinline": True, "_nrt": False}))
    return choose


class Loop:
    """A function that is compiled, or loaded from the cache, when first called."""

    interpreted_work = 0

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options
        self._machine_code: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._machine_code is None or unregistered:
            self._prepare()
        assert self._machine_code is not None
        return self._machine_code(*arguments)

    def interpret(self, *arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # machine code overflows silently too
            return self._function(*arguments)

    def sized(self, work: int) -> Callable[..., Any]:
        """This loop, interpreted if `work` multiply-adds would be over before Numba had loaded."""
        if self._machine_code is None and Loop.interpreted_work + work <= INTERPRETED_WORK:
            Loop.interpreted_work += work
            return self.interpret
        return self

    def _prepare(self) -> None:
        from plakit.loops import compiler

        with _lock:
            while unregistered:
                compiler.register(*unregistered[-1])
                unregistered.pop()
            if self._machine_code is None:
                self._machine_code = compiler.cached(self._function, self._options)


compiled = Loop
# Without reference counts, which cost more than a short row does. It may not allocate arrays.
compiled_lean = partial(Loop, _nrt=False)
