"""Rules out some items of a tuple in one pass. Replacing them one by one would copy a long tuple for each."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from agents.jit.fingerprints import note


def masked(values: tuple[float, ...], kept: Any) -> tuple[float, ...]:
    """The values, with −∞ wherever the row `kept` is false."""
    return tuple(value if keep else -math.inf for value, keep in zip(values, kept, strict=True))


@type_callable(masked)
def _type_masked(context: Any) -> Any:
    return lambda values, kept: values(values, kept) if (kept.ndim, kept.layout) == (1, "C") else None


@lower_builtin(masked, types.UniTuple, types.Array)
def _build_masked(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values = cgutils.unpack_tuple(builder, arguments[0])
    places = [ir.IntType(32)(place) for place in range(len(values))]
    numbers, flags = ir.VectorType(values[0].type, len(values)), ir.VectorType(ir.IntType(8), len(values))
    first = context.make_array(signature.args[1])(context, builder, arguments[1]).data
    kept = builder.icmp_unsigned("!=", builder.load(builder.bitcast(first, flags.as_pointer()), align=1), flags(None))
    vector = numbers(ir.Undefined)
    for place, value in zip(places, values, strict=True):
        vector = builder.insert_element(vector, value, place)
    vector = builder.select(kept, vector, numbers([-math.inf] * len(values)))
    items = [builder.extract_element(vector, place) for place in places]
    return context.make_tuple(builder, signature.return_type, items)


note(__name__)
