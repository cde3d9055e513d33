"""Reading run folders in tests, with pandas alone, and watching runs in other processes."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

import minesweep
import minesweep_engine
from minesweep.kinds.games.kind import Games

MINESWEEP = [sys.executable, "-P", "-m", "minesweep"]
SOURCES = [str(Path(package.__path__[0]).parent) for package in (minesweep, minesweep_engine)]


def raising(error, when):
    compute = Games.compute

    def faulty(self, point, start, stop):
        if when(point, start, stop):
            raise error
        return compute(self, point, start, stop)

    return faulty


def summary(out, name):
    return pd.read_parquet(Path(out) / "summary" / f"{name}.parquet")


def as_text(frame):
    """Turn the categories that `load` gives into the text that pandas reads."""
    return frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))


def game_rows(out):
    return pd.read_parquet(Path(out) / "trials" / "games").sort_values(
        ["point_id", "trial"], ignore_index=True
    )


def assert_same_results(one, other):
    """Every summary table and per-game row, timings aside."""
    names = [sorted(path.stem for path in Path(out, "summary").glob("*.parquet")) for out in (one, other)]
    assert names[0] == names[1] != []
    for name in names[0]:
        tables = (summary(out, name).drop(columns="cpu_seconds", errors="ignore") for out in (one, other))
        pd.testing.assert_frame_equal(*tables, check_exact=True)
    if any(Path(out, "trials", "games").exists() for out in (one, other)):
        pd.testing.assert_frame_equal(game_rows(one), game_rows(other))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def committed_packs(out):
    manifest = Path(out, "manifest.json")
    return (
        [pack["shards"]["path"] for pack in json.loads(manifest.read_text())["packs"]]
        if manifest.exists()
        else []
    )


def wait_until(condition, *processes, seconds=240):
    """The limit is generous, as the engine may have to compile. It only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not condition():
        for process in processes:
            assert process.poll() is None, f"{process.args} ended early:\n{process.log.read_text()}"
        assert time.monotonic() < deadline, "\n".join(process.log.read_text() for process in processes)
        time.sleep(0.05)


@contextmanager
def started(command, log, **options):
    """A process in a group of its own, as a shell starts one, with its stdout and stderr in `log`."""
    options["env"] = {**os.environ, "PYTHONPATH": os.pathsep.join(SOURCES), **options.get("env", {})}
    with log.open("w") as file:
        process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
            **options,
        )
    process.log = log
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
