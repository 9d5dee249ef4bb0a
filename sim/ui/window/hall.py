"""The hall view: a title, the worlds as large as they will go, the parts that the point needs, and one sentence."""

from typing import TYPE_CHECKING, cast

from pygame import FRect

from sim.app.app import App
from sim.app.panel import Panel
from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas
from sim.ui.drawing.captions import draw_caption
from sim.ui.drawing.theme import BODY, LARGE, TITLE, mix
from sim.ui.maps import world_view
from sim.ui.panels import charts, inspector
from sim.ui.panels.equation import draw_equation
from sim.ui.panels.names import distinct_names
from sim.ui.window.glide import Glide
from sim.ui.window.hall_layout import LABEL, arrange

if TYPE_CHECKING:
    from sim.app.lessons.player import Player

HEADER, CAPTION, MARGIN = 40, 66, 16
CAPTION_SIZES = (18, 17, 16, 15, 14, 13, 12)


def draw_hall(canvas: Canvas, app: App) -> None:
    lesson = cast("Player | None", app.lesson)
    header, rest = layout.take_top(canvas.area, HEADER)
    footer, rest = layout.take_bottom(rest, CAPTION if lesson else MARGIN)
    aspects = {app.panels.index(panel): world_view.aspect(panel) for panel in app.visible}
    stage = rest.inflate(-2 * MARGIN, 0)
    places = canvas.keep(
        "places", (app.hall.view, aspects, tuple(stage)), lambda: arrange(stage, app.hall.view, aspects)
    )
    glide = canvas.keep("glide", None, Glide)
    glide.prepare(canvas, places)

    canvas.fill(canvas.area, canvas.theme.panel)
    _draw_header(canvas, header.inflate(-2 * MARGIN, 0), app, lesson)
    for (number, part), place in places.items():
        canvas.panel = number
        if number is None:
            charts.draw_together(canvas, place, app)
        else:
            canvas.hotspot(place)
            _draw_part(canvas, place, app, app.panels[number], part)
    canvas.panel = None
    glide.apply(canvas, rest, app.hall.glide)
    if lesson:
        _draw_caption(canvas, footer, lesson)
    if app.notice:
        _draw_notice(canvas, app.notice.text, app.notice.is_error)
    elif app.panel.script and app.panel.script.failure:
        _draw_notice(canvas, app.panel.script.status, is_error=True)


def _draw_part(canvas: Canvas, area: FRect, app: App, panel: Panel, part: str) -> None:
    lingering = app.paused or panel.motion.phase is not None
    if panel.script and (why := panel.script.why_no_values) and part in ("map", "formula"):
        canvas.paragraph(why, area, BODY, canvas.theme.soft)
        return
    match part:
        case "name":
            _draw_name(canvas, area, app, panel)
        case "world":
            world_view.draw_world(canvas, area, panel, lingering)
        case "map":
            world_view.draw_map(canvas, area, panel, lingering)
        case "details":
            inspector.draw_details(canvas, area, panel)
        case "model":
            world_view.draw_model(canvas, area, panel, lingering)
        case "formula":
            draw_equation(canvas, area, panel)
        case "curve":
            charts.draw_progress(canvas, area, panel)
        case "errors":
            charts.draw_errors(canvas, area, panel)


def _count(panel: Panel) -> str:
    if panel.iteration:
        return f"sweep {panel.iteration.sweeps:,}"
    return "greedy run" if panel.live_run.greedy else f"episode {panel.run.episode_number:,}"


def _draw_header(canvas: Canvas, area: FRect, app: App, lesson: "Player | None") -> None:
    panel, right = app.panel, area.right
    if len(app.visible) == 1:
        name = f"{distinct_names(app.panels)[app.focus]} · " if lesson and len(app.panels) > 1 else ""
        right = canvas.text(name + _count(panel), right, area.centery, BODY, canvas.theme.soft, RIGHT).x - 16
    title = lesson.script.title if lesson else "TD Lab"
    if not lesson and len(app.visible) == 1:
        title = f"{(panel.iteration or panel.run.algorithm).title} · {panel.world.title}"
    title = f"{panel.script.script.path.name} in {panel.world.title}" if panel.script else title
    canvas.text(title, area.x, area.centery, TITLE, face="bold", room=right - area.x)


def _draw_name(canvas: Canvas, area: FRect, app: App, panel: Panel) -> None:
    place, left = app.visible.index(panel), area.x
    if "curves" in app.hall.view:
        canvas.dot(left + 5, area.centery, 5, canvas.theme.compared[place])
        left += 16
    beside = area.h > 2 * LABEL
    x, y = (left, area.centery + 20) if beside else (area.right, area.centery)
    count = canvas.text(_count(panel), x, y, BODY - 1, canvas.theme.soft, LEFT if beside else RIGHT)
    room = (area.right if beside else count.x) - left - 8
    canvas.text(distinct_names(app.visible)[place], left, area.centery, LARGE - 1, face="bold", room=room)


def _draw_caption(canvas: Canvas, area: FRect, lesson: "Player") -> None:
    theme, room = canvas.theme, area.inflate(-4 * MARGIN, -8)
    draw_caption(canvas, lesson.caption, room, CAPTION_SIZES, theme.soft if lesson.taken_over else None, CENTRE)
    canvas.hotspot(area, ("next_scene",))
    for scene, mark in enumerate(layout.columns(FRect(area.x, area.bottom - 2, area.w, 2), lesson.scenes, 1)):
        canvas.fill(mark, theme.rule if scene <= lesson.scene else theme.panel)
        canvas.hotspot(mark.inflate(0, 12), ("scene", scene))


def _draw_notice(canvas: Canvas, text: str, is_error: bool) -> None:
    theme = canvas.theme
    card = FRect(MARGIN, 4, canvas.area.w - 2 * MARGIN, 14 + 16 * min(len(canvas.wrap(text, canvas.area.w - 60)), 3))
    canvas.box(card, mix(theme.panel, theme.bad if is_error else theme.accent, 0.25), 8)
    canvas.paragraph(text, card.inflate(-24, -10))
    canvas.hotspot(card, ("dismiss",))


def draw_recording(canvas: Canvas, length: str) -> None:
    widgets.tag(canvas, canvas.area.right - 220, HEADER / 2, f"● {length}", canvas.theme.bad, canvas.theme.panel)
