"""What a saved run holds, by the names that it has in the file. These stay as they are when the code's layouts change.

All that a user owns is a counter or a plain array. What is needed only to resume in mid-episode is named after the
code's own arrays, and has a version of its own: a release that cannot use it starts a new episode.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from agents.parts import EPISODE
from agents.values.model import Array
from sim.run.log import RECENT_EPISODES
from sim.run.run import Run
from sim.run.step_curves import from_arrays

EPISODE_VERSION = 1
IN_EPISODE = "episode/"

# From the file's names to the code's.
COUNTERS = {
    "steps": "log.progress.steps",
    "episodes": "log.progress.episodes",
    "backups": "log.backups.counts.experienced",
    "diverged": "log.backups.counts.diverged",
    "solved_at": "log.progress.solved_at",
    "recent_return_sum": "log.progress.window_sum",
    "alpha": "log.progress.alpha",
    "epsilon": "log.progress.epsilon",
    "decay_episodes": "log.progress.decay_episodes",
    "restart_step": "log.progress.restart_step",
    "restart_backup": "log.progress.restart_backup",
}
VISITS = {
    "visits.count": "visits.count",
    "visits.decay_count": "visits.decay_count",
    "visits.last_backup": "visits.when",
    "visits.last_td_error": "visits.td_error",
    "visits.last_value": "visits.value",
}
# Each curve has the width of its buckets, and the count and the sum of what has yet to fill one.
CURVE_COUNTERS = ("width", "left_over", "left_over_sum")
# These arrays are saved only as far as they are filled, under the names "recent." and "curves.".
_PARTLY_FILLED = ("log.recent.", "log.returns.", "log.lengths.", "errors.")


class Contents(NamedTuple):
    counters: dict[str, Any]
    arrays: Mapping[str, Array]
    episode_version: int = EPISODE_VERSION


def curve_counters(curve: str, numbers: Iterable[Any]) -> dict[str, Any]:
    return {f"{curve}_{part}": number for part, number in zip(CURVE_COUNTERS, numbers, strict=True)}


def fields_of(arrays: Mapping[str, Array]) -> Iterator[tuple[str, Array]]:
    """Each array of plain numbers, with records taken apart. These are views, which can be written to."""
    for name, array in arrays.items():
        if array.dtype.names:
            yield from ((f"{name}.{field}", array[field]) for field in array.dtype.names)
        else:
            yield name, array


def _places(run: Run) -> tuple[dict[str, Array], dict[str, Array], dict[str, Array]]:
    """The run's own arrays by their names in the file: counters, what lasts, and what belongs to the episode."""
    fields = {name: array for name, array in fields_of(run.memory()) if not name.startswith(_PARTLY_FILLED)}
    counters = {name: fields.pop(own) for name, own in COUNTERS.items()}
    lasting = {name: fields.pop(own) for name, own in VISITS.items()}
    passing = {
        name: fields.pop(name) for name in list(fields) if name.startswith(("log.", "world.", "visits.", EPISODE))
    }
    return counters, lasting | fields, {IN_EPISODE + name.removeprefix(EPISODE): a for name, a in passing.items()}


def contents_of(run: Run) -> Contents:
    counts, lasting, passing = _places(run)
    counters, recent = {name: array.item() for name, array in counts.items()}, run.recent_episodes(RECENT_EPISODES)
    arrays = {"recent.steps": recent["steps"], "recent.returns": recent["return"]}
    for name, history in run.curves._asdict().items():
        full, *cursor = history.cursor[0].item()
        arrays[f"curves.{name}"] = history.sums[:full]
        counters |= curve_counters(name, cursor)
    run.step_curves.finish()
    arrays |= {"curves.by_step": run.step_curves.numbers(), "curves.weights": run.step_curves.weights()}
    return Contents(counters, lasting | arrays | passing)


def fill(run: Run, contents: Contents) -> None:
    """Gives a fresh run a saved one's contents. Raises KeyError or ValueError if they do not fit it."""
    counts, lasting, passing = _places(run)
    counters, arrays, episode_version = contents
    for name, array in counts.items():
        _assign(array, np.array([counters[name]]))
    for name, array in lasting.items():
        _assign(array, arrays[name])
    for name, history in run.curves._asdict().items():
        sums = arrays[f"curves.{name}"]
        _assign(history.sums[: len(sums)], sums)
        cursor = len(sums), *(counters[f"{name}_{part}"] for part in CURVE_COUNTERS)
        for field, value in zip(history.cursor.dtype.names, cursor, strict=True):
            _assign(history.cursor[field], np.array([value]))
    if "curves.by_step" in arrays:  # In an older file, these curves begin where the run carries on.
        run.step_curves = from_arrays(arrays["curves.by_step"], arrays["curves.weights"])
    for field, name in (("steps", "recent.steps"), ("return", "recent.returns")):
        latest = arrays[name][-RECENT_EPISODES:]
        run.log.recent[field][np.arange(run.episodes - len(latest), run.episodes) % RECENT_EPISODES] = latest

    same_world = all(name in arrays for name in passing if name.startswith(f"{IN_EPISODE}world."))
    if episode_version == EPISODE_VERSION and same_world:
        for name, array in passing.items():
            if name in arrays:  # An array that is newer than the file keeps its first value.
                _assign(array, arrays[name])


def _assign(array: Array, saved: Array) -> None:
    if saved.shape != array.shape:
        raise ValueError("an array has another shape")
    with np.errstate(over="ignore"):  # A number too large for 32 bits becomes infinite, which validation refuses.
        np.copyto(array, saved.view(np.uint8) != 0 if saved.dtype == bool else saved, casting="same_kind")
