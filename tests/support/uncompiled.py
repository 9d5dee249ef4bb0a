"""Runs the loop as plain Python. Each mix of world, algorithm and model would otherwise take seconds to compile."""

from contextlib import contextmanager
from unittest import mock

from agents.jit.kernels import kernel
from agents.jit.plain import as_python
from sim.run.kernels import read_values
from sim.run.run import Run


@contextmanager
def uncompiled(reading=True):
    """A decorator or a `with` block. A run that first steps or reads inside it does so uncompiled, until retuned.

    A smooth map is thousands of readings, so tests that draw one do better with `reading=False`.
    """

    def plain(function, *arguments):
        return (kernel if function is read_values and not reading else as_python)(function, *arguments)

    def sweep(function, *arguments):
        return as_python(function)  # A sweep writes the generator's words, so it needs the arguments as they are.

    with mock.patch("sim.run.kernels.kernel", plain), mock.patch("sim.experiments.batch.kernel", sweep):
        yield


@contextmanager
def uncharted():
    """Runs inside it read no points for their charts. In a short run, that reading costs about as much as the steps."""
    with mock.patch.object(Run, "charted", mock.PropertyMock(return_value=False), create=True):
        yield
