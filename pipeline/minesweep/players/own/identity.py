"""Turning what the user typed into an `OwnSolver` with a name and version, checked by starting it once."""

import copy
import json
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError
from minesweep.players.own import live
from minesweep.players.own.code import Code, Launch, find_code, plain, version_of
from minesweep.players.own.files import NamedFile, files_in_folders, fixed_files, is_users_own, named_files
from minesweep.players.own.protocol import Greeting
from minesweep_engine.solvers.registry import BUILT_IN

EXEC = "exec:"
HOST = "minesweep.players.own.host"
BATCH = 256
_INTERLEAVED = 32  # games of a `guesses_only` class: they share the cost of waking its process


@dataclass(frozen=True)
class OwnSolver(Code):
    move_seconds: float = field(compare=False)
    guesses_only: bool = False
    repeatable: bool = True
    takes_batches: bool = False
    is_chat: bool = False  # then its answers count tokens, and its faults are the server's
    batch: int = field(default=1, compare=False)  # the games that it needs at once to run at its speed
    at_once: int = field(default=1, compare=False)  # the games that it may have in play

    @property
    def start_seconds(self) -> float:
        return max(super().start_seconds, self.move_seconds)

    @property
    def recalls(self) -> bool:
        """Tell whether a restarted solver should be shown a game's earlier views, to restore its memory."""
        return self.repeatable and not self.takes_batches


def identify(
    target: object,
    params: Mapping[str, Any],
    move_seconds: float,
    name: str | None = None,
    batch: int = BATCH,
) -> OwnSolver:
    """Find the solver that `target` names, and start it once to check that it works.

    `target` is `exec:COMMAND`, `module:Class`, a class or an instance.
    """
    return tried_out(locate(target, params, name), move_seconds, batch)


def locate(target: object, params: Mapping[str, Any], name: str | None = None) -> Code:
    """Find a solver's code without running it. A program's version is empty until it is first started."""
    if isinstance(target, str) and target[: len(EXEC)].lower() == EXEC:
        if params and not name:
            raise InputError(
                "solver: a program takes parameters only through a file in conf/solver/, with ${PARAM} in "
                "its "
                "`command:`."
            )
        return Code(name or "", "", plain(params), _program(target[len(EXEC) :]))
    if not isinstance(target, type) and (hasattr(target, "choose") or hasattr(target, "choose_batch")):
        target, name = partial(copy.deepcopy, target), name or live.name_of(target)  # each game gets its own
    return find_code("solver", HOST, target, params, name)[0]


def tried_out(code: Code, move_seconds: float, batch: int = BATCH) -> OwnSolver:
    solver = OwnSolver(code.name, code.version, code.params, code.launch, move_seconds)
    if code.launch.command:
        solver = _greeted(solver)
    else:
        solver = solver.try_out("solver", solver.name, "Mend the class or its parameters.")
    if solver.name.lower() in BUILT_IN:
        raise InputError(f"solver: {solver.name} is the name of a built-in solver. Give yours another.")
    stated = solver.launch.stated or Greeting()
    solver = replace(solver, guesses_only=stated.guesses_only, repeatable=stated.repeatable)
    if stated.takes_batches:
        return replace(solver, takes_batches=True, batch=batch, at_once=batch)
    # guesses_only changes play but is in no source hash, so store it as a parameter.
    if stated.guesses_only and solver.launch.command:
        return replace(solver, params={**solver.params, "guesses_only": True})
    return replace(solver, at_once=min(batch, _INTERLEAVED)) if stated.guesses_only else solver


def _program(command: str) -> Launch:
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


def _greeted(solver: OwnSolver) -> OwnSolver:
    """Start a program once, and give it the name and version that it states, with hashes of its inputs."""
    (program, *arguments), directory = solver.launch.command, solver.launch.directory
    texts = [word.rpartition("=")[2] for word in arguments]
    found = directory / (shutil.which(program) or program)
    is_own = is_users_own(found, directory) and not re.fullmatch(r"python[\d.]*", found.name)
    named = named_files([*texts, *[program] * (is_own and "/" in program)], directory)
    mend = "It must first print 'hello NAME VERSION', each one word, and flush."
    try:
        solver = solver.try_out("solver", "the program", mend)
    except OSError as error:
        raise InputError(
            f"solver: cannot start {error.filename or 'the program'}: {error.strerror}. Name an executable, "
            "with ./ if it is in this folder, or its interpreter: solver='exec:python my_solver.py'."
        ) from None
    stated = solver.launch.stated or Greeting()
    # A file that it has written to already, or that is plainly a log, is its output.
    inputs = [file for file in named if not file.has_changed() and file.path.suffix != ".log"]
    others = [*[found] * (is_own and "/" not in program), *files_in_folders(texts, directory)]
    solver = replace(solver, name=solver.name or stated.name, version=stated.version)
    solver = solver.covering(inputs, fixed_files(others))
    return replace(solver, version=solver.version + _arguments_mark(arguments, inputs))


def _arguments_mark(arguments: Sequence[str], files: Sequence[NamedFile]) -> str:
    """Return the version suffix `+args.HASH` for a program's arguments, hashing files by their content.

    Return "" if there are no arguments, or just one file, which is already part of the version.
    """
    digests = {file.text: file.digest for file in files}
    if not arguments or (len(arguments) == 1 and arguments[0] in digests):
        return ""
    words = (word.rpartition("=") for word in arguments)
    hashed = [option + equals + digests.get(text, text) for option, equals, text in words]
    return f"+args.{version_of(json.dumps(hashed))}"
