"""Machine instructions on 64-bit words. Words are int64 throughout, so `>>` would copy the sign bit."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_ZERO_IS_DEFINED = ir.IntType(1)(0)


def signed(word: int) -> int:
    """Convert an unsigned 64-bit word to the int64 with the same bits."""
    return (word + 2**63) % 2**64 - 2**63


def _unary(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def instruction(_: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda _c, builder, _s, args: emit(builder, *args)

    return cast(Callable[[int], int], intrinsic(instruction))


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Callable[[int, int], int]:
    def instruction(_: Any, left: Any, right: Any) -> Any:
        return types.int64(types.int64, types.int64), lambda _c, builder, _s, args: emit(builder, *args)

    return cast(Callable[[int, int], int], intrinsic(instruction))


popcount = _unary(lambda builder, word: builder.ctpop(word))
lowest_bit = _unary(lambda builder, word: builder.cttz(word, _ZERO_IS_DEFINED))
bit_length = _unary(lambda builder, word: builder.sub(word.type(64), builder.ctlz(word, _ZERO_IS_DEFINED)))
shift_down = _binary(lambda builder, word, places: builder.lshr(word, places))

# Numba's own + and * let the compiler assume that nothing overflows. Hashes need them to wrap.
wrapping_add = _binary(lambda builder, left, right: builder.add(left, right))
wrapping_mul = _binary(lambda builder, left, right: builder.mul(left, right))
