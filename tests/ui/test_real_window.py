"""The real window on a virtual screen, driven by real keys and clicks."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import av
import pytest
from command_line import report, start

from sim.saving.archive import load_run
from sim.worlds.catalog import open_world
from sim.worlds.maze.maze import Cell

pytestmark = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")


@pytest.fixture
def screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    monkeypatch.setenv("TDLAB_STATE_DIR", str(tmp_path / "state"))
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield server
        server.terminate()


def xdotool(*words):
    return subprocess.run(["xdotool", *words], env=os.environ, capture_output=True, timeout=60, check=False).stdout


def opened(flags):
    """A window that has answered a key: P has saved a picture."""
    program, deadline = start(f"--world classic --size 1280x720 --json {flags}"), time.monotonic() + 60
    while not any(Path().glob("tdlab-*.png")):
        assert program.poll() is None, program.communicate()[1]
        assert time.monotonic() < deadline
        xdotool("mousemove", "640", "20", "key", "p", "sleep", "0.3")
    return program


def test_keys_give_the_numbers_that_a_headless_run_does(screen):
    expected = report('--headless --world classic --paused --keys "n n n b down"')["panels"]
    program = opened("--paused")
    xdotool("key", "--delay", "60", "n", "n", "n", "b", "Down", "ctrl+q")
    out, err = program.communicate(timeout=30)
    assert (json.loads(out)["panels"], err) == (expected, b"")


@pytest.mark.parametrize(
    ("ending", "flags", "idle_seconds"),
    [("SIGINT", "--paused", 1.5), ("SIGHUP", "--speed max", 0), ("lost display", "--speed max", 0)],
)
def test_every_ending_keeps_the_maze_the_run_the_video_and_the_window(screen, ending, flags, idle_seconds):
    program, recording = opened(f"{flags} --gamma 0.8 --save run.tdlab"), not idle_seconds
    xdotool("sleep", "0.5", "key", "Escape")  # This puts away the notice of the picture.
    xdotool("key", "m", *["v"] * recording, "sleep", "0.5", "mousemove", "120", "170", "sleep", "0.2", "click", "1")
    time.sleep(0.5 + idle_seconds)  # An idle window has stopped drawing.
    screen.terminate() if ending == "lost display" else program.send_signal(getattr(signal, ending))
    out, err = program.communicate(timeout=30)
    assert program.returncode == 0, err
    (saved,) = Path().glob("*.txt")
    assert (open_world(str(saved)).cells[0, 0], open_world(str(saved)).header["gamma"]) == (Cell.WALL, 0.8)
    assert saved.name in err.decode()
    assert load_run("run.tdlab").steps == json.loads(out)["panels"][0]["steps"]
    assert len(list(Path("state").iterdir())) == 1
    assert list(Path().glob(".tdlab*")) == []
    if recording:
        with av.open(next(Path().glob("*.mp4"))) as video:
            assert len(list(video.decode(video=0))) > 1
