"""`tdlab train`: learns at full speed, and reports what was learned.

What only some flags need is imported where it is used, since loading it would take as long as a short job.
"""

import argparse
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TextIO

from sim.api.learner import Learner
from sim.api.report import report_on
from sim.api.training import Training
from sim.api.updates import Updates
from sim.cli.output import check_plot, deliver, note_unused, print_json, write_plot
from sim.cli.streamed_rows import EpisodeRows, UpdateRows
from sim.cli.train_report import describe
from sim.errors import InputError
from sim.files import write_or_keep
from sim.interrupts import cutting_short, deferring_interrupts
from sim.notes import note
from sim.run.building import FOLLOWS_A_TEACHER, build_run
from sim.run.run import Run
from sim.settings import changed
from sim.worlds.catalog import open_world


def run(args: argparse.Namespace) -> None:
    if args.steps is None and args.episodes is None:
        raise InputError("say how long to train: --steps N or --episodes N")
    if args.world is None and args.load is None:
        raise InputError("say where to train: --world W, or --load FILE to carry on")
    check_plot(args.plot)
    stdout = sys.stdout
    with redirect_stdout(sys.stderr if args.json else stdout):  # A user's agent or world may print.
        learner = _resume(args) if args.load else _start(args)
        writers = [_saver(learner, args.save)] if args.save else []
        learner.charted = bool(args.save)  # Only a saved run's charts are ever seen.
        note_unused([(args.choices, learner.world, learner.settings)])
        training, updates = Training(learner), Updates(learner) if args.trace else None
        first_mistake = _watch_for_mistakes(learner)
        training.expect(args.steps, args.episodes)
        with (
            deferring_interrupts() as interrupted,
            EpisodeRows(args.csv, learner) if args.csv else nullcontext() as rows,
            UpdateRows(args.trace, learner) if args.trace else nullcontext() as trace,
        ):
            writers += [each.finish for each in (rows, trace) if each]
            traced = partial(updates.advance, trace.keep) if updates and trace else None
            try:
                training.learn(args.steps, args.episodes, interrupted, rows.catch_up if rows else None, traced)
            except InputError:  # The world or the agent has failed. What was learned before that is kept.
                deliver(writers, lambda: None)
                raise
            writers += [lambda: _plot(learner, args.plot, interrupted)] if args.plot else []
            deliver(writers, lambda: _report(training, first_mistake(), interrupted, args.json, stdout))


def _start(args: argparse.Namespace) -> Run:
    choices, teacher = args.choices, None
    if args.policy_from:
        if any(choices.get(name, value) != value for name, value in FOLLOWS_A_TEACHER.items()):
            raise InputError("--policy-from goes only with --rule prediction and --policy frozen")
        from sim.saving.archive import load_run

        teacher = load_run(args.policy_from)
    elif choices.get("policy") == "frozen":
        raise InputError("--policy frozen needs a trained agent: add --policy-from FILE")
    users_agent = {"agent": args.agent_file} if args.agent_file else {}
    return build_run(open_world(args.world, args.legend), choices | users_agent, teacher)


def _resume(args: argparse.Namespace) -> Run:
    from sim.saving.archive import load_run
    from sim.saving.table_file import is_table, load_table
    from sim.saving.world_record import record_of

    if args.policy_from:
        raise InputError("--policy-from cannot go with --load: a saved prediction holds its own policy")
    if args.world and is_table(args.load):
        return load_table(args.load, open_world(args.world, args.legend), args.choices)
    learner = load_run(args.load)
    world = open_world(args.world, args.legend) if args.world else learner.world
    saved, given = record_of(learner.world), record_of(world)
    same = (saved.text or saved.name) == (given.text or given.name)
    learner.retune(changed(learner.choices, args.choices), None if same else world)
    return learner


def _saver(learner: Run, path: Path) -> Callable[[], object]:
    from sim.saving.archive import check_savable, save_run

    check_savable(learner)
    return partial(write_or_keep, path, partial(save_run, learner))


def _watch_for_mistakes(learner: Run) -> Callable[[], str | None]:
    """The result gives the message about the first wrong update of a user's agent, once there is one."""
    if not learner.custom:
        return lambda: None
    from sim.homework.watching.first_mistake import FirstMistake

    first_mistake = FirstMistake(learner)
    return lambda: mistake.message if (mistake := first_mistake()) else None


def _reading(learner: Run, interrupted: threading.Event) -> AbstractContextManager[None]:
    """Asking for values may call a user's code, which may never return."""
    return cutting_short(interrupted) if learner.custom or learner.settings.has_users_features else nullcontext()


def _plot(learner: Run, path: Path, interrupted: threading.Event) -> None:
    with _reading(learner, interrupted):
        write_plot(path, Learner(learner).plot())


def _report(
    training: Training, mistake: str | None, interrupted: threading.Event, as_json: bool, stdout: TextIO
) -> None:
    learner = training.run
    if mistake:
        note(f"your agent's first wrong update: {mistake}")
    with _reading(learner, interrupted):
        report = report_on(training, as_json, note)
        if "q" in report:
            names = learner.world.state_names or tuple(map(str, range(len(report["q"]))))
            report |= {"states": names, "actions": learner.world.actions(learner.settings)}
        with redirect_stdout(stdout):
            print_json(report) if as_json else print(describe(learner, report))
