"""The real window on a virtual screen, driven by real keys and clicks."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from command_line import report, start

from sim.worlds.maze import Cell
from sim.worlds.maze_file import read_maze

pytestmark = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")


@pytest.fixture
def screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield
        server.terminate()


def xdotool(*words):
    return subprocess.run(["xdotool", *words], env=os.environ, capture_output=True, timeout=60, check=False).stdout


def opened(flags):
    """A window that has answered a key: P has saved a picture."""
    program, deadline = start(f"--world classic --json {flags}"), time.monotonic() + 60
    while not any(Path().glob("tdlab-*.png")):
        assert program.poll() is None, program.communicate()[1]
        assert time.monotonic() < deadline
        xdotool("mousemove", "640", "20", "key", "p", "sleep", "0.3")
    return program


def test_keys_give_the_numbers_that_a_headless_run_does(screen):
    expected = report('--headless --world classic --paused --keys "n n n b down"')["panels"]
    program = opened("--paused")
    time.sleep(2)  # For the compiled loop to load from the cache that the line above filled.
    xdotool("key", "--delay", "60", "n", "n", "n", "b", "Down", "ctrl+q")
    out, err = program.communicate(timeout=30)
    assert (json.loads(out)["panels"], err) == (expected, b"")


@pytest.mark.parametrize(("flags", "idle_seconds"), [("--speed max", 0), ("--paused", 7)])
def test_an_edited_maze_is_saved_when_a_busy_or_idle_window_is_interrupted(screen, flags, idle_seconds):
    program = opened(flags)
    xdotool("key", "m", "sleep", "0.5", "mousemove", "120", "260", "sleep", "0.2", "click", "1", "sleep", "0.5")
    time.sleep(idle_seconds)  # Until the notice has gone, and the window has stopped drawing.
    program.send_signal(signal.SIGINT)
    _, err = program.communicate(timeout=30)
    (saved,) = Path().glob("*.txt")
    assert read_maze(saved).cells[0, 0] == Cell.WALL
    assert saved.name in err.decode()
