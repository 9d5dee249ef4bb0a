"""Writes every CSV file, so that a spreadsheet and a program both read what was meant."""

import csv
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

from sim.files import replacing
from sim.text import printable

ENCODING = "utf-8-sig"  # Without this byte-order mark, Excel garbles α and students' names.
FORMULA = r"\s*[-=+@].*"
NUMBER_OR_DATE = r"\W*\d[\d\W]*([eE][-+]?\d+)?"
WHOLE_NUMBER = r"0|[1-9]\d{0,8}"  # A spreadsheet shows this as it was written.

Rows = Iterable[Iterable[Any]]


def write_csv(path: Path, rows: Rows) -> None:
    """The first row holds the headings."""
    with replacing(path) as draft, draft.open("w", newline="", encoding=ENCODING) as file:
        write_rows(file, rows)


def write_rows(file: TextIO, rows: Rows) -> None:
    """Give numbers as numbers, since a string is kept as text. None and NaN become empty cells."""
    csv.writer(file, lineterminator="\n").writerows(map(_cell, row) for row in rows)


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
