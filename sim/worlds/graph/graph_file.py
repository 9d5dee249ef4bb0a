"""Reads a file that holds a table of transitions. Its header is a maze's, with `start` besides."""

import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from sim.errors import InputError, within
from sim.worlds.graph.checks import Rows, check_rows
from sim.worlds.graph.graph import GraphWorld
from sim.worlds.graph.rows import EXAMPLE, NEEDED, Heading, as_heading, cells_of, check_thousands, plain_name, read_row
from sim.worlds.graph.spelling import check_spelling
from sim.worlds.graph.tabulate import acting_states, tabulate
from sim.worlds.maze.files.header import MAZE_KEYS, TITLE, header_entry, may_be_setting, read_entry, unpadded
from sim.worlds.maze.files.lines import PADDING, FileLine, plain_lines, with_plain_ends

MAX_HEADER = 100  # The heading must be among this many first lines.
_START = re.compile(r'[\s,;]*+"?starts?"?(?:[\s,;]*+[=:]|[\s,;]|$)[\s,;]*+(.*)', re.IGNORECASE)
_RULE = re.compile(r"\s*\|?(?:[\s:]*+-[-:\s]*+\|?)++")  # The line below a heading in Markdown.
_MAZES_ONLY = {
    "slip": "use the chance and noise columns",
    "living_reward": "use the reward column",
    "exit_step": "give the exit a row of its own",
}


def is_graph(text: str) -> bool:
    return _find_heading(text) is not None


def parse_graph(text: str, name: str = "graph", proofread: bool = True) -> GraphWorld:
    """`name` is the file's: it opens any message, and titles a graph that has no title.

    Without `proofread`, what looks like a slip in typing is read as it stands.
    """
    with within(name):
        return _parse(text, name, proofread)


def _lines(text: str) -> Iterator[FileLine]:
    return plain_lines(with_plain_ends(text))


def _find_heading(text: str) -> Heading | None:
    """The first heading that has every column, or else the first that lacks one."""
    headings = filter(None, map(as_heading, islice(_lines(text), MAX_HEADER)))
    return max(headings, key=lambda heading: heading.is_whole, default=None)


def _parse(text: str, name: str, proofread: bool) -> GraphWorld:
    heading = _find_heading(text)
    if heading is None:
        raise InputError(f"a table of transitions needs {EXAMPLE}")
    heading.check()
    header_lines, rows = [], {}
    for line in _lines(text):
        if line.number < heading.line.number or _is_setting_among_rows(line, heading):
            if _is_row(line, heading):  # Sorting a sheet can move its heading down.
                raise line.error(f"this row is above the heading, on line {heading.line.number}; move the heading up")
            header_lines.append(line)
        elif line.text[:1000] != heading.line.text and not _RULE.fullmatch(line.text):
            rows[line] = read_row(line, heading)
    if not rows:
        raise heading.line.error("the table has no rows below this heading")
    check_rows(rows)
    header, starts = _read_header(header_lines, rows)
    if proofread:
        check_thousands(rows, heading)
        check_spelling(rows, starts)
    title = header.pop(TITLE, Path(name).stem)
    return GraphWorld(name, title, header, *tabulate(list(rows.values()), starts), text)


def _is_row(line: FileLine, heading: Heading) -> bool:
    with suppress(InputError):
        return not _START.match(line.text) and not header_entry(line) and bool(read_row(line, heading))
    return False


def _is_setting_among_rows(line: FileLine, heading: Heading) -> bool:
    if not re.match(r"[^,;\t]+[=:]", unpadded(line)):
        return False
    short = sum(map(bool, cells_of(line, heading.separator))) < len(NEEDED)
    return short and bool(_START.match(line.text) or header_entry(line))


def _read_header(lines: list[FileLine], rows: Rows) -> tuple[dict[str, Any], list[str]]:
    """The title and settings, and the states to start in."""
    header: dict[str, Any] = {}
    words = []
    for line in lines:
        if start := _START.fullmatch(line.text) or _START.fullmatch(unpadded(line)):
            key, value = "start", _read_starts(line._replace(text=start[1].strip(PADDING)), rows)
        elif entry := header_entry(line):
            if difflib.get_close_matches(entry[0].lower(), ["start", "start state"], cutoff=0.75):
                raise line.error(f"unknown setting {entry[0]!r}; did you mean start?")
            if entry[0].lower() in MAZE_KEYS:
                raise line.error(f"{entry[0]} is for mazes, and this is a table of transitions")
            key, value = read_entry(line, *entry)
        elif may_be_setting(line):
            raise line.error(
                f"{unpadded(line)[:60]!r} may be a setting or a row; give a setting as in gamma = 0.5, "
                "put rows below the heading, and put title = before a title"
            )
        else:
            words.append(unpadded(line))
            continue
        if key in _MAZES_ONLY:
            raise line.error(f"{unpadded(line)[:60]!r} is for mazes; in a table, {_MAZES_ONLY[key]}")
        if header.setdefault(key, value) != value:
            raise line.error(f"{key} is set twice")
    if words:
        header.setdefault(TITLE, words[0])
    return header, header.pop("start", acting_states(rows.values())[:1] or [next(iter(rows.values())).state])


def _read_starts(line: FileLine, rows: Rows) -> list[str]:
    """`line` holds only the names."""
    live = dict.fromkeys(row.state for row in rows.values())
    text = line.text.strip('"') if line.text.count('"') == 1 else line.text  # The whole line was in quotes.
    readings = [
        [plain_name(name) for name in cells_of(line._replace(text=each), separator) if name]
        for each in (text, text.strip('"'))
        for separator in "\t;, "
    ]
    for names in readings:
        if names and all(name in live for name in names):
            return list(dict.fromkeys(names))
    unknown = next((name for name in max(readings[:3], key=len) if name not in live), "")
    if any(row.next == unknown for row in rows.values()):
        raise line.error(f"an episode cannot start in {unknown}, which has no rows and so is terminal")
    close = difflib.get_close_matches(unknown, live, n=1)
    hint = f"did you mean {close[0]}?" if close else f"name a state, such as {next(iter(live))}"
    raise line.error(f"the start {unknown[:60]!r} is not in the table; {hint}")
