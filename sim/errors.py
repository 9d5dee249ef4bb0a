"""The errors that reach users as one plain message."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause."""


class KeptElsewhereError(InputError):
    """A file could not have the name that was asked for. The message says where it is."""


class KeptElsewhereWarning(UserWarning):
    """An earlier file was left as it was, and the new one was written beside it."""


@contextmanager
def within(place: str) -> Iterator[None]:
    """Opens the message of any `InputError` with the place of the mistake: a file, a line or a step."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
