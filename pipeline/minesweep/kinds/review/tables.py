"""The tables of a review, which compares a solver's guesses with the moves of a reference solver."""

import pyarrow as pa

from minesweep.analysis.mistakes import Mistake
from minesweep.analysis.pricing import STAGES
from minesweep.model.table import CPU_SECONDS, FLOAT, INT, PLAYED, TEXT, TRIAL, Column, Table
from minesweep.present import fields
from minesweep.present.sheet import Display

ALL_STAGES = "all"

REVIEWED = (
    Column("point_id", TEXT, "The `point_id` of the reviewed games, as in `games` and `game_results`."),
    *PLAYED[1:],
    Column(
        "review_id", TEXT, "Tells apart the reviews of one point: a hash of it and the next four columns."
    ),
    Column("against", TEXT, "The reference: the built-in solver that plays on after either move."),
    Column("against_version", TEXT, "The reference's version."),
    Column("rollouts", INT, "Layouts drawn for each guess. Where fewer fit, each is played once."),
    Column("first_trial", INT, "The first game reviewed. Earlier ones were stored without their clicks."),
)
POINT_FIELDS = (
    *fields.DEAL,
    fields.SOLVER,
    fields.custom("against", lambda row: f"against {row['against']}@{row['against_version']}", False, True),
    fields.custom("rollouts", lambda row: f"{row['rollouts']:,} rollouts", False, True),
)

_CELL = pa.list_(pa.int32())
_STAGES = ", ".join(f"`{name}` (under {share:.0%})" for name, share in list(STAGES.items())[:-1])
_MISTAKE = Column(
    "mistake",
    TEXT,
    f"`{Mistake.MISSED_SINGLE}`, `{Mistake.MISSED_SUBSET}` or `{Mistake.MISSED_EXACT}`: that logic, and no "
    f"weaker one, proved a cell safe. `{Mistake.RISKIER}`: a guess was needed, and its risk was higher "
    f"than the reference's. `{Mistake.LESS_USEFUL}`: it was no higher. `{Mistake.ERROR}`: an error ended "
    "the game.",
    added_later=True,
)
_GUESS = (
    TRIAL,
    Column("move", INT, "The click's number in its game; the first click is move 0."),
    Column("stage", TEXT, f"By the share of safe cells open: {_STAGES} or `endgame`."),
    _MISTAKE,
    Column("cell", _CELL, "The solver's click, as [row, col]; null where it ended the game with an error."),
    Column("risk", FLOAT, "That cell's chance of a mine."),
    Column("reference_cell", _CELL, "The reference's click in the same view."),
    Column("reference_risk", FLOAT, "That cell's chance of a mine."),
)
_VIEW = Column("view", TEXT, "The board before the click, as in `positions`.", added_later=True)
_REGRET = (
    Column("games", INT, "Games reviewed."),
    Column("guesses", INT, "Guesses and errors in them where the reference would have clicked elsewhere."),
    Column("unpriced", INT, "Guesses in a position too wide to draw layouts from. `regret` leaves them out."),
    Column("regret", FLOAT, "The mean over games of their summed `cost`: the win rate that they gave up."),
    Column("regret_se", FLOAT, "The standard error of `regret`."),
    Column("regret_low", FLOAT, "The low end of its 95% interval."),
    Column("regret_high", FLOAT, "The high end of that interval."),
)


def _display(title: str, column: str) -> Display:
    shown = (
        fields.words(column, column),
        fields.number("games", "games"),
        fields.number("guesses that differ", "guesses"),
        fields.count_if_any("too wide to price", "unpriced"),
        fields.rate("regret", "regret", "+.2f"),
    )
    note = "Regret is the win rate given up, in percentage points, with 95% intervals."
    return Display(title, (*POINT_FIELDS, *shown), note, headline=True)


MISTAKES = Table(
    "mistakes",
    "What each kind of mistake costs a solver: one row per review and kind. They add up to its regret.",
    (*REVIEWED, _MISTAKE, *_REGRET),
    _display("Regret by mistake", "mistake"),
    keys=("review_id", "mistake"),
)

REGRET = Table(
    "regret",
    "A reference solver's win rate less a solver's, from what its guesses cost: a row per review and stage.",
    (*REVIEWED, Column("stage", TEXT, f"That of `guess_costs`, or `{ALL_STAGES}`."), *_REGRET, CPU_SECONDS),
    _display("Regret by stage", "stage"),
    keys=("review_id", "stage"),
)

COSTLIEST = Table(
    "costliest_guesses",
    "The ten guesses that cost most in each review, and an example of each other kind of mistake.",
    (
        *REVIEWED,
        *_GUESS,
        Column("cost", FLOAT, "`fresh_cost` if it has one, so that being picked did not inflate it."),
        Column("cost_se", FLOAT, "Its standard error."),
        _VIEW,
    ),
    keys=("review_id", "trial", "move"),
)

GUESS_COSTS = Table(
    "guess_costs",
    "One guess or error of a reviewed game, where the reference would have clicked elsewhere.",
    (
        *REVIEWED,
        *_GUESS,
        Column(
            "cost",
            FLOAT,
            "The chance of winning that it gave up; null if the position is too wide to draw from.",
        ),
        Column("cost_se", FLOAT, "The standard error of `cost`; 0 if every layout was played."),
        Column("fresh_cost", FLOAT, "For a clearly costly guess: `cost` again, on other layouts."),
        Column("fresh_cost_se", FLOAT, "Its standard error."),
        _VIEW,
    ),
    keys=("review_id", "trial", "move"),
)
