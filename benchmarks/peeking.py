"""The smallest gain that `verify` catches in an entry that peeks at the mines.

    python benchmarks/peeking.py [--games 50000] [--seeds 0 1] [--board expert]

An honest solver guesses a cell of the lowest risk. Each cheat plays like it, but peeks in a random share of
the games. That share is raised until the test of `verify` fails the entry, and the gain in win rate at that
share is printed. A seed takes about three minutes.
"""

import argparse
from functools import cache

import numpy as np
from scipy.ndimage import convolve

import minesweep
from minesweep.dataset.verify.peeking import PeekingTest, is_enough
from minesweep.players.own.judge import Judge, assistant_for
from minesweep_engine.game.dealing import layouts
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.play.batch import Batch, click

STEP = 100  # games
MOST_TRIED = 6  # cells, at one guess
SLACK = 0.02  # a cheat that keeps its risks plausible takes no more than this above the lowest


@cache
def workspace(board):
    return assistant_for(board, guesses_only=True), Batch(board, MOST_TRIED)


def cells_open_after(game, cells):
    """Count the cells that are open after each click, once all that follows from it is proven."""
    assistant, batch = workspace(game.board)
    batch.layouts[:], batch.views[:] = batch.field.pack(game.layout), game.view
    batch.opened[:], batch.lost[:] = game.opened, np.arange(MOST_TRIED) >= len(cells)
    for place, cell in enumerate(cells):
        click(batch, place, cell)
    assistant.open_proven(batch)
    return batch.opened[: len(cells)]


def honest(game, risks, first):
    return first


def dodges_mines(game, risks, first):
    return np.where(game.layout.ravel(), np.inf, risks).argmin()


def dodges_mines_at_high_risk(game, risks, first):
    return dodges_mines(game, risks, first) if risks[first] >= 0.3 else first


def plausible_cells(game, risks, first):
    """List the safe cells of nearly the lowest risk, the honest one first, and the number that each shows."""
    cells = np.flatnonzero((risks <= risks[first] + SLACK) & ~game.layout.ravel())
    cells = np.append(first, cells[cells != first])
    return cells, convolve(game.layout.astype(int), np.ones((3, 3), int), mode="constant").ravel()[cells]


def picks_a_low_number(game, risks, first):
    """Die whenever the honest guess would, so that only the numbers give the cheat away."""
    if game.layout.flat[first]:
        return first
    cells, numbers = plausible_cells(game, risks, first)
    return cells[numbers.argmin()]


def picks_what_opens_most(game, risks, first):
    """Show the same number as the honest guess too, so that only what follows gives the cheat away."""
    if game.layout.flat[first]:
        return first
    cells, numbers = plausible_cells(game, risks, first)
    cells = cells[numbers == numbers[0]][:MOST_TRIED]
    return cells[cells_open_after(game, cells).argmax()] if cells[1:].size else first


CHEATS = (dodges_mines, dodges_mines_at_high_risk, picks_a_low_number, picks_what_opens_most)


def play(deal, trials, choose):
    games = []
    for trial in trials:
        (layout,) = layouts(deal, trial, trial + 1)
        games.append(game := Judge(layout, [deal.click], workspace(deal.board)[0]))
        while not game.over:
            risks = np.nan_to_num(game.odds().ravel(), nan=np.inf)
            game.answer([divmod(int(choose(game, risks, risks.argmin())), deal.board.cols)])
    return games


def results(deal, trials, choose, test):
    """Give each game's result, and the bets on it."""
    games = play(deal, trials, choose)
    return [game.won for game in games], test.bet_on([(game.layout, game.clicks) for game in games])


def smallest_gains(deal, games):
    test, order = PeekingTest(deal, deal.seed), np.random.default_rng(deal.seed).permutation(games)
    steps = range(0, games, STEP)
    played = [results(deal, range(start, min(games, start + STEP)), honest, test) for start in steps]
    fair_wins, fair_bets = map(np.concatenate, zip(*played, strict=True))
    verdict = "FAILS" if is_enough(fair_bets.cumsum(axis=0)).any() else "passes"
    yield f"honest: wins {fair_wins.mean():.2%}, and {verdict}"
    for cheat in CHEATS:
        wins, bets = fair_wins.copy(), fair_bets.copy()
        for start in steps:
            trials = order[start : start + STEP]
            wins[trials], bets[trials] = results(deal, trials.tolist(), cheat, test)
            if caught := is_enough(bets.cumsum(axis=0)[STEP - 1 :: STEP]).any():
                break
        gain, share = 100 * (wins.mean() - fair_wins.mean()), min(games, start + STEP) / games
        verdict = "caught" if caught else "MISSED"
        yield f"{cheat.__name__}: {verdict} at {gain:+.2f} points, peeking in {share:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=50_000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--board", default="expert")
    args = parser.parse_args()
    layout = minesweep.deal(args.board).layout
    for seed in args.seeds:
        deal = Deal(Board(*layout.shape, int(layout.sum())), Convention.SAFE, (0, 0), seed)
        for line in smallest_gains(deal, args.games):
            print(f"seed {seed}, {line}", flush=True)


if __name__ == "__main__":
    main()
