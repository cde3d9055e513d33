"""From what the user typed to a solver with a name and a version, checked by starting it once."""

import json
import re
import shlex
import sys
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from minesweep.base.errors import InputError
from minesweep.players.own import protocol, sources
from minesweep.players.own.process import Process, SolverError
from minesweep_engine.solvers.registry import BUILT_IN

EXEC = "exec:"
BATCH = 256
START_SECONDS = 60.0  # room to load a model or a virtual machine
_TARGET = re.compile(r"([^\W\d]\w*(?:\.[^\W\d]\w*)*)[.:]([^\W\d]\w*)")


@dataclass(frozen=True)
class Launch:
    """How a worker starts the solver. It may hold paths and secrets, so it is never stored."""

    directory: Path
    command: tuple[str, ...] = ()  # of a program
    order: str | None = None  # for a Python class: the host's first line, with the source in it
    token: str = field(default_factory=lambda: uuid.uuid4().hex)  # a later run starts fresh processes


@dataclass(frozen=True)
class OwnSolver:
    name: str
    version: str
    params: Mapping[str, Any]
    launch: Launch = field(compare=False, repr=False)
    move_seconds: float = field(compare=False)
    guesses_only: bool = False
    batch: int = field(default=1, compare=False)  # the most games that it plays at once

    def start(self, stderr: IO[bytes] | None = None) -> tuple[Process, protocol.Greeting]:
        """A new process, and the solver that it stands for."""
        launch = self.launch
        command = launch.command or _python("minesweep.players.own.host")
        process = Process(command, launch.directory, stderr)
        try:
            stated = protocol.greeting(process, launch.order, max(START_SECONDS, self.move_seconds))
        except BaseException:
            process.close()
            raise
        return process, stated if launch.command else stated._replace(name=self.name, version=self.version)


def _python(host: str) -> tuple[str, ...]:
    """Runs a module's `main` from this very copy of our code, however this process came by it."""
    roots = [str(Path(sys.modules[name].__path__[0]).parent) for name in ("minesweep", "minesweep_engine")]
    find = f"import sys; sys.path[:0] = [root for root in {roots!r} if root not in sys.path]"
    return sys.executable, "-P", "-c", f"{find}; from {host} import main; main()"


def identify(
    spec: str, params: Mapping[str, Any], move_seconds: float, name: str | None = None, batch: int = BATCH
) -> OwnSolver:
    """The solver that `spec` means: `exec:COMMAND`, `module:Class` or a `_target_`."""
    if spec[: len(EXEC)].lower() == EXEC:
        solver = OwnSolver("", "", {}, _program(spec[len(EXEC) :], params), move_seconds)
    else:
        solver = _python_class(spec, params, name, move_seconds)
    stated = _try_out(solver, spec)
    if stated.name.lower() in BUILT_IN:
        raise InputError(f"solver: {stated.name} is the name of a built-in solver. Give yours another.")
    if stated.guesses_only and solver.launch.command:  # it decides play, and no hash of a source holds it
        solver = replace(solver, params={"guesses_only": True})
    batch = batch if stated.takes_batches else 1
    return replace(
        solver, name=stated.name, version=stated.version, guesses_only=stated.guesses_only, batch=batch
    )


def _program(command: str, params: Mapping[str, Any]) -> Launch:
    if params:
        raise InputError("solver: a program takes no parameters. Put them in its command and its version.")
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(
            f"solver: cannot split the command after exec: ({error}). Mend its quotes."
        ) from None
    if not words:
        raise InputError("solver: exec: needs a command, as in solver='exec:./my_solver'.")
    return Launch(
        Path.cwd(), (str(Path(words[0]).expanduser()) if words[0][:2] == "~/" else words[0], *words[1:])
    )


def _python_class(spec: str, params: Mapping[str, Any], name: str | None, move_seconds: float) -> OwnSolver:
    module, attribute = _split(spec)
    try:
        params = json.loads(json.dumps(dict(params), allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"solver {name or spec}: {error}. Use finite numbers, text, lists and mappings as parameters."
        ) from None
    found = sources.collect(module, attribute, _nested_modules(params), Path.cwd())
    target = f"{module}:{attribute}"
    order = json.dumps({"target": target, "params": params, "modules": found.modules})
    return OwnSolver(name or target, found.digest, params, Launch(Path.cwd(), order=order), move_seconds)


def _split(target: str) -> tuple[str, str]:
    # `solvers/mine.py:Mine` is what tab completion gives.
    match = _TARGET.fullmatch(re.sub(r"^\./|\.py(?=:)", "", target).replace("/", "."))
    if not match:
        raise InputError(
            f"solver: {target!r} names no class. Write module:Class, for a module in the working "
            "directory or an installed package."
        )
    return match[1], match[2]


def _nested_modules(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if "_target_" in value:
            yield _split(str(value["_target_"]))[0]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _nested_modules(item)


def _try_out(solver: OwnSolver, spec: str) -> protocol.Greeting:
    label = "the program" if solver.launch.command else spec
    with tempfile.TemporaryFile() as stderr:
        try:
            process, stated = solver.start(stderr)
        except OSError as error:
            raise InputError(
                f"solver: cannot start {error.filename or label}: {error.strerror}. Name an executable, "
                "with ./ if it is in this folder, or its interpreter: solver='exec:python my_solver.py'."
            ) from None
        except SolverError as error:
            stderr.seek(max(0, stderr.seek(0, 2) - 600))
            said = stderr.read().decode(errors="replace").strip()
            mend = (
                "It must first print 'hello NAME VERSION', each one word, and flush."
                if solver.launch.command
                else "Mend the class or its parameters."
            )
            raise InputError(
                f"solver: {label} did not start: {error}. {mend}" + (f"\nIt wrote: {said}" if said else "")
            ) from None
        process.close(patient=True)
    return stated
