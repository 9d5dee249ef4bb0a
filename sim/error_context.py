"""Says where a mistake is: in which file, on which line, at which step."""

from collections.abc import Iterator
from contextlib import contextmanager

from sim.errors import InputError


@contextmanager
def within(place: str) -> Iterator[None]:
    """Opens the message of any refusal with this place."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
