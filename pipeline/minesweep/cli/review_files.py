"""`minesweep review` for players' replay files: each game's guesses, and then the regret over all of them."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from rich.console import Console

from minesweep.analysis.drawing import draw_board
from minesweep.analysis.examples import example_lines, missed_proof
from minesweep.analysis.pricing import MOST_ROLLOUTS, reference_named
from minesweep.analysis.review import ROLLOUTS, guess_row, priced_guesses
from minesweep.base.compiling import compile_engine
from minesweep.base.errors import InputError
from minesweep.base.statistics import Z95
from minesweep.base.wording import plural, printable
from minesweep.boards.names import board_label, cell_name
from minesweep.kinds.review.regret import add_by, regret
from minesweep.model.axes import whole
from minesweep.model.table import Row
from minesweep.model.tally import Tally
from minesweep.play.replay_file import SUFFIXES, read_replay
from minesweep.present import fields
from minesweep.present.sheet import Display, Sheet
from minesweep.runs.store.manifest import MANIFEST
from minesweep_engine.game.rules import Board

_GUESSES = (
    fields.number("move", "move"),
    fields.custom("opened", lambda row: " ".join(map(cell_name, row["cells"])), is_number=False),
    fields.number("seconds", "seconds", ".2f"),
    fields.number("risk", "risk", ".1%"),
    fields.number("lowest", "lowest_risk", ".1%"),
    fields.custom("mistake", lambda row: row["mistake"] or "none", is_number=False),
    fields.custom("cost", lambda row: _points(row["cost"], row["cost_se"])),
    fields.custom("", lambda row: "hit a mine" * row["hit"], is_number=False),
)
_MISTAKES = (
    fields.words("mistake", "mistake"),
    fields.number("guesses", "guesses"),
    fields.count_if_any("too wide to price", "unpriced"),
    fields.rate("regret", "regret", "+.1f"),
)
_KEY = (
    "Seconds are those spent before a guess. Its cost is the chance of winning that it gave up beside the\n"
    "move of {against}, in percentage points, with a 95% interval."
)


def names_replays(source: str) -> bool:
    """Tell whether `source` names a replay file or a folder of replays, as opposed to a run."""
    path = Path(source).expanduser()
    if path.is_dir():
        return not (path / MANIFEST).exists() and bool(_replays_in(path))
    return path.is_file() or path.suffix.lower() in (*SUFFIXES, ".rawvf")


def review_files(args: argparse.Namespace) -> int:
    """Print a review of each replay file. Report any unreadable file, skip it, and return status 2."""
    if args.games:
        raise InputError("--games is for a run folder. Each replay file is one game: leave it out.")
    rollouts = whole(2, MOST_ROLLOUTS)("--rollouts", args.rollouts or str(ROLLOUTS))
    reference, games, guesses, status = reference_named(args.against), list[Row](), list[Row](), 0
    typed = [Path(each).expanduser() for each in (args.source, *args.more)]
    for path in dict.fromkeys(file for at in typed for file in (at.is_dir() and _replays_in(at)) or [at]):
        try:
            game = read_replay(path)
        except InputError as error:
            print(f"minesweep: {error}", file=sys.stderr, flush=True)
            status = 2
            continue
        compile_engine([reference.label, "rollouts"])
        priced = list(priced_guesses(game.record, args.against, rollouts))
        games.append({"file": str(path), **game.facts, "guesses": [guess_row(*each) for each in priced]})
        for row, (critique, _) in zip(games[-1]["guesses"], priced, strict=True):
            guesses.append(row | {"trial": len(games) - 1, "view": critique.guess.view})
        if not args.json:
            print(*_game_lines(games[-1]), "", sep="\n", flush=True)
    if args.json:
        print(json.dumps(games, indent=2, allow_nan=False))
    elif guesses:
        print(_KEY.format(against=args.against))
        _show_mistakes(games, [row for row in guesses if row["mistake"]])
    return status


def _replays_in(folder: Path) -> list[Path]:
    return sorted(at for at in folder.glob("[!.]*") if at.suffix.lower() in SUFFIXES)


def _game_lines(game: Row) -> Iterator[str]:
    board = board_label(Board(game["rows"], game["cols"], game["mines"]))
    speed = "" if game["three_bv_per_second"] is None else f", {game['three_bv_per_second']:.2f} 3BV/s"
    guesses, needed = game["guesses"], sum(row["needed"] for row in game["guesses"])
    ending = f"{'won in' if game['won'] else 'lost after'} {game['seconds']:.2f} s"
    counts = plural(len(guesses), "guess") + (f", {needed} needed" if guesses else "")
    heading = f"{printable(game['file'])}: {board}, {ending}, 3BV {game['three_bv']}{speed}. {counts}."
    yield from _table(heading, _GUESSES, guesses) if guesses else [heading]


def _show_mistakes(games: list[Row], mistakes: list[Row]) -> None:
    """Print the regret by kind of mistake, and the costliest guess of each kind."""
    tally: Tally = {}
    costs = [{name: row[name] for name in ("trial", "cost", "cost_se")} for row in mistakes]
    if costs:
        add_by(tally, pa.Table.from_pylist(costs), [row["mistake"] for row in mistakes])
    # Players choose which games to keep, so these are no sample. The intervals are for these games alone.
    kinds = [
        {"mistake": at, "guesses": counts["guesses"], "unpriced": counts["unpriced"]}
        | regret(counts, len(games), exhaustive=True)
        for at, counts in tally.items()
    ]
    kinds.sort(key=lambda kind: -kind["regret"])
    if kinds and len(games) > 1:
        heading = f"\nRegret in these {len(games):,} games: the points given up in a game, on average"
        print(*_table(heading, _MISTAKES, kinds), sep="\n")
    console = Console()
    for kind in kinds:
        priced = [row for row in mistakes if row["mistake"] == kind["mistake"] and row["cost"] is not None]
        if row := max(priced, key=lambda row: row["cost"], default=None):
            game = games[row["trial"]]
            proof = missed_proof(row["mistake"], row["view"], game["mines"])
            print("", *example_lines(printable(game["file"]), row, proof), sep="\n", flush=True)
            width = console.width if console.is_terminal else None
            board = draw_board(row["view"], highlight=row["cell"], legend="the guess", width=width)
            console.print(board, soft_wrap=True)


def _table(heading: str, shown: Sequence[fields.Field], rows: list[dict[str, Any]]) -> Iterator[str]:
    return Sheet(heading, "", Display("", shown), pa.Table.from_pylist(rows), len(rows)).for_terminal()


def _points(cost: float | None, error: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"{100 * cost:.1f} ± {100 * Z95 * error:.1f}" if error else f"{100 * cost:.1f}"
