"""Summaries against per-game rows, brute force and reference values."""

import json
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

import minesweep
from minesweep.base.csv_text import write_csv
from minesweep.kinds.games import comparisons, outcomes, pairing
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.play.games import play_games
from minesweep_engine.solvers.registry import Solver
from runs import assert_same_results, game_rows, summary

DATA = Path(__file__).parents[1] / "data"
CONTEST = "experiment=games", "board=6x6/6", "solver=naive,best", "logic=single,exact"


def test_rows_are_the_engines_games_and_the_summary_follows_from_them(run, small_shards):
    small_shards(37)
    out = run("experiment=games", "board=9x7/12", "click=r1c2", "seed=3", "trials=500")
    rows, [row] = game_rows(out), summary(out, "games").itertuples()
    games = play_games(Deal(Board(7, 9, 12), Convention.SAFE, (1, 2), 3), Solver("safest"), 0, 500)
    assert rows.trial.tolist() == list(range(500))
    np.testing.assert_allclose(rows[list(games._fields)].to_numpy(float).T, games, rtol=0, atol=1e-12)
    assert rows.error.isna().all()
    labels = rows[["point_id", "board", "click_col", "solver"]].drop_duplicates()
    assert labels.values.tolist() == [[row.point_id, "9x7/12", 2, "safest"]]
    assert (row.trials, row.wins, row.win_rate) == (500, rows.won.sum(), rows.won.mean())
    interval = stats.binomtest(row.wins, 500).proportion_ci(method="wilson")
    assert (row.win_rate_low, row.win_rate_high) == pytest.approx(interval)
    assert row.win_rate_se == pytest.approx(stats.sem(rows.won, ddof=0))
    assert row.no_guess_rate == (rows.won & (rows.guesses == 0)).mean()
    assert (row.mean_guesses, row.mean_guesses_se) == pytest.approx((rows.guesses.mean(), rows.guesses.sem()))


def test_first_clicks_agree_with_the_reference_and_with_their_histogram(run):
    out = run("experiment=first_click", "trials=2e4")
    ours = summary(out, "first_click")
    both = ours.merge(
        pd.read_csv(DATA / "openings.csv"), on=["board", "convention", "click"], suffixes=("", "_ref")
    )
    assert len(both) == 18
    for name in ("mean_opened", "p_zero", "p_open_20"):
        assert ((both[name] - both[f"{name}_ref"]).abs() <= 4 * both[f"{name}_se"]).all()
    row = ours.iloc[-1]
    sizes = summary(out, "opening_sizes").query("point_id == @row.point_id")
    opened = sizes.opened.repeat(sizes["count"])
    assert (len(opened), opened.mean(), opened.sem()) == pytest.approx(
        (2e4, row.mean_opened, row.mean_opened_se)
    )
    assert (opened >= 20).mean() == row.p_open_20


def test_every_layout_once_gives_exact_fractions(run):
    out = run("experiment=click_map", "board=3x1/1", "convention=unprotected", "trials=all")
    clicks, games = summary(out, "first_click"), summary(out, "games")
    # From an end: the mine is under the click, beside it (a 1), or at the far end (a 0 opens both).
    assert clicks.click.tolist() == ["corner", "edge", "r0c2"]
    assert clicks.mean_opened_fraction.tolist() == ["1/1", "2/3", "1/1"]
    assert clicks.p_zero_fraction.tolist() == clicks.p_zero_exact_fraction.tolist() == ["1/3", "0/1", "1/3"]
    assert games.win_rate_fraction.tolist() == ["2/3", "1/3", "2/3"]
    assert (games.win_rate_low == games.win_rate_high).all()
    assert games.seed.isna().all()
    assert set(games.sampling) == {"exhaustive"}


