import os
import subprocess
import sys

import pytest

from minesweep_engine.signature import EXPECTED, is_compiled, signature
from minesweep_engine.solvers.registry import BUILT_IN, Solver

pytestmark = pytest.mark.as_built

SOLVERS = [Solver(name, version=version) for name in BUILT_IN for version in BUILT_IN[name]]


@pytest.mark.with_bounds  # too, since it reaches every kernel
@pytest.mark.parametrize("part", EXPECTED)
def test_behaviour_is_pinned(part):
    assert signature(part) == EXPECTED[part], "play has changed: give the solver a new version and measure it"
    assert is_compiled(part)


@pytest.mark.parametrize("solver", SOLVERS, ids=lambda solver: solver.label)
def test_every_version_has_a_signature_that_follows_its_weights(solver, scale_weights):
    scale_weights(1.003)
    assert (signature(solver.label) != EXPECTED[solver.label]) == bool(solver.design.guessing)


def test_a_second_process_loads_every_kernel_from_the_cache_and_imports_nothing_else():
    for part in EXPECTED:
        signature(part)
    script = """
import sys
from minesweep_engine.runtime import compiler
from minesweep_engine.signature import EXPECTED, signature
del compiler.translate, compiler.link
assert all(signature(part) == expected for part, expected in EXPECTED.items())
assert not {"ray", "hydra", "pandas", "minesweep"} & set(sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_bitboards_give_the_same_games_on_a_processor_without_wide_vectors():
    script = "from minesweep_engine.signature import signature; print(signature('safest@1'))"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    found = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert found.strip() == EXPECTED["safest@1"]
