"""Refuses a table of transitions that is too large or is no world, and names the line at fault."""

import math

from sim.worlds.graph.tabulate import TransitionRow
from sim.worlds.maze.files.lines import FileLine

MAX_STATES = 10_000
MAX_ACTIONS = 64
MAX_OUTCOMES = 2_000_000  # States × actions × the most rows of one state and action.
ROUNDING = 1e-5  # Chances may miss a total of 1 by this much, so that three of 0.333333 will do.

Rows = dict[FileLine, TransitionRow]


def check_rows(rows: Rows) -> None:
    states: set[str] = set()
    actions: set[str] = set()
    by_pair: dict[tuple[str, str], list[FileLine]] = {}
    has_rows = {row.state for row in rows.values()}
    branches = 0
    for line, row in rows.items():
        if row.done is False and row.chance and row.next not in has_rows:
            raise line.error(f"this row is not done, but {row.next!r} has no rows to go on with")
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
