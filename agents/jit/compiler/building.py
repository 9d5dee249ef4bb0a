"""Builds a kernel: the machine code of one function and of all that it calls."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.errors import TypingError
from numba.core.registry import cpu_target

from agents.jit.arguments import TupleKind
from agents.jit.compiler import intrinsic_code, matrix_calls  # noqa: F401  Importing them tells Numba of their code.
from agents.jit.compiler.calls import register_functions, translate
from agents.jit.compiler.references import WORD, count_words, numba_type, read_item

ENTRY = ir.FunctionType(ir.IntType(32), [WORD.as_pointer(), ir.DoubleType().as_pointer()])


def write_kernel(function: Callable[..., Any], kinds: TupleKind, library: Any) -> None:
    """The library gains a function of its own name. That takes the packed arguments, and returns 0 unless it fails."""
    arguments, context = tuple(map(numba_type, kinds.items)), cpu_target.target_context
    register_functions()
    try:
        with _no_collecting():
            callee = translate(function, arguments)
    except TypingError as error:
        raise TypeError(str(error)) from None

    module = library.create_ir_module(library.name)
    entry = ir.Function(module, ENTRY, library.name)
    (words, result), builder = entry.args, ir.IRBuilder(entry.append_basic_block())
    # The optimiser may then read any word once, before the loop, since nothing that the loop writes can change it.
    words.add_attribute("noalias")
    words.attributes.dereferenceable = 8 * sum(map(count_words, arguments))
    values = [read_item(context, builder, arguments, words, index) for index in range(len(arguments))]
    status, returned = context.call_internal_no_propagate(builder, callee.fndesc, callee.signature, values)
    if callee.signature.return_type != types.none:
        builder.store(context.cast(builder, returned, callee.signature.return_type, types.float64), result)
    builder.ret(builder.zext(status.is_error, ENTRY.return_type))
    library.add_ir_module(module)
    for each in callee.library.with_all_callees():
        library.add_linking_library(each)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and searching them for garbage would take a tenth of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
