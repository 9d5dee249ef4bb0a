"""`tdlab` with no command: opens the window, on a display or headless."""

import argparse
import importlib
import itertools
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stdout, suppress
from functools import partial
from typing import Any, NoReturn, TextIO

import numpy as np

from sim.app import compiling_ahead, opening, storage
from sim.app.app import App
from sim.app.keys import key_names
from sim.app.launch import launch, launch_lesson, read_speed
from sim.app.panel import Panel
from sim.cli.commands import VERSION
from sim.cli.main import BAD_INPUT
from sim.cli.output import print_json
from sim.errors import InputError
from sim.files import write_all
from sim.interrupts import handling_interrupts
from sim.notes import note
from sim.run.run import Run
from sim.saving.archive import check_savable
from sim.ui.input.events import Event, key_events
from sim.ui.window import display
from sim.ui.window.frame import curves_on_show
from sim.ui.window.session import Session, blank_surface, save_picture

LAST_KEYS = "state action move reward next_state terminated truncated q_before target td_error alpha q_after"


def open_app(args: argparse.Namespace, simulated: bool, autoplay: bool = False) -> App:
    if args.lesson is not None:
        if args.worlds or args.agents or args.choices or args.load or args.legend or args.speed or args.paused:
            raise InputError("a lesson sets its own worlds, agents, settings and speed; change them in its file")
        app = launch_lesson(args.lesson, simulated, autoplay, 0 if args.scene is None else args.scene - 1)
        app.theme, app.hall.on = args.theme, app.hall.on or args.hall
        app.hall.inside = args.inside
        return app
    if args.scene is not None:
        raise InputError("--scene is a scene of a lesson, so it needs --lesson")
    app = launch(args.worlds, args.agents, args.choices, args.load, simulated, args.legend)
    app.paused, app.theme = args.paused or app.paused, args.theme
    app.hall.on, app.hall.inside = args.hall, args.inside
    app.speed = read_speed(args.speed or 1)
    return app


def scripted_events(keys: list[str], frames: int | None) -> Iterator[list[Event]]:
    """The events of each frame: one key in each, until the keys run out."""
    return itertools.islice(itertools.chain(map(key_events, keys), itertools.repeat([])), frames)


def run(args: argparse.Namespace, open_app: Callable[..., App] = open_app) -> None:
    output = sys.stdout  # What a watched script prints goes elsewhere.
    keys = key_names(args.keys)
    frames = max(len(keys), 1) if args.frames is None and args.headless else args.frames
    if frames is not None and frames < len(keys):
        raise InputError(f"--keys has {len(keys)} keys, one for each frame, but --frames is only {frames}")
    if args.screenshot and args.screenshot.suffix.lower() not in (".png", ".jpg", ".jpeg", ".bmp"):
        raise InputError(f"cannot write {args.screenshot}: a screenshot is a .png, .jpg or .bmp file")

    if not args.headless:
        _load_libraries()
    app = open_app(args, simulated=args.headless)
    if args.save:
        check_savable(app.panel.run)
    named = zip(args.worlds, app.panels[len(app.panels) - len(args.worlds) :], strict=False)
    if readings := " ".join(filter(None, (opening.how_read(name, panel.world) for name, panel in named))):
        app.say(f"{readings} {app.notice.text}" if app.notice else readings)
    if args.voice is not None:
        from sim.cli.voice import speak_in_window  # Most starts need no lesson, and need not wait for its format.

        speak_in_window(app, args.voice)
    window = None if args.headless else display.open_window(args.size)
    session = Session(app, blank_surface((args.size or display.DEFAULT_SIZE) if window is None else (1, 1)))
    events, interrupts = scripted_events(keys, frames), []
    finish = partial(_finish, session, args, app.panel.run if args.load else None, output)

    def stop(number: int, _: object) -> None:
        interrupts.append(number)
        app.finished = True
        if number == signal.SIGINT and interrupts.count(number) == 2:  # A step may be stuck. Saving still follows.
            raise KeyboardInterrupt

    with handling_interrupts(stop):
        try:
            if window is None:
                _play_headless(session, events)
            else:
                if not app.panel.script:  # A watched script's window can be neither kept nor swapped for another.
                    opening.make_offer(app)
                compiling_ahead.start(app.jobs, VERSION)
                with display.on_losing_display(partial(_end_without_display, finish)):
                    display.show(window, session, events)
        finally:
            with handling_interrupts(lambda *_: None):
                finish()
    if window is None and interrupts:  # The exit status must tell a script that some frames are missing.
        raise KeyboardInterrupt
    if app.jobs.running:
        # A job is still compiling or solving. Shutting Python down around it could crash, and waiting is slow.
        _exit_now(0)


