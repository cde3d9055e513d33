"""How right `analyze`'s chance of winning is, how far `deep` leads `best@2`, and what both cost.

    python benchmarks/advice.py chances [--board expert] [--positions 100]
    python benchmarks/advice.py lead [--games 4000]
    python benchmarks/advice.py speed

`chances` and `lead` judge by `minesweep review`'s rollouts, which share no loop and no layout with those that
they judge. The seed was not used for tuning.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import count, islice
from statistics import median

import numpy as np
from numpy.typing import ArrayLike

import minesweep
from minesweep.boards.names import parse_board
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import NODE_BUDGET, Cell, Convention, Deal, Logic
from minesweep_engine.inference.assessment import View, survey_of
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.play.rollouts import Situation, compare_moves
from minesweep_engine.solvers.planner import plan, planner_for
from minesweep_engine.solvers.registry import Solver

SEED = 3202
JUDGING_ROLLOUTS, PRICING_ROLLOUTS = 4000, 128
DEEP, BEST, FAST = Solver("deep"), Solver("best", version="2"), Solver("fast")


def classic(board: str) -> Deal:
    return Deal(parse_board(board), Convention.SAFE, (0, 0), SEED)


def played(deal: Deal, solver: Solver, trial: int) -> tuple[list[tuple[View, Cell]], bool]:
    """Play a game. Return each guess with the view before it, and whether the game was won."""
    mines, guesses = layout(deal, trial), []
    game = Playfield(mines)
    for move in trace_game(deal, solver, trial):
        if move.guess:
            guesses.append((game.view.copy(), move.cell))
        game.open(move.cell)
    return guesses, not mines[move.cell]


def unsolved_positions(deal: Deal) -> Iterator[View]:
    """Yield one guess, drawn at random, from each game of `fast`, unless it can be solved exactly."""
    rng = np.random.default_rng(SEED)
    for trial in count():
        if guesses := played(deal, FAST, trial)[0]:
            view = guesses[rng.integers(len(guesses))][0]
            if not minesweep.analyze(view, deal.board.mines, rollouts=0).moves[0].exact:
                yield view


def root_mean_square(values: ArrayLike) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def chances(args: argparse.Namespace) -> None:
    deal, rows = classic(args.board), []
    mines = deal.board.mines
    for index, view in enumerate(islice(unsolved_positions(deal), args.positions)):
        best = minesweep.analyze(view, mines).moves[0]
        quick = minesweep.analyze(view, mines, move=best.cell, rollouts=0).moves
        estimate = next(move.win_chance for move in quick if move.cell == best.cell)
        judged = compare_moves(
            Situation(view, mines), [best.cell], best.cell, FAST, JUDGING_ROLLOUTS, index, True
        )
        assert judged.reference_chance
        rows.append((best.win_chance, best.win_chance_se, estimate, *judged.reference_chance))
    measured, errors, estimates, truths, noises = 100 * np.array(rows, float).T
    print(
        f"{args.board}, {len(rows)} positions; the judge's own error is {root_mean_square(noises):.2f} points"
    )
    for name, gaps in {"default": measured - truths, "rollouts=0": estimates - truths}.items():
        net = np.sqrt(max(np.mean(gaps**2 - noises**2), 0))
        print(
            f"{name}: off by {root_mean_square(gaps):.2f} points, {net:.2f} without the judge's error, "
            f"{np.abs(gaps).max():.1f} at worst, {gaps.mean():+.2f} on average"
        )
    standardized = root_mean_square((measured - truths) / np.hypot(errors, noises))
    print(f"stated error {root_mean_square(errors):.2f} points; true over stated {standardized:.2f}")


def lead(args: argparse.Namespace) -> None:
    """Price each guess of `deep` that `best@2` would not make. The prices' mean sum is the lead."""
    deal, gains, wins, changed, planner = classic("expert"), [], [], 0, None
    wins_of_best = play_games(deal, BEST, 0, args.games).won
    for trial in range(args.games):
        guesses, won = played(deal, DEEP, trial)
        wins.append(won)
        gains.append(0.0)
        for turn, (view, cell) in enumerate(guesses):
            counted = survey_of(view, deal.board.mines, Logic.EXACT, NODE_BUDGET).count
            planner = planner or planner_for(counted, BEST)
            assert planner
            if (other := counted.position.coordinates(plan(planner))) != cell:
                situation, seed = Situation(view, deal.board.mines), 1000 * trial + turn
                gains[-1] += compare_moves(situation, [other], cell, BEST, PRICING_ROLLOUTS, seed).cost.value
                changed += 1
        if len(wins) % 500 == 0 or len(wins) == args.games:
            paired = np.subtract(wins, wins_of_best[: len(wins)], dtype=float)
            print(f"{len(wins):,} games, {np.mean(wins):.2%} won, {changed:,} guesses changed:", end=" ")
            print(f"{points(gains)} by review, {points(paired)} paired", flush=True)


def points(leads: ArrayLike) -> str:
    return f"{100 * np.mean(leads):+.3f} ± {100 * np.std(leads, ddof=1) / np.size(leads) ** 0.5:.3f}"


def speed(_: argparse.Namespace) -> None:
    deal, seconds = classic("expert"), []
    views = list(islice(unsolved_positions(deal), 21))
    for view in views:
        start = time.process_time()
        minesweep.analyze(view, deal.board.mines).to_dict()
        seconds.append(time.process_time() - start)
    print(f"analyze at a guess: median {median(seconds[1:]):.2f} CPU-seconds, slowest {max(seconds[1:]):.2f}")
    for name, each in {"classic": deal, "modern": Deal(deal.board, Convention.OPENING, (3, 3), SEED)}.items():
        start, games = time.process_time(), 250
        play_games(each, DEEP, 0, games)
        print(f"deep, {name} expert: {(time.process_time() - start) / games:.3f} CPU-seconds a game")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    measures = {measure.__name__: measure for measure in (chances, lead, speed)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--board", default="expert")
    parser.add_argument("--positions", type=int, default=100)
    parser.add_argument("--games", type=int, default=4000)
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)
