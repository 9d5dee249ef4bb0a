"""Notes each line that runs in chosen functions, with its variables' values after it."""

from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from sim.inside.explanation import Code, ExecutedLine
from sim.inside.source_code import Statement, parse_function
from sim.inside.variables import Unreadable, short, values_of

MOST_LINES = 400
Tracer = Callable[[FrameType, str, Any], Any]  # As `sys.settrace` takes it.


class LineRecorder:
    def __init__(self, backups_made: Callable[[], int]) -> None:
        self._backups_made = backups_made
        self._lines: list[ExecutedLine] = []
        self._open: dict[FrameType, Callable[[], None]] = {}  # For each call under way, what finishes its line.
        self.cut_short = False

    def follow(self, frame: FrameType) -> Tracer | None:
        """The tracer for a call that has just begun."""
        source = parse_function(frame.f_code.co_filename, frame.f_code)
        if source is None or self.cut_short:
            return None
        depth, place, latest = len(self._open), 0, 0
        running: Statement | None = None

        def finish(*returned: Any) -> None:
            if running is None:
                return
            line, names = self._lines[place], frame.f_locals
            results = values_of(running.assigned, names)
            if returned and running.returns:
                with suppress(Unreadable):
                    results["return"] = short(*returned)
            backups = range(line.backups.start, self._backups_made())
            values = results | values_of(running.read, names)
            self._lines[place] = line._replace(values=values, results=tuple(results), backups=backups)

        def trace(frame: FrameType, event: str, returned: Any) -> Tracer:
            nonlocal running, place, latest
            if event == "return":
                finish(returned)
                del self._open[frame]
            elif event == "line" and (statement := source.statements.get(frame.f_lineno)):
                if statement is not running or frame.f_lineno == latest:  # Otherwise it only continues on this line.
                    finish()
                    self.cut_short = len(self._lines) == MOST_LINES
                    running, place, made = None if self.cut_short else statement, len(self._lines), self._backups_made()
                    frame.f_trace_lines = not self.cut_short
                    if running:
                        line = ExecutedLine(
                            source.function, running.line, running.text, {}, (), range(made, made), depth
                        )
                        self._lines.append(line)
                latest = frame.f_lineno
            return trace

        self._open[frame] = finish
        return trace

    @property
    def following(self) -> bool:
        return bool(self._open)

    def stop(self) -> None:
        """Finishes the lines under way, in a step that will not be followed to its end."""
        for finish in self._open.values():
            finish()
        self.cut_short = True

    @property
    def code(self) -> Code:
        return Code(tuple(self._lines), self.cut_short)
