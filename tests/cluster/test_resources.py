"""Workers with GPUs, CPUs and memory. Ray is only told of the GPUs, so no test needs one."""

import os
from pathlib import Path

import pytest
import yaml
from ray.autoscaler._private.kuberay.autoscaling_config import _derive_autoscaling_config_from_ray_cr

import minesweep
from cluster.solvers import ON_A_GPU, given_to_processes
from minesweep.model.resources import Resources
from namespaces import offline
from runs import MINESWEEP, assert_same_results, started


def test_a_contest_between_a_solver_that_takes_every_cpu_and_a_built_in_one(tmp_path, signals, monkeypatch):
    """Each side waits for the other at every checkpoint, so neither may be starved of a worker."""
    Path("on_a_gpu.py").write_text(ON_A_GPU)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    sweep = "experiment=games", "board=5x5/3", "solver=safest,on_a_gpu:OnAGpu", "decide=0.01", "trials=400"
    asked = "gpus_per_worker=1", "cpus_per_worker=2", "memory_per_worker=64M", "workers=1"
    with_gpus = {"RAY_OVERRIDE_RESOURCES": '{"GPU": 2}'}
    with started(
        offline(*MINESWEEP, "run", *sweep, *asked, "out=out"), tmp_path / "log", env=with_gpus
    ) as run:
        assert run.wait(240) == 0, run.log.read_text()
    # The trial start is on the driver, which is the node itself. The worker then gets one GPU.
    on_workers = {given[:2] for given in given_to_processes(signals) if given[0] != "4,7"}
    assert on_workers in ({("4", "2")}, {("7", "2")})
    assert_same_results("out", minesweep.run(*sweep, "workers=0", "out=alone").path)


def test_a_request_that_the_allowed_part_of_this_machine_cannot_meet_is_refused(tmp_path, signals):
    run = "run", "experiment=games", "board=5x5/3", "solver=dawdler:Dawdler", "memory_per_worker=900T"
    on_one_cpu = "taskset", "--cpu-list", min(os.sched_getaffinity(0))
    with started(offline(*on_one_cpu, *MINESWEEP, *run), tmp_path / "log") as refused:
        assert refused.wait(240) == 2
    said = refused.log.read_text()
    assert (
        "asks for 1 CPU, 900T of memory, and no node has that much. The nodes have: no GPU, 1 CPU, " in said
    )


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("gpus_per_worker=1.5", "a whole number, or a share of one"),
        ("gpus_per_worker=-1", "a whole number, or a share of one"),
        ("cpus_per_worker=0", "cpus_per_worker=0"),
        ("cpus_per_worker=1,2", "give a whole number"),
        ("memory_per_worker=8", "a size with its unit"),
    ],
)
def test_a_bad_setting_is_refused(cli, in_tmp, setting, message):
    status, _, err = cli("run", "experiment=games", setting, "--dry-run")
    assert (status, message in err) == (2, True), err


def test_resources_are_no_part_of_a_point(succeeds, in_tmp):
    plan = "run", "experiment=games", "--dry-run"
    assert succeeds(*plan, "gpus_per_worker=0.5", "memory_per_worker=8G") == succeeds(*plan)


@pytest.mark.parametrize(
    ("settings", "workers"),
    [
        ({}, 16),
        ({"gpus_per_worker": "0.1"}, 16),
        ({"gpus_per_worker": "0.3"}, 6),  # three on each GPU
        ({"gpus_per_worker": "0.4"}, 4),  # a share cannot span two GPUs
        ({"gpus_per_worker": "4"}, 0),
        ({"gpus_per_worker": "0.5", "cpus_per_worker": "5"}, 3),
        ({"memory_per_worker": "24GiB"}, 2),
    ],
)
def test_how_many_workers_fit_in_a_node(settings, workers):
    assert Resources.of(settings).fit_in({"CPU": 16, "GPU": 2, "memory": 64 << 30}) == workers


def test_the_kuberay_example_has_pods_for_the_guides_workers():
    """Ray's autoscaler reads the example as it would on Kubernetes."""
    cluster, _ = yaml.safe_load_all((Path(__file__).parents[2] / "examples" / "kuberay.yaml").read_text())
    cluster["metadata"]["namespace"] = "default"
    groups = _derive_autoscaling_config_from_ray_cr(cluster)["available_node_types"].values()

    def most_workers(**settings):
        return [Resources.of(settings).fit_in(at["resources"]) * at["max_workers"] for at in groups]

    assert most_workers() == [0, 512, 32]
    assert most_workers(gpus_per_worker="0.5", cpus_per_worker="2", memory_per_worker="8G") == [0, 0, 16]
