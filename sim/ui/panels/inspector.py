"""One cell in full: its values, visits, errors, and where an action leads."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from pygame import FRect

from agents.description import TargetPolicy
from agents.values.backups import EXPERIENCED, POLICY
from agents.values.growing_table import GrowingTable
from agents.values.model import Array
from sim.app.panel import Panel
from sim.numerals import count, fixed, plain, precise
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import BODY, LARGE, SMALL, TINY
from sim.ui.drawing.zoom import zoomed
from sim.ui.maps import planning
from sim.ui.maps.playback import not_yet_shown, other_estimates, read_playback
from sim.ui.maps.shading import MapLayers, read_layers
from sim.worlds.control.cartpole import CartPole, Pose, has_failed, push
from sim.worlds.maze.maze import CLIFF_REWARD, OFFSETS, Cell, Maze

WAYS = ("left", "down", "right", "up")
LINE = 17
NARROWEST_COLUMN = 34


class Subject(NamedTuple):
    row: int
    column: int
    action: int


def subject(panel: Panel, pointed: tuple[int, int, int] | None) -> Subject:
    """The cell under the pointer, or else the pinned one, or else the one last updated."""
    if pointed:
        return Subject(*pointed)
    live_run, value_map = panel.live_run, panel.live_run.value_map
    last = live_run.last
    if panel.pinned or panel.iteration:
        place = panel.pinned or value_map.place(panel.iteration.most_changed if panel.iteration else 0)
        values = (
            panel.iteration.q if panel.iteration else live_run.bellman.preferences if live_run.bellman else value_map.q
        )
        return Subject(*place, int(values[value_map.grid[place]].argmax()))
    if last is None:
        cell = value_map.cell_of(live_run.present)
        return Subject(*value_map.place(cell), _legal_actions(panel, cell)[0])
    newest = read_playback(panel).newest
    backup = newest if newest and newest.source == EXPERIENCED else last.backup
    cell, action = value_map.cell_of((backup or last).state), last.action
    if backup and panel.run.algorithm.by_action:
        action = backup.column
    legal = _legal_actions(panel, cell)
    return Subject(*value_map.place(cell), action if action in legal else legal[0])


def _legal_actions(panel: Panel, cell: int) -> list[int]:
    table, every = panel.run.table, list(range(panel.run.actions))
    return every if table is None or table.legal is None else np.flatnonzero(table.legal[cell]).tolist() or every


def _title(panel: Panel, row: int, column: int) -> str:
    value_map = panel.live_run.value_map
    if value_map.is_grid:
        return f"Row {row + 1}, column {column + 1}"
    if panel.world.state_names:
        return panel.world.state_names[value_map.grid[row, column]]
    variables, state = panel.world.variables(panel.settings), value_map.states[value_map.grid[row, column]]
    if value_map.bins is None:
        state = np.unravel_index(state, value_map.counts)
    shown = [(variables[axis], state[axis]) for axis in value_map.axes if axis < len(variables)]
    return ", ".join(
        f"{each.symbol} {value if value_map.bins is None else plain(round(value * each.shown_scale, 3))}{each.unit}"
        for each, value in shown
    )


def _two_places(value: float, signed: bool = False) -> str:
    return fixed(value, 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0, signed)


def draw_values(canvas: Canvas, area: FRect, panel: Panel, about: Subject) -> FRect:
    """A line for each action. Returns the room left below."""
    theme, live_run, run = canvas.theme, panel.live_run, panel.run
    value_map = live_run.value_map
    at = int(value_map.grid[about.row, about.column])
    cell = int(value_map.ids[at])
    canvas.text(_title(panel, about.row, about.column), area.x, area.y + 8, BODY, face="bold", room=area.w)
    if run.table is not None and not run.table.live[cell]:
        below = canvas.paragraph(_describe(panel, about), layout.take_top(area, 22)[1], SMALL, theme.soft)
        return FRect(area.x, below, area.w, 0)

    if not live_run.ready:
        return FRect(area.x, area.y + 20, area.w, 0)
    by_action = run.algorithm.by_action or panel.iteration
    names, entries, actions = run.world.actions(run.settings), run.visits(cell), _legal_actions(panel, cell)
    tried = np.ones(len(names), bool) if panel.iteration else entries.visits > 0
    columns = _columns(panel, at, tried)
    rows = actions if by_action else [0]  # Which of the state's values each line holds.
    chances = _chances(panel, at)
    # A learned policy's lines come under V's.
    labels: list[int | None] = [*actions] if by_action else [None, *actions] if chances else [None]

    line = min(LINE, max((area.h - 34) / (len(labels) + 1) - 0.01, 12.5))
    ys = [area.y + 26 + line * row for row in range(1, min(len(labels), int((area.h - 30) / line)) + 1)]
    widest = max(0 if action is None else canvas.measure(names[action], SMALL) for action in labels)
    indent = min(widest + 2, area.w * 0.3)
    for action, y in zip(labels, ys, strict=False):
        if action is not None:
            canvas.text(names[action], area.x, y, SMALL, theme.accent if action == about.action else None, room=indent)
    if len(columns) > 4 and area.w - indent < NARROWEST_COLUMN * len(columns):
        del columns["visits"]
    places = layout.columns(layout.take_right(area, area.w - indent)[0], len(columns), 0)
    inks = {name: theme.estimate(number) for number, name in enumerate(value_map.others)}
    for place, (heading, numbers) in zip(places, columns.items(), strict=False):
        canvas.text(heading, place.right, area.y + 26, TINY, inks.get(heading, theme.soft), RIGHT)
        for row, y in zip(rows, ys, strict=False):
            colour = (
                inks.get(heading, theme.soft) if place is not places[0] else theme.text if tried[row] else theme.faint
            )
            canvas.text(numbers[row], place.right, y, SMALL, colour, RIGHT, "mono", place.w - 3)
    if chances:
        for action, y in zip(actions, ys[1:], strict=False):
            chance, text = chances[action]
            length = (area.right - places[0].x - 56) * chance
            canvas.box(FRect(places[0].x + 6, y - 3, max(length, 3), 6), theme.soft, 3)
            left = canvas.text(text, area.right, y, SMALL, None, RIGHT, "mono").x
            canvas.text(run.other_estimates[0], left - 5, y, TINY, theme.soft, RIGHT)

    y, column = area.y + 26 + line * (len(ys) + 1), about.action if by_action else 0
    if live_run.bellman and not (panel.iteration or panel.motion.hidden) and y + 6 < area.bottom:
        sampled = entries.td_error[column]
        words = f"δ {_two_places(sampled, True)}" if tried[column] else "untried"
        said = canvas.text(words, area.x, y + 1, SMALL, theme.sign(round(sampled, 2)))
        expected = f"expected {_two_places(live_run.bellman.expected[cell, column], True)}"
        canvas.text(expected, area.right, y + 1, SMALL, theme.good, RIGHT, room=area.right - said.right - 6)
        y += line
    return FRect(area.x, y - line / 2, area.w, area.bottom - y + line / 2)


def _chances(panel: Panel, at: int) -> list[tuple[float, str]]:
    """A learned policy's chances, and how each is written. Before a push, only the pushed one's is on record."""
    value_map, playback = panel.live_run.value_map, read_playback(panel)
    if value_map.policy is None or panel.iteration:
        return []
    (policy,) = other_estimates(panel, playback).values()
    pending = playback.pending if value_map.bins is None else ()
    pushed = next((each.column for each in pending if each.source == POLICY and each.cell == at), None)
    return [
        (chance, fixed(chance, 2) if pushed in (None, action) else "…")
        for action, chance in enumerate(policy[at].tolist())
    ]


def _columns(panel: Panel, at: int, tried: Array) -> dict[str, list[str]]:
    """The table's numbers for one surveyed cell, under their headings."""
    live_run, run = panel.live_run, panel.run
    value_map, cell = live_run.value_map, int(live_run.value_map.ids[at])
    entries, values = run.visits(cell), panel.iteration.q[cell] if panel.iteration else value_map.q[at]
    if (
        not (value_map.current or panel.motion.hidden)
        and live_run.problem is None
        and value_map.bins is None
        and not panel.iteration
    ):
        fresh = live_run.values([cell])  # A large world's value_map lags a few frames behind.
        values = values if fresh is None else fresh[0]
    playback = read_playback(panel)
    if (change := not_yet_shown(panel, playback)) is not None:
        values = values - change[at]

    def written(numbers: Array, known: Array, signed: bool = False) -> list[str]:
        return [_two_places(number, signed) if seen else "–" for number, seen in zip(numbers, known, strict=True)]

    always = np.ones_like(tried)
    letter = "Q" if panel.iteration else run.algorithm.learns
    columns: dict[str, list[str]] = {letter: written(values, tried if isinstance(run.model, GrowingTable) else always)}
    if run.algorithm.by_action and not panel.iteration:
        columns |= {name: written(each[at], always) for name, each in other_estimates(panel, playback).items()}
    if live_run.exact is not None and live_run.exact.q.shape[1] == len(tried):
        # These learn the value of their own exploring policy, which stays short of the optimum.
        on_policy = run.algorithm.target_policy is TargetPolicy.OWN
        columns["optimal" if on_policy else "exact"] = written(live_run.exact.q[cell], always)
    elif run.table is None and not panel.motion.hidden:
        columns["last δ"] = written(entries.td_error, tried, signed=True)
    if not panel.iteration:
        columns["visits"] = [count(visits) for visits in entries.visits]
    return columns


