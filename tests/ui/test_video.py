"""Videos are decoded, and held against screenshots of the same moments."""

import signal
import threading
import time

import av
import numpy as np
import pygame
import pytest
from command_line import refusal, start, tdlab

from sim.app.launch import launch
from sim.errors import InputError
from sim.ui.input.events import key_events
from sim.ui.video import formats
from sim.ui.video.encoder import Video
from sim.ui.video.recorder import WindowRecorder
from sim.ui.video.subtitles import Subtitles
from sim.ui.window.session import Session, blank_surface

MAZE = "--world classic --size 480x270"
LESSON = """
title = "Short"
[[world]]
name = "classic"
[[step]]
say = "It learns."
steps = 2000
seconds = 0.5
[[step]]
say = "It took {steps} steps."
seconds = 0.7
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def has_bytes(path):
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:  # A command first makes and removes a file, to see that it can.
        return False


def decoded(path):
    """The frames as RGB, and the seconds that they last. FFmpeg's own filter obeys the colour tags, as players do."""
    with av.open(str(path)) as file:
        graph, frames = av.filter.Graph(), []
        source = graph.add_buffer(template=file.streams.video[0])
        scale = graph.add("scale", "flags=accurate_rnd+full_chroma_int")
        graph.link_nodes(source, scale, graph.add("format", "rgb24"), graph.add("buffersink")).configure()
        for frame in file.decode(video=0):
            graph.push(frame)
            frames.append(graph.pull().to_ndarray().astype("int16"))
        return frames, file.duration / 1e6


def pixels(surface):
    return pygame.surfarray.array3d(surface).transpose(1, 0, 2).astype(int)


def brightness(picture):
    return picture if picture.ndim == 2 else picture.astype(np.float32) @ np.float32((0.2126, 0.7152, 0.0722))


def difference(frame, picture):
    """The mean error of brightness in the worst block of 15×15, so that one misplaced thing shows."""
    return np.abs(brightness(frame) - brightness(picture)).reshape(18, 15, 32, 15).sum(axis=1).sum(axis=2).max() / 15**2


def plain(colour, size=(64, 48)):
    surface = blank_surface(size)
    surface.fill(colour)
    return surface


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(scope="module")
def screenshots():
    session = Session(launch(["classic"]), blank_surface((480, 270)))
    session.app.speed, pictures = 64, []
    for number in range(12):
        session.frame((), 0.1 if number else 0)
        pictures.append(brightness(pixels(session.surface)))
    return pictures


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif"])
def test_frames_match_screenshots_of_the_same_moments(screenshots, suffix):
    assert tdlab(f"record a{suffix} {MAZE} --speed 64 --seconds 1.2 --fps 10").status == 0
    frames, seconds = decoded(f"a{suffix}")
    assert (len(frames), seconds) == (12, pytest.approx(1.2))
    for number, frame in enumerate(map(brightness, frames)):
        errors = [difference(frame, picture) for picture in screenshots]
        assert np.argmin(errors) == number
        assert errors[number] < 15


def test_an_mp4_is_tagged_as_srgb_and_converted_by_bt709_and_starts_playing_at_once(tmp_path):
    video = Video(tmp_path / "a.mp4", (64, 48), 30)
    video.add(plain((255, 0, 0)))
    video.finish()
    with av.open(str(video.done.result())) as file:
        context, frame = file.streams.video[0].codec_context, next(file.decode(video=0))
        assert (context.name, frame.format.name) == ("h264", "yuv420p")
        assert (context.colorspace, context.color_primaries, context.color_trc, context.color_range) == (1, 1, 13, 1)
        # BT.709's red. BT.601's would be 81, 90, 240.
        assert [bytes(plane)[0] for plane in frame.planes] == pytest.approx([63, 102, 240], abs=1)
    data = video.path.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize(
    ("name", "size", "written"),
    [
        ("a.mp4", (65, 49), (66, 50)),
        ("a.webm", (65, 49), (66, 50)),
        ("a.gif", (65, 49), (65, 49)),
        ("a.mp4", (1, 1), (2, 2)),
        ("a.mp4", (3840, 2160), (3840, 2160)),
    ],
)
def test_any_size_can_be_recorded(tmp_path, name, size, written):
    video = Video(tmp_path / name, size, 10)
    video.add(plain((46, 128, 204), size))
    video.finish()
    (frame,), _ = decoded(video.done.result())
    assert frame.shape[1::-1] == written
    assert frame[-1, -1] == pytest.approx([46, 128, 204], abs=4)


