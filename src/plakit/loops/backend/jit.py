"""Loops are plain Python that is compiled when the work is worth it.

`@compiled` marks a loop that drivers call, and `@helper` a function that loops call. Neither
imports Numba, which takes longer to load than a homework file takes to train on. With
NUMBA_DISABLE_JIT=1 every loop is interpreted.
"""

import threading
from collections.abc import Callable
from functools import update_wrapper
from importlib import import_module
from types import ModuleType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

AnyFunction = Callable[..., Any]
Options = dict[str, Any]  # those of numba.njit
Function = TypeVar("Function", bound=AnyFunction)
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# Counted for each call, so that a loop which is called often on one row is soon compiled.
_CALL_WORK = 2000
NUMPY_SPEEDUP = 150  # of a loop of `or_numpy` helpers, over one that is plain Python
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


def or_numpy(expression: AnyFunction) -> Callable[[Function], Function]:
    """An inlined helper that is one loop over arrays. Interpreted, it is this NumPy expression."""

    def decorate(function: Function) -> Function:
        _unregistered.append(("register_by_type", expression, {object: function}, _INLINED))
        return cast(Function, expression)

    return decorate


class Intrinsic:
    """`body` when interpreted, and the function `name` of `intrinsics` when compiled."""

    def __init__(self, name: str, body: AnyFunction) -> None:
        self.name, self._body = name, body

    def __call__(self, *arguments: Any) -> Any:
        return self._body(*arguments)


class Loop(Generic[Parameters, Result]):
    """A function that is compiled, or loaded from the cache, when first called."""

    # The multiply-adds that may still be interpreted, at about 2.5 million a second: instead of
    # loading Numba, and then instead of compiling a loop that is not in the cache.
    before_loading, before_compiling = 250e3, 1500e3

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

    def sized(self, work: float) -> Callable[Parameters, Result]:
        """This loop, interpreted if `work` multiply-adds would be over before it was ready."""
        return self if self._machine_code or not self.interprets(work) else self.interpret

    def interprets(self, work: float) -> bool:
        """Whether to interpret so much work. If so, it is taken from the allowance."""
        if self._machine_code:
            return False
        work += _CALL_WORK
        if work < Loop.before_loading:
            Loop.before_loading -= work
        elif work < Loop.before_compiling and not self._bridge().is_cached(self._function):
            Loop.before_compiling -= work
        else:
            return False
        return True

    def _prepare(self) -> Callable[Parameters, Result]:
        compiler = self._bridge()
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

    @staticmethod
    def _bridge() -> ModuleType:
        Loop.before_loading = 0
        return import_module("plakit.loops.backend.compiler")


compiled = Loop


def compiled_lean(function: Callable[Parameters, Result]) -> Loop[Parameters, Result]:
    """Without reference counts, which cost more than a short row does. It may not allocate."""
    return Loop(function, _nrt=False)
