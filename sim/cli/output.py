"""How commands hand over their results: as files, plots, notes and strict JSON."""

import json
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from sim.errors import InputError
from sim.files import write_all, write_or_keep
from sim.notes import note
from sim.run.unused_settings import no_effect_notes
from sim.settings import Choices, Settings
from sim.worlds.world import World


def check_plot(path: Path | None) -> None:
    """Refuses a plot's name before any work is spent, if it is no kind of picture."""
    if path:
        from sim.plots.style import check_suffix  # Matplotlib is slow to import.

        check_suffix(path)


def write_plot(path: Path, figure: Any) -> None:
    from sim.plots.style import save

    write_or_keep(path, lambda name: save(figure, name))


def note_unused(uses: Iterable[tuple[Choices, World, Settings]]) -> None:
    for text in no_effect_notes(uses):
        note(text)


def deliver(writers: Iterable[Callable[[], object]], report: Callable[[], object]) -> None:
    """Tries every file and then the report, which comes last because the terminal may have closed."""
    try:
        write_all(*writers)
    except InputError:
        with suppress(OSError):
            report()
        raise
    report()


def print_json(report: dict[str, Any]) -> None:
    """Prints one object. Arrays become lists, and NaN and infinity become null."""
    print(json.dumps(_for_json(report), allow_nan=False))


def _for_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _for_json(value.tolist())
    if isinstance(value, dict):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_for_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
