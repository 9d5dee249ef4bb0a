"""Reads a kernel's arguments from the words that `arguments.py` has packed.

A named tuple that holds arrays stays where it is, and functions pass its address. Numba would pass each of its hundreds
of numbers to each method, and writing those calls out would take most of the compiler's time.
"""

import functools
import hashlib
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer, infer_getattr
from numba.extending import lower_builtin, lower_getattr_generic, models, register_model

from agents.jit.arguments import ArrayKind, Kind, PythonFunction, TupleKind

WORD = ir.IntType(64)


class Reference(types.Type):
    """The type of such an address."""

    def __init__(self, cls: Any, items: tuple[Any, ...]) -> None:
        self.instance_class, self.items = cls, items
        digest = hashlib.sha256(repr((cls, items)).encode()).hexdigest()[:12]
        super().__init__(f"{cls.__name__}_{digest}")

    @property
    def key(self) -> tuple[Any, ...]:
        return self.instance_class, self.items

    def __hash__(self) -> int:
        return hash(self.name)  # Numba asks very often, and would otherwise go through all the items each time.


@register_model(Reference)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, WORD.as_pointer())


@functools.cache
def numba_type(kind: Kind) -> Any:
    if isinstance(kind, ArrayKind):
        return types.Array(numba.from_dtype(kind.dtype), kind.dimensions, kind.layout, readonly=not kind.writable)
    if isinstance(kind, TupleKind):
        items = tuple(map(numba_type, kind.items))
        if kind.cls is not tuple and _holds_arrays(kind):
            return Reference(kind.cls, items)
        return types.BaseTuple.from_types(items, kind.cls)
    return numba.typeof(PythonFunction(print)) if kind == "function" else getattr(types, kind)


def _holds_arrays(kind: Kind) -> bool:
    return any(map(_holds_arrays, kind.items)) if isinstance(kind, TupleKind) else isinstance(kind, ArrayKind)


@functools.cache
def count_words(kind: Any) -> int:
    if isinstance(kind, Reference | types.BaseTuple):
        return sum(map(count_words, kind.items if isinstance(kind, Reference) else kind))
    return 1 + 2 * kind.ndim if isinstance(kind, types.Array) else 1


def read_item(context: Any, builder: Any, items: tuple[Any, ...], first: Any, index: int) -> Any:
    """One of the items whose words begin at the address `first`."""
    kind, address = items[index], cgutils.gep_inbounds(builder, first, sum(map(count_words, items[:index])))
    if isinstance(kind, Reference):
        return address
    if isinstance(kind, types.BaseTuple):
        values = [read_item(context, builder, tuple(kind), address, place) for place in range(len(kind))]
        return context.make_tuple(builder, kind, values)
    if isinstance(kind, types.Array):
        return _read_array(context, builder, kind, address)
    return _read_word(builder, address, 0, context.get_value_type(kind))


def _read_array(context: Any, builder: Any, kind: Any, address: Any) -> Any:
    data = context.get_data_type(kind.dtype)
    numbers = [_read_word(builder, address, 1 + place, WORD) for place in range(2 * kind.ndim)]
    shape, strides = numbers[: kind.ndim], numbers[kind.ndim :]
    fields = {
        "nitems": functools.reduce(builder.mul, shape, WORD(1)),
        "itemsize": WORD(context.get_abi_sizeof(data)),
        "data": _read_word(builder, address, 0, data.as_pointer()),
        "shape": cgutils.pack_array(builder, shape, WORD),
        "strides": cgutils.pack_array(builder, strides, WORD),
    }
    model = context.data_model_manager[kind]
    array = model.get_value_type()(None)
    for name, value in fields.items():
        array = model.set(builder, array, value, name)
    return array


def _read_word(builder: Any, address: Any, place: int, wanted: Any) -> Any:
    if wanted == ir.IntType(1):
        return builder.icmp_unsigned("!=", _read_word(builder, address, place, WORD), WORD(0))
    return builder.load(builder.bitcast(cgutils.gep_inbounds(builder, address, place), wanted.as_pointer()))


@infer_getattr
class _TypeField(AttributeTemplate):
    key = Reference

    def generic_resolve(self, owner: Reference, name: str) -> Any:
        return dict(zip(owner.instance_class._fields, owner.items, strict=True)).get(name)


@lower_getattr_generic(Reference)
def _build_field(context: Any, builder: Any, owner: Reference, address: Any, name: str) -> Any:
    return read_item(context, builder, owner.items, address, owner.instance_class._fields.index(name))


@infer
class _TypeItem(AbstractTemplate):
    key = "static_getitem"

    def generic(self, arguments: Any, keywords: Any) -> Any:
        owner, index = arguments
        return owner.items[index](*arguments) if isinstance(owner, Reference) else None


@lower_builtin("static_getitem", Reference, types.IntegerLiteral)
def _build_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return read_item(context, builder, signature.args[0].items, *arguments)
