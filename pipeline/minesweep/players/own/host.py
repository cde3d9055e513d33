"""Runs a Python solver as a program that speaks the line protocol of docs/own-solver.md.

In a process of its own, a solver cannot reach the mines, can be stopped at its time limit, and takes
no worker down when it crashes. This file runs as a script and imports nothing of ours, so the user's
modules may have any name. The first line on stdin is JSON: target, params and modules.
"""

import importlib
import json
import os
import random
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray


class Referee:
    """The pipes to the referee, moved aside so that the solver's `print` and `input` cannot touch them."""

    def __init__(self) -> None:
        self.lines: TextIO = os.fdopen(os.dup(0), encoding="utf-8")
        self._replies = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def say(self, line: str) -> None:
        print(" ".join(line.split()), file=self._replies, flush=True)


class Turn:
    """What `choose` is given."""

    def __init__(self, rows: Sequence[str], mines: int, rng: np.random.Generator, referee: Referee) -> None:
        symbols = np.frombuffer("".join(rows).encode(), np.int8).reshape(len(rows), -1)
        self.view: NDArray[np.int8] = np.where(symbols == ord("H"), -1, symbols - ord("0")).astype(np.int8)
        self.view.flags.writeable = False
        self.mines = mines
        self.rng = rng
        self._referee: Referee | None = referee
        self._probabilities: NDArray[np.float64] | None = None

    def probabilities(self) -> NDArray[np.float64]:
        """Each cell's chance of holding a mine; NaN where it is revealed."""
        if self._probabilities is None:
            if self._referee is None:
                raise RuntimeError("ask for probabilities() during the move that the position belongs to")
            self._referee.say("odds")
            _, *words = self._referee.lines.readline().split()
            self._probabilities = np.array(words, np.float64).reshape(self.view.shape)
        return self._probabilities.copy()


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


def build(value: Any) -> Any:
    """Parameters as plain values, where a mapping with a `_target_` stands for a call, as in Hydra."""
    if isinstance(value, list):
        return [build(item) for item in value]
    if not isinstance(value, dict):
        return value
    arguments = {key: build(item) for key, item in value.items() if key != "_target_"}
    if "_target_" not in value:
        return arguments
    module, _, name = value["_target_"].replace(":", ".").rpartition(".")
    return getattr(importlib.import_module(module), name)(**arguments)


def format_cells(choice: Any) -> str:
    try:
        several = isinstance(choice, np.ndarray) or not np.iterable(choice)
        cells = np.asarray(choice if several else list(choice))
    except ValueError:  # ragged
        cells = np.empty(0)
    if cells.dtype.kind not in "iu" or cells.ndim not in (1, 2) or cells.shape[-1] != 2 or not cells.size:
        raise TypeError(f"choose must return (row, col) or several, in whole numbers, not {choice!r:.60}")
    return " ".join(map(str, cells.ravel().tolist()))


def describe(error: BaseException, own_files: set[str]) -> str:
    """One line that ends with the last place in the user's own code."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in own_files]
    place = f" ({Path(frames[-1].filename).name}:{frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error!s:.200}{place}"


def serve(referee: Referee, recipe: dict[str, Any], own_files: set[str]) -> None:
    solver, mines, rng = None, 0, np.random.default_rng(0)
    for line in referee.lines:
        word, *rest = line.split()
        if word == "game":
            # Nothing carries over between games, so a result cannot depend on which shard it is in.
            solver, mines, seed = None, int(rest[2]), int(rest[3])
            rng = np.random.default_rng(seed)
            random.seed(seed)
            np.random.seed(seed)
        elif word == "view":
            position = Turn(rest, mines, rng, referee)
            try:
                solver = build(recipe) if solver is None else solver
                reply = "open " + format_cells(solver.choose(position))
            except (Exception, SystemExit) as error:
                reply = "error " + describe(error, own_files)
            position._referee = None
            referee.say(reply)
        elif word == "end":
            referee.say("ok")


def exit_with_parent(parent: int) -> None:
    """A solver stuck in a loop never sees its stdin close."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main() -> None:
    threading.Thread(target=exit_with_parent, args=(os.getppid(),), daemon=True).start()
    referee = Referee()
    order = json.loads(referee.lines.readline())
    finder = ShippedFinder(order["modules"])
    sys.meta_path.insert(0, finder)
    sys.path.append(str(Path.cwd()))  # last, so that a stray random.py shadows nothing
    recipe = {**order["params"], "_target_": order["target"]}
    try:
        if not callable(getattr(build(recipe), "choose", None)):
            raise TypeError("it has no method choose(position)")
    except (Exception, SystemExit) as error:
        referee.say("error " + describe(error, finder.files))
        return
    referee.say("hello python 1")
    serve(referee, recipe, finder.files)


if __name__ == "__main__":
    main()
