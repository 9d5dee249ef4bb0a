"""Finds the row and column headings that a sheet puts around a maze."""

import re
from itertools import pairwise

from sim.worlds.maze.files.legend import Legend, look_up
from sim.worlds.maze.files.lines import FileLine, is_number

_ADVICE = "delete them, or if they are exits, sign them as in +1"


def are_labels(cells: list[str]) -> bool:
    """Whether cells count up from the beginning: 0 1 2, 1 2 3, A B C or col1 col2."""
    if len(cells) < 2:
        return False
    if cells[0] in ("A", "a"):
        return all(cell.upper() == _column_letters(index) for index, cell in enumerate(cells))
    first = re.fullmatch(r"([^\W\d][^\d]{0,20}|)([01])", cells[0])
    return first is not None and cells == [f"{first[1]}{int(first[2]) + index}" for index in range(len(cells))]


def _column_letters(index: int) -> str:
    return (_column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def without_headings(
    lines: list[FileLine], rows: list[list[str]], legend: Legend
) -> tuple[list[FileLine], list[list[str]]]:
    """Headings that cannot be cells are left out. Those that could be exits are refused."""

    def labels(cells: list[str]) -> bool:
        return are_labels(cells) and not (cells[0] in legend and cells[1] in legend)

    if len(rows) < 2 or not all(rows) or any(len(one) != len(other) for one, other in pairwise(rows[1:])):
        return lines, rows
    top, width = rows[0], len(rows[1])
    side = [row[0] for row in rows[1:]]
    has_corner = len(top) == width and not look_up(top[0].strip(), legend) and not is_number(top[0])
    above = top[1:] if has_corner else top
    if len(above) == width - 1 and labels(above) and (labels(side) or labels(side[::-1]) or side in (["0"], ["1"])):
        return lines[1:], [row[1:] for row in rows[1:]]
    if len(top) == width and labels(top) and not is_number(top[0]):
        return without_headings(lines[1:], rows[1:], legend)
    # Where each character is a cell, "12" may well be two exits, so it takes three in order to be headings.
    least = 2 if len(lines[0].text.strip()) > width else 3
    if len(top) >= least and (labels(top) or (len(top) > 2 and labels(top[1:]) and labels(side))):
        raise lines[0].error(f"{_shown(top)} look like column headings; {_ADVICE}")
    if width >= 3 and (labels(rows[-1]) or (len(rows[-1]) > 3 and labels(rows[-1][1:]) and not rows[-1][0])):
        raise lines[-1].error(f"{_shown(rows[-1])} look like column headings; {_ADVICE}")
    side = [top[0], *side]
    if width > 1 and ((len(side) >= least and labels(side)) or (len(side) >= 3 and labels(side[::-1]))):
        raise lines[0].error(f"{_shown(side)} down the first column look like row headings; {_ADVICE}")
    return lines, rows


def _shown(labels: list[str]) -> str:
    return ", ".join(repr(label[:20])[1:-1] for label in labels[:4] if label) + ("…" if len(labels) > 4 else "")
