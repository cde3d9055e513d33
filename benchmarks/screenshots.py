"""Time the screenshot reader on drawn pictures, or count how many of a folder's pictures it reads right.

    python benchmarks/screenshots.py [FOLDER]

FOLDER holds pictures and `expected.json`, which maps each file's name to {"board": ROWS}. A row has 0 to 8,
H for a hidden cell, F for a flag and * for a shown mine. Times are CPU seconds on one thread.
"""

import json
import os
import sys
import time
from collections import Counter
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import numpy as np

from minesweep import InputError
from minesweep.boards.reading.grid import around
from minesweep.boards.reading.screenshot import read_screenshot
from screenshots import draw_desktop, draw_window, saved


def outcome(data: bytes, rows: list[str]) -> tuple[str, float]:
    start = time.process_time()
    try:
        screenshot = read_screenshot(data)
    except InputError:
        return "refused", time.process_time() - start
    is_right = list(screenshot.rows) == [row.replace("*", "H") for row in rows]
    return (
        "in doubt" if screenshot.doubtful else "right" if is_right else "MISREAD",
        time.process_time() - start,
    )


def drawn() -> dict[str, tuple[bytes, list[str]]]:
    mined = np.random.default_rng(0).random((16, 30)) < 0.2
    cells = np.where(mined, "F", around(mined).astype(str))
    rows = ["".join(row) for row in cells]
    pictures = {
        "a window": draw_window(rows),
        "1920x1080": draw_desktop((1920, 1080), (draw_window(rows), (700, 300))),
        "3840x2160": draw_desktop((3840, 2160), (draw_window(rows, pitch=48), (1400, 600))),
    }
    return {name: (saved(picture), rows) for name, picture in pictures.items()}


def stored(folder: Path) -> dict[str, tuple[bytes, list[str]]]:
    expected = json.loads((folder / "expected.json").read_bytes())
    return {name: ((folder / name).read_bytes(), entry["board"]) for name, entry in expected.items()}


if __name__ == "__main__":
    counts: Counter[str] = Counter()
    for name, (data, rows) in (stored(Path(sys.argv[1])) if sys.argv[1:] else drawn()).items():
        result, seconds = outcome(data, rows)
        counts[result] += 1
        print(f"{name:32} {result:9} {seconds:.2f} s")
    print(", ".join(f"{count} {result}" for result, count in counts.items()))