def _describe(panel: Panel, about: Subject) -> str:
    maze = panel.run.layout
    if not isinstance(maze, Maze):
        return "The episode is over here, so it is worth 0."
    kind, reward = maze.cells[about.row, about.column], float(maze.rewards[about.row, about.column])
    if kind == Cell.WALL:
        return "A wall. A move into it stays put."
    if kind == Cell.CLIFF:
        return "A cliff. Entering it pays −100 and leads back to the start."
    return f"An exit. Entering it pays {plain(reward, signed=True)} and ends the episode, so it is itself worth 0."


def _outcomes(panel: Panel, about: Subject) -> list[tuple[str, float]]:
    run, value_map = panel.run, panel.live_run.value_map
    state = value_map.states[value_map.grid[about.row, about.column]]
    if isinstance(run.world, CartPole):
        pose = push(Pose(*state), about.action)
        return [("it falls" if has_failed(pose) else f"ω {fixed(np.degrees(pose.spin), 0)}°/s", 1.0)]
    if run.table is None:
        return []
    chances: Counter[str] = Counter()
    names = run.world.state_names
    for each in run.table.outcomes[state, about.action]:
        if each["terminated"]:
            name = f"exit {plain(each['reward'], signed=True)}"
        elif not isinstance(run.world, Maze):
            name = names[each["next_state"]] if names else f"state {each['next_state']}"
        elif each["reward"] == CLIFF_REWARD != run.settings.living_reward:
            name = "cliff"
        else:
            row, column = value_map.place(int(each["next_state"]))
            way = row - about.row, column - about.column
            name = (
                WAYS[OFFSETS.index(way)] if way in OFFSETS else f"to {row + 1}, {column + 1}" if any(way) else "stays"
            )
        chances[name] += each["chance"]
    return [(name, chance) for name, chance in chances.most_common() if chance]


