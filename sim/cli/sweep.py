"""`tdlab sweep`: compares settings over many seeds."""

import argparse
import signal
import sys
import time
from contextlib import redirect_stdout

from sim.cli import sweep_tables
from sim.cli.output import print_json
from sim.cli.preparing import check_outputs, note, progress_bar
from sim.errors import InputError
from sim.learning.interrupts import deferring_interrupts, handling_interrupts
from sim.learning.ranking import rank
from sim.learning.run import UNLIMITED
from sim.learning.sweep import Sweep
from sim.learning.trial import Length
from sim.worlds.catalog import open_world

DEFAULT_EPISODES = 500
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def run(args: argparse.Namespace) -> None:
    if args.plot and args.plot.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"cannot write {args.plot}: a plot's name must end in {', '.join(PLOT_SUFFIXES)}")
    check_outputs([args.csv, args.curves, args.plot], [args.world, *args.grid.get("agent", ())])
    with redirect_stdout(sys.stderr), handling_interrupts(signal.SIG_DFL):  # As in `compile_run`.
        sweep = Sweep(open_world(args.world), args.grid, args.seeds, _length(args))
        sweep.prepare()
    total = args.seeds * len(sweep.combinations)
    with deferring_interrupts() as interrupted:
        started = time.perf_counter()
        with redirect_stdout(sys.stderr), progress_bar(total, "runs") as bar:
            sweep.run(args.jobs, interrupted, bar.update)
        _report(sweep, args, time.perf_counter() - started, total)


def _length(args: argparse.Namespace) -> Length:
    if 0 in (args.steps, args.episodes):
        raise InputError("a sweep needs at least 1 step or episode")
    if args.steps and not args.episodes:
        return Length(args.steps, "steps")
    return Length(args.episodes or DEFAULT_EPISODES, "episodes", args.steps or UNLIMITED)


def _report(sweep: Sweep, args: argparse.Namespace, seconds: float, total: int) -> None:
    standings = rank(sweep)
    finished = sum(standing.runs for standing in standings)
    if finished < total:
        note(f"stopped early; {finished:,} of {total:,} runs had finished")
    if standings and args.csv:
        sweep_tables.write_runs(args.csv, sweep)
    if standings and args.curves:
        sweep_tables.write_curves(args.curves, sweep, standings)
    if standings and args.plot:
        from sim.cli.sweep_plot import draw_curves  # Matplotlib is slow to import.

        draw_curves(args.plot, sweep, standings)
    if args.json:
        results = [sweep_tables.result(sweep, standing) for standing in standings]
        about = {"world": sweep.world.name, sweep.length.unit: sweep.length.total, "seeds": sweep.seeds}
        print_json(about | {"seconds": seconds, "interrupted": finished < total, "results": results})
    elif standings:
        print(sweep_tables.ranked_table(sweep, standings))
