"""Narrated lessons, with tones for recordings. No test here needs the `voice` extra or a model."""

import threading
import wave
from pathlib import Path

import av
import numpy as np
import pygame
import pytest
from command_line import refusal, report, tdlab

from sim.app.jobs import Jobs
from sim.app.launch import launch_lesson
from sim.app.lessons.narration import WindowNarrator
from sim.cli.voice import speak_in_window
from sim.speech import voices
from sim.speech.recordings import Recordings
from sim.speech.sound import RATE, Speech, joined
from sim.ui.video.formats import HAS_CHAPTERS

LESSON = """
title = "Short"
[[world]]
name = "classic"
[[step]]
say = "It learns. Watch it."
steps = 2000
seconds = 0.5
[[step]]
say = "It took {steps} steps."
speak = "With γ = {gamma}."
seconds = 0.5
[[step]]
say = "The end."
seconds = 1.5
"""
RECORD = "--lesson short.toml --size 320x180 --fps 10"


@pytest.fixture(autouse=True)
def beside_a_lesson(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("short.toml").write_text(LESSON, encoding="utf-8")
    Path("mine").mkdir()


def save_tone(name, seconds, pitch=440, rate=22050, channels=1, width=2):
    tone = np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate) * 2.0**30
    samples = np.repeat(tone.astype("<i4"), channels).view(np.uint8).reshape(-1, 4)[:, 4 - width :]
    with wave.open(f"mine/{name}", "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes((samples ^ 128 if width == 1 else samples).tobytes())


def pitch_of(sound):
    return np.abs(np.fft.rfft(sound)).argmax() * RATE / len(sound)


def tones(path):
    """Each stretch of sound in a video: when it begins, when it ends, and its pitch."""
    with av.open(path) as file:
        frames = list(file.decode(audio=0))
    sound = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    loud = np.abs(sound[: len(sound) // 480 * 480]).reshape(-1, 480).max(axis=1) > 0.1
    edges = 480 * np.flatnonzero(np.diff(loud, prepend=False, append=False)).reshape(-1, 2)
    return [(frames[0].time + a / RATE, frames[0].time + b / RATE, pitch_of(sound[a:b])) for a, b in edges]


def cues(path):
    """When each subtitle begins."""
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    return [float(line[6:12].replace(",", ".")) for line in lines if "-->" in line]


@pytest.mark.parametrize(
    ("rate", "channels", "width"), [(8000, 1, 1), (44100, 2, 2), (48000, 2, 3), (96000, 1, 4), (48000, 6, 2)]
)
def test_a_recording_keeps_its_length_and_pitch_however_it_was_saved(rate, channels, width):
    save_tone("01.WAV", 0.5, 440, rate, channels, width)
    sound = joined(Recordings(Path("mine")).say(Speech(0, "")))
    assert (len(sound) / RATE, pitch_of(sound)) == pytest.approx((0.5, 440), rel=0.005)


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_each_scene_waits_for_its_recording_which_begins_with_its_caption(name):
    save_tone("1.wav", 2.0, 300)
    save_tone("2.wav", 1.0, 500, 44100, 2)
    save_tone("3.wav", 0.2, 700)
    assert tdlab(f"record {name} {RECORD} --voice mine")[::2] == (0, "")
    starts, ends, pitches = zip(*tones(name), strict=True)
    assert pitches == pytest.approx([300, 500, 700], abs=6)
    assert starts == pytest.approx(cues("a.srt"), abs=0.03)
    assert starts == pytest.approx([0, 2.5, 4.0], abs=0.11)
    assert np.subtract(ends, starts) == pytest.approx([2.0, 1.0, 0.2], abs=0.03)
    with av.open(name) as file:  # The last scene is longer than its speech, and keeps its own length.
        assert file.duration / 1e6 == pytest.approx(5.5, abs=0.25)


@pytest.mark.parametrize("voice", ["", "--voice mine"])
def test_a_video_from_a_later_scene_lasts_only_for_the_scenes_that_are_left(voice):
    save_tone("1.wav", 1.0, 300)
    save_tone("3.wav", 0.5, 700)
    assert tdlab(f"record a.mp4 {RECORD} --scene 3 {voice}").status == 0
    with av.open("a.mp4") as file:
        assert file.streams.video[0].frames == pytest.approx(15, abs=1)
    assert not voice or [pitch for *_, pitch in tones("a.mp4")] == pytest.approx([700], abs=6)


def test_a_picture_that_stands_still_is_kept_for_as_long_as_the_speech_lasts():
    Path("short.toml").write_text(LESSON.replace("seconds = 1.5", "seconds = 0.1"), encoding="utf-8")
    save_tone("3.wav", 7.0)
    ran = tdlab("record a.mp4 --lesson short.toml --size 320x180 --fps 2 --voice mine")
    assert ran.err == "tdlab: mine has no recording for scenes 1, 2, which will be silent\n"
    [(start, end, _)] = tones("a.mp4")
    assert end - start == pytest.approx(7.0, abs=0.03)


@pytest.mark.skipif(not HAS_CHAPTERS, reason="this release of PyAV has no chapters")
@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_a_silent_lesson_has_a_chapter_for_each_scene(name):
    assert tdlab(f"record {name} {RECORD}").status == 0
    with av.open(name) as file:
        chapters = file.chapters()
        assert not file.streams.audio
    titles = [each["metadata"]["title"] for each in chapters]
    assert titles == [
        "1. It learns.",
        "2. It took 2,000 steps.",
        "3. The end.",
    ]
    assert [float(each["start"] * each["time_base"]) for each in chapters] == pytest.approx([0, 0.5, 1.0])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"a.gif {RECORD} --voice mine", "a GIF cannot hold sound"),
        ("a.pdf --lesson short.toml --voice mine", "--voice is for videos"),
        ("a.mp4 --voice mine", "needs --lesson"),
        (f"a.mp4 {RECORD} --voice mine", "mine holds no recordings; name them 1.wav"),
        (f"a.mp4 {RECORD} --voice mien", "'mien' is not a folder of recordings"),
        (f"a.mp4 {RECORD} --voice", 'pip install ".[voice]"'),
    ],
)
def test_a_voice_that_cannot_be_used_is_refused_with_the_cause(line, cause, monkeypatch):
    monkeypatch.setattr(voices, "find_spec", lambda name: None)
    assert cause in refusal(f"record {line}")
    assert sorted(path.name for path in Path().iterdir()) == ["mine", "short.toml"]


