"""The source that ran in the latest step, with the running line lit and what each line worked out beside it."""

import re
from pathlib import PurePath
from typing import Any

from sim.inside.explanation import ExecutedLine, Explanation, Function
from sim.numerals import fixed, significant
from sim.views.ink import Label
from sim.views.inside import CodeLine, Listing

DOCSTRING = re.compile(r'\s*r?"""')
MOST_ITEMS = 4


def listing(explanation: Explanation, beat: int | None, hidden: bool) -> Listing:
    """The functions that ran, as far as a beat.

    Lines not yet reached have no values, and a line that ran many times has those of its first time.
    """
    ran, backup = explanation.code.lines, explanation.last.backup
    writer = _writer(explanation)
    mover = writer or (ran[-1] if ran else None)
    running = mover if beat is None or beat == 2 else _running(ran, mover, beat)
    reached = (
        (*ran, *explanation.model_code.lines) if running is mover else ran[: ran.index(running) + 1] if running else ()
    )
    values = {(line.function, line.line): _value(line) for line in reversed(() if hidden else reached)}
    if writer and backup and running is writer:
        change = f"{backup.formula.value}: {significant(backup.before)} → {significant(backup.after)}"
        values[writer.function, writer.line] = Label(change, "better")

    taken = {(line.function, line.line) for line in (*ran, *explanation.model_code.lines)}
    lines: list[CodeLine] = []
    lit = None
    for function in dict.fromkeys(explanation.code.functions + explanation.model_code.functions):
        for number, text in _statements(function):
            place, is_first = (function, number), number == function.first_line
            lit = len(lines) if running and place == (running.function, running.line) else lit
            file = "/".join(PurePath(function.file).parts[-2:]) if is_first else ""
            lines.append(CodeLine(text, place in taken, values.get(place), file))
    return Listing((*lines,), lit)


def _writer(explanation: Explanation) -> ExecutedLine | None:
    """The innermost line that made the backup which is shown. In a user's agent, the last to assign its new value."""
    last, lines = explanation.last, explanation.code.lines
    if (backup := last.backup) is None:
        return None
    number = last.backups.index(backup)
    if making := [line for line in lines if number in line.backups]:
        return max(making, key=lambda line: line.depth)
    assigning = (line for line in reversed(lines) if backup.after in (line.values[name] for name in line.results))
    return next(assigning, None) if backup.after != backup.before else None


def _running(ran: tuple[ExecutedLine, ...], mover: ExecutedLine | None, beat: int) -> ExecutedLine | None:
    """The line to light in an early beat.

    The first line reads the values to act on, and the one before the move has made the target.
    """
    return ran[max(ran.index(mover) - 1, 0) if beat else 0] if mover else None


def _statements(function: Function) -> list[tuple[int, str]]:
    """A function's numbered lines, without its docstring, its blank lines, or the types in its first line."""
    lines: list[tuple[int, str]] = []
    in_docstring = False
    for number, text in enumerate(function.source, function.first_line):
        if in_docstring or DOCSTRING.match(text):
            in_docstring ^= text.count('"""') == 1
        elif text.strip():
            lines.append((number, text if lines else re.sub(r": [^,()]+(?=[,)])| -> .*(?=:$)", "", text)))
    return lines


def _value(line: ExecutedLine) -> Label | None:
    named = (name for name in line.results if name != "_")
    results = [("" if name == "return" else f"{name} = ") + _written(line.values[name]) for name in named]
    return Label(", ".join(results), "good") if results else None


def _written(value: Any) -> str:
    if value in ("inf", "-inf", "nan"):  # They were recorded as text, which JSON can hold.
        return fixed(float(value), 0)
    if isinstance(value, float):
        return significant(value)
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_written, value[:MOST_ITEMS]))}{', …' * (len(value) > MOST_ITEMS)})"
    return str(value).replace("-", "−") if isinstance(value, int) else str(value)
