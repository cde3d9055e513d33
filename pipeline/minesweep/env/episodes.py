"""The rules of an episode, for any number of boards at once. Nothing here knows Gymnasium."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError, unknown
from minesweep.boards.names import click_cell, parse_board
from minesweep_engine.game.dealer import Dealer
from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.rules import HIDDEN, Cell, Convention, Deal, Logic
from minesweep_engine.play.assist import Assistant
from minesweep_engine.play.batch import DEAL, Batch, Clicks, click_all

Flags = NDArray[np.bool_]

_REWARDS = ("win", "cells")
_GAME_ARRAYS = ("layouts", "views", "opened", "lost", "trials")


class Episodes:
    def __init__(
        self,
        boards: int,
        board: str = "expert",
        convention: str = "safe",
        click: str | Cell = "corner",
        reward: str = "win",
        assist: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        self._arguments = boards, board, convention, click, reward, assist, max_episode_steps
        self.deal, self._reward = _deal(board, convention, click), _one_of("reward", reward, _REWARDS)
        logic = None if assist is None else Logic(_one_of("assist", assist, tuple(Logic)))
        self._assistant = logic and Assistant(self.deal.board, logic)
        self._batch, self._clicks = Batch(self.deal.board, boards), Clicks()
        self._most_steps = max_episode_steps or np.inf
        self._steps, self._idle_steps = np.zeros((2, boards), np.int64)
        self._ended = np.zeros(boards, bool)  # and the agent has been told so
        self._dealer: Dealer | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """The engine's structs hold addresses, so a copy builds its own and fills them."""
        arrays = [getattr(self._batch, name) for name in _GAME_ARRAYS]
        state = (
            self.deal,
            self._dealer and self._dealer.trial,
            arrays,
            self._steps,
            self._idle_steps,
            self._ended,
        )
        return Episodes, self._arguments, state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.deal, trial, arrays, self._steps, self._idle_steps, self._ended = state
        self._dealer = None if trial is None else dealer_for(self.deal, trial, trial)
        for name, values in zip(_GAME_ARRAYS, arrays, strict=True):
            getattr(self._batch, name)[:] = values

    def reset(self, seed: int | None, rng: np.random.Generator) -> None:
        """Deal every board a new trial: from 0 with a seed, and else the next ones."""
        if seed is not None or self._dealer is None:
            self.deal = replace(self.deal, seed=int(rng.integers(2**63)) if seed is None else seed)
            self._dealer = dealer_for(self.deal, 0, 0)
        self._play(np.full(len(self._ended), DEAL))
        self._steps[:] = self._idle_steps[:] = self._ended[:] = 0

    def step(self, actions: NDArray[Any], autoreset: bool) -> tuple[NDArray[np.float64], Flags, Flags]:
        """Returns each board's reward, and whether its episode is terminated or truncated."""
        self._check(actions)
        batch, before = self._batch, self._batch.opened.copy()
        going = ~(self._ended & autoreset)
        self._play(np.where(going, actions.astype(np.int64, copy=False), DEAL))
        opened, won = batch.opened - before, self._won()
        reward = ~self._ended * (opened / max(batch.safe_cells, 1) if self._reward == "cells" else won * 1.0)
        self._steps = going * (self._steps + 1)
        self._idle_steps = going * (self._idle_steps + (opened == 0))
        terminated = going & (won | batch.lost.view(bool))
        truncated = ~terminated & ((self._idle_steps >= batch.cells) | (self._steps >= self._most_steps))
        self._ended = terminated | truncated
        return reward, terminated, truncated

    def views(self) -> NDArray[np.int8]:
        return self._batch.views.copy()

    def info(self) -> dict[str, NDArray[Any]]:
        batch = self._batch
        hidden = batch.views.reshape(batch.games, -1) == HIDDEN
        # Gymnasium's spaces take a mask as int8.
        return {"action_mask": hidden.view(np.int8), "trial": batch.trials.copy(), "won": self._won()}

    def shown(self, board: int) -> tuple[NDArray[np.int8], Flags]:
        """A board's view, and its mines once the episode has ended."""
        batch = self._batch
        return batch.views[board], batch.field.unpack(batch.layouts[board]) & self._ended[board]

    def _play(self, clicks: NDArray[np.int64]) -> None:
        if self._dealer is None:
            raise InputError("call reset() before step().")
        self._clicks.cells = clicks
        click_all(self._batch, self._clicks, self._dealer)
        if self._assistant:
            self._assistant.open_proven(self._batch)

    def _won(self) -> Flags:
        won: Flags = (self._batch.opened == self._batch.safe_cells) & (self._batch.lost == 0)
        return won

    def _check(self, actions: NDArray[Any]) -> None:
        """The kernels trust their indices."""
        board, boards = self.deal.board, len(self._ended)
        well_formed = actions.shape == (boards,) and actions.dtype.kind in "iu"
        if not (well_formed and actions.min() >= 0 and actions.max() < board.cells):
            raise InputError(
                f"give {'one action' if boards == 1 else f'{boards} actions'}, as row * {board.cols} + col "
                f"in whole numbers from 0 to {board.cells - 1}, not {np.array2string(actions, threshold=6)}."
            )


def _deal(board: str, convention: str, click: str | Cell) -> Deal:
    size, rule = parse_board(str(board)), Convention(_one_of("convention", convention, tuple(Convention)))
    cell = click_cell(click, size.rows, size.cols)
    try:
        return Deal(size, rule, cell)
    except ValueError as error:
        raise InputError(f"board={board}: {error}. Use fewer mines or another convention.") from None


def _one_of(key: str, value: object, options: tuple[str, ...]) -> str:
    if str(value).lower() not in options:
        raise unknown(key, value, options)
    return str(value).lower()
