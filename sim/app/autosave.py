"""The state in which recent windows closed, kept in the user's own folder.

Each window writes a new file, whole or not at all, so none can spoil another's. The file is a zip of a description
and a saved run for each agent.
"""

import os
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs
from pydantic import BaseModel, Field

from sim.app.jobs import Jobs
from sim.app.live_run import LiveRun
from sim.app.panel import OVERLAYS, Panel
from sim.app.run_bytes import pack, unpack
from sim.errors import InputError
from sim.files import replacing
from sim.saving.archive import check_savable
from sim.saving.reading_errors import DAMAGE
from sim.settings import check_choices
from sim.worlds.world import World

SUFFIX = ".tdlab-window"
HEAD = "window.json"
KEPT = 5  # So many of the newest windows are kept, and so is the one with the most training.


class AgentRecord(BaseModel):
    name: str
    steps: int
    world: int  # Agents with the same number share one version of the panel's world.


class PanelRecord(BaseModel):
    title: str
    agents: list[AgentRecord] = Field(min_length=1)  # The one that was shown comes first.
    overlays: list[str]
    first_choices: dict[str, object]


class WindowRecord(BaseModel):
    closed: float = Field(ge=0, lt=1e11)
    panels: list[PanelRecord] = Field(min_length=1)
    skipped: list[str]


class EarlierWindow(NamedTuple):
    path: Path
    record: WindowRecord

    @property
    def steps(self) -> int:
        return sum(agent.steps for panel in self.record.panels for agent in panel.agents)

    @property
    def summary(self) -> str:
        titles = " and ".join(panel.title for panel in self.record.panels)
        return f"{time.strftime('%d %b %H:%M', time.localtime(self.record.closed))}, {self.steps:,} steps in {titles}"


def user_folder() -> Path:
    return Path(os.environ.get("TDLAB_STATE_DIR") or platformdirs.user_state_dir("tdlab", appauthor=False))


def find(folder: Path) -> list[EarlierWindow]:
    """The windows that are kept in a folder, newest first.

    A file that cannot be read is passed over, and left alone.
    """
    found = []
    for path in folder.glob(f"window-*{SUFFIX}"):
        with suppress(InputError), _reading(path) as (_, record):
            found.append(EarlierWindow(path, record))
    return sorted(found, key=lambda each: -each.record.closed)


def keep(panels: list[Panel], folder: Path) -> list[str]:
    """Writes the panels' agents. Returns a sentence on each one that had to be left out."""
    skipped: list[str] = []
    savable = [(panel, live_runs) for panel in panels if (live_runs := _savable(panel, skipped))]
    if not savable:
        return skipped
    record = WindowRecord(closed=time.time(), panels=[_record(*each) for each in savable], skipped=skipped)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"window-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}{SUFFIX}"
    with replacing(path) as draft, draft.open("wb") as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(HEAD, record.model_dump_json(indent=1))
            for place, (_, live_runs) in enumerate(savable):
                for index, live_run in enumerate(live_runs):
                    archive.writestr(_entry(place, index), pack(live_run.run))
        file.flush()
        os.fsync(file.fileno())
    _remove_old(folder)
    return skipped


def reopen(path: Path, jobs: Jobs) -> tuple[list[Panel], list[str]]:
    """The panels, and a sentence on each agent that is missing from them."""
    with _reading(path) as (archive, record):
        panels, missing = [], list(record.skipped)
        for place, saved in enumerate(record.panels):
            worlds: dict[int, World] = {}
            runs = []
            for index, agent in enumerate(saved.agents):
                try:
                    runs.append(unpack(archive.read(_entry(place, index)), worlds.get(agent.world)))
                    worlds[agent.world] = runs[-1].world
                except InputError as error:  # Such as a Gymnasium world that is no longer installed.
                    missing.append(f"The {agent.name} agent in {saved.title} is missing: {error}")
            if runs:
                panel = Panel(runs[0], jobs)
                panel.others = [LiveRun(run, jobs) for run in runs[1:]]
                panel.first_choices = check_choices(saved.first_choices)
                panel.shown = set(saved.overlays) & set(OVERLAYS)
                panels.append(panel)
    if not panels:
        raise InputError(missing[-1])
    return panels, missing


def _savable(panel: Panel, skipped: list[str]) -> list[LiveRun]:
    live_runs = []
    for live_run in panel.live_runs:
        try:
            check_savable(live_run.run)
            live_runs.append(live_run)
        except InputError as error:
            skipped.append(f"The {live_run.run.settings.agent} agent in {panel.world.title} was not kept: {error}")
    return live_runs


def _record(panel: Panel, live_runs: list[LiveRun]) -> PanelRecord:
    runs = [live_run.run for live_run in live_runs]
    worlds = [run.world for run in runs]
    return PanelRecord(
        title=panel.world.title,
        agents=[AgentRecord(name=run.settings.agent, steps=run.steps, world=worlds.index(run.world)) for run in runs],
        overlays=sorted(panel.shown),
        first_choices=dict(panel.first_choices),
    )


def _entry(panel: int, agent: int) -> str:
    return f"panel-{panel + 1}-agent-{agent + 1}.tdlab"


@contextmanager
def _reading(path: Path) -> Iterator[tuple[zipfile.ZipFile, WindowRecord]]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive, WindowRecord.model_validate_json(archive.read(HEAD))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except DAMAGE:
        raise InputError(f"cannot read {path}: the file is damaged") from None


def _remove_old(folder: Path) -> None:
    found = find(folder)
    most_trained = max(found, key=lambda each: each.steps, default=None)
    for each in found[KEPT:]:
        if each is not most_trained:
            with suppress(OSError):  # Another window may be reading or removing it.
                each.path.unlink()
