"""One panel: its title and agent tabs, and the rooms below them."""

import re
from collections.abc import Callable

from pygame import FRect

from sim.app.app import App
from sim.app.panel import Panel
from sim.app.refreshing import Detail
from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import SMALL, TITLE
from sim.ui.input.keys import BINDINGS
from sim.ui.maps.world_view import draw_world
from sim.ui.panels import charts, controls
from sim.ui.panels.equation import draw_equation
from sim.ui.panels.script_view import draw_script_panel

AGENT_KEYS = "12345"


def draw_panel(canvas: Canvas, area: FRect, app: App, panel: Panel) -> None:
    theme, rooms = canvas.theme, layout.rooms(area)
    canvas.box(area, theme.panel, 12)
    if panel is app.panel and len(app.visible) > 1:
        canvas.box(area, theme.accent, 12, stroke=1.5)
    canvas.hotspot(area)

    # Detail that would only flicker at speed is kept for when there is time to read it.
    lingering = app.paused or panel.motion.phase is not None
    if panel.script:
        draw_script_panel(canvas, rooms, panel, panel.script, lingering)
        return

    def in_turn(name: str, place: FRect, detail: Detail, draw: Callable[[Canvas, FRect, Panel], None]) -> None:
        canvas.in_turn(name, place.inflate(6, 2), panel.turn(detail), draw, canvas, place, panel)

    in_turn("head", rooms.head, "equation", _draw_head)
    draw_world(canvas, rooms.world, panel, lingering)

    drawer_open = app.dialog == "settings" and panel is app.panel
    if not (drawer_open and rooms.drawer.colliderect(rooms.equation)):
        in_turn("equation", rooms.equation, "equation", draw_equation)
    for place, chart in zip(rooms.charts, (charts.draw_progress, charts.draw_errors), strict=True):
        shown = place.clip(FRect(place.topleft, (place.w, rooms.drawer.top - 8 - place.y))) if drawer_open else place
        if not drawer_open or (place.y < rooms.drawer.top and shown.h > 70):
            in_turn(chart.__name__, shown, "charts", chart)
    if drawer_open:
        controls.draw_drawer(canvas, rooms.drawer, panel)
    else:
        in_turn("sliders", rooms.sliders, "figures", controls.draw_sliders)


def _draw_head(canvas: Canvas, area: FRect, panel: Panel) -> None:
    theme, run = canvas.theme, panel.run
    bindings = [BINDINGS[key] for key in AGENT_KEYS[: 5 if panel.custom else 4]]
    width = (70 if area.w < 560 else 76) * len(bindings) - (36 if panel.custom else 0)
    tabs = FRect(area.right - width, area.y + 2, width, 30)

    def draw_tabs() -> None:
        names = [each.help.split()[0].replace("Your", "Yours") for each in bindings]
        choices = [
            widgets.Tab(name, each.command, each.command[1] == run.settings.agent, each.cap)
            for name, each in zip(names, bindings, strict=True)
        ]
        widgets.tabs(canvas, tabs, choices)

    canvas.region("agents", tabs, run.settings.agent, draw_tabs)

    title = canvas.text(run.world.title, area.x, area.y + 11, TITLE - 1, face="bold", room=tabs.x - area.x - 26)
    chooser = FRect(title.x, area.y, title.w + 20, 22)
    canvas.icon("open", title.right + 11, title.centery + 1, 9, theme.text if canvas.hovering(chooser) else theme.faint)
    canvas.hotspot(chooser, BINDINGS["w"].command, tip=BINDINGS["w"].help)
    facts = [f"episode {run.episode_number:,}", f"step {run.steps:,}", f"seed {run.settings.seed}"]
    facts.insert(2, run.algorithm.title)
    if canvas.measure(re.sub(r"\d", "0", " · ".join(facts[:3])), SMALL) > tabs.x - area.x - 6:
        del facts[1]  # The algorithm's name matters more.
    _draw_facts(canvas, facts, area.x, area.y + 32, tabs.x - area.x - 6)


def _draw_facts(canvas: Canvas, facts: list[str], x: float, y: float, room: float) -> None:
    """As many as fit. Each is rendered apart, since most stay the same while the step count runs."""
    pieces = [facts[0], *(f" · {fact}" for fact in facts[1:])]
    if canvas.measure(pieces[0], SMALL) + canvas.measure(pieces[1], SMALL) > room:
        pieces = [pieces[0] + pieces[1]]
    right = x + room
    for number, piece in enumerate(pieces):
        if number > 1 and x + canvas.measure(piece, SMALL) > right:
            return
        x = canvas.text(piece, x, y, SMALL, canvas.theme.soft, room=room).right