def test_the_fifty_fifty_count_is_brute_forces_and_null_past_the_limit(run, small_shards):
    small_shards(50)
    sweep = "experiment=fifty_fifty", "unknown=7,9", "mines=4"
    counted, skipped = summary(run(*sweep, "exhaustive_limit=210"), "fifty_fifty").itertuples()
    fitting = [set(cells) for cells in combinations(range(10), 4) if {0, 1, 2} & set(cells) in ({1}, {0, 2})]
    middle = Fraction(sum(1 in cells for cells in fitting), len(fitting))
    assert counted.exhaustive_fraction == counted.p_middle_fraction == str(middle)
    assert (counted.placements_counted, counted.placements_consistent) == (210, len(fitting))
    assert skipped.p_middle_fraction == "7/10"
    assert pd.isna(skipped.exhaustive_fraction)
    assert pd.isna(skipped.placements_counted)
    assert summary(run(*sweep), "fifty_fifty").exhaustive_fraction[1] == "7/10"


def test_comparisons_pair_the_boards_that_both_played(run, small_shards, monkeypatch):
    monkeypatch.setattr(outcomes, "_CHUNK_TRIALS", 50)
    run(*CONTEST, "trials=300")
    small_shards(43)
    out = run(*CONTEST, "solver=safest", "logic=exact", "solver.safest.node_budget=1", "trials=211")
    table, won = (
        summary(out, "comparisons"),
        game_rows(out).pivot(index="trial", columns="point_id", values="won"),
    )
    assert sorted(table.trials) == [211] * 3 + [300] * 3
    assert (table.only_a + table.only_b).max() > 0
    for row in table.itertuples():
        pair = won[[row.point_a, row.point_b]].dropna().astype(int)
        gain = pair[row.point_a] - pair[row.point_b]
        assert (row.trials, row.only_a, row.only_b) == (len(gain), (gain > 0).sum(), (gain < 0).sum())
        assert (row.win_rate_a, row.win_rate_b) == pytest.approx(pair.mean().tolist())
        assert (row.difference, row.difference_se) == pytest.approx((gain.mean(), gain.sem()))
        assert row.difference_low < row.difference < row.difference_high
        expected = stats.binomtest(row.only_a, row.only_a + row.only_b).pvalue if gain.any() else 1
        assert row.p_value == pytest.approx(expected)


def test_solvers_that_play_alike_differ_by_exactly_zero(cli, no_report):
    sweep = "experiment=games", "board=beginner", "solver.safest.node_budget=90000,100000", "trials=200"
    _, printed, _ = cli("run", *sweep, "workers=0", "out=out")
    [row] = summary("out", "comparisons").itertuples()
    assert (row.difference, row.difference_se, row.p_value) == (0, 0, 1)
    assert [json.loads(params)["node_budget"] for params in (row.solver_params_a, row.solver_params_b)] == [
        9e4,
        1e5,
    ]
    assert "safest node_budget=90000  safest node_budget=100000" in printed


def test_a_crowd_of_settings_is_compared_with_its_leader(run, monkeypatch):
    monkeypatch.setattr(pairing, "MOST_FOR_ALL_PAIRS", 2)
    table = summary(run(*CONTEST, "trials=300"), "comparisons")
    assert (len(table), table.point_a.nunique()) == (2, 1)
    assert (table.difference >= 0).all()


def test_without_rows_the_summaries_and_comparisons_are_the_same(run, small_shards):
    with_rows = run(*CONTEST, "trials=300", "out=with")
    small_shards(61)
    run(*CONTEST, "solver=naive", "trials=300", "keep_rows=false")
    out = run(*CONTEST, "trials=300", "keep_rows=false")
    assert not (out / "trials").exists()
    for name in ("games", "comparisons"):
        tables = (
            summary(each, name).drop(columns="cpu_seconds", errors="ignore") for each in (out, with_rows)
        )
        pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_precision_stops_each_point_at_its_own_count_however_it_is_cut(run, small_shards):
    sweep = "experiment=density", "board=6x6", "density=3%,20%", "convention=safe", "trials=1e6"
    sweep += "parts.wins.precision=0.03", "parts.openings.precision=0.3"
    out = run(*sweep)
    games, clicks = summary(out, "games"), summary(out, "first_click")
    assert games.trials[0] < games.trials[1] < 1300
    assert ((games.win_rate_high - games.win_rate_low) / 2 < 0.03).all()
    assert (1.959 * clicks.mean_opened_se < 0.3).all()
    assert clicks.trials.between(1000, 10_000).all()
    small_shards(170)
    assert_same_results(out, run(*sweep, "out=cut"))


