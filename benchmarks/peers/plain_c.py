"""Builds and times plain.c."""

import ctypes
import functools
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

FLAGS = ["-O3", "-march=native", "-ffast-math", "-fPIC"]


@functools.cache
def library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        # Linking with -ffast-math would change how the whole process rounds tiny numbers, so it is a second step.
        subprocess.run(["cc", *FLAGS, "-c", Path(__file__).with_name("plain.c").resolve()], cwd=folder, check=True)
        subprocess.run(["cc", "-shared", "plain.o", "-o", "plain.so", "-lm"], cwd=folder, check=True)
        return ctypes.CDLL(str(Path(folder, "plain.so")))


def measure(job: dict[str, Any]) -> tuple[float, float]:
    """Steps per CPU second, and steps per episode."""
    learn = getattr(library(), job["model"])
    rates = [job[name] for name in ("alpha", "gamma", "epsilon", "initial_q", "limit")]
    numbers = np.array([*rates, *np.resize(job["low"], 4), *np.resize(job["high"], 4)])
    start = time.process_time()
    episodes = learn(numbers.ctypes, ctypes.c_long(job["steps"]), job["lake"].encode())
    return job["steps"] / (time.process_time() - start), job["steps"] / episodes
