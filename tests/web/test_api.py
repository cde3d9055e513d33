"""The server, as a script or another site meets it."""

import json

import httpx2
import psutil
import pytest

import minesweep


@pytest.fixture
def post(server):
    with httpx2.Client(base_url=f"{server.address}api/", trust_env=False, timeout=240) as client:
        yield lambda route, body=None, **options: client.post(route, json=body, **options)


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
        ("game/begin", {"board": "3x3/9", "cell": [0, 0]}, "mines"),
        ("game/begin", {"board": "3x3/1", "cell": [5, 0]}, "board"),
        ("game/click", {"id": "none", "cells": []}, "no longer has"),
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
    state = post("game/begin", {"board": "9x9/18", "cell": [4, 4], "no_guess": True}).json()
    while not state["ending"]:
        assert set(state) == {"id", "view", "seconds", "ending"}
        safe = post("explain", {"rows": state["view"], "mines": 18}).json()["safe"]
        assert safe
        state = post("game/click", {"id": state["id"], "cells": safe}).json()
    assert state["ending"]["won"]
    assert post("review/moves", state["ending"]["played"]).json()["guesses"] == []


def test_lost_games_come_in_pages_and_replay_without_their_solver(post, desk):
    rows = minesweep.load(desk / "run", "game_results").query("solver == 'mine:Hasty'")
    point = rows["point_id"].iloc[0]
    lost, listed, first = rows.query("point_id == @point and not won"), [], 0
    while first is not None:
        page = post("source/lost", {"point": point, "trial": first}).json()
        listed, first = listed + page["games"], page["next"]
    assert [[game["trial"], game["opened"]] for game in listed] == lost[["trial", "opened"]].values.tolist()
    played = post("source/game", {"point": point, "trial": listed[0]["trial"]}).json()["played"]
    assert [6 * row + col for at in played["actions"][1:] for row, col in at["cells"]] == list(
        lost["clicks"].iloc[0]
    )
    assert not (desk / "ran").exists()


def test_a_bad_source_or_port_is_refused(cli, server):
    assert cli("serve", "no-such-folder", "--no-open")[0] == 2
    status, _, err = cli("serve", "--no-open", "--port", server.address.split(":")[2].rstrip("/"))
    assert (status, "cannot listen" in err) == (2, True)