def test_the_default_video_shows_learning_from_start_to_finish(monkeypatch):
    seen = []
    draw = Session.draw
    monkeypatch.setattr(Session, "draw", lambda self: (draw(self), seen.append((self.app.speed, self.app.panels))))
    assert tdlab("record a.mp4 --size 160x90 --fps 5").status == 0
    maze, cartpole = seen[-1][1]
    assert seen[0][0] == seen[-1][0] == 1
    assert maze.live_run.bellman.distance < 0.2
    assert cartpole.run.solved_at
    assert decoded("a.mp4")[1] == 20


def test_a_lesson_gives_the_same_frames_twice_and_subtitles(tmp_path):
    (tmp_path / "l.toml").write_text(LESSON)
    for name in "ab":
        assert tdlab(f"record {name}.mp4 --lesson l.toml --size 480x270 --fps 10").status == 0
    (first, seconds), (second, _) = decoded("a.mp4"), decoded("b.mp4")
    assert (len(first), seconds) == (12, pytest.approx(1.2))
    assert np.array_equal(first, second)
    assert difference(first[4], first[5]) > 15 > difference(first[6], first[11])
    assert (tmp_path / "a.srt").read_text() == (
        "1\n00:00:00,000 --> 00:00:00,500\nIt learns.\n\n2\n00:00:00,500 --> 00:00:01,200\nIt took 2,000 steps.\n\n"
    )


def test_a_caption_stays_text_in_subtitles():
    subtitles = Subtitles(10)
    subtitles.add_frame(r"<b>a</b> {\an8} 1 --> 2 < 3")
    line = subtitles.text().splitlines()[2]
    assert not any(markup in line for markup in ("<b>", "{\\", "-->"))
    assert line.replace("\u2060", "") == r"<b>a</b> {\an8} 1 --> 2 < 3"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("missing/a.mp4", "cannot write missing"),
        ("a.avi", ".mp4, .gif or .webm"),
        ("a.gif --fps 60", "at most 50"),
        ("a.mp4 --world classic --seconds 1e9", "at most 86,400"),
        ("a.mp4 --lesson clif", "did you mean cliff?"),
        ("a.mp4 --lesson cliff --alpha 1", "a lesson sets its own"),
    ],
)
def test_mistakes_are_reported_before_rendering(tmp_path, monkeypatch, line, cause):
    monkeypatch.delattr(Session, "frame")
    assert cause in refusal(f"record {line}")
    assert names(tmp_path) == []


@pytest.mark.parametrize("failing", ["disk", "drawing"])
def test_a_failure_leaves_earlier_files_as_they_were(tmp_path, monkeypatch, failing):
    def fill_the_disk(path, pictures, *_):
        path.write_bytes(next(pictures)[1].tobytes())
        raise OSError(28, "No space left on device")

    def fail_later(self, caption, calls=iter(range(99))):  # noqa: B008
        if next(calls) == 5:
            raise InputError("the world has failed")

    if failing == "disk":
        monkeypatch.setattr(formats, "encode", fill_the_disk)
    else:
        monkeypatch.setattr(Subtitles, "add_frame", fail_later)
    for name, text in (("l.toml", LESSON), ("a.mp4", "earlier"), ("a.srt", "earlier")):
        (tmp_path / name).write_text(text)
    ran = tdlab("record a.mp4 --lesson l.toml --size 160x90")
    assert ran.status == 2 and ("No space left" if failing == "disk" else "has failed") in ran.err
    assert names(tmp_path) == (["a-2.srt"] if failing == "disk" else []) + ["a.mp4", "a.srt", "l.toml"]
    assert (tmp_path / "a.mp4").read_text() == (tmp_path / "a.srt").read_text() == "earlier"


