"""The real clients push to the stand-in, and read every config back from a fresh cache."""

import os
import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
import yaml
from pandas.testing import assert_frame_equal

import minesweep
from minesweep.kinds import KINDS, TABLES
from minesweep.model.table import INT, Column
from runs import as_text
from stand_in_hub import Fault

REPO = "lab/mines"
ADDRESS = f"hf://datasets/{REPO}"


@pytest.fixture
def read_back(hub, tmp_path):
    """Check that plain `datasets`, plain pandas and `load` all give the run's own tables."""
    homes = (tmp_path / f"home-{number}" for number in count())

    def check(run, source=REPO):
        home = next(homes)
        home.mkdir()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        script = Path(__file__).with_name("plain_clients.py")
        command = [sys.executable, script, source, home / "read"]
        done = subprocess.run(command, env=inherited | hub.environment(home), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        read = pickle.loads((home / "read").read_bytes())
        for config, got in read.items():
            expected = minesweep.load(run, config)
            assert len(expected)
            published = minesweep.load(ADDRESS if source == REPO else source, config)
            assert_frame_equal(published, expected, check_exact=True)
            for frame in (got["datasets"], got["pandas"]):
                assert_frame_equal(frame, as_text(expected), check_exact=True)
        return read

    return check


def test_every_config_comes_back_from_the_hub_and_is_described(cli, hub, every_table, read_back, quick):
    quick.undo()
    assert cli("publish", every_table, "--repo", REPO, "--tag", "v1", "--licence", "CC BY-SA 4.0")[0] == 0
    repository = hub.repositories[REPO]
    assert len(repository.history) == 2  # the hub's first commit, and ours
    assert repository.tags == {"v1": repository.head}

    read = read_back(every_table)
    assert set(read) == set(TABLES)
    assert_card_describes(repository.files, {name: got["pandas"] for name, got in read.items()})
    assert read.pop("positions")["splits"] == ["train", "validation", "test"]
    assert all(got["splits"] == ["train"] for got in read.values())
    assert cli("verify", ADDRESS, "--revision", "v1", "--sample", 20)[0] == 0


def assert_card_describes(files, tables):
    _, header, body = files["README.md"].decode().split("---\n", 2)
    assert yaml.safe_load(header)["license"] == "cc-by-sa-4.0"
    assert [name for table in tables.values() for name in table if f"| `{name}` |" not in body] == []
    for game in tables["games"].query("sampling == 'random'").itertuples():
        assert f"{100 * game.win_rate_low:.2f}, {100 * game.win_rate_high:.2f}]" in body
    figures = {Path(path).stem for path in files if path.startswith("figures/")}
    assert len(figures) > 8
    for name in figures:
        assert f"](figures/{name}.png)" in body
        assert {f"figures/{name}.png", f"figures/{name}.svg"} <= files.keys()
    assert "    minesweep run experiment=benchmark trials=40 board=beginner" in body
    assert f"minesweep {minesweep.__version__}" in body


def test_configs_and_splits_come_back_from_a_folder(benchmark, exported, read_back):
    read = read_back(benchmark, str(exported))
    assert set(read) == {path.name for path in (exported / "data").iterdir()}
    assert read["positions"]["splits"] == ["train", "validation", "test"]


def test_faults_at_every_step_still_give_one_commit(cli, hub, small):
    hub.faults = [
        Fault("whoami", 503),
        Fault("GET /api/datasets/lab/mines$", "drop"),
        Fault("repos/create", 500),
        Fault("repos/create", "drop", performed=True),
        Fault("/tree/", 429, headers={"Retry-After": "0"}),
        Fault("validate-yaml", 502),
        Fault("/objects/batch", 502),
        Fault("PUT /uploads", 500),
        Fault("/commit/", 429),
        Fault("/commit/", 503),
        Fault("/commit/", "drop", performed=True),
        Fault("/tag/", 504, performed=True),
    ]
    status, out, err = cli("publish", small, "--repo", REPO, "--tag", "v1")
    assert status == 0, err
    assert [fault for fault in hub.faults if fault.times] == []
    assert "presigned" not in out + err
    repository = hub.repositories[REPO]
    assert len(repository.history) == 2
    assert repository.tags == {"v1": repository.head}
    assert cli("publish", small, "--repo", "lab/undisturbed")[0] == 0
    for path, content in hub.repositories["lab/undisturbed"].files.items():
        assert repository.files[path] == content or path in ("README.md", "minesweep.json")  # which name it
    assert cli("verify", ADDRESS)[0] == 0


def test_a_second_push_adds_a_column_and_drops_a_table(cli, hub, small, read_back, tmp_path, monkeypatch):
    assert cli("publish", small, "--repo", REPO, "--tag", "v1")[0] == 0
    first = minesweep.load(ADDRESS, "games")
    repository = hub.repositories[REPO]
    theirs = {"NOTES.md": b"mine", "data/game_results/notes.txt": b"also mine"}
    repository.commit(repository.files | theirs)

    # A later release, whose `games` has one more column, and a run that keeps no per-game rows.
    kind, games = KINDS["games"], TABLES["games"]
    wider = replace(games, columns=(*games.columns, Column("losses", INT, "Games not won.")))
    summarize = kind.summarize

    def with_losses(point, totals):
        (row,) = summarize(point, totals)["games"]
        return {"games": [row | {"losses": row["trials"] - row["wins"]}]}

    monkeypatch.setattr(kind, "summaries", (wider,))
    monkeypatch.setattr(kind, "summarize", with_losses)
    monkeypatch.setitem(TABLES, "games", wider)
    settings = ("board=beginner", "click=edge", "trials=60", "keep_rows=false", "workers=0")
    later = minesweep.run("experiment=games", *settings, f"out={tmp_path / 'later'}").path
    assert cli("publish", later, "--repo", REPO, "--tag", "v2", "--replace")[0] == 0

    read = read_back(later)
    assert "game_results" not in read
    assert (read["games"]["datasets"].eval("wins + losses") == 60).all()
    assert "data/game_results/train.parquet" not in repository.files
    assert theirs.items() <= repository.files.items()
    assert_frame_equal(minesweep.load(ADDRESS, "games", revision="v1"), first.assign(losses=float("nan")))
    assert len(minesweep.load(f"{ADDRESS}@v1", "game_results")) == 50
