"""`tdlab watch`: a Gymnasium script's own training, in the window."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from sim.app.app import App
from sim.app.jobs import Jobs
from sim.app.launch import read_speed
from sim.app.live_script import start_script
from sim.app.panel import Panel
from sim.cli import window
from sim.notes import note
from sim.user_code import old_gym


def watch(path: Path, table_name: str | None, simulated: bool) -> App:
    jobs = Jobs(simulated)
    live = start_script(path.absolute(), table_name, jobs)  # The script may change the working folder.
    app = App([Panel(live.run, jobs, script=live)], jobs)
    if live.runner.script.old.imports_gym:
        app.say(old_gym.IMPORT)
    return app


def run(args: argparse.Namespace) -> None:
    args.screenshot = args.screenshot and args.screenshot.absolute()
    speed = read_speed(args.speed or 1)

    with ExitStack() as afterwards:

        def open_app(args: argparse.Namespace, simulated: bool) -> App:
            app = watch(args.script, args.table, simulated)
            app.paused, app.theme, app.speed = args.paused, args.theme, speed
            app.hall.on = args.hall
            assert app.panel.script is not None
            script = app.panel.script.runner
            afterwards.callback(script.stop)
            afterwards.callback(lambda: note(script.failure) if script.failure else None)
            return app

        window.run(args, open_app)
