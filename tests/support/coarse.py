"""Makes a smooth map cheap to read as plain Python, for tests that do not look at its detail."""

from contextlib import contextmanager
from unittest import mock

from uncompiled import uncompiled


@contextmanager
def uncompiled_and_coarse():
    """A decorator or a `with` block. A map then has a few dozen points, in place of thousands."""
    with (
        uncompiled(),
        mock.patch.multiple("sim.analysis.fine_map", POINTS=(5, 4), MOST_BLOCKS=4),
        mock.patch("sim.inside.generalisation.POINTS", 4),
    ):
        yield
