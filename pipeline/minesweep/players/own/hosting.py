"""The child's side of a process that runs a user's Python code: its pipes, and loading that code.

The parent's first message is the "order": the class or function to load (by name, or pickled), its
parameters, and the source of the user's modules.
"""

import importlib
import linecache
import os
import pickle
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from math import inf
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from minesweep.players.own.files import Stamp, stamp
from minesweep.players.own.process import HEADER, Opened
from minesweep.players.own.protocol import Fault

_LONGEST_TRACE = 10_000
_STARTING_A_CHILD = frozenset({"subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"})  # audit events
_CLOCK_TICK = 10_000_000  # nanoseconds by which a file's time may lag behind the clock

shipped: list[Any] | None = None  # the user's modules, if this is such a process


class FileWatch:
    """The files that this process opens through Python, as its audit events tell."""

    def __init__(self) -> None:
        self.read, self.written = set[str](), set[str]()
        self._news: deque[tuple[str, Stamp]] = deque()
        self._first_child = inf  # when this process first started another, in nanoseconds

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            self._note(arguments[0], writes=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "os.rename":  # as an atomic write ends
            self._note(arguments[1], writes=True)
        elif event in _STARTING_A_CHILD:
            self._first_child = min(self._first_child, time.time_ns() - _CLOCK_TICK)

    def news(self) -> list[tuple[str, Stamp]]:
        """Return and clear the file accesses noted since the last call, in the form of `Opened.files`."""
        news = [self._news.popleft() for _ in range(len(self._news))]
        return [(path, found) for path, found in news if not (found and path in self.written)]

    def _note(self, name: Any, writes: bool) -> None:
        path = str(Path(os.fsdecode(name)).absolute())
        found = None if writes or path in self.read else stamp(Path(path))
        # A file that is newer than a child process is taken for its output, such as a SAT solver's result.
        if writes or (found and found[-1] > self._first_child):
            if path in self.read and path not in self.written:
                self._news.append((path, None))
            self.written.add(path)
        elif found:
            self.read.add(path)
            self._news.append((path, found))


class Pipes:
    """The pipes to the parent, moved aside so that the user's `print` and `input` cannot touch them."""

    def __init__(self, watch: FileWatch) -> None:
        self._watch = watch
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def send(self, message: object) -> None:
        """Send a message to the parent, preceded by a report of any newly opened files.

        The parent thus learns of a file before it gets any result that depends on that file.
        """
        news = self._watch.news()
        for pickled in map(pickle.dumps, [Opened(news), message] if news else [message]):
            self._replies.write(len(pickled).to_bytes(HEADER) + pickled)
        self._replies.flush()

    def receive(self) -> Any:
        return pickle.load(self._requests)

    def requests(self) -> Iterator[Any]:
        while self._requests.peek(1):
            yield self.receive()


class Hosted:
    """A user's class or function. None of their code runs before `target` is used."""

    def __init__(self, order: Mapping[str, Any], watch: FileWatch) -> None:
        global shipped
        shipped = order["modules"]
        self._order, self._finder = order, ShippedFinder(order["modules"])
        sys.meta_path.insert(0, self._finder)
        sys.path += [str(Path.cwd()), *order["folders"]]  # last, so that a stray random.py shadows nothing
        self._watch = watch

    def started(self) -> tuple[str, ...]:
        """List the files that the code has read so far and not written to.

        Files opened after this call are reported in `Opened` messages.
        """
        self._watch.news()
        return tuple(sorted(self._watch.read - self._watch.written))

    @cached_property
    def target(self) -> Any:
        order = self._order
        return _named(order["target"]) if "target" in order else pickle.loads(order["pickle"])

    @property
    def params(self) -> Any:
        return self._order["params"]

    def call(self) -> Any:
        return self.target(**build(self.params))

    def fault(self, error: BaseException) -> Fault:
        """Convert an exception to a `Fault`, whose message ends with the last line run in the user's code."""
        place = ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in self._finder.files:
                place = f" ({Path(frame.f_code.co_filename).name}:{line})"
            elif "pickle" in self._order and frame.f_globals.get("__name__") == "__main__":
                place = f" ({frame.f_code.co_qualname}:{line})"  # a notebook's cells have no lasting names
        message = " ".join(f"{type(error).__name__}: {error!s:.200}{place}".split())
        return Fault(message, "".join(traceback.format_exception(error))[-_LONGEST_TRACE:])


def connect() -> tuple[Pipes, Hosted]:
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    pipes = Pipes(watch := FileWatch())
    code = Hosted(pipes.receive(), watch)
    sys.addaudithook(watch.note)
    return pipes, code


class ShippedLoader(SourceFileLoader):
    """A loader that runs the source text which was hashed, whatever has become of the file since."""

    def __init__(self, name: str, path: str, text: str) -> None:
        super().__init__(name, path)
        self._text = text

    def get_source(self, fullname: str) -> str:
        return self._text

    def get_code(self, fullname: str) -> CodeType:
        linecache.cache[self.path] = (
            len(self._text),
            None,
            self._text.splitlines(True),
            self.path,
        )  # for tracebacks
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
        """Return the module's path on this machine, so that the code finds the data files beside it.

        If the module is not here, return the path that it would have.
        """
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
    """Return parameters with each mapping that has a `_target_` replaced by that call's result, as
    in Hydra.
    """
    if isinstance(value, list):
        return [build(item) for item in value]
    if not isinstance(value, dict):
        return value
    arguments = {key: build(item) for key, item in value.items() if key != "_target_"}
    return _named(value["_target_"])(**arguments) if "_target_" in value else arguments


def _exit_with_parent(parent: int) -> None:
    """Exit once the parent has gone, since code that is stuck in a loop never sees its stdin close."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
