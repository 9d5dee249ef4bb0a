"""Sets up a contest with other programs: its flags, its one core, and each JAX peer in a Python of its own."""

import argparse
import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Job = dict[str, Any]
Measure = Callable[[Job], tuple[float, float]]  # Steps per CPU second, and steps per episode.


def start_contest(description: str | None, libraries: str) -> argparse.Namespace:
    """Reads the flags, and keeps this process and its peers to one core, where the system allows that."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--jax-python", help=f"a Python that has {libraries}; without it, JAX is left out")
    parser.add_argument("--rounds", type=int, default=5, help="how many turns each contestant has (5)")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    return parser.parse_args()


@contextmanager
def jax_peer(python: str, script: str, flags: str) -> Iterator[Measure]:
    """XLA reads its flags once, so each set of them needs a process of its own."""
    command = [python, str(Path(__file__).with_name(script))]
    environment = os.environ | {"XLA_FLAGS": flags, "JAX_PLATFORMS": "cpu"}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def ask(job: Job) -> tuple[float, float]:
            assert peer.stdin and peer.stdout
            print(json.dumps(job), file=peer.stdin, flush=True)
            return tuple(json.loads(peer.stdout.readline()))

        yield ask
