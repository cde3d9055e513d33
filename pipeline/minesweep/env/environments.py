"""Gymnasium's two interfaces to `Episodes`. docs/reference/environment.md lists the settings."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete, Text, Tuple
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from minesweep.base.errors import InputError, unknown
from minesweep.boards.questions import answered_cell
from minesweep.env.episodes import Episodes, action_masks
from minesweep.env.observations import OBSERVERS, OBSERVERS_IN_PLACE
from minesweep.env.rendering import RENDER_MODES, render
from minesweep.env.settings import Settings, read_settings
from minesweep_engine.play.episodes import PASS

Info = dict[str, Any]

_METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 4}
# These keep a vector env within a few GB. A cell counts ten times unless it is observed as a plain view.
_MOST_GAMES = 2**20
_MOST_CELLS = 2**28


class SingleEnv(gymnasium.Env[Any, Any]):
    """A Gymnasium environment that plays one game at a time."""

    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode, self._episodes = _checked_mode(render_mode), Episodes(1, read_settings(settings))
        self._observer = OBSERVERS[self._episodes.settings.observation](self._episodes)
        self.observation_space, self.action_space = self._observer.space, _action_space(self._episodes)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        seed, trial = _checked_seed(seed), _chosen_trial(options)
        super().reset(seed=seed)
        _reset(self._episodes, [seed], trial, self.np_random)
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        cells = _cells([action] if isinstance(action, str) else np.ravel(action), self._episodes)
        reward, terminated, truncated = self._episodes.step(cells, autoreset=False)
        observation, info = self._observe()
        return observation, reward.item(), terminated.item(), truncated.item(), info

    def action_masks(self) -> NDArray[np.bool_]:
        """Mark the actions that click a hidden cell. sb3-contrib's MaskablePPO calls this."""
        return action_masks(self._episodes.views()).ravel()

    def render(self) -> Any:
        return self.render_mode and render(self.render_mode, self._episodes, 0)

    def _observe(self) -> tuple[Any, Info]:
        views = self._episodes.views()
        info = {
            name: each[0] if each.ndim > 1 else each.item()
            for name, each in self._episodes.info(views).items()
        }
        return self._observer.observe(views)[0], info


class VectorEnv(gymnasium.vector.VectorEnv[Any, Any, NDArray[Any]]):
    """Many games. One whose episode has ended ignores its next action, and starts the next trial.

    With `copy=False`, an observation is read-only, and the next step or reset may overwrite it.
    """

    metadata = {**_METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self, num_envs: int = 1, render_mode: str | None = None, copy: bool = True, **settings: Any
    ) -> None:
        if copy not in (False, True):
            raise InputError(f"copy={copy!r:.40}: give True or False.")
        checked = read_settings(settings)
        self.num_envs, self.render_mode = _checked_count(num_envs, checked), _checked_mode(render_mode)
        self._episodes: Episodes = Episodes(self.num_envs, checked)
        self._observer = (OBSERVERS if copy else OBSERVERS_IN_PLACE)[checked.observation](self._episodes)
        space = self.single_observation_space = self._observer.space
        is_text = isinstance(space, Text)  # batch_space would copy its alphabet for every game
        self.observation_space = (
            Tuple([space] * self.num_envs) if is_text else batch_space(space, self.num_envs)
        )
        self.single_action_space = _action_space(self._episodes)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start a new episode in every game.

        With one `seed`, the games share that seed's sequence of trials. With a list, each has its own.
        """
        if isinstance(options, Mapping) and "reset_mask" in options:
            raise InputError("reset_mask: each game resets by itself, on the step after its episode ends.")
        is_list = isinstance(seed, list | tuple | range) or np.ndim(seed) > 0
        if is_list and len(seed) != self.num_envs:
            raise InputError(f"seed: give one number, or a list of {self.num_envs}, not of {len(seed)}.")
        seeds, trial = [_checked_seed(each) for each in (seed if is_list else [seed])], _chosen_trial(options)
        super().reset(seed=seeds[0])
        _reset(self._episodes, seeds, trial, self.np_random)
        return self._observe()

    def step(self, actions: Any) -> tuple[Any, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        outcome = self._episodes.step(_cells(actions, self._episodes), autoreset=True)
        observations, info = self._observe()
        return observations, *outcome, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Mark, for each game, the actions that click a hidden cell."""
        return action_masks(self._episodes.views())

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        return tuple(render(self.render_mode, self._episodes, game) for game in range(self.num_envs))

    def _observe(self) -> tuple[Any, Info]:
        """Return the observations and the info, where `_NAME` marks the games that have the entry `NAME`."""
        views = self._episodes.views()
        info = self._episodes.info(views)
        return self._observer.observe(views), info | {
            f"_{name}": np.ones(self.num_envs, bool) for name in info
        }


