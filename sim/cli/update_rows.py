"""The file of `train --trace`: a row for each update."""

from pathlib import Path

from sim.api.updates import HEADINGS, Row
from sim.cli.streamed_rows import StreamedRows
from sim.run.run import Run


class UpdateRows(StreamedRows):
    def __init__(self, path: Path, run: Run) -> None:
        super().__init__(path, HEADINGS, "step", run.steps)
        self._run = run

    def keep(self, rows: list[Row]) -> None:
        self._append(rows, self._run.steps)
