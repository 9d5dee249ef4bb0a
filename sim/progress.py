"""Shows how far a long piece of work has got."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

DELAY = 0.3  # Seconds.


def progress_bar(total: int, unit: str) -> Any:
    """Shown only for work that takes a while."""
    return _passing_line(total=total, unit=unit.removesuffix("s"), unit_scale=total > 9999, delay=DELAY)


def waiting_for(reason: str | None) -> AbstractContextManager[object]:
    """Says why the user must wait, until the block ends."""
    return _passing_line(desc=reason, bar_format="{desc}...") if reason else nullcontext()


def _passing_line(**options: Any) -> Any:
    """Shown only on a terminal or in a notebook."""
    from tqdm import tqdm

    # A notebook's output is no terminal, and it paints its error stream red.
    where = {"file": sys.stdout, "disable": False} if "ipykernel" in sys.modules else {"disable": None}
    return tqdm(leave=False, **options, **where)
