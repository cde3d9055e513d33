"""A plane of bits that stays in vector registers: 16 rows of 32. LLVM fits it to each processor.

`&`, `|`, `^` and `~` work on whole planes. `<<` and `>>` move every row's bits, and `down` and `up` the rows.
What leaves the plane is lost, and zeros come in.

The lanes hold the even rows first, and then the odd ones. Where a plane takes two registers, moving the rows
then shuffles only one of them.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from minesweep_engine.runtime.vector import spread, vector_pointer

ROWS, COLS = 16, 32
_ROW = ir.IntType(COLS)
_LANES = ir.VectorType(_ROW, ROWS)
_ROW_IN = [*range(0, ROWS, 2), *range(1, ROWS, 2)]  # each lane
_LANE_OF = [_ROW_IN.index(row) for row in range(ROWS)]


class _PlaneType(types.Type):  # type: ignore[misc]
    lanes = _LANES


_PLANE = _PlaneType("plane")


class Plane:
    """The type of a plane, for annotations only. Planes exist only inside compiled kernels."""

    _numba_type_ = _PLANE

    if TYPE_CHECKING:

        def __and__(self, other: Self) -> Self: ...
        def __or__(self, other: Self) -> Self: ...
        def __xor__(self, other: Self) -> Self: ...
        def __invert__(self) -> Self: ...
        def __lshift__(self, places: int) -> Self: ...
        def __rshift__(self, places: int) -> Self: ...


@register_model(_PlaneType)
class _Register(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _PlaneType) -> None:
        super().__init__(manager, kind, _LANES)


def _shuffle(builder: Any, lanes: Any, sources: list[int]) -> Any:
    """Take each lane from the given one. A source of `ROWS` gives zeros."""
    return builder.shuffle_vector(lanes, _LANES(None), ir.VectorType(ir.IntType(32), ROWS)(sources))


def _load(_: Any, buffer: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = builder.load(vector_pointer(context, builder, signature, args, _PLANE), align=4)
        return _shuffle(builder, rows, _ROW_IN)

    return _PLANE(buffer, types.int64), emit


def _store(_: Any, buffer: Any, at: Any, plane: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        rows = _shuffle(builder, args[2], _LANE_OF)
        builder.store(rows, vector_pointer(context, builder, signature, args, _PLANE), align=4)

    return types.none(buffer, types.int64, _PLANE), emit


load: Callable[[Any, int], Plane] = intrinsic(_load)  # from 32-bit integers, a row each
store: Callable[[Any, int, Plane], None] = intrinsic(_store)


def _unary(result: Any, emit: Callable[[Any, Any], Any]) -> Callable[[Plane], Any]:
    def instruction(_: Any, plane: Any) -> Any:
        return result(_PLANE), lambda _c, builder, _s, args: emit(builder, *args)

    compiled: Callable[[Plane], Any] = intrinsic(instruction)
    return compiled


def _rows_from(step: int) -> Callable[[Plane], Plane]:
    sources = [_LANE_OF[row + step] if 0 <= row + step < ROWS else ROWS for row in _ROW_IN]
    return _unary(_PLANE, lambda builder, plane: _shuffle(builder, plane, sources))


def _filled_rows(builder: Any, plane: Any) -> Any:
    filled = builder.icmp_unsigned("!=", _shuffle(builder, plane, _LANE_OF), _LANES(None))
    return builder.zext(builder.bitcast(filled, ir.IntType(ROWS)), ir.IntType(64))


def _is_empty(builder: Any, plane: Any) -> Any:
    whole = ir.IntType(ROWS * COLS)
    return builder.icmp_unsigned("==", builder.bitcast(plane, whole), whole(0))


def _bit_count(builder: Any, plane: Any) -> Any:
    for name, result in (("ctpop", _LANES), ("vector.reduce.add", _ROW)):
        prototype = ir.FunctionType(result, [_LANES])
        instruction = cgutils.get_or_insert_function(builder.module, prototype, f"llvm.{name}.v{ROWS}i{COLS}")
        plane = builder.call(instruction, [plane])
    return builder.zext(plane, ir.IntType(64))


down, up = _rows_from(-1), _rows_from(1)
filled_rows: Callable[[Plane], int] = _unary(types.int64, _filled_rows)  # a bit for each that is not empty
is_empty: Callable[[Plane], bool] = _unary(types.boolean, _is_empty)
bit_count: Callable[[Plane], int] = _unary(types.int64, _bit_count)


class _PlaneTyping(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _: Any) -> Any:
        return (
            _PLANE(*(each if each == _PLANE else types.int64 for each in args)) if args[0] == _PLANE else None
        )


def _define(function: Callable[..., Any], operands: tuple[Any, ...], operation: Callable[..., Any]) -> None:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = (at if at.type == _LANES else spread(builder, builder.trunc(at, _ROW), _LANES) for at in args)
        return operation(builder, *lanes)

    infer_global(function)(_PlaneTyping)
    lower_builtin(function, _PlaneType, *operands)(emit)


_define(operator.invert, (), ir.IRBuilder.not_)
_define(operator.and_, (_PlaneType,), ir.IRBuilder.and_)
_define(operator.or_, (_PlaneType,), ir.IRBuilder.or_)
_define(operator.xor, (_PlaneType,), ir.IRBuilder.xor)
_define(operator.lshift, (types.int64,), ir.IRBuilder.shl)
_define(operator.rshift, (types.int64,), ir.IRBuilder.lshr)
