"""`tdlab evaluate`: runs a saved agent greedily, without learning."""

import argparse
import sys
from contextlib import redirect_stdout
from typing import Any

from sim.api.scoring import score
from sim.cli.output import note_unused, print_json
from sim.errors import InputError
from sim.interrupts import deferring_interrupts
from sim.run.run import Run
from sim.saving.archive import load_run
from sim.saving.table_file import is_table, load_table
from sim.text import printable
from sim.worlds.catalog import open_world


def run(args: argparse.Namespace) -> None:
    with redirect_stdout(sys.stderr):  # A world may print.
        world, changes = open_world(args.world, args.legend) if args.world else None, dict(args.choices)
        trained = load_table(args.file, world, {}) if world and is_table(args.file) else load_run(args.file)
        if trained.diverged:
            raise InputError(f"the agent in {args.file} has diverged, so it has no policy to evaluate")
        greedy = trained.greedy(changes.pop("seed", 0), world, changes)
        note_unused([(changes, greedy.world, greedy.settings)])
        greedy.expect(episodes=args.episodes)
    with deferring_interrupts() as interrupted:
        with redirect_stdout(sys.stderr):
            report = score(greedy, args.episodes, interrupted)
        if report:
            _print(greedy, report, args.json)


def _print(greedy: Run, report: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(report)
        return
    spread = "" if report["std_return"] is None else f" (standard deviation {report['std_return']:.3g})"
    title = printable(greedy.world.title)
    print(f"{title}: {report['episodes']:,} greedy episodes, {report['mean_steps']:.1f} steps on average")
    print(f"Mean return {report['mean_return']:.5g}{spread}, from {report['min_return']:g} to {report['max_return']:g}")
    if report["interrupted"]:
        print("Stopped early.")
