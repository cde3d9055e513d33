"""Many games at once, for a player that is asked only for the forced guesses.

This gives the scores that a `Walk` with an `Assistant` gives, but keeps them in arrays, since a Python object
for each game costs several times as much as the counting. It takes only the usual move: one hidden cell, in a
position where none is proven safe.
"""

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.minefield import three_bv
from minesweep_engine.game.rules import NODE_BUDGET, Deal, Logic, UnsoundError
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.survey import Survey, survey_view
from minesweep_engine.play.assist import Assistant
from minesweep_engine.play.batch import Batch, click, deal_game
from minesweep_engine.play.luck import guess_luck
from minesweep_engine.runtime.struct import Floats

_STATE = ("layouts", "views", "opened", "lost")  # the fields of a `Batch` that have an entry for each game


class GuessBatch:
    """The trials from `start` to `stop`, numbered from 0, each at its first forced guess or its end.

    Call `count` on at most `at_once` of the games, and then `guess` in those same games.
    """

    def __init__(self, deal: Deal, start: int, stop: int, at_once: int) -> None:
        board, games = deal.board, stop - start
        self._board, self._assistant = board, Assistant(board, Logic.EXACT)
        self._survey = Survey(board.rows, board.cols, NODE_BUDGET)
        self._all, self._moving = Batch(board, games), Batch(board, min(games, at_once))
        self.views = self._all.views
        self.guesses, self.three_bv = np.zeros((2, games), np.int32)
        self.guess_luck, self.last_risk = np.zeros(games), np.full(games, np.nan)
        self.inexact = np.zeros(games, np.bool_)
        dealer, field = dealer_for(deal, start, stop), self._all.field
        for game in range(games):
            deal_game(self._all, game, dealer)
            self.three_bv[game] = three_bv(field)
        self.first_opened = self._all.opened.copy()
        self._assistant.open_proven(self._all)

    @property
    def opened(self) -> NDArray[np.int64]:
        return self._all.opened

    @property
    def won(self) -> NDArray[np.bool_]:
        won: NDArray[np.bool_] = (self.opened == self._all.safe_cells) & (self._all.lost == 0)
        return won

    def are_on(self, games: NDArray[np.intp]) -> NDArray[np.bool_]:
        on: NDArray[np.bool_] = (self.opened[games] < self._all.safe_cells) & (self._all.lost[games] == 0)
        return on

    def count(self, games: NDArray[np.intp]) -> Floats:
        """Return each cell's chance of a mine, with a row for each game and NaN where a cell is revealed."""
        survey, mines, level = self._survey, self._board.mines, Level.EXACT.value
        shown, risks, count = survey.shown_grid, survey.risks, survey.count
        odds, exact = np.empty((len(games), self._board.cells)), []
        for place, view in enumerate(self.views[games]):
            shown[:] = view
            if not survey_view(survey, mines, level):
                raise UnsoundError("no layout fits the view of a game in play")
            odds[place] = risks
            exact.append(count.exact)
        self._odds, self._exact = odds, np.array(exact)
        return odds

    def guess(self, games: NDArray[np.intp], cells: NDArray[np.intp]) -> None:
        """Click a hidden cell in each of the games last passed to `count`, and open all that is then
        provable.
        """
        moving, odds, exact, size = self._moving, self._odds, self._exact, len(games)
        moving.games = size
        for name in _STATE:
            getattr(moving, name)[:size] = getattr(self._all, name)[games]
        hits = [not click(moving, place, cell) for place, cell in enumerate(cells.tolist())]
        self._assistant.open_proven(moving)
        for name in _STATE:
            getattr(self._all, name)[games] = getattr(moving, name)[:size]
        risks, found = odds[np.arange(size), cells], np.count_nonzero(odds == 1, axis=1)
        unknown = np.count_nonzero(odds > 0, axis=1) - found
        luck = map(guess_luck, risks.tolist(), hits, unknown.tolist(), (self._board.mines - found).tolist())
        self.guess_luck[games] += np.where(exact, list(luck), 0.0)
        self.guesses[games] += 1
        self.last_risk[games] = risks
        self.inexact[games] |= ~exact
