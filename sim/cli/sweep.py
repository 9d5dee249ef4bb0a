"""`tdlab sweep`: compares settings over many seeds."""

import argparse
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from sim.api.sweep_results import Results
from sim.api.sweeping import carry_out, length_of
from sim.cli.output import check_plot, deliver, note_unused, print_json
from sim.experiments import tables
from sim.experiments.sweep import Sweep
from sim.files import write_or_keep
from sim.interrupts import deferring_interrupts
from sim.notes import note
from sim.worlds.catalog import open_world


def run(args: argparse.Namespace) -> None:
    check_plot(args.plot)
    with redirect_stdout(sys.stderr):
        length = length_of(args.episodes, args.steps)
        sweep = Sweep(open_world(args.world, args.legend), args.grid, args.seeds, length, args.metric)
        if args.x is not None:
            sweep.varied_setting(args.x)
            if not args.plot:
                note("--x has no effect without --plot.")
        note_unused(sweep.uses())
        sweep.prepare()
    with deferring_interrupts() as interrupted:
        with redirect_stdout(sys.stderr):
            results = carry_out(sweep, args.jobs, interrupted)
        deliver(_writers(args, results) if results.standings else [], lambda: _report(results, args.json))


def _writers(args: argparse.Namespace, results: Results) -> list[Callable[[], None]]:
    outputs = (
        (args.csv, partial(tables.write_runs, sweep=results.sweep)),
        (args.curves, partial(tables.write_curves, sweep=results.sweep, standings=results.standings)),
        (args.plot, partial(_plot, results=results, x=args.x)),
    )
    return [partial(write_or_keep, path, write) for path, write in outputs if path]


def _plot(path: Path, results: Results, x: str | None) -> None:
    from sim.plots.style import save

    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        figure = results.plot(x)
    for warning in caught:
        note(str(warning.message))
    save(figure, path)


def _report(results: Results, as_json: bool) -> None:
    sweep = results.sweep
    if results.interrupted:
        note(results.shortfall)
    if as_json:
        about = {"world": sweep.world.name, sweep.length.unit: sweep.length.total, "seeds": sweep.seeds}
        about |= {"seconds": results.seconds, "interrupted": results.interrupted, "ranked_by": sweep.measure}
        print_json(about | {"results": [tables.result(sweep, standing) for standing in results.standings]})
    elif results.standings:
        print(results)
