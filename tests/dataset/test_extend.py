"""A published dataset grows, and is read as a run."""

import json
import shutil
from pathlib import Path

import huggingface_hub
import pandas as pd
import pyarrow.compute as pc
import pytest
from pandas.testing import assert_frame_equal

import minesweep
from minesweep.dataset import card, seal, split_writer
from runs import as_text, contents
from stand_in_hub import REPO, Fault, Repository

pytestmark = pytest.mark.usefixtures("in_tmp")

ADDRESS = f"hf://datasets/{REPO}"
RELEASED = Path(__file__).parents[1] / "data" / "dataset_1"
SWEEP = ("experiment=games", "board=6x5/5", "trials=60", "workers=0")


def played(out, *settings):
    return minesweep.run(*SWEEP, *settings, f"out={out}").path


@pytest.mark.parametrize("released", [False, True])
def test_a_stranger_merges_adds_a_solver_and_extends(hub, succeeds, monkeypatch, tmp_path, released):
    if released:
        hub.repositories[REPO] = Repository()
        hub.repositories[REPO].commit(contents(RELEASED))
    else:
        succeeds(
            "publish",
            played("first", "solver=naive", "logic=single,exact"),
            "--repo",
            REPO,
            "--license",
            "mit",
        )
    history = hub.repositories[REPO].history
    before = {table: minesweep.load(ADDRESS, table) for table in ("games", "game_results", "comparisons")}

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "fresh-cache"))
    succeeds("merge", ADDRESS, "--to", "mine")
    out = succeeds("publish", played("mine", "solver=naive", "logic=subset"), "--repo", REPO, "--extend")
    assert f"licence {'cc-by-4.0' if released else 'mit'}" in out
    assert len(history) == 3
    for table, old in before.items():
        new, always_known = minesweep.load(ADDRESS, table), list(old.dropna(axis="columns"))
        if not (released and table == "comparisons"):  # that release compared safest with itself
            assert len(new.merge(old, on=always_known)) == len(old) < len(new)
    pairs = minesweep.load(ADDRESS, "comparisons")
    rivals = len(minesweep.load(ADDRESS, "leaderboard")) - 1
    assert pairs[["logic_a", "logic_b"]].eq("subset").any(axis="columns").sum() == rivals > 0
    succeeds("verify", ADDRESS, "--sample", "all")
    assert "no commit" in succeeds("publish", "mine", "--repo", REPO, "--extend")


@pytest.mark.parametrize("answer", [None, "drop"])
def test_rows_published_in_between_are_kept(hub, succeeds, answer):
    succeeds("publish", played("first", "seed=1"), "--repo", REPO)
    repository = hub.repositories[REPO]
    succeeds("publish", ADDRESS, "--to", "theirs")
    succeeds("publish", played("second", "seed=2"), "--to", "theirs", "--extend")
    hub.faults = [Fault("/commit/", answer, meanwhile=lambda: repository.commit(contents(Path("theirs"))))]
    succeeds("publish", played("third", "seed=3"), "--repo", REPO, "--extend")
    assert minesweep.load(ADDRESS, "game_results")["seed"].value_counts().to_dict() == {1: 60, 2: 60, 3: 60}
    assert len(repository.history) == 4


def test_a_plain_publish_that_would_drop_results_is_refused(hub, succeeds, cli):
    succeeds("publish", played("first", "seed=1,2,3"), "--repo", REPO)
    holder, ids = hub.repositories[REPO].head, minesweep.load("first", "games")["point_id"]
    played("second", "seed=2", "trials=20")
    played("second", "seed=3")
    for options, expected in (
        ([], 2),
        (["--dry-run"], 2),
        (["--replace", "--dry-run"], 0),
        (["--replace"], 0),
    ):
        assert hub.repositories[REPO].head == holder
        status, out, err = cli("publish", "second", "--repo", REPO, *options)
        assert status == expected
        assert f"(point {ids[0]})\n" in out + err
        assert f"(point {ids[1]}): 40 of its 60 trials" in out + err
        assert ids[2] not in out + err
        assert ("--extend keeps them" in err) if status else (f"Commit {holder} still holds them." in out)
    assert "drop" not in succeeds("publish", "first", "--repo", REPO)
    status, _, err = cli("publish", "second", "--repo", REPO, "--extend", "--license", "mit")
    assert (status, "--extend keeps that" in err) == (2, True)


