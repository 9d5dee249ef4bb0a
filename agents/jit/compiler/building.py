"""Writes a kernel in LLVM's language: one function, all that it calls, and an entry that reads its arguments."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import TypingError

from agents.jit.arguments import TupleKind
from agents.jit.compiler import matrix_calls  # noqa: F401  Importing it tells Numba of its code.
from agents.jit.compiler.calls import forget_stale_code, modules_behind, register_functions, translate
from agents.jit.compiler.contexts import SMALL
from agents.jit.compiler.references import WORD, count_words, numba_type, read_item

ENTRY = ir.FunctionType(ir.IntType(32), [WORD.as_pointer(), ir.DoubleType().as_pointer()])


@global_compiler_lock
def write_kernel(function: Callable[..., Any], kinds: TupleKind, name: str) -> llvm.ModuleRef:
    """The entry has that name. It takes the packed arguments and the result's place, and returns 0 unless it fails."""
    arguments, context = tuple(map(numba_type, kinds.items)), SMALL
    register_functions()
    forget_stale_code()
    try:
        callee = translate(function, arguments)
    except TypingError as error:
        raise TypeError(str(error)) from None

    module = context.create_module(name)
    entry = ir.Function(module, ENTRY, name)
    (words, result), builder = entry.args, ir.IRBuilder(entry.append_basic_block())
    # The optimiser may then read any word once, before the loop, since nothing that the loop writes can change it.
    words.add_attribute("noalias")
    words.attributes.dereferenceable = 8 * sum(map(count_words, arguments))
    values = [read_item(context, builder, arguments, words, index) for index in range(len(arguments))]
    status, returned = context.call_internal_no_propagate(builder, callee.fndesc, callee.signature, values)
    if callee.signature.return_type != types.none:
        builder.store(context.cast(builder, returned, callee.signature.return_type, types.float64), result)
    builder.ret(builder.zext(status.is_error, ENTRY.return_type))

    kernel = llvm.parse_assembly(str(module))
    for each in modules_behind(callee.library):
        kernel.link_in(each, preserve=True)
    for each in (*kernel.functions, *kernel.global_variables):
        if each.name != name and not each.is_declaration:
            each.linkage = "internal"
    return kernel
