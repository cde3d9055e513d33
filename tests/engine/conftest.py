import pytest

from minesweep_engine.solvers.registry import BUILT_IN
from minesweep_engine.solvers.value import fitted_layers


@pytest.fixture
def scale_weights():
    """Multiplies the weights of every value network, until the test ends."""

    def scale(factor):
        for weights in {design.weights for versions in BUILT_IN.values() for design in versions.values()}:
            for layer in fitted_layers(weights) if weights else []:
                layer *= factor

    yield scale
    fitted_layers.cache_clear()