def test_a_cap_before_the_precision_is_said(cli, no_report):
    status, _, err = cli("run", "experiment=games", "precision=0.001", "trials=150", "workers=0", "out=out")
    assert (status, summary("out", "games").trials.tolist()) == (0, [150] * 3)
    assert "3 points reached the cap" in err


def test_csv_holds_the_same_table_and_no_formula(run, tmp_path):
    out = run(*CONTEST, "trials=50")
    columns = ["point_id", "board", "solver_params", "wins", "win_rate_low"]
    from_csv = pd.read_csv(out / "summary" / "games.csv", dtype={"point_id": str})
    pd.testing.assert_frame_equal(from_csv[columns], summary(out, "games")[columns])
    with (tmp_path / "text.csv").open("wb") as file:
        write_csv(pa.table({"text": ["=1+1", "@x", "-cmd", "-1/3", 'a,"b"\nc']}), file)
    assert pd.read_csv(tmp_path / "text.csv").text.tolist() == ["'=1+1", "'@x", "'-cmd", "-1/3", 'a,"b"\nc']


def test_the_default_command_prints_its_findings_on_one_screen_and_where_the_rest_is(cli):
    status, out, err = cli("run", "trials=100", "exhaustive_limit=2000", "workers=0")
    assert status == 0
    assert all(words in out for words in ("Every figure is reproduced", "papers/summary", "report.html"))
    assert len(out.splitlines()) <= 24
    assert "games: 100%" in err
    assert "100%," not in out


def test_another_experiment_prints_its_tables(cli, no_report):
    _, out, _ = cli("run", "experiment=fifty_fifty", "unknown=12", "mines=4", "workers=0")
    assert all(words in out for words in ("fifty_fifty", "10/13"))
    assert "reproduc" not in out  # its experiment did not ask for that block


def test_the_python_function_gives_the_tables(no_report):
    result = minesweep.run("experiment=games", "board=beginner", "trials=20", "workers=0")
    assert result.path == Path("outputs/games")
    assert result.tables["games"].trials.tolist() == [20]
    with pytest.raises(minesweep.InputError, match="trials=-1"):
        minesweep.run("trials=-1")


def test_a_p_value_that_underflows_is_not_shown_as_zero(cli, no_report, monkeypatch):
    of_a_long_run = comparisons.paired_p_value(20_000, 40_000)
    assert of_a_long_run == 0
    monkeypatch.setattr(comparisons, "paired_p_value", lambda *counts: of_a_long_run)
    _, out, _ = cli("run", "experiment=games", "board=4x4/3", "solver=naive,safest", "trials=5", "workers=0")
    assert "< 0.0001" in out


def test_precision_does_not_stop_on_a_rare_event_that_has_not_come_up(run):
    sweep = ("experiment=first_click", "board=9x9/45", "convention=safe", "click=centre", "precision=0.01")
    (row,) = summary(run(*sweep), "first_click").itertuples()
    assert row.mean_opened > 1
    assert row.mean_opened_se > 0


@pytest.mark.parametrize("board", ["9x9/1", "9x9/45"])
def test_an_adjusted_rate_and_its_interval_stay_between_0_and_1(run, board):
    games = summary(run("experiment=games", f"board={board}", "seed=range(30)", "trials=5"), "games")
    rates = games[[f"adjusted_win_rate{end}" for end in ("_low", "", "_high")]].to_numpy()
    assert ((rates >= 0) & (rates <= 1)).all()
