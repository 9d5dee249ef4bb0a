"""A panel that shows a script: no tabs or sliders, which could not act on it, and no values if it has no table."""

from typing import TYPE_CHECKING

from pygame import FRect

from sim.app.panel import Panel
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.layout import Rooms
from sim.ui.drawing.theme import SMALL, TITLE
from sim.ui.maps.world_picture import draw_scene
from sim.ui.maps.world_view import draw_world
from sim.ui.panels import charts
from sim.ui.panels.equation import draw_equation

if TYPE_CHECKING:  # Gymnasium is slow to import.
    from sim.app.live_script import LiveScript


def draw_script_panel(canvas: Canvas, rooms: Rooms, panel: Panel, script: "LiveScript", lingering: bool) -> None:
    theme = canvas.theme
    _draw_head(canvas, rooms.head, script)
    if why := script.why_no_values:
        (draw_world if script.value_map.is_grid else draw_scene)(canvas, rooms.world, panel, lingering)
        charts.draw_progress(canvas, rooms.equation.unionall(rooms.charts), panel)
    else:
        draw_world(canvas, rooms.world, panel, lingering)
        if script.last:
            draw_equation(canvas, rooms.equation, panel)
        else:
            canvas.box(rooms.equation, theme.card, 10)
            canvas.paragraph("No steps yet. N takes one.", rooms.equation.inflate(-24, -20), SMALL, theme.soft)
        for place, chart in zip(rooms.charts, (charts.draw_progress, charts.draw_errors), strict=True):
            chart(canvas, place, panel)
    words = script.status if script.failure else f"{script.status} {why or ''}".strip()
    canvas.paragraph(words, rooms.sliders, SMALL, theme.bad if script.failure else theme.text)


def _draw_head(canvas: Canvas, area: FRect, script: "LiveScript") -> None:
    run = script.run
    canvas.text(
        f"{script.script.path.name} in {run.world.title}", area.x, area.y + 11, TITLE - 1, face="bold", room=area.w
    )
    facts = f"episode {run.episode_number:,} · step {run.steps:,}"
    canvas.text(facts, area.x, area.y + 32, SMALL, canvas.theme.soft, room=area.w)
