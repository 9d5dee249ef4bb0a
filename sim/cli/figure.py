"""`tdlab figure`: runs the script of one of the book's figures, or hands over a copy of it."""

import argparse
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from sim.csv_files import write_csv
from sim.errors import InputError
from sim.figures.catalog import SCRIPTS, load_script, script_path, subject
from sim.files import replacing, write_all, write_or_keep
from sim.notes import note


def run(args: argparse.Namespace) -> None:
    if args.list:
        print("\n".join(f"{name:<13}{subject(name)}" for name in SCRIPTS))
    elif args.out is None:
        raise InputError("name a figure and a file, as in `tdlab figure 7.2 walk.png`; --list shows the figures")
    elif args.out.suffix.lower() == ".py":
        _copy(args)
    else:
        _draw(args)


def _copy(args: argparse.Namespace) -> None:
    source = script_path(args.name)
    if args.runs or args.csv:
        raise InputError("--runs and --csv need a picture to draw; a name that ends in .py only copies the script")
    with replacing(args.out) as draft:
        draft.write_bytes(source.read_bytes())
    print(f"Wrote {args.out}. Change it as you like, and run it with Python.")


def _draw(args: argparse.Namespace) -> None:
    import matplotlib.pyplot as plt  # These are slow to import, and a list or a copy does without them.

    from sim.plots.style import check_suffix, save, styled

    script = load_script(args.name)
    check_suffix(args.out)
    sampled = hasattr(script, "RUNS")
    if args.runs and not sampled:
        note(f"--runs has no effect: {args.name} is computed exactly.")
    data = script.experiment(args.runs or script.RUNS) if sampled else script.experiment()
    plt.switch_backend("agg")  # No window is wanted.
    with styled():
        figure = script.draw(data)
    plt.close(figure)
    writers = [partial(write_or_keep, args.out, partial(save, figure))]
    writers += [partial(write_or_keep, args.csv, partial(_write_columns, data))] if args.csv else []
    write_all(*writers)
    print(f"Wrote {args.out}" + (f" and {args.csv}." if args.csv else "."))


def _write_columns(columns: Mapping[str, Any], path: Path) -> None:
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    write_csv(path, [columns.keys(), *(map(_rounded, row) for row in rows)])


def _rounded(value: float) -> float:
    """Twelve digits leave out the noise of rounding."""
    value = float(f"{value:.12g}")
    return int(value) if value.is_integer() else value
