"""Renders a video of the window, or a handout of a lesson, on a simulated clock and with no display."""

import argparse
import math
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sim.app import storage
from sim.app.app import App
from sim.app.keys import key_names
from sim.app.lessons.narration import VideoNarrator
from sim.cli import handout
from sim.cli.output import deliver
from sim.cli.voice import voice_for
from sim.cli.window import open_app, scripted_events
from sim.errors import InputError
from sim.files import write_or_keep
from sim.interrupts import cutting_short, deferring_interrupts
from sim.notes import note
from sim.progress import progress_bar
from sim.speech.sound import RATE
from sim.tex.captions import plain
from sim.text import printable
from sim.ui.drawing import faces
from sim.ui.video.encoder import Video, check_name
from sim.ui.video.still_pictures import StillPictures
from sim.ui.video.subtitles import Subtitles
from sim.ui.video.tracks import Soundtrack, Tracks
from sim.ui.window.display import DEFAULT_SIZE
from sim.ui.window.session import Session, blank_surface

SECONDS = 20
MAX_SECONDS = 24 * 3600
FPS, GIF_FPS, MAX_GIF_FPS = 30, 20, 50  # Browsers slow down a GIF that asks for more.

# With no --speed, these shares of the video pass in real time, ever faster, and in real time again.
OPENING, CLIMB = 0.15, 0.65
# The climb covers this much of the worlds' own time, or more in a large world. The default agents learn within that.
CLIMB_SECONDS, SECONDS_PER_STATE = 5000, 300


def run(args: argparse.Namespace) -> None:
    if args.file.suffix.lower() == ".pdf":
        handout.check_flags(args)
        handout.write(_open(args), args)
    else:
        _film(args)


def _open(args: argparse.Namespace) -> App:
    app = open_app(args, simulated=True, autoplay=True)
    _warn_of_missing_characters(app)
    return app


def _film(args: argparse.Namespace) -> None:
    keys, fps = key_names(args.keys), _frame_rate(args)
    _check_voice(args)
    captions = args.file.with_suffix(".srt") if args.lesson else None
    app = _open(args)
    first = app.lesson.file.scene_starts[app.lesson.scene] if app.lesson else 0
    steps = dict(enumerate(app.lesson.file.step[first:], first + 1)) if app.lesson else {}
    seconds = args.seconds or (sum(step.duration for step in steps.values()) if app.lesson else SECONDS)
    if seconds > MAX_SECONDS:
        raise InputError(f"a video can last at most {MAX_SECONDS:,} seconds")
    frames = max(round(seconds * fps), 1)
    if len(keys) > frames:
        raise InputError(f"--keys has {len(keys)} keys, one for each frame, but the video has only {frames} frames")

    session, subtitles = Session(app, blank_surface(args.size or DEFAULT_SIZE)), Subtitles(fps)
    steer = _speed_ramp(app, seconds) if not (args.speed or app.lesson) else None
    stills = StillPictures(fps, steps)
    narrator = None if args.voice is None else VideoNarrator(app, voice_for(app, args.voice))
    tracks = Tracks(Soundtrack(RATE, fps) if narrator else None, app.lesson.file.title if app.lesson else "")
    # How long the speech lasts is known only when it has been said.
    limit = MAX_SECONDS * fps if narrator and not args.seconds else frames
    with ExitStack() as stack:
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(0.0002)  # The encoder needs the interpreter only briefly, but several times a frame.
        stop = stack.enter_context(deferring_interrupts())
        stack.callback(storage.keep_edits, app)
        stack.callback(session.close)
        video = stack.enter_context(_video(args, session, fps, tracks))
        with progress_bar(frames, "frames") as bar, cutting_short(stop):
            played = 0  # This counts the frames, apart from those in which a scene only waits for its speech.
            for number, events in enumerate(scripted_events(keys, limit)):
                if steer:
                    steer(number / frames)
                session.frame(events, 1 / fps if number else 0.0)
                speaking = narrator and _narrate(narrator, video)
                if speaking or stills.keeps(played, video.ends_with(session.surface)):
                    _add_frame(session, video, subtitles)
                if not (narrator and app.lesson and app.lesson.waiting):
                    played += 1
                    bar.update()
                if narrator and not narrator.move_on(video.frames / fps):
                    break
                if stop.is_set() or app.finished or (video.done.done() and not captions):
                    break
        _save(video, subtitles, captions)
    for text in stills.notes():
        note(text)


