"""Full disks, long recordings, and jobs that never end."""

import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import av
import pytest
from command_line import ROOT
from user import User

from sim.app import scheduler
from sim.ui.video import encoder
from sim.ui.window.session import blank_surface

QUIT_DURING = """
import pkgutil, sys, threading, time
from sim.cli.main import main
import pygame

def stuck(*arguments, **keywords):
    while not pygame.display.get_init():
        time.sleep(0.01)
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    threading.Event().wait()

setattr(pkgutil.resolve_name(sys.argv[1]), sys.argv[2], stuck)
sys.exit(main(["--world", "classic"]))
"""


@pytest.mark.parametrize("job", ["sim.run.run:Run prepare", "sim.solver.solver solve"])
def test_quitting_does_not_wait_for_compiling_or_solving(job):
    command, environment = [sys.executable, "-c", QUIT_DURING, *job.split()], os.environ | {"SDL_VIDEODRIVER": "dummy"}
    ran = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, timeout=60, check=False)
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_a_long_recording_is_not_kept_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "QUEUE_BYTES", 1e6)
    surface = blank_surface((160, 72))  # Two thousand of these are 92 MB.
    film = encoder.Video(tmp_path / "long.mp4", surface.size, 30)
    tracemalloc.start()
    try:
        for _ in range(2000):
            film.add(surface)
        film.finish()
        film.done.result()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 15e6
    with av.open(film.path) as file:
        assert file.streams.video[0].frames == 2000


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_printing_to_a_full_disk_gives_one_message():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, ROOT / "main.py", "solve", "--world", "classic"]
        ran = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (ran.returncode, ran.stderr.count(b"\n")) == (2, 1)
    assert b"No space left" in ran.stderr


def test_on_the_simulated_clock_an_endless_episode_is_hurried_a_frame_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "HURRIED_EFFORT", 1000)
    (tmp_path / "endless.txt").write_text("S .\n. .", encoding="utf-8")
    user = User(str(tmp_path / "endless.txt"), step_limit=2500).press("e")
    assert (user.run.steps, user.run.episodes) == (1000, 0)
    assert (user.wait(5).run.steps, user.run.episodes) == (2500, 1)
