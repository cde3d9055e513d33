from fractions import Fraction
from pathlib import Path

import pytest

from minesweep.runs.store import Store

OPTIMAL = "experiment=optimal"


@pytest.mark.parametrize("convention", ["safe", "relocate"])
def test_every_click_has_the_row_that_it_has_alone(run, convention):
    sweep = OPTIMAL, "board=4x3/3", f"convention={convention}"
    together = run(*sweep, "click=all")["optimal"]
    alone = run(*sweep, f"click={','.join(together['click'])}", out="alone")["optimal"]
    assert together.drop(columns="cpu_seconds").equals(alone.drop(columns="cpu_seconds"))
    searched = sum(bool(totals.trials) for totals in Store("run").totals.values())
    assert (len(together), searched) == (12, 4 if convention == "safe" else 12)


def test_boards_with_nothing_to_decide(run):
    table = run(OPTIMAL, "board=2x2/0,2x2/3,2x2/4", "convention=unprotected")["optimal"]
    assert table["win_rate_fraction"].tolist() == ["1/1", "1/4", "0/1"]


def test_a_search_past_its_budget_is_null(run, succeeds):
    table = run(OPTIMAL, "board=4x4/4", "budget=5000,1e9")["optimal"].set_index("budget")
    assert table.loc[5000, ["wins", "win_rate", "win_rate_fraction"]].isna().all()
    assert table.loc[10**9, "wins"] == 949
    assert "raise budget" in succeeds("run", OPTIMAL, "board=4x4/4", "budget=5000", "out=run")


@pytest.mark.parametrize(("board", "limit"), [("beginner", "at most 64"), ("8x8/10", "at most 15,000,000")])
def test_a_board_past_the_limits_is_refused(cli, board, limit):
    status, _, err = cli("run", OPTIMAL, f"board={board}", "--dry-run")
    assert status == 2
    assert limit in err


def test_the_shortfall_is_of_solvers_that_played_every_layout(run, succeeds):
    run(OPTIMAL, "board=4x4/4")
    games = "experiment=games", "board=4x4/4", "solver=safest"
    run(*games, "trials=1365")
    tables = run(*games, "trials=all", "click=corner,r3c3,edge")
    played = tables["games"].query("sampling == 'exhaustive' and click != 'edge'")
    short = tables["shortfall"]
    assert short["point_games"].tolist() == played["point_id"].tolist()
    assert [*map(Fraction, short["shortfall_fraction"])] == [
        Fraction(949 - won, 1365) for won in played["wins"]
    ]
    assert (short["shortfall"] > 0).all()
    succeeds("publish", "run", "--to", "dataset")
    succeeds("verify", "dataset")
    assert Path("dataset/data/shortfall").exists()


def test_verify_leaves_out_searches_that_would_take_long(run, succeeds, monkeypatch):
    run(OPTIMAL, "board=3x3/2", "click=corner,edge,centre", "convention=opening", "mines=0")
    monkeypatch.setattr("minesweep.kinds.optimal.kind._SECONDS_PER_LAYOUT", 10)
    out = " " + " ".join(succeeds("verify", "run").split())
    assert " 1 trials of optimal recounted" in out
    assert "Not fully checked: 2 points" in out
    assert " 3 trials of optimal recounted" in " " + " ".join(
        succeeds("verify", "run", "--sample", "all").split()
    )
