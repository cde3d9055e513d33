"""A real Ray cluster of several machines that share neither our code nor the run folder."""

import secrets
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import minesweep
from namespaces import connect, machine
from runs import MINESWEEP, SOURCES, assert_same_results, committed_packs, started, wait_until

HEAD, OTHER = "10.77.0.1", "10.77.0.2"
SWEEP = ["experiment=games", "board=5x5/3,beginner", "solver=safest,dawdler:Dawdler", "trials=1500"]


def start_node(host, address, log, *options):
    command = [sys.executable, Path(__file__).with_name("ray_start.py"), "--num-cpus=1", *options]
    command += ["--object-store-memory=100000000"]
    return started(host.command(*command), log, env={"NODE": address, "PYTHONPATH": ""})


def test_a_node_joins_and_is_killed_mid_run_and_the_rows_are_those_of_one_process(
    tmp_path, signals, ray_folder, monkeypatch
):
    work = Path.cwd()
    out = work / "out"
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    with ExitStack() as stack:
        head, other = (stack.enter_context(machine(tmp_path / f"{name}.log")) for name in ("head", "other"))
        connect(head, other, (HEAD, OTHER))
        for folder in (work, ray_folder, *(Path(root, name) for root in SOURCES for name in _packages(root))):
            other.hide(folder)

        options = "--head", "--port=6379", "--include-dashboard=false"
        first = stack.enter_context(start_node(head, HEAD, tmp_path / "first.log", *options))
        wait_until((ray_folder / "ray" / "ray_current_cluster").exists, first)

        stranger = head.command("RAY_AUTH_TOKEN=wrong", *MINESWEEP, "run", f"cluster={HEAD}:6379", cwd=work)
        with started(stranger, tmp_path / "stranger.log") as refused:
            assert refused.wait(60) == 1
        assert "refuses our token" in refused.log.read_text()

        command = head.command(*MINESWEEP, "run", *SWEEP, "cluster=auto", f"out={out}", cwd=work)
        driver = stack.enter_context(started(command, tmp_path / "driver.log"))
        wait_until(lambda: committed_packs(out), driver, first)

        second = stack.enter_context(
            start_node(other, OTHER, tmp_path / "second.log", f"--address={HEAD}:6379")
        )
        moves = signals / OTHER
        # A shard is at most 75 of these moves, so by now the node has had results stored.
        wait_until(lambda: moves.exists() and moves.stat().st_size > 160, driver, first, second)
        other.kill()
        (signals / "go").touch()

        try:
            status = driver.wait(240)
        except subprocess.TimeoutExpired:
            status = None
        assert status == 0, driver.log.read_text()
        assert "A worker was lost" in driver.log.read_text()

    assert_same_results(out, minesweep.run(*SWEEP, "workers=0", "out=alone").path)


def _packages(root):
    return [name for name in ("minesweep", "minesweep_engine") if Path(root, name).is_dir()]
