"""The decorators that compile a kernel: on first use, for the one signature that its annotations give.

There is no `fastmath`, since results must repeat on every machine, and no threads, since Ray owns the cores.
"""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar, cast, get_type_hints

import numba
from numba.core.compiler_lock import global_compiler_lock

from minesweep_engine.runtime.cache import KernelCache
from minesweep_engine.runtime.struct import compiled_type

Function = TypeVar("Function", bound=Callable[..., Any])


def entry(function: Function) -> Function:
    """A kernel that Python may call."""
    return _compiled(function, nogil=True)


def kernel(function: Function) -> Function:
    """A kernel that only other kernels call."""
    return _compiled(function, no_cpython_wrapper=True)


def inline(function: Function) -> Function:
    """A small kernel that is always copied into its callers."""
    return _compiled(function, no_cpython_wrapper=True, forceinline=True)


def is_cached(function: Callable[..., Any]) -> bool:
    return bool(cast(Any, function)._cache.file.exists())


def _compiled(function: Function, **options: bool) -> Function:
    options = {"forceinline": False, "no_cfunc_wrapper": True, "no_rewrites": True, **options}
    dispatcher = numba.njit(function, _nrt=False, error_model="numpy", **options)
    dispatcher._cache = KernelCache(function)
    compile_signature = dispatcher.compile

    def compile_as_annotated(_: Any) -> Any:
        hints = {name: compiled_type(hint) for name, hint in get_type_hints(function).items()}
        result = hints.pop("return")
        nested = global_compiler_lock.is_locked()
        with nullcontext() if nested or is_cached(dispatcher) else dispatcher._cache.lock():
            return compile_signature(result(*hints.values()))

    dispatcher.compile = compile_as_annotated
    if options.get("no_cpython_wrapper"):
        dispatcher._compile_for_args = _refuse_call  # without a wrapper, the call would crash Python
    return cast(Function, dispatcher)


def _refuse_call(*_: Any) -> None:
    raise TypeError("only kernels marked @entry can be called from Python")
