"""One real Ray cluster of two machines that share no code, data file or run folder.

The head has a CPU. The other node has a CPU and two GPUs, of which Ray is only told. The last test ends it.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

import minesweep
from cluster.solvers import DAWDLER, ON_A_GPU, given_to_processes
from minesweep.runs.status import Status
from namespaces import connect, machine, node_environment
from runs import (
    MINESWEEP,
    SOURCES,
    assert_same_results,
    committed_packs,
    game_rows,
    started,
    summary,
    wait_until,
)

HEAD, OTHER = "10.77.0.1", "10.77.0.2"
JOIN = f"--address={HEAD}:6379", "--num-cpus=1"
SWEEP = [
    "experiment=games",
    "board=5x5/3,beginner",
    "solver=safest,dawdler:Dawdler",
    "solver.dawdler:Dawdler.pick=pick.txt",
    "trials=600",
]

# It needs a file for its guesses. Wherever it runs, it also fails by itself in some games.
LAZY = """
import os, time
import numpy as np

class Lazy:
    def choose(self, position):
        if position.view[0, 0] == 2:
            raise ValueError("a two")
        risk = position.probabilities()
        if np.nanmin(risk) > 0:
            risk[-1] *= float(open("model/weights.txt").read())
            time.sleep(0 if os.path.exists("model/hurry") else 0.05)
        return np.unravel_index(np.nanargmin(risk), risk.shape)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    root = tmp_path_factory.mktemp("cluster")
    ray_folder = Path(tempfile.mkdtemp(prefix="ray"))  # Ray's socket paths must be short
    for name in ("signals", "work", "laptop"):
        (root / name).mkdir()
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, ray_folder, ignore_errors=True)
        environment = node_environment() | {
            "RAY_TMPDIR": str(ray_folder),
            "RAY_health_check_period_ms": "1000",  # so that a killed node is missed sooner
            "SIGNALS": str(root / "signals"),
        }
        head, other = (stack.enter_context(machine(root / f"{name}.log")) for name in ("head", "other"))
        connect(head, other, (HEAD, OTHER))
        packages = [Path(source, name) for source in SOURCES for name in ("minesweep", "minesweep_engine")]
        for folder in (root / "work", ray_folder, *filter(Path.is_dir, packages)):
            other.hide(folder)

        def node(host, address, name, *options):
            log = root / f"{name}.log"
            process = stack.enter_context(host.ray_node(address, log, *options, env=dict(environment)))
            wait_until(lambda: "Ray runtime started" in log.read_text(), process)
            return process

        dashboard = "--include-dashboard=true", f"--dashboard-host={HEAD}"
        first = node(head, HEAD, "first", "--head", "--num-cpus=1", *dashboard)
        second = node(other, OTHER, "second", *JOIN, "--num-gpus=2")
        yield SimpleNamespace(
            root=root, environment=environment, head=head, other=other, first=first, second=second, node=node
        )


@pytest.fixture
def signals(cluster, request, ray_folder, monkeypatch):
    """Give a test the cluster's environment, no signals yet, and a working directory on the head alone."""
    for name, value in cluster.environment.items():
        monkeypatch.setenv(name, value)
    for file in (cluster.root / "signals").iterdir():
        file.unlink()
    (work := cluster.root / "work" / request.node.name[:40]).mkdir()
    (work / "dawdler.py").write_text(DAWDLER)
    monkeypatch.chdir(work)
    return cluster.root / "signals"


def on_the_head(cluster, *words):
    return started(cluster.head.command(*words, cwd=Path.cwd()), cluster.root / "driver.log")


def test_a_driver_with_the_wrong_token_is_refused(cluster, signals):
    with on_the_head(cluster, "RAY_AUTH_TOKEN=wrong", *MINESWEEP, "run", f"cluster={HEAD}:6379") as refused:
        assert refused.wait(60) == 1
    assert "refuses our token" in refused.log.read_text()


