"""Luck-adjusted rates and the table of losses, from the rows to the summaries."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import minesweep
from minesweep.base.blocks import BlockSums, encode_blocks, paired_blocks
from minesweep.kinds.games.adjusted import adjusted_rate
from minesweep.model.sample import Sample
from minesweep_engine.game.rules import LUCK_STEPS
from runs import assert_same_results, game_rows, summary

PAIR = "experiment=games", "board=6x5/5", "solver=safest,fast"
KEPT = Path(__file__).parents[1] / "data" / "format_1"
BLIND = """
import numpy as np
class Blind:
    def choose(self, position):
        return position.rng.permutation(np.argwhere(position.view < 0))[0]
"""


def scores_by_solver(out):
    rows = game_rows(out)
    return rows.assign(score=rows["won"] - rows["luck"]).pivot(index="trial", columns="solver")["score"]


@pytest.mark.parametrize(("trials", "slack"), [(700, 1e-9), (23_457, 0.05)])
def test_the_summaries_are_what_the_rows_give(run, trials, slack):
    out = run(*PAIR, f"trials={trials}")
    scores, games = scores_by_solver(out), summary(out, "games").set_index("solver")
    for solver, game in games.iterrows():
        assert game["adjusted_win_rate"] == pytest.approx(scores[solver].mean())
        assert game["adjusted_win_rate_se"] == pytest.approx(scores[solver].sem())
        assert game["adjusted_win_rate_low"] < game["adjusted_win_rate"] < game["adjusted_win_rate_high"]
    pair, differences = summary(out, "comparisons").iloc[0], scores["safest"] - scores["fast"]
    assert pair["adjusted_difference"] == pytest.approx(differences.mean())
    assert pair["adjusted_difference_se"] == pytest.approx(differences.sem(), rel=slack)
    assert pair["adjusted_difference_se"] < 0.8 * pair["difference_se"]


def test_neither_rows_nor_shards_nor_top_ups_change_them(run, small_shards):
    whole = run(*PAIR, "trials=12345", "keep_rows=false", "out=whole")
    small_shards(1777)
    run(*PAIR, "trials=10003", "keep_rows=false")
    assert_same_results(run(*PAIR, "trials=12345", "keep_rows=false"), whole)
    kept = run(*PAIR, "trials=12345", "out=kept")
    pd.testing.assert_frame_equal(summary(kept, "comparisons"), summary(whole, "comparisons"))


def test_a_pair_is_adjusted_on_the_trials_that_both_played(run):
    run(*PAIR, "trials=300")
    out = run(*PAIR, "solver=safest", "trials=900")
    scores = scores_by_solver(out).dropna()
    expected = (scores["safest"] - scores["fast"]).mean()
    assert summary(out, "comparisons")["adjusted_difference"].item() == pytest.approx(expected)


def test_a_block_that_one_side_has_more_of_is_left_out():
    a, b = BlockSums(), BlockSums()
    a.add(9_998, 10_025, encode_blocks(9_998, np.full(27, 3.0 * LUCK_STEPS)))
    b.add(0, 10_030, encode_blocks(0, np.full(10_030, 1.0 * LUCK_STEPS)))
    differences, sizes = paired_blocks(a, b)
    assert (differences.tolist(), sizes.tolist()) == ([2, 2, 20, 20], [1, 1, 10, 10])


def test_over_every_layout_any_solvers_luck_sums_to_zero(run):
    Path("first.py").write_text(BLIND.replace("position.rng.permutation", ""))
    out = run("experiment=games", "board=3x4/3", "solver=safest,first:Blind", "trials=all")
    luck, games = game_rows(out).groupby("solver")["luck"], summary(out, "games")
    assert luck.sum().abs().max() < 1e-11 < 0.1 < luck.std().min()
    assert games["adjusted_win_rate_low"].tolist() == games["win_rate"].tolist()


def test_intervals_cover_for_a_solver_that_guesses_blindly(run):
    Path("blind.py").write_text(BLIND)
    rows = game_rows(run("experiment=games", "board=5x4/3", "solver=blind:Blind", "trials=2000"))
    steps = ((rows["won"] - rows["luck"]) * LUCK_STEPS).to_numpy(int)
    assert rows["won"].mean() < 0.2
    assert abs(rows["luck"].mean()) < 4 * rows["luck"].sem()
    for trials in (10, 100, 1000):
        covered = 0
        for drawn in np.random.default_rng(trials).choice(steps, (2000, trials)):
            tally = {"adjusted": int(drawn.sum()), "adjusted_squared": int(drawn @ drawn)}
            row = adjusted_rate(Sample(trials, random=True, exact=False), tally)
            covered += (
                row["adjusted_win_rate_low"] <= steps.mean() / LUCK_STEPS <= row["adjusted_win_rate_high"]
            )
        assert covered / 2000 > 0.935  # three standard errors below 95%


def test_losses_are_the_lost_rows_by_stage_and_cause(run):
    out = run("experiment=games", "board=6x5/5", "convention=unprotected", "trials=3000")
    lost = game_rows(out).query("not won")
    names = ["under 10%", "10% to 20%", "20% to 30%", "30% to 50%", "50%", "over 50%"]
    cause = pd.cut(lost["last_risk"], [0, 0.1, 0.2, 0.3, 0.5, 0.500001, 1], right=False, labels=names)
    expected = lost.groupby([lost["opened"] * 10 // 25, cause.astype(object).fillna("first click")]).size()
    losses = summary(out, "losses")
    assert losses.set_index(["stage", "cause"])["losses"].to_dict() == expected.to_dict()
    assert losses["loss_rate"].sum() == pytest.approx(len(lost) / 3000)


def test_games_stored_without_luck_leave_the_summaries_null(run, cli, no_figures):
    shutil.copytree(KEPT, "out")
    run("experiment=games", "board=6x5/5", "solver=safest", "trials=90")
    run("experiment=games", "board=6x5/5", "solver=safest", "logic=subset", "trials=90")
    rows = minesweep.load("out", "game_results").query("solver == 'safest' and logic == 'exact'")
    assert rows["luck"].notna().tolist() == [False] * 60 + [True] * 30
    games = summary("out", "games")
    (new,) = games.dropna(subset="adjusted_win_rate").itertuples()
    assert new.logic == "subset"
    assert set(summary("out", "losses")["point_id"]) == {new.point_id}
    assert summary("out", "comparisons")["adjusted_difference"].isna().all()
    assert cli("publish", "out", "--to", "dataset")[0] == 0
    assert [cli("verify", source)[0] for source in ("out", "dataset")] == [0, 0]
