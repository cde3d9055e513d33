"""The solver article's figures beside ours, under its stated rule and under a guaranteed opening.

Its solver deduces from one clue and from one clue inside another, then guesses the lowest exact
probability: our `safest` with `subset` logic. It does not say where the first click goes.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from minesweep.kinds.reproduction import published
from minesweep.kinds.reproduction.agreement import Agreement, Check
from minesweep.kinds.reproduction.points import best_point
from minesweep.kinds.reproduction.published import ARTICLE_GAMES
from minesweep.model.table import Row
from minesweep_engine.game.rules import Board, Convention, Deal

STATED = "safe"
_READINGS = ((STATED, "centre"), (STATED, "corner"), ("opening", "centre"))
_CLAIMS = {
    "no_guess_rate": ("no-guess rate", published.NO_GUESS_RATE),
    "mean_guesses": ("mean guesses", published.MEAN_GUESSES),
    "win_rate": ("win rate", published.WIN_RATE),
}


def checks(table: pa.Table | None) -> Iterator[Check]:
    for board in published.BOARDS:
        points = [
            point
            for convention, click in _READINGS
            if (
                point := best_point(
                    table, solver="safest", logic="subset", board=board, convention=convention, click=click
                )
            )
        ]
        for column in _CLAIMS:
            readings = [(point, _check(column, point)) for point in points]
            finding = _finding(readings)
            for _, check in readings:
                yield replace(check, note=f"{finding} {check.note}".strip())


def _check(column: str, point: Row) -> Check:
    claim, figures = _CLAIMS[column]
    trials = point["trials"]
    check = Check(
        published.SOLVER_ARTICLE,
        claim,
        f"{point['board']} {point['convention']} {point['click']}",
        figures[point["board"]],
        point[column],
        point["point_id"],
        enough_trials=trials >= ARTICLE_GAMES,
    )
    if column == "mean_guesses":
        # The article gives no spread, so its games are taken to vary as ours do.
        ours = point["mean_guesses_se"] or 0.0
        return replace(
            check, published_se=ours * math.sqrt(trials / ARTICLE_GAMES), measured_se=ours, sampled=True
        )
    check = check.as_share(ARTICLE_GAMES, trials)
    return _bounded(check, point) if column == "no_guess_rate" else check


def _bounded(check: Check, point: Row) -> Check:
    """Mark a published no-guess rate as impossible if it exceeds the chance that the first click shows 0.

    On these boards a lone number proves no cell safe, so a game without a guess begins with a zero.
    """
    board = Board(point["rows"], point["cols"], point["mines"])
    deal = Deal(board, Convention(point["convention"]), (point["click_row"], point["click_col"]))
    ceiling = float(deal.p_zero)
    if not check.exceeds(ceiling, ARTICLE_GAMES):
        return check
    note = f"It needs a first zero, which the {point['click']} shows on only {ceiling:.1%} of boards."
    return replace(check, impossible=True, note=note)


def _finding(readings: list[tuple[Row, Check]]) -> str:
    """Return a note on whether a figure was reproduced under the article's stated first-click rule.

    `readings` has a check for each rule and click under which the figure was measured. Return "" if the
    stated rule was not measured, or had too few trials.
    """
    stated = [check.verdict for point, check in readings if point["convention"] == STATED]
    fits = " or ".join(
        f"{point['convention']} {point['click']}"
        for point, check in readings
        if check.verdict == Agreement.AGREES
    )
    if Agreement.AGREES in stated:
        return f"Reproduced under the stated rule, a safe first click. It fits {fits}."
    if not stated or Agreement.TOO_FEW_TRIALS in stated:
        return ""
    instead = f"It fits {fits} instead." if fits else "It fits no setting in this run."
    return f"Not reproduced under the stated rule, a safe first click. {instead}"
