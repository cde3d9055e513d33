"""Pickling and hashing of users' classes and functions that workers cannot import, as in a notebook.

A pickle's bytes vary with file names, line numbers and memory addresses, so they cannot serve as the code's
version. The version is a hash of the object's bytecode and, recursively, of every value and function that it
uses.
"""

import dis
import functools
import hashlib
import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from minesweep.base.errors import InputError
from minesweep.players.own.files import LARGEST_SHIPPED
from minesweep_engine.solvers.registry import BUILT_IN

_CACHED_FUNCTION = type(functools.cache(int))
_GENERATOR_OF = attrgetter("random.__self__")
# What Python keeps in a class for itself. It may differ between two runs of one definition.
_BOOKKEEPING = {"__dict__", "__weakref__", "__doc__", "__slotnames__", "__firstlineno__", "_abc_impl"}


class Frozen(NamedTuple):
    pickle: bytes
    digest: str
    modules: set[str]  # the modules that the object needs
    names: set[str]  # of the globals and attributes in its code


def name_of(target: object) -> str:
    """Return the name to show for a class or function: `module:name` if it can be imported.

    Otherwise use its bare name, with the prefix `__main__:` if that is also a built-in solver's name.
    """
    inner = target.func if isinstance(target, functools.partial) else target
    name = str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")
    return reference_to(target) or (f"__main__:{name}" if name.lower() in BUILT_IN else name)


def reference_to(target: object) -> str | None:
    """Return `module:name` if a worker can import the target by that name, and otherwise None."""
    module, name = getattr(target, "__module__", None), getattr(target, "__qualname__", None)
    if isinstance(module, str) and isinstance(name, str) and module != "__main__":
        with suppress(KeyError, AttributeError):
            if attrgetter(name)(sys.modules[module]) is target:
                return f"{module}:{name}"
    return None


def own_folders() -> list[Path]:
    """List the folders on `sys.path` that hold the user's own modules, leaving out installed libraries."""
    libraries = [Path(sys.base_prefix, sys.platlibdir), Path(__file__).parents[3]]
    libraries.append(Path(sys.modules["minesweep_engine"].__path__[0]).parent)
    return [
        folder
        for folder in map(Path.absolute, map(Path, sys.path))
        if not {"site-packages", "dist-packages"} & set(folder.parts)
        and not any(folder.is_relative_to(library) for library in libraries)
    ]


def freeze(target: object) -> Frozen:
    fingerprint, pickled = _Fingerprint(), io.BytesIO()
    try:
        _Pickler(pickled).dump(target)
        digest = fingerprint.of(target).hex() if pickled.tell() <= LARGEST_SHIPPED else None
    except Exception as error:  # the user's own `__reduce__` may raise anything
        raise InputError(
            f"{name_of(target)} uses something that cannot be sent to a worker ({error}). "
            "Make that inside the function or the class, not in a global."
        ) from None
    if digest is None:
        raise InputError(
            f"{name_of(target)} and the globals that it uses take over {LARGEST_SHIPPED >> 20} MB. "
            "Save the data to a file, and name the file in a parameter."
        )
    return Frozen(pickled.getvalue(), digest, fingerprint.modules, fingerprint.names)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        return _reduce_specially(value) or super().reducer_override(value)


def _reduce_specially(value: Any) -> Any:
    # A function under `functools.cache` pickles as its name, which no worker could find.
    if isinstance(value, _CACHED_FUNCTION) and not reference_to(value):
        return _cached, (value.__wrapped__, value.cache_parameters())
    # After `from random import choice`, that must use the worker's generator, which each trial seeds.
    for module in map(sys.modules.get, ("random", "numpy.random")):
        if module and value is module.random.__self__:
            return _GENERATOR_OF, (module,)
    return None


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Fingerprint:
    def __init__(self) -> None:
        self.modules, self.names = set[str](), set[str]()
        self._known: dict[int, tuple[bytes, object]] = {}  # holding each object keeps its id its own

    def of(self, value: Any) -> bytes:
        if value is None or type(value) in (bool, int, float, complex, str):
            return hashlib.sha256(ascii(hex(value) if type(value) is int else [value]).encode()).digest()
        if id(value) not in self._known:
            self._known[id(value)] = (
                ascii(getattr(value, "__qualname__", "")).encode(),
                value,
            )  # stands in where it refers to itself
            digest = hashlib.sha256(type(value).__name__.encode())
            for part in self._parts(value):
                digest.update(part)
            self._known[id(value)] = digest.digest(), value
        return self._known[id(value)][0]

    def _parts(self, value: Any) -> Iterator[bytes]:
        if type(value) in (bytes, bytearray):
            yield value
        elif type(value) in (set, frozenset):
            yield from sorted(map(self.of, value))
        else:
            yield from map(self.of, self._contents(value))

    def _contents(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return value
        if type(value) is dict:
            return value.items()
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return [value.__name__]
        if isinstance(value, CodeType):
            self.names.update(value.co_names)
            self.modules.update(_imported(value))
            arguments = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
            names = value.co_names, value.co_varnames
            return value.co_code, value.co_consts, value.co_exceptiontable, arguments, names
        if reference := reference_to(value):
            self.modules.add(value.__module__)
            return [reference]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            if value.__module__ == "builtins":  # such as NoneType, which has no name there
                return [value.__name__]
            own = {name: member for name, member in vars(value).items() if name not in _BOOKKEEPING}
            return value.__name__, value.__bases__, sorted(own.items(), key=lambda item: item[0])
        if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
            return value.py_func, value.targetoptions  # it pickles with a random id
        reduce = _Pickler.dispatch_table.get(type(value))
        reduced = _reduce_specially(value) or (reduce(value) if reduce else value.__reduce_ex__(4))
        if isinstance(reduced, str):
            return [reduced]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]

    def _function(self, function: FunctionType) -> Any:
        codes = list(_nested(function.__code__))
        reads = (op for code in codes for op in dis.get_instructions(code))
        read = {op.argval for op in reads if op.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        used = {name: function.__globals__[name] for name in sorted(read & function.__globals__.keys())}
        used |= {
            name: _held(cell)
            for name, cell in zip(codes[0].co_freevars, function.__closure__ or (), strict=True)
        }
        attributes = {name for code in codes for name in code.co_names}
        for module in used.values():
            if isinstance(module, ModuleType):
                self.modules.update(_submodules(module.__name__, attributes))
        return function.__code__, function.__defaults__, function.__kwdefaults__, vars(function), used


def _held(cell: Any) -> Any:
    with suppress(ValueError):  # the variable has no value yet
        return cell.cell_contents
    return None


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _imported(code: CodeType) -> Iterator[str]:
    """Yield every name that might be a module which the bytecode imports as it runs."""
    module = ""
    for op in dis.get_instructions(code):
        if op.opname == "IMPORT_NAME":
            yield (module := op.argval)
        elif op.opname == "IMPORT_FROM":
            yield f"{module}.{op.argval}"


def _submodules(package: str, attributes: set[str]) -> Iterator[str]:
    """Yield the loaded submodules of `package` that code can reach through these attribute names."""
    for name in (f"{package}.{attribute}" for attribute in attributes):
        if name in sys.modules:
            yield name
            yield from _submodules(name, attributes)
