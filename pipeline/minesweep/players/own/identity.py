"""From what the user typed to a solver with a name and a version, checked by starting it once."""

import copy
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError
from minesweep.players.own import live, protocol
from minesweep.players.own.code import Code, Launch, find_code
from minesweep_engine.solvers.registry import BUILT_IN

EXEC = "exec:"
BATCH = 256
_INTERLEAVED = 32  # games of a `guesses_only` class: they share the cost of waking its process


@dataclass(frozen=True)
class OwnSolver(Code):
    move_seconds: float = field(compare=False)
    guesses_only: bool = False
    batch: int = field(default=1, compare=False)  # the positions that one call may get
    at_once: int = field(default=1, compare=False)  # the games that it may have in play

    @property
    def start_seconds(self) -> float:
        return max(super().start_seconds, self.move_seconds)

    def is_what(self, stated: protocol.Greeting) -> bool:
        return super().is_what(stated) and stated.guesses_only == self.guesses_only


def identify(
    target: object,
    params: Mapping[str, Any],
    move_seconds: float,
    name: str | None = None,
    batch: int = BATCH,
) -> OwnSolver:
    """The solver that `target` means: `exec:COMMAND`, `module:Class`, a class or an instance."""
    return tried_out(locate(target, params, name), move_seconds, batch)


def locate(target: object, params: Mapping[str, Any], name: str | None = None) -> Code:
    """A program has no name or version until it has greeted."""
    if isinstance(target, str) and target[: len(EXEC)].lower() == EXEC:
        return Code("", "", {}, _program(target[len(EXEC) :], params))
    if not isinstance(target, type) and (hasattr(target, "choose") or hasattr(target, "choose_batch")):
        target, name = partial(copy.deepcopy, target), name or live.name_of(target)  # each game gets its own
    return find_code("solver", "minesweep.players.own.host", target, params, name)[0]


def tried_out(code: Code, move_seconds: float, batch: int = BATCH) -> OwnSolver:
    solver = OwnSolver(code.name, code.version, code.params, code.launch, move_seconds)
    stated = _try_out(solver)
    if stated.name.lower() in BUILT_IN:
        raise InputError(f"solver: {stated.name} is the name of a built-in solver. Give yours another.")
    solver = replace(solver, name=stated.name, version=stated.version, guesses_only=stated.guesses_only)
    if stated.takes_batches:
        return replace(solver, batch=batch, at_once=batch)
    if stated.guesses_only and solver.launch.command:  # it decides play, and no hash of a source holds it
        return replace(solver, params={"guesses_only": True})
    return replace(solver, at_once=min(batch, _INTERLEAVED)) if stated.guesses_only else solver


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


def _try_out(solver: OwnSolver) -> protocol.Greeting:
    if not solver.launch.command:
        return solver.try_out("solver", solver.name, "Mend the class or its parameters.")
    mend = "It must first print 'hello NAME VERSION', each one word, and flush."
    try:
        return solver.try_out("solver", "the program", mend)
    except OSError as error:
        raise InputError(
            f"solver: cannot start {error.filename or 'the program'}: {error.strerror}. Name an executable, "
            "with ./ if it is in this folder, or its interpreter: solver='exec:python my_solver.py'."
        ) from None
