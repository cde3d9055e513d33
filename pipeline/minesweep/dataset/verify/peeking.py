"""A test of whether a solver knew where the mines were.

The seed is public, so a solver can deal the boards itself. That pays only if its guesses turn out better than
their views promise: they hit fewer mines, or they leave positions that are easier to win. So we bet on that.
Each bet is a likelihood ratio, whose expectation at every guess is exactly 1 for a solver that sees only its
view:

- Survival is bet on at the guess's exact risk: that each guess had only a share of that risk, or that the
  guesses with most at stake had less of it.
- Given survival, the true outcome is equally likely to be any of those that `second_chances` lists. We bet
  that it is one with a low number, or one from which the network gives a high chance of winning.

The evidence is the mean, over a fixed list of bets, of each one's product over the guesses. It is a
martingale, so by Ville's inequality an honest solver ever reaches `MOST_EVIDENCE` with a chance of at most
1 / `MOST_EVIDENCE`, whatever its play and however many games. Judging after every game means that a cheat
cannot cover its first games by bad luck in later ones, which the leaderboard may not count.
"""

from collections.abc import Sequence
from math import log
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from minesweep_engine.game.rules import Convention, Deal

if TYPE_CHECKING:
    from minesweep_engine.play.second_chances import Chances

Floats = NDArray[np.float64]
PlayedGame = tuple[NDArray[np.bool_], Sequence[int]]  # a layout, and the clicks after the first

MOST_EVIDENCE = 1e7

_SHARES = np.array([0.01, 0.25, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99, 0.997])  # a slight cheat shows near 1
# How hard a bet leans: from the slightest cheat that a million games can show, to a blatant one.
_TILTS = np.array([0.015, 0.05, 0.15, 0.45, 1.35, 4.0, 12.0])
BETS = len(_SHARES) + 5 * len(_TILTS)


class PeekingTest:
    """The evidence that one solver peeked, over its games on one set of boards.

    `seed` decides the alternative layouts that are drawn, and the solver's author must not know it.
    """

    def __init__(self, deal: Deal, seed: int) -> None:
        from minesweep_engine.play.second_chances import SecondChances  # which loads Numba

        self._deal, self._workspace = deal, SecondChances(deal.board, deal.click, seed)
        self._log_ratios = np.zeros(BETS)
        self.games = self.uncounted_guesses = 0
        self.caught_after: int | None = None  # the number of games that first gave enough evidence
        self.lucky_wins = 0.0  # what the outcomes added to its chances of winning, beyond the expected

    def add(self, games: Sequence[PlayedGame]) -> None:
        """Add the next games, in trial order, to the evidence. Set `caught_after` once it is enough."""
        so_far = self._log_ratios + self.bet_on(games).cumsum(axis=0)
        counts = self.games + np.arange(1, len(games) + 1)
        # Layouts under trials=all come in order, so only all of them together are a fair sample.
        is_fair = counts == self._deal.layouts if self._deal.seed is None else True
        if len(alarms := counts[is_fair & is_enough(so_far)]):
            self.caught_after = self.caught_after or int(alarms[0])
        self._log_ratios, self.games = so_far[-1], int(counts[-1])

    def bet_on(self, games: Sequence[PlayedGame]) -> Floats:
        """Compute the logarithm of each bet's likelihood ratio, by game and bet."""
        followed = []
        for layout, clicks in games:
            followed.append(self._workspace.of_game(layout, clicks))
            self.uncounted_guesses += self._workspace.uncounted
        chances = type(followed[0])(*map(np.concatenate, zip(*followed, strict=True)))
        by_game = np.zeros((len(games), BETS))
        np.add.at(
            by_game, np.repeat(np.arange(len(games)), [len(at.risks) for at in followed]), bets(chances)
        )
        if self._deal.convention == Convention.RELOCATE:
            by_game -= np.log([[_relocation_weight(self._deal, layout)] for layout, _ in games])
        true, drawn = chances.prospects[:, 0], chances.prospects[:, 1:].mean(axis=1)
        self.lucky_wins += float(chances.stakes @ (chances.risks - chances.hits) + (true - drawn).sum())
        return by_game


def is_enough(log_ratios: Floats) -> NDArray[np.bool_]:
    """Tell, for each row of the bets' running totals, whether the evidence has reached `MOST_EVIDENCE`."""
    return np.asarray(logsumexp(log_ratios, axis=1) >= log(MOST_EVIDENCE * BETS))


def bets(chances: "Chances") -> Floats:
    """Compute the logarithm of each bet's likelihood ratio, by guess and bet."""
    risks, hits = chances.risks[:, None], chances.hits[:, None]
    with np.errstate(divide="ignore"):  # a risk may round to 1
        shares = np.log(np.where(hits, _SHARES, (1 - _SHARES * risks) / (1 - risks)))
    leaning = chances.stakes[:, None] * _TILTS
    survival = np.where(hits, 0, leaning) - np.log(risks + (1 - risks) * np.exp(leaning))
    prospect, low_number = _bets_on_the_first(chances.prospects), _bets_on_the_first(-chances.numbers / 8)
    return np.hstack([shares, survival, prospect, low_number, survival + prospect, survival + low_number])


def _bets_on_the_first(outcomes: Floats) -> Floats:
    """Return log likelihood ratios, by guess and tilt, for a bet that the true outcome is high.

    Column 0 of `outcomes` is each guess's true outcome, and the other columns are its alternatives.
    """
    weights = np.exp(outcomes[:, :, None] * _TILTS)
    ratios: Floats = np.log(weights[:, 0] / weights.mean(axis=1))
    return ratios


def _relocation_weight(deal: Deal, layout: NDArray[np.bool_]) -> float:
    """Compute how much likelier the `relocate` convention makes a layout than uniform odds do.

    Dividing the likelihood ratios by this keeps the bound on false alarms. Any mine in the unbroken run of
    mines at the start of the board may have been moved there from the first click.
    """
    others = np.delete(layout.ravel(), deal.click[0] * deal.board.cols + deal.click[1])
    run = int(np.append(others, False).argmin())
    return (1 + run) * (deal.board.cells - deal.board.mines) / deal.board.cells
