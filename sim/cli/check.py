"""`tdlab check`: checks scripts and agents, and names their mistakes."""

import argparse
from contextlib import closing
from functools import partial

from agents.jit.cores import cores
from sim.cli.check_report import text_report, write_marks
from sim.cli.output import deliver, print_json
from sim.files import write_or_keep
from sim.homework.marking.result import Result
from sim.homework.marking.runner import check_all, find_submissions, passed_over
from sim.interrupts import deferring_interrupts
from sim.notes import note
from sim.progress import progress_bar

NOT_ALL_RIGHT = 1
MAX_JOBS = 61  # Windows cannot wait on more processes than this.


def run(args: argparse.Namespace) -> int:
    files = find_submissions(args.paths)
    for path in passed_over(args.paths, files):
        note(f"{path} is not checked. If it is a submission, name it too.")
    jobs = min(args.jobs or cores(), MAX_JOBS)
    finished: dict[str, Result] = {}
    with deferring_interrupts() as interrupted:
        checks = check_all(files, args.rule, args.table, jobs, args.seconds, interrupted)
        with progress_bar(len(files), "files") as bar, closing(checks):
            for result in checks:
                finished[result.file] = result
                bar.update()
        results = [finished[str(file)] for file in files if str(file) in finished]
        write = partial(write_or_keep, args.csv, partial(write_marks, results=results))
        deliver([write] if args.csv and results else [], lambda: _report(results, len(files), args.json))
    return 0 if all(result.verdict == "right" for result in results) else NOT_ALL_RIGHT


def _report(results: list[Result], total: int, as_json: bool) -> None:
    stopped = len(results) < total
    if stopped:
        note(f"stopped early; {len(results):,} of {total:,} submissions had been checked")
    if as_json:
        print_json({"interrupted": stopped, "results": [each._asdict() | {"mark": each.mark} for each in results]})
    elif results:
        print(text_report(results))
