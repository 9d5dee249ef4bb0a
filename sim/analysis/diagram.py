"""A small world's transitions, as a graph of it shows them."""

import numpy as np

from sim.views.graph.layout import Branch, Diagram
from sim.views.graph.shapes import MOST_STATES
from sim.worlds.transitions import TransitionTable


def diagram_of(table: TransitionTable) -> Diagram | None:
    """None if there are too many states to draw."""
    if table.live.sum() > MOST_STATES:
        return None
    legal = table.live[:, None] & (np.ones(table.outcomes.shape[:2], bool) if table.legal is None else table.legal)
    leads = {(state, action): _branches(table, state, action) for state, action in np.argwhere(legal).tolist()}
    return Diagram(leads, int(table.starts[0]))


def _branches(table: TransitionTable, state: int, action: int) -> dict[int, Branch]:
    outcomes, found = table.outcomes[state, action], {}
    outcomes = outcomes[outcomes["chance"] > 0]
    for target in sorted(set(outcomes["next_state"].tolist())):
        same = outcomes[outcomes["next_state"] == target]
        # A move can end the episode in a state that is not terminal, and its arrow alone would not show that.
        ends = same["terminated"] & table.live[target]
        ending = "ends" if ends.all() else "may end" if ends.any() else ""
        found[target] = Branch(
            float(same["chance"].sum()), float(np.average(same["reward"], None, same["chance"])), ending
        )
    return found
