"""The maze editor's commands."""

from sim.app import editing, storage
from sim.app.app import App
from sim.app.commands.registry import command


@command
def edit(app: App) -> None:
    editing.editable(app.panel.world)
    app.panel.brush = None if app.panel.brush else editing.Brush()


@command
def brush(app: App, tool: str, size: float) -> None:
    app.panel.brush = editing.Brush(tool, size)


@command
def paint(app: App, row: int, column: int, tool: str, size: float = 1.0, new_stroke: bool = True) -> None:
    maze = editing.editable(app.panel.world)
    app.panel.edit(editing.painted(maze, row, column, tool, size), new_stroke)
    storage.note_edit(app, maze, app.panel.world)


@command
def resize(app: App, more_rows: int, more_columns: int) -> None:
    maze = editing.editable(app.panel.world)
    app.panel.edit(editing.resized(maze, more_rows, more_columns))
    storage.note_edit(app, maze, app.panel.world)
