"""Lets compiled code call the functions of `matrices.py`."""

import functools
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from agents.jit import matrices
from agents.jit.compiler import matrix_code, product_code
from agents.jit.compiler.contexts import SMALL
from agents.jit.compiler.vector_builder import FLOAT, INDEX, Matrix, VectorBuilder, shared_routine

SHARED: dict[Any, tuple[int, int]] = {
    product_code.write_dense_product: (4, 1),
    product_code.write_sparse_product: (4, 1),
    matrix_code.write_inner_products: (4, 0),
    matrix_code.write_transpose: (2, 0),
}  # Each routine takes so many matrices, and so many numbers.


def _write_call(
    write: Callable[..., Any], numbers: tuple[int, ...], context: Any, builder: Any, signature: Any, arrays: Any
) -> Any:
    """Short code is written in place. Long code is called, so that it is compiled only once."""
    given = [
        _as_matrix(builder, context.make_array(kind)(context, builder, array))
        for kind, array in zip(signature.args, arrays, strict=True)
    ]
    code = VectorBuilder(builder.block)
    arguments, answer = (*given, *map(INDEX, numbers)), None
    if write in SHARED:
        code.call_shared(write, *arguments)
    else:
        answer = write(code, *arguments)
    builder.position_at_end(code.block)
    return answer or context.get_dummy_value()


def write_shared() -> llvm.ModuleRef:
    """The long code, which all networks call."""
    module, size = SMALL.create_module(__name__), len(Matrix._fields)
    for write, (count, numbers) in SHARED.items():
        arguments = [FLOAT.as_pointer(), INDEX, INDEX, INDEX, INDEX] * count + [INDEX] * numbers
        function = shared_routine(module, write, arguments)
        code = VectorBuilder(function.append_basic_block())
        given = [Matrix(*function.args[size * i : size * (i + 1)]) for i in range(count)]
        write(code, *given, *function.args[size * count :])
        code.ret_void()
    return llvm.parse_assembly(str(module))


def _as_matrix(builder: Any, array: Any) -> Matrix:
    shape = cgutils.unpack_tuple(builder, array.shape)
    steps = [builder.ashr(stride, INDEX(2)) for stride in cgutils.unpack_tuple(builder, array.strides)]
    data = builder.bitcast(array.data, FLOAT.as_pointer())
    return Matrix(data, *[INDEX(1), *shape][-2:], *[INDEX(0), *steps][-2:])


def _register(function: Callable[..., Any], write: Callable[..., Any], *numbers: int, result: Any = types.none) -> None:
    def signature(*arrays: Any) -> Any:
        return result(*arrays) if all(array.dtype == types.float32 for array in arrays[1:]) else None

    signature.__wrapped__ = function  # type: ignore[attr-defined]  # Numba reads the arguments' names from it.
    type_callable(function)(lambda context: signature)
    lower_builtin(function, types.VarArg(types.Array))(functools.partial(_write_call, write, numbers))


_register(matrices.product, product_code.write_product, product_code.PLAIN)
_register(matrices.rectified_product, product_code.write_product, product_code.RECTIFIED)
_register(matrices.gated_product, product_code.write_product, product_code.GATED)
_register(matrices.inner_products, matrix_code.write_inner_products)
_register(matrices.transpose, matrix_code.write_transpose)
_register(matrices.same_bits, matrix_code.write_same_bits, result=types.boolean)
_register(matrices.copy_row, matrix_code.write_copy_row)
