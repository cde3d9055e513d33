"""Compare our speed with other programs', in CPU time on one core, on expert boards.

    python benchmarks/peers.py [--prob-p COMMAND] [--prob-pseq COMMAND] [--hill COMMAND]

In each round the two sides take turns, on boards that no earlier round used. The table gives each side's
median rate, and the median and range of the rounds' ratios. The default rounds take 130 seconds in all.

ms_toollib and the itertools loop always run. The C++ and Java peers are built elsewhere and given as
commands. Each command is started once, and warms up before its first answer. For each line of its input,
a number of games, it plays that many new games of classic expert and prints and flushes the line
`GAMES WINS CPU_SECONDS`. It prints nothing else, and exits when its input ends. If a peer's win rate is
further from its published one than chance allows, the script says so after the table, and fails.
"""

import argparse
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import combinations, count, islice, repeat
from statistics import median

import ms_toollib
import numpy as np
from no_guess import KIND, point_on
from scipy.stats import binomtest

from minesweep_engine.census import fifty_fifty
from minesweep_engine.census.first_click import count_openings
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.inference.assessment import assess
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.solvers.registry import Solver

EXPERT = Board(16, 30, 99)
CLASSIC = Deal(EXPERT, Convention.SAFE, (0, 0))
CENTRE = (8, 15)
CONFIDENCE = 0.999  # a sound peer fails the check of its win rate in at most one run in a thousand

Batch = Callable[[], tuple[int, float]]  # does a little work, and returns its units and its CPU-seconds
Rounds = Iterator[tuple[Batch, Batch | None]]  # our work and the peer's, for one round after another


@dataclass(frozen=True)
class Match:
    """One of our solvers, and the external solver that it is timed against."""

    solver: str
    option: str
    peer: str
    published: float  # the peer's win rate on classic expert, in percent
    within: float  # the published rate's own interval or rounding, in percentage points
    aim: int
    our_batch: int  # games, about a tenth of a second's worth
    their_batch: int
    their_seconds: float  # of a round. A slow peer needs longer for its slow games to average out


MATCHES = (
    Match("safest", "--prob-p", "MineSweeperProb `P`", 35, 0.5, 100, 10_000, 100, 2.5),
    Match("fast", "--prob-pseq", "MineSweeperProb `PSEQ`", 39.62, 0.01, 8, 1000, 100, 2.5),
    Match("best", "--hill", "Hill's Java solver", 41.13, 0.03, 10, 250, 20, 7),
)
OUR_GAME_SECONDS = 2  # of a round
OTHER_SECONDS = 1  # of a round, for each side, where the work is not whole games


