"""A long row of states as a chart of value against state, under the row itself with the agent on it."""

import numpy as np
from pygame import FRect

from agents.values.backups import EXPERIENCED, POLICY
from agents.values.model import Array
from sim.app.commands import Command
from sim.app.panel import Panel
from sim.numerals import brief, plain, precise
from sim.run.exact_values import across
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.plot import Curve, Plot
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, TINY, mix
from sim.ui.drawing.zoom import zoomed
from sim.ui.maps import shading
from sim.ui.maps.maze_agent import draw_face
from sim.ui.maps.playback import read_playback
from sim.ui.maps.shading import LEVELS
from sim.ui.maps.state_details import draw_details, draw_key, update_colour
from sim.ui.maps.state_values import StateValues, read_states
from sim.ui.maps.td_errors import draw_pill
from sim.worlds.maze.maze import Maze
from sim.worlds.transitions import TransitionTable

LONGEST_ROW = 12  # A maze of one row that is longer than this is a chain.
DOTS = 9  # The width of a state at which each gets a dot of its own.
MOST_MARKS = 200


def is_chain(panel: Panel) -> bool:
    """A maze keeps its grid while it is being edited."""
    world = panel.world
    if isinstance(world, Maze):
        return world.cells.shape[0] == 1 and world.cells.shape[1] > LONGEST_ROW and not panel.brush
    return world.is_chain


