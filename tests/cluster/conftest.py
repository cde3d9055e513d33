import shutil
import tempfile
from pathlib import Path

import pytest

from cluster.solvers import DAWDLER
from namespaces import node_environment


@pytest.fixture
def signals(tmp_path, monkeypatch):
    """The folder through which a test and `dawdler:Dawdler` talk. The solver is in the working directory."""
    for name in ("signals", "work"):
        (tmp_path / name).mkdir()
    (tmp_path / "work" / "dawdler.py").write_text(DAWDLER)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("SIGNALS", str(tmp_path / "signals"))
    return tmp_path / "signals"


@pytest.fixture(autouse=True)
def ray_folder(monkeypatch, no_report):
    """Not under `tmp_path`: Ray's socket paths must be short."""
    folder = Path(tempfile.mkdtemp(prefix="ray"))
    monkeypatch.setenv("RAY_TMPDIR", str(folder))
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def head_started(ray_folder, monkeypatch):
    """Sets the environment of a cluster's nodes, and tells whether its head is up."""
    for name, value in node_environment().items():
        monkeypatch.setenv(name, value)
    return (ray_folder / "ray" / "ray_current_cluster").exists
