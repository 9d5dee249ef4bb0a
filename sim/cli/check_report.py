"""The results of `tdlab check`, as text for a person and as rows for a gradebook."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sim.csv_files import write_csv
from sim.homework.marking.result import MARKS, Result
from sim.text import printable

HEADINGS = ("file", "mark", "verdict", "fault", "rule", "alpha", "gamma", "message", "notes", "line")
INDENT = " " * 11
MAX_WIDTH = 110


def text_report(results: Sequence[Result]) -> str:
    width = max(min(shutil.get_terminal_size().columns, MAX_WIDTH), 3 * len(INDENT))
    lines = []
    for result in results:
        fault = f"  ({result.fault})" if result.fault else ""
        lines.append(f"{result.verdict:<{len(INDENT)}}{printable(result.file)}{fault}")
        for text in (result.message, *(f"Note: {note}" for note in result.notes)):
            lines += textwrap.wrap(
                printable(text), width, initial_indent=INDENT, subsequent_indent=INDENT, break_on_hyphens=False
            )
    return "\n".join([*lines, "", *_totals(results)] if len(results) > 1 else lines)


def _totals(results: Sequence[Result]) -> list[str]:
    verdicts = Counter[str](result.verdict for result in results)
    faults = Counter(result.fault for result in results if result.fault)
    counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in MARKS if verdicts[verdict])
    mistakes = ", ".join(f"{fault} {count}" for fault, count in faults.most_common())
    total = f"{len(results)} submissions: {counts}."
    return [total, f"Mistakes: {mistakes}."] if faults else [total]


def write_marks(path: Path, results: Sequence[Result]) -> None:
    write_csv(path, [HEADINGS, *map(_row, results)])


def _row(result: Result) -> tuple[object, ...]:
    rates = [None if rate is None else float(f"{rate:.4g}") for rate in (result.alpha, result.gamma)]
    found = result.mark, result.verdict, result.fault, result.rule, *rates
    return result.file, *found, result.message, " ".join(result.notes), result.line
