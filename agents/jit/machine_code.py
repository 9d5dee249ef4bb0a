"""Turns a module of LLVM's language into machine code, and loads machine code into this process.

It does without Numba where it can, since starting Numba takes longer than loading a file from the cache.
"""

import ctypes
import functools
import math
import sys

import llvmlite.binding as llvm


def assemble(module: llvm.ModuleRef) -> bytes:
    """Optimises the module, and returns it as an object file for this processor."""
    module.verify()
    # Tuned to this processor, the optimiser would unroll loops much further, which slows compiling and gains nothing.
    passes = llvm.create_pass_builder(_machine("generic"), llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    return _machine(llvm.get_host_cpu_name()).emit_object(module)


def load(object_file: bytes) -> None:
    """Its functions can then be called by code that is loaded later, and found by `address_of`."""
    # Some code, such as that for `math.gamma`, calls helpers whose addresses LLVM learns only as Numba starts.
    if b"numba_" in object_file:
        import agents.jit.compiler.contexts  # noqa: F401
    _engine().add_object_file(llvm.ObjectFileRef.from_data(object_file))
    _engine().finalize_object()


def address_of(function: str) -> int:
    return _engine().get_function_address(function)


@functools.cache
def _engine() -> llvm.ExecutionEngine:
    if sys.platform == "win32":  # Several libraries there have a `cos`, and only Python's own gives Python's digits.
        for name in dir(math):
            if name.isalnum() and hasattr(ctypes.cdll.ucrtbase, name):
                llvm.add_symbol(name, ctypes.cast(ctypes.cdll.ucrtbase[name], ctypes.c_void_p).value)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine("generic"))


def _machine(processor: str) -> llvm.TargetMachine:
    """It has all of this processor's instructions, and the costs of the one that is named."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target, features = llvm.Target.from_triple(llvm.get_process_triple()), llvm.get_host_cpu_features().flatten()
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(processor, features, opt=3, reloc=relocation, jit=True)
