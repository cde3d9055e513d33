"""The inside of a process that runs a user's Python code: its pipes, and loading the code that was shipped.

The first line on stdin is JSON: the target (by name, or pickled), its parameters and the user's modules.
"""

import importlib
import json
import os
import pickle
import sys
import threading
import time
import traceback
from base64 import b64decode
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TextIO

shipped: list[Any] | None = None  # the user's modules, if this is such a process


class Pipes:
    """The pipes to the parent, moved aside so that the user's `print` and `input` cannot touch them."""

    def __init__(self) -> None:
        self.lines: TextIO = os.fdopen(os.dup(0), encoding="utf-8")
        self._replies = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def say(self, line: str) -> None:
        print(" ".join(line.split()), file=self._replies, flush=True)


class Hosted:
    """A user's class or function. None of their code runs before `target` is used."""

    def __init__(self, order: Mapping[str, Any]) -> None:
        global shipped
        shipped = order["modules"]
        self._order, self._finder = order, ShippedFinder(order["modules"])
        sys.meta_path.insert(0, self._finder)
        sys.path += [str(Path.cwd()), *order["folders"]]  # last, so that a stray random.py shadows nothing

    @cached_property
    def target(self) -> Any:
        order = self._order
        return _named(order["target"]) if "target" in order else pickle.loads(b64decode(order["pickle"]))

    @property
    def params(self) -> Any:
        return self._order["params"]

    def call(self) -> Any:
        return self.target(**build(self.params))

    def describe(self, error: BaseException) -> str:
        """One line that ends with the last place in the user's own code."""
        place = ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in self._finder.files:
                place = f" ({Path(frame.f_code.co_filename).name}:{line})"
            elif "pickle" in self._order and frame.f_globals.get("__name__") == "__main__":
                place = f" ({frame.f_code.co_qualname}:{line})"  # a notebook's cells have no lasting names
        return f"{type(error).__name__}: {error!s:.200}{place}"


def connect() -> tuple[Pipes, Hosted]:
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    pipes = Pipes()
    return pipes, Hosted(json.loads(pipes.lines.readline()))


class ShippedLoader(SourceFileLoader):
    """Runs the text that was hashed, whatever has become of the file since."""

    def __init__(self, name: str, path: str, text: str) -> None:
        super().__init__(name, path)
        self._text = text

    def get_source(self, fullname: str) -> str:
        return self._text

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._text, self.path, "exec", dont_inherit=True)


class ShippedFinder:
    def __init__(self, modules: Sequence[tuple[str, bool, str]]) -> None:
        self._modules = {name: (is_package, text) for name, is_package, text in modules}
        self.files: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        is_package, text = self._modules[name]
        file = self._file(name, path, is_package)
        self.files.add(str(file))
        return spec_from_file_location(
            name,
            file,
            loader=ShippedLoader(name, str(file), text),
            submodule_search_locations=[str(file.parent)] if is_package else None,
        )

    def _file(self, name: str, path: Sequence[str] | None, is_package: bool) -> Path:
        """Where this machine keeps the module, if it does: data and extensions are found beside it."""
        specs = [PathFinder.find_spec(name, path or [str(Path.cwd())])]
        specs += [finder.find_spec(name, path) for finder in sys.meta_path if finder is not self]
        for spec in specs:
            if spec and spec.origin:
                return Path(spec.origin)
        stem = Path(next(iter(path or []), Path.cwd()), name.rpartition(".")[2])
        return stem / "__init__.py" if is_package else stem.with_suffix(".py")


def _named(target: str) -> Any:
    module, _, name = target.replace(":", ".").rpartition(".")
    return getattr(importlib.import_module(module), name)


def build(value: Any) -> Any:
    """Parameters as plain values, where a mapping with a `_target_` stands for a call, as in Hydra."""
    if isinstance(value, list):
        return [build(item) for item in value]
    if not isinstance(value, dict):
        return value
    arguments = {key: build(item) for key, item in value.items() if key != "_target_"}
    return _named(value["_target_"])(**arguments) if "_target_" in value else arguments


def _exit_with_parent(parent: int) -> None:
    """Code that is stuck in a loop never sees its stdin close."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
