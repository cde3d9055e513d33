"""Structs: the kernels' state, grouped by lifetime and passed as one pointer.

A named tuple of arrays costs Numba seven arguments an array at every call, and a test for negative
indices at every access. A `Struct` is declared like one, but compiles to what C would use. From
Python its buffers are NumPy arrays. In a kernel they only take an index, and integers of any width
read as int64, so that signedness never changes under the compiler.

`NUMBA_BOUNDSCHECK=1` checks every index.
"""

import mmap
import operator
from enum import IntEnum
from typing import Any, ClassVar, get_args, get_origin, get_type_hints

import numpy as np
from llvmlite import ir
from numba import config, from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)
from numpy.typing import DTypeLike, NDArray

Int8s = NDArray[np.int8]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Floats = NDArray[np.float64]
Float32s = NDArray[np.float32]

_WORD = ir.IntType(64)
_SLOTS_PER_FIELD = 2  # a buffer keeps its address and its length


def reserve(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """Allocate zeros that take no memory until they are touched, for buffers sized by the worst case."""
    return np.frombuffer(
        mmap.mmap(-1, max(size, 1) * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY), dtype
    )


class _BufferType(types.Type):  # type: ignore[misc]
    def __init__(self, stored: Any) -> None:
        self.stored = stored
        self.read = types.int64 if isinstance(stored, types.Integer) else stored
        super().__init__(f"{stored}s")


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        super().__init__(name)

    def slot(self, field: str) -> int:
        return list(self.fields).index(field) * _SLOTS_PER_FIELD


def compiled_type(annotation: Any) -> Any:
    """Find the Numba type that a Python annotation stands for."""
    plain = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}
    if annotation in plain:
        return plain[annotation]
    if get_origin(annotation) is tuple:
        return types.Tuple([compiled_type(part) for part in get_args(annotation)])
    if get_args(annotation):
        element = get_args(annotation)[-1]
        return _BufferType(from_dtype((get_args(element) or [element])[0]))
    if issubclass(annotation, IntEnum):
        return types.IntEnumMember(annotation, types.int64)
    return annotation._numba_type_


class Struct:
    """Subclass this with annotated fields: numbers, enums, buffers or other structs. Numbers start at 0."""

    _numba_type_: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        hints = {name: hint for name, hint in get_type_hints(cls).items() if not name.startswith("_")}
        fields = {name: compiled_type(hint) for name, hint in hints.items()}
        cls._numba_type_ = _StructType(f"{cls.__module__}.{cls.__name__}", fields)
        for name, hint in hints.items():
            kind, slot = fields[name], cls._numba_type_.slot(name)
            points = isinstance(kind, _BufferType | _StructType)
            setattr(cls, name, _Pointer(name, kind, slot) if points else _Number(hint, slot))

    def __init__(self) -> None:
        self._slots = np.zeros(len(self._numba_type_.fields) * _SLOTS_PER_FIELD, np.int64)
        self._address = self._slots.ctypes.data

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore a copied or unpickled struct, and point its fields at the copy's own buffers."""
        self._slots = state["_slots"]
        for name, value in (state | {"_address": self._slots.ctypes.data}).items():
            setattr(self, name, value)


class _Number:
    """The descriptor through which Python reads and writes a struct's number."""

    def __init__(self, annotation: type, slot: int) -> None:
        self._annotation, self._slot = annotation, slot

    def __get__(self, owner: Struct, _: type) -> Any:
        return self._annotation(self._numbers(owner).item(self._slot))

    def __set__(self, owner: Struct, value: Any) -> None:
        self._numbers(owner)[self._slot] = value

    def _numbers(self, owner: Struct) -> NDArray[Any]:
        return owner._slots.view(np.float64) if self._annotation is float else owner._slots


