"""The maze editor's tools."""

from collections.abc import Sequence
from typing import Any

from pygame import FRect

from sim.app.commands import Command
from sim.app.editing import BUMP_REWARDS, CHANGE_STEPS, CLICK_TOOLS, REWARDS, TOOLS, Brush
from sim.numerals import plain
from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import BODY, SMALL
from sim.worlds.maze.maze import Maze


def draw_tools(canvas: Canvas, area: FRect, brush: Brush, maze: Maze) -> None:
    hint = "Now click where it leads" if brush.source else CLICK_TOOLS.get(brush.tool, "Click or drag to paint")
    canvas.text(hint, area.x, area.y + 8, BODY, face="bold", room=area.w)
    body = FRect(area.x, area.y + 22, area.w, min(area.h - 22, 320))
    *tool_rows, amount, bump, rows, columns, actions = layout.rows(body, 10, 4)
    places = [place for row in tool_rows for place in layout.columns(row, 2, 4)]
    for place, tool in zip(places, (*TOOLS, *CLICK_TOOLS), strict=True):
        sign = TOOLS[tool][1] if tool in TOOLS else 0
        label = tool.title() + (f" {plain(sign * brush.size, signed=True)}" if sign else "")
        widgets.button(canvas, place, label, ("brush", tool, brush.size), lit=tool == brush.tool)

    if brush.tool == "change":
        sooner, later = (("brush", brush.tool, brush.size, step) for step in _beside(CHANGE_STEPS, brush.step))
        _stepper(canvas, amount, "at step", f"{brush.step:,}", sooner, later, width=122)
    else:
        smaller, larger = (("brush", brush.tool, size) for size in _beside(REWARDS, brush.size))
        _stepper(canvas, amount, "reward", plain(brush.size), smaller, larger)
    less, more = (("bump", reward) for reward in _beside(BUMP_REWARDS, maze.bump_reward))
    _stepper(canvas, bump, "bump", "off" if maze.bump_reward is None else plain(maze.bump_reward), less, more)
    _stepper(canvas, rows, "rows", str(maze.cells.shape[0]), ("resize", -1, 0), ("resize", 1, 0))
    _stepper(canvas, columns, "columns", str(maze.cells.shape[1]), ("resize", 0, -1), ("resize", 0, 1))
    for place, name in zip(layout.columns(actions, 3, 4), ("undo", "save", "edit"), strict=True):
        widgets.button(canvas, place, "Done" if name == "edit" else name.title(), (name,))


def _beside(options: Sequence[Any], value: Any) -> tuple[Any, Any]:
    """The options before and after a value. One that is not among them, as from a file, lies at the end."""
    index = options.index(value) if value in options else len(options) - 1
    return options[max(index - 1, 0)], options[min(index + 1, len(options) - 1)]


def _stepper(
    canvas: Canvas, area: FRect, label: str, value: str, less: Command, more: Command, width: int = 92
) -> None:
    canvas.text(label, area.x, area.centery, SMALL, canvas.theme.soft, room=area.w - width - 2)
    plus, rest = layout.take_right(layout.take_right(area, width)[0], 29, 2)
    number, minus = layout.take_right(rest, rest.w - 31, 2)
    widgets.button(canvas, minus, "−", less)
    canvas.text(value, *number.center, SMALL, align=CENTRE, face="mono", room=number.w)
    widgets.button(canvas, plus, "+", more)
