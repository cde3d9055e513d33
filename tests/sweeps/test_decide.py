"""`decide`: the sequential test, and where a contest stops."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import minesweep
from minesweep.base.blocks import BlockSums, encode_blocks
from minesweep.base.sequential import decide
from minesweep.kinds.games.kind import Games
from minesweep.model.tally import Totals
from minesweep.runs.execute.scheduler import Scheduler
from minesweep.runs.execute.tasks import compute
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.overrides import Overrides
from minesweep.runs.store import Store
from minesweep_engine.game.rules import LUCK_STEPS
from runs import assert_same_results, raising, summary

GAMES = "experiment=games", "board=6x5/5"
# `fast` is better than `safest`, whose two ample budgets win the same games.
THREE = *GAMES, "solver=safest,fast", "solver.safest.node_budget=9e4,1e5", "decide=0.01"


def sums_of(scores):
    sums = BlockSums()
    sums.add(0, len(scores), encode_blocks(0, scores * LUCK_STEPS))
    return sums


def planned(*overrides):
    return expand(resolve(Overrides.parse(overrides)))


@pytest.mark.parametrize(
    ("values", "chances", "margin"),
    [
        ([-1, 0, 1], [0.3, 0.4, 0.3], 0.001),  # equal, and looked at to the end
        ([-1, 0, 1], [0.05, 0.88, 0.07], 0.02),  # a is better by just the margin
        ([-1, 1 / 64], [1 / 65, 64 / 65], 0.001),  # equal, though a seems to gain steadily
        ([0, 1], [0.998, 0.002], 0.002),  # they almost never differ
    ],
)
def test_at_most_one_verdict_in_twenty_is_wrong(values, chances, margin):
    rng, truth, contests = np.random.default_rng(0), round(np.dot(values, chances), 9), 400
    right = {None, "a" if truth > 0 else "level"}
    zero = sums_of(np.zeros(15_000))
    verdicts = [
        decide(sums_of(rng.choice(values, 15_000, p=chances)), zero, margin).verdict for _ in range(contests)
    ]
    assert sum(verdict not in right for verdict in verdicts) <= 0.05 * contests
    assert not truth or verdicts.count("a") > 0.8 * contests


def test_the_boundary_is_the_documented_one_and_widens_with_the_contestants():
    for contestants, pairs in [(2, 1), (5, 10)]:
        scatter = {lead: lead - lead**2 / 100 + 50 for lead in range(60)}
        least = min(n for n, v in scatter.items() if n**2 > v * np.log(v / 50 * (pairs / 0.05) ** 2))
        for lead in (least - 1, least):
            ahead, behind = sums_of(1.0 * (np.arange(100) < lead)), sums_of(np.zeros(100))
            assert decide(ahead, behind, 0.01, contestants).verdict == ("a" if lead == least else None)
            assert decide(behind, ahead, 0.01, contestants).verdict == ("b" if lead == least else None)


def test_each_pair_gets_its_verdict_and_each_solver_stops_with_its_last(run, cli):
    out = run(*THREE)
    pairs, trials = summary(out, "comparisons"), summary(out, "games")["trials"].tolist()
    assert pairs["verdict"].tolist() == ["level", "b", "b"]
    assert (set(pairs["margin"]), set(pairs["contestants"])) == ({0.01}, {3})
    assert trials[0] == trials[1] > trials[2]
    assert Store(out).unfinished is None
    assert cli("run", *THREE, "out=out", "--dry-run")[1].endswith(" 0 to compute.\n")
    printed = cli("run", *THREE, "out=out", "workers=0")[1]
    assert "level within 1" in printed
    assert "b is better" in printed


def test_shards_and_interruptions_do_not_change_where_it_stops(run, small_shards, monkeypatch, cli):
    whole = run(*THREE, "keep_rows=false", "out=whole")
    small_shards(333)
    with monkeypatch.context() as patch:
        patch.setattr(Games, "compute", raising(RuntimeError(), lambda at, start, _: start > 700))
        with pytest.raises(minesweep.MinesweepError):
            run(*THREE, "keep_rows=false")
    assert Store("out").unfinished
    assert "up to" in cli("run", *THREE, "out=out", "--dry-run")[1]
    assert_same_results(run(*THREE, "keep_rows=false"), whole)


def test_the_order_in_which_many_workers_finish_does_not_change_it(run):
    expected = summary(run(*THREE), "games").set_index("point_id")["trials"].to_dict()
    work = [(request, Totals()) for request in planned(*THREE)]
    scheduler, rng, flying = Scheduler(work), np.random.default_rng(1), []
    while not scheduler.done:
        while len(flying) < 7 and (task := scheduler.next_task(7 - len(flying))):
            flying.append(task)
        task = flying.pop(rng.integers(len(flying)))
        if rng.random() < 0.05:
            scheduler.record_loss(task, "killed")
        else:
            offers = [offer._replace(first_chunk=int(rng.integers(1, 400))) for offer in task.offers]
            scheduler.record(task, compute(task._replace(offers=offers, seconds=0)).progress)
    assert {request.point.id: totals.trials for request, totals in work} == expected


def test_games_stored_beforehand_change_neither_the_verdict_nor_the_rivals_count(run):
    pair = *GAMES, "solver=safest,fast", "decide=0.005"
    fresh = run(*pair, "out=fresh")
    run(*GAMES, "solver=safest", "trials=23456")
    columns = ["trials", "verdict", "adjusted_difference"]
    pd.testing.assert_frame_equal(*(summary(out, "comparisons")[columns] for out in (run(*pair), fresh)))


def test_a_verdict_outlasts_a_later_contest_and_is_verified(run, cli, no_figures):
    run(*GAMES, "solver=safest,fast", "decide=0.005")
    out = run(*GAMES, "solver=safest", "solver.safest.node_budget=9e4,1e5", "decide=0.05")
    assert summary(out, "comparisons")["verdict"].fillna("none").tolist() == ["level", "none", "b"]
    assert cli("publish", out, "--to", "dataset")[0] == 0
    assert "stopped as soon as they were decided" in Path("dataset/README.md").read_text("utf-8")
    assert [cli("verify", source)[0] for source in (out, "dataset")] == [0, 0]


def test_a_verdict_outlasts_a_merge(run, succeeds, no_figures):
    pair = *GAMES, "solver=safest,fast"
    succeeds("merge", run(*pair, "trials=3000", "out=long"), run(*pair, "decide=0.005"), "--to", "both")
    assert summary("both", "comparisons")[["trials", "verdict"]].values.tolist() == [[3000, "b"]]
    assert Store("both").unfinished is None


def test_the_cap_leaves_it_undecided_and_a_higher_one_goes_on(run, cli):
    status, printed, said = cli("run", *THREE, "trials=150", "out=out", "workers=0")
    assert (status, "undecided" in printed, "reached the cap" in said) == (0, True, True)
    assert summary("out", "comparisons")["verdict"].isna().all()
    assert_same_results(run(*THREE), run(*THREE, "out=at_once"))


def test_trials_is_a_cap_only_where_it_is_set_as_strongly():
    Path("mine.yaml").write_text("kind: games\nsolver: [safest, fast]\ntrials: 50\ncases: [{decide: 1%}]")
    for experiment in (THREE, ["experiment=mine.yaml"]):
        assert {request.trials for request in planned(*experiment)} == {10**9}
        assert {request.trials for request in planned("trials=70", *experiment)} == {70}


def test_a_solver_that_cannot_play_ends_the_contest(run):
    Path("broken.py").write_text("class Broken:\n    def choose(self, position):\n        return 99, 99\n")
    with pytest.raises(minesweep.MinesweepError, match="failed every game"):
        run(*GAMES, "solver=safest,broken:Broken", "decide=0.01")
    assert summary("out", "games")["trials"].tolist() == [100, 20]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["decide=0"], "between 0 and 1"),
        (["decide=2"], "between 0 and 1"),
        (["solver=safest", "solver.safest.node_budget=1e5"], "no rival"),
        (["solver=safest", "solver.safest.node_budget=1e5", "logic=single,exact"], "no rival.*solver=naive"),
        (["precision=0.01"], "only one of them"),
        (["trials=all"], "trials=all"),
        (["solver.fast.candidates=range(1,70,1)"], "up to 64"),
        (["out=old"], "earlier release"),
    ],
)
def test_what_cannot_be_decided_is_refused(run, overrides, message):
    shutil.copytree(Path(__file__).parents[1] / "data" / "format_1", "old")
    with pytest.raises(minesweep.InputError, match=message):
        run(*THREE, *overrides)
    assert not Path("out").exists()
    assert Store("old").unfinished is None
