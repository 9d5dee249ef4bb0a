"""Renders a lesson as a handout: a page for each scene, as it ends."""

import argparse
from collections.abc import Iterator
from contextlib import closing

from sim.app.app import App
from sim.errors import InputError
from sim.progress import progress_bar
from sim.tex.captions import plain
from sim.text import printable
from sim.ui.window.display import DEFAULT_SIZE
from sim.ui.window.session import Session, Surface, blank_surface

SIZE = (1920, 1080)
STRIDE_SECONDS = 1.0  # A lesson's numbers do not depend on the frame rate, so time may pass in long strides.
SETTLING_STRIDES = 4  # Enough for the parts to finish gliding, and for the last update to be shown in full.


def check_flags(args: argparse.Namespace) -> None:
    if args.lesson is None:
        raise InputError("a PDF is a handout of a lesson's scenes, so it needs --lesson")
    for name in ("seconds", "fps", "keys", "voice"):
        if getattr(args, name):
            raise InputError(f"--{name} is for videos; a handout has one page for each scene")


def write(app: App, args: argparse.Namespace) -> None:
    from sim.ui.video.handout import write_handout  # Videos need not wait for Matplotlib.

    assert app.lesson
    session = Session(app, blank_surface(args.size or SIZE))
    if not args.size:
        session.resize(session.surface, SIZE[0] / DEFAULT_SIZE[0])
    with closing(session):
        pages = write_handout(args.file, app.lesson.file.title, scene_ends(session))
    print(printable(f"Saved {args.file} ({pages} page{'s' * (pages != 1)})"))


def scene_ends(session: Session) -> Iterator[tuple[Surface, str]]:
    """The picture and the caption at the end of each scene. No other frame is drawn."""
    app, lesson = session.app, session.app.lesson
    assert lesson
    lesson.pauses = True
    with progress_bar(lesson.scenes - lesson.scene, "scenes") as bar:
        while app.lesson:
            while not lesson.waiting:
                session.advance((), STRIDE_SECONDS)
            for _ in range(SETTLING_STRIDES):
                app.inspect()
                session.advance((), STRIDE_SECONDS)
            session.draw(whole=True)
            yield session.surface, plain(lesson.caption)
            bar.update()
            lesson.go_to(lesson.scene + 1)