def draw_chain_view(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    with zoomed(canvas, area, min(max(min(area.w / 480, area.h / 190), 1), 1.5) if canvas.hall else 1) as (large, room):
        _draw_chain(large, room, panel, lingering)


def _draw_chain(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    theme, states, exact = canvas.theme, read_states(panel), panel.live_run.exact
    room = draw_key(canvas, area, panel, states)
    heading, below = layout.take_top(room, 16, 4)
    track, chart = layout.take_top(below, 46, 8)
    live = np.flatnonzero(states.live)
    values, true = states.summary[live], None
    evaluating = panel.iteration is not None and panel.iteration.method == "evaluation"
    if exact and (not panel.iteration or evaluating == panel.run.algorithm.predicts):  # Or sweeps head elsewhere.
        true = np.zeros(len(live)) if states.layers.signed else across(np.maximum, exact.q)[live]
    known = np.concatenate((values, () if true is None else true))
    known = known[np.isfinite(known)].clip(-shading.LARGEST, shading.LARGEST)
    span = Curve(np.array([live[-1] + (len(live) < 100)]), values[:1], theme.accent)
    chart.w -= 12
    plot = Plot(canvas, chart, [span], float(known.min(initial=0)), float(known.max(initial=0)), "state", False)
    width = float(plot.x(1) - plot.x(0))

    _draw_heading(canvas, heading, states, values, true, greedy=states.by_action and not panel.iteration)
    _draw_track(canvas, FRect(plot.frame.x, track.y + 18, plot.frame.w, 18), plot, panel, states, width)
    if true is not None:
        thin = slice(None, None, max(len(live) // 200, 1))
        if "q" in states.shown:
            plot.shade(live[thin], values[thin], true[thin], mix(theme.panel, theme.accent, 0.13))
        plot.draw(Curve(live, true, theme.soft, bold=False, name="true value"))
    if "q" in states.shown:
        stepped = panel.settings.agent == "binned" and not panel.iteration
        steps = np.add.outer(live, (-0.5, 0.5)).ravel(), values.repeat(2)
        plot.draw(Curve(*_corners(*(steps if stepped else (live, values))), theme.accent, name="value"))
        for state in live.tolist() if width >= DOTS else ():
            colour = theme.accent if states.tried[state].any() else theme.faint
            canvas.dot(float(plot.x(state)), float(plot.y(states.summary[state])), 3.2, colour)
    if panel.iteration is None:
        _draw_marks(canvas, track.y + 18, plot, panel, states, lingering)

    def locate(point: Point) -> tuple[int, int, int] | None:
        state = int(np.clip(round((point[0] - plot.frame.x) / width), 0, len(states.live) - 1))
        return (0, state, int(states.greedy[state].argmax())) if below.collidepoint(point) else None

    def pin(point: Point, pressed: bool) -> Command | None:
        return ("point", found[:2]) if pressed and (found := locate(point)) else None

    canvas.hotspot(below, drag=pin)
    pointed = locate(canvas.pointer)
    if place := pointed or panel.pinned:
        x = float(plot.x(place[1]))
        canvas.fill(FRect(x - 0.5, plot.frame.y, 1, plot.frame.h), theme.soft)
        draw_details(canvas, plot.frame, panel, pointed, x)


def _corners(x: Array, y: Array) -> tuple[Array, Array]:
    """Without the points inside level stretches, which would only slow the drawing."""
    kept = np.ones(len(y), bool)
    kept[1:-1] = (y[1:-1] != y[:-2]) | (y[1:-1] != y[2:])
    return x[kept], y[kept]


def _draw_heading(
    canvas: Canvas, area: FRect, states: StateValues, values: Array, true: Array | None, greedy: bool
) -> None:
    theme, x, y = canvas.theme, area.x, area.centery
    title = states.layers.title if states.layers.signed else "V = max Q" if greedy else "V"
    for words, colour in [(title, theme.accent)] + [("true value", theme.soft)] * (true is not None):
        canvas.box(FRect(x, y - 1, 14, 2.5), colour, 1)
        x = canvas.text(words, x + 19, y, SMALL, colour).right + 14
    if true is not None and np.isfinite(true).all():
        error = float(np.hypot.reduce(values - true) / np.sqrt(len(true)))
        canvas.text(f"RMS error {precise(error)}", area.right, y, SMALL, theme.soft, RIGHT)


def _draw_track(canvas: Canvas, area: FRect, plot: Plot, panel: Panel, states: StateValues, width: float) -> None:
    """The states, coloured by value, with each one's δ as a bar above or below the line under them."""
    theme, count, table = canvas.theme, len(states.live), panel.run.table
    levels = states.layers.scale.levels(states.summary) if "q" in states.shown else np.full(count, LEVELS // 2)
    faded = ~states.layers.visited[0] & (panel.settings.agent == "tabular")  # Other models learn about unseen states.
    shades = np.where(faded, shading.UNTRIED * LEVELS + levels, levels)
    shades = np.where(states.live, shades, shading.WALL * LEVELS)
    shading.draw_shades(canvas, FRect(area.x - width / 2, area.y, width * count, area.h), shades[None, :])
    for state in range(count) if width >= DOTS else ():
        x = float(plot.x(state))
        canvas.fill(FRect(x - width / 2 - 0.75, area.y, 1.5, area.h), theme.panel)
        if isinstance(panel.world, Maze) and states.greedy[state].sum() == 1 and not panel.run.algorithm.predicts:
            way = ((-1, 0), (0, 1), (1, 0), (0, -1))[panel.world.moves[int(states.greedy[state].argmax())]]
            canvas.arrow(x, area.centery, min(width - 3, 13), way, theme.bad if states.wrong[state] else theme.text)
    if table is None:
        return
    for state, reward in canvas.keep("ends", (panel.run.layout, id(table)), lambda: _end_rewards(table)):
        canvas.text(plain(reward, signed=True), float(plot.x(state)), area.y - 9, SMALL, None, CENTRE, "bold")
    errors = states.layers.expected if states.layers.expected is not None else states.layers.td_error
    if errors is not None and width >= DOTS:
        written = width >= max(24, 2.7 * canvas.least)
        for state in np.flatnonzero(states.layers.visited[0] & (np.abs(errors[0]) >= 0.005)).tolist():
            colour = theme.good if states.expected is not None else theme.sign(errors[0, state])
            text = brief(errors[0, state], signed=True)
            x, y = float(plot.x(state)), area.bottom + 8
            canvas.text(
                text if written else text[0],
                x,
                y,
                TINY - 1.5 if written else SMALL,
                colour,
                CENTRE,
                room=width - 1,
            )


def _end_rewards(table: TransitionTable) -> list[tuple[int, float]]:
    """Each end of the row that ends an episode, and what it pays."""
    ends = table.outcomes[table.live]
    ends = ends[ends["terminated"] & (ends["chance"] > 0)]
    paid = {state: ends["reward"][ends["next_state"] == state] for state in (0, len(table.live) - 1)}
    return [(state, rewards[0]) for state, rewards in paid.items() if len(rewards)]


def _draw_marks(canvas: Canvas, top: float, plot: Plot, panel: Panel, states: StateValues, lingering: bool) -> None:
    theme, run, last, frame = canvas.theme, panel.run, panel.live_run.last, plot.frame

    def on_curve(state: int) -> Point:
        return float(plot.x(state)), min(max(float(plot.y(states.summary[state])), frame.top), frame.bottom)

    if panel.live_run.greedy is None:
        for state, _, strength in run.trail(MOST_MARKS)[::-1]:
            if strength > 0.03:
                canvas.dot(*on_curve(state), 2.5 + 3 * strength, theme.good, 0.15 + 0.85 * strength)
        waiting = {state for state, _ in run.waiting_steps(MOST_MARKS)}
        if last and len(last.backups) > 1:  # At an episode's end, each still waits until its update is shown.
            unshown = last.backups[len(read_playback(panel).shown) :][:MOST_MARKS]
            waiting |= {backup.cell for backup in unshown if backup.source == EXPERIENCED}
        for state in waiting:
            x, y = on_curve(state)
            if plot.x(1) - plot.x(0) >= DOTS:
                canvas.box(FRect(x - 6.5, y - 6.5, 13, 13), theme.text, 7, stroke=1.2)
            else:
                canvas.fill(FRect(x - 0.5, y - 9, 1, 5), theme.soft)
        if last and last.backup and (lingering or panel.motion.duration):
            for backup in (each for each in states.backups[-MOST_MARKS:] if each.source != POLICY):
                canvas.dot(*on_curve(backup.cell), 4.5, update_colour(canvas, panel, backup.td_error))
            newest = read_playback(panel).newest or last.backup
            x, y = on_curve(newest.cell)
            if not states.layers.signed and panel.motion.reached("target"):
                target = min(max(float(plot.y(newest.target)), frame.top), frame.bottom)
                canvas.fill(FRect(x - 0.75, min(y, target), 1.5, abs(y - target)), theme.sign(newest.td_error))
                canvas.fill(FRect(x - 5, target - 1, 10, 2), theme.good)
            if "td" in states.shown and panel.motion.reached("error"):
                aside = 26 if x < frame.centerx else -26
                draw_pill(
                    canvas,
                    x + aside,
                    min(max(y + aside / 2, frame.top + 8), frame.bottom - 8),
                    newest.td_error,
                    11,
                )

    here, travel = float(panel.live_run.present), panel.motion.travel
    if last and travel < 1:
        here = last.state + (last.next_state - last.state) * travel * travel * (3 - 2 * travel)
    facing = float(np.sign(last.next_state - last.state)) if last else 0.0
    draw_face(canvas, (float(plot.x(here)), top + 9), 8, (facing, 0))
