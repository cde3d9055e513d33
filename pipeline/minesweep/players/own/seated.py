"""A game that a user's solver is playing, with its answers so far and what its process has been shown."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from minesweep.players.own.judge import IllegalMoveError, Judge
from minesweep.players.own.log import Entry
from minesweep.players.own.process import Process
from minesweep.players.own.protocol import SentPosition, SolverAnswer
from minesweep_engine.game.record import Move
from minesweep_engine.game.rules import Cell
from minesweep_engine.play.assist import Assistant

_LONGEST_ERROR = 300
_FOLDERS = re.compile(r"(?<![\w.)\]])~?(?:/[^/'\"\s](?:[^/'\"\n]*[^/'\"\s])?)+/")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


class Seated(Judge):
    """A game in play. `entries` holds the solver's answers so far, and gains each new one.

    A fresh instance of a solver has no memory of the game. To restore it, the solver is shown the earlier
    views again, which is called recalling. Its answers to those views are only compared with its first ones.
    """

    def __init__(
        self,
        layout: NDArray[np.bool_],
        opening: Sequence[Cell],
        assistant: Assistant | None,
        trial: int,
        seed: int,
        entries: list[Entry],
        moves: list[Move] | None = None,
    ) -> None:
        super().__init__(layout, opening, assistant, moves)
        self.trial, self.seed, self.entries = trial, seed, entries
        self.key = self.faults = 0  # the game's id in requests, and the solver's faults at this view
        self.known_to: Process | None = None
        self._earlier: Judge | None = None  # the game at the view that is being shown again
        self._shown, self._may_recall = len(entries), True
        for entry in entries:
            self.repeat(entry.clicks)
            self.error = entry.error

    @property
    def shown(self) -> Judge:
        return self._earlier or self

    @property
    def is_recalling(self) -> bool:
        return self._earlier is not None

    def position(self, process: Process, recalls: bool) -> SentPosition:
        if is_new := self.known_to is not process:
            self.known_to = process
            self._earlier = self.from_the_start() if recalls and self._may_recall and self.entries else None
            self._shown = 0 if self._earlier else len(self.entries)
        rng = self.entries[-1].rng if is_new and self._shown else None
        return SentPosition(self.key, self.seed, self._shown, self.shown.view.tobytes(), is_new, rng)

    def take(self, answer: SolverAnswer) -> Entry | None:
        """Play the answer's clicks, and return the new log entry.

        Return None if the answer was to an earlier view, shown again only to restore the solver's memory.
        """
        game, error = self.shown, answer.error
        made = len(game.clicks)
        try:
            game.answer([(row, col) for row, col in answer.cells])
        except IllegalMoveError as illegal:
            error = str(illegal)
        self._shown += 1
        if game is not self:
            if game.clicks[made:] != self.entries[self._shown - 1].clicks:
                self.stop_recalling()
            elif self._shown == len(self.entries):
                self._earlier = None
            return None
        self.error, self.faults, self._may_recall = error and storable(error), 0, True
        self.entries.append(
            Entry(self.trial, self._shown - 1, self.clicks[made:], self.error, answer.rng, answer.tokens)
        )
        return self.entries[-1]

    def stop_recalling(self) -> None:
        """Give up restoring the solver's memory, so that it is next shown the current view."""
        self.known_to, self._earlier, self._may_recall = None, None, False


def storable(message: str) -> str:
    """Strip folders, memory addresses and control codes from an error, so that rows match on any machine."""
    message = _ADDRESS.sub("", _FOLDERS.sub("", " ".join(message[: 2 * _LONGEST_ERROR].split())))
    return "".join(letter if letter.isprintable() else " " for letter in message[:_LONGEST_ERROR])
