"""A fast path for playing many games in step, for a solver with `choose_batch` and `guesses_only`.

It handles only the usual answer, which is one hidden cell. At a fault or any other answer it stops, and the
general referee continues from the log of answers. Both send the same requests, so the solver cannot tell them
apart.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep.players.own import pool, protocol
from minesweep.players.own.identity import OwnSolver
from minesweep.players.own.judge import ScoreSheet
from minesweep.players.own.log import Entry, Log
from minesweep.players.own.process import Process, SolverError
from minesweep.players.own.protocol import SolverAnswer
from minesweep_engine.game.rules import HIDDEN, Board, Deal
from minesweep_engine.play.guess_batch import GuessBatch


class Unfinished(NamedTuple):
    """The games that `Lockstep` could not finish, for the referee to continue."""

    trials: Sequence[int]  # in ascending order, so those in play come first
    answers: Sequence[SolverAnswer] = ()  # for those in play, if they were given and have not been made
    fault: SolverError | None = None  # that came in place of the answers


class Lockstep:
    def __init__(self, deal: Deal, solver: OwnSolver, start: int, seeds: Sequence[int], log: Log) -> None:
        self._board, self._solver, self._start, self._seeds = deal.board, solver, start, seeds
        self._games = GuessBatch(deal, start, start + len(seeds), solver.at_once)
        self._entries = [log.games.setdefault(start + game, []) for game in range(len(seeds))]
        self._keys = np.zeros(len(seeds), np.intp)  # by which requests name the games in play

    def play(self, sheet: ScoreSheet, save: Callable[[list[Entry]], None] | None) -> Unfinished:
        """Play as many of the games as possible, and enter them in `sheet`."""
        games, at_once, every = self._games, self._solver.at_once, np.arange(len(self._seeds))
        playing, waiting = every[:0], every[games.are_on(every)]
        process, failure, unmade = None, None, list[SolverAnswer]()
        while len(playing) or len(waiting):
            joining, waiting = np.split(waiting, [at_once - len(playing)])
            self._keys[joining] = np.setdiff1d(np.arange(at_once), self._keys[playing])[: len(joining)]
            playing = np.concatenate([playing, joining])
            if (
                (odds := games.count(playing)) == 0
            ).any():  # a count that was over its budget missed a safe cell
                break
            process = process or pool.process_for(self._solver)
            try:
                answers = self._ask(process, playing, odds)
            except SolverError as fault:
                failure = fault
                break
            if (cells := _hidden_cells(answers, self._board, games.views[playing])) is None:
                unmade = answers
                break
            new = list(map(self._logged, playing.tolist(), cells.tolist(), answers))
            if save:
                save(new)
            games.guess(playing, cells)
            playing = playing[games.are_on(playing)]
        sheet.enter_all(games, [[entry.clicks[0] for entry in game] for game in self._entries])
        return Unfinished((np.concatenate([playing, waiting]) + self._start).tolist(), unmade, failure)

    def _ask(
        self, process: Process, playing: NDArray[np.intp], odds: NDArray[np.float64]
    ) -> list[SolverAnswer]:
        keys, made, views = (
            self._keys[playing].tolist(),
            self._games.guesses[playing].tolist(),
            self._games.views,
        )
        positions = [
            (key, self._seeds[game], answers, views[game].tobytes(), not answers, None)
            for game, key, answers in zip(playing.tolist(), keys, made, strict=True)
        ]
        seconds = self._solver.move_seconds * len(playing)
        try:
            answers = list(
                protocol.ask(process, self._board, positions, odds.__getitem__, seconds, odds.tobytes())
            )
        except BaseException:
            process.close()  # the conversation is out of step
            raise
        if fault := answers[0].fault:  # one call answers all, so all have it
            raise SolverError(*fault)
        return answers

    def _logged(self, game: int, cell: int, answer: SolverAnswer) -> Entry:
        entries = self._entries[game]
        entries.append(Entry(self._start + game, len(entries), [cell], None, answer.rng, None))
        return entries[-1]


def _hidden_cells(
    answers: list[SolverAnswer], board: Board, views: NDArray[np.int8]
) -> NDArray[np.intp] | None:
    """Return the number of the one hidden cell that each answer names, or None if some answer does not."""
    if any(len(answer.cells) != 1 for answer in answers):
        return None
    rows, cols = np.array([answer.cells[0] for answer in answers]).T
    if not ((rows >= 0) & (rows < board.rows) & (cols >= 0) & (cols < board.cols)).all():
        return None
    return rows * board.cols + cols if (views[np.arange(len(views)), rows, cols] == HIDDEN).all() else None
