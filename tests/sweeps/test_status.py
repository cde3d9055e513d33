"""`minesweep status`, during a run and after it. tests/cluster has it after a kill."""

import json

import pytest

from minesweep.kinds.games.kind import Games
from minesweep.runs import runner
from minesweep.runs.execute import heartbeat
from minesweep.runs.execute.scheduler import Scheduler
from minesweep.runs.store import lock
from runs import contents, raising

SWEEP = "experiment=games", "board=5x5/4", "logic=single,exact", "trials=120"


@pytest.fixture
def status(cli):
    return lambda: json.loads(cli("status", "out", "--json")[1])


def test_status_follows_a_run_to_its_end(cli, run, status, small_shards, monkeypatch):
    seen, compute = [], Games.compute

    def watched(*arguments):
        seen.append((status(), cli("status", "out")[1]))
        return compute(*arguments)

    small_shards(60)
    monkeypatch.setattr(heartbeat, "_BEAT_SECONDS", 0)
    monkeypatch.setattr(Games, "compute", watched)
    out = run(*SWEEP)

    assert [sum(point["trials"] for point in each["points"]) for each, _ in seen] == [0, 60, 120, 180]
    last, text = seen[-1]
    assert (last["running"], last["finished"], last["workers"]) == (True, False, 1)
    assert min(last["rate"], last["seconds_left"]) > 0
    assert all(words in text for words in ("Running on 1 worker", "1 of 2", "games: 75%", "left", "50%"))

    before = contents(out)
    with lock(out):  # as `verify` holds it
        after = status()
    assert (after["running"], after["finished"], after["workers"], after["failures"]) == (False, True, 0, [])
    assert [(each["logic"], each["trials"], each["goal"]) for each in after["points"]] == [
        ("single", 120, 120),
        ("exact", 120, 120),
    ]
    assert contents(out) == before


def test_a_contestant_that_waits_for_its_rival_is_not_done(run, status, small_shards, monkeypatch):
    seen, compute = [], Games.compute

    def watched(*arguments):
        seen.append((status()["points"], schedulers[0].meters["games"].left))
        return compute(*arguments)

    schedulers = []
    small_shards(1000)
    monkeypatch.setattr(
        runner, "Scheduler", lambda *given: schedulers.append(Scheduler(*given)) or schedulers[0]
    )
    monkeypatch.setattr(Games, "compute", watched)
    run(*SWEEP[:2], "solver=fast@1,fast@2", "decide=0.0001", "trials=130")

    counts = [sorted(point["trials"] for point in points) for points, _ in seen]
    done = [sum(point["finished"] for point in points) for points, _ in seen]
    assert counts == [
        [0, 0],
        [0, 100],
        [100, 100],
        [100, 110],
        [110, 110],
        [110, 120],
        [120, 120],
        [120, 130],
    ]
    assert done == [0] * 7 + [1]
    assert [left for _, left in seen[2:]] == [260 - sum(each) for each in counts[2:]]
    assert [point["finished"] for point in status()["points"]] == [True, True]
    assert schedulers[0].meters["games"].left == 0


def test_status_names_what_failed_until_it_is_mended(cli, run, status, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            Games, "compute", raising(KeyError("oops"), lambda at, *_: at.columns["logic"] == "exact")
        )
        cli("run", *SWEEP, "workers=0", "out=out")
    assert [each["finished"] for each in status()["points"]] == [True, False]
    assert not status()["finished"]
    text = cli("status", "out")[1]
    assert all(
        words in text for words in ("Not running", "KeyError: 'oops'", "minesweep run experiment=games")
    )
    run(*SWEEP)
    assert status()["failures"] == []


def test_status_refuses_what_is_no_run_folder(cli, tmp_path):
    assert [cli("status", place)[0] for place in (".", "nowhere")] == [2, 2]
    assert contents(tmp_path) == {}
