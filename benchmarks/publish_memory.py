"""Peak memory of `minesweep publish --repo`, on a run ten times the size of `benchmark`.

    python benchmarks/publish_memory.py [--scale 10] [--run FOLDER]

Playing that run would take hours, so unless --run names a real one, its rows are those of a few hundred
real trials over and over, under new trial numbers, with every view and board id made distinct. They are
for this measurement only, and go to the tests' stand-in hub on loopback.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
LIMIT_MB = 1000
REAL_TRIALS = 200
AS_LINE_ENDS = str.maketrans("01", "\r\n")
SPEED_UP = 20  # about how much faster positions are repeated than played; shards keep their real size


def repeat_real_trials(kind):
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    from minesweep.boards.identity import split_of
    from minesweep.model.kind import Computed

    points, compute = {}, kind.compute
    real = cache(lambda point_id: compute(points[point_id], 0, REAL_TRIALS).rows)

    def repeated(point, start, stop):
        points[point.id] = point
        sample = real(point.id)
        laps = np.arange(start // REAL_TRIALS, -(-stop // REAL_TRIALS))
        trials = (laps[:, None] * REAL_TRIALS + sample["trial"].to_numpy()).ravel()
        wanted = np.flatnonzero((start <= trials) & (trials < stop))
        rows = sample.take(wanted % len(sample))
        columns = dict(zip(rows.column_names, rows.columns, strict=True)) | {"trial": trials[wanted]}
        if "layout_id" in columns:
            ids = [f"{point.id[:8]}{trial:08x}" for trial in trials[wanted]]
            columns["layout_id"] = pa.array(ids, pa.string())
        if "view" in columns:
            # The trial's number in line ends: they make the view distinct, and are no cells.
            ends = pa.array([f"{trial:b}".translate(AS_LINE_ENDS) for trial in trials[wanted]], pa.string())
            columns["view"] = pc.binary_join_element_wise(columns["view"], ends, "")
            columns["split"] = [split_of(board) for board in ids]
        rows = pa.table(columns, schema=sample.schema)
        won = np.packbits(rows["won"].to_numpy(), bitorder="little").tobytes() if "won" in columns else None
        return Computed(kind.tally_rows(point, rows), rows, won)

    kind.compute = repeated


def build(out, scale):
    import yaml

    import minesweep
    from minesweep.kinds import KINDS
    from minesweep.runs.execute import scheduler

    preset = yaml.safe_load((ROOT / "conf/experiment/benchmark.yaml").read_text(encoding="utf-8"))
    scheduler.TASK_SECONDS /= SPEED_UP
    sizes = []
    for name, part in preset["parts"].items():
        if KINDS[part["kind"]].trial_table and "unless" not in part:
            repeat_real_trials(KINDS[part["kind"]])
            sizes.append(f"parts.{name}.trials={round(float(part['trials']) * scale)}")
    # The other kinds store no rows, so their trials do not change the dataset's size.
    quick = ("trials=1e5", "exhaustive_limit=1e6")
    minesweep.run("experiment=benchmark", *sizes, *quick, "workers=0", f"out={out}")


def publish(run, home):
    sys.path.append(str(ROOT / "tests"))
    from stand_in_hub import StandInHub

    with StandInHub() as hub:
        command = [sys.executable, "-m", "minesweep", "publish", run, "--repo", "lab/memory"]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        child = subprocess.Popen(command, env=environment | hub.environment(home))
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("publishing failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--run", type=Path)
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        run = args.run or Path(scratch) / "run"
        if args.run is None:
            # In a process of its own: a child's peak would start from its parent's.
            builder = multiprocessing.get_context("spawn").Process(target=build, args=(run, args.scale))
            builder.start()
            builder.join()
        megabytes, seconds = publish(run, Path(scratch) / "home")
    print(f"peak memory {megabytes:.0f} MB (limit {LIMIT_MB}), {seconds:.0f} CPU-seconds")
    return int(megabytes >= LIMIT_MB)


if __name__ == "__main__":
    sys.exit(main())
