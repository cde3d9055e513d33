"""The `minesweep` command: parses a command line, and turns errors into exit statuses."""

import argparse
import atexit
import gc
import os
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import Any, cast

import minesweep
from minesweep.base.errors import InputError, MinesweepError, unknown
from minesweep.cli import COMMANDS

_ALLOCATIONS_PER_COLLECTION = 500_000  # more than a short run makes with all that it imports
_EXAMPLES = """\
examples:
  minesweep run
  minesweep run experiment=games board=expert solver=safest,best trials=1e4
  minesweep run --help
"""


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        status = int(args.execute(args))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader left, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (MinesweepError, OSError) as error:
        print(f"minesweep: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("minesweep: interrupted.", file=sys.stderr)
        return 1
    return status


def program() -> None:
    """Run `main` as the whole process, with the garbage collector tuned for a short life."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")  # a terminal may lack ± and ×
    status = main()
    if status and any(not at.daemon for at in threading.enumerate() if at is not threading.main_thread()):
        # Python would wait for the tasks that a stopped run has abandoned.
        sys.stdout.flush()
        atexit._run_exitfuncs()
        os._exit(status)
    gc.freeze()
    sys.exit(status)


def _parse(argv: list[str]) -> argparse.Namespace:
    layout: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter}
    parser = argparse.ArgumentParser("minesweep", description=minesweep.__doc__, epilog=_EXAMPLES, **layout)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        module = import_module(f"minesweep.cli.{name}")
        command = commands.add_parser(name, help=summary, description=module.__doc__, **layout)
        command.set_defaults(execute=module.execute)
        module.add_arguments(command)
    for each in (parser, *commands.choices.values()):
        each.add_argument("--version", action="version", version=f"minesweep {minesweep.__version__}")

    first, *rest = argv or ["--help"]
    if first in COMMANDS:  # only a command's own parser can take options between its positionals
        return commands.choices[first].parse_intermixed_args(rest)
    if first.startswith("-"):
        parser.parse_args([first])
    if "=" in first:
        raise InputError(f"the command comes first: minesweep run {first} ...")
    raise unknown("command", first, COMMANDS)
