"""A run folder accumulates, survives a kill at any step, and notices damage."""

import errno
import json
import os
import shutil
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest

import minesweep
from minesweep import MinesweepError
from minesweep.kinds.games.kind import Games
from minesweep.players.player import BuiltIn
from minesweep.runs.execute import scheduler
from minesweep.runs.store import Store, compaction, lock, writer
from minesweep_engine.game.rules import UnsoundError
from runs import assert_same_results, contents, game_rows, raising, summary

SWEEP = "experiment=games", "board=5x5/4", "logic=single,exact", "trials=120"
RUN = "run", *SWEEP, "workers=0", "out=out"

pytestmark = pytest.mark.usefixtures("no_report")


def stored_games(out):
    totals = Store(out).totals if Path(out, "manifest.json").exists() else {}
    return {(id_, t) for id_, each in totals.items() for span in each.stored for t in range(*span)}


def test_only_what_is_new_is_computed(run, computed):
    out = run(*SWEEP)
    files = contents(out / "trials")
    run(*SWEEP)
    run(*SWEEP, "trials=50")
    assert contents(out / "trials") == files
    run(*SWEEP, "trials=200")
    run(*SWEEP, "trials=200", "board=4x4/2")
    assert len(computed) == len(set(computed)) == 800
    assert_same_results(out, run(*SWEEP, "trials=200", "board=4x4/2,5x5/4", "out=straight"))


def test_precision_keeps_what_is_stored_and_can_be_tightened(run, computed):
    assert set(summary(run(*SWEEP, "trials=250"), "games").trials) == {250}
    assert set(summary(run(*SWEEP, "trials=1e6", "precision=0.1"), "games").trials) == {250}
    tight = *SWEEP, "trials=1e6", "precision=0.03"
    out = run(*tight)
    assert len(computed) == len(set(computed))
    assert_same_results(out, run(*tight, "out=straight"))


def release_next_version(monkeypatch):
    columns = BuiltIn.columns.fget
    monkeypatch.setattr(
        BuiltIn, "columns", property(lambda self: {**columns(self), "solver_version": "next"})
    )


def test_a_new_solver_version_is_a_new_point(run, monkeypatch):
    old = game_rows(run(*SWEEP))
    release_next_version(monkeypatch)
    rows = game_rows(run(*SWEEP, "trials=10"))
    assert sorted(summary("out", "games").trials) == [10, 10, 120, 120]
    pd.testing.assert_frame_equal(rows.query("solver_version != 'next'").reset_index(drop=True), old)


def test_an_unfinished_folder_can_always_be_finished(cli, run, monkeypatch):
    def stop_short(*overrides):
        with monkeypatch.context() as patch:
            patch.setattr(Games, "compute", raising(OSError(), lambda point, start, stop: start <= 30 < stop))
            assert cli(*RUN, *overrides)[0] == 1
        assert "minesweep run experiment=games" in Store("out").unfinished

    stop_short()
    assert Store(run(*SWEEP, "board=4x4/2")).unfinished  # another command does not hide it
    assert not Store(run(*SWEEP, "trials=1")).unfinished  # asking for less only closes the gaps

    stop_short("seed=1")
    release_next_version(monkeypatch)
    assert not Store(run(*SWEEP, "seed=1")).unfinished
    assert len(summary("out", "games")) == 8


def test_a_dry_run_says_what_is_stored_and_changes_nothing(cli, run):
    before = contents(run(*SWEEP))
    status, out, _ = cli(*RUN, "trials=200", "logic=exact,subset", "--dry-run")
    assert status == 0
    assert [line.split()[-3:] for line in out.splitlines()[3:5]] == [
        ["200", "120", "80"],
        ["200", "0", "200"],
    ]
    assert contents(Path("out")) == before


@pytest.mark.parametrize("limit", [["trials=60"], ["trials=1e6", "precision=0.08", "logic=exact"]])
def test_a_kill_before_any_step_on_the_disk_loses_and_repeats_nothing(
    run, small_shards, computed, monkeypatch, limit
):
    """A copy of the folder, taken just before a rename or a deletion, is what SIGKILL would leave there."""
    straight = run(*SWEEP, *limit, "out=straight")
    copies = {}

    def copying_first(step):
        def copy_then_step(path, *arguments, **options):
            state = tuple(sorted(contents(Path("out")).items()))
            if Path(path).parts[0] == "out" and state not in copies:
                copies[state] = shutil.copytree("out", f"killed{len(copies)}")
            return step(path, *arguments, **options)

        return copy_then_step

    small_shards(50 if limit[1:] else 40)
    with monkeypatch.context() as patch:
        patch.setattr(compaction, "FAN_IN", 3)
        patch.setattr(os, "replace", copying_first(os.replace))
        patch.setattr(os, "unlink", copying_first(os.unlink))
        run(*SWEEP, *limit)
    small_shards(1000)

    assert len(copies) > 25
    everything, earlier = stored_games(straight), set()
    for killed in copies.values():
        stored = stored_games(killed)
        assert earlier <= stored
        if list(Path(killed).glob("trials/games/*")):
            visible = list(game_rows(killed)[["point_id", "trial"]].itertuples(index=False, name=None))
            assert len(visible) == len(set(visible))
            assert set(visible) <= stored
        computed.clear()
        run(*SWEEP, *limit, f"out={killed}")
        assert sorted(computed) == sorted(everything - stored)
        assert_same_results(killed, straight)
        assert len(contents(Path(killed))) == len(contents(straight))
        earlier = stored


