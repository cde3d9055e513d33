"""The rules of an episode, for any number of games at once. Nothing here knows Gymnasium."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.boards.names import board_label
from minesweep.env.settings import Settings
from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.rules import HIDDEN, NODE_BUDGET, Deal, UnsoundError
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.survey import Survey, survey_view
from minesweep_engine.play.assist import Assistant
from minesweep_engine.play.episodes import (
    DEAL,
    PASS,
    EpisodeBatch,
    Seats,
    draw_trials,
    open_proven,
    take_actions,
)

Flags = NDArray[np.bool_]

PADDING = -2  # in a view, beyond the edge of a board that is smaller than the mixture's largest
# Training gives up once the assistant has won boards of this many cells in a row, which takes seconds.
_MOST_SKIPPED_CELLS = 10_000_000


class Episodes:
    def __init__(self, games: int, settings: Settings) -> None:
        self.games, self.settings, self.shape = games, settings, settings.shape
        boards = [deal.board for deal in settings.deals]
        self._seats = Seats(games, len(boards), self.shape[1])
        self._tables = [EpisodeBatch(number, deal, games) for number, deal in enumerate(settings.deals)]
        self._labels = np.array([board_label(board) for board in boards], object)
        self._mines, self._cells = np.array([(board.mines, board.cells) for board in boards]).T
        self._steps, self._idle_steps = np.zeros((2, games), np.int64)
        self._ended = np.zeros(games, bool)  # and the agent has been told so

    def __getstate__(self) -> dict[str, Any]:
        """Leave the large workspaces out of a copy, since they keep nothing between steps."""
        return {name: value for name, value in vars(self).items() if name not in ("_assistants", "_surveys")}

    @property
    def is_seeded(self) -> bool:
        return self._seats.streams > 0

    def seed(self, seeds: Sequence[int]) -> None:
        """Start from trial 0 of one seed that all games share, or of a seed for each game."""
        seats, split = self._seats, self.settings.split
        seats.streams, seats.next_trials = len(seeds), np.zeros(len(seeds), np.int64)
        seats.mixture_keys = np.array([_hash(f"mixture {split} {seed}") for seed in seeds])
        for table, deal in zip(self._tables, self.settings.deals, strict=True):
            table.keys = np.array([_dealer_key(replace(deal, seed=seed), split) for seed in seeds])

    def reset(self, trial: int | None) -> None:
        """Deal every game a new board: the next trials, or the trials from number `trial` on.

        If `trial` is given, boards that the assistant wins by itself are not skipped.
        """
        if trial is not None:
            self._seats.next_trials[:] = trial
        self._play(np.full(self.games, DEAL), may_skip=trial is None)
        self._steps[:] = self._idle_steps[:] = self._ended[:] = 0

    def step(self, actions: NDArray[Any], autoreset: bool) -> tuple[NDArray[np.float64], Flags, Flags]:
        """Apply one action to each game. Return the arrays of rewards, terminations and truncations."""
        if not self.is_seeded:
            raise InputError("call reset() before step().")
        seats, before = self._seats, self._seats.opened.copy()
        going = ~(self._ended & autoreset)
        self._play(np.where(going, actions, DEAL))
        opened, won, cells = seats.opened - before, seats.won.view(bool), self._per_game(self._cells)
        if self.settings.reward == "cells":
            reward = ~self._ended * opened / np.maximum(cells - self._per_game(self._mines), 1)
        else:
            reward = (~self._ended & won).astype(np.float64)
        self._steps = going * (self._steps + 1)
        self._idle_steps = going * (self._idle_steps + (opened == 0))
        terminated = going & (won | seats.lost.view(bool))
        too_long = (self._idle_steps >= cells) | (self._steps >= (self.settings.max_episode_steps or np.inf))
        truncated = ~terminated & too_long
        self._ended = terminated | truncated
        return reward, terminated, truncated

    def views(self) -> NDArray[np.int8]:
        """Return every game's view, padded. This may be the games' own array, so copy it for the agent."""
        if len(self._tables) == 1:
            return self._tables[0].batch.views
        views = np.full((self.games, *self.shape), PADDING, np.int8)
        for table, games in self._occupied_tables():
            _, rows, cols = table.batch.views.shape
            views[games, :rows, :cols] = table.batch.views[games]
        return views

    def info(self, views: NDArray[np.int8]) -> dict[str, NDArray[Any]]:
        seats = self._seats
        info: dict[str, NDArray[Any]] = {
            "action_mask": action_masks(views).view(np.int8),  # Gymnasium's spaces take a mask as int8
            "trial": seats.trials.copy(),
            "won": seats.won.astype(bool),
            "is_success": seats.won.astype(bool),
        }
        if len(self._tables) > 1:
            info |= {"board": self._per_game(self._labels), "mines": self._per_game(self._mines)}
        return info | self._odds() if self.settings.odds else info

    def position(self, game: int) -> tuple[NDArray[np.int8], int]:
        """Return a game's view, without padding, and its number of mines."""
        number = self._seats.table_numbers[game]
        return self._tables[number].batch.views[game], int(self._mines[number])

    def shown_mines(self, game: int) -> Flags:
        """Return a mask of a game's mines, which is all False until its episode has ended."""
        batch = self._tables[self._seats.table_numbers[game]].batch
        shown: Flags = batch.field.unpack(batch.layouts[game]) & self._ended[game]
        return shown

    def _play(self, actions: NDArray[np.int64], may_skip: bool = True) -> None:
        self._act(actions)
        if not (may_skip and self.settings.assist and self.settings.split == "train"):
            return
        dealt, skipped_cells = actions == DEAL, 0
        while (won := dealt & self._seats.won.view(bool)).any():
            all_won = np.array_equal(won, dealt)
            skipped_cells = all_won * (skipped_cells + int(won.sum()) * max(100, self._cells.max()))
            if skipped_cells > _MOST_SKIPPED_CELLS:
                raise InputError(
                    f"assist={self.settings.assist} wins board after board by itself, which leaves nothing "
                    "to train on. Use more mines, or a weaker assist."
                )
            dealt = won
            self._act(np.where(dealt, DEAL, PASS))

    def _act(self, actions: NDArray[np.int64]) -> None:
        seats = self._seats
        seats.actions = actions
        draw_trials(seats)
        for table in self._tables:
            take_actions(table, seats)
            if self.settings.assist and not open_proven(self._assistants[table.number], table, seats):
                raise UnsoundError("a cell that was proven safe held a mine")

    def _odds(self) -> dict[str, NDArray[Any]]:
        probability, exact = np.full((self.games, *self.shape), np.nan), np.zeros(self.games, bool)
        for game in range(self.games):
            view, mines = self.position(game)
            survey, (rows, cols) = self._surveys[view.shape], view.shape
            survey.shown_grid[:] = view
            if not survey_view(survey, mines, Level.EXACT.value):
                raise UnsoundError("no layout fits the view of a game in play")
            probability[game, :rows, :cols], exact[game] = survey.risk_grid, survey.count.exact
        return {"probability": probability, "exact": exact}

    def _per_game(self, per_table: NDArray[Any]) -> Any:
        return per_table[self._seats.table_numbers] if len(self._tables) > 1 else per_table[0]

    def _occupied_tables(self) -> Iterator[tuple[EpisodeBatch, Flags]]:
        numbers = self._seats.table_numbers
        return ((self._tables[number], numbers == number) for number in np.flatnonzero(np.bincount(numbers)))

    @cached_property
    def _assistants(self) -> list[Assistant]:
        assert self.settings.assist
        return [Assistant(deal.board, self.settings.assist) for deal in self.settings.deals]

    @cached_property
    def _surveys(self) -> dict[tuple[int, ...], Survey]:
        sizes = {(deal.board.rows, deal.board.cols) for deal in self.settings.deals}
        return {size: Survey(*size, NODE_BUDGET) for size in sizes}


def action_masks(views: NDArray[np.int8]) -> Flags:
    masks: Flags = views.reshape(len(views), -1) == HIDDEN
    return masks


def _dealer_key(deal: Deal, split: str) -> int:
    """Return the random key that layouts are dealt from.

    The `test` split uses the same key as a sweep, and so the same boards. `train` uses one no sweep has.
    """
    key = dealer_for(deal, 0, 0).key
    return key if split == "test" else _hash(f"train {key}")


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big", signed=True)
