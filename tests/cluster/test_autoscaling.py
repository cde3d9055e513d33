"""Ray's real autoscaler, whose fake provider starts the nodes on this machine."""

import json
from contextlib import suppress
from pathlib import Path

import psutil
from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID, FakeMultiNodeProvider

from cluster.solvers import ON_A_GPU, given_to_processes
from minesweep.runs.store.activity import Activity
from namespaces import machine
from runs import MINESWEEP, started, wait_until

HEAD = {
    "RAY_FAKE_CLUSTER": "1",
    "RAY_enable_autoscaler_v2": "1",
    "AUTOSCALER_UPDATE_INTERVAL_S": "1",
    "RAY_NODE_TYPE_NAME": "ray.head.default",
    "RAY_CLOUD_INSTANCE_ID": FAKE_HEAD_NODE_ID,
    "RAY_OVERRIDE_NODE_ID_FOR_TESTING": FAKE_HEAD_NODE_ID,
}
CLUSTER = {
    "cluster_name": "test",
    "provider": {
        "type": "external",  # Ray's wheel lacks the file of defaults that the type `fake_multinode` reads
        "module": f"{FakeMultiNodeProvider.__module__}.FakeMultiNodeProvider",
        "use_node_id_as_ip": True,
        "disable_node_updaters": True,
        "disable_launch_config_check": True,
        "launch_multiple": True,
    },
    "head_node_type": "ray.head.default",
    "available_node_types": {
        "ray.head.default": {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0},
        "small": {
            "resources": {"CPU": 1, "object_store_memory": 100_000_000},
            "node_config": {},
            "min_workers": 0,
            "max_workers": 5,
        },
        "with_a_gpu": {
            "resources": {"CPU": 1, "GPU": 1, "object_store_memory": 100_000_000},
            "node_config": {},
            "min_workers": 0,
            "max_workers": 1,
        },
    },
    "max_workers": 5,
    "idle_timeout_minutes": 0.15,  # on a busy machine, a new node needs seconds to get its worker
    "upscaling_speed": 5,
    "auth": {},
    "cluster_synced_files": [],
    "file_mounts": {},
    **{f"{step}_commands": [] for step in ("setup", "head_setup", "worker_setup", "worker_start_ray")},
}

# It is slow until `go`. The one move that finds `stall` lasts until `end`.
STALLER = """
import os, time
from pathlib import Path
import numpy as np

class Staller:
    def choose(self, position):
        signals = Path(os.environ["SIGNALS"])
        try:
            (signals / "stall").unlink()
            while not (signals / "end").exists():
                time.sleep(0.1)
        except FileNotFoundError:
            time.sleep(0 if (signals / "go").exists() else 0.3)
        return tuple(np.argwhere(position.view < 0)[0])
"""


def worker_nodes(head):
    raylets = 0
    for process in psutil.Process(head.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            raylets += process.name() == "raylet" and process.status() != psutil.STATUS_ZOMBIE
    return raylets - 1


def test_a_cluster_grows_from_no_cpu_up_to_workers_shrinks_as_the_work_ends_and_gains_a_gpu(
    tmp_path, signals, head_started
):
    (tmp_path / "cluster.json").write_text(json.dumps(CLUSTER))
    Path("staller.py").write_text(STALLER)
    run = (
        "run",
        "experiment=games",
        "board=5x5/4",
        "solver=staller:Staller",
        "move_seconds=600",
        "trials=2000",
    )
    options = "--head", "--num-cpus=0", f"--autoscaling-config={tmp_path / 'cluster.json'}"
    with (
        machine(tmp_path / "host.log") as host,
        host.ray_node("127.0.0.1", tmp_path / "head.log", *options, env=HEAD) as head,
    ):
        wait_until(head_started, head)
        command = host.command(*MINESWEEP, *run, "cluster=auto", "workers=3", "out=out", cwd=Path.cwd())
        with started(command, tmp_path / "driver.log") as driver:
            wait_until(lambda: Activity.read(Path("out")).workers == 3, driver, head)
            assert worker_nodes(head) == 3

            (signals / "stall").touch()
            (signals / "go").touch()
            wait_until(lambda: worker_nodes(head) == 1, driver, head)

            (signals / "end").touch()
            assert driver.wait(240) == 0, driver.log.read_text()
        wait_until(lambda: worker_nodes(head) == 0, head)

        # No node has a GPU now, so the autoscaler must add one, even for the solver's trial start.
        Path("on_a_gpu.py").write_text(ON_A_GPU)
        on_a_gpu = "solver=on_a_gpu:OnAGpu", "gpus_per_worker=1", "trials=20", "cluster=auto", "out=gpu"
        command = host.command(*MINESWEEP, *run, *on_a_gpu, cwd=Path.cwd())
        with started(command, tmp_path / "driver.log") as driver:
            assert driver.wait(240) == 0, driver.log.read_text()
        assert {gpu for gpu, *_ in given_to_processes(signals)} == {"0"}