def _reset(episodes: Episodes, seeds: list[int | None], trial: int | None, rng: np.random.Generator) -> None:
    if not episodes.is_seeded or any(seed is not None for seed in seeds):
        episodes.seed([int(rng.integers(2**63)) if seed is None else seed for seed in seeds])
    episodes.reset(trial)


def _action_space(episodes: Episodes) -> gymnasium.Space[Any]:
    rows, cols = episodes.shape
    return Discrete(rows * cols)


def _cells(given: Any, episodes: Episodes) -> NDArray[np.int64]:
    """Turn actions into cell numbers, and check them, since the kernels trust their indices."""
    games, (rows, cols) = episodes.games, episodes.shape
    is_text = episodes.settings.observation == "text" and np.shape(np.array(given, object)) == (games,)
    if is_text and all(isinstance(reply, str) for reply in given):
        cells = map(answered_cell, given)
        return np.array([c[0] * cols + c[1] if c and c[0] < rows and c[1] < cols else PASS for c in cells])
    actions = np.asarray(given)
    well_formed = actions.shape == (games,) and actions.dtype.kind in "iu"
    if not (well_formed and actions.min() >= 0 and actions.max() < rows * cols):
        raise InputError(
            f"give {'one action' if games == 1 else f'{games} actions'}, as row * {cols} + col "
            f"in whole numbers from 0 to {rows * cols - 1}, not {np.array2string(actions, threshold=6)}."
        )
    return actions.astype(np.int64, copy=False)


def _checked_count(num_envs: Any, settings: Settings) -> int:
    rows, cols = settings.shape
    observed = rows * cols * (1 if settings.observation == "view" and not settings.odds else 10)
    most = min(_MOST_GAMES, _MOST_CELLS // max(observed, sum(deal.board.cells for deal in settings.deals)))
    if not (isinstance(num_envs, Integral) and 1 <= int(num_envs) <= most):
        raise InputError(
            f"num_envs={num_envs!r:.40}: with these settings, give a whole number from 1 to {most:,}."
        )
    return int(num_envs)


def _checked_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, *RENDER_MODES):
        raise unknown("render_mode", render_mode, RENDER_MODES)
    return render_mode


def _checked_seed(seed: Any) -> int | None:
    if seed is not None and not (isinstance(seed, Integral) and 0 <= int(seed) < 2**63):
        raise InputError(f"seed={seed!r:.40}: give a whole number from 0 to 2**63 - 1.")
    return None if seed is None else int(seed)


def _chosen_trial(options: Any) -> int | None:
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise InputError(f"options={options!r:.40}: give a dict, such as {{'trial': 7}}.")
    if strangers := [key for key in options if key != "trial"]:
        raise unknown("option", strangers[0], ["trial"])
    trial = options.get("trial")
    if trial is not None and not (isinstance(trial, Integral) and 0 <= int(trial) <= 2**62):
        raise InputError(f"trial={trial!r:.40}: give a whole number from 0 to 2**62.")
    return None if trial is None else int(trial)
