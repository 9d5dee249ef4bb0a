"""Compiles the agents that keys 1 to 4 switch to, while a user is still watching the first two."""

import os
import subprocess
import sys
import threading
import time

from agents.catalog import AGENTS
from agents.jit import cache
from agents.jit.processes import python_process
from sim.app.jobs import Jobs
from sim.run.run import Run
from sim.worlds.catalog import open_world

# A network comes first, since it is slowest as plain Python. All mazes share their code.
PAIRS = [(world, agent) for agent in reversed(AGENTS) for world in ("cartpole", "classic")]
LOWEST_PRIORITY = 19
QUIET_SECONDS = 2


def start(jobs: Jobs, version: str) -> threading.Thread:
    """Compiles once for each version, after the window's own jobs, in a process that takes only idle time."""

    def compile_elsewhere() -> None:
        receipt = cache.file_for(f"ahead_{version}")
        time.sleep(QUIET_SECONDS)
        while jobs.running:
            time.sleep(QUIET_SECONDS)
        if cache.can_write() and not receipt.exists():
            process = python_process(f"import {__name__} as ahead; ahead.compile_all()")
            priority = getattr(subprocess, "IDLE_PRIORITY_CLASS", 0)
            if subprocess.run(**process, creationflags=priority, check=False).returncode == 0:
                receipt.touch()

    thread = threading.Thread(target=compile_elsewhere, daemon=True)
    thread.start()
    return thread


def compile_all() -> None:
    if sys.platform != "win32":
        os.nice(LOWEST_PRIORITY)
    for world, agent in PAIRS:
        print(world, agent, flush=True)  # This fails once the window has closed, which ends the work.
        Run(open_world(world), {"agent": agent}).prepare()