class _Pointer:
    """The descriptor through which Python points a struct's field at a buffer or at another struct.

    It keeps the value in the struct's `__dict__`. Having no `__get__`, it costs nothing to read.
    """

    def __init__(self, name: str, kind: Any, slot: int) -> None:
        self._name, self._slot = name, slot
        self._dtype = np.dtype(str(kind.stored)) if isinstance(kind, _BufferType) else None

    def __set__(self, owner: Struct, value: Any) -> None:
        if self._dtype is None:
            owner._slots[self._slot] = value._address
        else:
            value = np.ascontiguousarray(value, self._dtype)
            owner._slots[self._slot], owner._slots[self._slot + 1] = value.ctypes.data, value.size
        vars(owner)[self._name] = value


@register_model(_BufferType)
@register_model(_StructType)
class _SlotPointer(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@unbox(_StructType)  # type: ignore[untyped-decorator]
def _unbox(kind: Any, instance: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(instance, "_address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), _WORD.as_pointer())
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _FieldTyping(AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, struct: _StructType, field: str) -> Any:
        return struct.fields.get(field)


@infer_global(operator.getitem)
@infer_global(operator.setitem)
class _ItemTyping(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _: Any) -> Any:
        buffer = args[0]
        if not (isinstance(buffer, _BufferType) and isinstance(args[1], types.Integer)):
            return None
        if len(args) == 2:
            return buffer.read(buffer, types.int64)
        return types.none(buffer, types.int64, buffer.read)


def _apart(builder: Any, access: Any, region: str) -> Any:
    """Tell LLVM that accesses to different regions never overlap, so that it can keep values in registers."""
    add, zero = builder.module.add_metadata, _WORD(0)
    node = add([region, add(["minesweep"]), zero])
    access.set_metadata("tbaa", add([node, node, zero]))
    return access


def _follow(builder: Any, slot: Any, element: Any) -> Any:
    address = builder.load(builder.bitcast(slot, element.as_pointer().as_pointer()))
    address.set_metadata("invariant.load", builder.module.add_metadata([]))  # only Python sets addresses
    return address


def _number(context: Any, builder: Any, struct: _StructType, slots: Any, field: str) -> Any:
    slot = builder.gep(slots, [_WORD(struct.slot(field))])
    return builder.bitcast(slot, context.get_value_type(struct.fields[field]).as_pointer())


@lower_getattr_generic(_StructType)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, struct: _StructType, slots: Any, field: str) -> Any:
    slot = builder.gep(slots, [_WORD(struct.slot(field))])
    if isinstance(struct.fields[field], _BufferType):
        return slot
    if isinstance(struct.fields[field], _StructType):
        return _follow(builder, slot, _WORD)
    return _apart(builder, builder.load(_number(context, builder, struct, slots, field)), f"{struct}.{field}")


@lower_setattr_generic(_StructType)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, args: Any, field: str) -> None:
    struct, given = signature.args
    value = context.cast(builder, args[1], given, struct.fields[field])
    place = _number(context, builder, struct, args[0], field)
    _apart(builder, builder.store(value, place), f"{struct}.{field}")


def item_pointer(context: Any, builder: Any, buffer: _BufferType, slot: Any, index: Any) -> Any:
    if config.BOUNDSCHECK:
        length = builder.load(builder.gep(slot, [_WORD(1)]))
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
            context.call_conv.return_user_exc(builder, IndexError, (builder.function.name,))
    return builder.gep(_follow(builder, slot, context.get_data_type(buffer.stored)), [index], inbounds=True)


@lower_builtin(operator.getitem, _BufferType, types.int64)  # type: ignore[untyped-decorator]
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    buffer = signature.args[0]
    value = _apart(builder, builder.load(item_pointer(context, builder, buffer, *args)), str(buffer))
    return context.cast(builder, value, buffer.stored, buffer.read)


@lower_builtin(operator.setitem, _BufferType, types.int64, types.Any)  # type: ignore[untyped-decorator]
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> None:
    buffer = signature.args[0]
    value = context.cast(builder, args[2], buffer.read, buffer.stored)
    _apart(builder, builder.store(value, item_pointer(context, builder, buffer, *args[:2])), str(buffer))