def draw_outcomes(canvas: Canvas, area: FRect, panel: Panel, about: Subject) -> None:
    theme, outcomes = canvas.theme, _outcomes(panel, about)
    if not outcomes or area.h < 28:
        return
    name = panel.world.actions(panel.settings)[about.action]
    canvas.text(f"Where {name} leads", area.x, area.y + 8, SMALL, face="bold", room=area.w)
    line = min(LINE, max((area.h - 16) / len(outcomes), 11, canvas.least * 1.15))
    for index, (label, chance) in enumerate(outcomes[: int((area.h - 15) / line)]):
        y, size = area.y + 17 + line * (index + 0.5), SMALL if line > 13 else TINY
        canvas.text(label, area.x, y, size, theme.soft, room=area.w * 0.42)
        canvas.box(FRect(area.x + area.w * 0.43, y - 3, max(area.w * 0.32 * chance, 3), 6), theme.soft, 3)
        canvas.text(
            f"{chance:.0%}" if chance >= 0.01 else precise(chance), area.right, y, size, align=RIGHT, face="mono"
        )


def draw_error_key(canvas: Canvas, x: float, y: float, layers: MapLayers, room: float) -> None:
    theme = canvas.theme
    words = (
        [("δ", theme.soft), ("+ better", theme.better), ("− worse", theme.worse)] if layers.td_error is not None else []
    )
    if layers.expected is not None:
        words = [*([("sampled δ", theme.better)] if words else []), ("expected δ", theme.good)]
    if words:
        for text, colour in words:
            x = canvas.text(text, x, y, SMALL if room > 160 else TINY + 0.5, colour).right + 8


