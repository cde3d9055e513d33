"""A local run has a worker for each CPU that it may use, not for each that the machine has.

`test_resources` tries a real Ray under `taskset`.
"""

import os

import pytest

from minesweep.runs.execute import ray_session


@pytest.mark.parametrize(("allocated", "workers"), [("3", 3), ("64", 8), ("", 8)])
def test_a_slurm_allocation_that_sets_no_affinity(monkeypatch, allocated, workers):
    monkeypatch.setattr(ray_session.utils, "get_num_cpus", lambda **_: 8)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16))
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", allocated)
    assert ray_session._allowed_cpus() == workers
