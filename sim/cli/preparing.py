"""What commands do around learning: check a plot's name, and deliver the results."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from sim.cli.notes import note
from sim.errors import InputError
from sim.files import write_all, write_or_keep
from sim.run.unused_settings import no_effect_notes
from sim.settings import Choices, Settings
from sim.worlds.world import World


def check_plot(path: Path | None) -> None:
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
