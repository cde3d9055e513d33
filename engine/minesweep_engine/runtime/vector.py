"""A network's layer in vector instructions, which add in the same order on every machine."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from minesweep_engine.runtime.struct import item_pointer

WIDTH = 32


@intrinsic  # type: ignore[untyped-decorator]
def dense_layer(_: Any, layer: Any, inputs: Any, input_count: Any, outputs: Any) -> Any:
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
