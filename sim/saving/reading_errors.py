"""Turns whatever goes wrong in reading a saved run or a table into one plain message."""

import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from sim.errors import InputError, within

# What zipfile and NumPy raise when a file is not what it should be.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    RuntimeError,
    SyntaxError,
    TypeError,
    tokenize.TokenError,
    OverflowError,
)
OUR_FORMS = (
    "TD Lab loads a run that it has saved, or Q[state, action] as numpy.save('q.npy', Q) writes it, given with "
    "--world. For a CSV file of numbers alone, Q = numpy.loadtxt('q.csv', delimiter=',')"
)


def _is_text(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(200)
    return len(opening) > 8 and b"\0" not in opening  # Both of our formats have a zero among their first 8 bytes.


@contextmanager
def loading(path: Path, kind: str) -> Iterator[None]:
    """`kind` is what the file should be, such as "a saved run"."""
    with within(f"cannot load {path}"):
        try:
            yield
        except InputError:  # The clause below would catch it, since it is also a ValueError.
            raise
        except OSError as error:
            raise InputError(error.strerror or str(error)) from None
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"]))[:60]
            raise InputError(f"the file is damaged ({where or 'its description'})") from None
        except DAMAGE:
            if _is_text(path):
                raise InputError(f"it is not {kind}, but text. {OUR_FORMS}") from None
            raise InputError(f"it is not {kind}, or it is damaged") from None
