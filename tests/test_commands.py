"""The command line that all commands share."""

import os
import subprocess

import pytest

from minesweep import __version__
from minesweep.cli import COMMANDS
from runs import MINESWEEP


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("", 0, "analyse one position"),
        ("--version", 0, __version__),
        ("run --version", 0, __version__),
        ("--verbose", 2, "unrecognized arguments"),
        ("analyse", 2, "Did you mean analyze?"),
        ("trials=5", 2, "minesweep run trials=5"),
        ("run experiment=games --cfg trials=77", 0, "trials: 77"),
        *((f"{name} --help", 0, f"usage: minesweep {name}") for name in COMMANDS),
    ],
)
def test_what_a_command_line_gets(cli, arguments, status, words):
    found, out, err = cli(*arguments.split())
    assert found == status
    assert words in (err if status else out)


def test_a_terminal_that_has_only_ascii_gets_escapes(in_tmp):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [*MINESWEEP, "run", "experiment=games", "board=beginner", "trials=20"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, "\\xb1" in done.stdout) == (0, True), done.stdout + done.stderr
