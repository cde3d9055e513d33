"""`minesweep review` against the exact gap, which `trials=all` gives on small boards."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import minesweep
from minesweep.analysis import pricing

pytestmark = pytest.mark.usefixtures("in_tmp", "no_figures")

RUN = ("run", "experiment=games", "workers=0", "out=run")
SOLVERS = """
import numpy as np

class Hasty:
    "Takes the first cell that is not surely a mine, though another may be safe."
    def choose(self, position):
        return np.argwhere(position.probabilities() < 1)[0]

class Erring(Hasty):
    def choose(self, position):
        return (99, 99) if (position.view == 2).sum() == 2 else super().choose(position)
"""


@pytest.fixture(autouse=True)
def solvers(in_tmp):
    Path("mine.py").write_text(SOLVERS)


def regrets(succeeds, *arguments):
    rows = pd.DataFrame(json.loads(succeeds("review", "run", "workers=0", "--json", *arguments)))
    by_stage = rows[rows["stage"] != "all"].groupby("point_id")["regret"].sum()
    whole = rows[rows["stage"] == "all"].set_index("point_id")
    assert np.allclose(by_stage[whole.index], whole["regret"])
    return whole


@pytest.mark.parametrize(("convention", "rollouts"), [("safe", 1000), ("relocate", 8)])
def test_over_every_layout_the_regret_is_the_exact_gap(succeeds, convention, rollouts):
    """Under `relocate` the layouts are drawn, however few they are."""
    succeeds(
        *RUN,
        "board=4x3/3",
        f"convention={convention}",
        "trials=all",
        "solver=fast,safest,mine:Hasty,mine:Erring",
    )
    Path("mine.py").unlink()
    games = minesweep.load("run", "games").set_index("solver")
    gaps = games["win_rate"]["fast"] - games["win_rate"]
    found = regrets(succeeds, "--rollouts", rollouts).set_index("solver")
    assert games["errors"].max() > 0
    assert (gaps[["mine:Hasty", "mine:Erring"]] > 0.05).all()
    assert ((found["regret"] - gaps).abs() <= 4 * found["regret_se"] + 1e-9).all()
    assert found["regret_se"].max() <= (0 if convention == "safe" else 0.02)
    succeeds("verify", "run", "--sample", 100)


@pytest.mark.parametrize("solver", ["safest", "mine:Hasty", "mine:Erring"])
def test_its_interval_covers_the_exact_gap(succeeds, no_report, solver):
    ours, theirs = (minesweep.evaluate(name, "4x4/3", "all")["win_rate"] for name in ("fast", solver))
    succeeds(*RUN, "board=4x4/3", f"solver={solver}", "seed=range(25)", "trials=30")
    found = regrets(succeeds, "--rollouts", 16)
    assert ((found["regret_low"] <= ours - theirs) & (ours - theirs <= found["regret_high"])).sum() >= 21
    assert abs(found["regret"].mean() - (ours - theirs)) < 3.5 * found["regret"].sem()


def test_any_number_of_workers_and_a_top_up_give_the_same_rows(succeeds, no_report):
    for out in ("one", "two"):
        succeeds(*RUN[:-1], "board=beginner", "solver=safest,mine:Hasty", "trials=60", f"out={out}")
    succeeds("review", "one", "workers=0", "--games", 25, "--rollouts", 16)
    succeeds("review", "one", "workers=0", "--rollouts", 16)
    succeeds("review", "two", "workers=2", "--rollouts", 16)
    succeeds("publish", "two", "--to", "dataset")
    succeeds("merge", "dataset", "--to", "back")
    for table in ("regret", "guess_costs", "costliest_guesses"):
        one, *others = (
            minesweep.load(out, table).drop(columns="cpu_seconds", errors="ignore")
            for out in ("one", "two", "back")
        )
        for other in others:
            pd.testing.assert_frame_equal(one, other)


def test_the_costliest_guesses_come_with_commands_that_show_them(succeeds, no_report):
    succeeds(*RUN, "board=6x5/6", "solver=mine:Hasty", "trials=30")
    commands = [
        line for line in succeeds("review", "run", "workers=0").splitlines() if "minesweep replay" in line
    ]
    worst = minesweep.load("run", "costliest_guesses").iloc[0]
    replay = json.loads(succeeds(*shlex.split(commands[0])[1:], "--json"))
    move = replay["moves"][worst["move"]]
    assert (replay["trial"], move["cell"]) == (worst["trial"], list(worst["cell"]))
    assert move["cost"] == pytest.approx(worst["cost"], abs=4 * (worst["cost_se"] + move["cost_se"]) + 1e-9)


def test_a_position_too_wide_to_draw_from_is_counted_and_named(cli, succeeds, no_report, monkeypatch):
    succeeds(*RUN, "board=6x5/6", "solver=mine:Hasty", "trials=10")
    judged = pricing.critique_of
    monkeypatch.setattr(
        pricing, "critique_of", lambda at, *rest: judged(at._replace(exact=at.move > 1), *rest)
    )
    status, _, err = cli("review", "run", "workers=0")
    unpriced = minesweep.load("run", "guess_costs")["cost"].isna().sum()
    assert minesweep.load("run", "regret")["unpriced"][0] == unpriced > 0
    assert (status, f"{unpriced} positions too wide" in err) == (0, True)


def test_evaluate_gives_the_row_of_a_run_and_leaves_no_folder(no_report):
    row = minesweep.evaluate("fast", "beginner", 300, seed=4, effort=2)
    assert not Path("outputs").exists()
    run = minesweep.run(*RUN[1:], board="beginner", solver={"fast": {"effort": 2}}, trials=300, seed=4)
    pd.testing.assert_series_equal(
        *(each.drop("cpu_seconds") for each in (row, run.tables["games"].iloc[0])), check_names=False
    )
    with pytest.raises(minesweep.InputError, match="one point"):
        minesweep.evaluate(["fast", "best"])
