"""Pooling sources gives what one run gives, however their shards were cut."""

import re
import shutil
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import minesweep
from minesweep.dataset.merge.pooling import merge
from minesweep.kinds import KINDS
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.players.player import BuiltIn
from minesweep.runs.store import Store, migrate, writer
from minesweep.runs.store.manifest import RunRecord
from minesweep.runs.store.opening import open_for_writing
from minesweep.runs.store.packs import pack, shard_of
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.solvers.registry import Solver
from runs import assert_same_results, contents, summary

pytestmark = pytest.mark.usefixtures("in_tmp")

DATA = Path(__file__).parents[1] / "data"
GAMES = KINDS["games"]
POINT = Point.dealt("games", Deal(Board(5, 6, 5), Convention.SAFE, (0, 0), 0), BuiltIn(Solver("safest")))
SWEEP = ("experiment=games", "board=6x5/5", "workers=0")


def stored(out, *spans, change=None):
    """A run folder with a shard for each (start, stop, has rows). `change` edits the rows first."""
    items = []
    for start, stop, has_rows in spans:
        rows = all_rows().slice(start, stop - start)
        computed = GAMES.from_rows(POINT, change(rows) if change else rows)
        computed = computed if has_rows else computed._replace(rows=None)
        items.append((shard_of(POINT, start, stop, computed, 1.0), computed.rows))
    with open_for_writing(Path(out)) as opened:
        record = RunRecord(f"minesweep run trials={spans[-1][1]}", "", "", {}, finished=True)
        opened.replace_all([record], [Request(GAMES, POINT, spans[-1][1])], [pack("games", items)])
    return out


@cache
def all_rows():
    return GAMES.compute(POINT, 0, 100).rows


def flipped(column, trial):
    def change(rows):
        frame = rows.to_pandas()
        at = frame["trial"] == trial
        frame.loc[at, column] = ~frame[column] if column == "won" else frame[column] + 1
        return type(rows).from_pandas(frame, rows.schema)

    return change


@pytest.mark.parametrize("seed", range(40))
def test_every_trial_is_held_once_and_no_row_is_lost(seed):
    random, sources, with_rows, whole = Random(seed), [], set(), seed % 2
    for name in "abc"[: random.randint(2, 3)]:
        edges = sorted({0, *random.choices(range(1, 60), k=random.randint(1, 5))})
        turn, first = random.choice(edges), random.random() < 0.5
        spans = [(start, stop, (start < turn) == first) for start, stop in pairwise(edges)]
        spans = spans if whole else random.sample(spans, random.randint(1, len(spans)))
        with_rows |= {trial for start, stop, has in spans if has for trial in range(start, stop)}
        sources.append(Store(stored(name, *sorted(spans))))
    with open_for_writing(Path("merged")) as opened:
        notes = merge(sources, opened)

    held, rows_held = [], set()
    for shard, rows in Store("merged").shards_with_rows("games"):
        true = GAMES.from_rows(POINT, all_rows().slice(shard.start, shard.stop - shard.start))
        assert (shard.tally, shard.won, shard.scores) == (true.tally, true.won, true.scores)
        assert rows is None or rows.equals(true.rows)
        held += range(shard.start, shard.stop)
        rows_held |= set(rows["trial"].to_pylist() if rows else ())
    offered = {at for each in sources for span in each.totals[POINT.id].stored for at in range(*span)}
    assert len(held) == len(set(held))
    assert rows_held == with_rows
    assert set(held) == offered or (notes and not whole)


def test_solvers_from_different_sources_are_paired(succeeds):
    succeeds("run", *SWEEP, "solver=naive", "logic=single", "trials=70", "keep_rows=false", "out=a")
    succeeds("run", *SWEEP, "solver=naive", "logic=exact", "trials=50", "out=b")
    succeeds("run", *SWEEP, "solver=naive", "logic=exact", "trials=30", "out=c")
    succeeds("publish", "a", "--to", "dataset")
    (Path("b") / ".lock").unlink()
    before = [contents(Path(name)) for name in ("dataset", "b", "c")]
    assert "had 30 more, which count once" in succeeds("merge", "dataset", "b", "c", "./b", "--to", "merged")
    assert [contents(Path(name)) for name in ("dataset", "b", "c")] == before

    succeeds("run", *SWEEP, "solver=naive", "logic=exact", "trials=50", "out=a")
    assert_same_results("merged", "a")
    assert list(summary("merged", "comparisons")["trials"]) == [50]


