"""Runs the loop as plain Python. Each mix of world, algorithm and model would otherwise take seconds to compile."""

from contextlib import contextmanager
from unittest import mock

from agents.jit.kernels import kernel
from agents.jit.plain import as_python
from sim.experiments.batch import Restarts, run_seeds
from sim.run.kernels import read_values
from sim.run.run import Run


@contextmanager
def uncompiled(reading=True):
    """A decorator or a `with` block. A run that first steps or reads inside it does so uncompiled, until retuned.

    A smooth map is thousands of readings, so tests that draw one do better with `reading=False`.
    """

    def plain(function, *arguments):
        if function.__module__.startswith("sim.solver") or (function is read_values and not reading):
            return kernel(function, *arguments)
        # A sweep writes the generator's words, so it needs its arguments as they are.
        return as_python(function) if function is run_seeds else as_python(function, *arguments)

    def restarts(changing, fresh, *rest):
        """A restart copies an array item by item. As one row, it is a single item, and Python takes no time over it."""
        return Restarts(*(tuple(array[None] for array in arrays) for arrays in (changing, fresh)), *rest)

    with (
        mock.patch.multiple("sim.first_use", kernel=plain, is_cached=lambda *_: True),
        mock.patch("sim.experiments.batch.Restarts", restarts),
    ):
        yield


@contextmanager
def uncharted():
    """Runs inside it read no points for their charts. In a short run, that reading costs about as much as the steps."""
    with mock.patch.object(Run, "charted", mock.PropertyMock(return_value=False), create=True):
        yield
