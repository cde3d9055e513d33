"""The search for the density at which a rate crosses a level."""

import shutil
from math import log, sqrt
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

import minesweep
from minesweep.kinds.crossings.curve import SURVEY_TRIALS, Curve, RateAtCount, survey
from minesweep.present.results import Results
from minesweep.runs.report import plots
from minesweep.runs.store import Store
from minesweep.runs.store.writer import Writer
from runs import assert_same_results, summary

SEARCH = "experiment=games", "board=5x4", "crossing=0.5", "precision=0.01"
MEASURES = """
def shape(game):
    mines = int(game.mines)
    return {"step": mines > 11, "Hump": 8 < mines < 20, "never": False, "third": mines / 3, "at_level": 0.5}
"""


def too_few(covered, searches):
    """Whether a 95% interval would cover so seldom less than once in a thousand tries."""
    return binom.cdf(covered, searches, 0.95) < 0.001


def test_the_interval_covers_the_exact_crossing(run):
    exact = summary(
        run("experiment=games", "board=4x4", "mines=range(1,8)", "trials=all", "out=all"), "games"
    )
    rates = "crossing_of=win_rate,no_guess_rate"
    out = run(*SEARCH, "board=4x4", rates, "seed=range(30)", "keep_rows=false")
    found = summary(out, "crossings")
    truth = found["rate"].map(lambda rate: np.interp(-0.5, -exact[rate], exact["density"]))
    assert len(found) == 60
    assert not too_few(truth.between(found["density_low"], found["density_high"]).sum(), 60)
    assert (found["density_high"] - found["density_low"]).max() <= 0.02