def test_files_stay_few_and_end_in_order(run, small_shards, monkeypatch):
    most, commit = [], writer.Writer.commit
    monkeypatch.setattr(
        writer.Writer,
        "commit",
        lambda self, *a: (commit(self, *a), most.append(len(self.manifest.packs))),
    )
    small_shards(4)
    out = run(*SWEEP)
    assert len(most) > 60
    assert max(most) <= 2 * compaction.FAN_IN
    [file] = (out / "trials" / "games").iterdir()
    pd.testing.assert_frame_equal(pd.read_parquet(file), game_rows(out))


def test_a_full_file_is_never_rewritten(run, monkeypatch):
    monkeypatch.setattr(compaction, "SMALL_BYTES", 1)
    before = contents(run(*SWEEP) / "trials")
    assert before.items() < contents(run(*SWEEP, "trials=200") / "trials").items()


def truncate(path):
    path.write_bytes(path.read_bytes()[:-20])


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("harm", [truncate, flip_a_bit, Path.unlink])
@pytest.mark.parametrize("where", ["trials/games", "shards/games", "requests"])
def test_damage_is_found_reported_and_mended(cli, run, harm, where):
    straight = shutil.copytree(run(*SWEEP), "straight")
    [file] = Path("out", where).iterdir()
    harm(file)
    status, _, err = cli(*RUN)
    assert status == 0
    assert f"Damage: {where}/{file.name}" in err
    assert_same_results("out", straight)
    assert Store("out").damage == []


def test_damage_to_the_points_of_an_earlier_command_is_mended_too(run):
    run(*SWEEP, "trials=300", "board=4x4/2,5x5/4")
    straight = shutil.copytree(run(*SWEEP), "straight")
    truncate(next(Path("out/shards/games").iterdir()))
    assert_same_results(run(*SWEEP), straight)


def test_damage_during_a_run_is_not_merged_into_a_sound_file(cli, small_shards, monkeypatch):
    small_shards(40)
    read = writer.Writer.read

    def harm_the_first(self, pack):
        monkeypatch.setattr(writer.Writer, "read", read)
        flip_a_bit(pack.rows.locate(self.root))
        return read(self, pack)

    monkeypatch.setattr(writer.Writer, "read", harm_the_first)
    status, _, err = cli(*RUN)
    assert status == 1
    assert "Could not merge" in err
    assert "changed during the run" in err
    assert cli(*RUN)[0] == 0
    assert len(game_rows("out")) == 240


def test_a_shard_that_keeps_raising_fails_its_point_and_the_others_finish(cli, run, monkeypatch):
    def at_trial_77(point, start, stop):
        return point.columns["logic"] == "single" and start <= 77 < stop

    with monkeypatch.context() as patch:
        patch.setattr(Games, "compute", raising(ZeroDivisionError("oops"), at_trial_77))
        status, out, err = cli(*RUN)
        with pytest.raises(MinesweepError, match="oops"):
            run(*SWEEP)
    assert status == 1
    assert all(
        word in err for word in ("ZeroDivisionError: oops", '"logic": "single"', "workers=0", "trial 77")
    )
    assert summary("out", "games").trials.tolist()[1] == 120
    assert "exact" in out
    assert "1 of its 2 points" in Store("out").unfinished
    assert_same_results(run(*SWEEP), run(*SWEEP, "out=straight"))


def test_a_shard_that_raises_and_then_works_costs_nothing(run, monkeypatch):
    straight = run(*SWEEP, "out=straight")
    faults = iter(range(scheduler.ATTEMPTS - 1, 0, -1))
    monkeypatch.setattr(Games, "compute", raising(MemoryError(), lambda *_: next(faults, 0)))
    assert_same_results(run(*SWEEP), straight)


def test_an_unsound_engine_stops_the_whole_run(cli, monkeypatch):
    unsound = raising(UnsoundError("a false proof"), lambda point, *_: point.columns["logic"] == "single")
    monkeypatch.setattr(Games, "compute", unsound)
    status, _, err = cli(*RUN)
    assert status == 1
    assert "a false proof" in err
    assert not stored_games("out")


