"""Finding boards that need no guess, or failing quickly if such boards are too rare."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from minesweep.base.errors import InputError
from minesweep_engine.game.rules import Convention, Deal, Logic

if TYPE_CHECKING:
    from minesweep_engine.play.no_guess import NoGuessBoards

# A pilot search must find a few boards in this many of the engine's steps: 5 to 20 s.
PILOT_BOARDS, PILOT_STEPS = 3, 6 * 10**9
_PATIENCE = 30  # pilots' worth of steps for each board. Past a pilot, none takes that long in practice.


def find(deal: Deal, logic: Logic, repairs: bool, start: int, stop: int) -> "NoGuessBoards":
    from minesweep_engine.play.no_guess import find_boards

    if deal.convention == Convention.UNPROTECTED:  # a board that can be cleared has no mine under the click
        deal = replace(deal, convention=Convention.SAFE)
    # The pilot has one seed, so that whether a board is refused does not depend on the user's.
    if _pilot_succeeds(replace(deal, seed=0), logic, repairs, PILOT_STEPS):
        most_steps = min(_PATIENCE * PILOT_STEPS * (stop - start), 2**62)
        boards = find_boards(deal, logic, repairs, start, stop, most_steps)
        if len(boards.layouts) == stop - start:
            return boards
    mends = {
        "method=repair": not repairs,
        "convention=opening": deal.convention != Convention.OPENING,
        "logic=exact": logic != Logic.EXACT,
        "fewer mines": True,
    }
    raise InputError(
        f"such boards are too rare: {logic} logic clears almost none of them, if any. "
        f"Use {', or '.join(mend for mend, helps in mends.items() if helps)}."
    )


@lru_cache(maxsize=1024)
def _pilot_succeeds(deal: Deal, logic: Logic, repairs: bool, steps: int) -> bool:
    from minesweep_engine.play.no_guess import find_boards

    return len(find_boards(deal, logic, repairs, 0, PILOT_BOARDS, steps).layouts) == PILOT_BOARDS
