"""The decorators that make a function a kernel: machine code, compiled on first use for its annotated types.

There is no `fastmath`, since results must repeat on every machine, and no `parallel`, since the caller shares
out the cores. Other Python threads go on while a kernel runs. Arguments are passed by position.
"""

import dis
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, update_wrapper
from itertools import pairwise
from types import ModuleType
from typing import Any, TypeVar, cast, get_type_hints

from minesweep_engine.runtime import compiler
from minesweep_engine.runtime.cache import Product
from minesweep_engine.runtime.struct import compiled_type

Function = TypeVar("Function", bound=Callable[..., Any])

_LINK_COST = 0.5  # of linking a kernel into a library, as a share of translating it; measured on `best`


def entry(function: Function) -> Function:
    """Mark a function as a kernel that Python may call."""
    return cast(Function, Kernel(function, is_entry=True))


def kernel(function: Function) -> Function:
    """Mark a function as a kernel that only other kernels call."""
    return cast(Function, Kernel(function))


def inline(function: Function) -> Function:
    """Mark a function as a small kernel that is always copied into its callers."""
    return cast(Function, Kernel(function, is_inline=True))


class Kernel:
    def __init__(self, function: Callable[..., Any], is_entry: bool = False, is_inline: bool = False) -> None:
        update_wrapper(self, function)
        self.function, self.is_entry, self._is_inline = function, is_entry, is_inline

    def __call__(self, *args: Any) -> Any:
        return self._native(*args)

    @cached_property
    def bitcode(self) -> Product:
        def translate() -> bytes:
            return compiler.translate(self.function, self._signature, self.is_entry, self._is_inline)

        return Product(self.function, f"{self.function.__name__}.bc", translate)

    @cached_property
    def library(self) -> "_Library":
        kernels = (value for value in self.function.__globals__.values() if isinstance(value, Kernel))
        return _library(*(each for each in kernels if each.is_entry and each.__module__ == self.__module__))

    @cached_property
    def callees(self) -> list["Kernel"]:
        """List the kernels that this kernel's code refers to, as `name` or as `module.name`."""
        named = []
        for instruction, following in pairwise(dis.get_instructions(self.function)):
            if instruction.opname == "LOAD_GLOBAL":
                value = self.function.__globals__.get(instruction.argval)
                named.append(getattr(value, following.argval) if isinstance(value, ModuleType) else value)
        return list(dict.fromkeys(value for value in named if isinstance(value, Kernel)))

    @cached_property
    def _signature(self) -> Any:
        hints = {name: compiled_type(hint) for name, hint in get_type_hints(self.function).items()}
        return hints.pop("return")(*hints.values())

    @cached_property
    def _numba_type_(self) -> Any:
        return compiler.callee_type(self.function, self._signature)

    @cached_property
    def _native(self) -> Callable[..., Any]:
        if not self.is_entry:
            raise TypeError("only kernels marked @entry can be called from Python")
        return self.library.loaded[self.function]


class _Library:
    """The entries of one module. They are linked together, so that what they share is optimised once."""

    def __init__(self, *entries: Kernel) -> None:
        self._entries, self._functions = entries, [entry.function for entry in entries]
        self.machine_code = Product(self._functions[0], "o", self._link)

    @cached_property
    def kernels(self) -> list[Kernel]:
        """List the module's entries and every kernel that they call, directly or not."""
        found = list(self._entries)
        for caller in found:
            found += [callee for callee in caller.callees if callee not in found]
        return found

    @cached_property
    def loaded(self) -> dict[Callable[..., Any], Callable[..., Any]]:
        list(compile_entries(self._entries))
        return compiler.load(self._functions, self.machine_code.get())

    def _link(self) -> bytes:
        return compiler.link(self._functions, [kernel.bitcode.get() for kernel in self.kernels])


_library = cache(_Library)


def is_cached(entry: Callable[..., Any]) -> bool:
    return cast(Kernel, entry).library.machine_code.exists()


def compile_entries(entries: Iterable[Callable[..., Any]]) -> Iterator[float]:
    """Compile what the cache lacks, yielding the share of the work done before each step, and then 1.

    Processes that do this at once divide the steps among them: each skips the steps that another has begun.
    """
    libraries = [cast(Kernel, entry).library for entry in entries if not is_cached(entry)]
    costs: dict[Product, float] = {}
    for library in sorted(libraries, key=lambda library: -len(library.kernels)):  # the longest link first
        sizes = {kernel.bitcode: len(kernel.function.__code__.co_code) for kernel in library.kernels}
        costs |= {**sizes, library.machine_code: _LINK_COST * sum(sizes.values())}
    for waits in (False, True):
        for product in costs:
            if not product.exists():
                yield sum(cost for other, cost in costs.items() if other.exists()) / sum(costs.values())
                product.make(waits)
    yield 1.0
