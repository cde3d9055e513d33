import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

import minesweep
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.play.choice import choose
from minesweep_engine.solvers.registry import Solver

GAMES = ("experiment=games", "solver=safest", "convention=safe", "trials=30", "workers=0")
SWEEP = ("board=10x8/16,beginner", "click=corner,centre")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("replay") / "run"
    minesweep.run(*GAMES, *SWEEP, f"out={out}")
    return out


@pytest.mark.parametrize("won", [False, True])
def test_a_game_is_shown_and_saved_as_it_was_played(cli, run, tmp_path, won):
    games = pd.read_parquet(run / "trials/games").query("cols == 10 and click == 'corner' and guesses > 1")
    game = games[games["won"] == won].iloc[0]
    status, out, _ = cli("replay", run, "--trial", game.trial, "board=10×8", "click=r0c0", "--to", tmp_path)
    assert status == 0
    assert f"Game {'won' if won else 'lost'} with {game.guesses} guesses" in out

    mines = layout(Deal(Board(8, 10, 16), Convention.SAFE, (0, 0)), int(game.trial))
    (mbf,) = tmp_path.glob("*.mbf")
    assert list(mbf.read_bytes()) == [10, 8, 0, 16, *np.argwhere(mines)[:, ::-1].ravel()]

    guesses = re.findall(r"Move (\d+): guess at r(\d+)c(\d+), ([\d.]+)% chance", out)
    assert len(guesses) == len(list(tmp_path.glob("*.mine"))) == game.guesses
    for move, row, col, percent in guesses:
        (file,) = tmp_path.glob(f"*-move-{move}.mine")
        analysis = minesweep.analyze(file.read_text())
        assert len(analysis.safe) == 0
        assert analysis.probability[int(row)][int(col)] * 100 == pytest.approx(float(percent), abs=0.0051)
    assert mines[int(row), int(col)] != won


def test_every_move_is_listed_once_and_drawn_on_request(cli, run):
    arguments = ("replay", run, "--trial", 0, "board=beginner", "click=Center")
    brief, full = cli(*arguments)[1], cli(*arguments, "--every-move")[1]
    clicks = re.findall(r"r\dc\d", brief)
    assert clicks == re.findall(r"r\dc\d", full)
    assert len(set(clicks)) == len(clicks) == full.count("[ ] the click") + 1
    assert list((run / "replays").glob("*-trial-0.mbf"))


def test_a_run_without_rows_replays_with_its_own_overrides(cli, tmp_path, no_report):
    overrides = (
        *GAMES,
        "board=beginner",
        "click=edge",
        "density=20%",
        "keep_rows=false",
        f"out={tmp_path}/run",
    )
    wins = pd.read_parquet(minesweep.run(*overrides).path / "summary/games.parquet")["wins"][0]
    replay = "replay", tmp_path / "run", "--against", "fast", *overrides
    replays = [cli(*replay, "--trial", trial) for trial in range(30)]
    assert {status for status, _, _ in replays} == {0}
    assert sum("Game won" in out for _, out, _ in replays) == wins


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--trial", 0], "4 points have games"),
        (["--trial", 0, "board=beginner"], "click=centre point_id="),
        (["--trial", 0, "board=expert"], "no stored games have board=expert"),
        (["--trial", 0, "solver=best"], "no stored games have solver=best"),
        (["--trial", 0, "solver.safest.node_budget=5"], "no stored games have solver.safest.node_budget=5"),
        (["--trial", 0, "bord=expert"], "Did you mean board"),
        (["--trial", 30, "board=beginner", "click=corner"], "has 30 games"),
        (["--trial", -1], "whole number"),
    ],
)
def test_a_game_that_is_not_singled_out_is_bad_input(cli, run, arguments, message):
    status, out, err = cli("replay", run, *arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_each_listed_point_can_be_pasted_back(cli, tmp_path, no_report):
    sweep = (*GAMES, "board=3x3/1", "solver=safest,fast", "solver.safest.node_budget=500,600")
    for trials in ("trials=2", "trials=all"):
        minesweep.run(*sweep, trials, f"out={tmp_path}/run")
    _, *listed = cli("replay", tmp_path / "run", "--trial", 0)[2].splitlines()
    assert [line.partition("# ")[2] for line in listed] == [
        "safest node_budget=500",
        "safest node_budget=600",
        "",
    ] * 2
    for line in listed:
        status, out, _ = cli("replay", tmp_path / "run", "--trial", 0, *shlex.split(line, comments=True))
        assert (status, re.search(r"point_id=(\w+)", line)[1] in out) == (0, True)


def test_each_guess_is_set_beside_the_move_of_best(cli, run, tmp_path):
    games = pd.read_parquet(run / "trials/games").query("cols == 10 and click == 'corner' and guesses > 2")
    costs = []
    for game in games.head(4).itertuples():
        arguments = "replay", run, "--trial", game.trial, f"point_id={game.point_id}", "--to", tmp_path
        replay, text = json.loads(cli(*arguments, "--json")[1]), cli(*arguments)[1]
        guesses = {number: move for number, move in enumerate(replay["moves"]) if move["guess"]}
        assert (replay["solver"], replay["won"], len(guesses)) == ("safest", game.won, game.guesses)
        assert sum(move["opened"] for move in replay["moves"]) == game.opened
        assert guesses[max(guesses)]["risk"] == pytest.approx(game.last_risk)
        for number, guess in guesses.items():
            saved = tmp_path / f"{game.point_id}-trial-{game.trial}-move-{number}.mine"
            analysis = minesweep.analyze(saved)
            assert guess["best"]["cell"] == list(choose(analysis.view, analysis.mines, Solver("best")).cell)
            assert guess["best"]["risk"] == pytest.approx(analysis.probability[*guess["best"]["cell"]])
            assert guess["cost"] == pytest.approx(guess["best"]["win_chance"] - guess["win_chance"])
            if guess["cell"] == guess["best"]["cell"]:
                assert guess["cost"] == 0
            else:
                assert f"Cost: {100 * guess['cost']:.2f}" in text
            costs.append(guess["cost"])
    assert 0 in costs
    assert max(costs) > 0
