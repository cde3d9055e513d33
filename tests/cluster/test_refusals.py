"""Clusters and workers that cannot be used."""

import os
import socket
import sys

import pytest

from minesweep.base.errors import MinesweepError
from minesweep.runs.execute import ray_probe
from minesweep_engine import signature
from namespaces import offline
from runs import SOURCES, started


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


CALLER = """
import os, signal, sys
from minesweep.cli.main import main

def borrowed_by_ray():
    names = "PYTHONPATH", "RAY_AUTH_TOKEN", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
    return os.getcwd(), signal.getsignal(signal.SIGTERM), [os.environ.get(name) for name in names]

before = borrowed_by_ray()
print("status", main(sys.argv[1:]), "given back", borrowed_by_ray() == before)
"""


def test_a_ray_worker_with_the_wrong_signature_gets_no_work(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "if 'default_worker' in sys.orig_argv[1]:\n"
        "    from minesweep_engine import signature\n"
        "    signature.EXPECTED['first_click'] = '0'\n"
    )
    run = "run", "experiment=first_click", "trials=10", "workers=1", f"out={tmp_path}/out"
    path = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *SOURCES])}
    with started(offline(sys.executable, "-c", CALLER, *run), tmp_path / "log", env=path) as caller:
        caller.wait(240)
    assert "no worker can compute: the engine's first_click gives signature" in caller.log.read_text()
    assert "status 1 given back True" in caller.log.read_text()
    assert not (tmp_path / "out" / "shards").exists()
