"""Refuses a table of transitions that is too large or is no world, and names the line at fault."""

import math
import re
import unicodedata

from sim.worlds.graph.tabulate import Transition
from sim.worlds.maze.files.lines import Line

MAX_STATES = 10_000
MAX_ACTIONS = 64
MAX_OUTCOMES = 2_000_000  # States × actions × the most rows of one state and action.
ROUNDING = 1e-5  # By which chances may miss 1, so that three of 0.333333 will do.

Rows = dict[Line, Transition]


def check_rows(rows: Rows) -> None:
    states: set[str] = set()
    actions: set[str] = set()
    by_pair: dict[tuple[str, str], list[Line]] = {}
    seen: dict[Transition, Line] = {}
    branches = 0
    for line, row in rows.items():
        if (first := seen.setdefault(row._replace(chance=0), line)) != line:
            raise line.error(
                f"{row.state}, {row.action}, {row.next} is also on line {first.number}, with the same reward; "
                "keep one row, with the whole chance"
            )
        states |= {row.state, row.next}
        actions.add(row.action)
        by_pair.setdefault((row.state, row.action), []).append(line)
        branches = max(branches, len(by_pair[row.state, row.action]))
        if len(states) > MAX_STATES:
            raise line.error(f"too many states: a table can have at most {MAX_STATES:,}")
        if len(actions) > MAX_ACTIONS:
            raise line.error(f"too many actions: a table can have at most {MAX_ACTIONS} names for them")
        if len(states) * len(actions) * branches > MAX_OUTCOMES:
            raise line.error(
                f"the table is too large: states × actions × the most rows of one state and action can be at most "
                f"{MAX_OUTCOMES:,}, and here it reaches {len(states):,} × {len(actions)} × {branches:,}"
            )
    for (state, action), lines in by_pair.items():
        total = math.fsum(rows[line].chance for line in lines)
        if abs(total - 1) > ROUNDING:
            hint = "; fractions such as 1/3 are exact" if abs(total - 1) < 0.02 else ""
            raise lines[0].error(f"the chances of {action} in {state} sum to {total:.6g}, not 1{hint}")


def check_names(rows: Rows, starts: list[str]) -> None:
    """A state typed in a second way would be another state: a terminal one, or one that is never reached."""
    live = dict.fromkeys(row.state for row in rows.values())
    reached = {*starts, *(row.next for row in rows.values())}
    alike: dict[str, list[str]] = {}
    for name in live:
        alike.setdefault(_letters(name), []).append(name)
    for line, row in rows.items():
        for name, is_joined, fault in (
            (row.next, row.next in live, "has no rows, so it would end the episode"),
            (row.state, row.state in reached, "is never reached"),
        ):
            if not is_joined and (others := [each for each in alike.get(_letters(name), []) if each != name]):
                raise line.error(f"{name!r} {fault}; did you mean {others[0]!r}? If not, make the names less alike")


def _letters(name: str) -> str:
    """A name without its capitals, spacing and invisible marks. The cells "1 11" and "11 1" stay apart."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    return re.sub(r"(?<!\d) | (?!\d)", "", visible.replace("_", " "))
