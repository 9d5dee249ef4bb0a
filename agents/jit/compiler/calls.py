"""Lets compiled code call the functions marked `@inline`, and the methods of classes marked `@compiled`.

Numba would optimise each of them and build its machine code, and then do so again within each of its callers. Here
they are only translated to LLVM's language, and the kernel that calls them is optimised and built once.
"""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numba
from numba import types
from numba.core import cgutils, compiler, ssa
from numba.core.codegen import JITCodeLibrary
from numba.core.errors import NumbaError, TypingError
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import lower_builtin

from agents.jit import fingerprints
from agents.jit.compiler.contexts import SMALL
from agents.jit.compiler.references import Reference
from agents.jit.decorators import compiled_classes, inlined_functions

SLIP = "This cannot be compiled:"
NEEDLESS_PASSES = {
    *("with_lifting", "inline_closure_likes", "inline_inlinables", "dead_branch_prune", "nopython_rewrites"),
    *("rewrite_semantic_constants", "find_literally", "literal_unroll", "LiteralPropagation", "ir_legalization"),
    "reconstruct_ssa",  # `_read` has done this.
}

_constants_read: dict[str, str] = {}  # By module.


class _Unbuilt(JITCodeLibrary):
    """A library that keeps its code as it was translated, to be linked into a kernel."""

    def __init__(self, name: str) -> None:
        super().__init__(SMALL.codegen(), name)
        self.modules: list[llvm.ModuleRef] = []
        self.callees: list[JITCodeLibrary] = []

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def add_linking_library(self, library: JITCodeLibrary) -> None:
        self.callees.append(library)

    def finalize(self) -> None:
        pass


def modules_behind(library: _Unbuilt) -> list[llvm.ModuleRef]:
    """Its code and all that it calls. Numba's own comes last, since the linker drops what nothing has yet asked for."""
    found: list[Any] = [library]
    ours, numbas = [], []
    for each in found:
        if isinstance(each, _Unbuilt):
            found += [callee for callee in dict.fromkeys(each.callees) if callee not in found]
            ours += each.modules
        else:
            numbas.append(each._get_module_for_linking())
    return ours + numbas


class Translation(NamedTuple):
    signature: Any
    fndesc: Any  # Numba's description of the function, from which a call to it is written.
    library: _Unbuilt


class _Pipeline(compiler.CompilerBase):
    """Numba's usual passes, less those for reference counts and for features that no kernel uses."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [entry for entry in pipeline.passes if entry[0].name() not in NEEDLESS_PASSES]
        return [pipeline]


@functools.cache
def translate(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Translation:
    """A function, for arguments of these types. Only a function that needs all of Numba loads it."""
    try:
        try:
            return _translate_in(SMALL, function, arguments)
        except Exception as error:  # Numba has many ways of saying that it lacks something.
            if SLIP in str(error):  # The fault lies in a function that this one calls, which has had both tries.
                raise
            return _translate_in(cpu_target.target_context, function, arguments)
    except NumbaError as error:
        raise TypingError(_innermost_slip(function, str(error))) from None


def _translate_in(context: Any, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Translation:
    flags, library = compiler.Flags(), _Unbuilt(function.__qualname__)
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.forceinline = True
    flags.nrt, flags.fastmath, flags.error_model = False, False, "numpy"
    code = _read(function).copy()
    code.func_id = code.func_id.derive()  # Each translation needs a name of its own in the kernel.
    result = compiler.compile_ir(
        context.typing_context, context, code, arguments, None, flags, {}, library=library, pipeline_class=_Pipeline
    )
    result.fndesc.typemap = result.fndesc.calltypes = None  # These are large, and no caller needs them.
    return Translation(result.signature, result.fndesc, library)


@functools.cache
def _read(function: Callable[..., Any]) -> Any:
    """Numba's reading of the bytecode, which is a quarter of the work and is the same for arguments of any type."""
    if function.__module__ not in _constants_read:
        _constants_read[function.__module__] = fingerprints.constants(function.__module__)
    return ssa.reconstruct_ssa(compiler.run_frontend(function))


def forget_stale_code() -> None:
    """A translation holds the values of its module's constants, and a notebook may since have changed one."""
    if any(fingerprints.constants(module) != then for module, then in _constants_read.items()):
        _constants_read.clear()
        _read.cache_clear()
        translate.cache_clear()


def _innermost_slip(function: Callable[..., Any], message: str) -> str:
    """Numba wraps a slip in one message for each call that leads to it. Only the innermost says what is wrong."""
    message = re.sub(r"\x1b\[\d+m", "", message)  # Numba adds bold type where colorama is installed, as on Windows.
    if SLIP not in message:
        code, cause = (
            function.__code__,
            re.sub(r"(Failed in nopython mode|- Resolution failure for literal).*\n", "", message),
        )
        message = f"{SLIP} {function.__qualname__}, at line {code.co_firstlineno} of {code.co_filename}.\n{cause}"
    return re.split("During:|raised from|- Resolution failure for non", SLIP + message.rpartition(SLIP)[2])[0].strip()


def register_functions() -> None:
    """Tells Numba of the functions that have been marked since the last call."""
    while inlined_functions:
        function = inlined_functions.pop()
        infer_global(function, types.Function(_template(function)))


@functools.cache
def _template(function: Callable[..., Any]) -> type:
    """Tells Numba the type of a call, and how to write it."""
    parameters = inspect.signature(function)

    class Template(AbstractTemplate):
        key = staticmethod(function)
        prefer_literal = True  # Otherwise Numba would try each call twice, with constants and with their types.
        this = None  # Numba sets this to the type of `self`, for a method.

        def generic(self, arguments: Any, keywords: Any) -> Any:
            try:
                given = parameters.bind(*([] if self.this is None else [self.this]), *arguments, **keywords)
            except TypeError as error:
                raise TypingError(f"{function.__qualname__}: {error}") from None
            given.apply_defaults()
            kinds = (each if isinstance(each, types.Type) else numba.typeof(each) for each in given.args)
            signature = translate(function, tuple(map(types.unliteral, kinds))).signature.replace(pysig=parameters)
            return signature if self.this is None else signature.as_method()

    @lower_builtin(function, types.VarArg(types.Any))
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = translate(function, tuple(signature.args))
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, callee.signature, arguments)

    return Template


def _type_method(template: Any, owner: Any, name: str) -> Any:
    method = getattr(owner.instance_class, name, None)
    is_compiled = owner.instance_class in compiled_classes and inspect.isfunction(method)
    return types.BoundFunction(_template(method), owner) if is_compiled else None


for _owner in (Reference, types.BaseNamedTuple):
    infer_getattr(type("Methods", (AttributeTemplate,), {"key": _owner, "generic_resolve": _type_method}))
