"""A local run has a worker for each CPU that it may use, not for each that the machine has."""

import os
import sys

import pytest

from minesweep.runs.execute import ray_session
from namespaces import offline
from runs import started

PROGRAM = """
import ray
from minesweep.runs.execute.ray_session import ray_session

with ray_session("local", None):
    print("CPUs:", int(ray.cluster_resources()["CPU"]))
"""


def test_affinity(tmp_path):
    command = offline("taskset", "--cpu-list", min(os.sched_getaffinity(0)), sys.executable, "-c", PROGRAM)
    with started(command, tmp_path / "log") as process:
        process.wait(240)
    assert "CPUs: 1\n" in process.log.read_text()


@pytest.mark.parametrize(("allocated", "workers"), [("3", 3), ("64", 8), ("", 8)])
def test_a_slurm_allocation_that_sets_no_affinity(monkeypatch, allocated, workers):
    monkeypatch.setattr(ray_session.utils, "get_num_cpus", lambda **_: 8)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16))
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", allocated)
    assert ray_session._allowed_cpus() == workers