def draw_verdict(canvas: Canvas, area: FRect, panel: Panel, layers: MapLayers) -> None:
    theme, exact, greedy = canvas.theme, panel.live_run.exact, panel.answers.greedy_value
    assert exact is not None and layers.wrong is not None
    given = panel.run.algorithm.predicts
    lines = [("this policy" if given else "best policy", precise(exact.start_value), theme.text)]
    if not given:
        lines.insert(0, ("greedy policy", "…" if greedy is None else precise(greedy), theme.text))
    if panel.run.algorithm.by_action:
        wrong = int(layers.wrong.sum())
        lines.append(("wrong arrows", f"{wrong:,}", theme.bad if wrong else theme.good))
    canvas.text("True value at the start", area.x, area.y + 8, SMALL, face="bold", room=area.w)
    pitch = min(18, (area.h - 16) / len(lines))
    for index, (label, value, colour) in enumerate(lines):
        y = area.y + 16 + pitch * (index + 0.5)
        canvas.text(label, area.x, y, SMALL if pitch > 13 else TINY, theme.soft)
        canvas.text(value, area.right, y, SMALL if pitch > 13 else TINY, colour, 1, "mono")


def draw_details(canvas: Canvas, area: FRect, panel: Panel) -> None:
    """For the hall view: one cell's numbers, and under or beside them the verdict, the queue or where it leads."""
    about, layers, value_map = subject(panel, None), read_layers(panel), panel.live_run.value_map
    canvas.box(area, canvas.theme.card, 10)
    area, wide = area.inflate(-24, -12), area.w > 1.7 * area.h
    at = int(value_map.grid[about.row, about.column])
    cell, table = int(value_map.ids[at]), panel.run.table
    actions = _legal_actions(panel, cell)
    zoom = min(area.w / 560, area.h / 74) if wide else min(area.w / 185, area.h / (124 + LINE * len(actions)))
    with zoomed(canvas, area, min(max(zoom, 1), 1.8)) as (large, room):
        if wide:
            rest, values = layout.take_right(room, room.w * 0.32, 20)
            valued = panel.live_run.ready and (table is None or table.live[cell])
            if valued and (panel.run.algorithm.by_action or panel.iteration) and values.w / len(actions) >= 76:
                _draw_side_by_side(large, values, panel, about, at, actions)
            else:
                draw_values(large, values, panel, about)
        else:
            rest = layout.take_top(draw_values(large, room, panel, about), 6)[1]
        if rest.h < 40:
            return
        if layers.signed:
            draw_verdict(large, rest, panel, layers)
        elif planning.has_queue(panel) and not panel.pinned:
            planning.draw_queue(large, rest, panel, read_playback(panel))
        elif table is None or table.live[cell]:
            draw_outcomes(large, rest, panel, about)


def _draw_side_by_side(canvas: Canvas, area: FRect, panel: Panel, about: Subject, at: int, actions: list[int]) -> None:
    """A low strip has a column for each action: its value large, and its other numbers under that."""
    theme, names = canvas.theme, panel.world.actions(panel.settings)
    visits = panel.run.visits(int(panel.live_run.value_map.ids[at])).visits
    (_, values), *others = _columns(panel, at, (visits > 0) | bool(panel.iteration)).items()
    canvas.text(_title(panel, about.row, about.column), area.x, area.y + 8, SMALL, face="bold", room=area.w)
    for action, place in zip(actions, layout.columns(area, len(actions), 6), strict=True):
        ink = theme.accent if action == about.action else theme.text
        canvas.text(f"{names[action]} {values[action]}", place.x, area.y + 30, LARGE, ink, face="bold", room=place.w)
        for line, (heading, numbers) in enumerate(others[: int((area.h - 42) / 14)]):
            canvas.text(f"{heading} {numbers[action]}", place.x, area.y + 49 + 14 * line, TINY, theme.soft)
