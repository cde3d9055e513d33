import shutil
import textwrap
from pathlib import Path

import pytest

from minesweep.players.own import pool
from minesweep.players.player import find_player
from minesweep_engine.game.rules import Logic


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A user's working directory, holding a copy of the examples."""
    folder = shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "my desk")
    monkeypatch.chdir(folder)
    yield folder
    pool.close_all()


@pytest.fixture
def write(desk):
    def write(name, text):
        (desk / name).parent.mkdir(parents=True, exist_ok=True)
        (desk / name).write_text(textwrap.dedent(text))

    return write


@pytest.fixture
def player(desk):
    return lambda name, move_seconds=30, **params: find_player(name, Logic.EXACT, params, move_seconds)
