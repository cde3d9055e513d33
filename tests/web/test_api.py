"""The server, as a script or another site meets it."""

import json
import shutil
from functools import partial
from pathlib import Path

import httpx2
import psutil
import pytest

import minesweep
from minesweep.runs.store import Store
from minesweep.runs.store.activity import Activity
from minesweep.web import overview, sources, stored_games


@pytest.fixture
def post(server):
    with httpx2.Client(base_url=f"{server.address}api/", trust_env=False, timeout=240) as client:
        yield lambda route, body=None, **options: client.post(route, json=body, **options)


def first_click(mines, *cell):
    return {"deal": {"mines": mines, "click": cell}, "rows": ["HHH"] * 3, "cells": [cell]}


def test_it_answers_as_the_command_does(post, succeeds, tmp_path):
    (file := tmp_path / "board.txt").write_text("1HHH\nH2HH\nHHHH\n")
    expected = json.loads(succeeds("analyze", file, "--mines", 3, "--json"))
    assert post("analyze", {"board": file.read_text(), "mines": 3}).json() == expected
    assert post("analyze", {"board": str(file), "mines": 3}).status_code == 400  # a name is not opened


def test_a_contradiction_names_its_cells(post):
    answer = post("analyze", {"board": "0H1\n000", "mines": 1})
    assert answer.status_code == 400
    assert [0, 2] in answer.json()["cells"]
    assert "r0c2" in answer.json()["error"]


@pytest.mark.parametrize(
    ("route", "body", "named"),
    [
        ("analyze", {"board": 7}, "board"),
        ("analyze", {"board": "H1", "solver": "exec:touch ran"}, "solver"),
        ("explain", {"rows": ["H1", "H"], "mines": 1}, "differ in length"),
        ("explain", {"rows": ["H" * 256], "mines": 1}, "255"),
        ("game/open", first_click(100, 0, 0), "room for at most 5 mines"),
        ("game/open", first_click(8, 1, 1), "room for at most 0 mines"),
        ("game/open", first_click(1, 5, 0), "board"),
        ("review/moves", {"layout": [".*."], "actions": [{"cells": [[0, 0]]}] * 2}, "open already"),
        ("review/moves", {"layout": [".*."], "actions": [{"cells": [[0, 0]]}], "against": "a:B"}, "one of"),
        ("source/game", {"point": "../run"}, "no games of that point"),
    ],
)
def test_bad_input_gets_status_400_and_its_cause(post, desk, route, body, named):
    answer = post(route, body)
    assert (answer.status_code, named in answer.json()["error"]) == (400, True), answer.text
    assert not (desk / "ran").exists()