def test_a_damaged_an_empty_and_a_doubled_recording_are_named():
    line = f"record a.mp4 {RECORD} --voice mine"
    Path("mine/2.wav").write_text("not sound")
    assert "2.wav as a recording" in refusal(line)
    save_tone("2.wav", 0)
    assert "2.wav holds no sound" in refusal(line)
    save_tone("2.wav", 0.1)
    save_tone("02.wav", 0.1)
    assert "are both for scene 2" in refusal(line)


@pytest.mark.parametrize(
    ("step", "cause"), [('speak = "Hello"', "goes with say"), ('say = "A"\nspeak = "{gama}"', "did you mean {gamma}")]
)
def test_a_mistake_in_speak_is_found_when_the_lesson_opens(step, cause):
    Path("short.toml").write_text(f"{LESSON}[[step]]\n{step}", encoding="utf-8")
    assert cause in refusal("--headless --lesson short.toml")


class SlowVoice:
    """Says nothing until it is let go. It is its own loudspeaker, and notes what is heard."""

    def __init__(self):
        self.go, self.asked, self.heard = threading.Event(), [], []

    def say(self, speech):
        self.asked.append(speech.text)
        assert self.go.wait(30)
        yield np.full(1, speech.scene)

    def play(self, sound):
        self.heard.append(int(sound[0]))

    def stop(self):
        self.heard.append("stop")


def test_frames_go_on_while_the_voice_works_and_a_scene_that_was_left_is_not_heard():
    app, voice = launch_lesson("short.toml"), SlowVoice()
    speaking = type("Beside", (), {"jobs": Jobs(simulated=False), "lesson": app.lesson, "reporting": app.reporting})
    app.narrator = WindowNarrator(speaking, voice, voice, only_this_lesson=False)
    for scene in (0, 1):
        app.lesson.go_to(scene)
        for _ in range(3):
            app.tick(1)
    voice.go.set()
    for job in speaking.jobs._open:
        job.result()
    assert sorted(voice.asked) == ["It learns. Watch it.", "With γ = 0.9."]
    assert [each for each in voice.heard if each != "stop"] == [1]
    speaking.lesson = None
    app.tick(1)
    assert voice.heard[-2:] == [1, "stop"]


@pytest.fixture
def window_with_sound(monkeypatch):
    def opened(driver):
        monkeypatch.setenv("SDL_AUDIODRIVER", driver)
        pygame.mixer.quit()
        for scene in (1, 2, 3):
            save_tone(f"{scene}.wav", 20 if scene == 1 else 0.1, rate=8000)
        app = launch_lesson("short.toml")
        app.tick(0)
        app.jobs.simulated = False
        speak_in_window(app, "mine")
        app.jobs.simulated = True
        return app

    yield opened
    pygame.mixer.quit()


def test_the_window_plays_a_recording_until_the_lesson_is_left(window_with_sound):
    app = window_with_sound("dummy")
    app.tick(0)
    assert pygame.mixer.Channel(0).get_sound().get_length() == pytest.approx(20)
    app.lesson.leave()
    app.tick(0)
    assert not pygame.mixer.get_busy()


def test_with_no_sound_device_the_lesson_plays_on_after_one_message(window_with_sound, capsys):
    app = window_with_sound("absent")
    app.lesson.go_on()
    app.tick(1)
    assert capsys.readouterr().err == "tdlab: there is no sound device, so the lesson is silent\n"
    assert app.lesson.caption == "It took 2,000 steps."


def test_a_headless_window_takes_a_voice():
    save_tone("1.wav", 0.1)
    assert report("--headless --lesson short.toml --voice mine")["lesson"]["scene"] == 1
