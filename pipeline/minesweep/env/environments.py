"""Gymnasium's two interfaces to `Episodes`."""

from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from minesweep.base.errors import InputError, unknown
from minesweep.env.episodes import Episodes
from minesweep.env.rendering import RENDERERS
from minesweep_engine.game.rules import HIDDEN

Views = NDArray[np.int8]
Info = dict[str, Any]

_METADATA = {"render_modes": list(RENDERERS), "render_fps": 4}


class SingleEnv(gymnasium.Env[Views, Any]):
    """One board. `settings` are `board`, `convention`, `click`, `reward` and `assist`."""

    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode, self._episodes = _checked(render_mode), Episodes(1, **settings)
        self.observation_space, self.action_space = _spaces(self._episodes)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Views, Info]:
        super().reset(seed=_plain(seed))
        self._episodes.reset(seed, self.np_random)
        return self._episodes.views()[0], self._info()

    def step(self, action: Any) -> tuple[Views, float, bool, bool, Info]:
        reward, terminated, truncated = self._episodes.step(np.ravel(action), autoreset=False)
        return self._episodes.views()[0], reward.item(), terminated.item(), truncated.item(), self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """Where Stable-Baselines3's MaskablePPO looks for the mask."""
        return np.ravel(self._episodes.views() == HIDDEN)

    def render(self) -> Any:
        return self.render_mode and RENDERERS[self.render_mode](*self._episodes.shown(0))

    def _info(self) -> Info:
        info = self._episodes.info()
        return {name: values[0] if values.ndim > 1 else values.item() for name, values in info.items()}


class VectorEnv(gymnasium.vector.VectorEnv[Views, Any, NDArray[Any]]):
    """Many boards. One whose episode has ended ignores its next action, and starts the next trial."""

    metadata = {**_METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **settings: Any) -> None:
        if not isinstance(num_envs, Integral) or num_envs < 1:
            raise InputError(f"num_envs={num_envs!r}: give a whole number of 1 or more.")
        self.num_envs, self.render_mode = int(num_envs), _checked(render_mode)
        self._episodes: Episodes = Episodes(self.num_envs, **settings)
        self.single_observation_space, self.single_action_space = _spaces(self._episodes)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Views, Info]:
        if options and "reset_mask" in options:
            raise InputError("reset_mask: each board resets by itself, on the step after its episode ends.")
        super().reset(seed=_plain(seed))
        self._episodes.reset(seed, self.np_random)
        return self._episodes.views(), self._info()

    def step(self, actions: Any) -> tuple[Views, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        outcome = self._episodes.step(np.asarray(actions), autoreset=True)
        return self._episodes.views(), *outcome, self._info()

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        return tuple(RENDERERS[self.render_mode](*self._episodes.shown(at)) for at in range(self.num_envs))

    def _info(self) -> Info:
        """Gymnasium pairs each entry with a mask of the boards that have it."""
        info = self._episodes.info()
        return info | {f"_{name}": np.ones(self.num_envs, bool) for name in info}


def _spaces(episodes: Episodes) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
    board = episodes.deal.board
    return Box(HIDDEN, 8, (board.rows, board.cols), np.int8), Discrete(board.cells)


def _checked(render_mode: str | None) -> str | None:
    if render_mode not in (None, *RENDERERS):
        raise unknown("render_mode", render_mode, RENDERERS)
    return render_mode


def _plain(seed: Any) -> int | None:
    if seed is not None and not (isinstance(seed, Integral) and 0 <= int(seed) < 2**63):
        raise InputError(f"seed={seed!r:.40}: give one whole number from 0 to 2**63 - 1.")
    return None if seed is None else int(seed)
