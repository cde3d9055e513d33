"""A replay as text for the terminal, as JSON, and as files that other programs open."""

from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.text import Text

from minesweep.analysis.drawing import draw_board
from minesweep.analysis.moves import win_chance_text
from minesweep.base.files import write_atomically
from minesweep.base.wording import plural
from minesweep.boards.names import cell_name
from minesweep.boards.text import layout_rows
from minesweep.boards.writers import mbf_bytes, mine_text
from minesweep.runs.replay.game import Replay, Step
from minesweep.runs.replay.review import Review, review
from minesweep_engine.inference.assessment import assess


def show(replay: Replay, console: Console) -> None:
    width = console.width if console.is_terminal else None
    console.print(Text(f"Trial {replay.trial} of {replay.point}\n", "bold"), soft_wrap=True)
    first, *later = replay.steps
    console.print(Text(f"Move 0: first click at {_cell(first)}, {_effect(first)}."))
    for drawn, group in groupby(enumerate(later, 1), key=lambda numbered: numbered[1].before is not None):
        steps = list(group)
        if drawn:
            for number, step in steps:
                console.print(_drawn_move(number, step, replay.point.deal.board.mines, width), soft_wrap=True)
        else:
            numbers = f"Moves {steps[0][0]}-{steps[-1][0]}" if len(steps) > 1 else f"Move {steps[0][0]}"
            console.print(Text(f"{numbers}, proven safe: " + " ".join(_cell(step) for _, step in steps)))
    last = replay.steps[-1]
    fatal = None if last.opened else last.move.cell
    board = draw_board(
        replay.last_view, mines=replay.layout, highlight=fatal, legend="the mine hit", width=width
    )
    console.print(Text.assemble("\n", (f"Game {replay.outcome}.\n", "bold"), board), soft_wrap=True)


def to_dict(replay: Replay) -> dict[str, Any]:
    moves = [_move_dict(step, replay.point.deal.board.mines) for step in replay.steps]
    game = {"trial": replay.trial, **replay.outcome._asdict(), "layout": layout_rows(replay.layout)}
    return replay.point.row | game | {"moves": moves}


def _move_dict(step: Step, mines: int) -> dict[str, Any]:
    cell, guess, risk = step.move
    move = {"cell": list(cell), "guess": guess, "risk": risk, "opened": step.opened}
    if not guess:
        return move
    assert step.before is not None
    truth = assess(step.before, mines)
    judged = review(step.before, mines, truth, cell)
    odds = {"lowest_risk": float(np.nanmin(truth.probability)), "risk_exact": truth.exact}
    return (
        move
        | odds
        | judged.played.to_dict()
        | {"risk": risk, "best": judged.best.to_dict(), "cost": judged.cost}
    )


def save(replay: Replay, directory: Path) -> list[str]:
    """Writes the layout and the position before each guess. Returns the files' names."""
    stem, mines = f"{replay.point.id}-trial-{replay.trial}", replay.point.deal.board.mines
    files = {f"{stem}.mbf": mbf_bytes(replay.layout)}
    for number, step in enumerate(replay.steps):
        if step.move.guess and step.before is not None:
            files[f"{stem}-move-{number}.mine"] = mine_text(step.before, mines).encode()
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with write_atomically(directory / name) as file:
            file.write(content)
    return list(files)


def _drawn_move(number: int, step: Step, mines: int, width: int | None) -> Text:
    assert step.before is not None
    truth, beside = assess(step.before, mines), ""
    if step.move.guess:
        beside = _beside_best(review(step.before, mines, truth, step.move.cell)) + "\n"
        about = "" if truth.exact else "an estimated "
        lowest = np.nanmin(truth.probability)
        odds = f"{about}{step.move.probability:.2%} chance of a mine (lowest on the board: {lowest:.2%})"
        heading = f"Move {number}: guess at {_cell(step)}, {odds}, {_effect(step)}."
    else:
        heading = f"Move {number}: {_cell(step)}, proven safe, {_effect(step)}."
    board = draw_board(
        step.before,
        probability=truth.probability,
        safe=truth.safe,
        mines=truth.certain_mines,
        highlight=step.move.cell,
        legend="the click",
        width=width,
    )
    return Text.assemble("\n", (heading, "bold"), "\n", beside, board, "\n")


def _beside_best(judged: Review) -> str:
    played, best = judged
    if played.cell == best.cell:
        return f"That is the move of best. Chance of winning: {win_chance_text(best)}."
    instead = f"The move of best is {cell_name(best.cell)}, with a {best.risk:.2%} chance of a mine."
    if judged.cost is None:
        return f"{instead} The position is too large to value the difference."
    cost = f"{'Cost' if played.exact and best.exact else 'Estimated cost'}: {100 * judged.cost:.2f} points"
    return f"{instead} {cost} (chance of winning {win_chance_text(played)}, against {win_chance_text(best)})."


def _cell(step: Step) -> str:
    return cell_name(step.move.cell)


def _effect(step: Step) -> str:
    return f"opens {plural(step.opened, 'cell')}" if step.opened else "hits a mine"
