"""The source of a Python solver: what its version is a hash of, and what travels to the workers.

Imports are followed by reading, never by running. A module belongs to the solver if it lies in the
working directory or in the same top-level package as the class. Other libraries are dependencies.
"""

import ast
import hashlib
import importlib.util
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NamedTuple

from minesweep.base.errors import InputError


class Module(NamedTuple):
    name: str
    is_package: bool
    text: str


class Sources(NamedTuple):
    modules: tuple[Module, ...]
    digest: str


def collect(home: str, attribute: str, others: Iterable[str], directory: Path) -> Sources:
    """The module `home` of the class, and all of the user's own that it or `others` lead to."""
    importlib.invalidate_caches()
    _require(home, directory)
    roots = [home, *others]
    modules: dict[str, Module] = {}
    contents: dict[str, bytes] = {}
    seen: set[str] = set()
    while roots:
        name = roots.pop()
        if name in seen:
            continue
        seen.add(name)
        spec = (
            _find(name, directory) if _top(name) == _top(home) or _is_local(_top(name), directory) else None
        )
        if spec is None:
            continue
        roots.append(name.rpartition(".")[0] or name)
        if spec.origin and not spec.origin.endswith(".py"):
            contents[name] = Path(spec.origin).read_bytes()  # compiled: part of the version, but not portable
            continue
        module = modules[name] = Module(name, spec.submodule_search_locations is not None, _read(spec))
        contents[name] = module.text.encode()
        roots.extend(_imports(module, spec))
    digest = hashlib.sha256(f"{home}:{attribute}".encode())
    for name, content in sorted(contents.items()):
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return Sources(tuple(sorted(modules.values())), digest.hexdigest()[:12])


def _top(name: str) -> str:
    return name.partition(".")[0]


def _require(name: str, directory: Path) -> None:
    if name == "__main__":
        raise InputError("solver: workers cannot import a script or a notebook. Put the class in a .py file.")
    if _top(name) in sys.stdlib_module_names:
        raise InputError(f"solver: Python has a module of its own called {_top(name)}. Rename your file.")
    if _find(name, directory) is None:
        raise InputError(
            f"solver: there is no module {name}. Run from the folder that holds "
            f"{name.replace('.', '/')}.py, or install its package."
        )


def _is_local(top: str, directory: Path) -> bool:
    if not top or top in sys.stdlib_module_names:
        return False
    spec = PathFinder.find_spec(top, [str(directory)])
    # A plain folder, say `datasets/`, yields to an installed package of that name.
    return spec is not None and (spec.origin is not None or not _is_installed(top))


def _is_installed(top: str) -> bool:
    spec = _installed(top)
    return spec is not None and spec.origin is not None


def _installed(top: str) -> ModuleSpec | None:
    try:
        return importlib.util.find_spec(top)
    except ValueError:  # imported already, without a spec: `__main__` in a notebook
        return None


def _find(name: str, directory: Path) -> ModuleSpec | None:
    top, *parts = name.split(".")
    spec = PathFinder.find_spec(top, [str(directory)]) if _is_local(top, directory) else _installed(top)
    folders = [str(directory / top)] if _is_local(top, directory) else _folders(spec)
    for part in parts:
        if spec is None or spec.submodule_search_locations is None:
            return None
        # By its last part alone, because a dotted name would need the parent to be imported.
        spec = PathFinder.find_spec(part, folders)
        folders = [str(Path(folder, part)) for folder in folders]
    return spec


def _folders(spec: ModuleSpec | None) -> list[str]:
    return list(spec.submodule_search_locations or []) if spec else []


def _read(spec: ModuleSpec) -> str:
    """Decoded as Python would, so that a BOM or CRLF does not make a new version."""
    if spec.origin is None:
        return ""
    try:
        return importlib.util.decode_source(Path(spec.origin).read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"solver: cannot read {spec.origin} ({error}). Save it as UTF-8.") from None


def _imports(module: Module, spec: ModuleSpec) -> Iterator[str]:
    """Every name that might be a module which this one imports, inside functions too."""
    try:
        tree = ast.parse(module.text)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"solver: {spec.origin} is not valid Python: {error}. Mend that line.") from None
    package = module.name.split(".") if module.is_package else module.name.split(".")[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            base = [*base, node.module] if node.module else base
            yield from (".".join([*base, alias.name]) for alias in node.names)
            yield ".".join(base)
    if spec.origin and ("import_module" in module.text or "__import__" in module.text):
        # The name is only known at run time, so any module beside this one may be meant.
        beside = pkgutil.iter_modules([str(Path(spec.origin).parent)])
        yield from (".".join([*package, found.name]) for found in beside)
