"""`tdlab train`: learns at full speed, and reports what was learned."""

import argparse
import csv
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from agents.model import Array
from sim.cli.flags import flag_name
from sim.cli.output import print_json
from sim.cli.preparing import check_outputs, compile_run, note, progress_bar
from sim.cli.train_report import describe, report_on
from sim.errors import InputError
from sim.files import replacing
from sim.learning.custom import load_agent
from sim.learning.interrupts import deferring_interrupts
from sim.learning.pacing import episodes_of, spells
from sim.learning.run import UNLIMITED, Run, inapplicable
from sim.learning.saved import check_savable, load_run, save_run
from sim.learning.world_record import record_of
from sim.worlds.catalog import open_world


def run(args: argparse.Namespace) -> None:
    if args.steps is None and args.episodes is None:
        raise InputError("say how long to train: --steps N or --episodes N")
    if args.world is None and args.load is None:
        raise InputError("say where to train: --world W, or --load FILE to carry on")
    check_outputs([args.csv], [args.load])
    check_outputs([args.csv, args.save], [args.world, args.agent_file, args.policy_from])
    stdout = sys.stdout
    with redirect_stdout(sys.stderr if args.json else stdout):  # A user's agent or world may print.
        learner = _resume(args) if args.load else _start(args)
        if args.save:
            check_savable(learner)
        for name, reason in inapplicable(learner.world, learner.settings).items():
            if args.choices.get(name):
                note(f"{flag_name(name)} has no effect. {reason}.")
        compile_run(learner)
        with deferring_interrupts() as interrupted:
            seconds = _learn(learner, args, interrupted)
            if args.save:
                save_run(learner, args.save)
            report = report_on(learner, seconds, interrupted.is_set(), tables=args.json)
            with redirect_stdout(stdout):
                print_json(report) if args.json else print(describe(learner, report))


def _start(args: argparse.Namespace) -> Run:
    choices, teacher = args.choices, None
    if args.policy_from:
        frozen = {"rule": "prediction", "policy": "frozen"}
        if any(choices.get(name, value) != value for name, value in frozen.items()):
            raise InputError("--policy-from goes only with --rule prediction and --policy frozen")
        choices, teacher = choices | frozen, load_run(args.policy_from)
    elif choices.get("policy") == "frozen":
        raise InputError("--policy frozen needs a trained agent: add --policy-from FILE")
    custom = load_agent(args.agent_file) if args.agent_file else None
    return Run(open_world(args.world), choices, teacher=teacher, custom=custom)


def _resume(args: argparse.Namespace) -> Run:
    if args.policy_from:
        raise InputError("--policy-from cannot go with --load: a saved prediction holds its own policy")
    learner = load_run(args.load)
    world = open_world(args.world) if args.world else learner.world
    saved, given = record_of(learner.world), record_of(world)
    same = (saved.text or saved.name) == (given.text or given.name)
    # As in a fresh run, an α or ε that is set now stays constant unless decay is asked for now.
    dropped = {f"{rate}_decay" for rate in ("alpha", "epsilon") if rate in args.choices}
    kept = {name: value for name, value in learner.choices.items() if name not in dropped}
    learner.retune(kept | args.choices, None if same else world)
    return learner


def _learn(learner: Run, args: argparse.Namespace, interrupted: threading.Event) -> float:
    """Returns the seconds spent on learning alone."""
    steps, episodes = (UNLIMITED if count is None else count for count in (args.steps, args.episodes))
    unit = "steps" if args.episodes is None else "episodes"
    first, seconds = getattr(learner, unit), 0.0
    learning = (episodes_of if args.csv else spells)(learner, steps, episodes)
    with _episode_rows(args.csv, learner) as write, progress_bar(getattr(args, unit), unit) as bar:
        started = time.perf_counter()
        for ended in learning:
            seconds += time.perf_counter() - started
            write(ended)
            bar.update(getattr(learner, unit) - first - bar.n)
            if interrupted.is_set():
                break
            started = time.perf_counter()
    return seconds


@contextmanager
def _episode_rows(path: Path | None, learner: Run) -> Iterator[Any]:
    """Yields a function that writes the episodes that have just ended."""
    if path is None:
        yield lambda ended: None
        return
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("episode", "steps", "return", "total_steps"))

        def write(ended: Array) -> None:
            numbers = range(learner.episodes - len(ended) + 1, learner.episodes + 1)
            before = learner.steps - learner.log.progress["episode_steps"][0] - ended["steps"].sum()
            columns = ended["steps"], ended["return"], before + ended["steps"].cumsum()
            writer.writerows(zip(numbers, *(column.tolist() for column in columns), strict=True))

        yield write
