"""Collecting the source of a user's Python code, to hash as its version and to send to the workers.

Imports are followed by reading, never by running. A module belongs to the code if it lies in the
user's folders or in the same top-level package as the class or function. Other libraries are dependencies.
"""

import ast
import hashlib
import importlib.util
import pkgutil
import sys
from collections.abc import Iterable, Iterator, Sequence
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


def collect(home: str | None, attribute: str, others: Iterable[str], folders: Sequence[Path]) -> Sources:
    """Return the source and hash of the module `home`, if any, and of the user's modules it imports.

    The modules named in `others` are followed in the same way. `attribute` is only added to the hash.
    """
    importlib.invalidate_caches()
    if home:
        _require(home, folders)
    roots = [home, *others] if home else list(others)
    modules: dict[str, Module] = {}
    contents: dict[str, bytes] = {}
    seen: set[str] = set()
    while roots:
        name = roots.pop()
        if name in seen:
            continue
        seen.add(name)
        is_own = (home and _top(name) == _top(home)) or _is_local(_top(name), folders)
        if not is_own or (spec := _find(name, folders)) is None:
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


def _require(name: str, folders: Sequence[Path]) -> None:
    if name == "__main__":
        raise InputError(
            "workers cannot import a script or a notebook. Put the code in a .py file, or pass the class or "
            "function itself to minesweep.run."
        )
    if _top(name) in sys.stdlib_module_names:
        raise InputError(f"Python has a module of its own called {_top(name)}. Rename your file.")
    if _find(name, folders) is None:
        raise InputError(
            f"there is no module {name}. Run from the folder that holds "
            f"{name.replace('.', '/')}.py, or install its package."
        )


def _is_local(top: str, folders: Sequence[Path]) -> bool:
    if not top or top in sys.stdlib_module_names:
        return False
    spec = PathFinder.find_spec(top, list(map(str, folders)))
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


def _find(name: str, folders: Sequence[Path]) -> ModuleSpec | None:
    top, *parts = name.split(".")
    is_local = _is_local(top, folders)
    spec = PathFinder.find_spec(top, list(map(str, folders))) if is_local else _installed(top)
    within = _folders(spec) if not is_local or (spec and spec.origin) else [str(at / top) for at in folders]
    for part in parts:
        if spec is None or spec.submodule_search_locations is None:
            return None
        # By its last part alone, because a dotted name would need the parent to be imported.
        spec = PathFinder.find_spec(part, within)
        within = [str(Path(folder, part)) for folder in within]
    return spec


def _folders(spec: ModuleSpec | None) -> list[str]:
    return list(spec.submodule_search_locations or []) if spec else []


def _read(spec: ModuleSpec) -> str:
    """Read a module's source as Python would, so that a BOM or CRLF does not make a new version."""
    if spec.origin is None:
        return ""
    try:
        return importlib.util.decode_source(Path(spec.origin).read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"cannot read {spec.origin} ({error}). Save it as UTF-8.") from None


def _imports(module: Module, spec: ModuleSpec) -> Iterator[str]:
    """Yield every name that might be a module which `module` imports, inside functions too."""
    try:
        tree = ast.parse(module.text)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{spec.origin} is not valid Python: {error}. Mend that line.") from None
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