def test_a_solver_that_fails_every_game_stops_early(cli):
    Path("broken.py").write_text("class Broken:\n    def choose(self, position):\n        return 99, 99\n")
    status, _, err = cli(*RUN, "board=9x9/40", "solver=safest,broken:Broken", "logic=exact")
    assert status == 1
    assert summary("out", "games")[["trials", "errors"]].values.tolist() == [[120, 0], [20, 20]]
    assert "the first in trial 0" in err
    assert "failed every game" in err


@pytest.mark.parametrize(
    ("code", "words"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "cannot write to out")]
)
@pytest.mark.parametrize("writes", [0, 1, 2, 5, 12])
def test_a_disk_that_stops_taking_writes_damages_nothing(
    cli, run, small_shards, monkeypatch, code, words, writes
):
    run(*SWEEP, "trials=30")
    small_shards(20)
    allowed, open_ = iter(range(writes, 0, -1)), Path.open

    def failing(path, mode="r", *arguments, **options):
        if mode == "wb" and path.parts[0] == "out" and not next(allowed, 0):
            open_(path, mode).close()
            raise OSError(code, os.strerror(code))
        return open_(path, mode, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", failing)
        status, _, err = cli(*RUN)
    assert status == 1
    assert words in err
    assert Store("out").damage == []
    assert len(game_rows("out")) >= 60
    assert_same_results(run(*SWEEP), run(*SWEEP, "out=straight"))


def test_a_second_run_on_a_folder_is_refused(cli, run):
    before = contents(run(*SWEEP))
    with lock(Path("out")):
        status, _, err = cli(*RUN, "trials=500")
    assert status == 1
    assert "in use by another run" in err
    assert contents(Path("out")) == before


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("out", "a file", "is a file"),
        ("out/thesis.tex", "mine", "not a run folder"),
        ("out/manifest.json", '{"name": "an app"}', "not ours"),
        ("out/manifest.json", '{"format": "minesweep-run", "format_version": 99}', "Upgrade"),
        ("out/manifest.json", '{"format": "minesweep-run", "format_version": 1}', "damaged"),
    ],
)
def test_a_folder_that_is_not_ours_to_write_is_refused_untouched(cli, tmp_path, name, content, words):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content)
    status, _, err = cli(*RUN)
    assert status == 2
    assert words in err
    assert contents(tmp_path) == {name: content.encode()}


def test_a_manifest_cannot_name_a_file_outside_the_folder(cli, run):
    manifest = run(*SWEEP) / "manifest.json"
    Path("precious").write_text("mine")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"retired": ["../precious"]}))
    assert cli(*RUN)[0] == 2
    assert Path("precious").exists()


def test_the_manifest_says_what_made_the_results(run, tmp_path):
    text = (run(*SWEEP, f"out={tmp_path}/out") / "manifest.json").read_text()
    [record] = json.loads(text)["runs"]
    assert record["command"] == "minesweep run " + " ".join(SWEEP)
    assert {"minesweep", "numba", "ray"} <= record["versions"].keys()
    assert record["machines"][0]["cores"] == os.cpu_count()
    assert str(tmp_path) not in text + (tmp_path / "out" / "config.yaml").read_text()
    assert_same_results("out", run("experiment=out/config.yaml", "out=again"))


@pytest.mark.parametrize("good", [0, 10])
def test_load_and_verify_say_that_a_run_is_unfinished(cli, monkeypatch, good):
    failing = raising(RuntimeError("no further"), lambda point, start, stop: stop > good)
    monkeypatch.setattr(Games, "compute", failing)
    assert cli(*RUN, "logic=exact", "trials=20")[0] == 1
    status, out, _ = cli("verify", "out")
    assert (status, "out is unfinished" in out) == (0, True)
    refusal = nullcontext() if good else pytest.raises(minesweep.InputError, match="no tables yet")
    with pytest.warns(UserWarning, match="out is unfinished"), refusal:
        assert set(minesweep.load("out", "games")["trials"]) == {good}


def test_a_summary_older_than_its_shards_does_not_pass_as_finished(run, cli, monkeypatch):
    run(*RUN[1:], "trials=20")
    with monkeypatch.context() as patch:  # as a kill between the last shard and the summary leaves it
        patch.setattr("minesweep.runs.aggregate.write_tables", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(*RUN[1:], "trials=50")
    assert not list(Path("out/summary").iterdir())
    assert set(minesweep.load("out", "games")["trials"]) == {50}


def test_a_file_system_without_locks_is_named(cli, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    status, _, err = cli(*RUN)
    assert (status, "has no locks" in err) == (1, True)
