"""What a command says on stderr, beside its results."""

import sys
from contextlib import suppress


def note(text: object) -> None:
    with suppress(OSError):  # The terminal may have closed, and there may still be files to write.
        print(f"tdlab: {text}", file=sys.stderr)
