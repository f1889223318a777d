"""Loops are plain Python that is compiled when the work is worth it.

`@compiled` marks a loop that drivers call, and `@helper` a function that loops call. Neither
imports Numba, which takes longer to load than a homework file takes to train on. With
NUMBA_DISABLE_JIT=1 every loop is interpreted.
"""

import threading
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

AnyFunction = Callable[..., Any]
Options = dict[str, Any]  # those of numba.njit
Function = TypeVar("Function", bound=AnyFunction)
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_INLINED = {"forceinline": True, "_nrt": False}

# What Numba has yet to be told: a function of `compiler`, by name, and its arguments.
_unregistered: list[tuple[Any, ...]] = []
_lock = threading.Lock()


def helper(function: Function, **options: object) -> Function:
    """Let loops call `function`."""
    _unregistered.append(("register", function, options))
    return function


def helper_lean(function: Function, **options: object) -> Function:
    """A helper without reference counts, like `compiled_lean`. It may not allocate arrays."""
    return helper(function, _nrt=False, **options)


def inlined(function: Function) -> Function:
    """A helper for innermost loops: always inlined, and it may not allocate arrays."""
    return helper(function, **_INLINED)


def reordering(function: Function) -> Function:
    """A helper whose sums may run in any order, so that they vectorise. Not for exact scores."""
    return helper(function, **_INLINED, fastmath={"reassoc", "contract", "nsz"})


def by_type(bodies: dict[type, AnyFunction]) -> AnyFunction:
    """An inlined helper whose body depends on its first argument: an array or a named tuple.

    The body under `object` serves the types that have none of their own.
    """

    def choose(*arguments: Any) -> Any:
        return (bodies.get(type(arguments[0])) or bodies[object])(*arguments)

    _unregistered.append(("register_by_type", choose, bodies, _INLINED))
    return choose


def vectorised(function: Function) -> Function:
    """A helper that, when compiled, is replaced by the function of the same name in `simd`."""
    _unregistered.append(("register_vectorised", function, _INLINED))
    return function


def interpret_small_work(work: int = 250_000) -> None:
    """Interpret the next `work` multiply-adds: about a tenth of a second, by default.

    That suits a command, which pays for loading Numba on every run. A library user pays once.
    """
    Loop.allowance = work


class Loop(Generic[Parameters, Result]):
    """A function that is compiled, or loaded from the cache, when first called."""

    allowance = 0  # the multiply-adds that may still be interpreted

    def __init__(self, function: Callable[Parameters, Result], **options: object) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options
        self._machine_code: Callable[Parameters, Result] | None = None

    def __call__(self, *arguments: Parameters.args, **named: Parameters.kwargs) -> Result:
        return (self._machine_code or self._prepare())(*arguments, **named)

    def interpret(self, *arguments: Parameters.args, **named: Parameters.kwargs) -> Result:
        with np.errstate(all="ignore"):  # machine code overflows silently too
            return self._function(*arguments, **named)

    def sized(self, work: int) -> Callable[Parameters, Result]:
        """This loop, interpreted if `work` multiply-adds would be over before Numba had loaded."""
        if self._machine_code is None and work < Loop.allowance:
            Loop.allowance -= work
            return self.interpret
        return self

    def _prepare(self) -> Callable[Parameters, Result]:
        from plakit.loops.backend import compiler

        if compiler.DISABLED:
            return self.interpret
        with _lock:
            while _unregistered:
                action, *arguments = _unregistered[0]
                getattr(compiler, action)(*arguments)
                del _unregistered[0]
            if self._machine_code is None:
                self._machine_code = compiler.cached(self._function, self._options)
            return self._machine_code


compiled = Loop


def compiled_lean(function: Callable[Parameters, Result]) -> Loop[Parameters, Result]:
    """Without reference counts, which cost more than a short row does. It may not allocate."""
    return Loop(function, _nrt=False)
