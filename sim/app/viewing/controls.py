"""The drawer that holds every live setting, and the maze editor's tools."""

from collections.abc import Sequence
from typing import Any

from sim.app.editing import BUMP_REWARDS, CHANGE_STEPS, CLICK_TOOLS, REWARDS, TOOLS, Brush
from sim.app.panel import Panel
from sim.app.sources.sliders import slider, tunable_in
from sim.numerals import plain
from sim.run.tuning import NamedSetting
from sim.views.controls import Button, Drawer, Stepper, Tools
from sim.worlds.maze.maze import Maze


def drawer(panel: Panel) -> Drawer:
    sliders, switches, named = tunable_in(panel)
    return Drawer(
        tabs=tuple((each.label, _tabs(each)) for each in named),
        sliders=tuple(map(slider, sliders)),
        switches=tuple(
            Button(each.label, ("set", each.name, each.other_value), each.is_on, tip=each.does) for each in switches
        ),
    )


def _tabs(setting: NamedSetting) -> tuple[Button, ...]:
    return tuple(
        Button(each.capitalize(), ("set", setting.name, each), each == setting.value) for each in setting.options
    )


def tools(brush: Brush, maze: Maze) -> Tools:
    brushes = []
    for tool in (*TOOLS, *CLICK_TOOLS):
        sign = TOOLS[tool][1] if tool in TOOLS else 0
        label = tool.title() + (f" {plain(sign * brush.size, signed=True)}" if sign else "")
        brushes.append(Button(label, ("brush", tool, brush.size), tool == brush.tool))
    if brush.tool == "change":
        sooner, later = (("brush", brush.tool, brush.size, step) for step in _beside(CHANGE_STEPS, brush.step))
        amount = Stepper("at step", f"{brush.step:,}", sooner, later, wide=True)
    else:
        smaller, larger = (("brush", brush.tool, size) for size in _beside(REWARDS, brush.size))
        amount = Stepper("reward", plain(brush.size), smaller, larger)
    less, more = (("bump", reward) for reward in _beside(BUMP_REWARDS, maze.bump_reward))
    return Tools(
        hint="Now click where it leads" if brush.source else CLICK_TOOLS.get(brush.tool, "Click or drag to paint"),
        brushes=(*brushes,),
        steppers=(
            amount,
            Stepper("bump", "off" if maze.bump_reward is None else plain(maze.bump_reward), less, more),
            Stepper("rows", str(maze.cells.shape[0]), ("resize", -1, 0), ("resize", 1, 0)),
            Stepper("columns", str(maze.cells.shape[1]), ("resize", 0, -1), ("resize", 0, 1)),
        ),
        actions=(Button("Undo", ("undo",)), Button("Save", ("save",)), Button("Done", ("edit",))),
    )


def _beside(options: Sequence[Any], value: Any) -> tuple[Any, Any]:
    """The options before and after a value. One that is not among them, as from a file, lies at the end."""
    index = options.index(value) if value in options else len(options) - 1
    return options[max(index - 1, 0)], options[min(index + 1, len(options) - 1)]
