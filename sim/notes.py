"""What the program says on stderr, beside its results or when it is too late for a notice in the window."""

import sys
from contextlib import suppress


def tell(text: object) -> None:
    with suppress(OSError):  # The terminal may have closed, and there may still be files to write.
        print(text, file=sys.stderr)


def note(text: object) -> None:
    tell(f"tdlab: {text}")
