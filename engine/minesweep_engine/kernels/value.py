"""The chance of winning from a position, as a small network estimates it from the position's features."""

from collections.abc import Sequence

import numpy as np

from minesweep_engine.kernels.features import FEATURES
from minesweep_engine.kernels.jit import inline, kernel
from minesweep_engine.kernels.struct import Floats, Struct

WIDTH = 32


class Network(Struct):
    """Two rectified layers and a logistic output. A layer is a row of weights per input, then its biases."""

    first_layer: Floats
    second_layer: Floats
    output_layer: Floats
    features: Floats
    first: Floats
    second: Floats

    def __init__(self, layers: Sequence[Floats]) -> None:
        super().__init__()
        self.first_layer, self.second_layer, self.output_layer = layers
        self.features, self.first, self.second = np.zeros(FEATURES), np.zeros(WIDTH), np.zeros(WIDTH)


@inline
def _apply(layer: Floats, inputs: Floats, input_count: int, outputs: Floats) -> None:
    for unit in range(WIDTH):
        outputs[unit] = layer[input_count * WIDTH + unit]
    for source in range(input_count):
        signal = inputs[source]
        for unit in range(WIDTH):
            outputs[unit] += signal * layer[source * WIDTH + unit]
    for unit in range(WIDTH):
        outputs[unit] = max(outputs[unit], 0.0)


@kernel
def win_chance(network: Network) -> float:
    _apply(network.first_layer, network.features, FEATURES, network.first)
    _apply(network.second_layer, network.first, WIDTH, network.second)
    logit = network.output_layer[WIDTH]
    for unit in range(WIDTH):
        logit += network.second[unit] * network.output_layer[unit]
    odds_against = 1 - min(max(logit, -200.0), 200.0) / 1024
    for _ in range(10):  # exp by squaring, which unlike the library's is the same on every machine
        odds_against *= odds_against
    return float(1 / (1 + odds_against))
