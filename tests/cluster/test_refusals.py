"""Clusters and workers that cannot be used."""

import os
import signal
import socket
from pathlib import Path

import pytest

from minesweep.base.errors import MinesweepError
from minesweep.runs.execute import ray_probe
from minesweep_engine import signature


def test_a_port_where_nothing_listens(cli, tmp_path):
    with socket.socket() as ours:  # bound but not listening, so it is surely nobody else's
        ours.bind(("127.0.0.1", 0))
        status, _, err = cli("run", f"cluster=127.0.0.1:{ours.getsockname()[1]}", f"out={tmp_path / 'out'}")
    assert status == 1
    assert "cannot reach cluster=127.0.0.1" in err
    assert "nothing answers" in err
    assert not (tmp_path / "out").exists()


def test_a_port_that_listens_and_never_answers(monkeypatch):
    monkeypatch.setattr(ray_probe, "_SECONDS", 2)
    monkeypatch.setenv("RAY_AUTH_TOKEN", "any")
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(MinesweepError, match="no Ray head"):
        ray_probe.reach(f"127.0.0.1:{mute.getsockname()[1]}")


def test_a_machine_with_the_wrong_signature_stores_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(signature.EXPECTED, "first_click", "0" * 16)
    status, _, err = cli("run", "experiment=first_click", "trials=10", "workers=0", f"out={tmp_path}/out")
    assert status == 1
    assert "first_click gives signature" in err
    assert not (tmp_path / "out" / "shards").exists()


def test_a_ray_worker_with_the_wrong_signature_gets_no_work(cli, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "if 'default_worker' in sys.orig_argv[1]:\n"
        "    from minesweep_engine import signature\n"
        "    signature.count_openings = lambda *arguments: [0]\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    before = ours()
    status, _, err = cli("run", "experiment=first_click", "trials=10", "workers=1", f"out={tmp_path}/out")
    assert status == 1
    assert "no worker can compute: the engine's first_click gives signature" in err
    assert not (tmp_path / "out" / "shards").exists()
    assert ours() == before


def ours():
    """What an embedded Ray borrows from the calling program, and must give back."""
    names = "PYTHONPATH", "RAY_AUTH_TOKEN", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
    return Path.cwd(), signal.getsignal(signal.SIGTERM), [os.environ.get(name) for name in names]