def test_of_totals_that_cannot_be_split_the_larger_is_kept(succeeds):
    stored("small", (0, 30, False))
    stored("large", (0, 20, False), (20, 80, False))
    assert "Kept the larger, from large" in succeeds("merge", "small", "large", "--to", "merged")
    assert list(summary("merged", "games")["trials"]) == [80]


@pytest.mark.parametrize(
    ("column", "rows", "named"),
    [
        ("three_bv", (True, True), "trial 17 of games .*: three_bv is"),
        ("won", (True, False), "trial 17 of games .*: won is"),
        ("won", (False, False), "trial 17 of games .*: won is"),
        ("guesses", (False, False), "trials 0 to 39 of games .*: the total no_guess_wins is"),
    ],
)
def test_sources_that_disagree_are_refused(cli, succeeds, column, rows, named):
    stored("a", (0, 10, rows[0]), (10, 40, rows[0]))
    stored("b", (0, 25, rows[1]), (25, 40, rows[1]), change=flipped(column, 17))
    status, _, err = cli("merge", "a", "b", "--to", "new")
    assert (status, Path("new").exists()) == (2, False)
    assert re.search(named, err)
    succeeds("merge", "a", "--to", "old")
    before = contents(Path("old"))
    assert (cli("merge", "b", "--to", "old")[0], contents(Path("old"))) == (2, before)


@pytest.mark.parametrize("step", ["Writer.commit", "_move_into_place"])
def test_a_merge_that_is_cut_off_can_be_repeated(succeeds, monkeypatch, step):
    stored("a", (0, 30, True))
    stored("b", (0, 20, True), (20, 50, True))
    succeeds("merge", "a", "b", "--to", "at_once")
    succeeds("merge", "a", "--to", "merged")
    original = writer.Writer.commit if step == "Writer.commit" else writer._move_into_place

    def leaving_a_copy(*arguments):
        if any(Path("merged/.staging").glob("*")) and not Path("killed").exists():
            shutil.copytree("merged", "killed")  # all that a kill at this moment would leave
        return original(*arguments)

    monkeypatch.setattr(f"minesweep.runs.store.writer.{step}", leaving_a_copy)
    succeeds("merge", "b", "--to", "merged")
    assert Store("killed").totals[POINT.id].trials == (30 if step == "Writer.commit" else 50)
    succeeds("merge", "b", "--to", "killed")
    assert_same_results("killed", "at_once")
    succeeds("verify", "killed")


def test_a_target_that_is_a_source_or_no_run_is_refused(cli, succeeds):
    stored("a", (0, 30, True))
    succeeds("publish", "a", "--to", "dataset")
    for target, words in [
        ("a", "would change the source"),
        ("a/in", "would change"),
        ("dataset", "is a dataset"),
    ]:
        status, _, err = cli("merge", "a", "--to", target)
        assert (status, words in err) == (2, True)


def test_a_scrubbed_solver_stays_one_point_and_is_never_run(succeeds):
    Path("path_bot.py").write_text(
        "class Bot:\n    def __init__(self, api_key):\n        self.api_key = api_key\n\n"
        "    def choose(self, position):\n        if position.view[0, 0] == 2:\n"
        "            raise OSError(self.api_key)\n"
        "        return divmod(int((position.view == -1).argmax()), position.view.shape[1])\n"
    )
    own = (*SWEEP, "solver=path_bot:Bot", "solver.path_bot:Bot.api_key=first-key,second-key")
    succeeds("run", *own, "trials=25", "out=run")
    succeeds("publish", "run", "--to", "dataset")
    code = Path("path_bot.py").read_text()
    Path("path_bot.py").write_text("open('imported', 'w')")
    succeeds("merge", "dataset", "--to", "back")
    succeeds("merge", "dataset", "run", "--to", "both")
    assert not Path("imported").exists()
    assert_frame_equal(summary("both", "games"), summary("run", "games"))

    Path("path_bot.py").write_text(code)
    for out in ("both", "run"):
        succeeds("run", *own, "trials=30", f"out={out}")
        succeeds("verify", out)
    rows = (minesweep.load(out, "game_results") for out in ("both", "run"))
    assert_frame_equal(*(each.assign(error=each["error"].str[:7]) for each in rows))
    failed = minesweep.load("dataset", "game_results").dropna(subset="error").iloc[0]
    assert failed["error"] == "OSError"
    succeeds("replay", "dataset", *own, f"point_id={failed['point_id']}", "--trial", failed["trial"])


