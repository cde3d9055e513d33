"""Time and memory of the whole `minesweep analyze` command, on expert positions and the hard lattices.

    python benchmarks/analyze.py [--peer]

Each figure is one fresh process, with the engine already compiled. Every cell that is called safe is
checked again by SciPy's integer programming. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).parents[1] / "tests/data"
MOST_MEGABYTES = 2000
PEER_SECONDS = 30
PEER = """
import sys, ms_toollib
header, *rows = open(sys.argv[1]).read().split()
board = [[10 if cell == "H" else int(cell) for cell in row] for row in rows]
ms_toollib.cal_probability_enum(board, float(header.split("x")[2]))
"""


class Measurement(NamedTuple):
    answer: dict[str, Any]
    seconds: float
    cpu_seconds: float
    megabytes: float
    imports_ray: bool


def measure(path: Path) -> Measurement:
    command = [sys.executable, "-X", "importtime", "-m", "minesweep", "analyze", str(path), "--json"]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        log = err.read().splitlines()
        if process.returncode:
            raise SystemExit(f"{path.name}: {log[-1]}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        imports_ray = any(line.rpartition("|")[2].strip() == "ray" for line in log)
        return Measurement(json.load(out), seconds, usage.ru_utime + usage.ru_stime, megabytes, imports_ray)


def unproven_safe_cells(answer: dict[str, Any]) -> int:
    """Cells called safe that can hold a mine after all, on the grounds that their proofs give."""
    # Imported late: a child's peak memory starts from that of this process.
    import numpy as np
    from scipy.optimize import Bounds, LinearConstraint, milp

    cells = [(r, c) for r, row in enumerate(answer["view"]) for c, shown in enumerate(row) if shown == "H"]
    rows, cols = np.array(cells).T
    unproven = {tuple(cell) for cell in answer["safe"]}
    for proof in (proof for proof in answer["proofs"] if proof["safe"]):
        sums = [
            (np.maximum(abs(rows - r), abs(cols - c)) == 1, int(answer["view"][r][c]))
            for r, c in proof["clues"]
        ]
        sums += [((rows == r) & (cols == c), [r, c] in answer["certain_mines"]) for r, c in proof["given"]]
        sums += [(np.ones(len(cells)), answer["mines"])] * proof["uses_mine_count"]
        matrix, totals = (np.array(part, float) for part in zip(*sums, strict=True))
        claimed = np.array([list(cell) in proof["safe"] for cell in cells], float)
        constraints = LinearConstraint(matrix, totals, totals)
        most = milp(-claimed, constraints=constraints, integrality=1, bounds=Bounds(0, 1))
        if most.success and round(most.fun) == 0:
            unproven -= {tuple(cell) for cell in proof["safe"]}
    return len(unproven)


def expert_files(folder: Path) -> list[Path]:
    for line in (DATA / "positions.jsonl").read_text().splitlines():
        if (name := json.loads(line)["name"]).startswith("expert"):
            (folder / f"{name}.json").write_text(line)
    return sorted(folder.iterdir())


def time_peer(path: Path) -> str:
    start = time.perf_counter()
    try:
        subprocess.run([sys.executable, "-c", PEER, path], check=True, timeout=PEER_SECONDS)
    except subprocess.TimeoutExpired:
        return f"not finished after {PEER_SECONDS} s"
    return f"{time.perf_counter() - start:.1f} s"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", action="store_true", help="also time ms_toollib on lattice-15")
    parser.add_argument("--experts", type=int, metavar="N", help="time only N of the expert positions")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        experts = expert_files(Path(folder))[: args.experts]
        cases = [(f"expert, worst of {len(experts)}", experts, 2, True)]
        for side, seconds in ((15, 5), (21, 20), (41, 20)):
            cases.append((f"lattice-{side}", [DATA / f"hard/lattice-{side}.mine"], seconds, side == 15))
        measure(experts[0])  # compiles
        measured = [[measure(path) for path in paths] for _, paths, _, _ in cases]

    print("| position | seconds | CPU seconds | MB | answer | safe cells | unproven | target | met |")
    print("| --- " * 9 + "|")
    all_met = True
    for (name, _, limit, must_be_exact), runs in zip(cases, measured, strict=True):
        seconds, cpu, megabytes = (max(run[field] for run in runs) for field in (1, 2, 3))
        exact = all(run.answer["exact"] for run in runs)
        safe = sum(len(run.answer["safe"]) for run in runs)
        unproven = sum(unproven_safe_cells(run.answer) for run in runs)
        met = seconds < limit and megabytes < MOST_MEGABYTES and (exact or not must_be_exact)
        met &= not unproven and not any(run.imports_ray for run in runs)
        all_met &= met
        print(
            f"| {name} | {seconds:.2f} | {cpu:.2f} | {megabytes:.0f} | {'exact' if exact else 'estimate'} "
            f"| {safe} | {unproven} | under {limit} s | {'yes' if met else 'NO'} |"
        )
    if args.peer:
        print(f"\nms_toollib on lattice-15: {time_peer(DATA / 'hard/lattice-15.mine')}")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
