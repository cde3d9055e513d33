import os
import subprocess
import sys
from pathlib import Path

import grimp

import minesweep_engine
from minesweep_engine.runtime.cache import sources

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

    damaged = {file: data[:2000] + bytes(64) + data[2064:] for file, data in run().items()}
    for file, data in damaged.items():
        file.write_bytes(data)
    mended = run(NUMBA_CPU_NAME="generic") and run()
    assert damaged
    assert all(mended[file] != data for file, data in damaged.items())
    assert len(list(tmp_path.iterdir())) == 2
