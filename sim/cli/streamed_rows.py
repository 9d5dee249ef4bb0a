"""The CSV files that are written as learning goes on."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from sim.api.training import EPISODE_HEADINGS, episode_rows
from sim.api.updates import HEADINGS, Row
from sim.csv_files import Rows, append_rows
from sim.errors import InputError
from sim.files import beside, cannot_write, replacing
from sim.run.run import Run


class StreamedRows(ExitStack):
    """A CSV file that grows as a draft. If the block ends with an error before `finish`, the draft is discarded.

    A failure to write does not stop the learning, and `finish` reports it.
    """

    def __init__(self, path: Path, headings: Iterable[str], unit: str, first: int) -> None:
        super().__init__()
        self._path, self._unit = path, unit
        self._draft = self.enter_context(replacing(path))
        self._first = self._last = first  # The rows are of the steps or episodes after the first, up to the last.
        self._whole_bytes = 0
        self._failure: OSError | None = None
        self._append([headings], first)

    def _append(self, rows: Rows, last: int) -> None:
        if self._failure:
            return
        try:
            append_rows(self._draft, rows)
            self._whole_bytes, self._last = self._draft.stat().st_size, last
        except OSError as error:
            self._failure = error

    def finish(self) -> None:
        """Puts the file in its place. One that lacks rows must not pass for complete, so it gets another name."""
        with self:
            if self._failure:
                raise InputError(cannot_write(self._path, self._failure) + self._keep_whole_rows())

    def _keep_whole_rows(self) -> str:
        """Keeps the rows that were written in full, and returns the words that say where."""
        if self._last > self._first:
            with suppress(OSError):
                os.truncate(self._draft, self._whole_bytes)
                kept = self._draft.rename(beside(self._draft.with_name(self._path.name)))
                return f"; the rows up to {self._unit} {self._last:,} are kept as {kept}"
        return ""


class EpisodeRows(StreamedRows):
    """The file of `train --csv`: a row for each episode."""

    def __init__(self, path: Path, run: Run) -> None:
        super().__init__(path, EPISODE_HEADINGS, "episode", run.episodes)
        self._run = run

    def catch_up(self) -> None:
        """Adds the episodes that have ended since the last call, which the run must still remember."""
        run = self._run
        if self._failure or run.episodes == self._last:
            return
        self._append(episode_rows(run, run.recent_episodes(run.episodes - self._last)), run.episodes)

    def finish(self) -> None:
        self.catch_up()
        super().finish()


class UpdateRows(StreamedRows):
    """The file of `train --trace`: a row for each update."""

    def __init__(self, path: Path, run: Run) -> None:
        super().__init__(path, HEADINGS, "step", run.steps)
        self._run = run

    def keep(self, rows: list[Row]) -> None:
        self._append(rows, self._run.steps)
