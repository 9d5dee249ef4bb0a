"""Shows how far a long piece of work has got."""

import sys
import time
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any

DELAY = 0.3  # Seconds.


class Progress:
    """The bar appears only once the work has taken a while, so a short job does not wait for its library to load."""

    def __init__(self, total: int, unit: str) -> None:
        self.done, self._total, self._unit = 0, total, unit.removesuffix("s")
        self._due, self._bar = time.monotonic() + DELAY, None

    def update(self, count: int = 1) -> None:
        if self._bar is None and time.monotonic() >= self._due:
            self._bar = _passing_line(
                total=self._total, initial=self.done, unit=self._unit, unit_scale=self._total > 9999
            )
        self.done += count
        if self._bar is not None:
            self._bar.update(count)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def progress_bar(total: int, unit: str) -> AbstractContextManager[Progress]:
    return closing(Progress(total, unit))


def waiting_for(reason: str | None) -> AbstractContextManager[object]:
    """Says why the user must wait, until the block ends."""
    return _passing_line(desc=reason, bar_format="{desc}...") if reason else nullcontext()


def _passing_line(**options: Any) -> Any:
    """Shown only on a terminal or in a notebook."""
    from tqdm import tqdm

    # A notebook's output is no terminal, and it paints its error stream red.
    where = {"file": sys.stdout, "disable": False} if "ipykernel" in sys.modules else {"disable": None}
    return tqdm(leave=False, **options, **where)
