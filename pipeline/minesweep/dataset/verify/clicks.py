"""Verify every game of a user's solver from its stored clicks, and test that it did not peek at the mines."""

from collections.abc import Iterable
from itertools import groupby
from random import Random

import pyarrow as pa

from minesweep.base.compiling import compile_engine
from minesweep.dataset.verify.peeking import MOST_EVIDENCE, PeekingTest
from minesweep.kinds.games.clicks import Remade, make_clicks
from minesweep.model.findings import Findings
from minesweep.model.point import Point

_STEP = 500  # games in memory at once


def check_clicks(pieces: Iterable[tuple[Point, pa.Table]], random: Random, findings: Findings) -> None:
    """Replay every game from its clicks, and test each point for peeking. Report to `findings`.

    No sample is taken, since a cheat could change just a few games. `pieces` are sorted by point and trial.
    """
    for _, own in groupby(pieces, key=lambda piece: piece[0].id):
        test = None
        for point, rows in own:
            if rows["clicks"].null_count:
                findings.skip(
                    point.id, "not replayed: played by a user's solver, and stored without its clicks"
                )
                rows = rows.filter(rows["clicks"].is_valid())
            for start in range(0, len(rows), _STEP):
                if test is None:
                    compile_engine(["second_chances"])
                    test = PeekingTest(point.deal, random.getrandbits(63))
                again = _made_again(point, rows.slice(start, _STEP), findings)
                test.add([(game.layout, game.clicks) for game in again.games])
        if test:
            _report(point, test, findings)


def _made_again(point: Point, rows: pa.Table, findings: Findings) -> Remade:
    again = make_clicks(point, rows)
    findings.checked["games made again from their clicks"] += len(rows)
    for trial, why in again.impossible.items():
        findings.fail(f"game_results, {point}, trial {trial}: {why}")
    if not rows.equals(again.rows):
        for row, expected in zip(rows.to_pylist(), again.rows.to_pylist(), strict=True):
            if row["trial"] not in again.impossible:
                findings.compare(f"game_results, {point}, trial {row['trial']}", row, expected)
    return again


def _report(point: Point, test: PeekingTest, findings: Findings) -> None:
    if test.uncounted_guesses:
        findings.skip(point.id, "some guesses not tested for peeking: their positions are too large to count")
    if test.caught_after:
        findings.fail(
            f"{point}: its guesses turned out too well in its first {test.caught_after:,} games. Luck gave "
            f"it {test.lucky_wins:,.0f} wins in all {test.games:,}. A solver that cannot see the mines is "
            f"this lucky less than once in {MOST_EVIDENCE:,.0f} entries."
        )
