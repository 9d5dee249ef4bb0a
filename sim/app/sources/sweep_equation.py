"""What the last sweep did in one state: the pinned one, or else the one that changed most."""

from collections.abc import Sequence

import numpy as np

from sim.app.exact_sweeps import METHODS, Iteration
from sim.app.panel import Panel
from sim.app.sources.rounding import as_set, bracketed, equals, in_equation, read
from sim.app.sources.source import cell_name
from sim.numerals import decimals_for, plain
from sim.views.cards import SweepCard, Term, TermGroup

MOST_NAMED = 4  # At most so many of the actions that tie for best are named.


def sweep_card(panel: Panel, iteration: Iteration) -> SweepCard:
    if not iteration.sweeps:
        return SweepCard(*_rule(iteration), iteration.title, "", f"{METHODS[iteration.method].summary}.", ())
    place, sums = _numbers(panel, iteration)
    outcome = "settled" if iteration.settled else f"largest change {in_equation(iteration.largest_change, 4)}"
    if iteration.improved:
        outcome = f"improved {iteration.improved:,} state{'s' * (iteration.improved > 1)}"
    heading = f"{iteration.title}, sweep {iteration.sweeps:,} ({outcome}) · {place}"
    return SweepCard(*_rule(iteration), heading, place, outcome, (*sums,))


def _rule(iteration: Iteration) -> tuple[TermGroup, TermGroup]:
    """Equations 4.10, 4.9 and 4.5 of Sutton and Barto: what is done over actions, and the sum for one action."""
    if iteration.improved:
        lead, over = "π(s)", r"\argmax_a"
    else:
        lead, over = "V(s)", r"\max_a" if iteration.method == "value" else r"\sum_a π(a|s)"
    inner = Term(r"\sum_{s′, r} p(s′, r|s, a) [r + γ", ""), Term("V(s′)", "", "good"), Term("]", "")
    return (Term(lead, "", "better"), Term(f"← {over}", "")), inner


def _numbers(panel: Panel, iteration: Iteration) -> tuple[str, list[TermGroup]]:
    """The name of the state that is shown, and the terms of its sum, with the result last."""
    value_map = panel.live_run.value_map
    state = int(value_map.grid[panel.pinned]) if panel.pinned else iteration.most_changed
    place, names = cell_name(panel, state), panel.run.layout.actions_in(panel.settings, state)
    decimals = decimals_for(iteration.values[state])
    if iteration.improved:
        best = " ".join([names[action] for action in np.flatnonzero(iteration.policy[state])][:MOST_NAMED])
        result = Term("", "so "), Term("", best, "better")
        return place, [*_action_values(iteration, state, names, decimals), result]
    if iteration.method == "value":
        action = int(iteration.q[state].argmax())
        place += f", {names[action]}"
        parts = _outcomes(iteration, state, action, decimals)
    else:
        parts = _weighted_actions(iteration, state, decimals)
    value = in_equation(iteration.values[state], decimals)
    groups = [(Term("", " + "),) * (index > 0) + group for index, (group, _) in enumerate(parts)]
    sign = equals(sum(worth for _, worth in parts), value)
    return place, [*groups, (Term("", f" {sign} "), Term("", value, "better"))]


def _outcomes(iteration: Iteration, state: int, action: int, decimals: int) -> list[tuple[TermGroup, float]]:
    """p [r + γ V(s′)] for each outcome, and what that comes to as it is written."""
    parts: list[tuple[TermGroup, float]] = []
    for each in iteration.table.outcomes[state, action]:
        if each["chance"]:
            chance, reward = plain(each["chance"]), as_set(each["reward"])
            ahead = "0" if each["terminated"] else in_equation(iteration.previous[each["next_state"]], decimals)
            opening = f"{chance} [{reward} + {as_set(iteration.gamma)} × "
            group = Term("", opening, "text"), Term("", bracketed(ahead), "good"), Term("", "]", "text")
            parts.append((group, read(chance) * (read(reward) + iteration.gamma * read(ahead))))
    return parts


def _weighted_actions(iteration: Iteration, state: int, decimals: int) -> list[tuple[TermGroup, float]]:
    """π(a | s) times the inner sum, for each action."""
    written = [
        (plain(chance), bracketed(in_equation(q, decimals)))
        for chance, q in zip(iteration.policy[state], iteration.q[state], strict=True)
        if chance
    ]
    return [((Term("", f"{chance} × {q}", "text"),), read(chance) * read(q)) for chance, q in written]


def _action_values(iteration: Iteration, state: int, names: Sequence[str], decimals: int) -> list[TermGroup]:
    """The value of each action, with the best first, so that a short card leaves out none that matters."""
    q = iteration.q[state]
    return [
        (Term("", f"{names[action]} "), Term("", f"{in_equation(q[action], decimals)},  ", "text"))
        for action in np.argsort(-q, kind="stable")
        if q[action] > -np.inf
    ]
