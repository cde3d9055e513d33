import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import grimp
import pytest
from filelock import FileLock

import minesweep_engine
from minesweep.base import compiling
from minesweep_engine.runtime import cache
from minesweep_engine.runtime.cache import sources

pytestmark = pytest.mark.as_built

SCRIPT = """
from minesweep_engine.census.fifty_fifty import count_placements
assert count_placements(6, 2, 0, 36).consistent == 7
"""


def test_a_kernel_is_keyed_by_exactly_the_modules_that_it_imports():
    def path(module):
        return Path(minesweep_engine.__path__[0]).parent.joinpath(*module.split(".")).with_suffix(".py")

    graph = grimp.build_graph("minesweep_engine", cache_dir=None)
    for module in filter(lambda module: path(module).exists(), graph.modules):
        assert set(sources(path(module))) == set(map(path, {module, *graph.find_upstream_modules(module)}))


def test_a_damaged_cache_is_compiled_again_and_each_processor_has_its_own(tmp_path):
    def run(**settings):
        env = {**os.environ, "MINESWEEP_CACHE_DIR": str(tmp_path), **settings}
        subprocess.run([sys.executable, "-c", SCRIPT], env=env, check=True)
        return {file: file.read_bytes() for file in tmp_path.rglob("*.gz")}

    damaged = {file: data[:500] + bytes(64) + data[564:] for file, data in run().items()}
    for file, data in damaged.items():
        file.write_bytes(data)
    mended = run(NUMBA_CPU_NAME="generic") and run()
    assert damaged
    assert all(mended[file] != data for file, data in damaged.items())
    assert len(list(tmp_path.iterdir())) == 2


def test_a_step_that_another_process_has_begun_is_left_to_it(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folder", lambda: tmp_path)
    built = []
    ours, theirs = (cache.Product(sources.__wrapped__, "o", lambda: built.append(1) or b"code") for _ in "12")
    with FileLock(theirs._file.with_suffix(".lock")):
        ours.make(waits=False)
    assert not built
    theirs.make(waits=False)
    assert (ours.get(), len(built)) == (b"code", 1)


def test_a_helper_shares_the_compiling_and_progress_rises_to_the_end(tmp_path):
    script = """
from minesweep_engine.precompile import compile_parts
from minesweep_engine.signature import EXPECTED, is_compiled, signature
shares = list(compile_parts(["fifty_fifty"], helpers=1))
assert shares == sorted(shares) and shares[0] < shares[-1] == 1
assert is_compiled("fifty_fifty") and not is_compiled("batch") and not list(compile_parts(["fifty_fifty"]))
assert signature("fifty_fifty") == EXPECTED["fifty_fifty"]
"""
    env = {**os.environ, "MINESWEEP_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=env, check=True)


def test_progress_is_announced_once_and_then_told_every_few_seconds(monkeypatch):
    lines, seconds = [], iter([0, 1, 2, 4, 5, 6, 20])
    monkeypatch.setattr(compiling, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    progress = compiling.CompileProgress(lines.append)
    for share in (1, 0, 0.2, 0.5, 0.9, 1, 1):
        progress.update(share)
    assert [line.split()[-1] for line in lines] == ["machine.", "50%", "100%"]
