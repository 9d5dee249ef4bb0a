"""A run as the bytes of its saved file, so that another file can hold several."""

import tempfile
from dataclasses import replace
from pathlib import Path

from sim.run.run import Run
from sim.saving.archive import SUFFIX, load_run, save_run
from sim.worlds.world import World


def pack(run: Run) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"run{SUFFIX}")
        save_run(run, path)
        return path.read_bytes()


def unpack(data: bytes, world: World | None = None) -> Run:
    """Rebuilds a packed run.

    Give the `world` that it was packed in if that is still open, since a copy of the world would count as an edit of
    it.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"run{SUFFIX}")
        path.write_bytes(data)
        run = load_run(path)
    if world is not None:
        run.restore(replace(run.snapshot(), world=world))
    return run
