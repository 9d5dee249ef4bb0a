"""Writes every CSV file, so that a spreadsheet and a program both read what was meant."""

import codecs
import csv
import io
import itertools
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from sim.files import replacing
from sim.text import printable

BATCH = 10_000  # Rows that are held in memory at once.
FORMULA = r"\s*[-=+@].*"
NUMBER_OR_DATE = r"\W*\d[\d\W]*([eE][-+]?\d+)?"
WHOLE_NUMBER = r"0|[1-9]\d{0,8}"  # A spreadsheet shows this as it was written.

Rows = Iterable[Iterable[Any]]


def write_csv(path: Path, rows: Rows) -> None:
    """The first row holds the headings."""
    with replacing(path) as draft:
        append_rows(draft, rows)


def append_rows(path: Path, rows: Rows) -> None:
    """Give numbers as numbers, since a string is kept as text. None and NaN become empty cells."""
    rows = iter(rows)
    while batch := list(itertools.islice(rows, BATCH)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in batch)
        with path.open("ab") as file:
            file.write(data := text.getvalue().encode())
        if not data.isascii():
            _mark_as_utf_8(path)


def _mark_as_utf_8(path: Path) -> None:
    """Excel garbles α without this mark. Plain ASCII gets none, since a program may take it for part of a heading."""
    with path.open("r+b") as file:
        if (opening := file.read(len(codecs.BOM_UTF8))) != codecs.BOM_UTF8:
            marked = codecs.BOM_UTF8 + opening + file.read()
            file.seek(0)
            file.write(marked)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    return value if value is None or isinstance(value, int) else _as_text(str(value))


@lru_cache(maxsize=4096)
def _as_text(text: str) -> str:
    """A spreadsheet would take =A1 for a formula, 1/2 for a date and 007 for 7, unless an apostrophe comes first."""
    text = printable(text)
    misread = re.fullmatch(f"{FORMULA}|{NUMBER_OR_DATE}", text) and not re.fullmatch(WHOLE_NUMBER, text)
    return f"'{text}" if misread else text
