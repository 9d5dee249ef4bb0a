"""A handout's pages are taken out of the PDF, and held against the frames of a video."""

import re
import zlib
from pathlib import Path

import pygame
import pytest
from command_line import refusal, tdlab

from sim.app.launch import launch_lesson
from sim.cli.handout import scene_ends
from sim.ui.window.session import Session, blank_surface

LESSON = """
title = "Short"
[[world]]
name = "classic"
[[step]]
say = "It learns."
view = "world curve"
steps = 2000
seconds = 0.5
[[step]]
steps = 500
seconds = 0.1
[[step]]
say = 'It took {steps} steps, with $\\alpha$.'
view = "world"
seconds = 3
"""


@pytest.fixture(autouse=True)
def beside_a_lesson(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("short.toml").write_text(LESSON, encoding="utf-8")


def opened():
    return Session(launch_lesson("short.toml", autoplay=True), blank_surface((480, 270)))


def test_a_page_shows_its_scene_after_the_last_of_its_steps():
    session = opened()
    pages = {caption: session.app.panel.run.steps for _, caption in scene_ends(session)}
    assert pages["It learns."] == pages["It took 2,500 steps, with α."] == 2500


def test_the_last_page_is_the_last_frame_of_the_video():
    *_, page = (pygame.image.tobytes(picture, "RGB") for picture, _ in scene_ends(opened()))
    video = opened()
    while not video.app.lesson.waiting:
        video.frame(seconds=0.2)
    assert page == pygame.image.tobytes(video.surface, "RGB")


def test_the_file_has_a_picture_for_each_scene_and_its_caption_as_text():
    scenes = opened().app.lesson.scenes
    assert tdlab("record short.pdf --lesson short.toml --size 480x270") == (
        0,
        f"Saved short.pdf ({scenes} pages)\n",
        "",
    )
    data = Path("short.pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", data)) == data.count(b"/Width 480") == scenes
    streams = re.findall(rb"\nstream\n(.*?)endstream", data, re.DOTALL)
    text = b"".join(re.findall(rb"\((.*?)\)", b"".join(zlib.decompressobj().decompress(each) for each in streams)))
    assert "It took 2,500 steps".encode("utf-16-be") in text


@pytest.mark.parametrize(("flags", "cause"), [("", "needs --lesson"), ("--lesson short.toml --fps 5", "is for videos")])
def test_flags_that_do_not_suit_a_handout_are_refused(flags, cause):
    assert cause in refusal(f"record short.pdf {flags}")
    assert not Path("short.pdf").exists()