def test_a_measures_totals_extend_another_sources_rows(succeeds):
    Path("counts.py").write_text(
        "def shape(game):\n"
        "    return {'min': game.three_bv / 7} | ({'rare': 1} if game.three_bv > 11 else {})\n"
    )
    sweep = ("run", "experiment=measure", "measure=counts:shape", "board=6x5/5", "workers=0")
    succeeds(*sweep, "trials=9", "out=rows")
    succeeds(*sweep, "trials=80", "keep_rows=false", "out=totals")
    succeeds("merge", "rows", "totals", "--to", "merged")
    assert_same_results("merged", "totals")
    assert_frame_equal(*(minesweep.load(out, "measure_results") for out in ("merged", "rows")))


def test_positions_that_were_dropped_as_repeats_come_back(succeeds):
    succeeds("run", "experiment=positions", "board=4x4/2", "trials=60", "workers=0", "out=run")
    succeeds("publish", "run", "--to", "dataset")
    succeeds("merge", "dataset", "--to", "back")
    rows, again = (pd.read_parquet(f"{out}/trials/positions") for out in ("run", "back"))
    assert len(minesweep.load("dataset", "positions")) < len(rows)
    assert_frame_equal(again, rows)


def test_the_first_releases_dataset_gives_the_run_that_it_came_from(succeeds):
    succeeds("merge", DATA / "dataset_1", "--to", "from_dataset")
    succeeds("merge", DATA / "format_1", "--to", "from_run")
    assert_same_results("from_dataset", "from_run")
    stored = (pd.read_parquet(f"{out}/trials/positions") for out in ("from_dataset", "from_run"))
    assert_frame_equal(*(rows.drop(columns="position_id") for rows in stored))  # the old run stored none
    assert_frame_equal(*(minesweep.load(out, "positions") for out in ("from_dataset", "from_run")))
    succeeds("verify", "from_dataset", "--sample", "all")
    again = ("run", f"experiment={DATA / 'format_1.yaml'}", "out=from_dataset", "--dry-run")
    assert succeeds(*again) == succeeds(*again, "out=from_run").replace("from_run", "from_dataset")
    assert Store("from_dataset").commands == Store(DATA / "format_1").commands


def test_its_totals_of_many_games_are_kept_but_not_paired(succeeds, monkeypatch):
    monkeypatch.setattr(migrate, "MOST_REPLAYED", 10)
    assert "no comparison can use them" in succeeds("merge", DATA / "dataset_1", "--to", "merged")
    published = minesweep.load(DATA / "dataset_1", "games")
    assert_frame_equal(minesweep.load("merged", "games"), published)
    rowless = set(published["point_id"]) - set(minesweep.load("merged", "game_results")["point_id"])

    def is_known_game_by_game():
        return {shard.won is not None for at in rowless for shard in Store("merged").shards("games", at)}

    assert is_known_game_by_game() == {False}
    succeeds("merge", DATA / "format_1", "--to", "merged")
    assert is_known_game_by_game() == {True}


def test_rows_with_more_columns_win_over_the_same_trials_of_an_old_release(succeeds):
    succeeds("run", *SWEEP, "trials=80", "out=new")
    succeeds("merge", DATA / "dataset_1", "new", "--to", "merged")
    rows = minesweep.load("merged", "game_results", filters=[("point_id", "==", POINT.id)])
    assert_frame_equal(rows, minesweep.load("new", "game_results"))


def test_a_point_cannot_borrow_the_id_of_a_built_in_one(cli):
    stranger = Point("games", {**POINT.columns, "solver": "bot:Bot"}, stored_id=POINT.id)
    with open_for_writing(Path("b")) as opened:
        record = Store(stored("a", (0, 5, True))).manifest.runs[0]
        opened.replace_all([record], [Request(GAMES, stranger, 5)], [])
    status, _, err = cli("merge", "a", "b", "--to", "merged")
    assert (status, "does not have that id" in err) == (2, True)