@pytest.mark.parametrize(
    ("blocked", "video", "captions"), [("a.mp4", "a-2.mp4", "a.srt"), ("a.srt", "a.mp4", "a-2.srt")]
)
def test_video_and_captions_are_both_kept_when_one_cannot_have_its_name(
    tmp_path, monkeypatch, blocked, video, captions
):
    finish = Video.finish
    monkeypatch.setattr(Video, "finish", lambda self: ((tmp_path / blocked).mkdir(), finish(self)))
    (tmp_path / "l.toml").write_text(LESSON)
    ran = tdlab("record a.mp4 --lesson l.toml --size 160x90 --fps 10")
    assert ran.status == 2 and blocked.replace(".", "-2.") in ran.err and ran.out.startswith("Saved")
    assert len(decoded(video)[0]) == 12 and "It took" in (tmp_path / captions).read_text()


def test_sigterm_ends_a_video_early_with_its_captions(tmp_path, monkeypatch):
    add = Subtitles.add_frame
    monkeypatch.setattr(Subtitles, "add_frame", lambda *given: (add(*given), signal.raise_signal(signal.SIGTERM)))
    (tmp_path / "l.toml").write_text(LESSON)
    assert tdlab("record a.mp4 --lesson l.toml --size 160x90").status == 143
    assert len(decoded("a.mp4")[0]) == 1 and names(tmp_path) == ["a.mp4", "a.srt", "l.toml"]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="sends a POSIX signal")
@pytest.mark.parametrize(
    ("line", "status"),
    [(f"record a.mp4 {MAZE} --seconds 9999", 130), (f"{MAZE} --keys v", 0)],
    ids=["record", "window"],
)
def test_ctrl_c_leaves_a_file_that_plays(tmp_path, line, status):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # A child inherits being deaf to it.
    process = start(line, SDL_VIDEODRIVER="dummy")
    signal.signal(signal.SIGINT, previous)
    try:
        while process.poll() is None and not any(map(has_bytes, tmp_path.glob(".tdlab*"))):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == status
    finally:
        process.kill()
        process.communicate()
    (path,) = tmp_path.iterdir()
    assert decoded(path)[0]


def test_v_records_twice_without_its_tag_and_says_where(tmp_path):
    session = Session(launch(["classic"]), blank_surface((480, 270)))
    session.app.paused = True
    session.frame()
    untagged = pixels(session.surface)
    for frames in (15, 30):
        session.frame(key_events("v"))
        assert difference(pixels(session.surface), untagged) > 15
        for _ in range(frames - 2):
            session.frame((), 1 / 30)
        session.frame(key_events("v"), 1 / 30)
        session.frame()
        saved, seconds = decoded(session.app.notice.text.removeprefix("Saved "))
        assert (len(saved), seconds) == (frames, pytest.approx(frames / 30))
        assert difference(saved[-1], untagged) < 15
        session.app.notice = None
    assert len(names(tmp_path)) == 2


def test_resizing_and_closing_leave_a_file_that_plays(tmp_path):
    session = Session(launch(["classic"]), blank_surface((480, 270)))
    session.frame(key_events("v"))
    session.resize(blank_surface((301, 301)))
    session.frame((), 0.5)
    session.close()
    frames, _ = decoded(next(tmp_path.iterdir()))
    assert frames[-1].shape == (270, 480, 3)
    assert frames[-1][:, :100].max() < 5 < frames[-1][:, 110:370].mean()


def test_a_slow_encoder_costs_frames_but_never_the_window_or_real_time(monkeypatch):
    carry_on, encode = threading.Event(), formats.encode
    monkeypatch.setattr(formats, "encode", lambda *arguments: (carry_on.wait(30), encode(*arguments)))
    surface = plain((0, 0, 0), (1280, 720))
    recorder = WindowRecorder(surface.size, now=100, simulated=False)
    for frame in range(600):
        recorder.capture(surface, 100 + frame / 60)
    recorder.stop(100 + 599 / 60)
    assert not recorder.message.done()
    carry_on.set()
    frames, seconds = decoded(recorder.message.result().removeprefix("Saved "))
    assert len(frames) < 20
    assert seconds == pytest.approx(10)
