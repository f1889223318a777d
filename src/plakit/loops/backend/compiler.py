"""The bridge from `jit` to Numba."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import event, types
from numba.extending import overload, register_jitable

from plakit.loops import simd
from plakit.support import progress
from plakit.support.threads import aside

# Division follows NumPy, so loops hold no hidden checks for zero. Unless told otherwise a helper
# would inherit its caller's fastmath, and an exact sum must stay exact whoever calls it.
_COMMON: dict[str, Any] = {"error_model": "numpy", "fastmath": False}


def register(function: Callable[..., Any], options: dict[str, Any]) -> None:
    register_jitable(**(_COMMON | options))(function)


def register_by_type(
    function: Callable[..., Any], bodies: dict[type, Callable[..., Any]], options: dict[str, Any]
) -> None:
    def choose(*arguments: Any) -> Callable[..., Any]:
        first = arguments[0]
        kind = np.ndarray if isinstance(first, types.Array) else first.instance_class
        return bodies.get(kind) or bodies[object]

    _overload(function, choose, options)


def register_vectorised(function: Callable[..., Any], options: dict[str, Any]) -> None:
    _overload(function, lambda *_: getattr(simd, function.__name__), options)


def _overload(
    function: Callable[..., Any], choose: Callable[..., Any], options: dict[str, Any]
) -> None:
    jit_options: Any = _COMMON | options
    overload(function, jit_options=jit_options, strict=False)(choose)


def cached(function: Any, options: dict[str, Any]) -> Callable[..., Any]:
    """Compile lazily, with a disk cache keyed on every file in `loops/`.

    Numba's own key covers only the function's file, so a changed helper would leave stale code.
    It names cache files after the function, hence the digest in the name.
    """
    renamed = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    renamed.__qualname__ = f"{function.__name__}_{_source_digest()}"
    jit: Any = numba.njit
    try:
        dispatcher = jit(cache=True, nogil=True, **(_COMMON | options))(renamed)
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        dispatcher = jit(nogil=True, **(_COMMON | options))(renamed)
    # LLVM calls back into Python through ctypes, which would swallow a KeyboardInterrupt.
    dispatcher.compile = partial(aside, dispatcher.compile)
    return dispatcher


@cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


class _CompileNotice(event.Listener):
    def on_start(self, _: Any) -> None:
        progress.note("Compiling for this machine. Later runs start at once.")

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
