"""What the last sweep did in one state: the pinned one, or else the one that changed most."""

from collections.abc import Sequence

import numpy as np
from pygame import FRect

from sim.app.panel import Panel
from sim.app.value_iteration import METHODS, Iteration
from sim.numerals import decimals_for, fixed, plain
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import BODY, LARGE, SMALL, Theme
from sim.ui.panels import equation_layout as setting
from sim.ui.panels.equation_layout import ROW, Style
from sim.ui.panels.terms import Term, as_set, bracketed, equals, read

MOST_TERMS = 4
Group = list[Term]  # Numbers that stay on one line.


def draw_sweep(canvas: Canvas, area: FRect, panel: Panel, iteration: Iteration) -> None:
    theme, tall = canvas.theme, area.h > 200
    top, body = layout.take_top(area, 28 if tall else 20)
    outer, inner = _rule(theme, iteration)
    size = LARGE + 5 if tall else LARGE + 2 if canvas.hall else BODY + 1
    for terms in (outer, inner) if tall else (outer + inner,):
        line, body = layout.take_top(body, size * (2.5 if tall else 1.6))
        setting.draw_symbols(canvas, line, terms, Style(size - 2 * tall, None, inline=not tall))
    if not iteration.sweeps:
        canvas.text(iteration.title, top.x, top.centery, BODY, theme.soft)
        canvas.paragraph(f"{METHODS[iteration.method].summary}.", body, BODY, theme.soft)
        return
    place, groups = _numbers(theme, panel, iteration)
    outcome = "settled" if iteration.settled else f"largest change {fixed(iteration.largest_change, 4)}"
    if iteration.improved:
        outcome = f"improved {iteration.improved:,} state{'s' * (iteration.improved > 1)}"
    heading = f"{iteration.title}, sweep {iteration.sweeps:,} ({outcome}) · {place}"
    if canvas.hall and canvas.measure(heading) > top.w:
        heading = place[:1].upper() + place[1:]
    canvas.text(heading, top.x, top.centery, BODY, theme.soft if canvas.hall else None, room=top.w)
    if tall:
        foot, body = layout.take_bottom(body, 24)
        canvas.text(outcome, foot.x, foot.centery, SMALL, theme.soft)
        canvas.fill(FRect(body.x, body.y + 4, body.w, 1), theme.rule)
        result, body = layout.take_bottom(layout.take_top(body, 12)[1], 44)
        y = setting.draw_flowing(canvas, body, *_fitted(canvas, body, [*groups[:-1], []], size))
        setting.draw_flowing(canvas, result.move(0, y - result.y), *_fitted(canvas, result, groups[-1:], 1.3 * size))
    else:
        setting.draw_flowing(canvas, body, *_fitted(canvas, body, groups, size))


def _fitted(canvas: Canvas, area: FRect, groups: list[Group], size: float) -> tuple[list[Group], float]:
    """Shrinks the numbers until they fit, and failing that leaves out the last terms before the result."""
    terms, result = groups[:-1], groups[-1]
    kept = min(len(terms), MOST_TERMS)
    while True:
        shown = [*terms[:kept], *[[Term("", " …")]] * (kept < len(terms)), result]
        lines, x = 1, 0.0
        for group in shown:
            width = sum(canvas.measure(term.number, size) for term in group)
            lines, x = (lines, x + width) if x + width <= area.w else (lines + 1 + 99 * (width > area.w), width)
        if lines * ROW * size <= area.h + 4 or kept == 0:
            return shown, size
        size, kept = (size - 1, kept) if size - 1 >= max(canvas.least, 10) else (size, kept - 1)


def _rule(theme: Theme, iteration: Iteration) -> tuple[list[Term], list[Term]]:
    """Equations 4.10, 4.9 and 4.5 of Sutton and Barto: what is done over actions, and the sum for one action."""
    if iteration.improved:
        lead, over = "π(s)", r"\argmax_a"
    else:
        lead, over = "V(s)", r"\max_a" if iteration.method == "value" else r"\sum_a π(a|s)"
    inner = [Term(r"\sum_{s′, r} p(s′, r|s, a) [r + γ", ""), Term("V(s′)", "", theme.good), Term("]", "")]
    return [Term(lead, "", theme.better), Term(f"← {over}", "")], inner


def _numbers(theme: Theme, panel: Panel, iteration: Iteration) -> tuple[str, list[Group]]:
    """Which state it is, and its sum, with the result last."""
    value_map, names = panel.live_run.value_map, panel.world.actions(panel.settings)
    state = int(value_map.grid[panel.pinned]) if panel.pinned else iteration.most_changed
    row, column = value_map.place(state)
    place = panel.world.state_names[state] if panel.world.state_names else f"row {row + 1}, column {column + 1}"
    decimals = decimals_for(iteration.values[state])
    if iteration.improved:
        best = " ".join([names[action] for action in np.flatnonzero(iteration.policy[state])][:MOST_TERMS])
        result = [Term("", "so "), Term("", best, theme.better)]
        return place, [*_action_values(theme, iteration, state, names, decimals), result]
    if iteration.method == "value":
        action = int(iteration.q[state].argmax())
        place += f", {names[action]}"
        parts = _outcomes(theme, iteration, state, action, decimals)
    else:
        parts = _weighted_actions(theme, iteration, state, decimals)
    value = fixed(iteration.values[state], decimals)
    groups = [[Term("", " + ")] * (index > 0) + group for index, (group, _) in enumerate(parts)]
    sign = equals(sum(worth for _, worth in parts), value)
    return place, [*groups, [Term("", f" {sign} "), Term("", value, theme.better)]]


def _outcomes(theme: Theme, iteration: Iteration, state: int, action: int, decimals: int) -> list[tuple[Group, float]]:
    """p [r + γ V(s′)] for each outcome, and what that comes to as it is written."""
    parts = []
    for each in iteration.table.outcomes[state, action]:
        if each["chance"]:
            chance, reward = plain(each["chance"]), as_set(each["reward"])
            ahead = "0" if each["terminated"] else fixed(iteration.previous[each["next_state"]], decimals)
            opening = f"{chance} [{reward} + {as_set(iteration.gamma)} × "
            group = [Term("", opening, theme.text), Term("", bracketed(ahead), theme.good), Term("", "]", theme.text)]
            parts.append((group, read(chance) * (read(reward) + iteration.gamma * read(ahead))))
    return parts


def _weighted_actions(theme: Theme, iteration: Iteration, state: int, decimals: int) -> list[tuple[Group, float]]:
    """π(a | s) times the inner sum, for each action."""
    written = [
        (plain(chance), bracketed(fixed(q, decimals)))
        for chance, q in zip(iteration.policy[state], iteration.q[state], strict=True)
        if chance
    ]
    return [([Term("", f"{chance} × {q}", theme.text)], read(chance) * read(q)) for chance, q in written]


def _action_values(theme: Theme, iteration: Iteration, state: int, names: Sequence[str], decimals: int) -> list[Group]:
    """Best first, so that none that matters is left out."""
    q = iteration.q[state]
    return [
        [Term("", f"{names[action]} "), Term("", f"{fixed(q[action], decimals)},  ", theme.text)]
        for action in np.argsort(-q, kind="stable")
        if q[action] > -np.inf
    ]
