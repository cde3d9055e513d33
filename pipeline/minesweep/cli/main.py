"""The `minesweep` command: picks a module from `commands`, and turns errors into exit statuses."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from minesweep import __version__
from minesweep.base.errors import InputError, MinesweepError, unknown
from minesweep.cli import COMMANDS

_EXAMPLES = """\
examples:
  minesweep run
  minesweep run experiment=games board=expert solver=safest,best trials=1e4
  minesweep run --help
"""


def main(argv: Sequence[str] | None = None) -> int:
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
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


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0].startswith("-"):
        overview = _overview()
        overview.parse_args(argv)
        overview.print_help()
        return 0
    name, *rest = argv
    if "=" in name:
        raise InputError(f"the command comes first: minesweep run {name} ...")
    if name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    command = import_module(f"minesweep.cli.{name}")
    parser = _parser(f"minesweep {name}", description=command.__doc__)
    command.add_arguments(parser)
    return int(command.execute(parser.parse_intermixed_args(rest)))


def _overview() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<9}{summary}" for name, summary in COMMANDS.items())
    description = f"Minesweeper experiments that anyone can check.\n\ncommands:\n{listing}"
    return _parser("minesweep", usage="minesweep COMMAND ...", description=description, epilog=_EXAMPLES)


def _parser(
    prog: str, description: str | None, usage: str | None = None, epilog: str | None = None
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog, usage, description, epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"minesweep {__version__}")
    return parser