def _check_voice(args: argparse.Namespace) -> None:
    if args.voice is not None and args.lesson is None:
        raise InputError("--voice speaks a lesson's captions, so it needs --lesson")
    if args.voice is not None and args.file.suffix.lower() == ".gif":
        raise InputError("a GIF cannot hold sound; with --voice, record an .mp4 or a .webm")


def _narrate(narrator: VideoNarrator, video: Video) -> bool:
    """Lays any new speech under the next frame. Returns whether that frame is needed for the speech."""
    now = video.frames / video.fps
    if (sound := narrator.new_sound(now)) is not None and video.tracks.sound:
        video.tracks.sound.add(video.frames, sound)
    return narrator.holds(now)


def _add_frame(session: Session, video: Video, subtitles: Subtitles) -> None:
    lesson = session.app.lesson
    if lesson:
        video.tracks.mark_scene(video.frames, lesson.scene, lesson.caption)
    video.add(session.surface)
    subtitles.add_frame(lesson.caption if lesson else "")


def _warn_of_missing_characters(app: App) -> None:
    texts = {f"the title of world {number}": panel.world.title for number, panel in enumerate(app.panels, 1)}
    if app.lesson:
        file = app.lesson.file
        texts["the lesson's title"] = file.title
        texts |= {f"step {number}": plain(step.say or "") for number, step in enumerate(file.step, 1)}
    for place, text in texts.items():
        if missing := faces.missing(text):
            named = f"{missing[0]} (U+{ord(missing[0]):04X} {unicodedata.name(missing[0], 'with no name')})"
            others = f" or {' '.join(missing[1:9])}{' …' * (len(missing) > 9)}" if missing[1:] else ""
            note(f"{place}: no font here has {named}{others}; the video shows a box until you install one")


def _save(video: Video, subtitles: Subtitles, captions: Path | None) -> None:
    saved: list[str] = []

    def finish_video() -> None:
        video.finish()
        saved.append(f"{video.done.result()} ({video.frames / video.fps:.1f} s)")

    def write_captions() -> None:
        if captions:
            saved.append(str(write_or_keep(captions, subtitles.write)))

    def report() -> None:
        if saved:
            print(printable(f"Saved {' and '.join(saved)}"))

    deliver([finish_video, write_captions], report)


def _frame_rate(args: argparse.Namespace) -> int:
    check_name(args.file)
    if args.file.suffix.lower() != ".gif":
        return args.fps or FPS
    if args.fps and args.fps > MAX_GIF_FPS:
        raise InputError(f"a GIF plays at most {MAX_GIF_FPS} frames a second")
    return args.fps or GIF_FPS


@contextmanager
def _video(args: argparse.Namespace, session: Session, fps: int, tracks: Tracks) -> Iterator[Video]:
    video = Video(args.file, session.surface.size, fps, tracks)
    try:
        yield video
    except BaseException:
        video.abandon()
        video.done.exception()  # This waits for the encoder to stop.
        raise


def _speed_ramp(app: App, seconds: float) -> Callable[[float], None]:
    """Sets the speed for each share of the video, until a key sets another."""
    states = max(math.prod(panel.world.shape or (1,)) for panel in app.panels)
    mean = max(CLIMB_SECONDS, SECONDS_PER_STATE * states) / (CLIMB * seconds)
    peak = max(mean * math.log(1 + mean), 1.0)  # A steady climb to this has about that mean.
    chosen = app.speed

    def steer(share: float) -> None:
        nonlocal chosen
        climbed = (share - OPENING) / CLIMB
        # While nothing learns, a climbing speed would be all that moved, and would hide a still picture.
        halted = app.paused or all(panel.live_run.problem or panel.run.diverged for panel in app.panels)
        if app.speed == chosen and not halted:
            app.speed = chosen = float(f"{peak**climbed:.1g}") if 0 < climbed < 1 else 1

    return steer
