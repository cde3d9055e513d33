"""The chance of winning from a position, as a small network estimates it.

Version 1 reads sixty features of the whole position. Version 2 first passes each cell's portrait through a
layer, one for doubtful cells and one for safe cells, and reads the sums and the maxima of the results.
A third such layer tells at a glance how good a guess is, which decides the guesses that are looked into.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from minesweep_engine.inference.count import Count
from minesweep_engine.runtime import vector
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Float32s, Floats, Struct, reserve
from minesweep_engine.solvers.features import FEATURES, describe
from minesweep_engine.solvers.portraits import OVERVIEW, PORTRAIT, Portraits, portray, portray_guess
from minesweep_engine.solvers.terrain import Terrain

WIDTH = 32
SUMS, MAXIMA, POOLED_FEATURES = OVERVIEW, OVERVIEW + 2 * WIDTH, OVERVIEW + 4 * WIDTH  # doubtful, then safe
GLANCE_LAYER, GLANCE_SCALE = 2, 1 / 64
SUM_LIMIT, HALF_SUM = 8.0, 48.0  # sums level off, so that a huge board looks like a large one


@cache
def fitted_layers(weights: Path) -> list[Floats]:
    return [np.array(layer) for layer in json.loads(weights.read_text())]


def _aligned(weights: Floats) -> Float32s:
    """Copy weights to where no vector straddles two cache lines."""
    copy = reserve(weights.size, np.float32)[: weights.size].reshape(weights.shape)
    copy[:] = weights
    return copy


class Network(Struct):
    """The value network's weights and working buffers.

    A layer is stored as a row of weights per input, then its biases. All but the output layer use ReLU.
    """

    reads_portraits: bool
    portraits: Portraits
    cell_layers: Float32s
    first_layer: Float32s
    second_layer: Float32s
    output_layer: Float32s
    # The activations
    cells: Float32s
    features: Float32s
    first: Float32s
    second: Float32s

    def __init__(self, layers: Sequence[Floats], size: int) -> None:
        super().__init__()
        self.first_layer, self.second_layer, self.output_layer = map(_aligned, layers[-3:])
        self.reads_portraits, self.cell_layers = len(layers) > 3, _aligned(np.array(layers[:-3]))
        self.portraits, self.cells = Portraits(size), reserve(WIDTH * size, np.float32)
        self.features = np.zeros(POOLED_FEATURES, np.float32)
        self.first, self.second = np.zeros((2, WIDTH), np.float32)


@inline
def _apply_in_order(layer: Float32s, inputs: Float32s, size: int, out: Float32s) -> None:
    """Apply a layer, summing its inputs strictly in order, so that version 1's rounding never changes."""
    sums = vector.load(layer, WIDTH * size, WIDTH)
    for place in range(size):
        sums += vector.load(layer, WIDTH * place, WIDTH) * inputs[place]
    vector.store(out, 0, vector.maximum(sums, 0.0))


@inline
def _apply(layer: Float32s, start: int, inputs: Float32s, at: int, size: int, out: Float32s, to: int) -> None:
    """Apply the layer stored at `start` to `size` inputs from `at`, and write the result to `out` at `to`.

    Even and odd inputs are summed separately, which is faster.
    """
    even = vector.load(layer, start + WIDTH * size, WIDTH)
    odd = vector.load(layer, start + WIDTH * (size - 1), WIDTH) * (inputs[at + size - 1] if size % 2 else 0.0)
    for place in range(0, size - 1, 2):
        weights = start + WIDTH * place
        even = vector.add_product(even, vector.load(layer, weights, WIDTH), inputs[at + place])
        odd = vector.add_product(odd, vector.load(layer, weights + WIDTH, WIDTH), inputs[at + place + 1])
    vector.store(out, to, vector.maximum(even + odd, 0.0))


@kernel
def _pool_cells(network: Network) -> None:
    portraits, features = network.portraits, network.features
    for feature in range(SUMS, POOLED_FEATURES):
        features[feature] = 0.0
    for place in range(portraits.size):
        pool = WIDTH * portraits.is_safe[place]
        start, to = pool * (PORTRAIT + 1), WIDTH * place
        _apply(network.cell_layers, start, portraits.rows, PORTRAIT * place, PORTRAIT, network.cells, to)
        signals = vector.load(network.cells, to, WIDTH)
        vector.store(features, SUMS + pool, signals + vector.load(features, SUMS + pool, WIDTH))
        vector.store(
            features, MAXIMA + pool, vector.maximum(signals, vector.load(features, MAXIMA + pool, WIDTH))
        )
    for feature in range(SUMS, MAXIMA):
        features[feature] = SUM_LIMIT * features[feature] / (HALF_SUM + features[feature])


@inline
def _exp(power: float) -> float:
    """Approximate `exp` by squaring, which unlike the library's function is the same on every machine."""
    result = 1 + min(max(power, -200.0), 200.0) / 1024
    for _ in range(10):
        result *= result
    return result


@kernel
def glance(network: Network, terrain: Terrain, count: Count, cell: int) -> float:
    """Estimate the chance of winning if a guess survives, up to a factor that all the guesses share."""
    portraits, start = network.portraits, GLANCE_LAYER * WIDTH * (PORTRAIT + 1)
    portray_guess(portraits, terrain, count, cell)
    _apply(network.cell_layers, start, portraits.rows, 0, PORTRAIT, network.cells, 0)
    balance = 0.0
    # the first half of the units count for the guess, and the second half against
    for unit in range(WIDTH // 2):
        balance += network.cells[unit] - network.cells[WIDTH // 2 + unit]
    return _exp(GLANCE_SCALE * balance)


@inline
def _output(network: Network) -> float:
    output = 1.0 * network.output_layer[WIDTH]
    for unit in range(WIDTH):
        output += network.second[unit] * network.output_layer[unit]
    return float(output)


@kernel
def win_chance(network: Network, terrain: Terrain, count: Count) -> float:
    """Estimate the chance of winning from a counted position. Call `survey_terrain` first."""
    if not network.reads_portraits:
        describe(network.features, terrain, count)
        _apply_in_order(network.first_layer, network.features, FEATURES, network.first)
        _apply_in_order(network.second_layer, network.first, WIDTH, network.second)
        return 1 / (1 + _exp(-_output(network)))
    portray(network.portraits, network.features, terrain, count)
    _pool_cells(network)
    _apply(network.first_layer, 0, network.features, 0, POOLED_FEATURES, network.first, 0)
    _apply(network.second_layer, 0, network.first, 0, WIDTH, network.second, 0)
    return min(_exp(_output(network)), 1.0)  # the output is a log-probability, so that separate dangers add
