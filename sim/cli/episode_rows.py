"""The file of `train --csv`: a row for each episode, written as learning goes on."""

from pathlib import Path

from sim.api.training import EPISODE_HEADINGS, episode_rows
from sim.cli.streamed_rows import StreamedRows
from sim.run.run import Run


class EpisodeRows(StreamedRows):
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
