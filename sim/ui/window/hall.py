"""The hall view: a title, the worlds as large as they will go, the parts that the point needs, and one sentence."""

from pygame import FRect

from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import LEFT, RIGHT, Canvas
from sim.ui.drawing.theme import BODY, LARGE, TITLE, mix
from sim.ui.drawing.zoom import zoomed
from sim.ui.inside.beats import draw_inside
from sim.ui.inside.code import draw_code
from sim.ui.maps.slice import draw_slice
from sim.ui.panels import inspector
from sim.ui.panels.charts import draw_chart
from sim.ui.panels.equation import draw_card
from sim.ui.panels.models import draw_model
from sim.ui.panels.world import draw_world
from sim.ui.window.glide import Glide
from sim.ui.window.hall_layout import LABEL, Places, arrange
from sim.ui.window.lesson_bar import draw_hall_footer, hall_footer_height
from sim.views.cards import Message, SweepCard, UpdateCard, WorkedCard
from sim.views.charts import Chart
from sim.views.details import Details
from sim.views.inside import InsideView, Listing
from sim.views.models import ModelView
from sim.views.screen import HallView, Notice, PanelName, Part
from sim.views.slices import SliceView

HEADER, MARGIN = 40, 16


def draw_hall(canvas: Canvas, hall: HallView) -> None:
    header, rest = layout.take_top(canvas.area, HEADER)
    footer, rest = layout.take_bottom(rest, hall_footer_height(hall.lesson, hall.quiz) or MARGIN)
    places = canvas.keep(_places, rest.inflate(-2 * MARGIN, 0), hall.layout, hall.aspects)
    glide = canvas.keep(Glide)
    glide.prepare(places)

    canvas.fill(canvas.area, canvas.theme.panel)
    left, right = header.x + MARGIN, header.right - MARGIN
    if hall.progress:
        right = canvas.text(hall.progress, right, header.centery, BODY, canvas.theme.soft, RIGHT).x - 16
    canvas.text(hall.title, left, header.centery, TITLE, face="bold", room=right - left)
    for key, place in places.items():
        canvas.panel = key[0]
        canvas.hotspot(place)
        _draw_part(canvas, place, hall.parts[key])
    canvas.panel = None
    glide.apply(rest, hall.glide)
    draw_hall_footer(canvas, footer, hall.lesson, hall.quiz)
    if hall.notice:
        _draw_notice(canvas, hall.notice)


def _places(
    canvas: Canvas, stage: FRect, parts: tuple[str, ...], aspects: tuple[tuple[int, float | None], ...]
) -> Places:
    return arrange(stage, parts, dict(aspects))


def _draw_part(canvas: Canvas, area: FRect, part: Part) -> None:
    match part:
        case str():
            canvas.paragraph(part, area, BODY, canvas.theme.soft)
        case PanelName():
            _draw_name(canvas, area, part)
        case SliceView():
            draw_slice(canvas, area, part)
        case InsideView():
            draw_inside(canvas, area, part)
        case Listing():
            canvas.part(draw_code, area, part)
        case Details():
            canvas.part(inspector.draw_large, area, part)
        case ModelView():
            _draw_model(canvas, area, part)
        case Message() | UpdateCard() | WorkedCard() | SweepCard():
            canvas.part(draw_card, area, part)
        case Chart():
            draw_chart(canvas, area, part)
        case _:
            draw_world(canvas, area, part)


def _draw_model(canvas: Canvas, area: FRect, model: ModelView) -> None:
    if not model.stretches and area.h > 130:
        area = area.inflate(min(1.4 * area.h - area.w, 0), 0)
    with zoomed(canvas, area, (190, 130), 1.7) as (large, room):
        draw_model(large, room, model)


def _draw_name(canvas: Canvas, area: FRect, name: PanelName) -> None:
    left, beside = area.x, area.h > 2 * LABEL
    if name.ink:
        canvas.dot(left + 5, area.centery, 5, canvas.colour(name.ink))
        left += 16
    x, y = (left, area.centery + 20) if beside else (area.right, area.centery)
    count = canvas.text(name.progress, x, y, BODY - 1, canvas.theme.soft, LEFT if beside else RIGHT)
    room = (area.right if beside else count.x) - left - 8
    canvas.text(name.name, left, area.centery, LARGE - 1, face="bold", room=room)


def _draw_notice(canvas: Canvas, notice: Notice) -> None:
    lines = min(len(canvas.wrap(notice.text, canvas.area.w - 60)), 3)
    card = FRect(MARGIN, 4, canvas.area.w - 2 * MARGIN, 14 + 16 * lines)
    canvas.box(card, mix(canvas.theme.panel, canvas.colour(notice.ink), 0.25), 8)
    canvas.paragraph(notice.text, card.inflate(-24, -10))
    canvas.hotspot(card, ("dismiss",))


def draw_recording(canvas: Canvas, length: str) -> None:
    widgets.tag(canvas, canvas.area.right - 220, HEADER / 2, f"● {length}", canvas.theme.bad, canvas.theme.panel)
