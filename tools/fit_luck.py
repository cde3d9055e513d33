"""Fit the chance of winning by which `minesweep_engine.play.luck` weighs its terms.

    python tools/fit_luck.py

It plays `safest` on boards of many sizes and densities, in about half a minute, and writes
`luck_weights.py` into the engine. The seed is one that is kept for fitting, since weights must not be fitted
on the games that they adjust. Stored rows depend on the weights, so the file must come out as it is.
"""

from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from scipy.special import expit

from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.rules import NODE_BUDGET, Board, Convention, Deal
from minesweep_engine.inference.count import Count, risk_at
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.position import Position
from minesweep_engine.play import luck_weights
from minesweep_engine.play.referee import Referee, guess, needs_guess, start_game
from minesweep_engine.runtime.jit import entry
from minesweep_engine.solvers.safest import safest_cell

SEED = 2**62 + 1000
CLASSIC, MODERN = (Convention.SAFE, (0, 0)), (Convention.OPENING, (3, 3))
STANDARD = [Board(9, 9, 10), Board(16, 16, 40), Board(16, 30, 99)]
GAMES = {Deal(board, *rules, SEED): 50_000 for board in STANDARD for rules in (CLASSIC, MODERN)} | {
    Deal(Board(side, side, round(side * side * density)), *CLASSIC, SEED): 32_000 // side
    for side in (4, 8, 16, 32, 64, 128)
    for density in (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.6, 0.85)
}
NEWTON_STEPS = 20


@entry
def guess_safest(referee: Referee) -> float:
    cell = safest_cell(referee.count)
    risk = risk_at(referee.count, cell)
    guess(referee, cell, risk)
    return risk


def survived_guesses(deal, games):
    """For each: its risk, the unknown cells and the mines left before it, and whether the game was won."""
    position = Position(deal.board.rows, deal.board.cols, deal.board.mines)
    referee = Referee(dealer_for(deal, 0, games), Count(position, NODE_BUDGET), Level.EXACT, games)
    for game in range(games):
        start_game(referee)
        guesses = []
        while needs_guess(referee):
            before = position.unknown_cells, position.mines_left
            guesses.append((guess_safest(referee), *before))
        yield from ((*each, referee.won[game]) for each in guesses[: -1 if referee.lost else None])


def fit(risk, unknown_cells, mines_left, won):
    """Logistic regression. A guess counts by its risk, as its term's variance does."""
    terms = [np.ones_like(risk), risk, np.log2(unknown_cells), mines_left / unknown_cells]
    inputs = np.array([one * other for one, other in combinations_with_replacement(terms, 2)])
    weights = np.zeros(len(inputs))
    for _ in range(NEWTON_STEPS):
        chance = expit(weights @ inputs)
        curvature = inputs * (risk * chance * (1 - chance)) @ inputs.T
        weights += np.linalg.solve(curvature, inputs @ (risk * (won - chance)))
    return weights


if __name__ == "__main__":
    guesses = np.array([each for deal, games in GAMES.items() for each in survived_guesses(deal, games)])
    weights = tuple(fit(*guesses.T).round(4).tolist())
    Path(luck_weights.__file__).write_text(f'"""Written by tools/fit_luck.py."""\n\nWEIGHTS = {weights}\n')
    print(f"Fitted to {len(guesses):,} guesses: {weights}")
