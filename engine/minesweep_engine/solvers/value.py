"""The chance of winning from a position, as a small network estimates it from the position's features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from minesweep_engine.runtime.jit import kernel
from minesweep_engine.runtime.struct import Float32s, Floats, Struct, item_pointer
from minesweep_engine.solvers.features import FEATURES

WIDTH = 32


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
        self.first_layer, self.second_layer, self.output_layer = (
            layer.astype(np.float32) for layer in layers
        )
        self.features = np.zeros(FEATURES, np.float32)
        self.first, self.second = np.zeros((2, WIDTH), np.float32)


@intrinsic  # type: ignore[untyped-decorator]
def _apply(_: Any, layer: Any, inputs: Any, input_count: Any, outputs: Any) -> Any:
    """outputs = max(biases + inputs @ weights, 0). A plain loop would not keep the sums in registers."""
    vector = ir.VectorType(ir.FloatType(), WIDTH)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def pointer(argument: int, index: Any) -> Any:
            return item_pointer(context, builder, signature.args[argument], args[argument], index)

        def row(argument: int, index: Any) -> Any:
            return builder.bitcast(
                pointer(argument, builder.mul(index, index.type(WIDTH))), vector.as_pointer()
            )

        sums = cgutils.alloca_once_value(builder, builder.load(row(0, args[2]), align=4))
        with cgutils.for_range(builder, args[2]) as loop:
            signal = builder.insert_element(
                vector(None), builder.load(pointer(1, loop.index)), loop.index.type(0)
            )
            signals = builder.shuffle_vector(signal, signal, ir.VectorType(ir.IntType(32), WIDTH)(None))
            products = builder.fmul(signals, builder.load(row(0, loop.index), align=4))
            builder.store(builder.fadd(builder.load(sums), products), sums)
        total, zero = builder.load(sums), vector(None)
        rectified = builder.select(builder.fcmp_ordered(">", total, zero), total, zero)
        builder.store(rectified, row(3, args[2].type(0)), align=4)

    return types.none(layer, inputs, types.int64, outputs), emit


@kernel
def win_chance(network: Network) -> float:
    _apply(network.first_layer, network.features, FEATURES, network.first)
    _apply(network.second_layer, network.first, WIDTH, network.second)
    logit = 1.0 * network.output_layer[WIDTH]
    for unit in range(WIDTH):
        logit += network.second[unit] * network.output_layer[unit]
    odds_against = 1 - min(max(logit, -200.0), 200.0) / 1024
    for _ in range(10):  # exp by squaring, which unlike the library's is the same on every machine
        odds_against *= odds_against
    return float(1 / (1 + odds_against))
