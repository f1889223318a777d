"""The bridge from `jit` to Numba."""

import gc
import hashlib
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

import numba
import numpy as np
from numba.core import event, types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import overload, register_jitable, typeof_impl

from plakit.loops import simd
from plakit.loops.backend import intrinsics
from plakit.loops.backend.jit import AnyFunction, Intrinsic, Options
from plakit.support import progress
from plakit.support.threads import aside

# Division by zero gives inf as in NumPy, which saves a check. fastmath is stated because a helper
# would otherwise inherit its caller's, and an exact sum must stay exact whoever calls it.
# Nothing calls a loop from C, and that wrapper would add an eighth to the time of compiling.
_COMMON: Options = {"error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}

DISABLED = bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]


class _HelperLibrary(JITCodeLibrary):
    """A helper's code is only linked into loops, so it needs no machine code of its own.

    Numba would optimise and assemble it at each level of calls, for a fifth of the whole time.
    """

    codegen = SimpleNamespace(set_env=lambda *_: None)  # there is no address to write to

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _HelperCompiler(Compiler):
    def compile_extra(self, function: AnyFunction) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


_HELPER = _COMMON | {"pipeline_class": _HelperCompiler, "no_cpython_wrapper": True}


def register(function: AnyFunction, options: Options) -> None:
    register_jitable(**(_HELPER | options))(function)


def register_by_type(
    function: AnyFunction, bodies: dict[type, AnyFunction], options: Options
) -> None:
    def choose(*arguments: Any) -> AnyFunction:
        first = arguments[0]
        kind = np.ndarray if isinstance(first, types.Array) else first.instance_class
        return bodies.get(kind) or bodies[object]

    _overload(function, choose, options)


def register_vectorised(function: AnyFunction, options: Options) -> None:
    _overload(function, lambda *_: getattr(simd, function.__name__), options)


@typeof_impl.register(Intrinsic)
def _type_of_intrinsic(operation: Intrinsic, _: object) -> types.Type:
    return cpu_target.typing_context.resolve_value_type(getattr(intrinsics, operation.name))


def _overload(function: AnyFunction, choose: AnyFunction, options: Options) -> None:
    jit_options: Any = _HELPER | options
    overload(function, jit_options=jit_options, strict=False)(choose)


def _renamed(function: AnyFunction) -> AnyFunction:
    """Numba names cache files after the function, so its name gets a digest of all of `loops/`.

    Numba's own key covers only the function's file, so a changed helper would leave stale code.
    """
    renamed = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    renamed.__qualname__ = f"{function.__name__}_{_source_digest()}"
    return renamed


@cache
def is_cached(function: AnyFunction) -> bool:
    """Whether an earlier process has compiled it, for any types."""
    with suppress(Exception):  # there is no cache, or it is damaged
        return bool(_OptionalCache(_renamed(function))._cache_file._load_index())
    return False


def cached(function: AnyFunction, options: Options) -> AnyFunction:
    """Compile lazily, with a disk cache."""
    renamed = _renamed(function)
    dispatcher: Any = numba.njit(nogil=True, **(_COMMON | options))(renamed)
    with suppress(RuntimeError):  # neither the package nor the user's cache folder is writable
        dispatcher._cache = _OptionalCache(renamed)
    # LLVM calls back into Python through ctypes, which would swallow a KeyboardInterrupt.
    dispatcher.compile = partial(aside, partial(_without_collecting, dispatcher.compile))
    return dispatcher


def _without_collecting(work: AnyFunction, argument: object) -> object:
    """Compiling makes many lasting objects, which the garbage collector would keep visiting."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return work(argument)
    finally:
        if was_enabled:
            gc.enable()


class _OptionalCache(FunctionCache):
    """Numba's disk cache, except that a damaged or unwritable file only costs a compilation."""

    def load_overload(self, argument_types: tuple[types.Type, ...], context: object) -> object:
        # Numba would first import all that it can compile, which takes a quarter of a second.
        # Loading needs only its memory manager.
        rtsys.initialize(context)
        try:
            loaded = self._load_overload(argument_types, context)
        except Exception:  # unpickling a damaged file can raise almost anything
            with suppress(OSError):
                self.flush()  # empties the index, so that the next save succeeds
            return None
        # After a failed save, the index can point to an old file with code for other types.
        return loaded if loaded and loaded.signature.args == argument_types else None

    def save_overload(self, argument_types: tuple[types.Type, ...], result: object) -> None:
        with suppress(Exception):  # it reads the index too, which may be damaged and read-only
            super().save_overload(argument_types, result)


@cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


class _CompileNotice(event.Listener):
    def on_start(self, _: event.Event) -> None:
        progress.note("Compiling for this machine. Later runs start at once.")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
