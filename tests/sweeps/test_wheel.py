import os
import subprocess
import sys
from pathlib import Path

from runs import summary

PROJECT = Path(__file__).parents[2]


def test_the_wheel_runs_from_a_directory_that_holds_the_users_own_modules(tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--disable-pip-version-check"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, PROJECT], check=True
    )
    (site / "minesweep/conf/experiment/games.yaml").rename(site / "minesweep/conf/experiment/in_wheel.yaml")
    assert (site / "minesweep/boards/reading/screenshot/weights.npz").exists()
    work.mkdir()
    for name in ("engine", "pipeline", "conf", "random"):
        (work / f"{name}.py").write_text("raise SystemExit('shadowed')")

    command = [
        site / "bin" / "minesweep",
        "run",
        "experiment=in_wheel",
        "board=5x5/3",
        "trials=30",
        "workers=0",
    ]
    subprocess.run(command, cwd=work, env=os.environ | {"PYTHONPATH": str(site)}, check=True)

    assert summary(work / "outputs" / "in_wheel", "games").trials.tolist() == [30]