def test_a_job_that_is_stopped_leaves_a_report_and_goes_on_when_submitted_again(cluster, signals):
    """The recipe of docs/guides/cluster.md, from the other machine, with modules of the job's own."""
    laptop, out = cluster.root / "laptop", Path("out").absolute()
    (laptop / "dawdler.py").write_text(DAWDLER)
    (laptop / "helpers").mkdir()
    (laptop / "helpers" / "__init__.py").touch()
    runtime = {
        "env_vars": {"RAY_JOB_STOP_WAIT_TIME_S": "300"},
        "excludes": ["*.log"],
        "py_modules": [str(laptop / "helpers")],
    }
    sweep = "experiment=games", "board=beginner", "solver=dawdler:Dawdler", "trials=400"

    def job(command, *words, token=os.environ["RAY_AUTH_TOKEN"]):
        line = cluster.other.ray(OTHER, "job", command, f"--address=http://{HEAD}:8265", *words)
        with started(line, cluster.root / "job.log", env={"RAY_AUTH_TOKEN": token}) as client:
            return client.wait(240), client.log.read_text()

    run = *MINESWEEP, "run", *sweep, "cluster=auto", "workers=1", f"out={out}"
    run = "env", f"PYTHONPATH={os.pathsep.join(SOURCES)}", *run
    submit = "submit", "--working-dir", laptop, "--runtime-env-json", json.dumps(runtime)
    status, said = job(*submit, "--", *run, token="wrong")
    assert status != 0
    assert "token" in said

    status, said = job(*submit, "--no-wait", "--submission-id=first", "--", *run)
    assert status == 0, said
    wait_until(lambda: committed_packs(out), cluster.first)
    assert job("stop", "first")[0] == 0
    assert (out / "report.html").exists()
    assert 0 < summary(out, "games").trials[0] < 400

    (signals / "go").touch()
    status, said = job(*submit, "--", *run)
    assert status == 0, said
    assert cluster.head.unroutable() == cluster.other.unroutable() == 0
    assert Status(out).finished
    assert_same_results(out, minesweep.run(*sweep, "workers=0", "out=alone").path)


ON_GPUS = """
import sys, minesweep
from minesweep.runs import runner
from minesweep.runs.execute import ray_nodes

runner._write_report, ray_nodes.JOIN_SECONDS = bool, 0
for settings in (["trials=50"], ["trials=100"], ["gpus_per_worker=4"]):
    try:
        minesweep.run(*sys.argv[1:], *settings)
    except minesweep.InputError as error:
        print("Refused:", error)
"""


def test_a_solver_runs_only_where_the_gpus_are_from_its_trial_start_on(cluster, signals, monkeypatch):
    Path("on_a_gpu.py").write_text(ON_A_GPU)
    sweep = "experiment=games", "board=5x5/3", "solver=safest,on_a_gpu:OnAGpu"
    settings = "gpus_per_worker=0.5", "cluster=auto", "out=out"
    with on_the_head(cluster, sys.executable, "-P", "-c", ON_GPUS, *sweep, *settings) as driver:
        assert driver.wait(240) == 0, driver.log.read_text()
    [refusal] = [line for line in driver.log.read_text().splitlines() if line.startswith("Refused")]
    assert "asks for 4 GPUs, 1 CPU, and no node has that much" in refusal
    assert all(node in refusal for node in ("2 GPUs, 1 CPU, ", "no GPU, 1 CPU, "))
    assert given_to_processes(signals) <= {("0", "1", OTHER), ("1", "1", OTHER)}

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert_same_results("out", minesweep.run(*sweep, "trials=100", "workers=0", "out=alone").path)


def test_an_error_that_only_one_node_has_is_not_stored(cluster, signals):
    sweep = "experiment=games", "board=6x6/6", "solver=lazy:Lazy", "seed=range(0,8)", "trials=150"
    Path("lazy.py").write_text(LAZY)
    Path("model").mkdir()
    Path("model/weights.txt").write_text("0.5")
    with on_the_head(cluster, *MINESWEEP, "run", *sweep, "cluster=auto", "out=out") as driver:
        wait_until(lambda: "Left out" in driver.log.read_text(), driver)
        Path("model/hurry").touch()
        assert driver.wait(240) == 0, driver.log.read_text()

    [line] = [line for line in driver.log.read_text().splitlines() if line.startswith("Left out")]
    assert all(words in line for words in (OTHER, "weights.txt"))
    assert set(game_rows("out").error.dropna()) == {"ValueError: a two (lazy.py:8)"}
    assert_same_results("out", minesweep.run(*sweep, "workers=0", "out=alone").path)


def test_a_node_joins_and_is_killed_mid_run_and_the_rows_are_those_of_one_process(cluster, signals):
    out = Path("out").absolute()
    Path("pick.txt").write_text("-1")
    os.killpg(cluster.second.pid, signal.SIGTERM)  # so that it can join again during the run
    cluster.second.wait(120)
    with on_the_head(cluster, *MINESWEEP, "run", *SWEEP, "cluster=auto", f"out={out}") as driver:
        wait_until(lambda: committed_packs(out), driver, cluster.first)

        moves = signals / OTHER
        assert not moves.exists()
        second = cluster.node(cluster.other, OTHER, "again", *JOIN)
        # A shard is at most 75 of these moves, so by now the node has had results stored.
        wait_until(lambda: moves.exists() and moves.stat().st_size > 160, driver, cluster.first, second)
        cluster.other.kill()
        (signals / "go").touch()

        try:
            status = driver.wait(240)
        except subprocess.TimeoutExpired:
            status = None
        assert status == 0, driver.log.read_text()
        assert "A worker was lost" in driver.log.read_text()

    assert_same_results(out, minesweep.run(*SWEEP, "workers=0", "out=alone").path)
