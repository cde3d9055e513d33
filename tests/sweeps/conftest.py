import pytest

import minesweep
from minesweep.kinds.games.kind import Games
from minesweep.runs.execute import driver, tasks


@pytest.fixture(autouse=True)
def in_an_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(no_report):
    """Runs in this process, into `out` unless told otherwise, and gives the folder."""
    return lambda *overrides: minesweep.run("workers=0", "out=out", *overrides).path


@pytest.fixture
def small_shards(monkeypatch):
    """From the call on, every shard has at most so many trials, and is committed by itself."""

    def cut(trials):
        def compute(task):
            return tasks.compute(
                task._replace(offers=[task.offers[0]._replace(first_chunk=trials)], seconds=0)
            )

        monkeypatch.setattr(driver, "compute", compute)
        monkeypatch.setattr(driver, "_COMMIT_SECONDS", 0.0)

    return cut


@pytest.fixture
def computed(monkeypatch):
    """Every (point id, trial) of a game that is played from now on."""
    played, compute = [], Games.compute

    def spy(self, point, start, stop):
        played.extend((point.id, trial) for trial in range(start, stop))
        return compute(self, point, start, stop)

    monkeypatch.setattr(Games, "compute", spy)
    return played
