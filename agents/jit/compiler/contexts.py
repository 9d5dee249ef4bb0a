"""A small Numba, which knows numbers, tuples, ranges, the items of arrays, and `math`. Few functions need more.

The whole of Numba also knows strings, lists, and much of NumPy and SciPy. Loading and searching all that would add a
third to the time of a first use.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numba.core import cpu, typing
from numba.core.typing import mathdecl, templates
from numba.cpython import builtins, iterators, mathimpl, numbers, rangeobj, slicing, tupleobj  # noqa: F401
from numba.np import arrayobj  # noqa: F401  Importing these tells Numba of their code.

from agents.jit.compiler.intrinsic_code import largest, smallest

# Numba has written these three in Python. The keys are ids, since a global such as an array cannot be hashed.
_STAND_INS = {id(max): largest, id(min): smallest, id(int): np.int64}


class _WithoutOverloads(templates.RegistryLoader):
    """Leaves out what Numba has written in Python, since any of it would load the whole."""

    def new_registrations(self, name: str) -> Iterator[Any]:
        for entry in super().new_registrations(name):
            found = getattr(entry[1], "templates", ()) if name == "globals" else [entry]
            if not any(hasattr(each, "_overload_func") for each in found):
                yield entry


class _Typing(typing.BaseContext):
    def init(self) -> None:
        self._registries[templates.builtin_registry] = _WithoutOverloads(templates.builtin_registry)

    def load_additional_registries(self) -> None:
        self.install_registry(mathdecl.registry)

    def resolve_value_type(self, value: Any) -> Any:
        return super().resolve_value_type(_STAND_INS.get(id(value), value))


class _Target(cpu.CPUContext):
    def init(self) -> None:
        super().init()
        self.get_abi_sizeof = functools.cache(super().get_abi_sizeof)  # Each answer has LLVM parse a whole module.

    def load_additional_registries(self) -> None:
        self.install_registry(mathimpl.registry)

    def post_lowering(self, module: Any, library: Any) -> None:
        """Numba would link in its code for allocating memory."""


SMALL = _Target(_Typing())