def test_other_hosts_origins_and_bodies_are_refused(post, server):
    listening = [at.laddr.ip for at in psutil.Process(server.pid).net_connections() if at.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert post("status", {}, headers={"Origin": server.address.rstrip("/")}).status_code == 200
    assert post("status", {}, headers={"Host": "other.test"}).status_code == 403
    assert post("status", {}, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert post("status", content="{}", headers={"Content-Type": "text/plain"}).status_code == 415
    assert post("analyze", {"board": "H" * 2_000_000}).status_code == 413


def test_a_game_that_needs_no_guess_is_won_by_logic_and_hides_its_mines_until_then(post):
    deal, state = {"mines": 18, "click": [4, 4], "no_guess": True}, {"view": ["H" * 9] * 9}
    actions = [{"cells": [[4, 4]]}]
    while True:
        state = post("game/open", {"deal": deal, "rows": state["view"], **actions[-1]}).json()
        assert set(state) == {"seed", "view", "ending"}
        if state["ending"]:
            break
        deal["seed"] = state["seed"]
        actions.append({"cells": post("explain", {"rows": state["view"], "mines": 18}).json()["safe"][:8]})
    assert state["ending"]["won"]
    review = post("review/moves", {"layout": state["ending"]["layout"], "actions": actions}).json()
    assert (review["guesses"], review["won"], review["last_view"]) == ([], True, state["view"])


def test_a_dataset_that_is_published_again_is_read_again(succeeds, in_tmp, no_figures):
    def games():
        tables = sources.ask(source, overview.overview, overview.OverviewBody())["tables"]
        return next(table["total"] for table in tables if table["name"] == "games")

    for seed in (0, 1):
        minesweep.run(
            experiment="games", board="4x4/2", solver="safest", seed=seed, trials=5, workers=0, out="run"
        )
        succeeds("publish", "run", "--to", "dataset")
        source = sources.Source.named("dataset")
        assert games() == seed + 1


def test_a_folder_of_runs_opens_only_the_runs_that_it_lists(desk):
    source = sources.Source.named(str(desk))
    assert [run["run"] for run in sources.list_runs(source, None)["runs"]] == ["run"]
    for run in ("", f"../{desk.name}/run", str(desk / "run")):
        with pytest.raises(minesweep.InputError, match="holds no such run"):
            sources.ask(source, overview.overview, overview.OverviewBody(run=run))


def test_lost_games_come_in_pages_and_replay_without_their_solver(post, desk):
    rows = minesweep.load(desk / "run", "game_results").query("solver == 'mine:Hasty'")
    lost, listed, first = rows[rows["solver_params"].str.contains("plain")].query("not won"), [], 0
    games = next(table for table in post("source/overview", {}).json()["tables"] if table["name"] == "games")
    point = next(
        point for point, row in zip(games["points"], games["rows"], strict=True) if "plain" in str(row)
    )
    while first is not None:
        page = post("source/lost", {"point": point, "trial": first}).json()
        listed, first = listed + page["games"], page["next"]
    assert [[game["trial"], game["opened"]] for game in listed] == lost[["trial", "opened"]].values.tolist()
    played = post("source/game", {"point": point, "trial": listed[0]["trial"]}).json()["played"]
    assert [6 * row + col for at in played["actions"][1:] for row, col in at["cells"]] == list(
        lost["clicks"].iloc[0]
    )
    assert not (desk / "ran").exists()


def test_no_answer_holds_a_withheld_value_or_an_id_that_would_confirm_a_guess_at_it(desk, tmp_path):
    run = shutil.copytree(desk / "run", tmp_path / "run")
    own = [point for point in Store(run).points.values() if point.has_own_solver]
    Activity(failures=[f"{own[0]} failed: KeyError: hunter2", "hunter2 is down"]).write(run)
    ask = partial(sources.ask, sources.Source.named(str(run)))
    answers = [ask(overview.overview, overview.OverviewBody())]
    assert answers[0]["warnings"][0].endswith("failed: KeyError")
    for point in set(filter(None, answers[0]["tables"][0]["points"])):
        lost = ask(stored_games.lost_games, stored_games.TrialBody(point=point))
        for game in [game for game in lost["games"] if game["error"]][:1]:
            body = stored_games.TrialBody(point=point, trial=game["trial"])
            answers += [lost, ask(stored_games.stored_game, body), ask(stored_games.stored_reviews, body)]
    assert answers[1:]
    assert [text for text in ("hunter2", "bold", *(at.id for at in own)) if text in str(answers)] == []


def test_a_failed_run_names_the_kind_and_place_of_its_error_but_not_the_message(cli, in_tmp, no_report):
    Path("leaky.py").write_text("def size(game):\n    raise KeyError('hunter2')\n")
    run = ("experiment=measure", "measure=leaky:size", "board=3x3/1", "trials=1", "workers=0", "out=all/run")
    assert cli("run", *run)[0] != 0
    source = sources.Source.named("all")
    assert sources.list_runs(source, None)["runs"][0]["state"] == "failed"
    warnings = sources.ask(source, overview.overview, overview.OverviewBody(run="run"))["warnings"]
    assert warnings[0].endswith("failed: KeyError (leaky.py:2)")
    assert "hunter2" not in str(warnings)


def test_a_bad_source_host_or_port_is_refused(cli, server, tmp_path):
    assert cli("serve", tmp_path, "--no-open")[0] == 2
    assert cli("serve", "--host", "", "--no-open")[0] == 2
    assert cli("serve", "no-such-folder", "--no-open")[0] == 2
    status, _, err = cli("serve", "--no-open", "--port", server.address.split(":")[2].rstrip("/"))
    assert (status, "cannot listen" in err) == (2, True)
