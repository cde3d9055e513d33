"""Vectors of float32 that stay in registers. Lanes never mix, so every machine computes the same.

A vector is loaded from a buffer, with a constant width. `+`, `*` and `maximum` also take a number second.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from minesweep_engine.runtime.struct import item_pointer


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.lanes = ir.VectorType(ir.FloatType(), width)
        super().__init__(f"vector{width}")


@register_model(_VectorType)
class _Register(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, kind.lanes)


def vector_pointer(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    buffer, (slot, at) = signature.args[0], args[:2]
    # only to check the bounds of the last lane
    item_pointer(context, builder, buffer, slot, builder.add(at, at.type(kind.lanes.count - 1)))
    return builder.bitcast(item_pointer(context, builder, buffer, slot, at), kind.lanes.as_pointer())


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def load(_: Any, buffer: Any, at: Any, width: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(vector_pointer(context, builder, signature, args, signature.return_type), align=4)

    return _VectorType(width.literal_value)(buffer, types.int64, width), emit


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, buffer: Any, at: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], vector_pointer(context, builder, signature, args, vector), align=4)

    return types.none(buffer, types.int64, vector), emit


@intrinsic  # type: ignore[untyped-decorator]
def add_product(_: Any, total: Any, vector: Any, number: Any) -> Any:
    """Compute `total + vector * number` with a single rounding."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = total.lanes
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(lanes, [lanes] * 3), f"llvm.fma.v{lanes.count}f32"
        )
        return builder.call(fused, [args[1], spread(builder, args[2], lanes), args[0]])

    return total(total, vector, types.float32), emit


def spread(builder: Any, number: Any, lanes: Any) -> Any:
    first = builder.insert_element(lanes(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes.count)(None))


def maximum(one: Any, other: Any) -> Any:
    raise TypeError("vectors exist only in kernels")


@infer_global(operator.add)
@infer_global(operator.iadd)
@infer_global(operator.mul)
@infer_global(maximum)
class _LanewiseTyping(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _: Any) -> Any:
        left, right = args
        return left(left, left if right == left else types.float32) if isinstance(left, _VectorType) else None


def _define(function: Callable[[Any, Any], Any], operation: Callable[[Any, Any, Any], Any]) -> None:
    @lower_builtin(function, _VectorType, _VectorType)  # type: ignore[untyped-decorator]
    @lower_builtin(function, _VectorType, types.float32)  # type: ignore[untyped-decorator]
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = args
        return operation(
            builder, left, right if right.type == left.type else spread(builder, right, left.type)
        )


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.iadd, ir.IRBuilder.fadd)
_define(operator.mul, ir.IRBuilder.fmul)
_define(maximum, lambda builder, one, two: builder.select(builder.fcmp_ordered(">", one, two), one, two))
