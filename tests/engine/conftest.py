from pathlib import Path

import pytest

from minesweep_engine.solvers.registry import BUILT_IN
from minesweep_engine.solvers.value import fitted_layers


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent and not item.get_closest_marker("as_built"):
            item.add_marker(pytest.mark.with_bounds)


@pytest.fixture
def scale_weights():
    """Multiplies the weights of every value network, until the test ends."""

    def scale(factor):
        designs = [design for versions in BUILT_IN.values() for design in versions.values()]
        for weights in {design.guessing.weights for design in designs if design.guessing}:
            for layer in fitted_layers(weights):
                layer *= factor

    yield scale
    fitted_layers.cache_clear()