@pytest.mark.parametrize(("level", "precision"), [(0.5, 0.001), (0.1, 0.002)])
def test_it_covers_on_a_large_board_too_and_plays_near_the_crossing(level, precision):
    """No count is exact there, so coins stand in for games, at rates that fall as those of 64x64 do."""
    rng, cells, covered, near = np.random.default_rng(0), 4096, 0, []
    crossing = 680 * (log(level) / log(0.5)) ** (1 / 7)
    for _ in range(100):
        trials, wins, wanted = {}, {}, dict.fromkeys(survey(cells // 2), SURVEY_TRIALS)
        while wanted:
            for mines, more in wanted.items():
                trials[mines] = trials.get(mines, 0) + more
                wins[mines] = wins.get(mines, 0) + rng.binomial(more, 0.5 ** ((mines / 680) ** 7))
            rates = ((mines, count, wins[mines] / count) for mines, count in trials.items())
            readings = [RateAtCount(m, n, p, max(sqrt(p * (1 - p) / n), 1 / n)) for m, n, p in rates]
            curve = Curve(readings, survey(cells // 2), level, is_rate=True)
            wanted = curve.wanted(precision * cells)
        _, (low, high) = curve.crossing()
        covered += low <= crossing <= high
        near.append(
            sum(n for m, n in trials.items() if abs(m - crossing) < 0.02 * cells) / sum(trials.values())
        )
    assert not too_few(covered, 100)
    assert np.mean(near) > 0.5


def test_a_measure_gets_a_number_only_where_it_crosses_once(run):
    Path("mine.py").write_text(MEASURES)
    measure = "experiment=measure", "measure=mine:shape", "board=6x5", "crossing=0.5", "keep_rows=false"
    out = run(*measure, "crossing_of=step,Hump,never,at_level", "trials=400")
    rows = summary(out, "crossings").set_index("rate")
    assert rows.loc["step", "density"] == pytest.approx(11.5 / 30)
    assert rows["density"].notna().tolist() == (rows.index == "step").tolist() == rows["note"].isna().tolist()
    assert rows.loc["Hump", "note"].startswith("It crosses the level more than once: between 26.7% and")
    assert rows.loc["never", "note"] == "It stays below the level from 3.33% to 86.7% mines."
    assert "too near the level" in rows.loc["at_level", "note"]

    [row] = summary(
        run(*measure, "crossing=4.1", "crossing_of=third", "trials=99", "out=b"), "crossings"
    ).itertuples()
    assert row.density == pytest.approx(12.3 / 30)
    with pytest.raises(minesweep.InputError, match=r"crossing_of=win_rate: the measure returns .*step"):
        run(*measure, "out=b")


def test_a_search_that_is_killed_in_any_round_resumes_to_the_same_rows(run, small_shards, monkeypatch):
    straight, commit, copies = run(*SEARCH, "out=straight"), Writer.commit, []

    def commit_then_copy(writer, *machines):
        commit(writer, *machines)
        copies.append(shutil.copytree("out", f"killed{len(copies)}"))

    small_shards(400)
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "commit", commit_then_copy)
        assert_same_results(run(*SEARCH), straight)
    small_shards(10**6)
    assert len(copies) > 12
    assert (
        len({frozenset((at, each.trials) for at, each in Store(copy).requests.items()) for copy in copies})
        > 2
    )
    for killed in copies[3::4]:
        assert_same_results(run(*SEARCH, f"out={killed}"), straight)


def test_a_finished_search_plays_nothing_and_a_finer_one_goes_on(run, computed):
    [coarse] = summary(run(*SEARCH), "crossings").itertuples()
    first = computed.copy()
    run(*SEARCH)
    assert computed == first
    [fine] = summary(run(*SEARCH, "precision=0.003"), "crossings").itertuples()
    assert fine.density_high - fine.density_low <= 0.006 < coarse.density_high - coarse.density_low
    assert fine.trials == len(computed) == len(set(computed))


def test_the_cap_stops_a_search_and_the_run_says_so(cli, no_report):
    status, out, err = cli("run", *SEARCH, "trials=100", "workers=0", "out=out")
    assert (status, out.split()[0], "reached the cap" in err) == (0, "crossings", True)
    assert "games\n" not in out
    assert summary("out", "games")["trials"].max() == 100
    [row] = summary("out", "crossings").itertuples()
    assert row.density_high - row.density_low >= 0.05 - 1e-9  # two mine counts that are clearly apart


def test_the_table_is_published_merged_and_verified(run, succeeds, no_figures):
    sizes = ("5x4", "4x4")
    for size in sizes:
        run(*SEARCH, f"board={size}", f"out={size}")
    run("experiment=games", "board=5x4/1", "trials=64", "out=5x4")  # asks anew for a point of the search
    succeeds("publish", "5x4", "--to", "dataset")
    succeeds("merge", "dataset", "4x4", "--to", "both")
    succeeds("verify", "dataset")
    succeeds("verify", "both")
    at_once = run(*SEARCH, "board=5x4,4x4", "out=at_once")
    assert minesweep.load("both", "crossings").equals(minesweep.load(at_once, "crossings"))
    assert minesweep.load("dataset", "crossings")["density"].notna().tolist() == [True]


def test_figures_mark_the_level_and_the_crossings(run):
    out = run("experiment=phase", "board=7x6,6x6", "precision=0.01")
    found = summary(out, "crossings").groupby("rate")["density"].apply(list)
    figures = {plot.name: plot.figure for plot in plots(Results(Store(out).summary_files))}
    for panel, rate in zip(figures["phase"].axes, ("win_rate", "no_guess_rate"), strict=True):
        marks = [line.get_xydata().tolist() for line in panel.lines if len(line.get_xydata()) == 1]
        assert marks == [[[density, 0.5]] for density in found[rate]]
        assert any(list(line.get_ydata()) == [0.5, 0.5] for line in panel.lines)
    assert figures["crossings"].axes[0].lines[0].get_ydata().tolist() == found["win_rate"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("crossing=50", "between 0 and 1"),
        ("crossing=half", "as a number"),
        ("crossing=0.5 density=0.2", "Leave out density"),
        ("crossing=0.5 solver=fast,best decide=0.01", "Leave out decide"),
        ("crossing=0.5 trials=all", "sweep mines instead"),
        ("crossing=0.5 crossing_of=winrate", "Did you mean win_rate"),
        ("crossing_of=win_rate", "needs a level"),
        ("experiment=first_click crossing=0.5", "crossing has no meaning"),
    ],
)
def test_bad_input_is_refused(run, arguments, words):
    with pytest.raises(minesweep.InputError, match=words):
        run("experiment=games", *arguments.split())
