"""What the agent sees: a class for each value of `observation`, with the space of one game."""

import string
import weakref
from collections import deque
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space, Text
from numpy.typing import NDArray

from minesweep.boards.questions import question
from minesweep.boards.text import view_rows
from minesweep.env.episodes import PADDING, Episodes
from minesweep_engine.game.rules import HIDDEN
from minesweep_engine.play.one_hot import CHANNELS, OneHot, encode, update


class Views:
    def __init__(self, episodes: Episodes) -> None:
        sizes = {(deal.board.rows, deal.board.cols) for deal in episodes.settings.deals}
        self.space: Space[Any] = Box(HIDDEN if len(sizes) == 1 else PADDING, 8, episodes.shape, np.int8)

    def observe(self, views: NDArray[np.int8]) -> NDArray[np.int8]:
        return views.copy()


class Planes:
    """One-hot observations, with a plane for each state of a cell.

    Allocating an array costs several times a step, so one is reused once nothing refers to it.
    """

    def __init__(self, episodes: Episodes) -> None:
        self.space: Space[Any] = Box(0, 1, (CHANNELS, *episodes.shape), np.float32)
        self._spare: deque[NDArray[np.float32]] = deque(maxlen=2)

    def observe(self, views: NDArray[np.int8]) -> NDArray[np.float32]:
        one_hot = OneHot()
        one_hot.games, one_hot.cells, one_hot.views = len(views), views[0].size, views
        memory = one_hot.planes = self._spare.pop() if self._spare else np.zeros(views.size * CHANNELS, "f4")
        encode(one_hot)
        # NumPy sees no array behind a memoryview, so every slice or tensor made from `lent` keeps it alive.
        lent = np.frombuffer(memory.data, np.float32)
        weakref.finalize(lent, self._spare.append, memory)
        return lent.reshape(len(views), CHANNELS, *views.shape[1:])


class ViewsInPlace(Views):
    """Observations for `copy=False`: a read-only view of the array that the games are played in."""

    def observe(self, views: NDArray[np.int8]) -> NDArray[np.int8]:
        return _read_only(views)


class PlanesInPlace:
    """One-hot observations for `copy=False`: one array, in which a step rewrites only the changed cells."""

    def __init__(self, episodes: Episodes) -> None:
        self.space = Planes(episodes).space
        one_hot = self._one_hot = OneHot()
        one_hot.games, one_hot.cells = episodes.games, episodes.shape[0] * episodes.shape[1]
        one_hot.encoded = np.full((episodes.games, *episodes.shape), PADDING, np.int8)
        one_hot.planes = np.zeros((episodes.games, CHANNELS, *episodes.shape), np.float32)

    def observe(self, views: NDArray[np.int8]) -> NDArray[np.float32]:
        self._one_hot.views = views
        update(self._one_hot)
        return _read_only(self._one_hot.planes)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a read-only view of an array, so that the agent cannot corrupt what the next step uses."""
    lent = array.view()
    lent.flags.writeable = False
    return lent


class Prompts:
    def __init__(self, episodes: Episodes) -> None:
        self._episodes = episodes
        boards = [deal.board for deal in episodes.settings.deals]
        longest = max(len(question(["H" * board.cols] * board.rows, board.mines)) for board in boards)
        self.space: Space[Any] = Text(longest, charset=string.printable)

    def observe(self, views: NDArray[np.int8]) -> tuple[str, ...]:
        positions = map(self._episodes.position, range(len(views)))
        return tuple(question(view_rows(view), mines) for view, mines in positions)


Observers = dict[str, type[Views | Planes | PlanesInPlace | Prompts]]
OBSERVERS: Observers = {"view": Views, "one_hot": Planes, "text": Prompts}
OBSERVERS_IN_PLACE: Observers = {"view": ViewsInPlace, "one_hot": PlanesInPlace, "text": Prompts}