def test_an_extension_of_a_folder_that_is_cut_off_loses_nothing(succeeds, monkeypatch):
    succeeds("publish", played("first", "seed=1"), "--to", "dataset")
    played("second", "seed=2")
    move = Path.replace

    def leaving_a_copy(file, place):
        if place == Path("dataset/data/games/train.parquet"):
            shutil.copytree("dataset", "killed")  # all that a kill at this moment would leave
        return move(file, place)

    monkeypatch.setattr(Path, "replace", leaving_a_copy)
    succeeds("publish", "second", "--to", "dataset", "--extend")
    assert contents(Path("killed")) != contents(Path("dataset"))
    succeeds("publish", "second", "--to", "killed", "--extend")
    assert contents(Path("killed")) == contents(Path("dataset"))


def test_an_export_that_datasets_cannot_open_makes_no_repository(hub, publish, monkeypatch, quick):
    quick.undo()
    render = card.render
    monkeypatch.setattr(card, "render", lambda *given: render(*given).replace("games/train", "games/gone"))
    status, _, err = publish()
    assert (status, hub.repositories) == (1, {})
    assert "cannot open the config" in err


@pytest.mark.parametrize("source", [RELEASED, ADDRESS])
def test_replay_and_report_take_a_dataset(hub, succeeds, source):
    run = played("run", "logic=exact")
    succeeds("publish", run, "--repo", REPO)
    before, game = contents(RELEASED), ("--trial", 3, "solver=safest", "logic=exact")
    moves, again = (succeeds("replay", each, *game).partition("Saved")[0] for each in (run, source))
    assert moves == again
    page = Path(succeeds("report", source).removeprefix("Report: ").strip())
    assert '<section id="games">' in page.read_text("utf-8")
    assert_frame_equal(
        pd.read_parquet(page.parent / "summary/games.parquet"), minesweep.load(source, "games")
    )
    assert contents(RELEASED) == before


def test_a_long_split_becomes_a_folder_that_reads_by_the_same_path(hub, succeeds, monkeypatch):
    run = played("run", "seed=1,2,3")
    rows, path = minesweep.load(run, "game_results"), "data/game_results/train.parquet"
    for target in (("--to", "dataset"), ("--repo", REPO)):
        succeeds("publish", run, *target)
    with monkeypatch.context() as patch:
        patch.setattr(seal, "GROUP_BYTES", 20 * 300)
        patch.setattr(split_writer, "FILE_GROUPS", 2)
        for target in (("--to", "dataset"), ("--repo", REPO)):
            succeeds("publish", run, *target)
    assert len(list(Path("dataset", path).iterdir())) == 5
    for source in ("dataset", ADDRESS):
        assert_frame_equal(pd.read_parquet(f"{source}/{path}"), as_text(rows))
        assert_frame_equal(minesweep.load(source, "game_results"), rows)
    succeeds("verify", ADDRESS)
    succeeds("replay", ADDRESS, "seed=2", "--trial", 59)
    succeeds("publish", ADDRESS, "--to", "dataset")
    assert json.loads(Path("dataset/minesweep.json").read_text())["checksums"].keys() > {path}
    assert_frame_equal(pd.read_parquet(f"dataset/{path}"), as_text(rows))


def test_load_selects_columns_and_rows(succeeds):
    run = played("run", "logic=single,exact")
    succeeds("publish", run, "--to", "data[set]")
    for source in (run, "data[set]", RELEASED):
        for table, columns in [("game_results", ["luck", "trial"]), ("games", ["wins", "logic"])]:
            whole = minesweep.load(source, table)
            expected = whole.loc[whole["logic"] == "exact", columns].reset_index(drop=True)
            for filters in ([("logic", "==", "exact")], pc.field("logic") == "exact"):
                assert_frame_equal(minesweep.load(source, table, columns=columns, filters=filters), expected)
        for filters in ([("logic", "<", "f")], [("logic", "in", ["exact"])], [("logic", "!=", "single")]):
            logics = minesweep.load(source, "game_results", filters=filters)["logic"]
            assert logics.cat.categories.tolist() == ["exact"]
        none = minesweep.load(source, "game_results", columns=["won"], filters=[("luck", ">", 5)])
        assert (list(none), len(none)) == (["won"], 0)
        with pytest.raises(minesweep.InputError, match="Did you mean won"):
            minesweep.load(source, "game_results", columns=["wonn"])
        for filters in (
            [("solvr", "==", "best")],
            [("trial", "==", "x")],
            [("trial", "~", 1)],
            "won",
            {"a": 1},
        ):
            with pytest.raises(minesweep.InputError, match="filters cannot be applied"):
                minesweep.load(source, "game_results", filters=filters)
