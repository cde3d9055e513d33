"""Games in play. They stay on the server, since the page must not see the mines before the end."""

import secrets
import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.boards.names import click_cell, parse_board
from minesweep.boards.text import view_rows
from minesweep.play.game import Game, dealt_game, record_of
from minesweep.web.bodies import Body
from minesweep.web.reviews import as_played
from minesweep.web.workers import Workers
from minesweep_engine.game.rules import HIDDEN, Cell, Convention, Deal, Logic

_MOST_GAMES = 100
# In the engine's steps: a fraction of a second for a uniform board, and then some seconds for a repaired one.
_UNIFORM_STEPS, _REPAIR_STEPS = 10**8, 3 * 10**9


class NewGame(Body):
    board: str
    cell: Cell
    convention: Convention = Convention.OPENING
    no_guess: bool = False


class Clicks(Body):
    id: str
    cells: list[Cell]  # several for a chord, and none to ask how the game stands


@dataclass
class _Sitting:
    game: Game
    began: float = field(default_factory=time.monotonic)
    ending: dict[str, Any] | None = None


class OpenGames:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._sittings: dict[str, _Sitting] = {}  # the least recently played first

    async def begin(self, new: NewGame) -> dict[str, Any]:
        game, game_id = await self._workers.call(deal, new), secrets.token_hex(8)
        self._sittings[game_id] = _Sitting(game)
        if len(self._sittings) > _MOST_GAMES:
            del self._sittings[next(iter(self._sittings))]
        return await self.click(Clicks(id=game_id, cells=[]))

    async def click(self, clicks: Clicks) -> dict[str, Any]:
        if clicks.id not in self._sittings:
            raise InputError("the server no longer has this game. Analyse its position, or start another.")
        sitting = await self._workers.call(_open, self._sittings[clicks.id], clicks.cells)
        self._sittings.pop(clicks.id, None)
        self._sittings[clicks.id] = sitting
        state = {"id": clicks.id, "view": view_rows(sitting.game.view), "ending": sitting.ending}
        return state | {"seconds": time.monotonic() - sitting.began}


def deal(new: NewGame) -> Game:
    try:
        dealt = Deal(parse_board(new.board), new.convention, new.cell, seed=secrets.randbits(63))
    except ValueError as error:
        raise InputError(f"{str(error).rstrip('.')}.") from None
    if dealt.board.mines == dealt.board.cells:
        raise InputError("every cell would be a mine. Leave at least one free.")
    return Game(_no_guess_layout(dealt), new.cell) if new.no_guess else dealt_game(dealt, trial=0)


def _no_guess_layout(dealt: Deal) -> NDArray[np.bool_]:
    from minesweep_engine.play.no_guess import find_boards

    if dealt.convention != Convention.OPENING:  # a board that can be cleared has no mine under the click
        dealt = replace(dealt, convention=Convention.SAFE)
    for repairs, steps in ((False, _UNIFORM_STEPS), (True, _REPAIR_STEPS)):
        if len(layouts := find_boards(dealt, Logic.EXACT, repairs, 0, 1, steps).layouts):
            return np.asarray(layouts[0])
    raise InputError("found no such board that needs no guess. Use fewer mines, or start with an opening.")


def _open(sitting: _Sitting, cells: list[Cell]) -> _Sitting:
    """Open the cells in order, skipping any that an earlier one has opened already."""
    game = sitting.game
    for cell in cells:
        if not (game.won or game.lost) and game.view[click_cell(cell, *game.view.shape)] == HIDDEN:
            game.open(*cell)
    if (game.won or game.lost) and not sitting.ending:
        sitting.ending = {
            "won": game.won,
            "seconds": time.monotonic() - sitting.began,
            "three_bv": game.three_bv,
            "played": as_played(record_of(game)),
        }
    return sitting
