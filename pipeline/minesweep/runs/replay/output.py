"""A replay as text for the terminal, as JSON, and as files that other programs open."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.text import Text

from minesweep.analysis.drawing import draw_board
from minesweep.analysis.mistakes import LESSONS
from minesweep.base.files import write_atomically
from minesweep.base.statistics import Z95
from minesweep.base.wording import plural
from minesweep.boards.names import cell_name
from minesweep.boards.text import layout_rows
from minesweep.boards.writers import mbf_bytes, mine_text
from minesweep.runs.replay.game import Replay
from minesweep_engine.game.record import Move
from minesweep_engine.inference.assessment import View, assess
from minesweep_engine.play.walk import walk


class _Click(NamedTuple):
    number: int
    move: Move
    before: View
    opened: int  # 0 for a mine

    @property
    def cell(self) -> str:
        return cell_name(self.move.cell)

    @property
    def effect(self) -> str:
        return f"opens {plural(self.opened, 'cell')}" if self.opened else "hits a mine"


def _clicks(replay: Replay) -> Iterator[_Click]:
    for number, (move, turn) in enumerate(zip(replay.moves, walk(replay.record), strict=False)):
        yield _Click(number, move, turn.before, int(np.count_nonzero(turn.before != turn.after)))


def show(replay: Replay, console: Console, every_move: bool) -> None:
    width = console.width if console.is_terminal else None
    console.print(Text(f"Trial {replay.trial} of {replay.point}\n", "bold"), soft_wrap=True)
    clicks = _clicks(replay)
    first = next(clicks)
    console.print(Text(f"Move 0: first click at {first.cell}, {first.effect}."))
    for is_drawn, group in groupby(clicks, key=lambda click: every_move or click.move.guess):
        if is_drawn:
            for click in group:
                console.print(_drawn_move(replay, click, width), soft_wrap=True)
        else:
            cells = {click.number: click.cell for click in group}
            numbers = f"Moves {min(cells)}-{max(cells)}" if len(cells) > 1 else f"Move {min(cells)}"
            console.print(Text(f"{numbers}, proven safe: {' '.join(cells.values())}"))
    if error_cost := replay.prices.get(len(replay.moves), (None, None))[1]:
        console.print(
            Text(f"\nThe error cost {100 * error_cost.cost:.1f} points: the whole chance of winning.")
        )
    mines, last_cell = replay.record.layout, replay.moves[-1].cell
    fatal = last_cell if mines[last_cell] else None
    board = draw_board(replay.last_view, mines=mines, highlight=fatal, legend="the mine hit", width=width)
    console.print(Text.assemble("\n", (f"Game {replay.outcome}.\n", "bold"), board), soft_wrap=True)


def to_dict(replay: Replay) -> dict[str, Any]:
    moves = [_move_dict(replay, click) for click in _clicks(replay)]
    game = {"trial": replay.trial, **replay.outcome._asdict(), "layout": layout_rows(replay.record.layout)}
    return replay.point.row | game | {"against": replay.against, "moves": moves}


def _move_dict(replay: Replay, click: _Click) -> dict[str, Any]:
    number, (cell, is_guess, risk), _, opened = click
    move = {"cell": list(cell), "guess": is_guess, "risk": risk, "opened": opened}
    if not is_guess:
        return move
    if number not in replay.prices:  # a guess to the solver's logic, but exact logic proves it safe
        safe = {"cell": list(cell), "risk": 0.0, "win_chance": None, "exact": False}
        free = {"mistake": None, "cost": 0.0, "cost_se": 0.0}
        return move | safe | {"lowest_risk": 0.0, "risk_exact": True, "best": safe} | free
    (guess, _, reference_cell, reference_risk, mistake), price = replay.prices[number]
    played, preferred = price.chances if price else (None, None)
    exact = bool(price and price.exact)
    best = {"cell": list(reference_cell or ()), "risk": reference_risk, "win_chance": preferred}
    return move | {
        "lowest_risk": guess.lowest_risk,
        "risk_exact": guess.exact and not replay.record.relocated,
        "win_chance": played,
        "exact": exact,
        "best": best | {"exact": exact},
        "mistake": mistake,
        "cost": price and price.cost,
        "cost_se": price and price.cost_se,
    }


def save(replay: Replay, directory: Path) -> list[str]:
    """Write the mine layout (.mbf) and the position before each guess (.mine). Return the file names."""
    stem, mines = f"{replay.point.id}-trial-{replay.trial}", replay.point.deal.board.mines
    files = {f"{stem}.mbf": mbf_bytes(replay.record.layout)}
    for click in _clicks(replay):
        if click.move.guess:
            files[f"{stem}-move-{click.number}.mine"] = mine_text(click.before, mines).encode()
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with write_atomically(directory / name) as file:
            file.write(content)
    return list(files)


def _drawn_move(replay: Replay, click: _Click, width: int | None) -> Text:
    number, (cell, is_guess, risk), before, _ = click
    truth, beside = assess(before, replay.point.deal.board.mines), ""
    if is_guess:
        beside = _beside_reference(replay, number) + "\n"
        about = "" if truth.exact and not replay.record.relocated else "an estimated "
        lowest = np.nanmin(truth.probability)
        odds = f"{about}{risk:.2%} chance of a mine (lowest on the board: {lowest:.2%})"
        heading = f"Move {number}: guess at {click.cell}, {odds}, {click.effect}."
    else:
        heading = f"Move {number}: {click.cell}, proven safe, {click.effect}."
    board = draw_board(
        before,
        probability=truth.probability,
        safe=truth.safe,
        mines=truth.certain_mines,
        highlight=cell,
        legend="the click",
        width=width,
    )
    return Text.assemble("\n", (heading, "bold"), "\n", beside, board, "\n")


def _beside_reference(replay: Replay, number: int) -> str:
    if number not in replay.prices:
        return "Exact logic proves it safe, so it cost nothing."
    critique, price = replay.prices[number]
    assert critique.reference_cell
    if critique.mistake:
        move = f"{cell_name(critique.reference_cell)}, with a {critique.reference_risk:.2%} chance of a mine"
        beside = f"{LESSONS[critique.mistake].title}. The move of {replay.against} is {move}."
    else:
        beside = f"That is the move of {replay.against}."
    if price is None:
        return f"{beside} The position is too wide to draw layouts from."
    played, preferred = (
        f"{chance:.2%}" if price.exact else f"about {chance:.0%}" for chance in price.chances
    )
    if not critique.mistake:
        return f"{beside} Chance of winning: {preferred}."
    margin = "" if price.exact else f" ± {100 * Z95 * price.cost_se:.2f}"
    return (
        f"{beside} Cost: {100 * price.cost:.2f}{margin} points (chance of winning {played}, against "
        f"{preferred})."
    )
