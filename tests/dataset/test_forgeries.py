"""`verify` and the leaderboard believe no total, timing or label of an entrant's."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import minesweep
from minesweep.dataset.hub.repository import Repository
from minesweep.dataset.verify import recounting
from minesweep.kinds import KINDS
from minesweep.kinds.games.leaderboard import common_trials
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.players.player import BuiltIn
from minesweep.runs.store.card_text import card_checksum
from minesweep.runs.store.manifest import RunRecord
from minesweep.runs.store.opening import open_for_writing
from minesweep.runs.store.packs import pack, shard_of
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.solvers.registry import Solver
from runs import contents
from stand_in_hub import REPO, STRANGERS

pytestmark = pytest.mark.usefixtures("in_tmp")

ADDRESS = f"hf://datasets/{REPO}"
GAMES = KINDS["games"]
POINT = Point.dealt("games", Deal(Board(5, 6, 6), Convention.SAFE, (0, 0), 0), BuiltIn(Solver("safest")))
SWEEP = ("run", "experiment=games", "board=6x5/6", "workers=0")


def forged(column, change, trials, keep_rows, edit=lambda shard: shard):
    """Write a run whose record agrees with its changed rows, and which claims to have taken an hour."""
    rows = GAMES.compute(POINT, 0, trials).rows
    values = change(rows[column].to_numpy().copy())
    computed = GAMES.from_rows(
        POINT, rows.set_column(rows.column_names.index(column), column, pa.array(values))
    )
    computed = computed if keep_rows else computed._replace(rows=None)
    with open_for_writing(Path("run")) as opened:
        packed = pack("games", [(edit(shard_of(POINT, 0, trials, computed, 3600.0)), computed.rows)])
        record = RunRecord("minesweep run", "", "", {}, finished=True)
        opened.replace_all([record], [Request(GAMES, POINT, trials)], [packed])


def more_wins(won):
    return won | (np.arange(len(won)) % 3 == 1)


def one_unlucky_game(luck):
    luck[12_345] = -500
    return luck


@pytest.mark.parametrize("change", [more_wins, np.flip])
def test_totals_are_recounted_whatever_time_they_claim(cli, change):
    forged("won", change, 300, keep_rows=False)
    status, out, _ = cli("verify", "run")
    assert (status, "won differs" in out) == (1, True)


@pytest.mark.parametrize("keep_rows", [True, False])
@pytest.mark.parametrize(("column", "change"), [("won", more_wins), ("luck", one_unlucky_game)])
def test_a_shard_too_long_to_recount_is_sampled(cli, monkeypatch, column, change, keep_rows):
    monkeypatch.setattr(recounting, "_seconds_for", lambda kind, point, start, stop: stop - start)
    forged(column, change, 20_000, keep_rows)
    status, out, _ = cli("verify", "run", "--sample", 100, "--seed", 0)
    assert (status, "FAILED" in out) == (1, True)


def test_what_was_only_sampled_is_listed(succeeds, monkeypatch):
    monkeypatch.setattr(recounting, "_seconds_for", lambda kind, point, start, stop: stop - start)
    forged("won", lambda won: won, 20_000, keep_rows=False)
    assert f"Not fully checked: 1 point ({POINT.id}), checked by a sample" in succeeds("verify", "run")
    assert "Not fully checked" not in succeeds("verify", "run", "--sample", "all")


def test_a_total_must_be_the_sum_of_its_parts(cli):
    def richer(shard):
        return replace(shard, tally=shard.tally | {"adjusted": 2 * shard.tally["adjusted"]})

    forged("won", lambda won: won, 300, keep_rows=False, edit=richer)
    status, out, _ = cli("verify", "run", "--sample", 0)
    assert (status, "adjusted is" in out) == (1, True)


def test_totals_that_hide_which_games_were_won_have_no_rank(succeeds):
    forged("won", more_wins, 300, keep_rows=False, edit=lambda shard: replace(shard, won=None))
    succeeds(*SWEEP, "solver=fast", "trials=300", "out=run")
    board = minesweep.load("run", "leaderboard")
    assert board[["solver", "checked"]].to_numpy().tolist() == [["fast", "replayed"], ["safest", "no"]]


def test_a_card_must_show_the_true_leaderboard(cli, succeeds):
    succeeds(*SWEEP, "solver=safest,naive", "trials=50", "out=run")
    succeeds("publish", "run", "--to", "dataset")
    card, index = Path("dataset/README.md"), Path("dataset/minesweep.json")
    true, true_index = card.read_text("utf-8"), index.read_text()
    for old, new, named in [("| naive", "| winner", "leaderboard"), ("data/games/", "other/", "configs")]:
        card.write_text(text := true.replace(old, new, 1), "utf-8")
        index.write_text(true_index.replace(card_checksum(true), card_checksum(text)))
        status, out, _ = cli("verify", "dataset", "--sample", 0)
        assert (status, f"{named} as the data has it" in out) == (1, True)


@pytest.mark.parametrize(
    ("lengths", "common"),
    [
        ([2000], 2000),
        ([2000, 2], 2000),
        ([2000, 2, 2, 2], 2000),
        ([2000, 2000, 1999], 2000),
        ([50_000, 5000], 50_000),
        ([2000, 2000, 10**6], 2000),
        ([9100, 9800], 9100),
        ([12_345, 12_345], 12_345),
        ([12_345, 20_000], 12_340),
    ],
)
def test_the_common_trials(lengths, common):
    assert common_trials(lengths) == common


def test_short_entries_have_no_rank_and_long_ones_are_cut(succeeds):
    succeeds(*SWEEP, "solver=safest,fast,naive", "trials=200", "out=equal")
    shutil.copytree("equal", "run")
    succeeds(*SWEEP, "solver=fast", "trials=300", "out=run")
    succeeds(*SWEEP, "solver=safest", "logic=single", "trials=100", "out=run")
    succeeds(*SWEEP, "solver=fast@1", "solver.fast@1.candidates=3", "trials=2", "out=run")
    board, equal = (minesweep.load(name, "leaderboard") for name in ("run", "equal"))
    assert board["trials"].tolist()[3:] == [2]
    assert board["rank"].isna().tolist() == [False, False, False, True]
    assert set(board["common_trials"]) == {200}
    for column in equal.select_dtypes("number").columns.drop("trials"):
        assert board[column][:3].tolist() == pytest.approx(equal[column].tolist()), column
    succeeds("publish", "run", "--to", "dataset")
    card = Path("dataset/README.md").read_text("utf-8").partition("### Leaderboard")[2].partition("###")[0]
    assert "200 of 300" in card
    assert "candidates=3" in card


def test_a_pull_request_credits_its_entrant_and_may_only_add(hub, cli, succeeds, monkeypatch):
    succeeds(*SWEEP, "solver=safest", "trials=40", "out=owner")
    succeeds("publish", "owner", "--repo", REPO, "--author", "The Lab")
    repository = hub.repositories[REPO]
    monkeypatch.setenv("HF_TOKEN", next(iter(STRANGERS)))
    succeeds(*SWEEP, "solver=safest,fast", "trials=40", "out=mine")
    succeeds("publish", "mine", "--repo", REPO, "--pr", "--author", "Ada <b>", "--author", "Bo")
    succeeds("verify", ADDRESS, "--revision", "refs/pr/1")
    repository.merge(1)
    board = minesweep.load(ADDRESS, "leaderboard").set_index("solver")["authors"]
    assert (board["fast"], board.isna()["safest"]) == ("Ada <b>, Bo", True)
    assert b"By The Lab." in repository.files["README.md"]

    succeeds(*SWEEP, "solver=naive", "logic=single,exact", "trials=90", "out=long")
    succeeds("publish", "long", "--repo", REPO, "--pr")
    status, out, _ = cli("verify", ADDRESS, "--revision", "refs/pr/2")
    assert (status, "without a rank. Its entries should have 40 games" in out) == (1, True)

    succeeds("merge", ADDRESS, "--to", "thief")
    manifest = Path("thief/manifest.json")
    manifest.write_text(manifest.read_text().replace('"Bo"', '"Cy"'))
    succeeds("publish", "thief", "--to", "stolen", "--title", "Mine")
    Path("stolen/loader.py").touch()
    Repository(REPO).propose(
        repository.head, {path: Path("stolen", path) for path in contents(Path("stolen"))}, [], "x"
    )
    status, out, _ = cli("verify", ADDRESS, "--revision", "refs/pr/3")
    assert status == 1
    assert [what for what in ("who is credited", "the title", "loader.py") if what not in out] == []
