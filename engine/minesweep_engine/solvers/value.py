"""The chance of winning from a position, as a small network estimates it from the position's features."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from minesweep_engine.runtime.jit import kernel
from minesweep_engine.runtime.struct import Float32s, Floats, Struct
from minesweep_engine.runtime.vector import WIDTH, dense_layer
from minesweep_engine.solvers.features import FEATURES


@cache
def fitted_layers(weights: Path) -> list[Floats]:
    return [np.array(layer) for layer in json.loads(weights.read_text())]


class Network(Struct):
    """Two rectified layers and a logistic output. A layer is a row of weights per input, then its biases."""

    first_layer: Float32s
    second_layer: Float32s
    output_layer: Float32s
    features: Float32s
    first: Float32s
    second: Float32s

    def __init__(self, layers: Sequence[Floats]) -> None:
        super().__init__()
        self.first_layer, self.second_layer, self.output_layer = layers  # type: ignore[assignment]
        self.features = np.zeros(FEATURES, np.float32)
        self.first, self.second = np.zeros((2, WIDTH), np.float32)


@kernel
def win_chance(network: Network) -> float:
    dense_layer(network.first_layer, network.features, FEATURES, network.first)
    dense_layer(network.second_layer, network.first, WIDTH, network.second)
    logit = 1.0 * network.output_layer[WIDTH]
    for unit in range(WIDTH):
        logit += network.second[unit] * network.output_layer[unit]
    odds_against = 1 - min(max(logit, -200.0), 200.0) / 1024
    for _ in range(10):  # exp by squaring, which unlike the library's is the same on every machine
        odds_against *= odds_against
    return float(1 / (1 + odds_against))