def _load_libraries() -> None:
    """Loading a library holds up every thread for some frames, so a window loads them before its first frame."""
    for name in (
        "agents.jit.libraries",
        "scipy.sparse.linalg",
        "scipy.sparse.csgraph",
        "sim.ui.video.formats",
    ):
        importlib.import_module(name)


def _play_headless(session: Session, events: Iterator[list[Event]]) -> None:
    session.draw()
    del session.frame_seconds[:]  # The first picture loads the fonts.
    for each in itertools.takewhile(lambda _: not session.app.finished, events):
        session.frame(each)
    session.draw(whole=True)


def _finish(session: Session, args: argparse.Namespace, loaded: Run | None, output: TextIO) -> None:
    """Writes everything that is owed, however the window came to its end."""
    app = session.app
    writers = [partial(storage.keep_edits, app), partial(storage.keep_window, app)]
    if args.save:
        writers.insert(0, partial(storage.keep_run, app.panel.run, args.save, loaded, args.load))
    if args.screenshot:
        writers.append(partial(save_picture, session.surface, args.screenshot))
    with ExitStack() as afterwards:  # The callbacks run last to first, even if one of them fails.
        if args.json:
            afterwards.callback(output.flush)
            afterwards.enter_context(redirect_stdout(output))
            afterwards.callback(lambda: print_json(_report(session)))
        afterwards.callback(write_all, *writers)
        session.close()


def _end_without_display(finish: Callable[[], None]) -> NoReturn:
    status = 0
    note("the display has gone")
    try:
        with handling_interrupts(lambda *_: None):
            finish()
    except Exception as error:  # No exception can pass back through Xlib.
        note(error)
        status = BAD_INPUT
    _exit_now(status)


def _exit_now(status: int) -> NoReturn:
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


def _report(session: Session) -> dict[str, Any]:
    app, times = session.app, 1000 * np.array(session.frame_seconds or [0.0])
    charts = defaultdict(list)
    for line in curves_on_show(session.canvas, session.view()):
        charts[line.panel].append({"name": line.name, "x": line.x.tolist(), "y": line.y.tolist()})
    return {
        "paused": app.paused,
        "focus": app.focus,
        "speed": app.speed if np.isfinite(app.speed) else "max",
        "frame_ms": {"median": np.median(times), "p99": np.percentile(times, 99)},
        "lesson": _lesson_report(app),
        "panels": [_panel_report(panel) | {"charts": charts[number]} for number, panel in enumerate(app.panels)],
    }


def _lesson_report(app: App) -> dict[str, Any] | None:
    if (lesson := app.lesson) is None:
        return None
    answers = [answer._asdict() for answer in lesson.answers]
    return {"scene": lesson.scene + 1, "scenes": lesson.scenes, "caption": lesson.caption, "answers": answers}


def _panel_report(panel: Panel) -> dict[str, Any]:
    run, last = panel.run, panel.run.last
    report = {
        "world": run.world.name,
        "agent": run.settings.agent,
        "settings": run.settings.as_choices(),
        "steps": run.steps,
        "episodes": run.episodes,
        "diverged": run.diverged,
        "error": panel.live_run.problem,
        "last": last and {name: getattr(last, name) for name in LAST_KEYS.split()},
    }
    if panel.live_run.explaining:
        lines = explanation.code.lines if (explanation := panel.live_run.explanation) else ()
        report["code"] = [{name: getattr(line, name) for name in ("file", "line", "text", "values")} for line in lines]
    if live := panel.script:
        table, known = live.runner.table, {"alpha": run.alpha, "gamma": run.settings.gamma}
        settings = {name: known[name] for name in sorted(live.run.fit.known)}
        report |= {
            "agent": "script",
            "settings": settings | ({"rule": run.settings.rule} if live.run.fit.fitted else {}),
            "error": live.runner.failure,
            "ended": live.runner.ended,
            "table": table and table.name,
        }
    return report
