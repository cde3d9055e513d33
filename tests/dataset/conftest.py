import shutil
import socket
from pathlib import Path

import huggingface_hub
import pytest

import minesweep
from minesweep.cli.main import main
from minesweep.dataset.hub import retries
from stand_in_hub import REPO, TOKEN, StandInHub

SMALL = ("experiment=games", "board=beginner", "convention=safe", "click=corner", "solver=safest")
OTHER_KINDS = """
parts:
  clean: {kind: no_guess, board: beginner, trials: 5}
  odds_of_cells: {kind: pattern, pattern: H1H1H, unknown: 5, mines: 3}
  perfect: {kind: optimal, board: 3x3/2}
  short_of_it: {kind: games, board: 3x3/2, solver: [safest, fast, best], trials: all}
  halfway: {kind: games, board: 4x3, crossing: 0.5, precision: 0.02}
"""


def clicks(game):
    return {"three_bv": game.three_bv}


def skip_slow_steps(patch):
    """Leave out figures, reports and the trial load by `datasets`, which dominate a small export."""
    patch.setattr("minesweep.dataset.seal.plots", lambda results: [])
    patch.setattr("minesweep.runs.report.plots", lambda results: [])
    patch.setattr("minesweep.runs.runner._write_report", lambda folder: None)
    patch.setattr("minesweep.dataset.draft.open_every_config", lambda exported, index: None)


@pytest.fixture(autouse=True)
def quick():
    """Skip the slow steps. A test that needs them calls `quick.undo()`."""
    with pytest.MonkeyPatch.context() as patch:
        skip_slow_steps(patch)
        yield patch


@pytest.fixture(scope="session")
def benchmark(tmp_path_factory):
    """Run a tiny version of the preset. Tests must not change the folder."""
    out = tmp_path_factory.mktemp("benchmark") / "run"
    tiny = ("trials=40", "board=beginner", "exhaustive_limit=1e4")
    with pytest.MonkeyPatch.context() as patch:
        skip_slow_steps(patch)
        return minesweep.run("experiment=benchmark", *tiny, "workers=0", f"out={out}").path


@pytest.fixture(scope="session")
def every_table(benchmark, tmp_path_factory):
    """Add the kinds that a tiny benchmark leaves out. Tests must not change the folder."""
    out = shutil.copytree(benchmark, tmp_path_factory.mktemp("every_table") / "run")
    (others := out.with_name("others.yaml")).write_text(OTHER_KINDS)
    with pytest.MonkeyPatch.context() as patch:
        skip_slow_steps(patch)
        minesweep.run(experiment=others, workers=0, out=out)
        minesweep.run(experiment="measure", measure=clicks, board="beginner", trials=40, workers=0, out=out)
        assert main(["review", str(out), "board=beginner", "solver=safest", "workers=0"]) == 0
    return out


@pytest.fixture(scope="session")
def exported(benchmark, tmp_path_factory):
    """Publish the tiny benchmark to a folder, without figures. Tests must not change it."""
    folder = tmp_path_factory.mktemp("exported") / "new" / "dataset"
    with pytest.MonkeyPatch.context() as patch:
        skip_slow_steps(patch)
        assert main(["publish", str(benchmark), "--to", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Run one point, which is quick to export. Tests must not change the folder."""
    out = tmp_path_factory.mktemp("small") / "run"
    with pytest.MonkeyPatch.context() as patch:
        skip_slow_steps(patch)
        return minesweep.run(*SMALL, "trials=50", "workers=0", f"out={out}").path


@pytest.fixture
def copy(tmp_path):
    return lambda folder: Path(shutil.copytree(folder, tmp_path / f"copy-of-{folder.name}"))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Start the stand-in hub, and let this process's hub client reach nothing else."""
    look_up = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        assert host == "127.0.0.1", f"a client tried to reach {host}"
        return look_up(host, *rest, **options)

    with StandInHub() as server:
        monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
        # The client read its environment when it was imported.
        settings = {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub-cache"),
            "HF_TOKEN_PATH": str(tmp_path / "no-login"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_XET": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(huggingface_hub.constants, name, value)
        monkeypatch.setattr(retries, "BACKOFF", lambda state: 0.01)
        yield server
        huggingface_hub.close_session()


@pytest.fixture
def publish(cli, hub, small):
    return lambda *options: cli("publish", small, "--repo", REPO, *options)
