"""Analyse one position: safe cells and mines with their proofs, exact odds, and the best move.

For a layout and a first click, it also says whether the whole board can be cleared without a
guess. The format is recognised from the content. Cells are named r3c5: row 3, column 5, from 0.

examples:
  minesweep analyze position.mine
  minesweep analyze shot.png --mines 99
  minesweep analyze position.mine --move r3c5
  minesweep analyze position.mine --explain r2c4
  minesweep analyze stuck.txt --mines 99 --spoiler-free
  minesweep analyze game.mbf --click r3c3 --png opening.png
  echo HH1HH | minesweep analyze - --mines 1 --json
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError

_WITHOUT_SPOILERS = ("rows", "cols", "mines", "guess_forced", "no_guess", "notes")
_FORMATS = (
    "mine, board, mbf, tatham, pttacg, jsminesweeper, hyperskill, contest, exercism, json, table, "
    "coordinates or grid"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="the board, as text or a screenshot, or - for standard input")
    add("--mines", type=_total, metavar="N", help="the total of mines, flagged ones included; odds need it")
    add(
        "--move", action="append", metavar="CELL", help="also value this click, such as r3c5; may be repeated"
    )
    add(
        "--rollouts",
        type=int,
        metavar="K",
        help="layouts on which each leading move is played out; 0 for a quick estimate",
    )
    add("--explain", metavar="CELL", help="say step by step why this cell is safe, or a mine")
    add("--json", action="store_true", help="print the answer as JSON")
    add("--png", type=Path, metavar="FILE", help="also save the answer as a picture")
    add("--spoiler-free", action="store_true", help="say only whether a guess is forced")
    add("--click", metavar="CELL", help="the first click on a layout: r3c3, corner, edge or centre")
    add("--hidden", metavar="SYMBOL", help="the symbol of a hidden cell, where two readings fit")
    add("--labels", action=argparse.BooleanOptionalAction, help="whether the first row or column is labels")
    add("--format", metavar="NAME", help=_FORMATS)


def _total(text: str) -> int | str:
    """Read `--mines` as a number or a word. The board's reader refuses any word but `unknown`."""
    try:
        return int(text)
    except ValueError:
        return text.lower()


def execute(args: argparse.Namespace) -> int:
    from rich.console import Console

    from minesweep.analysis.analyzer import analyze
    from minesweep.analysis.moves import hidden_cell
    from minesweep.analysis.narration import narrate, narrate_steps, verdict

    _check_options(args)
    analysis = analyze(
        _source(args.file),
        args.mines,
        click=args.click,
        hidden=args.hidden,
        labels=args.labels,
        format=args.format,
        move=args.move,
        rollouts=args.rollouts,
    )
    explained = None if args.explain is None else hidden_cell(args.explain, analysis.view, "explain")
    if args.png:
        try:
            analysis.save_png(args.png)
        except OSError as error:
            raise InputError(f"cannot write {args.png}: {error.strerror}. Give --png another file.") from None

    if args.json:
        steps = {"explanation": [step.to_dict() for step in analysis.explain(explained)]} if explained else {}
        verdicts = {key: getattr(analysis, key) for key in _WITHOUT_SPOILERS}
        print(_json(verdicts if args.spoiler_free else analysis.to_dict() | steps))
        return 0
    if hasattr(sys.stdout, "reconfigure"):  # the notes quote the board's symbols, which may be emoji
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console()
    if args.spoiler_free:
        print(*analysis.notes, verdict(analysis), sep="\n")
        return 0
    width = console.width if console.is_terminal else None
    report = narrate_steps(analysis, explained, width) if explained else narrate(analysis, width)
    if console.is_terminal:
        for line in report.split(allow_blank=True):
            console.print(line, soft_wrap=True)
    else:
        print(report.plain)
    return 0


def _source(file: str) -> bytes | Path:
    from minesweep.boards.reading.files import read_stream

    if file != "-":
        return Path(file)
    if sys.stdin.isatty():
        print("Paste the board, then press Ctrl-D on an empty line.", file=sys.stderr)
    return read_stream(sys.stdin.buffer)


def _check_options(args: argparse.Namespace) -> None:
    for option in ("move", "explain", "png"):
        if args.spoiler_free and getattr(args, option) is not None:
            raise InputError(f"--{option} shows what --spoiler-free hides. Drop one of the two.")
    if args.move and args.explain and not args.json:
        raise InputError("--explain prints one argument in place of the table of moves. Drop it, or --move.")
    if args.png and args.png.exists() and Path(args.file).exists() and args.png.samefile(args.file):
        raise InputError(f"the picture would overwrite the board in {args.file}. Give --png another file.")


def _json(answer: dict[str, Any]) -> str:
    """Write JSON with one key a line. Indenting every pair would give a line to each number."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in answer.items())
    return "{\n" + ",\n".join(lines) + "\n}"