@dataclass
class PeerProcess:
    """A running external solver, and the tally of all its games."""

    match: Match
    process: subprocess.Popen[str]
    games: int = 0
    wins: int = 0

    def play(self) -> tuple[int, float]:
        assert self.process.stdin
        assert self.process.stdout
        with suppress(BrokenPipeError):  # a peer that has exited is reported below, by its empty answer
            print(self.match.their_batch, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        with suppress(ValueError):
            first, second, third = answer.split()
            games, wins, seconds = int(first), int(second), float(third)
            if 0 <= wins <= games == self.match.their_batch and seconds > 0:
                self.games += games
                self.wins += wins
                return games, seconds
        sys.exit(
            f"{self.match.option}: asked for {self.match.their_batch} games, the command answered "
            f"{answer!r}, where `GAMES WINS CPU_SECONDS` was expected. See --help."
        )

    def check_win_rate(self) -> bool:
        """Print the peer's win rate, and return whether it agrees with the published one."""
        match = self.match
        low, high = (100 * end for end in binomtest(self.wins, self.games).proportion_ci(CONFIDENCE))
        agrees = low - match.within <= match.published <= high + match.within
        print(
            f"{match.peer} won {self.wins / self.games:.2%} of {self.games:,} games "
            f"({CONFIDENCE:.1%} interval {low:.2f} to {high:.2f}), which "
            f"{'agrees' if agrees else 'DISAGREES'} with the published {match.published} ± {match.within}."
        )
        return agrees


@contextmanager
def start_peer(match: Match, command: str) -> Iterator[PeerProcess]:
    try:
        process = subprocess.Popen(
            shlex.split(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
    except OSError as error:
        sys.exit(f"{match.option}: cannot start the command: {error}")
    try:
        yield PeerProcess(match, process)
    finally:
        process.communicate()


def timed(work: Callable[[], object], units: int) -> Batch:
    def batch() -> tuple[int, float]:
        start = time.process_time()
        work()
        return units, time.process_time() - start

    return batch


def timed_trials(work: Callable[[int, int], object], trials: int) -> Batch:
    """Time `work(start, stop)` on the next `trials` trials at each call, so that no board comes twice."""
    starts = count(0, trials)
    return timed(lambda: work(start := next(starts), start + trials), trials)


def our_games(match: Match) -> Batch:
    solver = Solver(match.solver)
    return timed_trials(lambda start, stop: play_games(CLASSIC, solver, start, stop), match.our_batch)


def mid_game_views() -> Iterator[np.ndarray]:
    """Yield positions in which `safest` had to guess, with a quarter to three quarters of the cells open."""
    for trial in count():
        game = Playfield(layout(CLASSIC, trial))
        for move in trace_game(CLASSIC, Solver(), trial):
            if move.guess and 0.25 <= (game.view >= 0).mean() <= 0.75:
                yield game.view
            game.open(move.cell)


def probabilities_of(views: list[np.ndarray]) -> tuple[Batch, Batch]:
    boards = [np.where(view < 0, 10, view).tolist() for view in views]
    for view, board in zip(views, boards, strict=True):  # a race only counts if both give the same answer
        theirs = np.array(ms_toollib.cal_probability_onboard(board, EXPERT.mines)[0])
        np.testing.assert_allclose(
            assess(view, EXPERT.mines).probability[view < 0], theirs[view < 0], atol=1e-9
        )
    return (
        timed(lambda: [assess(view, EXPERT.mines) for view in views], len(views)),
        timed(lambda: [ms_toollib.cal_probability_enum(board, EXPERT.mines) for board in boards], len(views)),
    )


def probabilities(positions: int = 150) -> Rounds:
    """Give each round new positions. Both sides repeat them, since finding one costs more than solving it."""
    views = mid_game_views()
    while True:
        yield probabilities_of(list(islice(views, positions)))


def first_clicks() -> Rounds:
    def lay_mines() -> None:
        for _ in range(5000):
            ms_toollib.laymine(EXPERT.rows, EXPERT.cols, EXPERT.mines, *CENTRE)

    deal = Deal(EXPERT, Convention.OPENING, CENTRE)
    ours = timed_trials(lambda start, stop: count_openings(deal, start, stop), 400_000)
    return repeat((ours, timed(lay_mines, 5000)))


def no_guess_boards() -> Rounds:
    """Race two generators that deal boards with an opening at the centre until one needs no guess.

    Our logic also uses the number of mines left, so it accepts some boards that ms_toollib's rejects.
    """

    def lay_solvable() -> None:
        _, solvable = ms_toollib.laymine_solvable(EXPERT.rows, EXPERT.cols, EXPERT.mines, *CENTRE)
        assert solvable

    point = point_on(EXPERT, "uniform")
    ours = timed_trials(lambda start, stop: KIND.compute(point, start, stop), 2000)
    return repeat((ours, timed(lay_solvable, 1)))


def placements(unknown: int = 24, mines: int = 8) -> Rounds:
    def loop() -> tuple[int, int]:
        consistent = middle = 0
        for mined in combinations(range(unknown + 3), mines):
            centre = 1 in mined
            if (0 in mined) + centre == 1 and centre + (2 in mined) == 1:
                consistent += 1
                middle += centre
        return consistent, middle

    total = fifty_fifty.placements(unknown, mines)
    assert fifty_fifty.count_placements(unknown, mines, 0, total)[1:3] == loop()
    ours = timed(lambda: fifty_fifty.count_placements(unknown, mines, 0, total), total)
    return repeat((ours, timed(loop, total)))


def rate_over(batch: Batch, seconds: float) -> float:
    """Repeat `batch` until it has taken `seconds` of CPU time, and return its units per CPU-second."""
    done, spent = 0, 0.0
    while spent < seconds:
        units, took = batch()
        done += units
        spent += took
    return done / spent


def race(work: str, peer: str, aim: int, rounds: Rounds, our_seconds: float, their_seconds: float) -> None:
    """Time both sides in every round, and print their row of the table."""
    our_rates, their_rates = [], []
    for ours, theirs in rounds:
        if not our_rates:  # compiling and warming up are not timed
            ours()
            if theirs:
                theirs()
        our_rates.append(rate_over(ours, our_seconds))
        if theirs:
            their_rates.append(rate_over(theirs, their_seconds))
    against = "not run | | "
    if their_rates:
        ratios = np.divide(our_rates, their_rates)
        against = (
            f"{median(their_rates):,.0f} | {median(ratios):.1f}x | {min(ratios):.1f} to {max(ratios):.1f}"
        )
    print(f"| {work} | {median(our_rates):,.0f} | {peer} | {against} | {aim}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for match in MATCHES:
        parser.add_argument(match.option, dest=match.solver, metavar="COMMAND", help=match.peer)
    parser.add_argument("--rounds", type=int, default=5, help="rounds in each row (default: 5)")
    parser.add_argument("--stretch", type=float, default=1, help="multiplies a round's length (default: 1)")
    args = parser.parse_args()
    if args.rounds < 1 or not args.stretch > 0:
        parser.error("--rounds and --stretch must be positive")

    print("| Work | Ours, per CPU-second | Peer | Its rate | Ratio | Range | Aim |\n" + "| --- " * 7 + "|")
    peers = []
    for match in MATCHES:
        command = getattr(args, match.solver)
        with start_peer(match, command) if command else nullcontext() as peer:
            rounds = repeat((our_games(match), peer.play if peer else None), args.rounds)
            seconds = OUR_GAME_SECONDS * args.stretch, match.their_seconds * args.stretch
            race(f"`{match.solver}` games", match.peer, match.aim, rounds, *seconds)
        if peer:
            peers.append(peer)
    for work, name, aim, make_rounds in (
        ("mid-game probabilities", "ms_toollib `cal_probability_enum`", 15, probabilities),
        ("first-click trials", "ms_toollib `laymine` alone", 50, first_clicks),
        ("uniform no-guess boards", "ms_toollib `laymine_solvable`", 40, no_guess_boards),
        ("exhaustive placements", "an `itertools` loop", 200, placements),
    ):
        each = OTHER_SECONDS * args.stretch
        race(work, name, aim, islice(make_rounds(), args.rounds), each, each)

    print()
    if wrong := [peer.match.option for peer in peers if not peer.check_win_rate()]:
        sys.exit(
            f"{', '.join(wrong)}: the win rate is further from the published one than chance allows, so "
            "do not quote the ratio. Check the peer's version, settings, rules and first click."
        )


if __name__ == "__main__":
    main()
