"""Sweeps of `logic` and of one parameter, and which of their points are compared."""

import pytest

import minesweep
from minesweep.model.point import Point
from minesweep.runs.store import Store
from runs import game_rows, summary

GAMES = "experiment=games", "board=8x8/12", "trials=300"
LOGICS = "logic=single,subset,exact"
NOTE = "For safest, logic changes only what counts as a guess"


def pairs_of(out, *columns):
    table = summary(out, "comparisons")
    return table[[f"{column}_{side}" for side in "ab" for column in columns]].values.tolist()


def test_logic_limits_naive_and_its_games_are_replayed_and_verified(succeeds, no_figures):
    printed = succeeds("run", *GAMES, "solver=naive", LOGICS, "workers=0", "out=out")
    single, subset, exact = summary("out", "games")["wins"]
    assert single < subset < exact
    assert len(summary("out", "comparisons")) == 3
    assert NOTE not in printed
    succeeds("verify", "out")
    assert succeeds("replay", "out", "--trial", "3", "logic=single")
    for row in game_rows("out").query("logic == 'single'").head(20).itertuples():
        game = minesweep.deal("8x8/12", trial=row.trial)
        guesses = sum(move.guess for move in game.play("naive", logic="single"))
        assert (game.won, guesses, (game.view >= 0).sum()) == (row.won, row.guesses, row.opened)


def test_safest_is_one_entry_whatever_its_logic(succeeds, no_report):
    printed = succeeds("run", *GAMES, "solver=safest,fast", LOGICS, "workers=0", "out=out")
    assert summary("out", "games").query("solver == 'safest'")["wins"].nunique() == 1
    assert pairs_of("out", "solver", "logic") == [["safest", "exact", "fast", "exact"]]
    assert NOTE in printed


def test_the_entry_is_the_point_with_most_games_unless_another_has_a_verdict(run):
    run(*GAMES, "solver=safest,fast")
    run(*GAMES, "solver=safest", "logic=single", "trials=9000")
    assert pairs_of("out", "logic") == [["single", "exact"]]
    run(*GAMES[:2], "solver=safest,fast", "decide=0.1")
    assert pairs_of("out", "logic") == [["exact", "exact"]]
    assert summary("out", "comparisons")["verdict"].notna().all()


def test_a_sweep_of_one_parameter_is_compared_with_its_best_value(run):
    run(*GAMES, "solver=safest,fast", "solver.fast.node_budget=1,4,1e5,2e5")
    games = summary("out", "games").set_index("point_id")
    swept = games.query("solver == 'fast'")["adjusted_win_rate"]
    best, others = swept.idxmax(), list(swept.index.drop(swept.idxmax()))
    assert best != swept.index[0]
    table = summary("out", "comparisons")
    among = table.query("solver_a == solver_b")
    assert sorted(among[["point_a", "point_b"]].values.tolist()) == sorted([best, other] for other in others)
    assert (among["adjusted_difference"] >= 0).all()
    assert sorted(table.query("solver_a == 'safest'")["point_b"]) == sorted(swept.index)


@pytest.mark.parametrize(
    ("overrides", "pairs"),
    [
        (["solver.fast.candidates=1,2", "solver.fast.fifty_fifty=0,1"], 6),
        (["solver.fast.candidates=1,2,3", "decide=0.2"], 3),
    ],
)
def test_a_grid_and_a_contest_keep_all_their_pairs(run, overrides, pairs):
    assert len(summary(run(*GAMES, "solver=fast", *overrides), "comparisons")) == pairs


def test_a_users_solver_that_was_stored_as_naive_is_still_theirs(run):
    [ours] = Store(run(*GAMES, "solver=naive", "trials=1")).points.values()
    theirs = Point("games", {**ours.columns, "solver_params": "{}"})
    assert (ours.has_own_solver, theirs.has_own_solver) == (False, True)


def test_a_game_refuses_a_logic_that_its_solver_cannot_use():
    with pytest.raises(minesweep.InputError, match="logic=single would change nothing"):
        minesweep.deal("beginner").play("fast", logic="single")
