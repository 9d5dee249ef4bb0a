"""One rule decides whether a file may be replaced, for the window, the commands and Python."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pygame
import pytest
from command_line import ROOT, refusal, tdlab
from user import User

from sim import api
from sim.app.commands import perform
from sim.errors import KeptElsewhereWarning
from sim.files import replacing
from sim.saving.archive import load_run

MAZE = "S . G\n"
LESSON = 'title = "A maze"\n[[world]]\nname = "maze.txt"\n[[step]]\nsay = "Look."\nseconds = 0.2\n'
DIVERGING = {"features": "raw", "alpha": 1, "gamma": 1}
DIVERGING_FLAGS = "--world cartpole --features raw --alpha 1 --gamma 1"


@pytest.fixture
def good():
    api.make("classic").train(100).save("good.tdlab")
    return Path("good.tdlab").read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        f"--headless {DIVERGING_FLAGS} --speed max --frames 60 --size 640x360",
        f"train {DIVERGING_FLAGS} --steps 1e9",
        "--headless --world classic --paused",
        "train --world classic --steps 0",
    ],
)
def test_no_command_replaces_a_good_run_by_a_diverged_or_untrained_one(good, line):
    ran = tdlab(f"{line} --save good.tdlab")
    assert ran.status == 0 and "good-2.tdlab" in ran.err
    other = load_run("good-2.tdlab")
    assert Path("good.tdlab").read_bytes() == good and (other.diverged or other.steps == 0)


@pytest.mark.parametrize("steps", [0, 10**9])
def test_nor_does_python(good, steps):
    with pytest.warns(KeptElsewhereWarning, match="good-2.tdlab") as caught:
        path = api.make("cartpole", **DIVERGING).train(steps).save("good.tdlab")
    assert (path, Path("good.tdlab").read_bytes(), caught[0].filename) == (Path("good-2.tdlab"), good, __file__)


def test_an_untrained_run_replaces_an_empty_file_or_another_untrained_run():
    Path("a.tdlab").touch()
    assert [api.make("classic").save("a.tdlab") for _ in range(2)] == [Path("a.tdlab")] * 2


def test_python_does_not_save_over_the_world_that_it_read():
    Path("maze.txt").write_text(MAZE)
    with pytest.warns(KeptElsewhereWarning):
        api.make("maze.txt").train(10).save("maze.txt")
    assert (Path("maze.txt").read_text(), load_run("maze-2.tdlab").steps) == (MAZE, 10)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("sweep --world cartpole --episodes 1 --features {} --csv {}", "f.py"),
        ("sweep --world {} --curves ./{}", "maze.csv"),
        ("--headless --world cartpole --features {} --save {}", "f.py"),
        ("--headless --load {} --screenshot {}", "run.png"),
        ("train --world classic --steps 1 --policy-from {} --save {}", "a.tdlab"),
        ("solve --world {} --plot {}", "maze.svg"),
        ("record {} --load {}", "run.gif"),
        ("check {} --csv {}", "a.py"),
    ],
)
def test_an_output_that_is_also_an_input_is_refused_before_any_work(line, name):
    Path(name).write_text("mine")
    assert "already uses" in refusal(line.format(name, name))
    assert Path(name).read_text() == "mine"


def test_a_file_with_the_name_of_a_setting_is_no_input():
    for _ in range(2):
        assert tdlab("train --world classic --rule q-learning --steps 5 --save q-learning").status == 0
    assert os.listdir() == ["q-learning"]  # noqa: PTH208


def test_an_input_that_only_a_lesson_names_is_kept_too():
    Path("maze.txt").write_text(MAZE)
    Path("l.toml").write_text(LESSON)
    ran = tdlab("--headless --lesson l.toml --save maze.txt")
    assert "already uses" in ran.err and Path("maze.txt").read_text() == MAZE and Path("maze-2.tdlab").exists()


def test_subtitles_that_were_never_named_are_kept():
    Path("maze.txt").write_text(MAZE)
    Path("l.toml").write_text(LESSON)
    for _ in range(2):
        assert "and v.srt" in tdlab("record v.gif --lesson l.toml --size 160x90").out
    Path("v.srt").write_text("edited")
    ran = tdlab("record v.gif --lesson l.toml --size 160x90")
    assert ran.status == 0 and "and v-2.srt" in ran.out and "v.srt is left as it was" in ran.err
    assert Path("v.srt").read_text() == "edited" and "Look." in Path("v-2.srt").read_text()


def test_a_command_that_takes_no_care_still_replaces_nothing_unnamed(monkeypatch):
    def careless(args):
        with replacing(Path("notes.txt")) as draft:
            draft.write_text("lost")

    monkeypatch.setattr("sim.cli.solve.run", careless)
    Path("notes.txt").write_text("mine")
    assert "did not name" in refusal("solve") and Path("notes.txt").read_text() == "mine"


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot remove a working folder")
@pytest.mark.parametrize("keys", ["ctrl+s", "p n", "v", "m ctrl+s"])
def test_the_window_stays_when_its_folder_has_been_removed(tmp_path, monkeypatch, keys):
    (tmp_path / "stick").mkdir()
    monkeypatch.chdir(tmp_path / "stick")
    user = User("classic")
    (tmp_path / "stick").rmdir()
    assert "has been removed" in user.press(keys).app.notice.text and not user.app.finished


def test_cmd_q_asks_once_about_an_edited_maze_though_it_arrives_twice():
    user = User("classic")
    perform(user.app, ("paint", 0, 0, "wall"))
    user.session.frame([pygame.Event(pygame.KEYDOWN, key=pygame.K_q, unicode="", mod=pygame.KMOD_LGUI)])
    user.session.frame([pygame.Event(pygame.QUIT)])
    assert (user.app.dialog, user.app.finished, list(Path().iterdir())) == ("quit", False, [])


def test_an_interrupt_ends_a_command_even_where_the_compiler_would_swallow_it():
    script = """
import signal, sys
from sim.cli import figure, main
finalizer = "class Module:\\n def __del__(self): signal.raise_signal(signal.SIGTERM)\\nModule()"
figure.run = lambda args: exec(finalizer, {"__name__": "llvmlite.binding.ffi", "signal": signal})
sys.exit(main.main(["figure"]))
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 128 + signal.SIGTERM
